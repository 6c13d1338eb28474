//! Misses, false alarms, skips and variants, and how they are told.

use serde_json::json;

use super::{assert_proven, statuses, test_rule};
use crate::support::Sandbox;

const SHELL: &str = "target: tool, tool: shell, action: block";

fn shell_rule(condition: &str, tests: &str) -> String {
    format!("{SHELL}, when: {{conditions: [{condition}]}}, tests: {{{tests}}}")
}

#[test]
fn a_miss_and_a_false_alarm_each_show_the_case_and_the_stage() {
    let rule = shell_rule(
        "{command: git push, flags: --force}",
        "fires: [git push -f, git push --force], quiet: [git push --force --verbose]",
    );
    let run = test_rule(&Sandbox::new(), &rule, &["--harness", "claude,codex"]).exits(1);
    let expected = r#"rule  cases
it    1 passed, 2 failed

miss in it at demo/STYLE.yaml:6:142
  fires: shell "git push -f"
  claude-code, codex: when=predicate-false: command `git push` with --force: saw "git push -f"

false alarm in it at demo/STYLE.yaml:6:182
  quiet: shell "git push --force --verbose"
  claude-code, codex: output=blocked: every condition held, at tool.pre

1 passed, 2 failed, on claude-code, codex
"#;
    assert_eq!(run.stdout, expected);
    assert_eq!(run.stderr, "style test: tests-failed: 2 cases failed, in it\n");
}

#[test]
fn json_has_the_outcome_on_each_harness() {
    let rule = "target: file, paths: '*.rs', tests: {fires: [{write: a.py, text: x}]}";
    let run = test_rule(&Sandbox::new(), rule, &["--json", "--harness", "CLAUDE"]).exits(1);
    assert_eq!(run.codes(), ["tests-failed"]);
    let outcome = json!({
        "id": "claude-code",
        "status": "miss",
        "stage": "selector",
        "step": "target-mismatch",
        "why": "saw create \"a.py\"",
    });
    assert_eq!(run.json()["result"]["rules"][0]["cases"][0]["harnesses"], json!([outcome]));
}

#[test]
fn a_naive_rule_passes_its_own_cases_and_fails_their_variants() {
    let sandbox = Sandbox::new();
    let failing = |op: &str| {
        let condition = format!("{{field: tool.input.command, op: {op}, pattern: git push -f}}");
        let rule = shell_rule(&condition, "fires: [git push -f], quiet: [git push]");
        test_rule(&sandbox, &rule, &[]).ok();
        let json = test_rule(&sandbox, &rule, &["--variants", "--json"]).exits(1).json();
        let cases = json["result"]["rules"][0]["cases"].as_array().unwrap().iter();
        let failed = cases.filter(|case| case["status"] != "passed");
        Vec::from_iter(
            failed.map(|case| format!("{} {}", case["variant"], case["status"]).replace('"', "")),
        )
    };
    assert_eq!(failing("contains"), ["echo false-alarm", "commit message false-alarm"]);
    assert_eq!(failing("starts_with"), ["chain miss", "sudo miss", "bash -c miss"]);
}

#[test]
fn a_mention_is_not_held_against_a_rule_about_its_carrier() {
    let sandbox = Sandbox::new();
    for (condition, case) in [
        ("{command: [git commit, git push]}", "git push"),
        ("{command: git commit, values: {-m: WIP}}", "git commit -m WIP"),
        ("{command: echo}", "echo hi"),
    ] {
        test_rule(&sandbox, &shell_rule(condition, &format!("fires: [{case}]")), &["--variants"])
            .ok();
    }
}

#[test]
fn a_rule_is_tried_alone_and_every_case_starts_afresh() {
    let sandbox = Sandbox::new();
    sandbox.package(
        "rules:
  - {id: all, target: tool, tool: shell, action: block, text: No.}
  - {id: once, target: tool, tool: shell, action: interrupt, text: Sure?,
     when: {conditions: [{command: make}]}, tests: {fires: [make, make], quiet: [ls]}}",
    );
    let run = sandbox.style(&["test", "demo", "--harness", "claude,codex"]).ok();
    assert!(
        run.stdout.ends_with("3 passed, on claude-code, codex\n1 rule without tests: all\n"),
        "{run:?}"
    );
    let only = sandbox.style(&["test", "demo", "--rule", "demo/once", "--json"]).ok().json();
    assert_eq!((&only["result"]["untested"], &only["result"]["passed"]), (&json!([]), &json!(3)));
    let typo = sandbox.style(&["test", "demo", "--rule", "onse"]).exits(1);
    assert!(typo.stderr.contains("unknown-rule") && typo.stderr.contains("`once`"), "{typo:?}");
    sandbox.style(&["test", "demo", "--harness", "emacs"]).exits(2);
}

#[test]
fn a_harness_without_a_place_for_the_rule_is_skipped_unless_none_has_one() {
    let sandbox = Sandbox::new();
    let read = "target: tool, tool: file.read, tests: {fires: [a.rs]}";
    assert_eq!(statuses(&sandbox, read, &[]), ["passed skipped passed"]);
    assert!(
        test_rule(&sandbox, read, &[])
            .ok()
            .stdout
            .contains("skipped on codex: Codex's hooks never see")
    );
    assert_eq!(statuses(&sandbox, read, &["--harness", "codex"]), ["miss"]);
    let nowhere =
        "target: event, event: stop, tests: {fires: [{stop: true}], quiet: [{stop: true}]}";
    assert_eq!(statuses(&sandbox, nowhere, &[]), ["miss miss miss", "skipped skipped skipped"]);
    let disabled = format!("{SHELL}, enabled: false, tests: {{fires: [ls]}}");
    assert_eq!(statuses(&sandbox, &disabled, &[]), ["skipped skipped skipped"]);
}

#[test]
fn a_case_of_another_kind_misses_at_placement() {
    let run =
        test_rule(&Sandbox::new(), &format!("{SHELL}, tests: {{fires: [{{prompt: hi}}]}}"), &[]);
    assert!(
        run.exits(1)
            .stdout
            .contains("placement: `it` sits on tool.pre, and this is prompt.submitted")
    );
}

#[test]
fn a_codec_that_makes_no_payloads_is_skipped() {
    let sandbox = Sandbox::new().with_toy();
    let rule = "target: event, event: prompt.submitted, tests: {fires: [hi]}";
    assert_eq!(
        statuses(&sandbox, rule, &["--harness", "claude,codex,toy"]),
        ["passed passed skipped"]
    );
}

#[test]
fn what_init_writes_passes() {
    let sandbox = Sandbox::new();
    sandbox.style(&["init", "many"]).ok();
    sandbox.style(&["init", "one", "--single"]).ok();
    for source in ["many", "one.style.md"] {
        assert_proven(sandbox.project.join(source).to_str().unwrap(), &["--variants"]);
    }
}
