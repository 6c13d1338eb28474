//! Variables in a rule's text, and the fence around event content.

use serde_json::json;
use style_engine::{Decision, Event};

use super::{after, before, evaluate, prompt};
use crate::support::assert_cases;

/// What the model gets from a rule with this text.
fn rendered(text: &str, event: &Event) -> String {
    let rule = format!("target: event, event: {}, text: {}", event.kind, json!(text));
    evaluate(&rule, event).verdict.context.unwrap_or_default()
}

#[test]
fn run_time_variables_render_as_their_value_their_default_or_nothing() {
    let cases = [
        ("{{model}}", "{{provider}}"),
        ("{{thinking_effort}} {{ thinking_effort_raw }}", "medium medium"),
        ("{{harness.name}} {{harness.version}}", "full 9.8.7"),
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
    assert_cases(&cases, |text| rendered(text, &after("ls")));
}

#[test]
fn event_content_cannot_leave_its_fence() {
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
        let attributes = format!(r#"field="prompt" truncated="{is_cut}""#);
        let fenced =
            format!(r#"<style-untrusted-event {attributes}>"{quoted}"</style-untrusted-event>"#);
        assert_eq!(rendered("{{event.prompt}}", &prompt(text)), fenced);
    }
}

#[test]
fn a_warning_gives_the_user_its_body_and_the_model_its_first_sentence() {
    let cases = [
        ("Use v1.2! Or else.", "Use v1.2! | Use v1.2! Or else."),
        ("No full stop", "No full stop | No full stop"),
        ("止めて。お願い。", "止めて。 | 止めて。お願い。"),
        ("'On {{harness.name}}. B.'", "On full. | On full. B."),
        ("A. B., model_text: 'C. {{harness.name}}'", "C. full | A. B."),
        ("A. B., model_text: ''", " | A. B."),
    ];
    assert_cases(&cases, |text| {
        let rule = format!("target: tool, tool: shell, action: warn, text: {text}");
        let verdict = evaluate(&rule, &after("ls")).verdict;
        format!("{} | {}", verdict.context.unwrap_or_default(), verdict.notice.unwrap_or_default())
    });
}

#[test]
fn a_block_whose_reason_renders_empty_still_refuses() {
    let rule = "target: tool, tool: shell, action: block, text: '{{event.tool.input.url}}'";
    let verdict = evaluate(rule, &before("ls")).verdict;
    assert_eq!(verdict.decision, Decision::Deny);
    assert_eq!(verdict.reason.as_deref(), Some("Refused by demo/r0."));
    assert_eq!((verdict.context, verdict.notice), (None, None));
}
