//! The exact bytes that the hook writes.

use serde_json::{Value, json};

use super::{NO_RM, after, assert_cases, before, changed, numbered, prompt, start, subagent_start};
use crate::support::{HARNESSES, Sandbox, payload};

fn reply(sandbox: &Sandbox, harness: &str, payload: &Value) -> String {
    let run = sandbox.hook(harness, payload);
    assert_eq!(run.stderr, "");
    run.stdout
}

#[test]
fn both_harnesses_get_the_same_bytes_but_for_a_refused_prompt() {
    let sandbox = Sandbox::new();
    let rules = [
        NO_RM,
        r#"target: tool, tool: shell, text: "Say \"é\"\tor\n語.""#,
        "target: event, event: [session.start, subagent.start], text: Hello.",
        "target: event, event: prompt.submitted, action: block, text: No secrets., \
         when: {conditions: [{field: prompt, op: contains, pattern: secret}]}",
        "target: tool, tool: mcp, at: before, action: warn, text: Slow. Be patient.",
    ];
    sandbox.link(&numbered("rules", rules));
    for harness in HARNESSES {
        let cases = [
            (
                before(harness, "rm -rf build"),
                r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No rm."}}"#,
            ),
            (
                after(harness),
                r#"{"hookSpecificOutput":{"additionalContext":"Say \"é\"\tor\n語.","hookEventName":"PostToolUse"}}"#,
            ),
            (
                start(harness, "startup"),
                r#"{"hookSpecificOutput":{"additionalContext":"Hello.","hookEventName":"SessionStart"}}"#,
            ),
            (
                subagent_start(harness),
                r#"{"hookSpecificOutput":{"additionalContext":"Hello.","hookEventName":"SubagentStart"}}"#,
            ),
            (
                changed(prompt(harness), json!({"prompt": "my secret"})),
                if harness == "codex" {
                    r#"{"decision":"block","reason":"No secrets."}"#
                } else {
                    r#"{"decision":"block","hookSpecificOutput":{"hookEventName":"UserPromptSubmit","suppressOriginalPrompt":true},"reason":"No secrets."}"#
                },
            ),
            (
                payload(harness, "PreToolUse-mcp"),
                r#"{"hookSpecificOutput":{"additionalContext":"Slow.","hookEventName":"PreToolUse"},"systemMessage":"Slow. Be patient."}"#,
            ),
            (before(harness, "echo rm -rf build"), ""),
            (prompt(harness), ""),
            (payload(harness, "Stop-plain"), ""),
            (payload(harness, "Interrupt-user"), ""),
        ];
        assert_cases(&cases, |payload| reply(&sandbox, harness, payload));
    }
}

#[test]
fn a_refusal_in_code_mode_carries_its_reason_as_context_too() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [NO_RM]));
    let scripted = changed(before("codex", "rm a"), json!({"tool_use_id": "exec-1"}));
    assert_eq!(
        reply(&sandbox, "codex", &scripted),
        r#"{"hookSpecificOutput":{"additionalContext":"No rm.","hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No rm."}}"#
    );
}

#[test]
fn the_wired_event_stands_in_for_a_payload_that_names_none() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [NO_RM]));
    let nameless = changed(before("codex", "rm a"), json!({"hook_event_name": null}));
    let args = ["hook", "--harness", "codex", "--event", "PreToolUse"];
    let run = sandbox.style_with_input(&args, nameless.to_string()).ok();
    assert_eq!(run.stdout, super::refusal("No rm."));
}

#[test]
fn degraded_rules_say_what_they_can_and_the_codec_keeps_its_memory() {
    let sandbox = Sandbox::new().with_toy();
    let rules = [
        "target: tool, tool: shell, action: block, text: Not that. Ever.",
        "target: tool, tool: shell, at: before, text: Moved.",
        "target: tool, tool: shell, action: warn, text: Half. Lost.",
        "target: system, text: Standing.",
    ];
    sandbox.package(&numbered("rules", rules));
    sandbox.style(&["link", "demo", "--harness", "toy", "--yes"]).ok();
    let cases = [
        ("ask", r#"[1,null,"Standing.",null]"#),
        ("before", r#"[2,null,null,"Not that. Ever."]"#),
        ("before", r#"[3,null,null,"Not that. Ever."]"#),
        ("after", r#"[4,null,"Moved.\n\nHalf.",null]"#),
        ("after", r#"[5,null,"Half.",null]"#),
    ];
    assert_cases(&cases, |event| {
        let run = sandbox.hook("toy", &json!({"on": event, "say": "hi", "run": "ls"}));
        let reply = run.json();
        json!(["serial", "refuse", "tell", "show"].map(|key| &reply[key])).to_string()
    });
}
