spec: style/v0.3
name: stop-gate
version: 1.0.0
description: A stop is refused only after a change, and only once in the turn.

rules:
  - id: changelog
    target: event
    event: stop
    action: interrupt
    when:
      conditions:
        - {field: turn.commands, op: starts_with, pattern: git commit}
    text: Update the changelog.
