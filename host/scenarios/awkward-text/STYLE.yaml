spec: style/v0.3
name: awkward-text
version: 1.0.0
description: Quotes, backslashes, line feeds and other scripts survive in both directions.

rules:
  - id: awkward
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - {field: tool.input.command, op: contains, pattern: "\"naïve\" \\ 日本語\n🦀"}
    text: "Say \"non\" to C:\\temp,\n\tschön 日本語 🦀"
