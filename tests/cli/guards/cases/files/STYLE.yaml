spec: style/v0.3
name: files
version: 1.0.0
description: Paths, kinds of access, and added and removed lines.
defaults: {action: block}

rules:
  - id: a-bare-name-matches-at-any-depth
    target: file
    paths: "*.lock"
    text: (a-bare-name-matches-at-any-depth)
    tests:
      fires:
        - {write: a.lock, text: x}
        - {write: deep/.er/a.lock, text: x}
      quiet:
        - {write: a.locked, text: x}
        - {write: ../a.lock, text: x}

  - id: a-slash-anchors
    target: file
    paths: [/TOP, docs/*.md]
    text: (a-slash-anchors)
    tests:
      fires:
        - {write: TOP, text: x}
        - {write: src/../docs/a.md, text: x}
      quiet:
        - {write: src/TOP, text: x}
        - {write: docs/deep/a.md, text: x}
        - {write: docs/../a.md, text: x}

  - id: the-last-pattern-decides
    target: file
    paths: ["src/**/*.{ts,tsx}", "!*.d.ts", src/own.d.ts]
    text: (the-last-pattern-decides)
    tests:
      fires:
        - {write: src/a/b.tsx, text: x}
        - {write: src/own.d.ts, text: x}
      quiet:
        - {write: src/other.d.ts, text: x}

  - id: cd-is-followed
    target: file
    paths: /db/schema.sql
    text: (cd-is-followed)
    tests:
      fires:
        - {shell: cd db && echo x > schema.sql}
        - {shell: cd web; cd ../db; touch schema.sql}
        - {shell: (cd web && make) && touch db/schema.sql}
      quiet:
        - {shell: cd web && touch db/schema.sql}
        - {shell: (cd db) && touch schema.sql}

  - id: read
    target: file
    paths: r.txt
    access: read
    text: (read)
    tests:
      fires:
        - {read: r.txt}
        - {shell: cat r.txt}
        - {shell: head -n 3 r.txt}
        - {shell: tail r.txt}
        - {shell: less r.txt}
        - {shell: sed -n 1p r.txt}
        - {shell: awk 1 r.txt}
        - {shell: grep x r.txt}
        - {shell: rg x r.txt}
        - {shell: source r.txt}
        - {shell: sort < r.txt}
        - {shell: cp r.txt other}
      quiet:
        - {shell: grep r.txt other}
        - {shell: ls r.txt}
        - {write: r.txt, text: x}

  - id: write-is-the-default
    target: file
    paths: w.txt
    text: (write-is-the-default)
    tests:
      fires:
        - {shell: make 2> w.txt}
        - {shell: touch w.txt}
        - {shell: truncate -s 0 w.txt}
        - {shell: dd if=other of=w.txt}
        - {shell: cp other w.txt}
        - {shell: rm w.txt, given: {files: {w.txt: x}}}
      quiet:
        - {read: w.txt}
        - {shell: echo 'x > w.txt'}
        - {shell: "python3 -c \"open('w.txt', 'w')\""}

  - id: create
    target: file
    paths: c.txt
    access: create
    text: (create)
    tests:
      fires:
        - {write: c.txt, text: x}
        - {shell: mv other c.txt, given: {files: {other: x}}}
        - {shell: cp from/c.txt into, given: {files: {from/c.txt: x, into/other: x}}}
        - {shell: &move "apply_patch <<EOF\n*** Begin Patch\n*** Update File: d.txt\n*** Move to: c.txt\n@@\n+y\n*** End Patch\nEOF"}
      quiet:
        - {write: c.txt, text: z, given: {files: {c.txt: x}}}
        - {shell: rm c.txt, given: {files: {c.txt: x}}}

  - id: modify
    target: file
    paths: m.txt
    access: modify
    text: (modify)
    tests:
      fires:
        - {edit: m.txt, old: x, text: z}
        - {write: m.txt, text: z, given: {files: {m.txt: x}}}
        - {shell: echo y >> m.txt, given: {files: {m.txt: x}}}
      quiet:
        - {write: m.txt, text: x}
        - {shell: rm m.txt, given: {files: {m.txt: x}}}

  - id: delete
    target: file
    paths: d.txt
    access: delete
    text: (delete)
    tests:
      fires:
        - {shell: rm *.txt, given: &d {files: {d.txt: x}}}
        - {shell: mv d.txt other, given: *d}
        - {shell: *move, given: *d}
        - {shell: "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: d.txt\n*** End Patch\nEOF", given: *d}
      quiet:
        - {shell: cp d.txt other, given: *d}
        - {edit: d.txt, old: x, text: z}

  - id: a-directory-stands-for-its-files
    target: file
    paths: [/keep/deep/one.txt, "*.golden"]
    text: (a-directory-stands-for-its-files)
    tests:
      fires:
        - {shell: rm -r keep, given: &keep {files: {keep/deep/one.txt: x}}}
        - {shell: mv keep/deep elsewhere, given: *keep}
        - {shell: rm -r out, given: {files: {out/a/b.golden: x}}}
      quiet:
        - {shell: rm -r out, given: {files: {out/a/b.txt: x}}}
        - {shell: rm -r keep/other, given: *keep}

  - id: conditions-see-the-lines-in-a-removed-directory
    target: file
    paths: tests/
    when:
      conditions:
        - {field: file.removed, op: contains, pattern: "#[test]"}
    text: (conditions-see-the-lines-in-a-removed-directory)
    tests:
      fires:
        - {shell: rm -r tests, given: {files: {tests/a.rs: "#[test]\n"}}}
        - {shell: rm -r api, given: {files: {api/tests/a.rs: "#[test]\n"}}}
      quiet:
        - {shell: rm -r tests, given: {files: {tests/a.rs: "x\n"}}}

  - id: conditions-see-the-paths-in-a-removed-directory
    target: file
    paths: spec/**/*.ts
    when:
      conditions:
        - {field: file.path, op: ends_with, pattern: .test.ts}
    text: (conditions-see-the-paths-in-a-removed-directory)
    tests:
      fires:
        - {shell: rm -r spec, given: {files: {spec/ui/a.test.ts: x}}}
      quiet:
        - {shell: rm -r spec, given: {files: {spec/ui/a.ts: x}}}

  - id: quoted-brackets-are-a-name
    target: file
    paths: page.tsx
    text: (quoted-brackets-are-a-name)
    tests:
      fires:
        - {shell: 'rm "app/[id]"/*', given: &page {files: {"app/[id]/page.tsx": x}}}
      quiet:
        - {shell: 'rm "app/[slug]"/*', given: *page}

  - id: added
    target: file
    paths: added.txt
    when:
      conditions:
        - {field: file.added, op: contains, pattern: TODO}
    text: (added)
    tests:
      fires:
        - {write: added.txt, text: "TODO a\nTODO b\n", given: &todo {files: {added.txt: "TODO a\nend\n"}}}
        - {edit: added.txt, old: end, text: "TODO b", given: *todo}
      quiet:
        - {write: added.txt, text: "start\nTODO a\n", given: *todo}
        - {edit: added.txt, old: "TODO a\nend", text: "TODO a\nmore", given: *todo}
        - {shell: "cat > added.txt <<EOF\nTODO a\nmore\nEOF", given: *todo}
        - {shell: echo more >> added.txt, given: *todo}

  - id: the-last-line-feed-is-optional
    target: file
    paths: end.txt
    when:
      conditions:
        - {field: file.added, op: regex, pattern: TODO$}
        - {field: file.added, op: ends_with, pattern: TODO}
        - {field: file.added, op: equals, pattern: // TODO}
        - {field: file.added, op: equals, pattern: "// TODO\n"}
    text: (the-last-line-feed-is-optional)
    tests:
      fires:
        - {write: end.txt, text: // TODO}
        - {shell: echo // TODO >> end.txt}
      quiet:
        - {write: end.txt, text: "// TODO\nmore\n"}

  - id: removed
    target: file
    paths: removed.txt
    when:
      conditions:
        - {field: file.removed, op: contains, pattern: assert}
    text: (removed)
    tests:
      fires:
        - {edit: removed.txt, old: assert x, text: pass, given: &assert {files: {removed.txt: "assert x\nend\n"}}}
        - {write: removed.txt, text: "end\n", given: *assert}
        - {shell: rm removed.txt, given: *assert}
        - {shell: sed -i /assert/d removed.txt, given: *assert}
      quiet:
        - {write: removed.txt, text: "assert x\nmore\n", given: *assert}
        - {edit: removed.txt, old: "assert x\nend", text: "assert x\nmore", given: *assert}
        - {shell: echo more >> removed.txt, given: *assert}

  - id: in-project
    target: file
    paths: "//**/*.out"
    when:
      conditions:
        - {field: file.in_project, op: equals, pattern: false}
    text: (in-project)
    tests:
      fires:
        - {write: ../a.out, text: x}
        - {shell: cd .. && touch a.out}
      quiet:
        - {write: src/../a.out, text: x}
