//! Where `plan` puts each rule on the real harnesses.

use serde_json::Value;

use super::table::{assert_cases, numbered};
use super::{plan, rows, summary, validate};
use crate::support::Sandbox;

/// Such as `native tool.pre`.
fn describe(row: &Value) -> String {
    let places = row["placement"].as_array().unwrap().iter();
    let words = [&row["status"]].into_iter().chain(places);
    let words: Vec<_> = words.map(|word| word.as_str().unwrap()).collect();
    let needs_reason = !matches!(words[0], "native" | "native-hook");
    assert_eq!(row["reason"].is_string(), needs_reason, "{row}");
    words.join(" ")
}

#[track_caller]
fn assert_rows(harness: &str, options: &[&str], keys: &str, cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.package(keys);
    let run = plan(&sandbox, harness, options);
    let mut rows = rows(&run).into_iter();
    assert_cases(cases, |_| describe(&rows.next().unwrap()));
    let refusals = cases.iter().filter(|case| case.1 == "install-error").count();
    let reported = run.codes().into_iter().filter(|c| c == "install-error");
    assert_eq!(reported.count(), refusals);
    run.exits(if refusals > 0 { 4 } else { 0 });
}

/// Each case starts with its rule's target.
#[track_caller]
fn assert_placed(harness: &str, options: &[&str], cases: &[(&str, &str)]) {
    let rules = cases.iter().map(|(rule, _)| match rule.contains(" text:") {
        true => format!("target: {rule}"),
        false => format!("target: {rule}, text: A."),
    });
    assert_rows(harness, options, &numbered("rules", rules), cases);
}

const ON_BOTH_EVENTS: &str = "native session.start prompt.submitted";
const BY_FILE_PATH: &str = "tool, tool: [file.edit, file.write], \
    when: {conditions: [{field: tool.input.file_path, op: ends_with, pattern: .env}]}";

#[test]
fn both_harnesses_carry_the_common_rules_where_they_ask() {
    let cases = [
        ("tool, tool: shell, at: before", "native tool.pre"),
        ("tool, tool: file.write, action: block", "native tool.pre"),
        ("mcp, mcp: a/b, action: block, fail: closed", "native tool.pre"),
        ("event, event: subagent.start", "native subagent.start"),
        ("system, text: '{{harness.name}}'", ON_BOTH_EVENTS),
        ("system, when: {provider: a}", ON_BOTH_EVENTS),
        ("system, refresh: 5", ON_BOTH_EVENTS),
        ("system, action: warn", ON_BOTH_EVENTS),
        ("system, enabled: false", "skipped"),
        ("system, mode: replace", "install-error"),
    ];
    for harness in crate::support::HARNESSES {
        assert_placed(harness, &[], &cases);
    }
}

#[test]
fn claude_code_has_instructions_and_skills_and_no_model_at_a_prompt() {
    let cases = [
        ("system", "native instructions"),
        ("system, mode: replace", "install-error"),
        ("system, when: {harness: {name: codex}}", "skipped"),
        ("system, when: {model: a}", "partial session.start"),
        ("system, when: {model: a}, fallback: skip", "skipped"),
        ("system, when: {model: a}, fallback: error", "install-error"),
        ("system, when: {model: [a, unknown]}", ON_BOTH_EVENTS),
        ("system, when: {thinking_effort: high}", "never-trigger"),
        ("system, when: {thinking_effort: high}, fallback: error", "install-error"),
        ("skill, skill: a", "native tool.post skill.explicit"),
        ("skill, skill: a, action: block", "native tool.pre skill.explicit"),
        ("event, event: tool.error", "native tool.error"),
        ("skill, skill: a, action: ask", "partial tool.pre skill.explicit"),
        ("tool, tool: shell", "native tool.post tool.error"),
        ("tool, tool: file.edit, action: warn", "native tool.post tool.error"),
        ("tool, names: bash, fallback: error", "native tool.post tool.error"),
        (BY_FILE_PATH, "native tool.post tool.error"),
    ];
    assert_placed("claude-code", &["--allow-replace"], &cases);
}

#[test]
fn codex_has_a_replaceable_slot_and_shows_fewer_tools() {
    let cases = [
        ("system", "native session.start subagent.start"),
        ("system, mode: replace", "native replacement"),
        ("system, mode: replace, when: {model: a}", "install-error"),
        ("system, when: {harness: {name: codex}}", ON_BOTH_EVENTS),
        ("system, when: {harness: {name: claude}}, fallback: error", "skipped"),
        ("tool, tool: fetch", "never-trigger"),
        ("tool, tool: [fetch, shell]", "native tool.post"),
        ("tool, tool: fetch, fallback: error", "install-error"),
        ("tool, tool: file.read, action: block, fail: closed", "install-error"),
        ("tool, names: WebFetch", "never-trigger tool.post"),
        ("tool, tool: shell", "native tool.post"),
        ("tool, tool: file.edit, action: warn", "native tool.post"),
        ("tool, names: bash, fallback: error", "native tool.post"),
        ("skill, skill: a", "native tool.post prompt.submitted"),
        (BY_FILE_PATH, "never-trigger"),
        ("event, event: tool.error", "skipped"),
        ("event, event: tool.error, fallback: error", "install-error"),
        ("event, event: [tool.post, tool.error]", "partial tool.post"),
    ];
    assert_placed("codex", &["--allow-replace"], &cases);
}

#[test]
fn harnesses_are_named_by_alias_comma_or_repetition_in_any_case() {
    let sandbox = Sandbox::new();
    sandbox.package(super::ONE_RULE);
    let cases = [
        (("CLAUDE", &[][..]), "claude-code"),
        (("claude,Codex", &[]), "claude-code codex"),
        (("claude", &["--harness", "codex"]), "claude-code codex"),
        (("claude,claude-code", &[]), "claude-code"),
    ];
    assert_cases(&cases, |(first, more)| {
        let planned = plan(&sandbox, first, more).ok().json()["result"]["harnesses"].take();
        let harnesses = planned.as_array().unwrap().iter();
        let ids: Vec<_> = harnesses.flat_map(|one| one["id"].as_str()).collect();
        ids.join(" ")
    });
}

#[test]
fn a_native_hook_is_held_against_the_harnesss_own_events() {
    let sandbox = Sandbox::new();
    let cases = [
        ("claude-code: {event: CwdChanged, command: x}", ""),
        ("codex: {event: CwdChanged, command: x}", "native-event"),
        ("codex: {event: PreToolUse, command: x, matcher: a}", ""),
        ("codex: {event: Stop, command: x, matcher: a}", "native-matcher"),
    ];
    assert_cases(&cases, |hook| {
        sandbox.package(&numbered("native_hooks", [hook]));
        summary(&validate(&sandbox, "demo"))
    });
    let hook = "codex: {event: Stop, command: x}";
    assert_rows("codex", &[], &numbered("native_hooks", [hook]), &[(hook, "native-hook Stop")]);
}
