//! Every captured payload, as the event that rules see.

use std::fmt::Write;

use serde_json::Value;

use super::{Explained, NO_RM, numbered};
use crate::support::{Sandbox, repo};

/// One line for each value that is present.
fn flatten(path: &str, value: &Value, lines: &mut String) {
    match value {
        Value::Null => {}
        Value::Object(members) if path != ".tool.input" => {
            for (key, member) in members {
                flatten(&format!("{path}.{key}"), member, lines);
            }
        }
        Value::Array(items) if items.is_empty() => {}
        _ => writeln!(lines, "  {}: {value}", &path[1..]).unwrap(),
    }
}

fn decode_all(sandbox: Sandbox, harness: &str) -> String {
    sandbox.package(&numbered("rules", [NO_RM]));
    let mut lines = String::new();
    for (name, bytes) in sandbox.files_under(&repo(&format!("fixtures/payloads/{harness}"))) {
        let payload: Value = serde_json::from_slice(&bytes).unwrap();
        let mut event = Explained::demo(&sandbox, harness, &payload).0["event"].take();
        // Values that are only copied would bury the rest of the snapshot.
        assert_eq!(event["native"].take(), payload["hook_event_name"], "{name:?}");
        for key in ["session_id", "transcript_path", "cwd", "model", "permission_mode"] {
            let may_differ = match key {
                "cwd" => !payload["tool_input"]["dir_path"].is_null(),
                "transcript_path" => !payload["agent_id"].is_null(),
                _ => false,
            };
            if event[key] == payload[key] || !may_differ {
                assert_eq!(event[key].take(), payload[key], "{name:?}");
            }
        }
        writeln!(lines, "{}", name.display()).unwrap();
        flatten("", &event, &mut lines);
    }
    lines
}

#[test]
fn every_claude_code_payload_decodes() {
    insta::assert_snapshot!("claude-code", decode_all(Sandbox::new(), "claude-code"));
}

#[test]
fn every_codex_payload_decodes() {
    insta::assert_snapshot!("codex", decode_all(Sandbox::new(), "codex"));
}

#[test]
fn every_gemini_cli_payload_decodes() {
    insta::assert_snapshot!("gemini-cli", decode_all(Sandbox::new(), "gemini-cli"));
}

/// These have too little in common for any value to be left out.
#[test]
fn every_payload_of_the_other_harnesses_decodes() {
    let sandbox = Sandbox::new();
    sandbox.package(&numbered("rules", [NO_RM]));
    for harness in ["copilot-cli", "opencode", "pi", "qwen-code"] {
        let mut lines = String::new();
        for (name, bytes) in sandbox.files_under(&repo(&format!("fixtures/payloads/{harness}"))) {
            let mut payload: Value = serde_json::from_slice(&bytes).unwrap();
            if harness == "copilot-cli" && payload["hook_event_name"].is_null() {
                // The wired line names the event.
                let stem = name.file_stem().unwrap().to_str().unwrap();
                payload["hookName"] = stem.split('-').next().into();
            }
            writeln!(lines, "{}", name.display()).unwrap();
            flatten("", &Explained::demo(&sandbox, harness, &payload).0["event"], &mut lines);
        }
        insta::assert_snapshot!(harness, lines);
    }
}
