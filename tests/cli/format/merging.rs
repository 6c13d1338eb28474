//! Where a rule's keys come from: globs, precedence and settings.

use serde_json::Value;

use super::table::assert_cases;
use super::{diagnostics, plan, rows, summary, validate};
use crate::support::Sandbox;

/// The reply to `make` on Claude Code.
fn reply_to_make(sandbox: &Sandbox, options: &[&str]) -> Value {
    let case = ["--harness", "claude", "--shell", "make", "--json"];
    let run = sandbox.style(&[&["explain", "--package", "demo"], &case[..], options].concat());
    let stdout = run.ok().json()["result"]["wire"]["stdout"].take();
    serde_json::from_str(stdout.as_str().unwrap()).unwrap_or_default()
}

#[test]
fn globs_expand_in_path_order_and_paths_become_ids() {
    let sandbox = Sandbox::new();
    for name in ["z", "b2", "b10", "git/deep/c", "git/a", "a"] {
        let content = "---\ntarget: system\n---\nA.";
        sandbox.write(format!("demo/rules/{name}.md"), content);
    }
    let named = "---\nid: chosen\ntarget: system\n---\nA.";
    sandbox.write("demo/rules/named.md", named);
    sandbox.write("demo/rules/notes.txt", "Not a rule.");
    let cases = [
        ("rules/*.md", "a b10 b2 chosen z"),
        ("rules/*", "a b10 b2 chosen z"),
        ("rules/**/*.md", "a b10 b2 git/a git/deep/c chosen z"),
        ("rules/git/**", "git/a git/deep/c"),
        ("rules/b?.md", "b2"),
        ("rules/[az].md", "a z"),
        ("rules/[!a].md", "z"),
        ("./rules/git/a.md", "git/a"),
    ];
    assert_cases(&cases, |glob| {
        sandbox.package(&format!("rules: [{{from: '{glob}'}}]"));
        let rows = rows(&plan(&sandbox, "claude", &[]).ok());
        let ids: Vec<_> = rows.iter().flat_map(|row| row["id"].as_str()).collect();
        ids.join(" ")
    });
}

#[test]
fn the_entry_beats_the_file_which_beats_defaults_and_the_side_is_derived_last() {
    let sandbox = Sandbox::new();
    let cases = [
        (["", "", ""], "tool.post"),
        (["at: before", "", ""], "tool.pre"),
        (["at: before", "at: after", ""], "tool.post"),
        (["at: after", "at: after", "at: before"], "tool.pre"),
        (["action: block", "", ""], "tool.pre"),
        (["action: block", "action: warn", ""], "tool.post"),
        (["", "action: block", "action: inject"], "tool.post"),
        (["", "action: inject", "action: block"], "tool.pre"),
    ];
    assert_cases(&cases, |[defaults, file, entry]| {
        let content = format!("---\ntarget: tool\ntool: shell\n{file}\n---\nA.");
        sandbox.write("demo/rules/a.md", content);
        sandbox
            .package(&format!("defaults: {{{defaults}}}\nrules: [{{from: rules/a.md, {entry}}}]"));
        let rows = rows(&plan(&sandbox, "claude", &[]).ok());
        rows[0]["placement"][0].as_str().unwrap().into()
    });
}

#[test]
fn an_override_replaces_a_mapping_whole() {
    let sandbox = Sandbox::new();
    let keys = "target: tool\ntool: shell\nat: before\nwhen: {model: never}";
    sandbox.write("demo/rules/a.md", format!("---\n{keys}\n---\nA."));
    sandbox.package("rules: [{from: rules/a.md, when: {agent: any}}]");
    let reply = reply_to_make(&sandbox, &[]);
    assert_eq!(reply["hookSpecificOutput"]["additionalContext"], "A.");
}

#[test]
fn validation_sees_the_merged_rule() {
    let sandbox = Sandbox::new();
    let keys = "target: tool\ntool: shell\nat: after";
    sandbox.write("demo/rules/a.md", format!("---\n{keys}\n---\nA."));
    let cases = [("", "block-after"), ("at: before", "")];
    assert_cases(&cases, |entry| {
        sandbox.package(&format!(
            "defaults: {{action: block}}\nrules: [{{from: rules/a.md, {entry}}}]"
        ));
        summary(&validate(&sandbox, "demo"))
    });
}

const WITH_SETTINGS: &str = "
settings: [{name: team}, {name: tool, default: make}]
rules:
  - id: a
    target: tool
    tool: shell
    at: before
    when: {conditions: [{field: tool.input.command, op: contains, pattern: '{{settings.tool}}'}]}
    text: Ask {{settings.team}} about {{settings.tool}}.
";

#[test]
fn settings_are_filled_in_once_from_set_or_their_default() {
    let sandbox = Sandbox::new();
    sandbox.package(WITH_SETTINGS);
    let cases = [
        ("--set team=ops", "Ask ops about make."),
        ("--set team=a=b,c --set tool=ak", "Ask a=b,c about ak."),
        ("--set team={{model}}", "Ask {{model}} about make."),
        ("--set team=", "Ask  about make."),
        ("--set team=ops --set tool=cargo", ""),
    ];
    assert_cases(&cases, |options| {
        let reply = reply_to_make(&sandbox, &options.split(' ').collect::<Vec<_>>());
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
        context.unwrap_or_default().into()
    });
}

#[test]
fn a_setting_without_a_value_is_valid_and_cannot_be_linked() {
    let sandbox = Sandbox::new();
    sandbox.package(WITH_SETTINGS);
    sandbox.style(&["validate", "demo"]).ok();
    let link = ["link", "demo", "--harness", "claude", "--yes", "--json"];
    let cases = [
        (&[][..], "missing-setting"),
        (&["--set", "team=a", "--set", "taem=b"], "unknown-setting"),
    ];
    assert_cases(&cases, |options| {
        let run = sandbox.style(&[&link[..], options].concat()).exits(1);
        summary(&diagnostics(&run))
    });
    assert!(sandbox.files_under(&sandbox.claude_dir).is_empty());
}
