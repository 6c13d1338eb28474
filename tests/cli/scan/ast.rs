//! `op: ast`, in a scan and in a hook.

use serde_json::{Value, json};

use super::{added, findings, rule, scan, with_rules};
use crate::support::{Sandbox, payload};

#[test]
fn code_matches_in_each_language_and_its_mention_does_not() {
    let cases = [
        ("a.cjs", "eval($X)", "// eval(a)\nlet b = eval( 'c' );", "2:9"),
        (
            "a.go",
            "fmt.Println($X)",
            "package a\n// fmt.Println(a)\nfunc f() { fmt.Println(b) }",
            "3:12",
        ),
        ("a.py", "open($$$A, mode=$M)", "'open(a, mode=1)'\nopen(a)\nopen(a, mode='w')", "3:1"),
        ("a.rs", "$X.unwrap()", "// a.unwrap()\nfn f() { a\n.unwrap(); }", "2:10"),
        ("a.ts", "if ($X) stop($X)", "if (a) stop(b);\nif (a.b) stop(a.b);", "2:1"),
        ("a.tsx", "<img $$$A />", "let a = '<img />';\nlet b = <img src={c} />;", "2:9"),
    ];
    let rules = cases.map(|(path, pattern, ..)| rule(path, &added("ast", pattern), ""));
    let sandbox = with_rules(&rules.concat());
    for (path, _, text, _) in cases {
        sandbox.write(path, text);
    }
    sandbox.write("a.md", "eval(a)");
    let run = scan(&sandbox, &[]).ok();
    assert_eq!(findings(&run), cases.map(|(path, _, _, place)| format!("{path}:{place} {path}")));
    assert_eq!(run.codes(), [""; 0]);
}

#[test]
fn a_pattern_that_is_code_in_no_language_does_not_validate() {
    let deep = format!("{}a{}", "(".repeat(500), ")".repeat(500));
    for pattern in ["", ") (", "a; b; c", "$$$ALL", "if (((", &deep] {
        let sandbox = with_rules(&rule("a", &added("ast", pattern), ""));
        let run = sandbox.style(&["validate", "../demo", "--json"]);
        assert_eq!(run.codes(), ["bad-ast"], "{pattern}");
    }
}

#[test]
fn huge_deep_or_slow_code_fails_the_rule_unless_it_lacks_the_patterns_words() {
    let sandbox = with_rules(&rule("a", &added("ast", "same($X, $X)"), ""));
    let deep = format!("{}a{}", "[".repeat(20_000), "]".repeat(20_000));
    let nested = format!("{}a{}", "[".repeat(900), "]".repeat(900));
    sandbox.write("deep.js", format!("same({deep}, {deep})"));
    sandbox.write("huge.js", "same(a, a);\n".repeat(200_000));
    sandbox.write("nested.js", format!("same({nested}, {nested})"));
    sandbox.write("slow.go", format!("same(a, a)\n{}", "/* ".repeat(3000)));
    sandbox.write("unrelated.js", deep);
    let run = scan(&sandbox, &[]).ok();
    assert_eq!(findings(&run), ["nested.js:1:1 a"]);
    assert_eq!(run.codes(), ["rule-failed"; 3]);
}

const BEFORE: &str = "old(1, {\n  a: 1,\n});\n/*\nnote\n*/\nlet x = 1;\n";

fn edit(old: &str, new: &str) -> (&'static str, &'static str, Value) {
    ("claude-code", "edit", json!({"file_path": "a.js", "old_string": old, "new_string": new}))
}

fn patch(chunks: &str) -> (&'static str, &'static str, Value) {
    let command = format!("*** Begin Patch\n*** Update File: a.js\n{chunks}\n*** End Patch\n");
    ("codex", "patch", json!({"command": command}))
}

fn shell(command: &str) -> (&'static str, &'static str, Value) {
    ("claude-code", "shell", json!({"command": command}))
}

/// Whether a rule on that side of the call speaks, with this text in `a.js`.
fn speaks(sandbox: &Sandbox, event: &str, on_disk: &str, call: &(&str, &str, Value)) -> bool {
    let (harness, tool, input) = call;
    sandbox.write("a.js", on_disk);
    let mut payload = payload(harness, &format!("{event}-shell"));
    match *tool {
        "edit" => payload["tool_name"] = "Edit".into(),
        "patch" => payload["tool_name"] = "apply_patch".into(),
        _ => {}
    }
    payload["cwd"] = sandbox.project.to_str().into();
    payload["tool_input"] = input.clone();
    sandbox.hook(harness, &payload).stdout.contains("Mend it.")
}

#[test]
fn a_match_in_the_resulting_file_counts_if_it_touches_an_added_line() {
    let sandbox = Sandbox::new();
    let pattern = added("ast", "old($$$A)");
    let before = rule("before", &pattern, "action: block");
    sandbox.link(&format!("rules:\n{before}{}", rule("after", &pattern, "repeat: every")));
    for (call, after, fires) in [
        (edit("a: 1", "a: 2"), BEFORE.replace("a: 1", "a: 2"), true),
        (edit("x = 1", "x = 2"), BEFORE.replace("x = 1", "x = 2"), false),
        (edit("note", "old(2)"), BEFORE.replace("note", "old(2)"), false),
        (patch("@@ old(1, {\n-a: 1,\n+  a: 2,"), BEFORE.replace("a: 1", "a: 2"), true),
        (patch("@@\n note\n+old(2)"), BEFORE.replace("note", "note\nold(2)"), false),
        (patch("@@\n+old(2)"), format!("{BEFORE}old(2)\n"), true),
        (shell("echo 'old(2)' >> a.js"), format!("{BEFORE}old(2)\n"), true),
        (shell("echo 'f(2)' >> a.js"), format!("{BEFORE}f(2)\n"), false),
    ] {
        assert_eq!(speaks(&sandbox, "PreToolUse", BEFORE, &call), fires, "before {call:?}");
        assert_eq!(speaks(&sandbox, "PostToolUse", &after, &call), fires, "after {call:?}");
    }
    // The file does not hold what these replace, so only the fragment is there to read.
    for (call, fires) in [
        (edit("gone", "old(2)"), true),
        (edit("old(2);\ngone", "old(2);\nf()"), false),
        (patch("@@\n old(\n-gone\n+2\n )"), true),
        (patch("@@\n old(2);\n-gone\n+f()"), false),
    ] {
        assert_eq!(speaks(&sandbox, "PreToolUse", BEFORE, &call), fires, "{call:?}");
    }
}
