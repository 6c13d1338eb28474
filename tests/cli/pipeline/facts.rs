//! The keys of `when` that are about the session, and where their values come from.

use serde_json::{Value, json};

use super::{Probe, before, changed, context, numbered, subagent_start};
use crate::support::{HARNESSES, Run, STYLE, Sandbox};

const NO: &str = "predicate-false";
const MISSING: &str = "missing-data";

fn probe(sandbox: &Sandbox) -> Probe<'_> {
    Probe { sandbox, rule: "target: event, event: tool.pre, when: {…}", stage: "when" }
}

fn call(harness: &str, changes: Value) -> Value {
    changed(before(harness, "ls"), changes)
}

#[test]
fn a_model_glob_ignores_case_and_stops_at_a_slash() {
    let sandbox = Sandbox::new();
    let plain = [
        ("model: gpt-6.3", "pass"),
        ("model: gpt-6", NO),
        ("model: gpt-6x3", NO),
        ("model: [other, 'g?t-[56]*']", "pass"),
        ("model: '**/gpt-*'", "pass"),
        ("model: '*/gpt-*'", NO),
        ("model: unknown", NO),
    ];
    let nested = [
        ("model: '*'", NO),
        ("model: gpt-*", NO),
        ("model: '*/*/gpt-*'", "pass"),
        ("model: '**/gpt-*'", "pass"),
    ];
    for (model, cases) in [("GPT-6.3", &plain[..]), ("a/b/gpt-6.3", &nested)] {
        probe(&sandbox).assert("codex", &call("codex", json!({"model": model})), cases);
    }
}

#[test]
fn only_the_word_unknown_matches_a_missing_fact() {
    let sandbox = Sandbox::new();
    let cases = [
        ("model: '*'", MISSING),
        ("model: [a, unknown]", "pass"),
        ("provider: [openai, anthropic]", MISSING),
        ("provider: unknown", "pass"),
        ("thinking_effort: '>=none'", MISSING),
        ("thinking_effort: unknown", "pass"),
        ("thinking_effort_approx: false", MISSING),
        ("harness: {permission_mode: default}", MISSING),
        ("harness: {permission_mode: unknown}", "pass"),
    ];
    for harness in HARNESSES {
        let lacking = json!({"model": null, "effort": null, "permission_mode": null});
        probe(&sandbox).assert(harness, &call(harness, lacking), &cases);
    }
}

#[test]
fn every_key_must_hold_and_any_item_may() {
    let cases = [
        ("harness: {permission_mode: [plan, default]}", "pass"),
        ("harness: {permission_mode: plan}", NO),
        ("harness: {permission_mode: unknown}", NO),
        ("harness: {name: [codex, claude-code]}, model: claude-*", "pass"),
        ("harness: {name: codex}", "absent"),
        ("model: claude-*, thinking_effort: low", NO),
        ("model: gpt-*, thinking_effort: medium", NO),
        ("model: claude-*, provider: anthropic", MISSING),
        ("thinking_effort: MEDIUM", "pass"),
        ("thinking_effort: [low, medium]", "pass"),
        ("thinking_effort: '>=medium'", "pass"),
        ("thinking_effort: '>=high'", NO),
        ("thinking_effort: '<=medium'", "pass"),
        ("thinking_effort: '<=low'", NO),
        ("thinking_effort: unknown", NO),
        ("thinking_effort_approx: false", "pass"),
        ("thinking_effort_approx: true", NO),
    ];
    let payload = before("claude-code", "ls");
    probe(&Sandbox::new()).assert("claude-code", &payload, &cases);
}

#[test]
fn a_rule_on_a_call_is_for_all_agents_unless_told() {
    let sandbox = Sandbox::new();
    let probe = Probe { rule: "target: event, event: [tool.pre], …", ..probe(&sandbox) };
    let table = [
        ("action: inject", ["pass", "pass"]),
        ("action: warn", ["pass", "pass"]),
        ("when: {agent: main}", ["pass", NO]),
        ("action: block", ["pass", "pass"]),
        ("action: block, when: {model: '*'}", ["pass", "pass"]),
        ("action: block, when: {agent: main}", ["pass", NO]),
        ("when: {agent: any}", ["pass", "pass"]),
        ("when: {agent: Explore}", [NO, "pass"]),
        ("when: {agent: [main, Plan]}", ["pass", NO]),
    ];
    for harness in HARNESSES {
        // A main agent can have a type, too.
        for (column, id) in [Value::Null, json!("a1")].into_iter().enumerate() {
            let payload = call(harness, json!({"agent_id": id, "agent_type": "Explore"}));
            probe.assert(harness, &payload, &table.map(|(keys, steps)| (keys, steps[column])));
        }
        let at_start = Probe { rule: "target: event, event: subagent.start, …", ..probe };
        let cases = [("", "pass"), ("when: {agent: Plan}", NO)];
        at_start.assert(harness, &subagent_start(harness), &cases);
    }
}

#[test]
fn a_facts_file_supplies_what_the_payload_lacks() {
    let sandbox = Sandbox::new();
    let facts = json!({"model": "given", "provider": "azure", "thinking_effort": "ultra"});
    sandbox.write("facts.json", facts.to_string());
    let cases = [
        ("model: given", "pass"),
        ("provider: azure", "pass"),
        ("provider: Azure", NO),
        ("thinking_effort: max, thinking_effort_approx: false", "pass"),
    ];
    let (probe, options) = (probe(&sandbox), ["--facts", "facts.json"]);
    let payload = call("codex", json!({"model": null}));
    probe.assert_with(&options, "codex", &payload, &cases);
    let cases = [("model: gpt-*", "pass")];
    probe.assert_with(&options, "codex", &before("codex", "ls"), &cases);
}

#[test]
fn the_users_effort_table_gives_approximate_tiers() {
    let sandbox = Sandbox::new();
    let assert = |level: &str, cases: &[(&str, &str)]| {
        let payload = call("claude-code", json!({"effort": {"level": level}}));
        probe(&sandbox).assert("claude-code", &payload, cases);
    };
    assert("turbo", &[("thinking_effort: '>=none'", MISSING)]);
    let table =
        "format: 1\nharnesses: {claude-code: {turbo: xhigh, auto: open}, codex: {eco: low}}";
    sandbox.write(sandbox.style_home.join("effort.yaml"), table);
    let approximate = "thinking_effort: '>=high', thinking_effort_approx: true";
    assert("turbo", &[(approximate, "pass")]);
    assert("high", &[(approximate, NO)]);
    assert("eco", &[("thinking_effort: low", MISSING)]);
    let outside_the_order =
        [("thinking_effort: open", "pass"), ("thinking_effort: ['>=none', '<=max']", NO)];
    assert("auto", &outside_the_order);
}

const TELLS_FACTS: &str = "target: event, event: tool.pre, repeat: every, text: \
    '{{provider | default: \"?\"}} {{thinking_effort | default: \"?\"}} {{thinking_effort_raw}}'";

#[test]
fn codex_effort_and_provider_come_from_the_transcript_then_the_configuration() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [TELLS_FACTS]));
    let record = |kind: &str, payload| format!("{}\n", json!({"type": kind, "payload": payload}));
    let session = record("session_meta", json!({"model_provider": "azure"}));
    let turn = |effort: Value| record("turn_context", json!({"effort": effort}));
    let (low, ultra, unset) = (turn(json!("low")), turn(json!("ultra")), turn(json!(null)));
    let output = record("event_msg", json!({"text": low.repeat(3000)}));
    let config = "model_provider = \"local\"\n[profiles.a]\nmodel_provider = \"other\"\n";
    sandbox.write(sandbox.codex_dir.join("config.toml"), config);
    let cases = [
        (format!("{session}{ultra}{low}"), "azure low low"),
        (format!("{session}{ultra}{output}{{\"ty"), "azure max ultra"),
        (format!("{session}{low}{unset}"), "azure ?"),
        ("not JSON".into(), "local ?"),
    ];
    super::assert_cases(&cases, |transcript| {
        let path = sandbox.write("rollout.jsonl", transcript);
        let payload = call("codex", json!({"transcript_path": path}));
        context(&sandbox.hook("codex", &payload).stdout)
    });
}

#[test]
fn claude_codes_provider_comes_from_its_environment() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [TELLS_FACTS]));
    let cases = [
        (("CLAUDE_CODE_USE_BEDROCK", "0"), "anthropic medium medium"),
        (("CLAUDE_CODE_USE_BEDROCK", "1"), "bedrock medium medium"),
        (("ANTHROPIC_BASE_URL", "a-gateway"), "? medium medium"),
    ];
    super::assert_cases(&cases, |(name, value)| {
        let mut hook = sandbox.command(STYLE);
        hook.args(["hook", "--harness", "claude-code"]);
        hook.env("CLAUDE_PROJECT_DIR", &sandbox.project).env(name, value);
        context(&Run::of(&mut hook, before("claude-code", "ls").to_string()).stdout)
    });
}
