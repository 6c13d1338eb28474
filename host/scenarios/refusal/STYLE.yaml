spec: style/v0.3
name: refusal
version: 1.0.0
description: A command is refused with its reason, every time, and its neighbour passes.

rules:
  - id: no-force-push
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - {command: git push, flags: --force}
    text: Use a lease.
