spec: style/v0.3
name: copies
version: 1.0.0
description: Where a copy or a move lands, and which lines it changes.
defaults: {action: block}

rules:
  - id: the-destination-loses-its-lines
    target: file
    paths: a.h
    when:
      conditions:
        - {field: file.removed, op: contains, pattern: KEEP}
    text: (the-destination-loses-its-lines)
    tests:
      fires:
        - {shell: cp b.h a.h, given: &other {files: {a.h: "KEEP\n", b.h: "x\n"}}}
        - {shell: mv b.h a.h, given: *other}
        - {shell: &move "apply_patch <<EOF\n*** Begin Patch\n*** Update File: b.h\n*** Move to: a.h\n@@\n+y\n*** End Patch\nEOF", given: *other}
      quiet:
        - {shell: cp b.h a.h, given: &same {files: {a.h: "KEEP\n", b.h: "KEEP\nx\n"}}}
        - {shell: mv b.h a.h, given: *same}
        - {shell: *move, given: *same}
        - {shell: make > a.h, given: *other}
        - {shell: echo KEEP > t && mv t a.h, given: *other}
        - {shell: sed s/a/b/ a.h > t && mv t a.h, given: *other}

  - id: a-copy-adds-its-sources-lines
    target: file
    paths: a.ts
    when:
      conditions:
        - {field: file.added, op: contains, pattern: any}
    text: (a-copy-adds-its-sources-lines)
    tests:
      fires:
        - {shell: cp t a.ts, given: &any {files: {t: "any\n"}}}
        - {shell: cp t a.ts && rm t, given: *any}
        - {shell: echo x >> t && cp t a.ts, given: *any}
        - {shell: echo any > t && cp t a.ts}
        - {shell: echo any > t && mv t a.ts}
      quiet:
        - {shell: cp t a.ts, given: {files: {t: "any\nx\n", a.ts: "any\n"}}}
        - {shell: mv t a.ts, given: *any}
        - {shell: echo ok > t && cp t a.ts, given: *any}

  - id: into-a-directory-that-the-script-makes
    target: file
    paths: [vault/, "*.pem"]
    text: (into-a-directory-that-the-script-makes)
    tests:
      fires:
        - {shell: mkdir -p vault && cp k vault, given: &keys {files: {k: x, id.pem: x}}}
        - {shell: mkdir -p out && cp id.pem out, given: *keys}
      quiet:
        - {shell: cp id.pem out, given: *keys}
        - {shell: mkdir -p other && cp id.pem out, given: *keys}

  - id: only-what-is-there-is-modified
    target: file
    paths: mig/
    access: [modify, delete]
    text: (only-what-is-there-is-modified)
    tests:
      fires:
        - {shell: cp -r new/. ., given: {files: {mig/1.sql: x, new/mig/1.sql: z}}}
        - {shell: cp new/mig/9.sql mig/1.sql, given: &new {files: {mig/1.sql: x, new/mig/9.sql: z}}}
      quiet:
        - {shell: cp -r new/mig/. mig, given: *new}
        - {shell: cp -r new/. ., given: *new}

  - id: only-what-is-not-there-is-created
    target: file
    paths: c.txt
    access: create
    text: (only-what-is-not-there-is-created)
    tests:
      fires:
        - {shell: cp k c.txt, given: {files: {k: x}}}
        - {shell: cp -r new/. ., given: {files: {new/c.txt: x}}}
      quiet:
        - {shell: cp k c.txt, given: &there {files: {k: x, c.txt: x, new/c.txt: x}}}
        - {shell: cp -r new/. ., given: *there}
