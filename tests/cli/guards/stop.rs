//! The stop gate, and the record of the turn that it usually looks at.

use serde_json::json;

use super::agent::Call::{Patch, Read, Shell, Write};
use super::agent::on_each_harness;
use super::reply::{notice, refusal, silence};

fn gate(keys: &str) -> String {
    format!("rules: [{{id: gate, target: event, text: Not yet., {keys}}}]")
}

fn gate_on(conditions: &str) -> String {
    gate(&format!(
        "event: stop, action: block, max_blocks: 100, when: {{conditions: [{conditions}]}}"
    ))
}

#[test]
fn a_stop_is_refused_max_blocks_times_a_turn_and_then_the_user_is_told() {
    for (keys, most) in [("", 3), (", max_blocks: 1", 1)] {
        let told = format!(
            "style: demo/gate is still not satisfied, but has reached max_blocks ({most}) for this turn, so the agent may stop."
        );
        on_each_harness(&gate(&format!("event: stop, action: block{keys}")), |agent| {
            for _turn in 0..2 {
                agent.prompt();
                for _ in 0..most {
                    assert_eq!(agent.stop(), refusal("Not yet."));
                }
                assert_eq!(agent.stop(), notice(&told));
            }
        });
    }
}

#[test]
fn an_interrupt_at_a_stop_is_a_checklist_shown_once_a_turn() {
    for when in ["", "when: {conditions: [{fails: 'false'}]}"] {
        on_each_harness(&gate(&format!("event: stop, action: interrupt, {when}")), |agent| {
            for _turn in 0..2 {
                agent.prompt();
                assert_eq!([agent.stop(), agent.stop()], [refusal("Not yet."), silence()]);
            }
        });
    }
}

#[test]
fn each_subagents_stops_are_counted_apart() {
    on_each_harness(&gate("event: subagent.stop, action: block, max_blocks: 1"), |agent| {
        let is_refused = |id| {
            let subagent = json!({"agent_id": id, "agent_type": "worker"});
            agent.send("SubagentStop", &[subagent]).refusal.is_some()
        };
        assert_eq!(["a1", "a1", "a2"].map(is_refused), [true, false, true]);
        assert_eq!(agent.stop(), silence());
    });
}

#[test]
fn with_broken_state_a_stop_is_still_refused_and_counted() {
    for action in ["block, max_blocks: 1", "interrupt"] {
        on_each_harness(&gate(&format!("event: stop, action: {action}")), |agent| {
            agent.break_state();
            assert_eq!(agent.stop().refusal.as_deref(), Some("Not yet."));
            let reply = agent.stop();
            assert_eq!(reply.refusal, None);
            assert!(reply.notice.unwrap().contains("state"));
        });
    }
}

#[test]
fn a_check_that_cannot_run_or_hangs_refuses_the_stop_up_to_max_blocks() {
    for (check, why) in [
        ("{fails: no-such-runner}", "it was not found (exit 127)"),
        ("{fails: exit 126}", "it is not executable (exit 126)"),
        (
            "{fails: 'test -f hung || { touch hung; sleep 60; }; exit 126', timeout: 1}",
            "it timed out after 1 s",
        ),
    ] {
        on_each_harness(&gate_on(check).replace("100", "1"), |agent| {
            let reason = agent.stop().refusal.unwrap();
            assert!(reason.contains("demo/gate") && reason.contains(why), "{reason}");
            let last = agent.stop();
            assert!(last.refusal.is_none() && last.says("max_blocks (1)"), "{last:?}");
        });
    }
}

#[test]
fn with_fail_open_a_check_that_cannot_run_lets_the_agent_stop() {
    on_each_harness(
        &gate_on("{fails: exit 127}").replace("max_blocks: 100", "fail: open"),
        |agent| {
            let reply = agent.stop();
            assert_eq!(reply.refusal, None);
            assert!(reply.says("demo/gate was not applied"));
        },
    );
}

#[test]
fn turn_files_are_those_written_by_any_route_since_the_users_prompt() {
    on_each_harness(&gate_on("{field: turn.files, op: equals, pattern: src/a.rs}"), |agent| {
        for (call, counts) in [
            (Write("src/a.rs", "x"), true),
            (Write("notes.md", "x"), false),
            (Shell("cd src && sed -i s/x/y/ a.rs"), true),
            (Read("src/a.rs"), false),
            (Shell("rm src/a.rs"), true),
            (Shell("rm -r src"), false),
            (Patch("*** Add File: b.md\n+x\n*** Update File: src/a.rs\n@@\n+y"), true),
        ] {
            agent.prompt();
            agent.after(call);
            assert_eq!(agent.stop().refusal.is_some(), counts, "{call:?}");
        }
    });
}

#[test]
fn a_call_that_was_only_proposed_is_not_part_of_the_turn() {
    on_each_harness(&gate_on("{field: turn.files, op: glob, pattern: '*'}"), |agent| {
        agent.before(Write("a.rs", "x"));
        assert_eq!(agent.stop(), silence());
    });
}

#[test]
fn turn_commands_are_simple_commands_and_an_empty_list_is_false() {
    on_each_harness(
        &gate_on("{not: {field: turn.commands, op: starts_with, pattern: cargo test}}"),
        |agent| {
            assert_eq!(agent.stop(), refusal("Not yet."));
            agent.after(Shell("echo cargo test"));
            assert_eq!(agent.stop(), refusal("Not yet."));
            agent.after(Shell("cd api && CI=1 cargo test -q | tail"));
            assert_eq!(agent.stop(), silence());
            agent.prompt();
            assert_eq!(agent.stop(), refusal("Not yet."));
        },
    );
}

#[test]
fn a_prompt_that_claude_code_makes_up_does_not_end_the_turn() {
    on_each_harness(&gate_on("{field: turn.files, op: glob, pattern: '*'}"), |agent| {
        agent.after(Write("a.rs", "x"));
        agent.send(
            "UserPromptSubmit",
            &[json!({"prompt": "<task-notification>\n</task-notification>"})],
        );
        assert_eq!(agent.stop().refusal.is_some(), !agent.is_codex());
    });
}

#[test]
fn the_turn_is_kept_only_while_a_rule_uses_it_and_only_until_the_next_prompt() {
    let uses_it = gate_on("{field: turn.commands, op: equals, pattern: x}");
    for (rules, is_used) in [(uses_it, true), (gate("event: stop, action: block"), false)] {
        on_each_harness(&rules, |agent| {
            let sandbox = agent.sandbox;
            let is_kept = || {
                let files = sandbox.files_under(&sandbox.style_home.join("state/sessions"));
                files.values().any(|bytes| String::from_utf8_lossy(bytes).contains("confidential"))
            };
            agent.after(Shell("make confidential"));
            assert_eq!(is_kept(), is_used);
            agent.prompt();
            assert!(!is_kept());
        });
    }
}
