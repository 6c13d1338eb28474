spec: style/v0.3
name: history
version: 1.0.0
description: What earlier and changed make of the cases that came before.
defaults: {action: block}

rules:
  - id: passed-since-write
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git push}
        - not: {earlier: {command: cargo test, passed: true, since: {write: 'src/**'}}}
    text: Test first.
    tests:
      fires:
        - git push
        - cargo test; git push
        - git push && cargo test
        - cargo test || git push
        - cargo test | tail && git push
        - cargo test && git push; git push --tags
        - cargo test && sed -i s/a/b/ src/a.rs && git push
        - {shell: git push, given: [{write: src/a.rs, text: x}, {shell: cargo test, exit: 1}]}
        - {shell: git push, given: [{shell: cargo test}, {write: src/a.rs, text: x}]}
        - {shell: git push, given: [{shell: cargo test}, {shell: make > src/a.rs}]}
        - {shell: git push, given: [{shell: cargo test}, {shell: cd api && cargo test, exit: 1}]}
        - {shell: git push, given: [{shell: cargo test || true}]}
        - {shell: git push, given: [{shell: cargo test &}]}
        - {shell: git push, given: [{shell: echo cargo test}, {shell: cargo test --help}]}
        - {shell: git push, given: [{shell: todo add cargo test}, {shell: some-wrapper cargo test}]}
        - {shell: git push, given: [{shell: cargo test && git push --dry-run && false, exit: 1}]}
        - {shell: rm src/a.rs && git push, given: [{shell: cargo test}]}
      quiet:
        - cargo test && git push
        - cargo test || exit 1; git push
        - sed -i s/a/b/ src/a.rs && cargo test && git commit -am x && git push
        - set -o pipefail; cargo test | tail && git push
        - {shell: git push, given: [{write: src/a.rs, text: x}, {shell: cargo test}]}
        - {shell: git push, given: [{shell: cargo test, exit: 1}, {shell: cargo test}, {prompt: Push it.}]}
        - {shell: git push, given: [{shell: cargo test}, {write: README.md, text: x}]}
        - {shell: git push, given: [{shell: cargo test}, {shell: cargo test | tail}]}
        - {shell: git push, given: [{shell: "echo > src/a.rs && timeout 9 bash -c 'cargo test' && echo ok"}]}
        - {shell: git push; echo > src/a.rs, given: [{shell: cargo test}]}

  - id: any-run-this-turn
    target: tool
    tool: shell
    when:
      conditions:
        - {command: cargo test}
        - earlier: {command: [just fmt, just fix], since: turn}
    text: No need.
    tests:
      fires:
        - just fmt; cargo test
        - {shell: cargo test, given: [{prompt: Go.}, {shell: just fix | cat, exit: 1}]}
      quiet:
        - cargo test; just fmt
        - false && just fmt; cargo test
        - {shell: cargo test, given: [{shell: just fmt}, {prompt: Test it.}]}

  - id: failed-since-passed
    target: event
    event: stop
    when:
      conditions:
        - earlier: {command: make, operand: check, passed: false, since: {command: make, operand: check, passed: true}}
    text: It still fails.
    tests:
      fires:
        - {stop: true, given: [{shell: make check}, {shell: make check, exit: 2}]}
        - {stop: true, given: [{shell: make check, exit: 2}, {shell: make check | cat}]}
      quiet:
        - {stop: true}
        - {stop: true, given: [{shell: make check, exit: 2}, {shell: make check}]}
        - {stop: true, given: [{shell: make all, exit: 2}]}
        - {stop: true, given: [{shell: configure && make check, exit: 2}]}

  - id: a-refused-call-did-not-happen
    target: tool
    tool: shell
    when:
      conditions:
        - {command: deploy}
        - not: {earlier: {command: deploy}}
    text: Never.
    tests:
      fires:
        - {shell: deploy, given: [{shell: deploy}]}
      quiet: [ls]

  - id: read-and-mcp
    target: file
    paths: 'db/**'
    when:
      conditions:
        - not: {any: [earlier: {read: docs/db.md}, earlier: {mcp: 'wiki/*'}]}
    text: Read the guide.
    tests:
      fires:
        - {write: db/a.sql, text: x}
        - {shell: echo > db/a.sql; cat docs/db.md}
        - {write: db/a.sql, text: x, given: [{read: docs/other.md}, {mcp: other/search}]}
      quiet:
        - {shell: cat docs/db.md; echo > db/a.sql}
        - {write: db/a.sql, text: x, given: [{read: docs/db.md}]}
        - {write: db/a.sql, text: x, given: [{mcp: wiki/search}]}

  - id: write-since-write
    target: event
    event: stop
    when:
      conditions:
        - earlier: {write: types.rs, since: [{write: schema.json}, {command: make schema}]}
    text: Regenerate the schema.
    tests:
      fires:
        - {stop: true, given: [{write: schema.json, text: x}, {write: types.rs, text: x}]}
      quiet:
        - {stop: true, given: [{write: types.rs, text: x}, {write: schema.json, text: x}]}
        - {stop: true, given: [{write: types.rs, text: x}, {shell: make schema}]}
        - {stop: true, given: [{shell: echo > types.rs; echo > schema.json}]}

  - id: after-the-call
    target: tool
    tool: shell
    action: inject
    when:
      conditions:
        - {command: git push}
        - not: {earlier: {command: make}}
    text: You did not build.
    tests:
      fires: [git push; make]
      quiet: [make; git push]

  - id: changeset
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git commit}
        - {changed: 'packages/*/src/', in: commit}
        - not: {changed: '.changeset/*.md', in: branch}
    text: Add a changeset.
    tests:
      fires:
        - {shell: git commit -m x, given: [{write: packages/a/src/a.ts, text: x}]}
        - {shell: git add . && git commit -m x, given: [{write: packages/a/src/a.ts, text: x}]}
      quiet:
        - git commit -m x
        - {shell: git add README.md && git commit -m x, given: [{write: packages/a/src/a.ts, text: x}]}
        - {shell: echo x > .changeset/a.md && git commit -m x, given: [{write: packages/a/src/a.ts, text: x}]}
        - shell: git commit -m x
          given: [{write: .changeset/a.md, text: x}, {shell: git commit -m x}, {write: packages/a/src/a.ts, text: x}]

  - id: this-turn
    target: event
    event: stop
    when: {conditions: [{changed: '*.rs', in: turn}]}
    text: Something changed.
    tests:
      fires:
        - {stop: true, given: [{prompt: Go.}, {shell: sed -i s/a/b/ a.rs}, {shell: git commit -am x}]}
        - {stop: true, given: [{write: a.rs, text: x}, {prompt: Go.}, {write: a.rs, text: y}]}
      quiet:
        - {stop: true, given: [{write: a.rs, text: x}, {prompt: Why?}]}

  - id: undone-change
    target: event
    event: stop
    when: {conditions: [{changed: a.rs}]}
    text: It has changed.
    tests:
      fires:
        - {stop: true, given: [{files: {a.rs: old}}, {write: a.rs, text: new}]}
      quiet:
        - {stop: true, given: [{files: {a.rs: "old\n"}}, {write: a.rs, text: "new\n"}, {write: a.rs, text: "old\n"}]}
        - {stop: true, given: [{files: {a.rs: old}}, {write: a.rs, text: new}, {shell: git restore a.rs}]}
