//! The token estimate, and the lints T001 to T007.

use super::table::{assert_cases, numbered};
use super::{diagnostics, plan, rows, summary};
use crate::support::Sandbox;

/// A case is the package's `budget` and its rules' keys.
type Case<'a> = ((&'a str, &'a [&'a str]), &'a str);

/// Each rule's text costs `tokens`. The outcome is the exit code and the diagnostics.
#[track_caller]
fn assert_lints(target: &str, tokens: usize, cases: &[Case]) {
    let sandbox = Sandbox::new();
    assert_cases(cases, |(budget, rules)| {
        let text = "word".repeat(tokens);
        let rule = |keys| format!("target: {target}, text: {text}, {keys}");
        let rules = numbered("rules", rules.iter().map(rule));
        sandbox.package(&format!("budget: {{{budget}}}\n{rules}"));
        let run = plan(&sandbox, "claude", &[]);
        let outcome = format!("{} {}", run.code, summary(&diagnostics(&run)));
        outcome.trim_end().into()
    });
}

const SHELL: &str = "tool, tool: shell";

#[test]
fn the_estimate_counts_what_the_model_receives_at_worst() {
    let sandbox = Sandbox::new();
    let cases = [
        ("abcdéfgh", "2"),
        ("日本語です", "5"),
        ("'?! ;'", "2"),
        ("abc! Only for the user., action: warn", "2"),
        ("For the user., action: warn, model_text: abcd", "1"),
        ("For the user., action: warn, model_text: ''", "0"),
    ];
    let rules = cases.map(|(text, _)| format!("target: {SHELL}, text: {text}"));
    let quoting = format!("target: {SHELL}, text: '{{{{event.tool.output}}}}'");
    sandbox.package(&numbered("rules", rules.into_iter().chain([quoting])));
    let mut rows = rows(&plan(&sandbox, "claude", &[]).ok()).into_iter();
    assert_cases(&cases, |_| rows.next().unwrap()["tokens"].to_string());
    assert!(rows.next().unwrap()["tokens"].as_u64() > Some(512 / 4));
}

#[test]
fn t001_is_a_rule_over_its_limit() {
    assert_lints(SHELL, 400, &[(("", &[""]), "0")]);
    let cases: &[Case] = &[
        (("", &[""]), "0 warning T001"),
        (("on: error", &[""]), "4 T001"),
        (("per_rule: 401", &[""]), "0"),
        (("", &["max_tokens: 401"]), "0"),
        (("per_rule: 500", &["max_tokens: 9"]), "0 warning T001"),
        (("on: error", &["enabled: false"]), "0"),
    ];
    assert_lints(SHELL, 401, cases);
}

#[test]
fn t002_is_one_events_text_over_the_budget() {
    let cases: &[Case] = &[
        (("", &[""; 3]), "0"),
        (("", &[""; 4]), "0 warning T002"),
        (("per_event: 799, on: error", &["", ""]), "4 T002"),
        (("per_event: 799, on: error", &["", "at: before"]), "0"),
    ];
    assert_lints(SHELL, 400, cases);
}

#[test]
fn t003_is_an_error_only_if_unconditional_rules_crowd_the_cap() {
    const ROOMY: &str = "per_rule: 9999, per_event: 9999";
    assert_lints(SHELL, 2000, &[((ROOMY, &[""]), "0")]);
    let cases: &[Case] = &[
        ((ROOMY, &["", ""]), "4 T003"),
        ((ROOMY, &["", "action: warn"]), "4 T003"),
        ((ROOMY, &["", "when: {model: a}"]), "0 warning T003"),
        ((ROOMY, &["", "at: before"]), "0"),
    ];
    assert_lints(SHELL, 1001, cases);
}

#[test]
fn t004_is_standing_text_over_the_budget() {
    let cases: &[Case] = &[
        (("", &["", ""]), "0"),
        (("", &["", "", ""]), "0 warning T004"),
        (("always_on: 299, on: error", &[""]), "4 T004"),
        (("always_on: 299, on: error", &["when: {provider: a}"]), "0"),
    ];
    assert_lints("system", 300, cases);
}

#[test]
fn t005_is_a_long_block_reason_and_never_an_error() {
    let block = ("on: error", &["action: block"][..]);
    assert_lints(SHELL, 40, &[(block, "0")]);
    assert_lints(SHELL, 41, &[(block, "0 warning T005")]);
}

#[test]
fn t005_counts_only_the_authors_own_words() {
    let sandbox = Sandbox::new();
    sandbox.package(
        "rules: [{id: a, target: file, action: block, text: 'Leave {{event.file.path}}.'}]",
    );
    assert_eq!(summary(&diagnostics(&plan(&sandbox, "claude", &[]))), "");
}

#[test]
fn t006_is_an_id_in_a_template() {
    let session = "action: warn, model_text: '{{harness.session_id}}'";
    let turn = r#"action: warn, model_text: '{{harness.turn_id | default: ""}}'"#;
    let cases: &[Case] =
        &[(("on: error", &[session]), "0 warning T006"), (("", &[turn]), "0 warning T006")];
    assert_lints(SHELL, 1, cases);
}

#[test]
fn t007_is_a_repeating_injection_without_a_reason() {
    let cases: &[Case] = &[
        (("on: error", &["repeat: every"]), "0 warning T007"),
        (("", &["repeat: turn"]), "0 warning T007"),
        (("", &["refresh: 3"]), "0 warning T007"),
        (("", &["refresh: 0", "action: warn"]), "0"),
        (("", &["repeat: every, reason: It is forgotten."]), "0"),
    ];
    assert_lints(SHELL, 1, cases);
}
