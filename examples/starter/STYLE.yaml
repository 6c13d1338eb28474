spec: style/v0.3
name: starter
version: 1.0.0
description: One rule of each basic kind.

rules:
  # block: refuse the call. The text is the reason that the model sees.
  - id: no-force-push
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - {command: git push, flags: "-f|--force"}
    text: Use git push --force-with-lease instead.
    tests:
      fires:
        - git push --force
        - cd api && git push -uf origin main
      quiet:
        - git push --force-with-lease
        - git commit -m "Never git push --force"

  # inject (the default): tell the model something, once a session, when it becomes relevant.
  - id: changelog
    target: file
    paths: ["src/"]
    text: If users will notice this change, add a line to CHANGELOG.md.
    tests:
      fires:
        - {write: src/main.rs, text: "fn main() {}"}
      quiet:
        - {read: src/main.rs}

  # warn: let the call through and tell the user. The model gets the first sentence.
  - id: new-dependency
    target: tool
    tool: shell
    action: warn
    when:
      conditions:
        - {command: [npm install, cargo add, uv add], operand: "."}
    text: A dependency was added. Check its licence before merging.
    tests:
      fires:
        - npm install left-pad
      quiet:
        - npm install

  # system: a standing instruction.
  - id: small-commits
    target: system
    text: Keep each commit to one change, and say why in its message.
    tests:
      fires:
        - {prompt: Fix the typo in the README.}
