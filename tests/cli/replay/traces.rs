//! Recorded traces, and `--verify`.

use std::fs;

use serde_json::{Value, json};

use super::{fired, replay, sample, sandbox};
use crate::support::{Sandbox, payload};

const RULES: &str = "
  - {id: once, target: tool, tool: shell, at: before, text: Quote paths.}
  - {id: any, target: file, paths: ['*.ts'], action: block, text: No any., when: {conditions: [{field: file.added, op: contains, pattern: any}]}}
  - {id: words, target: assistant, action: interrupt, text: Look first., when: {conditions: [{field: assistant.text, op: contains, pattern: Let me check}]}}
  - {id: check, target: event, event: stop, action: block, text: Red., when: {conditions: [{succeeds: cat red}]}}
";

/// Records a session in which each rule fires, then removes all that they looked at.
fn recorded() -> Sandbox {
    let sandbox = sandbox(RULES);
    sandbox.style(&["link", "demo", "--harness", "claude", "--yes"]).ok();
    sandbox.style(&["record", "start", "trace.jsonl", "--yes"]).ok();
    let so_far: String = sample("claude-code").split_inclusive('\n').take(22).collect();
    let looked_at = [("t.jsonl", so_far.as_str()), ("old.ts", "let a: any;\n"), ("red", "")]
        .map(|(name, text)| sandbox.write(name, text));
    let send = |name, input: Value| {
        let mut payload = payload("claude-code", name);
        payload["session_id"] = json!("one");
        payload["cwd"] = json!(sandbox.project);
        payload["transcript_path"] = json!(looked_at[0]);
        payload["tool_use_id"] = json!("toolu_0001_2");
        payload["tool_input"] = input;
        sandbox.hook("claude-code", &payload);
    };
    for _ in 0..3 {
        send("PreToolUse-shell", json!({"command": "ls"}));
    }
    for name in ["old.ts", "new.ts"] {
        send(
            "PreToolUse-write",
            json!({"file_path": sandbox.project.join(name), "content": "let a: any;\n"}),
        );
    }
    send("Stop-plain", Value::Null);
    sandbox.style(&["record", "stop", "--yes"]).ok();
    looked_at.iter().for_each(|path| fs::remove_file(path).unwrap());
    sandbox
}

#[test]
fn a_trace_verifies_after_all_that_its_rules_saw_is_gone() {
    let sandbox = recorded();
    let trace = fs::read_to_string(sandbox.project.join("trace.jsonl")).unwrap();
    sandbox.write("trace.jsonl", format!("{trace}{{\"note\":1}}\n{}", &trace[..40]));
    let result =
        &sandbox.style(&["replay", "trace.jsonl", "--verify", "--json"]).ok().json()["result"];
    assert_eq!(fired(result), json!({"once": 1, "any": 1, "words": 1, "check": 1}));
    assert_eq!(result["replies"]["compared"], 6);
    assert_eq!([&result["skipped"]["malformed"], &result["skipped"]["unknown"]], [1, 1]);
}

#[test]
fn a_changed_rule_fails_to_verify_and_the_difference_is_shown() {
    let sandbox = recorded();
    sandbox.package(&format!("rules:{}", RULES.replace("No any.", "Use unknown.")));
    replay(&sandbox, &["trace.jsonl"]).ok();
    let run = sandbox.style(&["replay", "trace.jsonl", "--package", "demo", "--verify"]).exits(1);
    assert!(run.stderr.contains("reply-differs") && run.stderr.contains("1 of 6"), "{run:#?}");
    let mut shown = run.stdout.lines().skip_while(|line| !line.starts_with("  trace.jsonl:5 "));
    for part in ["Write new.ts", "No any.", "Use unknown."] {
        assert!(shown.next().unwrap().contains(part), "{run:#?}");
    }
}

#[test]
fn verifying_nothing_is_not_a_success() {
    let sandbox = recorded();
    sandbox.write("past.jsonl", sample("codex"));
    assert_eq!(
        replay(&sandbox, &["past.jsonl", "--verify"]).exits(1).codes(),
        ["nothing-verified"]
    );
    let trace = fs::read_to_string(sandbox.project.join("trace.jsonl")).unwrap();
    sandbox.write("old.jsonl", trace.replace(r#""time":"2"#, r#""time":"1"#));
    assert_eq!(replay(&sandbox, &["old.jsonl", "--verify", "--since", "1d"]).code, 1);
    sandbox.write("newer.jsonl", trace.replace(r#"{"format":1"#, r#"{"format":99"#));
    assert_eq!(replay(&sandbox, &["newer.jsonl", "--verify"]).exits(1).codes(), ["not-replayable"]);
}
