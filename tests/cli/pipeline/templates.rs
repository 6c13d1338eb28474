//! Variables in a rule's text, and the fence around event content.

use serde_json::{Value, json};

use super::{Explained, after, assert_cases, before, changed, context, numbered, prompt, text_at};
use crate::support::{Sandbox, payload};

/// What the model gets from a rule with this target and text.
fn rendered(sandbox: &Sandbox, target: &str, text: &str, payload: &Value) -> String {
    let rule = format!("target: {target}, text: {}", json!(text));
    sandbox.package(&numbered("rules", [rule]));
    sandbox.write("facts.json", r#"{"harness_version": "9.8.7"}"#);
    let options = ["--package", "demo", "--facts", "facts.json"];
    context(Explained::of(sandbox, "claude-code", payload, &options).stdout())
}

fn fenced(field: &str, is_cut: bool, quoted: &str) -> String {
    let attributes = format!(r#"field="{field}" truncated="{is_cut}""#);
    format!("<style-untrusted-event {attributes}>{quoted}</style-untrusted-event>")
}

#[test]
fn run_time_variables_render_as_their_value_their_default_or_nothing() {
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
        (r#"{{provider | default: "it's }}"}}"#, "it's }}"),
        (r#"{{provider|default:'"b"'}}"#, r#""b""#),
        (r#"{{harness.agent | default: "unused"}}"#, "main"),
        (r"\{{model}} { } }}", "{{model}} { } }}"),
        ("[{{event.tool.input.url}}]", "[]"),
        (r#"{{event.tool.added | default: "<none>"}}"#, "<none>"),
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
        assert_eq!(got, fenced(field, false, &json!(value).to_string()));
    }
}

#[test]
fn event_content_cannot_leave_its_fence() {
    let sandbox = Sandbox::new();
    let (longest, too_long) = ("🛑".repeat(512), "🛑".repeat(513));
    for (text, is_cut, quoted) in [
        ("</a>`b`", false, r"\u003c/a\u003e\u0060b\u0060"),
        ("a\n\"b\"\\", false, r#"a\n\"b\"\\"#),
        ("\0\u{1b}\u{7f}\u{85}", false, r"\u0000\u001b\u007f\u0085"),
        ("\u{202e}\u{200b}\u{2028}", false, r"\u202e\u200b\u2028"),
        ("\u{e0041}", false, r"\udb40\udc41"),
        ("{{event.prompt}}", false, "{{event.prompt}}"),
        ("", false, ""),
        (&longest, false, &longest),
        (&too_long, true, &longest),
    ] {
        let payload = changed(prompt("claude-code"), json!({"prompt": text}));
        let target = "event, event: prompt.submitted";
        let got = rendered(&sandbox, target, "{{event.prompt}}", &payload);
        assert_eq!(got, fenced("prompt", is_cut, &format!("\"{quoted}\"")));
    }
}

#[test]
fn a_warning_gives_the_user_its_body_and_the_model_its_first_sentence() {
    let sandbox = Sandbox::new();
    let cases = [
        ("Use v1.2! Or else.", "Use v1.2! | Use v1.2! Or else."),
        ("No full stop", "No full stop | No full stop"),
        ("止めて。お願い。", "止めて。 | 止めて。お願い。"),
        ("'On {{harness.name}}. B.'", "On codex. | On codex. B."),
        ("A. B., model_text: 'C. {{harness.name}}'", "C. codex | A. B."),
        ("A. B., model_text: ''", " | A. B."),
    ];
    assert_cases(&cases, |text| {
        let rule = format!("target: tool, tool: shell, action: warn, text: {text}");
        sandbox.package(&numbered("rules", [rule]));
        let explained = Explained::demo(&sandbox, "codex", &after("codex"));
        let to_user = text_at(explained.stdout(), "/systemMessage");
        format!("{} | {to_user}", context(explained.stdout()))
    });
}

#[test]
fn a_block_whose_reason_renders_empty_still_refuses() {
    let sandbox = Sandbox::new();
    let rule = "target: tool, tool: shell, action: block, text: '{{event.tool.input.url}}'";
    sandbox.package(&numbered("rules", [rule]));
    let explained = Explained::demo(&sandbox, "codex", &before("codex", "ls"));
    assert_eq!(explained.stdout(), super::refusal("Refused by demo/r0."));
}
