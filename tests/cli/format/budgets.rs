//! The lints on tokens: their exit codes, and a real harness's cap.

use super::table::{assert_cases, numbered};
use super::{diagnostics, plan, summary};
use crate::support::Sandbox;

/// A case is the package's `budget` and its rules' keys.
type Case<'a> = ((&'a str, &'a [&'a str]), &'a str);

/// Each rule's text costs `tokens`. The outcome is the exit code and the diagnostics.
#[track_caller]
fn assert_lints(tokens: usize, cases: &[Case]) {
    let sandbox = Sandbox::new();
    assert_cases(cases, |(budget, rules)| {
        let text = "word".repeat(tokens);
        let rule = |keys| format!("target: tool, tool: shell, text: {text}, {keys}");
        let rules = numbered("rules", rules.iter().map(rule));
        sandbox.package(&format!("budget: {{{budget}}}\n{rules}"));
        let run = plan(&sandbox, "claude", &[]);
        let outcome = format!("{} {}", run.code, summary(&diagnostics(&run)));
        outcome.trim_end().into()
    });
}

#[test]
fn t003_is_an_error_only_if_unconditional_rules_crowd_the_cap() {
    const ROOMY: &str = "per_rule: 9999, per_event: 9999";
    assert_lints(2000, &[((ROOMY, &[""]), "0")]);
    let cases: &[Case] = &[
        ((ROOMY, &["", ""]), "4 T003"),
        ((ROOMY, &["", "action: warn"]), "4 T003"),
        ((ROOMY, &["", "when: {model: a}"]), "0 warning T003"),
        ((ROOMY, &["", "at: before"]), "0"),
    ];
    assert_lints(1001, cases);
}

#[test]
fn a_budget_blocks_a_plan_only_if_the_package_says_so() {
    assert_lints(401, &[(("", &[""]), "0 warning T001"), (("on: error", &[""]), "4 T001")]);
}
