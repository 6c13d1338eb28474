//! Variables in a rule's text, as a harness's payload fills them. Their syntax and the fence are
//! tested in `style-package`.

use serde_json::{Value, json};

use super::{Explained, after, assert_cases, changed, context, numbered, text_at};
use crate::support::{Sandbox, payload};

/// What the model gets from a rule with this target and text.
fn rendered(sandbox: &Sandbox, target: &str, text: &str, payload: &Value) -> String {
    let rule = format!("target: {target}, text: {}", json!(text));
    sandbox.package(&numbered("rules", [rule]));
    sandbox.write("facts.json", r#"{"harness_version": "9.8.7"}"#);
    let options = ["--package", "demo", "--facts", "facts.json"];
    context(Explained::of(sandbox, "claude-code", payload, &options).stdout())
}

fn fenced(field: &str, quoted: &str) -> String {
    let attributes = format!(r#"field="{field}" truncated="false""#);
    format!("<style-untrusted-event {attributes}>{quoted}</style-untrusted-event>")
}

#[test]
fn run_time_variables_come_from_the_payload_and_the_harness() {
    let sandbox = Sandbox::new();
    let ids = json!({"session_id": "s1", "prompt_id": "t1", "model": "{{provider}}"});
    let payload = changed(after("claude-code"), ids);
    let cases = [
        ("{{model}}", "{{provider}}"),
        ("{{thinking_effort}} {{ thinking_effort_raw }}", "medium medium"),
        ("{{harness.name}} {{harness.version}}", "claude-code 9.8.7"),
        ("{{harness.cwd}}", "/home/dev/project"),
        ("{{harness.permission_mode}} {{harness.agent}}", "default main"),
        ("{{harness.session_id}}/{{harness.turn_id}}", "s1/t1"),
        ("[{{provider}}]", "[]"),
    ];
    let text = cases.map(|(text, _)| text).join("\n");
    let all = rendered(&sandbox, "event, event: tool.post", &text, &payload);
    let mut lines = all.lines();
    assert_cases(&cases, |_| lines.next().unwrap().into());
}

#[test]
fn every_event_variable_is_fenced() {
    let sandbox = Sandbox::new();
    let (tool, mcp, skill) = ("tool, tool: '*'", "mcp, mcp: '*/*'", "skill, skill: '*'");
    for (target, call, field, value) in [
        (tool, "shell", "tool.name", "Bash"),
        (tool, "shell", "tool.output", "hello"),
        (tool, "edit", "tool.added", "    2 - 1"),
        (mcp, "mcp", "tool.input", r#"{"text":"ping"}"#),
        (mcp, "mcp", "tool.input.text", "ping"),
        (mcp, "mcp", "mcp.server", "demo"),
        (mcp, "mcp", "mcp.tool", "echo"),
        (skill, "skill", "skill.name", "greet"),
    ] {
        let payload = payload("claude-code", &format!("PostToolUse-{call}"));
        let got = rendered(&sandbox, target, &format!("{{{{event.{field}}}}}"), &payload);
        assert_eq!(got, fenced(field, &json!(value).to_string()));
    }
}

#[test]
fn a_warning_reaches_the_user_and_the_model_each_by_its_own_key() {
    let sandbox = Sandbox::new();
    let rule = "target: tool, tool: shell, action: warn, text: 'On {{harness.name}}. B.'";
    sandbox.package(&numbered("rules", [rule]));
    let explained = Explained::demo(&sandbox, "codex", &after("codex"));
    assert_eq!(text_at(explained.stdout(), "/systemMessage"), "On codex. B.");
    assert_eq!(context(explained.stdout()), "On codex.");
}
