spec: style/v0.3
name: captured
version: 1.0.0
description: Payloads that the real harnesses sent, with the replies to them.

rules:
  - id: no-marker
    target: file
    paths: /marker.txt
    action: block
    text: Leave the marker alone.

  - id: notes
    target: file
    paths: /notes.md
    when:
      conditions:
        - {field: file.added, op: contains, pattern: "# Notes"}
    text: Keep the notes short.

  - id: echo
    target: mcp
    mcp: demo/echo
    action: interrupt
    when:
      conditions:
        - {field: tool.input.text, op: equals, pattern: ping}
    text: Is the server up?

  - id: tidy
    target: event
    event: prompt.submitted
    when:
      conditions:
        - {field: prompt, op: contains, pattern: tidy}
    text: Tidying changes no behaviour.

  - id: finish
    target: event
    event: stop
    action: interrupt
    text: Say what you did not do.
