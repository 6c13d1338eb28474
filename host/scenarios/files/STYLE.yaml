spec: style/v0.3
name: files
version: 1.0.0
description: A write, an edit and a read each show their path and their lines.

rules:
  - id: no-any
    target: file
    paths: /src/*.ts
    action: block
    when:
      conditions:
        - {field: file.added, op: contains, pattern: ": any"}
    text: Use unknown.

  - id: no-env
    target: file
    paths: /.env
    access: read
    action: block
    text: That file holds secrets.
