//! Odd JSON around a command must not get it past a block.

use serde_json::json;

use super::{NO_RM, assert_cases, before, changed, context, numbered, refusal, text_at};
use crate::support::{HARNESSES, Sandbox};

#[test]
fn a_blocked_command_stays_blocked_in_any_json_that_a_harness_can_send() {
    let sandbox = Sandbox::new();
    let by_text = "target: tool, tool: shell, action: block, text: Nor that., \
        when: {conditions: [{field: tool.input, op: contains, pattern: 'rm a'}]}";
    sandbox.link(&numbered("rules", [NO_RM, by_text]));
    let nested = |open: &str, close: &str, depth| {
        let value = format!("{}1{}", open.repeat(depth), close.repeat(depth));
        format!(r#"{{"extra":{value},"command":"rm a"}}"#).into_bytes()
    };
    let inputs = [
        br#"{"command":"rm a # \ud800"}"#.to_vec(),
        br#"{"command":"rm a \udc00\ud800 \\ud800"}"#.to_vec(),
        br#"{"\udfff":"\ud800\u0041","command":"rm a"}"#.to_vec(),
        b"{\"command\":\"rm a \xff\xed\xa0\x80\"}".to_vec(),
        br#"{"\u0063ommand":"\u0072m a"}"#.to_vec(),
        br#"{"command":"rm a \u0000"}"#.to_vec(),
        br#"{"command":"ls","command":"rm a"}"#.to_vec(),
        br#"{"timeout":1e999,"command":"rm a"}"#.to_vec(),
        nested("[", "]", 200),
        nested(r#"{"a":"#, "}", 100_000),
        format!(r#"{{"pad":"{}","command":"rm a"}}"#, "a".repeat(1 << 20)).into_bytes(),
    ];
    let cases = inputs.each_ref().map(|one| (String::from_utf8_lossy(one), "No rm.\nNor that."));
    for harness in HARNESSES {
        let shell = changed(before(harness, ""), json!({"tool_input": "HOLE"})).to_string();
        let (head, tail) = shell.split_once("\"HOLE\"").unwrap();
        let mut payloads =
            inputs.iter().map(|one| [head.as_bytes(), one, tail.as_bytes()].concat());
        assert_cases(&cases, |_| {
            let args = ["hook", "--harness", harness];
            let run = sandbox.style_with_input(&args, payloads.next().unwrap()).ok();
            text_at(&run.stdout, "/hookSpecificOutput/permissionDecisionReason")
        });
    }
}

#[test]
fn odd_values_beside_the_call_neither_lose_a_rule_nor_write_outside_the_state() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [NO_RM, "target: event, event: tool.pre, text: Once."]));
    let outside = || {
        let mut files = sandbox.files_under(&sandbox.root);
        files.retain(|path, _| {
            !path.starts_with("style home/state")
                && path.parent() != Some("style home/refusals".as_ref())
        });
        files
    };
    let files = outside();
    for changes in [
        json!({"session_id": "../../../escaped"}),
        json!({"session_id": sandbox.root.join("escaped")}),
        json!({"session_id": "\0".repeat(5000)}),
        json!({"session_id": null}),
        json!({"cwd": "no\0where", "model": 5, "agent_id": {}, "transcript_path": []}),
    ] {
        let call = |command| changed(before("codex", command), changes.clone());
        let reply = |command| sandbox.hook("codex", &call(command)).stdout;
        assert_eq!(reply("rm a"), refusal("No rm."), "{changes}");
        assert_eq!(context(&reply("ls")), "Once.", "{changes}");
    }
    assert!(outside() == files);
}
