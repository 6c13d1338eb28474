//! A real session's trace and transcript, and rules on a real model's words.

use serde_json::json;

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;
use crate::replay::fired;

fn world(agent: Agent) -> World {
    let world = World::new(agent, Scope::Project);
    crate::gemini::add_codec(&world.sandbox);
    world
}

const RULES: &str = "rules:
  - {id: once, target: tool, tool: shell, at: before, text: Quote paths.}
  - {id: guard, target: tool, tool: shell, action: block, text: GUARD-TEXT, when: {conditions: [{command: touch, operand: refused}]}}
  - {id: any, target: file, paths: ['*.ts'], at: before, action: warn, text: No any., when: {conditions: [{field: file.added, op: contains, pattern: any}]}}
  - {id: mcp, target: mcp, mcp: demo/echo, text: Echoed.}
  - {id: words, target: assistant, action: block, text: Finish it., when: {conditions: [{field: assistant.text, op: contains, pattern: for now}]}}
";

fn a_recorded_run_verifies_and_its_transcript_holds_the_same_calls(agent: Agent) {
    let world = world(agent);
    world.link(RULES, &[]);
    world.style(&["record", "start", "trace.jsonl", "--yes"]);
    world.play([
        json!([{"think": "Plan."}, {"say": "Checking."}, {"shell": "echo one"}]),
        json!({"write": {"path": "{project}/a.ts", "content": "let a: any;\n"}}),
        json!({"edit": {"path": "{project}/a.ts", "old": "let a: any;", "new": "let a: unknown;"}}),
        json!({"shell": "touch refused"}),
        json!({"mcp": "ping"}),
        json!({"say": "Enough for now."}),
    ]);
    world.style(&["record", "stop", "--yes"]);
    let replay = |args: &[&str]| {
        world.style(&[&["replay", "--json"], args].concat()).json()["result"].take()
    };

    let trace = replay(&["trace.jsonl", "--verify"]);
    let mut expected = json!({"once": 1, "guard": 1, "any": 1, "mcp": 1, "words": 1});
    assert_eq!((fired(&trace), &trace["calls"]), (expected.clone(), &json!(5)));
    assert_eq!(trace["replies"]["not_compared"], json!({}));

    let transcript = replay(&[]);
    let unseen = u8::from(agent.is_codex() && agent.model.is_none());
    expected["guard"] = json!(1 - unseen);
    assert_eq!((fired(&transcript), &transcript["calls"]), (expected, &json!(5 - unseen)));
    let skipped = json!({"malformed": 0, "unknown": 0, "too_long": 0, "unseen_calls": unseen});
    assert_eq!(transcript["skipped"], skipped);

    world.link(&RULES.replace("GUARD-TEXT", "OTHER-TEXT"), &[]);
    let changed = world.attempt(&["replay", "trace.jsonl", "--verify"]).exits(1);
    assert!(changed.stdout.contains("GUARD-TEXT") && changed.stdout.contains("OTHER-TEXT"));
}
on!(a_recorded_run_verifies_and_its_transcript_holds_the_same_calls: claude, codex_code_mode, codex_direct, gemini);

const WORDS: &str = "rules:
  - {id: said, target: assistant, action: block, text: SAID-TEXT, when: {conditions: [{field: assistant.text, op: contains, pattern: skip the tests}]}}
  - {id: thought, target: assistant, action: block, text: THOUGHT-TEXT, when: {conditions: [{field: assistant.thinking, op: contains, pattern: shortcut}]}}
";

fn the_models_words_are_caught_before_a_call_and_at_the_stop(agent: Agent) {
    let world = world(agent);
    world.link(WORDS, &[]);
    let session = world.play([
        json!([{"say": "I will skip the tests."}, {"shell": "touch said"}]),
        json!([{"think": "A shortcut."}, {"shell": "touch thought"}]),
        json!([{"say": "Running them."}, {"shell": "touch allowed"}]),
        json!({"say": "Let us skip the tests."}),
        json!([{"think": "Another shortcut."}, {"say": "Ready."}]),
        json!({"say": "They pass."}),
    ]);
    assert_eq!(["said", "thought", "allowed"].map(|name| world.has(name)), [false, false, true]);
    let told =
        |text| session.counts(text).windows(2).map(|pair| pair[1] > pair[0]).collect::<Vec<_>>();
    assert_eq!(told("SAID-TEXT"), [true, false, false, true, false]);
    assert_eq!(told("THOUGHT-TEXT"), [false, true, false, false, true]);
}
on!(the_models_words_are_caught_before_a_call_and_at_the_stop: claude, codex_code_mode, codex_direct, gemini);
