spec: style/v0.3
name: code
version: 1.0.0
description: Code in its context, whole files, and the narrow kinds of access.
defaults: {action: block}

rules:
  - id: not-inside
    target: file
    when:
      conditions:
        - {field: file.added, op: ast, pattern: $X.unwrap(), not_inside: ['mod tests { $$$ }', '#[test] fn $F() { $$$ }']}
    text: Handle the error.
    tests:
      fires:
        - {write: a.rs, text: "fn f() { a.unwrap(); }\nmod tests {}"}
        - {write: a.rs, text: 'fn f() { println!("{}", a.unwrap()); }'}
        - {write: a.rs, text: 'fn f() { g(vec![format!("{b}", b = a.unwrap()); 2]) }'}
        - {write: a.rs, text: "#[test]\nfn t() {}\nfn f() { a.unwrap(); }"}
        - {edit: a.rs, old: "2,", text: "a.unwrap(),", given: {files: {a.rs: "fn f() { vec![\n1,\n2,\n]; }\n"}}}
      quiet:
        - {write: a.rs, text: "#[cfg(test)]\npub(crate) mod tests { fn f() { assert!(a.unwrap()); } }"}
        - {write: a.rs, text: "#[test]\n#[ignore]\nfn t() -> R { a.unwrap(); }"}
        - {write: a.rs, text: 'fn f() { println!("a.unwrap()"); }'}
        - {edit: a.rs, old: "b();", text: "a.unwrap();", given: {files: {a.rs: "mod tests {\nfn f() {\nb();\n}\n}\n"}}}
        - {edit: a.rs, old: "2,", text: "3,", given: {files: {a.rs: "fn f() { vec![\na.unwrap(),\n2,\n]; }\n"}}}

  - id: inside
    target: file
    when:
      conditions:
        - any:
            - {field: file.added, op: ast, pattern: 'use $P;', inside: 'fn $F($$$) { $$$ }'}
            - {field: file.added, op: ast, pattern: $S.commit(), inside: 'def $F($S): $$$'}
            - {field: file.added, op: ast, pattern: console.log($$$), inside: 'class $C { $$$ }'}
    text: Not here.
    tests:
      fires:
        - {write: a.rs, text: "impl A { pub async fn f<T>(&self) -> u8 { use a::b; 1 } }"}
        - {write: a.py, text: "async def f(a, *, session: Session = NEW) -> None:\n    if a:\n        session.commit()\n"}
        - {write: a.ts, text: "export class A<T> extends B { f() { console.log(1) } }"}
      quiet:
        - {write: a.rs, text: "use a::b;\nmod tests { use super::*; fn f() {} }"}
        - {write: a.py, text: "def f(a):\n    with create() as session:\n        session.commit()\n"}
        - {write: a.ts, text: "class A {}\nconsole.log(1)"}

  - id: content
    target: file
    when: {conditions: [{field: file.content, op: not_contains, pattern: Licence}]}
    text: Keep the header.
    tests:
      fires:
        - {write: a.rs, text: code}
        - {edit: a.rs, old: Licence, text: other, given: {files: {a.rs: "Licence\ncode\n"}}}
      quiet:
        - {edit: a.rs, old: code, text: other, given: {files: {a.rs: "Licence\ncode\n"}}}
        - {shell: echo more >> a.rs; mv b.rs c.rs, given: {files: {a.rs: Licence, b.rs: Licence}}}
        - {shell: rm a.rs; make > b.rs, given: {files: {a.rs: Licence}}}

  - id: size
    target: file
    access: [read, write]
    when: {conditions: [{field: file.size, op: gt, pattern: 0.01 KB}, {field: file.size, op: lt, pattern: 20}]}
    text: An odd size.
    tests:
      fires:
        - {read: a, given: {files: {a: "0123456789a"}}}
        - {shell: echo 56789a >> a, given: {files: {a: "01234"}}}
      quiet:
        - {read: a, given: {files: {a: "0123456789"}}}
        - {read: missing}
        - {write: a, text: "01234567890123456789"}

  - id: deleted-not-renamed
    target: file
    paths: tests/
    access: delete
    except_access: rename
    text: Keep the tests.
    tests:
      fires:
        - {shell: rm tests/a.py}
        - {shell: mv tests/a.py /tmp/}
      quiet:
        - {shell: git mv tests/a.py tests/b.py}
        - {shell: "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: tests/a.py\n*** Move to: tests/b.py\n@@\n-a\n+b\n*** End Patch\nEOF"}

  - id: renamed-away
    target: file
    paths: '*_test.py'
    access: rename
    when: {conditions: [not: {field: file.destination, op: glob, pattern: '*_test.py'}]}
    text: It would no longer run.
    tests:
      fires: [{shell: mv a_test.py a_test.py.off}]
      quiet:
        - {shell: rm a_test.py}
        - {shell: mv a_test.py b_test.py}
        - {shell: mv old new, given: {files: {old/a_test.py: x}}}

  - id: read-not-searched
    target: file
    paths: big.log
    access: read
    except_access: search
    text: Search it.
    tests:
      fires: [{read: big.log}, {shell: grep a big.log; cat big.log}]
      quiet: [{shell: rg error big.log}]

  - id: attribute-arguments
    target: file
    when:
      conditions:
        - field: file.added
          op: ast
          pattern: $X.unwrap()
          not_inside: ['#[tokio::test] fn $F() { $$$ }', '#[cfg(all(test, $$$))] mod $M { $$$ }', '#[case($$$)] fn $F() { $$$ }']
    text: Handle the error.
    tests:
      fires:
        - {write: a.rs, text: '#[tokio::main(flavor = "x")] async fn t() { a.unwrap(); }'}
        - {write: a.rs, text: '#[cfg(all(unix, windows))] mod m { fn t() { a.unwrap(); } }'}
      quiet:
        - {write: a.rs, text: '#[tokio::test(flavor = "x")] async fn t() { a.unwrap(); }'}
        - {write: a.rs, text: '#[cfg(all(test, unix))] mod m { fn t() { a.unwrap(); } }'}
        - {write: a.rs, text: '#[case] fn t() { a.unwrap(); }'}

  - id: viewed-through-a-pipe
    target: file
    access: read
    when: {conditions: [{field: file.viewed_whole, op: equals, pattern: true}, {field: file.shown, op: equals, pattern: '*'}]}
    text: Read a range.
    tests:
      fires: [{read: a.log}, {shell: cat a.log | nl}, {shell: "sed -n '1,$p' a.log"}, {shell: tail -n +1 a.log}]
      quiet: [{shell: cat a.log | nl | head}, {shell: "sed -n '1,9p' a.log"}, {shell: tail -n 1 a.log}]

  - id: introduced
    target: file
    when: {conditions: [{field: file.introduced, op: regex, pattern: '\d'}]}
    text: No new dependency.
    tests:
      fires:
        - {edit: package.json, old: '"a": "^1"', text: "\"a\": \"^1\",\n\"b\": \"^1\""}
        - {shell: echo b==1 >> requirements.txt}
      quiet:
        - {edit: package.json, old: '"a": "^1"', text: '"a": "^2"'}
        - {write: requirements.txt, text: "a>=2\n", given: {files: {requirements.txt: "a==1\n"}}}
