spec: style/v0.3
name: guidance-after
version: 1.0.0
description: Guidance follows a call that printed something, once a session.

rules:
  - id: flaky
    target: tool
    tool: shell
    action: inject
    when:
      conditions:
        - {field: tool.output, op: contains, pattern: timed out}
    text: Run it alone before you change it.
