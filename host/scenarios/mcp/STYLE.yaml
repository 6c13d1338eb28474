spec: style/v0.3
name: mcp
version: 1.0.0
description: An MCP call shows its server, its tool and its input.

rules:
  - id: no-drop
    target: mcp
    mcp: db/run_query
    action: block
    when:
      conditions:
        - {field: tool.input.sql, op: starts_with, pattern: DROP}
    text: Write a migration.
