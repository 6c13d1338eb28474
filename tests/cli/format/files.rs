//! Sources of packages, and the forms that a package can take.

use std::os::unix::fs::symlink;

use super::table::assert_cases;
use super::{summary, validate};
use crate::support::{Run, STYLE, Sandbox, manifest};

const RULE_FILE: &str = "---\ntarget: system\n---\nA.\n";
const LIMIT: usize = 256 * 1024;

fn single_file(keys: &str, body: &str) -> String {
    format!("---\n{}\n---\n{body}", manifest("demo", keys))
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
#[cfg_attr(not(target_os = "linux"), ignore = "needs a limit on memory")]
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
