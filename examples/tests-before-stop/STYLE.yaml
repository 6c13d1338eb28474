spec: style/v0.3
name: tests-before-stop
version: 2.0.0
description: Sends the agent back to work when it changed code, until the tests have passed on it.

settings:
  - {name: test, description: The command that runs the tests. It takes no options here., default: cargo test}
  - {name: sources, description: The files whose change calls for a test run., default: "*.rs"}

rules:
  - id: tests-pass
    target: event
    event: stop
    action: block
    # After two refusals in a turn the agent may stop, and the user is told.
    max_blocks: 2
    when:
      conditions:
        - {changed: "{{settings.sources}}"}
        - not:
            earlier: {command: "{{settings.test}}", passed: true, since: {write: "{{settings.sources}}"}}
    text: Run {{settings.test}}, and fix what fails, before you finish.
    tests:
      fires:
        - {stop: true, given: [{write: src/lib.rs, text: x}]}
        - {stop: true, given: [{write: src/lib.rs, text: x}, {prompt: continue}]}
        - {stop: true, given: [{write: src/lib.rs, text: x}, {shell: cargo test, exit: 101}]}
      quiet:
        - {stop: true, given: [{write: src/lib.rs, text: x}, {shell: cargo test -q}]}
        - {stop: true, given: [{write: README.md, text: x}]}
