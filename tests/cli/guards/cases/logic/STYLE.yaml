spec: style/v0.3
name: logic
version: 1.0.0
description: Nested conditions, and the added operators.
settings:
  - {name: branch, default: stable}
defaults: {action: block}

rules:
  - id: any
    target: tool
    tool: shell
    when:
      conditions:
        - any: [{command: vim}, {field: tool.input.command, op: contains, pattern: EDITOR=}]
    text: (any)
    tests:
      fires:
        - vim notes
        - EDITOR=ed git commit
      quiet:
        - cat notes

  - id: all-and-not
    target: tool
    tool: shell
    when:
      conditions:
        - all: [{command: npm publish}, {not: {any: [{command: npm test}, {command: make check}]}}]
    text: (all-and-not)
    tests:
      fires:
        - npm publish
        - echo npm test && npm publish
      quiet:
        - make check && npm publish
        - npm pack

  - id: missing-stays-missing-under-not
    target: tool
    tool: shell
    when:
      conditions:
        - not: {field: tool.input.absent, op: equals, pattern: x}
    text: (missing-stays-missing-under-not)
    tests:
      quiet:
        - ls

  - id: any-outlives-a-missing-branch
    target: tool
    tool: shell
    when:
      conditions:
        - any: [{field: tool.input.absent, op: equals, pattern: x}, {command: whoami}]
    text: (any-outlives-a-missing-branch)
    tests:
      fires:
        - whoami
      quiet:
        - ls

  - id: glob
    target: file
    when:
      conditions:
        - {field: file.path, op: glob, pattern: "gen/*.{c,h}"}
    text: (glob)
    tests:
      fires:
        - {write: gen/api.h, text: x}
      quiet:
        - {write: gen/deep/api.h, text: x}
        - {write: src/gen/api.h, text: x}
        - {write: gen/api.rs, text: x}

  - id: look-around
    target: tool
    tool: shell
    when:
      conditions:
        - {field: tool.input.command, op: regex, pattern: '(?<!uv )pip install(?! -e)'}
    text: (look-around)
    tests:
      fires:
        - pip install flask
      quiet:
        - uv pip install flask
        - pip install -e .

  - id: back-reference
    target: tool
    tool: shell
    when:
      conditions:
        - {field: tool.input.command, op: shell_regex, pattern: '^diff (\S+) \1$'}
    text: (back-reference)
    tests:
      fires:
        - cd src && diff a a
      quiet:
        - diff a b

  - id: setting-in-a-pattern
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git switch, operand: '^{{settings.branch}}$'}
    text: (setting-in-a-pattern)
    tests:
      fires:
        - git switch stable
      quiet:
        - git switch topic

  - id: setting-in-paths
    target: file
    paths: "{{settings.branch}}/"
    text: (setting-in-paths)
    tests:
      fires:
        - {write: stable/a.txt, text: x}
      quiet:
        - {write: topic/a.txt, text: x}
