spec: style/v0.3
name: approvals
version: 1.0.0
description: What an allow rule covers.
defaults: {action: allow}

rules:
  - id: every-command
    target: tool
    tool: shell
    when: {conditions: [{command: [cargo test, cargo fmt, timeout, bash]}]}
    tests:
      fires:
        - cargo test
        - cargo fmt --check && cargo test -p a 'b c' 2>&1 >/dev/null
        - cargo test --help
        - timeout 60 cargo test
        - bash -c 'cargo fmt; cargo test'
        - 'f() { cargo test; }; f'
        - for n in 1 2; do cargo test; done
        - cargo test tests/*.rs
      quiet:
        - cargo test && rm -r a
        - cargo test | tee log
        - cargo test $(rm -r a)
        - cargo test > log
        - cargo test $FILTER
        - x=a; cargo test $x
        - cargo test {a,b}
        - RUSTC_WRAPPER=./a cargo test
        - export PATH=.; cargo test
        - ./cargo test
        - cargo.exe test
        - cargo --config 'target.x.runner="a"' test
        - cargo +nightly test
        - cargo install test
        - sudo cargo test
        - timeout 60 rm -r a
        - bash -c 'cargo test; rm -r a'
        - 'cargo() { rm -r a; }; cargo test'
        - cd .. && cargo test
        - cargo test 'a
        - echo cargo test
        - '# cargo test'
        - {shell: cargo test *, given: {files: {--config=a: ''}}}

  - id: named
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {command: make, env: {CI: '^1$'}}
            - {command: check.sh, path: '^scripts/check\.sh$'}
            - {command: kill, operand: '^\$SERVER_PID$'}
            - {command: git log, values: {-C: '^vendor$'}}
            - {command: pytest, via: uv run}
            - {command: npx eslint}
    tests:
      fires: [CI=1 make, ./scripts/check.sh, kill $SERVER_PID, git -C vendor log, uv run pytest -q, npx eslint src]
      quiet:
        - CI=1 CC=./a make
        - /tmp/check.sh
        - kill $SERVER_PID $OTHER
        - git -C vendor -c core.pager=a log
        - git -C vendor -C /etc log
        - uv run --with a pytest
        - npx --package a eslint

  - id: every-operand
    target: tool
    tool: shell
    when: {conditions: [{command: touch, operand: '^build/'}]}
    tests:
      fires: [touch build/a build/b]
      quiet: [touch build/a src/b, touch build/../src/b, touch build/$x, touch]

  - id: by-text
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {field: tool.input.command, op: starts_with, pattern: git status}
            - {field: tool.input.command, op: shell_regex, pattern: '^make( |$)'}
        - not: {command: make deploy}
    tests:
      fires: [git status -s, git status; make -j2]
      quiet: [git status; rm -r a, make $x, A=1 make, make && make deploy]

  - id: files
    target: file
    paths: [docs/, '!docs/fixed.md']
    access: [create, modify]
    tests:
      fires:
        - {write: docs/a.md, text: x}
      quiet:
        - {write: docs/fixed.md, text: x}
        - {write: docs/../a.md, text: x}
        - {write: /tmp/docs/a.md, text: x}
        - {shell: echo x > docs/a.md}

  - id: mcp
    target: mcp
    mcp: tracker/get_*
    tests:
      fires: [{mcp: tracker/get_issue}]
      quiet: [{mcp: tracker/close_issue}]
