//! What is said again, and when. A table is a session: its events in order, each with the words
//! that it draws.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{after, assert_cases, changed, context, numbered, prompt, start, subagent_start};
use crate::support::{HARNESSES, STYLE, Sandbox};

fn payload_of(harness: &str, event: &str, turn_id: Option<String>) -> Value {
    let (payload, changes) = match event {
        "prompt" => (prompt(harness), json!({})),
        "notification" => (prompt(harness), json!({"prompt": "<task-notification>"})),
        "call" => (after(harness), json!({})),
        "moved call" => (after(harness), json!({"cwd": "/moved"})),
        "other session's call" => (after(harness), json!({"session_id": "s2"})),
        "subagent start" => (subagent_start(harness), json!({})),
        "subagent's call" => (after(harness), json!({"agent_id": "a1"})),
        "other subagent's call" => (after(harness), json!({"agent_id": "a2"})),
        source => (start(harness, source), json!({})),
    };
    let ids = json!({"session_id": "s1", "turn_id": turn_id, "prompt_id": turn_id});
    changed(changed(payload, ids), changes)
}

#[track_caller]
fn play(harness: &str, has_turn_ids: bool, rules: &[&str], session: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", rules));
    let mut turn = 0;
    assert_cases(session, |event| {
        turn += usize::from(*event == "prompt");
        let turn_id = has_turn_ids.then(|| format!("turn-{turn}"));
        let run = sandbox.hook(harness, &payload_of(harness, event, turn_id));
        assert_eq!(run.stderr, "");
        context(&run.stdout).replace("\n\n", " ")
    });
}

#[track_caller]
fn play_on_both(rules: &[&str], session: &[(&str, &str)]) {
    for harness in HARNESSES {
        play(harness, true, rules, session);
    }
}

const REPEATS: [&str; 3] = [
    "target: tool, tool: shell, text: session",
    "target: tool, tool: shell, text: turn, repeat: turn",
    "target: tool, tool: shell, text: every, repeat: every",
];

#[test]
fn text_repeats_by_session_turn_or_every_time() {
    let session = [
        ("call", "session turn every"),
        ("call", "every"),
        ("prompt", ""),
        ("call", "turn every"),
        ("other session's call", "session turn every"),
        ("call", "every"),
    ];
    play_on_both(&REPEATS, &session);
}

#[test]
fn without_turn_ids_only_the_users_own_prompts_begin_a_turn() {
    let session = [
        ("call", "session turn every"),
        ("notification", ""),
        ("call", "every"),
        ("prompt", ""),
        ("call", "turn every"),
    ];
    play("claude-code", false, &REPEATS, &session);
}

#[test]
fn refresh_counts_the_users_prompts_since_the_last_emission() {
    let rules = [
        "target: tool, tool: shell, text: two, refresh: 2",
        "target: tool, tool: shell, text: zero, refresh: 0",
    ];
    let session = [
        ("call", "two zero"),
        ("prompt", ""),
        ("notification", ""),
        ("call", ""),
        ("prompt", ""),
        ("prompt", ""),
        ("call", "two"),
        ("prompt", ""),
        ("call", ""),
        ("prompt", ""),
        ("call", "two"),
    ];
    play("claude-code", true, &rules, &session);
}

#[test]
fn a_fresh_start_forgets_everything_and_compaction_all_that_does_not_opt_out() {
    let rules = [
        "target: tool, tool: shell, text: plain, reinject_on_compact: false",
        "target: tool, tool: shell, text: kept",
    ];
    let session = [
        ("call", "plain kept"),
        ("resume", ""),
        ("call", ""),
        ("compact", ""),
        ("call", "kept"),
        ("clear", ""),
        ("call", "plain kept"),
        ("startup", ""),
        ("call", "plain kept"),
    ];
    play_on_both(&rules, &session);
}

#[test]
fn each_agent_is_told_each_rendering_once() {
    let rules = ["target: tool, tool: shell, text: '{{harness.cwd}}', when: {agent: any}"];
    let session = [
        ("subagent's call", "/home/dev/project"),
        ("subagent's call", ""),
        ("other subagent's call", "/home/dev/project"),
        ("call", "/home/dev/project"),
        ("moved call", "/moved"),
        ("call", ""),
    ];
    play_on_both(&rules, &session);
}

#[test]
fn a_system_rules_two_events_share_one_record() {
    let rules = ["target: system, text: '{{harness.agent}}', refresh: 2"];
    let session = [
        ("resume", ""),
        ("prompt", "main"),
        ("clear", "main"),
        ("prompt", ""),
        ("compact", "main"),
        ("prompt", ""),
        ("prompt", "main"),
    ];
    play_on_both(&rules, &session);
}

#[test]
fn standing_text_reaches_every_codex_subagent_and_returns_after_compaction() {
    let session = [
        ("startup", "standing"),
        ("prompt", ""),
        ("subagent start", "standing"),
        ("subagent start", "standing"),
        ("resume", ""),
        ("compact", "standing"),
    ];
    play("codex", true, &["target: system, text: standing"], &session);
}

#[test]
fn of_64_parallel_hooks_exactly_one_injects() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [REPEATS[0]]));
    let mut command = sandbox.command(STYLE);
    command.args(["hook", "--harness", "codex"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hooks = [(); 64].map(|()| command.spawn().unwrap());
    // Each is waiting for its payload, so they set off together.
    let payload = after("codex").to_string();
    for hook in &mut hooks {
        hook.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    }
    let mut replies = Vec::from(hooks.map(|hook| {
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }));
    replies.retain(|reply| !reply.is_empty());
    assert_eq!(replies.len(), 1, "{replies:?}");
    assert_eq!(context(&replies[0]), "session");
}
