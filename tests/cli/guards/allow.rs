//! `action: allow`, beyond what one rule's own cases can show.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::agent::Call::{Shell, Write};
use super::agent::{Agent, on_each_harness};
use super::scopes::{TwoScopes, rule, rules};
use crate::support::{Sandbox, manifest};

fn allow(command: &str) -> String {
    rule(&command.replace(' ', "-"), "allow", &format!("{{command: {command}}}"), "")
}

#[test]
fn the_rules_of_both_scopes_cover_one_call_and_a_refusal_in_either_wins() {
    let sandbox = Sandbox::new();
    let of_user = [
        allow("tail"),
        allow("make"),
        rule("no", "block", "{command: cargo, flags: --release}", "text: No."),
    ];
    let of_project =
        [allow("cargo test"), rule("ask", "ask", "{command: make deploy}", "text: Sure?")];
    let scopes = TwoScopes::new(&sandbox, &rules(&of_user), &rules(&of_project));
    for order in [["user", "projects"], ["projects", "user"]] {
        let approvals = |command| {
            scopes.in_order(order, command).iter().filter(|reply| reply.is_approval).count()
        };
        let commands = [
            "cargo test | tail",
            "make",
            "cargo test | head",
            "cargo test --release",
            "make deploy",
        ];
        assert_eq!(commands.map(approvals), [1, 1, 0, 0, 0], "{order:?}");
    }
    let log = scopes.style(&["log"]).ok().stdout;
    assert!(log.contains("team/cargo-test allowed"), "{log}");
    assert_eq!(scopes.style(&["stats", "--json"]).ok().json()["result"]["total"]["fired"], 4);
}

#[test]
fn a_redirection_needs_a_rule_on_its_file_wherever_that_really_is() {
    let sandbox = Sandbox::new();
    sandbox.link(&rules(&[
        allow("make"),
        allow("cd"),
        "  - {id: logs, target: file, paths: /logs/, action: allow}\n".into(),
    ]));
    let agent = Agent::new(&sandbox, "claude-code");
    agent.init_git(&["logs/a", "src/a"]);
    symlink("../src/a", agent.project.join("logs/link")).unwrap();
    let calls =
        [Shell("make > logs/a 2>> logs/b"), Shell("cd logs && make > a"), Write("logs/c", "x")];
    assert_eq!(calls.map(|call| agent.before(call).is_approval), [true; 3]);
    let calls = [
        Shell("make > src/a"),
        Shell("make > logs/link"),
        Shell("cd logs; make > a"),
        Write("logs/link", "x"),
    ];
    assert_eq!(calls.map(|call| agent.before(call).is_approval), [false; 4]);
}

#[test]
fn an_approval_that_overrides_the_sandbox_needs_escalate() {
    let escalating = rule("make", "allow", "{command: make}", "escalate: true");
    on_each_harness(&rules(&[allow("cargo test"), escalating]), |agent| {
        let at = |event, command| agent.send(event, &[agent.tool(Shell(command))]).is_approval;
        let approvals = [
            at("PreToolUse", "cargo test"),
            at("PreToolUse", "make"),
            at("PermissionRequest", "cargo test"),
            at("PermissionRequest", "make"),
        ];
        let expected =
            if agent.is_codex() { [false, false, false, true] } else { [true, true, false, false] };
        assert_eq!(approvals, expected);
        let plan = agent.sandbox.style(&["plan", "demo", "--harness", "codex"]).ok().stdout;
        assert!(plan.contains("skipped") && plan.contains("`escalate: true`"), "{plan}");
    });
}

#[test]
fn a_guard_that_could_not_be_checked_leaves_the_call_to_the_harness() {
    let sandbox = Sandbox::new();
    sandbox.link(&rules(&[
        allow("make"),
        rule("check", "block", "{fails: no-such-program}", "fail: open, text: No."),
    ]));
    assert!(!Agent::new(&sandbox, "claude-code").before(Shell("make")).is_approval);
}

#[test]
fn a_rule_that_loosens_waits_for_the_users_yes_however_it_arrives() {
    let sandbox = Sandbox::new();
    let guard = rule("no", "block", "{command: rm}", "text: No.");
    let scopes = TwoScopes::new(
        &sandbox,
        &rules(&[allow("ls")]),
        &rules(&[guard.clone(), allow("make test")]),
    );
    scopes.style(&["sync", "--yes"]).ok();
    let wider = rule("make-test", "allow", "{command: make}", "");
    let rewrite = rule("r", "rewrite", "{command: ls}", "rewrite: {command: eza}");
    let run = rule("n", "run", "{command: ls}", "at: before, run: touch ran");
    scopes.agent.put("team/STYLE.yaml", &manifest("team", &rules(&[guard, wider, rewrite, run])));
    scopes.agent.commit();
    assert_eq!(["make test", "make deploy"].map(|command| scopes.approves(command)), [true, false]);
    assert!(scopes.before("ls").iter().all(|reply| reply.rewritten.is_none()));
    assert_eq!(scopes.agent.file("ran"), None);

    let declined = scopes.style(&["sync"]);
    assert_ne!(declined.code, 0);
    let shown = declined.stdout + &declined.stderr;
    for line in [
        "team/make-test (allow): ",
        "{command: make}",
        "team/r (rewrite): ",
        "team/n (run, 60 s): touch ran",
    ] {
        assert!(shown.contains(line), "{line} in {shown}");
    }
    scopes.style(&["sync", "--yes"]).ok();
    assert!(scopes.approves("make deploy"));
}

#[test]
fn a_key_that_cannot_work_is_an_error() {
    let sandbox = Sandbox::new();
    for (keys, code) in [
        ("target: event, event: stop, action: allow", "action-target"),
        ("target: tool, tool: shell, action: allow, at: after", "block-after"),
        ("target: tool, tool: shell, action: rewrite, rewrite: {prefix: nice}", "action-target"),
        (
            "target: tool, tool: shell, action: rewrite, rewrite: {prefix: 'a | b'}, when: {conditions: [{command: a}]}",
            "schema",
        ),
        (
            "target: tool, tool: shell, action: rewrite, rewrite: {prefix: CI=1}, when: {conditions: [{command: a}]}",
            "schema",
        ),
        ("target: tool, tool: shell, action: redact", "schema"),
        ("target: tool, tool: shell, action: redact, redact: a, at: before", "action-target"),
        ("target: tool, tool: shell, redact: a, text: A.", "schema"),
        ("target: tool, tool: shell, text: '{{run.output}}'", "event-var-unavailable"),
        (
            "target: event, event: stop, text: A., when: {conditions: [{read_only: true}]}",
            "condition-field-wrong-event",
        ),
    ] {
        sandbox.package(&format!("rules: [{{id: a, {keys}}}]"));
        let run = sandbox.style(&["validate", "demo", "--json"]);
        assert!(run.codes()[0].contains(code), "{keys}: {}", json!(run.codes()));
    }
}
