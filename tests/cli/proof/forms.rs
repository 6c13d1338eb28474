//! Every form of case reaches the rules that it should.

use super::{assert_passes_everywhere, statuses};
use crate::support::Sandbox;
use crate::support::payload;

/// A rule's keys, its condition, the cases that fire and those that are quiet.
#[rustfmt::skip]
const EVERYWHERE: &[[&str; 4]] = &[
    ["target: tool, tool: shell", "{field: tool.output, op: contains, pattern: FAILED}",
        "{shell: make, output: 1 FAILED}", "{shell: make, output: ok}, make FAILED"],
    ["target: file, paths: '*.sql'", "", "db/a.sql, {edit: a.sql, text: x}", "a.txt, {read: a.sql}"],
    ["target: file, access: read, paths: ~/.ssh/, action: ask", "", "~/.ssh/id, {shell: cat $HOME/.ssh/id}", ".ssh/id"],
    ["target: file, access: modify, action: block", "", "a.txt, {write: a, text: x, given: {files: {a: y}}}", "{write: a, text: x}"],
    ["target: file, action: block", r"{field: file.added, op: regex, pattern: 'x: any\b'}",
        "{edit: a.ts, old: number, text: any, given: {files: {a.ts: 'let x: number;'}}}",
        "{edit: a.ts, old: number, text: any, given: {files: {a.ts: 'let y: number;'}}}"],
    ["target: mcp, mcp: db/*, action: warn", "", "db/query", "docs/query"],
    ["target: mcp, mcp: db/query", "{field: tool.input.rows, op: equals, pattern: '9'}",
        "{mcp: db/query, input: {rows: 9}}", r#"{mcp: db/query, input: '{"rows": 1}'}"#],
    ["target: event, event: prompt.submitted", "{field: prompt, op: contains, pattern: deploy}", "deploy it", "{prompt: test it}"],
    ["target: event, event: session.start", "", "{event: session.start}, {prompt: hi}", "{stop: true}"],
    ["target: system", "", "hi", ""],
    ["target: event, event: stop, action: block", "{field: turn.files, op: glob, pattern: /src/}",
        "{stop: true, given: {turn_files: ./src/a.rs}}", "{stop: true}, {stop: true, given: {turn_files: [a.rs]}}"],
    ["target: event, event: stop, action: block", "{field: turn.commands, op: starts_with, pattern: git commit}",
        "{stop: true, given: {turn_commands: [cd a && git commit]}}", "{stop: true, given: {turn_commands: [ls]}}"],
    ["target: assistant, action: interrupt", "{field: assistant.text, op: contains, pattern: for now}",
        "Skipped for now, {say: for now}", "Done, {think: for now}"],
    ["target: assistant, action: interrupt", "{field: assistant.thinking, op: contains, pattern: cheat}",
        "I could cheat", "I could test, {say: cheat}"],
    ["target: assistant", "{field: assistant.text, op: contains, pattern: for now}", "Skipped for now", "Done"],
];

#[test]
fn these_forms_fire_and_keep_quiet_on_every_harness() {
    let sandbox = Sandbox::new();
    for [keys, condition, fires, quiet] in EVERYWHERE {
        let when = if condition.is_empty() {
            String::new()
        } else {
            format!("when: {{conditions: [{condition}]}},")
        };
        assert_passes_everywhere(
            &sandbox,
            &format!("{keys}, {when} tests: {{fires: [{fires}], quiet: [{quiet}]}}"),
            &[],
        );
    }
}

#[test]
fn these_forms_are_played_where_the_harness_has_the_event() {
    let sandbox = Sandbox::new();
    for (keys, case, expected) in [
        ("target: tool, names: Bash", "make", "passed passed skipped"),
        ("target: skill, skill: review", "review", "passed passed passed"),
        ("target: event, event: tool.error", "make", "passed skipped passed"),
        (
            "target: event, event: permission.request, action: block",
            "make",
            "passed passed skipped",
        ),
        (
            "target: event, event: subagent.stop, action: block",
            "{stop: true}",
            "passed passed skipped",
        ),
        (
            "target: event, event: subagent.start",
            "{event: subagent.start}",
            "passed passed skipped",
        ),
    ] {
        assert_eq!(
            statuses(&sandbox, &format!("{keys}, tests: {{fires: [{case}]}}"), &[]),
            [expected],
            "{keys}"
        );
    }
}

#[test]
fn a_model_can_be_given() {
    let tests =
        "fires: [{shell: ls, given: {model: gpt-9}}], quiet: [ls, {shell: ls, given: {model: o9}}]";
    let keys = format!("target: tool, tool: shell, when: {{model: 'gpt-*'}}, tests: {{{tests}}}");
    assert_passes_everywhere(&Sandbox::new(), &keys, &[]);
}

#[test]
fn a_payload_is_played_on_its_own_harness_and_in_its_own_project() {
    let write = payload("claude-code", "PreToolUse-write");
    let cases = format!(
        "{{payload: {write}, harness: claude}}, {{payload: '{write}', harness: claude-code}}, \
         {{payload: {{}}, harness: codex}}, {{payload: {{}}, harness: emacs}}"
    );
    let keys =
        format!("target: file, paths: /notes.md, action: block, tests: {{fires: [{cases}]}}");
    assert_eq!(statuses(&Sandbox::new(), &keys, &[]), ["passed", "passed", "error", "skipped"]);
}
