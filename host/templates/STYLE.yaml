# yaml-language-server: $schema=style.schema.json
spec: style/v0.3
name: "NAME"
version: 0.1.0
description: Rules for coding agents.
cite: true

rules:
  - id: no-force-push
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - { command: git push, flags: "-f|--force" }
    text: Do not force-push. Use --force-with-lease, or ask the user.
    tests:
      fires:
        - git push --force
      quiet:
        - git push --force-with-lease
        - git commit -m "never git push --force"
