//! Every value of every stage, as `explain` prints it when piped.

use serde_json::{Value, json};

use super::{NO_RM, after, before, explain_piped, numbered, refusal, start};
use crate::support::{HARNESSES, Sandbox};

const STAGES: [&str; 7] = ["selector", "sources", "when", "render", "block", "repeat", "output"];

/// Each case is a rule's keys and its steps, up to the last that is evaluated.
#[track_caller]
fn assert_trace(payload: fn(&str) -> Value, point: &str, cases: &[(&str, &str)], reply: &str) {
    let sandbox = Sandbox::new();
    sandbox.package(&numbered("rules", cases.iter().map(|(keys, _)| keys)));
    let mut expected = Vec::new();
    for (at, (_, steps)) in cases.iter().enumerate() {
        let steps = steps.split(' ').chain(["not-evaluated"; 7]);
        let pairs = STAGES.iter().zip(steps);
        let pairs: String = pairs.map(|(key, step)| format!(" {key}={step}")).collect();
        expected.push(format!("entry \"demo/r{at}@{point}\"{pairs}"));
    }
    expected.push(format!("wire stdout={}", json!(reply)));
    expected.extend([r#"wire stderr="""#.into(), "wire exit_code=0".into()]);
    for harness in HARNESSES {
        let run = explain_piped(&sandbox, harness, &payload(harness), &["--package", "demo"]);
        let lines: Vec<_> = run.stdout.lines().map(without_extra_pairs).collect();
        assert_eq!(lines, expected, "{harness}");
    }
}

/// Further pairs may come between an entry's id and `selector`.
fn without_extra_pairs(line: &str) -> String {
    match (line.find("\" "), line.rfind(" selector=")) {
        (Some(id_end), Some(stages)) => format!("{}{}", &line[..=id_end], &line[stages..]),
        _ => line.into(),
    }
}

#[test]
fn a_block_silences_the_rules_that_matched() {
    let silenced = "pass pass pass pass block-precedence";
    let cases = [
        ("target: event, event: tool.pre, text: A.", silenced),
        (NO_RM, "pass pass pass pass blocked repeat-bypass blocked"),
        ("target: event, event: tool.pre, action: warn, text: B.", silenced),
        ("target: mcp, mcp: a/b, at: before, text: C.", "target-mismatch"),
    ];
    let payload = |harness: &str| before(harness, "rm -rf build");
    assert_trace(payload, "tool.pre", &cases, &refusal("No rm."));
}

#[test]
fn each_rule_stops_at_its_first_failing_stage() {
    let too_long = format!("text: {}, when: {{model: '*'}}", "a".repeat(10_001));
    let cases = [
        ("text: A., when: {model: other}", "pass pass predicate-false"),
        (
            "text: B., when: {conditions: [{field: tool.added, op: contains, pattern: a}]}",
            "pass pass missing-data",
        ),
        ("text: '{{event.tool.input.url}}'", "pass pass pass empty-render"),
        ("text: Once.", "pass pass pass pass pass claimed output"),
        ("text: Always., repeat: every", "pass pass pass pass pass repeat-bypass output"),
        (&too_long, "pass pass pass pass pass claimed cap-drop"),
    ];
    let rules = cases.map(|(keys, steps)| (format!("target: tool, tool: shell, {keys}"), steps));
    let cases = rules.each_ref().map(|(keys, steps)| (keys.as_str(), *steps));
    let reply = r#"{"hookSpecificOutput":{"additionalContext":"Once.\n\nAlways.","hookEventName":"PostToolUse"}}"#;
    assert_trace(after, "tool.post", &cases, reply);
}

#[test]
fn a_start_from_another_source_is_a_mismatch_and_the_reply_is_empty() {
    let rule = "target: event, event: session.start, text: A.";
    let cases = [(rule, "pass source-mismatch")];
    assert_trace(|harness| start(harness, "resume"), "session.start", &cases, "");
}

#[test]
fn text_that_the_hook_has_sent_is_seen_only_with_its_state() {
    let sandbox = Sandbox::new();
    sandbox.link("rules: [{id: a, target: tool, tool: shell, text: A.}]");
    let state = sandbox.style_home.join("state");
    let copy = sandbox.root.join("a copy");
    for harness in HARNESSES {
        sandbox.hook(harness, &after(harness));
        for (path, bytes) in sandbox.files_under(&state) {
            sandbox.write(copy.join(path), bytes);
        }
        let seen = "block=pass repeat=repeat-seen output=not-evaluated\nwire stdout=\"\"\n";
        for (options, expected) in [
            (&[][..], "block=pass repeat=claimed output=output\n"),
            (&["--state-dir", state.to_str().unwrap()], seen),
            (&["--state-dir", copy.to_str().unwrap()], seen),
        ] {
            let run = explain_piped(&sandbox, harness, &after(harness), options);
            assert!(run.stdout.contains(expected), "{options:?} {run:#?}");
        }
    }
}
