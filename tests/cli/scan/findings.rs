//! Which files are scanned, and what is reported.

use super::{added, findings, git, rule, scan, with_rules};
use crate::support::{Run, STYLE, Sandbox};

fn todo(keys: &str) -> Sandbox {
    with_rules(&rule("todo", &added("contains", "TODO"), keys))
}

#[test]
fn each_matching_line_is_printed_in_order_and_a_block_fails_the_scan() {
    let no_any =
        rule("no-any", &added("regex", r":\s*any\b"), "action: block, paths: ['*.ts', '!*.d.ts']");
    let sandbox = with_rules(&(no_any + &rule("todo", &added("contains", "TODO"), "")));
    sandbox.write("src/b c.ts", "// TODO\nlet é: any, f: any;\nlet g: any;\n");
    sandbox.write("src/a.d.ts", "let a: any; // TODO");
    let run = sandbox.style(&["scan", "--package", "../demo"]).exits(1);
    let expected = "src/a.d.ts:1:16: inject demo/todo: Mend it.\n\
        src/b c.ts:1:4: inject demo/todo: Mend it.\n\
        src/b c.ts:2:6: block demo/no-any: Mend it.\n\
        src/b c.ts:3:6: block demo/no-any: Mend it.\n";
    assert_eq!(run.stdout, expected);
    assert_eq!(run.stderr, "4 findings in 2 files, 2 blocking; 2 files scanned with 2 rules.\n");
    assert_eq!(findings(&scan(&sandbox, &["src/a.d.ts"]).ok()), ["src/a.d.ts:1:16 todo"]);
    assert!(!sandbox.style_home.exists());
}

#[test]
fn ignored_and_binary_files_are_skipped_with_or_without_a_repository() {
    let sandbox = todo("action: interrupt");
    sandbox.write(".gitignore", "dist/\n*.log\n!keep.log\n");
    for path in [".hidden/a", "dist/a", "x/a.log", "x/keep.log"] {
        sandbox.write(path, "TODO\n");
    }
    sandbox.write("x/image", "TODO\0");
    std::os::unix::fs::symlink("..", sandbox.project.join("x/loop")).unwrap();
    let expected = [".hidden/a:1:1 todo", "x/keep.log:1:1 todo"];
    assert_eq!(findings(&scan(&sandbox, &[]).ok()), expected);
    assert_eq!(findings(&scan(&sandbox, &["x"]).ok()), expected[1..]);
    git(&sandbox, "init -q");
    sandbox.write(".git/note", "TODO\n");
    sandbox.write("../.gitignore", "*\n");
    assert_eq!(findings(&scan(&sandbox, &[]).ok()), expected);
}

#[test]
fn encodings_and_line_ends_do_not_move_a_finding() {
    let sandbox = with_rules(&rule("two", &added("regex", r"^a\nb\n"), ""));
    sandbox.write("bom", "\u{feff}a\nb\n");
    sandbox.write("crlf", "a\r\nb\r\n");
    sandbox.write("latin", b"a\nb\n\xe9");
    sandbox.write("unended", "a\nb");
    sandbox.write("wide", b"\xff\xfea\0\n\0b\0");
    let expected =
        ["bom", "crlf", "latin", "unended", "wide"].map(|path| format!("{path}:1:1 two"));
    assert_eq!(findings(&scan(&sandbox, &[]).ok()), expected);
}

#[test]
fn every_form_of_condition_gets_past_the_sieve_and_has_a_place() {
    let (beta, gamma) = (added("contains", "beta"), added("contains", "gamma"));
    let is_rust = "{field: file.path, op: glob, pattern: '*.rs'}";
    let sandbox = with_rules(
        &[
            rule("any-case", &added("regex", "(?i)BETA"), ""),
            rule("at-end", &added("regex", "[g-h].{4}$"), ""),
            rule("ends", &added("ends_with", "mma"), ""),
            rule("looks", &added("regex", r"(?<=\s)be(?!e)"), ""),
            rule("indented", &added("regex", r"\s+beta"), ""),
            rule("either", &format!("{{any: [{{all: [{beta}, {is_rust}]}}, {gamma}]}}"), ""),
            rule("lacks", &added("not_contains", "licence"), ""),
            rule("negated", &format!("{{not: {}}}", added("contains", "licence")), ""),
            rule("never", &format!("{beta}, {is_rust}"), ""),
            rule("on-edits", &beta, "access: modify"),
            rule("off", &beta, "enabled: false"),
            "  - {id: path-only, target: file, paths: '*.txt', text: Mend it.}\n".into(),
        ]
        .concat(),
    );
    sandbox.write("a.txt", "alpha\n  beta\ngamma\n");
    let expected = "1:1 lacks,1:1 negated,1:1 path-only,2:3 any-case,2:3 indented,2:3 looks,3:1 at-end,3:1 either,3:3 ends";
    let expected: Vec<String> = expected.split(',').map(|rest| format!("a.txt:{rest}")).collect();
    assert_eq!(findings(&scan(&sandbox, &[]).ok()), expected);
}

#[test]
fn paths_start_at_the_repository_and_are_printed_from_the_current_directory() {
    let sandbox = todo("paths: 'src/*.rs'");
    sandbox.write("src/a.rs", "TODO\n");
    let package = sandbox.root.join("demo");
    let from = |dir, start| {
        let mut style = sandbox.command(STYLE);
        Run::of(style.current_dir(dir).args(["scan", start, "--package"]).arg(&package), "")
            .ok()
            .stdout
    };
    assert!(from(sandbox.root.clone(), "my project").starts_with("my project/src/a.rs:1:1: "));
    git(&sandbox, "init -q");
    assert!(from(sandbox.project.join("src"), ".").starts_with("a.rs:1:1: "));
}

#[test]
fn installed_rules_are_scanned_without_dedup() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.style(&["scan", "--json"]).exits(1).codes(), ["not-installed"]);
    sandbox.link(&format!("rules:\n{}", rule("todo", &added("contains", "TODO"), "paths: '*.rs'")));
    sandbox.write("a.rs", "TODO\n");
    sandbox.write("b.rs", "TODO\n");
    let run = sandbox.style(&["scan", "--json"]).ok();
    assert_eq!(findings(&run), ["a.rs:1:1 todo", "b.rs:1:1 todo"]);
}

#[test]
fn checks_run_only_when_asked_and_say_so() {
    let check = r#"{fails: 'touch ../ran; grep -q good "$STYLE_FILE"'}"#;
    let sandbox = with_rules(&rule("lint", check, "action: block"));
    sandbox.write("a", "good\n");
    sandbox.write("b", "bad\n");
    let run = scan(&sandbox, &[]).ok();
    assert_eq!(run.codes(), ["rule-undecided"]);
    assert!(run.stdout.contains("--run-checks") && !sandbox.root.join("ran").exists());
    assert_eq!(findings(&scan(&sandbox, &["--run-checks"]).exits(1)), ["b:1:1 lint"]);
}

#[test]
fn a_predicate_is_asked_about_each_file() {
    let plugins = "plugins: [{id: entropy, builtin: entropy}]\n";
    let sandbox = with_rules(&(rule("secret", "{predicate: entropy}", "") + plugins));
    sandbox.write("a", "key = placeholder\n");
    sandbox.write("b", "key = 'q8Zr3VxT0mKp7LwYb2NdHs9FgC4uJe6A'\n");
    assert_eq!(findings(&scan(&sandbox, &[]).ok()), ["b:1:1 secret"]);
}

#[test]
fn a_rule_that_fails_on_a_file_is_reported_and_follows_its_fail() {
    for (keys, code) in [
        ("action: block", 1),
        ("action: block, fail: open", 0),
        ("action: block, fail: closed", 1),
        ("action: warn", 0),
    ] {
        let sandbox = with_rules(&rule("slow", &added("regex", r"(?=\w*\d)k"), keys));
        sandbox.write("word", "k".repeat(100_000));
        assert!(scan(&sandbox, &[]).exits(code).codes().contains(&"rule-failed".into()));
    }
}

#[test]
fn a_scan_that_cannot_find_anything_says_why() {
    let sandbox = with_rules("  - {id: a, target: system, text: A.}\n");
    assert_eq!(scan(&sandbox, &[]).ok().codes(), ["no-file-rules"]);
    assert_eq!(scan(&sandbox, &["missing"]).exits(1).codes(), ["file-not-found"]);
}

#[test]
fn a_file_name_cannot_write_to_the_terminal() {
    let sandbox = todo("");
    sandbox.write("a\u{7}\nb", "TODO\n");
    let run = sandbox.style(&["scan", "--package", "../demo"]).ok();
    assert_eq!(run.stdout, "a\\u{7}\\nb:1:1: inject demo/todo: Mend it.\n");
}
