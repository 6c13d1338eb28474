spec: style/v0.3
name: read-only
version: 1.0.0
description: Approves the commands that only read inside the project, and show no secret.
cite: true

rules:
  - id: commands
    target: tool
    tool: shell
    action: allow
    when:
      conditions:
        - read_only: true
    tests:
      fires:
        - git status --short && git log --oneline -5
        - cd src && grep -rn TODO . | sort | head -20
        - sed -n '10,40p' src/main.rs 2>/dev/null
        - gh pr view 12 --json title --jq .title
        - npm ls --depth=0
      quiet:
        - cat .env
        - cat /etc/passwd
        - {shell: grep -r KEY ., given: {files: {.env: KEY=1}}}
        - git log > history.txt
        - sed -i s/a/b/ src/main.rs
        - find . -name '*.tmp' -delete
        - git -c core.pager=less log
        - gh api repos/a/b/issues -f title=x
        - ls --some-new-option
        - cargo test
