//! Merged keys and settings, as they show in a reply.

use serde_json::Value;

use super::table::assert_cases;
use super::{diagnostics, summary};
use crate::support::Sandbox;

/// The reply to `make` on Claude Code.
fn reply_to_make(sandbox: &Sandbox, options: &[&str]) -> Value {
    let case = ["--harness", "claude", "--shell", "make", "--json"];
    let run = sandbox.style(&[&["explain", "--package", "demo"], &case[..], options].concat());
    let stdout = run.ok().json()["result"]["wire"]["stdout"].take();
    serde_json::from_str(stdout.as_str().unwrap()).unwrap_or_default()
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
