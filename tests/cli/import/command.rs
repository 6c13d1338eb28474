//! Finding the rule files, and writing the package.

use std::fs;

use serde_json::Value;

use crate::support::{Run, Sandbox};

const HOOKIFY: &str =
    "---\nname: no-sudo\nevent: bash\naction: block\npattern: sudo\\s\n---\n\nAsk first.\n";

fn ttsr(keys: &str) -> String {
    format!("---\n{keys}\nscope: edit, write\n---\nBody.\n")
}

fn import(sandbox: &Sandbox, format: &str, path: &str) -> Run {
    sandbox.style(&["import", format, path, "--out", "My Rules", "--json"])
}

fn outcomes(run: &Run) -> Vec<String> {
    let line = |rule: &Value| format!("{} {}", rule["status"], rule["path"]).replace('"', "");
    run.json()["result"]["rules"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_package_reads_as_if_written_by_hand_and_validates_without_a_warning() {
    let sandbox = Sandbox::new();
    let scope = "scope: tool:edit(*.{ts,tsx}), tool:write(*.{ts,tsx})\ninterruptMode: never";
    let conditions = "condition: ':\\s*any\\b'\nastCondition: $X as any";
    sandbox.write(
        "in/no-any.md",
        format!(
            "---\ndescription: Keep types honest\n{conditions}\n{scope}\n---\n\nUse `unknown`.\n"
        ),
    );
    sandbox.write(
        "in/no-excuses.md",
        "---\ncondition: pre-existing\nscope: text, bash\n---\nFix it.\n",
    );
    sandbox.write("in/tone.md", "---\nquestion: Is it rude?\n---\nBe kind.\n");
    let mut shown = sandbox.style(&["import", "ttsr", "in", "--out", "My Rules"]).ok().stdout;
    for (path, bytes) in sandbox.files_under(&sandbox.project.join("My Rules")) {
        shown += &format!("\n# {}\n{}", path.display(), String::from_utf8(bytes).unwrap());
    }
    insta::assert_snapshot!(shown);
    let run = sandbox.style(&["validate", "My Rules"]).ok();
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("valid\n", ""));
}

#[test]
fn an_imported_rule_holds_once_it_is_linked() {
    let sandbox = Sandbox::new();
    let crlf = format!("\u{feff}{}", HOOKIFY.replace('\n', "\r\n"));
    sandbox.write(".claude/hookify.no-sudo.local.md", crlf);
    sandbox.write(".claude/notes.md", "Not a rule.");
    sandbox.write("README.md", "Nor this.");
    let run = import(&sandbox, "hookify", ".").ok();
    assert_eq!(outcomes(&run), ["exact ./.claude/hookify.no-sudo.local.md"]);
    sandbox.style(&["link", "My Rules", "--harness", "codex", "--yes"]).ok();
    let mut payload = crate::support::payload("codex", "PreToolUse-shell");
    payload["tool_input"]["command"] = "Sudo ls".into();
    let reply = sandbox.hook("codex", &payload).json();
    assert_eq!(reply["hookSpecificOutput"]["permissionDecisionReason"], "Ask first.");
}

#[test]
fn in_a_project_the_first_enabled_ttsr_file_of_a_name_wins() {
    let sandbox = Sandbox::cold();
    sandbox.write(".omp/rules/a.md", ttsr("condition: x"));
    sandbox.write(".agents/rules/a.md", ttsr("condition: y"));
    sandbox.write(".omp/rules/b.md", ttsr("condition: x\nenabled: false"));
    sandbox.write(".cursor/rules/b.mdc", ttsr("condition: y"));
    sandbox.write(".omp/rules/deeper/c.md", ttsr("condition: x"));
    sandbox.write("README.md", "Not a rule.");
    let expected = [
        "exact ./.omp/rules/a.md",
        "left-out ./.omp/rules/b.md",
        "left-out ./.agents/rules/a.md",
        "exact ./.cursor/rules/b.mdc",
    ];
    assert_eq!(outcomes(&import(&sandbox, "ttsr", ".").ok()), expected);
}

#[test]
fn a_file_that_cannot_be_read_does_not_fail_the_rest() {
    let sandbox = Sandbox::cold();
    sandbox.write("in/a.md", b"\xff\xfe-\0");
    sandbox.write("in/b.md", ttsr("condition: x") + &"x".repeat(300_000));
    sandbox.write("in/c.md", ttsr("condition: x\nglobs: '../*.c'"));
    sandbox.write("in/d.md", ttsr("condition: x"));
    let expected = ["left-out in/a.md", "left-out in/b.md", "left-out in/c.md", "exact in/d.md"];
    assert_eq!(outcomes(&import(&sandbox, "ttsr", "in").ok()), expected);
}

#[test]
fn nothing_is_overwritten() {
    let sandbox = Sandbox::cold();
    sandbox.write("rule.md", HOOKIFY);
    for taken in ["My Rules/STYLE.yaml", "My Rules/rules/mine.md"] {
        let path = sandbox.write(taken, "mine");
        let before = sandbox.files_under(&sandbox.project);
        assert_eq!(import(&sandbox, "hookify", "rule.md").exits(1).codes(), ["already-exists"]);
        assert_eq!(sandbox.files_under(&sandbox.project), before);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn with_no_rule_to_import_it_fails_and_writes_nothing() {
    let sandbox = Sandbox::cold();
    assert_eq!(import(&sandbox, "ttsr", "missing").exits(1).codes(), ["file-not-found"]);
    assert_eq!(import(&sandbox, "hookify", ".").exits(1).codes(), ["file-not-found"]);
    sandbox.write("rule.md", ttsr("question: Is it?"));
    let run = import(&sandbox, "ttsr", "rule.md").exits(1);
    assert_eq!(run.codes(), ["nothing-imported"]);
    assert_eq!(outcomes(&run), ["left-out rule.md"]);
    assert!(!sandbox.project.join("My Rules").exists());
}

#[test]
fn a_rule_cannot_write_to_the_terminal() {
    let sandbox = Sandbox::cold();
    sandbox.write("rule.md", HOOKIFY.replace("no-sudo", "a\u{1b}[2Jb").replace("block", "\u{7}"));
    let run = sandbox.style(&["import", "hookify", "rule.md", "--out", "out"]).ok();
    assert!(run.stdout.contains(r"a\u{1b}[2Jb") && !run.stdout.contains('\u{7}'), "{run:?}");
}
