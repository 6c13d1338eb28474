//! A rule that cannot be evaluated fails alone, and not silently.

use std::fs;

use super::agent::{Agent, Call, Call::Shell, Call::Write, on_each_harness};
use super::reply::{Reply, context, refusal, silence};
use crate::support::Sandbox;

const CALL: Call = Shell("echo aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!");

/// Conditions that fail on [`CALL`], with the reason given.
const BROKEN: [(&str, &str); 3] = [
    ("{fails: exit 126}", "fails `exit 126`: it is not executable (exit 126)"),
    ("{succeeds: exit 127}", "succeeds `exit 127`: it was not found (exit 127)"),
    (
        r"{field: tool.input.command, op: regex, pattern: '(a+)+\1$'}",
        r"the pattern `(a+)+\1$` reached its step limit",
    ),
];

fn package(condition: &str, fail: &str) -> String {
    format!(
        "rules:
  - {{id: broken, target: tool, tool: shell, action: block, fail: {fail}, text: Never., when: {{conditions: [{condition}]}}}}
  - {{id: sound, target: tool, tool: shell, at: before, text: Sound.}}"
    )
}

#[test]
fn a_failure_spares_other_rules_and_is_told_once_a_session() {
    for (condition, why) in BROKEN {
        on_each_harness(&package(condition, "open"), |agent| {
            let notice = Some(format!("style: the rule demo/broken was not applied: {why}."));
            assert_eq!(agent.before(CALL), Reply { notice, ..context("Sound.") });
            assert_eq!(agent.before(CALL), silence());
        });
    }
}

#[test]
fn a_failure_refuses_the_call_when_the_rule_fails_closed() {
    let (condition, why) = BROKEN[0];
    on_each_harness(&package(&format!("{{not: {condition}}}"), "closed"), |agent| {
        let reason = format!("The rule demo/broken could not be checked and fails closed: {why}.");
        assert_eq!([agent.before(CALL), agent.before(CALL)], [refusal(&reason), refusal(&reason)]);
    });
}

#[test]
fn a_rule_fails_closed_only_for_the_agents_that_it_is_about() {
    for (whom, refuses) in [("main", true), ("Explore", false)] {
        let rules = format!(
            "rules: [{{id: a, target: file, paths: '*.pem', action: block, fail: closed, text: Never., when: {{agent: {whom}}}}}]"
        );
        on_each_harness(&rules, |agent| {
            let reply = agent.before(Shell("echo 'open"));
            assert_eq!((reply.refusal.is_some(), reply.notice), (refuses, None));
        });
    }
}

#[test]
fn look_around_reads_a_long_file_and_gives_up_only_on_a_long_line() {
    let long_line = "x".repeat(100_000);
    let many_lines = "evaluate(it)\n".repeat(50_000);
    let both_words = "(?=.*password)(?=.*=)";
    for (pattern, text, when) in [
        (r"\beval(?!uate)", many_lines + "eval(it)", "pass"),
        (both_words, long_line.clone(), "predicate-false"),
        (both_words, long_line + "password", "error"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.link(&format!(
            "rules: [{{id: a, target: file, action: block, text: Never., when: {{conditions: [{{field: file.added, op: regex, pattern: '{pattern}'}}]}}}}]"
        ));
        let trace = Agent::new(&sandbox, "claude-code").explain(Write("a.js", &text), &[]);
        assert_eq!(trace["when"], when, "{pattern}");
    }
}

#[test]
fn a_failure_is_traced_and_logged() {
    on_each_harness(&package(BROKEN[0].0, "open"), |agent| {
        let log = agent.sandbox.style_home.join("state/log.jsonl");
        let logged = || fs::read_to_string(&log).unwrap_or_default().matches("demo/broken").count();
        let before = logged();
        assert_eq!(agent.explain(CALL, &["--run-checks"])["when"], "error");
        assert_eq!(logged(), before);
        agent.before(CALL);
        assert_eq!(logged(), before + 1);
    });
}

#[test]
fn a_timeout_is_a_failure_and_ends_the_whole_process_group() {
    let sandbox = Sandbox::new();
    sandbox.link(&package("{fails: 'sleep 60 & echo $! > child; wait', timeout: 1}", "open"));
    let agent = Agent::new(&sandbox, "codex");
    let reply = agent.before(CALL);
    assert_eq!(reply.refusal, None);
    assert!(reply.says("demo/broken was not applied"), "{reply:?}");

    // Where nothing reaps orphans, the child stays as a zombie.
    let status = format!("/proc/{}/status", agent.file("child").unwrap().trim());
    let is_sleeping = fs::read_to_string(status).is_ok_and(|text| text.contains("(sleeping)"));
    assert!(!is_sleeping);
}
