spec: style/v0.3
name: question
version: 1.0.0
description: The user is asked about a call.

rules:
  - id: deploy
    target: tool
    tool: shell
    action: ask
    when:
      conditions:
        - {command: make deploy}
    text: This goes to production.
