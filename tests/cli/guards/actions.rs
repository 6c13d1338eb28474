//! `interrupt`, `ask`, and the events around a session.

use serde_json::json;

use super::agent::{Call, Call::Shell, on_each_harness};
use super::reply::{Reply, context, notice, refusal, silence};
use crate::support::{Sandbox, payload};

const DEPLOY: Call = Shell("make deploy");

/// Rules on `make deploy`, each given as its id, which is also its text, and its other keys.
fn on_deploy(rules: &[(&str, &str)]) -> String {
    let rule = |(id, keys): &(&str, &str)| {
        format!(
            "{{id: {id}, text: {id}, {keys}, target: tool, tool: shell, when: {{conditions: [{{command: make deploy}}]}}}}"
        )
    };
    format!("rules: [{}]", Vec::from_iter(rules.iter().map(rule)).join(", "))
}

#[test]
fn an_interrupt_refuses_once_and_then_follows_repeat_and_refresh() {
    for (keys, refuses_in_turns) in [
        ("action: interrupt", [true, false, false]),
        ("action: interrupt, repeat: turn", [true, true, true]),
        ("action: interrupt, refresh: 2", [true, false, true]),
    ] {
        on_each_harness(&on_deploy(&[("look", keys)]), |agent| {
            for refuses in refuses_in_turns {
                agent.prompt();
                let first = if refuses { refusal("look") } else { silence() };
                assert_eq!(
                    [agent.before(DEPLOY), agent.before(DEPLOY)],
                    [first, silence()],
                    "{keys}"
                );
            }
        });
    }
}

#[test]
fn an_interrupt_silences_guidance_only_while_it_refuses() {
    on_each_harness(
        &on_deploy(&[("look", "action: interrupt"), ("hint", "at: before")]),
        |agent| {
            assert_eq!(
                [agent.before(DEPLOY), agent.before(DEPLOY)],
                [refusal("look"), context("hint")]
            );
        },
    );
}

#[test]
fn a_subagent_gets_an_interrupt_of_its_own() {
    on_each_harness(&on_deploy(&[("look", "action: interrupt")]), |agent| {
        agent.before(DEPLOY);
        let parts = [agent.tool(DEPLOY), json!({"agent_id": "a1", "agent_type": "worker"})];
        assert_eq!(agent.send("PreToolUse", &parts), refusal("look"));
    });
}

#[test]
fn with_broken_state_an_interrupt_fires_and_its_retry_passes_with_a_notice() {
    on_each_harness(&on_deploy(&[("look", "action: interrupt")]), |agent| {
        agent.break_state();
        assert_eq!(agent.before(DEPLOY), refusal("look"));
        let reply = agent.before(DEPLOY);
        assert_eq!(reply.refusal, None);
        assert!(reply.notice.unwrap().contains("state"));
    });
}

#[test]
fn ask_asks_every_time_and_is_a_refusal_where_the_harness_cannot_ask() {
    on_each_harness(&on_deploy(&[("sure", "action: ask")]), |agent| {
        let question = Reply { question: Some("sure".into()), ..silence() };
        let expected = if agent.is_codex() { refusal("sure") } else { question };
        assert_eq!([agent.before(DEPLOY), agent.before(DEPLOY)], [expected.clone(), expected]);
    });
}

#[test]
fn an_ask_is_a_refusal_on_those_of_its_events_that_cannot_ask() {
    let rules = "rules: [{id: a, target: event, event: [tool.pre, prompt.submitted], action: ask, text: Sure?}]";
    on_each_harness(rules, |agent| {
        assert_eq!(agent.prompt(), refusal("Sure?"));
        assert_eq!(agent.before(DEPLOY).question.is_some(), !agent.is_codex());
    });
}

#[test]
fn an_ask_on_a_skill_refuses_the_users_own_command() {
    let sandbox = Sandbox::new();
    sandbox.link("rules: [{id: a, target: skill, skill: greet, action: ask, text: Sure?}]");
    let command = payload("claude-code", "UserPromptExpansion-slash-command");
    let run = sandbox.hook("claude-code", &command);
    assert_eq!(Reply::parse(&run.stdout), refusal("Sure?"));
}

#[test]
fn a_block_outranks_an_ask_and_an_interrupt() {
    let rules =
        [("look", "action: interrupt"), ("sure", "action: ask"), ("never", "action: block")];
    on_each_harness(&on_deploy(&rules), |agent| {
        // On Codex the ask has itself become a block.
        let reason = if agent.is_codex() { "sure\nnever" } else { "never" };
        assert_eq!(agent.before(DEPLOY), refusal(reason));
    });
}

#[test]
fn a_block_answers_no_to_a_permission_request() {
    let rules = "rules: [{id: a, target: event, event: permission.request, action: block, text: Not that., when: {conditions: [{command: make deploy}]}}]";
    on_each_harness(rules, |agent| {
        let request = |call| agent.send("PermissionRequest", &[agent.tool(call)]);
        assert_eq!(
            [request(DEPLOY), request(Shell("make")), agent.before(DEPLOY)],
            [refusal("Not that."), silence(), silence()]
        );
    });
}

#[test]
fn events_that_cannot_be_refused_run_checks_and_carry_what_notices_they_can() {
    let rules = "rules: [{id: a, target: event, event: [compact.pre, session.end, setup], action: warn, text: It failed., when: {conditions: [{fails: 'echo ran >> log; false'}]}}]";
    on_each_harness(rules, |agent| {
        assert_eq!(agent.send("PreCompact", &[json!({"trigger": "auto"})]), notice("It failed."));
        assert_eq!(agent.send("SessionEnd", &[json!({"reason": "other"})]), silence());
        assert_eq!(agent.file("log").unwrap(), "ran\nran\n");
        if !agent.is_codex() {
            assert_eq!(agent.send("Setup", &[json!({"trigger": "init"})]), notice("It failed."));
        }
    });
}
