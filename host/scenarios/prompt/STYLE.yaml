spec: style/v0.3
name: prompt
version: 1.0.0
description: One prompt is refused, and another gains context.

rules:
  - id: no-passwords
    target: event
    event: prompt.submitted
    action: block
    when:
      conditions:
        - {field: prompt, op: contains, pattern: my password is}
    text: Do not paste passwords.

  - id: release
    target: event
    event: prompt.submitted
    when:
      conditions:
        - {field: prompt, op: starts_with, pattern: Release}
    text: Follow the release checklist.
