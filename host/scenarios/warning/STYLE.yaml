spec: style/v0.3
name: warning
version: 1.0.0
description: The user and the model are each told their own text, and the call goes ahead.

rules:
  - id: dependency
    target: tool
    tool: shell
    action: warn
    model_text: Check its licence.
    when:
      conditions:
        - {command: cargo add}
    text: A dependency was added.
