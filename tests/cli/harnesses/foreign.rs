//! Harnesses that run Claude Code's hooks, with payloads of their own.

use serde_json::{Value, json};

use super::{lines, run_line};
use crate::install::site::{Scope, Site, assert_contains, read};
use crate::support::{Run, payload};

const RULES: &str = "rules:
  - {id: patch, target: file, paths: p.txt, action: block, fail: closed, text: NO-PATCH.}
  - {id: shell, target: tool, tool: shell, action: block, text: NO-MAKE., when: {conditions: [{command: make}]}}
  - {id: count, target: tool, tool: shell, action: block, text: No., when: {conditions: [{command: touch}, {fails: 'echo ran >> checks'}]}}
";

fn linked(scope: Scope, harnesses: &str) -> Site {
    let site = Site::new(scope);
    site.package(RULES);
    site.yes(&["link", "demo", "--harness", harnesses, "--fail-closed"]).ok();
    site
}

/// Runs every line that Claude Code's files have for a call, as a harness that joins none would.
fn through_claudes_files(site: &Site, payload: &Value) -> Vec<Run> {
    let mut files = site.scope.hook_files(site, "claude-code");
    files.extend((site.scope == Scope::Project).then(|| site.claude_dir.join("settings.json")));
    let all = files.iter().flat_map(|file| lines(file, "PreToolUse"));
    all.map(|line| run_line(site, &line, payload).ok()).collect()
}

fn said(runs: &[Run]) -> String {
    runs.iter().map(|run| run.stdout.as_str()).collect()
}

fn from_copilot(site: &Site, name: &str) -> Value {
    let mut payload = payload("copilot-cli/claude-format", name);
    payload["cwd"] = json!(site.project);
    payload
}

fn from_cursor(site: &Site, command: &str) -> Value {
    json!({
        "hook_event_name": "preToolUse", "conversation_id": "c", "generation_id": "g", "cursor_version": "2.4",
        "workspace_roots": [site.project], "tool_name": "Shell", "tool_input": {"command": command},
    })
}

#[test]
fn the_rules_of_the_wired_harness_are_judged_by_the_senders_codec() {
    for site in Scope::BOTH.map(|scope| linked(scope, "claude-code")) {
        for _retry in 0..2 {
            let runs = through_claudes_files(&site, &from_copilot(&site, "PreToolUse-Edit-patch"));
            assert_contains(&said(&runs), r#""permissionDecisionReason":"NO-PATCH.""#);
        }
        let refused = said(&through_claudes_files(&site, &from_cursor(&site, "make")));
        assert_contains(&refused, r#""agent_message":"NO-MAKE.","permission":"deny""#);
        assert!(!said(&through_claudes_files(&site, &from_cursor(&site, "ls"))).contains("deny"));
    }
}

#[test]
fn an_event_is_judged_once_whichever_files_call_us() {
    for harnesses in ["claude-code", "claude-code,copilot-cli,cursor"] {
        for site in Scope::BOTH.map(|scope| linked(scope, harnesses)) {
            let call = from_cursor(&site, "touch a");
            through_claudes_files(&site, &call);
            for file in [&site.home, &site.project].map(|top| top.join(".cursor/hooks.json")) {
                for line in if file.exists() { lines(&file, "preToolUse") } else { Vec::new() } {
                    run_line(&site, &line, &call).ok();
                }
            }
            assert_eq!(read(site.project.join("checks")), "ran\n", "{harnesses} {:?}", site.scope);
        }
    }
}

#[test]
fn without_a_codec_the_user_is_told_once_and_is_not_locked_out() {
    for site in Scope::BOTH.map(|scope| linked(scope, "claude-code")) {
        let call = json!({
            "hook_event_name": "PreToolUse", "sessionId": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": site.project,
            "tool_name": "run_in_terminal", "tool_input": {"command": "make"}, "tool_use_id": "1",
        });
        let first = said(&through_claudes_files(&site, &call));
        assert_eq!(
            first.matches("from VS Code, for which there is no codec").count(),
            1,
            "{first}"
        );
        assert!(!first.contains("permissionDecision"));
        assert_eq!(said(&through_claudes_files(&site, &call)), "");
        assert_contains(&site.run(&["doctor"]).stdout, "VS Code");
    }
}

#[test]
fn explain_names_the_harness_that_a_payload_is_from() {
    let site = Site::new(Scope::User);
    site.write("call.json", from_cursor(&site, "ls").to_string());
    let args = ["explain", "--harness", "claude", "--package", "demo", "--payload", "call.json"];
    assert_contains(&site.style(&args).exits(1).stderr, "from another harness, Cursor (`cursor`)");
}
