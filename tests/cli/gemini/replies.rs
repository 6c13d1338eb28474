//! The exact bytes of each reply.

use serde_json::json;

use super::{ID, PASS, Session, context, refusal};
use crate::format::table::{assert_cases, numbered};
use crate::support::Run;
use crate::support::Sandbox;

#[test]
fn replies_have_geminis_shapes() {
    let no = &*refusal("A.");
    let [at_start, at_prompt, after_tool] =
        ["SessionStart", "BeforeAgent", "AfterTool"].map(|event| context(event, "A."));
    let shell = "target: tool, tool: shell";
    let cases = [
        (("BeforeTool-shell", shell, "block"), no),
        (("BeforeTool-shell", shell, "ask"), no),
        (("BeforeTool-read", shell, "block"), PASS),
        (("AfterTool-shell", shell, "inject"), &after_tool),
        (("SessionStart-startup", "target: system", "inject"), &at_start),
        (("BeforeAgent-plain", "target: event, event: prompt.submitted", "inject"), &at_prompt),
        (("BeforeAgent-plain", "target: event, event: prompt.submitted", "block"), no),
        (("AfterAgent-plain", "target: event, event: stop", "block"), no),
        (("PreCompress-auto", "target: system", "inject"), PASS),
    ];
    assert_cases(&cases, |(payload, target, action)| {
        Session::under(&[&format!("{target}, action: {action}, text: A.")]).send(payload, json!({}))
    });
}

#[test]
fn a_warning_before_a_call_tells_the_user_at_once_and_the_model_after_it() {
    let rule = "target: tool, tool: shell, action: warn, at: before, text: U., model_text: M.";
    let session = Session::under(&[rule]);
    assert_eq!(
        ["BeforeTool-shell", "AfterTool-shell"].map(|name| session.send(name, json!({}))),
        [r#"{"systemMessage":"U."}"#, &context("AfterTool", "M.")]
    );
}

#[test]
fn a_file_rule_sees_each_way_to_name_its_file() {
    let rule = "target: file, paths: [db/a.sql], access: [read, write], action: block, text: A.";
    let session = Session::under(&[rule]);
    Run::of(session.0.command("git").arg("init"), "").ok();
    let no = &*refusal("A.");
    let cases = [
        (("run_shell_command", json!({"command": "touch a.sql", "dir_path": "db"})), no),
        (("run_shell_command", json!({"command": "touch a.sql"})), PASS),
        (("write_file", json!({"file_path": "db/a.sql", "content": ""})), no),
        (("write_file", json!({"file_path": "@db/a.sql", "content": ""})), no),
        (("replace", json!({"file_path": "db/a.sql", "old_string": "a", "new_string": "b"})), no),
        (("read_file", json!({"file_path": "db/a.sql"})), no),
        (("read_many_files", json!({"include": ["b.sql", "db/a.sql"]})), no),
    ];
    assert_cases(&cases, |(name, input)| {
        session.send("BeforeTool-shell", json!({"tool_name": name, "tool_input": input}))
    });
}

#[test]
fn explain_makes_up_geminis_payloads() {
    let sandbox = Sandbox::new();
    sandbox.package(&numbered("rules", ["target: system, text: A."]));
    let cases = [
        ("--shell ls", "BeforeTool shell"),
        ("--shell ls --event AfterTool", "AfterTool shell"),
        ("--read a", "BeforeTool file.read"),
        ("--write a --text b", "BeforeTool file.write"),
        ("--prompt hello", "BeforeAgent"),
        ("--event AfterAgent", "AfterAgent"),
        ("--event SessionStart", "SessionStart"),
    ];
    assert_cases(&cases, |case| {
        let line = format!("explain --json --package demo --harness {ID} {case}");
        let run = sandbox.style(&line.split(' ').collect::<Vec<_>>()).ok();
        let event = &run.json()["result"]["event"];
        let words = [&event["native"], &event["tool"]["categories"][0]];
        words.iter().filter_map(|word| word.as_str()).collect::<Vec<_>>().join(" ")
    });
}
