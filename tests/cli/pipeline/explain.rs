//! The inputs of `style explain`, and its promise to write nothing.

use super::{NO_RM, after, assert_cases, before, explain_piped, numbered, start};
use crate::support::{HARNESSES, Run, Sandbox};

fn explain(sandbox: &Sandbox, harness: &str, options: &str) -> Run {
    let line = format!("explain --package demo --harness {harness} {options}");
    sandbox.style(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn a_case_is_dressed_as_the_harnesss_own_payload() {
    let sandbox = Sandbox::new();
    let rules = [
        NO_RM,
        "target: event, event: tool.pre, text: A., \
         when: {conditions: [{field: tool.added, op: contains, pattern: Words}]}",
        "target: event, event: tool.pre, text: B., \
         when: {conditions: [{field: tool.input, op: contains, pattern: .env}]}",
        "target: event, event: [prompt.submitted, tool.post], text: C.",
        "target: event, event: stop, action: block, text: D.",
        "target: event, event: session.start, text: E.",
    ];
    sandbox.package(&numbered("rules", rules));
    let cases = [
        ("--shell rm", "demo/r0@tool.pre"),
        ("--write a.txt --text Words", "demo/r1@tool.pre"),
        ("--write a.md --text ---Words", "demo/r1@tool.pre"),
        ("--read .env", "demo/r2@tool.pre"),
        ("--prompt hello", "demo/r3@prompt.submitted"),
        ("--shell rm --event PostToolUse", "demo/r3@tool.post"),
        ("--shell rm --event tool.post", "demo/r3@tool.post"),
        ("--event Stop", "demo/r4@stop"),
        ("--event stop", "demo/r4@stop"),
        ("--event SessionStart", "demo/r5@session.start"),
        ("--payload call.json", "demo/r0@tool.pre"),
    ];
    for harness in HARNESSES {
        sandbox.write("call.json", before(harness, "rm a").to_string());
        assert_cases(&cases, |case| {
            let run = explain(&sandbox, harness, case).ok();
            let matching = run.stdout.lines().filter(|line| line.contains(" when=pass"));
            matching.flat_map(|line| line.split('"').nth(1)).collect()
        });
    }
}

#[test]
fn input_that_cannot_be_explained_is_an_error_and_not_a_pass() {
    let sandbox = Sandbox::new();
    sandbox.package(&numbered("rules", [NO_RM]));
    sandbox.write("garbage.json", "{");
    sandbox.write("nameless.json", r#"{"session_id": "s"}"#);
    sandbox.write("sessionless.json", r#"{"hook_event_name": "Stop"}"#);
    sandbox.write("typo.json", r#"{"modle": "a"}"#);
    let cases = [
        "--payload absent.json",
        "--payload garbage.json",
        "--payload nameless.json",
        "--payload sessionless.json",
        "--shell rm --event Stop",
        "--shell rm --facts garbage.json",
        "--shell rm --facts typo.json",
        "--shell rm --state-dir absent",
    ];
    assert_cases(&cases.map(|case| (case, "1")), |case| {
        let run = explain(&sandbox, "codex", case);
        format!("{}{}", run.code, run.stdout)
    });
}

#[test]
fn explain_needs_no_home_and_makes_none() {
    let sandbox = Sandbox::cold();
    sandbox.package(&numbered("rules", [NO_RM]));
    let files = sandbox.files_under(&sandbox.root);
    let run = explain(&sandbox, "codex", "--shell rm").ok();
    assert!(run.stdout.contains(" output=blocked\n"), "{run:#?}");
    assert!(sandbox.files_under(&sandbox.root) == files);
    assert!(!sandbox.style_home.exists());
}

#[test]
fn explain_changes_nothing_in_the_state_that_it_reads() {
    let sandbox = Sandbox::new();
    sandbox.link("rules: [{id: a, target: tool, tool: shell, text: A.}]");
    sandbox.hook("codex", &after("codex"));
    let files = sandbox.files_under(&sandbox.root);
    let state = sandbox.style_home.join("state");
    for (harness, payload) in
        [("codex", start("codex", "startup")), ("claude-code", after("claude-code"))]
    {
        explain_piped(&sandbox, harness, &payload, &["--state-dir", state.to_str().unwrap()]);
    }
    assert!(sandbox.files_under(&sandbox.root) == files);
}
