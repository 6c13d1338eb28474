//! The token estimate, and the lints T001 to T007.

use crate::support::{assert_cases, load, numbered, plan_for, summary};

/// A case is the package's `budget` and its rules' keys.
type Case<'a> = ((&'a str, &'a [&'a str]), &'a str);

/// Each rule's text costs `tokens`. The outcome is the diagnostics.
#[track_caller]
fn assert_lints(target: &str, tokens: usize, cases: &[Case]) {
    assert_cases(cases, |(budget, rules)| {
        let text = "word".repeat(tokens);
        let rule = |keys| format!("target: {target}, text: {text}, {keys}");
        let rules = numbered("rules", rules.iter().map(rule));
        let package = load(&format!("budget: {{{budget}}}\n{rules}"));
        summary(&plan_for("full", None, &package).diagnostics)
    });
}

const SHELL: &str = "tool, tool: shell";

#[test]
fn the_estimate_counts_what_the_model_receives_at_worst() {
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
    let package = load(&numbered("rules", rules.into_iter().chain([quoting])));
    let mut rows = plan_for("full", None, &package).rows.into_iter();
    assert_cases(&cases, |_| rows.next().unwrap().tokens.to_string());
    assert!(rows.next().unwrap().tokens > 512 / 4);
}

#[test]
fn t001_is_a_rule_over_its_limit() {
    assert_lints(SHELL, 400, &[(("", &[""]), "")]);
    let cases: &[Case] = &[
        (("", &[""]), "warning T001"),
        (("on: error", &[""]), "T001"),
        (("per_rule: 401", &[""]), ""),
        (("", &["max_tokens: 401"]), ""),
        (("per_rule: 500", &["max_tokens: 9"]), "warning T001"),
        (("on: error", &["enabled: false"]), ""),
    ];
    assert_lints(SHELL, 401, cases);
}

#[test]
fn t002_is_one_events_text_over_the_budget() {
    let cases: &[Case] = &[
        (("", &[""; 3]), ""),
        (("", &[""; 4]), "warning T002"),
        (("per_event: 799, on: error", &["", ""]), "T002"),
        (("per_event: 799, on: error", &["", "at: before"]), ""),
    ];
    assert_lints(SHELL, 400, cases);
}

#[test]
fn t003_is_an_error_only_if_unconditional_rules_crowd_the_cap() {
    const ROOMY: &str = "per_rule: 9999, per_event: 9999";
    assert_lints(SHELL, 2000, &[((ROOMY, &[""]), "")]);
    let cases: &[Case] = &[
        ((ROOMY, &["", ""]), "T003"),
        ((ROOMY, &["", "action: warn"]), "T003"),
        ((ROOMY, &["", "when: {model: a}"]), "warning T003"),
        ((ROOMY, &["", "at: before"]), ""),
    ];
    assert_lints(SHELL, 1001, cases);
}

#[test]
fn t004_is_standing_text_over_the_budget() {
    let cases: &[Case] = &[
        (("", &["", ""]), ""),
        (("", &["", "", ""]), "warning T004"),
        (("always_on: 299, on: error", &[""]), "T004"),
        (("always_on: 299, on: error", &["when: {provider: a}"]), ""),
    ];
    assert_lints("system", 300, cases);
}

#[test]
fn t005_is_a_long_block_reason_and_never_an_error() {
    let block = ("on: error", &["action: block"][..]);
    assert_lints(SHELL, 40, &[(block, "")]);
    assert_lints(SHELL, 41, &[(block, "warning T005")]);
}

#[test]
fn t005_counts_only_the_authors_own_words() {
    let package =
        load("rules: [{id: a, target: file, action: block, text: 'Leave {{event.file.path}}.'}]");
    assert_eq!(summary(&plan_for("full", None, &package).diagnostics), "");
}

#[test]
fn t006_is_an_id_in_a_template() {
    let session = "action: warn, model_text: '{{harness.session_id}}'";
    let turn = r#"action: warn, model_text: '{{harness.turn_id | default: ""}}'"#;
    let cases: &[Case] =
        &[(("on: error", &[session]), "warning T006"), (("", &[turn]), "warning T006")];
    assert_lints(SHELL, 1, cases);
}

#[test]
fn t007_is_a_repeating_injection_without_a_reason() {
    let cases: &[Case] = &[
        (("on: error", &["repeat: every"]), "warning T007"),
        (("", &["repeat: turn"]), "warning T007"),
        (("", &["refresh: 3"]), "warning T007"),
        (("", &["refresh: 0", "action: warn"]), ""),
        (("", &["repeat: every, reason: It is forgotten."]), ""),
    ];
    assert_lints(SHELL, 1, cases);
}
