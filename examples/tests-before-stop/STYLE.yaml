spec: style/v0.3
name: tests-before-stop
version: 1.0.0
description: Sends the agent back to work when it changed code and the tests fail.

settings:
  - {name: test, description: Runs the tests., default: cargo test -q}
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
        # A turn that wrote no code runs no tests.
        - {field: turn.files, op: glob, pattern: "{{settings.sources}}"}
        - {fails: "{{settings.test}}", timeout: 300}
    text: "Fix the failing tests first: {{check.output}}"
    tests:
      fires:
        - {stop: true, given: {turn_files: [src/lib.rs], check_exit: 1}}
      quiet:
        - {stop: true, given: {turn_files: [src/lib.rs], check_exit: 0}}
        - {stop: true, given: {turn_files: [README.md], check_exit: 1}}
