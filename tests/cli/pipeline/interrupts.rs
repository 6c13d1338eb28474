//! An interrupt holds until the model has had its reason, whatever becomes of the state.

use std::fs;

use serde_json::{Value, json};

use super::{before, changed, text_at};
use crate::support::{Run, STYLE, Sandbox, payload};

const RULES: &str = "rules: [{id: a, target: tool, tool: shell, action: interrupt, text: Wait.}]";

fn is_refused(run: &Run) -> bool {
    run.stdout.contains(r#""deny""#)
}

/// The records of a reply that makes these calls, and of its first call's result.
fn records(harness: &str, reply: &str, calls: &[&str]) -> Vec<Value> {
    let item = |item| json!({"type": "response_item", "payload": item});
    let mut records = Vec::new();
    match harness {
        "claude-code" => {
            for id in calls {
                let message = json!({"id": reply, "content": [{"type": "tool_use", "id": id}]});
                records.push(json!({"type": "assistant", "message": message}));
                records
                    .push(json!({"type": "user", "message": {"content": [{"tool_use_id": id}]}}));
            }
        }
        "codex" => {
            records.push(item(json!({"type": "function_call_output", "call_id": reply})));
            for id in calls {
                let name = if id.starts_with("exec-") { "exec" } else { "exec_command" };
                records.push(item(json!({"type": "function_call", "name": name, "call_id": id})));
            }
        }
        _ => {
            let calls = Vec::from_iter(calls.iter().map(|name| json!({"name": name})));
            records.push(json!({"type": "gemini", "id": reply, "toolCalls": calls}));
        }
    }
    records
}

#[test]
fn every_matching_call_of_the_reply_is_refused_and_the_next_reply_passes() {
    let sandbox = Sandbox::new();
    sandbox.package(RULES);
    sandbox.style(&["link", "demo", "--harness", "claude,codex,gemini", "--yes"]).ok();
    let shell = "run_shell_command";
    for (session, (harness, calls, expected)) in [
        ("claude-code", ["a", "b", "c"], [true, true, false]),
        ("codex", ["a", "b", "c"], [true, true, false]),
        ("codex", ["exec-a", "exec-b", "exec-c"], [true, true, false]),
        ("gemini-cli", [shell; 3], [true, true, false]),
        // A subagent must get its retry, though its parent's reply goes on.
        ("gemini-cli", [shell, "invoke_agent", shell], [true, false, false]),
    ]
    .into_iter()
    .enumerate()
    {
        let mut transcript = String::new();
        let mut refusals = Vec::new();
        for (reply, calls) in [("first", &calls[..2]), ("second", &calls[2..])] {
            transcript.extend(records(harness, reply, calls).iter().map(|it| format!("{it}\n")));
            let path = sandbox.write("t.jsonl", &transcript);
            for id in calls {
                let name =
                    if harness == "gemini-cli" { "BeforeTool-shell" } else { "PreToolUse-shell" };
                let ids = json!({"session_id": session.to_string(), "transcript_path": path, "tool_use_id": id});
                refusals.push(is_refused(
                    &sandbox.hook(harness, &changed(payload(harness, name), ids)),
                ));
            }
        }
        assert_eq!(refusals, expected, "{harness} {calls:?}");
    }
}

#[test]
fn state_that_cannot_be_kept_in_the_home_is_kept_elsewhere_until_it_can() {
    let sandbox = Sandbox::new();
    sandbox.link(RULES);
    let call = || sandbox.hook("codex", &before("codex", "ls"));
    let obstacle = sandbox.write(sandbox.style_home.join("state/sessions"), "");
    assert!(is_refused(&call()));
    let retry = call();
    assert!(!is_refused(&retry));
    assert!(text_at(&retry.stdout, "/systemMessage").contains("cannot be kept"));
    fs::remove_file(obstacle).unwrap();
    assert!(!is_refused(&call()));
    assert_eq!(call().stdout, "");
}

#[test]
fn with_nowhere_to_write_a_call_is_still_refused_but_a_prompt_is_not() {
    let sandbox = Sandbox::new();
    let on_prompts =
        "{id: b, target: event, event: prompt.submitted, action: interrupt, text: B.}]";
    sandbox.link(&RULES.replace("}]", &format!("}}, {on_prompts}")));
    let without_room = |payload: Value| {
        let line = "ulimit -f 0; exec \"$0\" hook --harness codex";
        Run::of(sandbox.command("sh").args(["-c", line, STYLE]), payload.to_string()).ok()
    };
    let call = without_room(before("codex", "ls"));
    assert!(is_refused(&call) && call.stdout.contains("style doctor"), "{call:?}");
    assert_eq!(text_at(&without_room(super::prompt("codex")).stdout, "/decision"), "");
}

#[test]
fn state_that_the_last_release_stored_still_counts() {
    let sandbox = Sandbox::new();
    sandbox.link(RULES);
    let call = || sandbox.hook("codex", &before("codex", "ls"));
    assert!(is_refused(&call()));
    let dir = sandbox.style_home.join("state/sessions");
    let name = sandbox.files_under(&dir).into_keys().next().unwrap();
    sandbox.write(dir.join(name), r#"{"format":1,"session":{"prompts":0,"claims":[[[0,2958730999,2307927451006083017],4195477459,0,1,false]],"turn":{"files":"","commands":""},"answered_calls":[],"start_dirs":[],"codec":null,"bookmarks":{"/t.jsonl":{"offset":0,"carry":null,"early":null,"calls":[],"is_missing":true}}}}"#);
    assert_eq!(call().stdout, "");
}

#[test]
#[ignore = "needs a mount namespace"]
fn on_a_full_disk_an_interrupt_fires_and_its_retry_passes() {
    let sandbox = Sandbox::new();
    sandbox.link(RULES);
    sandbox.write("call.json", before("codex", "ls").to_string());
    let script = r#"set -e; PATH=/usr/bin:/bin; state="$STYLE_HOME/state/sessions"
        call() { "$0" hook --harness codex < call.json; echo; }
        mkdir -p "$state"; mount -t tmpfs -o size=64k none "$state"
        cat /dev/zero > "$state/filler" || true
        call; call; rm "$state/filler"; call"#;
    let mut unshare = sandbox.command("/usr/bin/unshare");
    let run = Run::of(unshare.args(["-rm", "sh", "-c", script, STYLE]), "").ok();
    let refusals = Vec::from_iter(run.stdout.lines().map(|reply| reply.contains("Wait.")));
    assert_eq!(refusals, [true, false, false]);
}
