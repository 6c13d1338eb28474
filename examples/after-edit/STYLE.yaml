spec: style/v0.3
name: after-edit
version: 1.0.0
description: Formats and lints each Python file that the agent writes.

# For other tools: style link examples/after-edit --set format=black --set lint=flake8
settings:
  - {name: format, description: Formats the file given to it., default: ruff format --quiet}
  - {name: lint, description: Lints the file given to it., default: ruff check --quiet}

rules:
  - id: format-and-lint
    target: file
    paths: ["*.py"]
    access: [create, modify]
    when:
      conditions:
        # One command, so that the linter sees the formatted file. It runs once for each file written.
        - fails: '{{settings.format}} "$STYLE_FILE" && {{settings.lint}} "$STYLE_FILE"'
          timeout: 30
    text: "Fix this in {{event.file.path}}: {{check.output}}"
    tests:
      fires:
        - {write: app.py, text: "import os", given: {check_exit: 1}}
      quiet:
        - {write: app.py, text: "print(1)", given: {check_exit: 0}}
        - {write: README.md, text: "import os", given: {check_exit: 1}}
