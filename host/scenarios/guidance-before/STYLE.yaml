spec: style/v0.3
name: guidance-before
version: 1.0.0
description: Guidance given before a call has reached the model by the end of that call.

rules:
  - id: slow
    target: tool
    tool: shell
    action: inject
    at: before
    when:
      conditions:
        - {command: make}
    text: The first build is slow.
