//! Both package forms, and the files that they are made of.

use std::os::unix::fs::symlink;

use super::table::assert_cases;
use super::{ONE_RULE, summary, validate};
use crate::support::{Run, STYLE, Sandbox, manifest};

const RULE_FILE: &str = "---\ntarget: system\n---\nA.\n";
const LIMIT: usize = 256 * 1024;

fn single_file(keys: &str, body: &str) -> String {
    format!("---\n{}\n---\n{body}", manifest("demo", keys))
}

#[test]
fn a_body_file_is_small_bare_text_inside_the_package() {
    let sandbox = Sandbox::new();
    sandbox.write("outside.md", "A.");
    for (name, content) in [
        ("docs/a.md", &b"A."[..]),
        ("ruler.md", b"A.\n\n---\n\nB.\n\n---\n"),
        ("blank.md", b"\n \n"),
        ("matter.md", RULE_FILE.as_bytes()),
        ("latin-1.md", b"caf\xe9"),
        ("nul.md", b"a\0b"),
        ("utf-16.md", b"\xff\xfea\0"),
        ("largest.md", format!("A.{}", " ".repeat(LIMIT - 2)).as_bytes()),
        ("too-large.md", &[b'a'; LIMIT + 1]),
    ] {
        sandbox.write(format!("demo/{name}"), content);
    }
    symlink("docs/a.md", sandbox.project.join("demo/link.md")).unwrap();
    symlink("docs", sandbox.project.join("demo/linked")).unwrap();
    let cases = [
        ("./docs/a.md", ""),
        ("ruler.md", ""),
        ("largest.md", ""),
        ("../outside.md", "path-escape"),
        ("docs/../ruler.md", "path-escape"),
        ("/docs/a.md", "path-escape"),
        (r"docs\a.md", "path-escape"),
        ("link.md", "symlink"),
        ("linked/a.md", "symlink"),
        ("absent.md", "file-not-found"),
        ("docs", "file-not-found"),
        ("too-large.md", "file-too-large"),
        ("latin-1.md", "bad-encoding"),
        ("nul.md", "bad-encoding"),
        ("utf-16.md", "bad-encoding"),
        ("blank.md", "empty-body"),
        ("matter.md", "body-has-frontmatter"),
        ("rules/a.md", "file-into-rules"),
        ("./rules/a.md", "file-into-rules"),
    ];
    assert_cases(&cases, |path| {
        sandbox.package(&format!("rules: [{{id: a, target: system, file: {path}}}]"));
        summary(&validate(&sandbox, "demo"))
    });
}

#[test]
fn a_from_entry_names_rule_files_and_keeps_their_identity() {
    let sandbox = Sandbox::new();
    sandbox.write("demo/rules/a.md", RULE_FILE);
    sandbox.write("demo/rules/notes.txt", "Not a rule.");
    sandbox.write("demo/other.md", RULE_FILE);
    let cases = [
        ("", ""),
        (", id: b", "from-and-inline"),
        (", text: B.", "from-and-inline"),
        (", file: other.md", "from-and-inline"),
        (", target: system", "override-target"),
        ("}, {from: 'rules/*.md'", "dup-id"),
        ("}, {from: 'rules/[a.md'", "bad-glob"),
        ("}, {from: rules/b.md", "file-not-found"),
        ("}, {from: 'rules/b*.md'", "file-not-found"),
        ("}, {from: rules/../other.md", "path-escape"),
        ("}, {from: other.md", "invalid-schema"),
        ("}, {from: rules/notes.txt", "invalid-schema"),
    ];
    assert_cases(&cases, |rest| {
        sandbox.package(&format!("rules: [{{from: rules/a.md{rest}}}]"));
        summary(&validate(&sandbox, "demo"))
    });
}

#[test]
fn a_rule_file_is_front_matter_with_rule_keys_and_a_body() {
    let sandbox = Sandbox::new();
    sandbox.package("rules: [{from: rules/a.md}]");
    let cases = [
        ("---\ntarget: system\npriority: 1\n---\nA.", ""),
        ("A.", "invalid-frontmatter"),
        ("---\ntarget: system\nA.", "invalid-frontmatter"),
        ("\n---\ntarget: system\n---\nA.", "invalid-frontmatter"),
        ("---\n- target\n---\nA.", "invalid-yaml"),
        ("---\ntarget: [\n---\nA.", "invalid-yaml"),
        ("---\ntarget: system\n---", "empty-body"),
        ("---\ntarget: system\nname: a\n---\nA.", "rule-file-pkg-field"),
        ("---\ntarget: system\ntext: B.\n---\nA.", "invalid-schema"),
    ];
    assert_cases(&cases, |content| {
        sandbox.write("demo/rules/a.md", content);
        summary(&validate(&sandbox, "demo"))
    });
}

#[test]
fn a_stray_rule_file_is_pointed_out_and_not_loaded() {
    let sandbox = Sandbox::new();
    sandbox.package(ONE_RULE);
    sandbox.write("demo/rules/deep/stray.md", "Not even front matter.");
    let found = validate(&sandbox, "demo");
    assert_eq!(summary(&found), "warning undeclared-rule-file");
    assert_eq!(found[0]["path"], "demo/rules/deep/stray.md");
}

#[test]
fn a_glob_neither_follows_a_symlink_nor_makes_up_a_valid_id() {
    let sandbox = Sandbox::new();
    sandbox.package("rules: [{from: 'rules/*.md'}]");
    let real = sandbox.write("demo/rules/My Rule.md", RULE_FILE);
    symlink(real, sandbox.project.join("demo/rules/b.md")).unwrap();
    assert_eq!(summary(&validate(&sandbox, "demo")), "bad-id, symlink");
}

#[test]
fn a_single_file_holds_one_rule_and_nothing_else() {
    let sandbox = Sandbox::new();
    let cases = [
        ("id: own\ndefaults: {priority: 1}", ""),
        ("rules: []", "invalid-schema"),
        ("native_hooks: []", "invalid-schema"),
        ("from: rules/a.md", "invalid-schema"),
        ("file: a.md", "invalid-schema"),
        ("text: B.", "invalid-schema"),
    ];
    assert_cases(&cases, |keys| {
        let content = single_file(&format!("target: system\n{keys}"), "A.");
        sandbox.write("a.style.md", content);
        summary(&validate(&sandbox, "a.style.md"))
    });
}

#[test]
fn a_source_that_is_no_package_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.md", single_file("target: system", "A."));
    let cases = [
        ("absent", "file-not-found"),
        (".", "file-not-found"),
        ("plain.md", "file-not-found"),
        ("builtin:absent", "file-not-found"),
        ("git+file:///absent", "fetch-failed"),
        ("git+nonsense", "source-unsupported"),
    ];
    assert_cases(&cases, |source| summary(&validate(&sandbox, source)));
}

#[test]
fn the_manifest_is_one_yaml_mapping_of_bounded_size() {
    let sandbox = Sandbox::new();
    let valid = manifest("demo", ONE_RULE);
    let level = |n: u32| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let levels: String = (1..12).map(level).collect();
    let cases = [
        (String::new(), "invalid-yaml"),
        ("- spec".into(), "invalid-yaml"),
        ("spec: [".into(), "invalid-yaml"),
        (format!("{valid}\n---\n{valid}"), "invalid-yaml"),
        (format!("{valid}\nname: again"), "invalid-yaml"),
        (valid.replace("id: a", "id: a, id: b"), "invalid-yaml"),
        (format!("{valid}\nauthors: *nobody"), "invalid-yaml"),
        (format!("{valid}\na0: &a0 x\n{levels}"), "invalid-yaml"),
        (format!("{valid}\nauthors: &a [*a]"), "invalid-yaml"),
        (format!("a: {}", "[".repeat(50_000)), "invalid-yaml"),
        (format!("a:\n{}x", "- ".repeat(50_000)), "invalid-yaml"),
        (format!("{valid}\n#{}", "a".repeat(LIMIT)), "file-too-large"),
        (format!("---\n{valid}\n...\n"), ""),
    ];
    assert_cases(&cases, |text| {
        sandbox.write("demo/STYLE.yaml", text);
        summary(&validate(&sandbox, "demo"))
    });
}

#[test]
fn many_rules_can_share_one_yaml_anchor() {
    let sandbox = Sandbox::new();
    let first = "  - &first {id: a, target: tool, tool: shell, action: block, text: A.}\n";
    let others = (0..150).map(|n| format!("  - {{<<: *first, id: r{n}}}\n"));
    sandbox.package(&format!("rules:\n{first}{}", others.collect::<String>()));
    assert_eq!(summary(&validate(&sandbox, "demo")), "");
}

#[test]
fn every_spelling_of_a_package_gives_the_same_reply() {
    const KEYS: &str = "target: tool\ntool: shell\naction: block\n\
        when: {conditions: [{field: tool.input.command, op: contains, pattern: 削除}]}";
    const BODY: &str = "\n\n  Нет。\n\n止めて 🛑 \n\n";
    let sandbox = Sandbox::new();
    let rule_file = format!("---\n{KEYS}\n---\n{BODY}");
    let from = manifest("demo", "rules:\n  - from: rules/demo.md\n");
    let entry = format!("rules:\n- id: demo\n  {}\n  ", KEYS.replace('\n', "\n  "));
    let by_file = manifest("demo", &format!("{entry}file: 本文.md"));
    let inline = format!("{entry}text: |2\n      Нет。\n\n    止めて 🛑\n");
    let files = [
        ("from/STYLE.yaml", from),
        ("from/rules/demo.md", rule_file),
        ("file/STYLE.yaml", by_file),
        ("file/本文.md", BODY.into()),
        ("text/STYLE.yaml", manifest("demo", &inline)),
        ("one.style.md", single_file(KEYS, BODY)),
    ];
    for (path, text) in files {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        sandbox.write(format!("пакет/{path}"), text);
        sandbox.write(format!("windows/{path}"), windows);
    }
    let expected = concat!(
        r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","#,
        r#""permissionDecisionReason":"  Нет。\n\n止めて 🛑"}}"#
    );
    for form in ["from", "file", "text", "one.style.md"] {
        let link = format!("link to {form}");
        symlink(format!("пакет/{form}"), sandbox.project.join(&link)).unwrap();
        for source in [format!("пакет/{form}"), format!("windows/{form}"), link] {
            let case = ["--harness", "claude", "--shell", "echo 削除", "--json"];
            let args = [&["explain", "--package", &source], &case[..]].concat();
            let result = sandbox.style(&args).ok().json()["result"].take();
            assert_eq!(result["entries"][0]["id"], "demo/demo@tool.pre", "{source}");
            assert_eq!(result["wire"]["stdout"], expected, "{source}");
        }
    }
}

#[test]
fn a_package_with_too_many_rules_or_too_much_text_is_refused_with_one_error() {
    for (count, body) in [(10_001, 1), (130, LIMIT - RULE_FILE.len())] {
        let sandbox = Sandbox::new();
        sandbox.package("rules: [{from: 'rules/*.md'}]");
        for n in 0..count {
            sandbox.write(format!("demo/rules/{n}.md"), RULE_FILE.to_owned() + &"a".repeat(body));
        }
        assert_eq!(summary(&validate(&sandbox, "demo")), "package-too-large");
    }
}

#[test]
fn a_package_with_more_text_than_there_is_memory_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.package("rules: [{from: 'rules/*.md'}]");
    let rule = RULE_FILE.to_owned() + &"a".repeat(LIMIT - RULE_FILE.len());
    let first = sandbox.write("demo/rules/0.md", rule);
    for n in 1..4_000 {
        std::fs::hard_link(&first, first.with_file_name(format!("{n}.md"))).unwrap();
    }
    for command in ["validate demo", "install ./demo --user --harness codex --yes"] {
        let line = format!("ulimit -v {}; exec \"$0\" {command} --json", 512 << 10);
        let run = Run::of(sandbox.command("sh").args(["-c", &line, STYLE]), "");
        assert_eq!(run.exits(1).codes(), ["package-too-large"], "{command}");
    }
}

#[test]
fn native_hooks_alone_can_make_a_package_too_large() {
    let sandbox = Sandbox::new();
    let more: String = (0..10_000).map(|n| format!(",{{id: h{n},codex: *a}}")).collect();
    sandbox.package(&format!(
        "native_hooks: [{{id: h, codex: &a {{event: Stop, command: x}}}}{more}]"
    ));
    assert_eq!(summary(&validate(&sandbox, "demo")), "package-too-large");
}
