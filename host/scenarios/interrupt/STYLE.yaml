spec: style/v0.3
name: interrupt
version: 1.0.0
description: The first call is refused and its retry passes, which takes a stable session id.

rules:
  - id: publish
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - {command: npm publish}
    text: Check the version first.
