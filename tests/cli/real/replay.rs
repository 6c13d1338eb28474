//! A real session's trace and transcript, and rules on a real model's words.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;
use crate::replay::{fired, rule};

fn world(agent: Agent) -> World {
    World::new(agent, Scope::Project)
}

#[track_caller]
fn replay(world: &World, args: &[&str]) -> Value {
    world.style(&[&["replay", "--json"], args].concat()).json()["result"].take()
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
    let replay = |args: &[&str]| replay(&world, args);

    let trace = replay(&["trace.jsonl", "--verify"]);
    let mut expected = json!({"once": 1, "guard": 1, "any": 1, "mcp": 1, "words": 1});
    assert_eq!((fired(&trace), &trace["calls"]), (expected.clone(), &json!(5)));
    // Some builds of Node.js start a shell whose count of written bytes is not zero. The hook then
    // cannot tell that nothing was printed, and adds the exit code to Gemini CLI's refusals.
    let not_compared = &trace["replies"]["not_compared"];
    let by_exit_code = json!({"the refusal was given by exit code": 2});
    assert!(
        *not_compared == json!({})
            || (agent.harness == "gemini-cli" && *not_compared == by_exit_code),
        "{not_compared}"
    );

    let transcript = replay(&[]);
    let unseen = u8::from(agent.is_codex() && agent.model.is_none());
    expected["guard"] = json!(1 - unseen);
    assert_eq!((fired(&transcript), &transcript["calls"]), (expected, &json!(5 - unseen)));
    let skipped = json!({"malformed": 0, "unknown": 0, "too_long": 0, "unseen_calls": unseen});
    assert_eq!(transcript["skipped"], skipped);

    let path = transcript["rules"][0]["samples"][0]["path"].as_str().unwrap();
    let whole = fs::read_to_string(path).unwrap();
    let damaged = format!("{whole}{{\"type\":\"from-the-future\"}}\n{}", &whole[..40]);
    world.sandbox.write("damaged.jsonl", damaged);
    let damaged = replay(&["damaged.jsonl"]);
    assert_eq!(fired(&damaged), fired(&transcript));
    assert_eq!([&damaged["skipped"]["malformed"], &damaged["skipped"]["unknown"]], [1, 1]);

    world.link(&RULES.replace("Quote paths.", "OTHER-TEXT"), &[]);
    let changed = world.attempt(&["replay", "trace.jsonl", "--verify"]).exits(1);
    assert!(changed.stdout.contains("Quote paths.") && changed.stdout.contains("OTHER-TEXT"));
}
on!(a_recorded_run_verifies_and_its_transcript_holds_the_same_calls: claude, codex_code_mode, codex_direct, gemini);

const EVERYTHING: &str = "rules:
  - {id: prompt, target: event, event: prompt.submitted, repeat: every, text: A.}
  - {id: before, target: tool, tool: shell, at: before, repeat: every, text: B., when: {agent: any}}
  - {id: after, target: tool, tool: shell, at: after, repeat: every, text: C., when: {agent: any}}
  - {id: session, target: tool, tool: shell, at: before, text: D., when: {agent: any}}
  - {id: turn, target: tool, tool: shell, at: before, repeat: turn, text: E.}
  - {id: written, target: file, paths: ['*.txt'], repeat: every, text: F.}
  - {id: subagent, target: event, event: subagent.start, text: G.}
";

/// The turns in which the model has a subagent do `task`, and waits for it.
fn delegate(agent: Agent, task: &str) -> Vec<Value> {
    let collaborate =
        |name, input| json!({"tool": {"namespace": "collaboration", "name": name, "input": input}});
    match agent.harness {
        "claude-code" => vec![json!({"tool": {"name": "Agent", "input": {
            "description": "Help", "prompt": task, "subagent_type": "general-purpose",
            "run_in_background": false,
        }}})],
        "codex" if agent.model.is_none() => vec![
            collaborate(
                "spawn_agent",
                json!({"task_name": "help", "message": task, "fork_turns": "none"}),
            ),
            collaborate("wait_agent", json!({"timeout_ms": 30_000})),
        ],
        _ => Vec::new(),
    }
}

fn a_resumed_session_with_parallel_calls_and_a_subagent_replays_as_it_ran(agent: Agent) {
    let world = world(agent);
    world.link(EVERYTHING, &[]);
    world.style(&["record", "start", "trace.jsonl", "--yes"]);
    let first = json!([[{"shell": "echo one"}, {"shell": "echo two"}], {"shell": "exit 3"}]);
    let mut second = delegate(agent, "Count the files.");
    let subagents = usize::from(!second.is_empty());
    second.push(json!({"shell": "echo 'é \"three\"' > three.txt"}));
    world.play(json!({
        "prompts": [{"text": "Begin.", "turns": first}, {"text": "Go on.", "turns": second}],
        "subagents": [{"text": "Count the files.", "turns": [{"shell": "ls"}]}],
    }));
    world.style(&["record", "stop", "--yes"]);

    let trace = replay(&world, &["trace.jsonl", "--samples", "20"]);
    let transcript = replay(&world, &["--samples", "20"]);
    let counts = ["before", "session", "turn", "subagent"].map(|id| &rule(&trace, id)["fired"]);
    // Gemini CLI forgets what hooks have told it when it resumes.
    let contexts = 1 + subagents + usize::from(agent.harness == "gemini-cli");
    assert_eq!(counts, [4 + subagents, contexts, 2 + subagents, subagents]);
    assert_eq!(fired(&transcript), fired(&trace));
    let subjects = |result, id| -> BTreeSet<String> {
        let samples = rule(result, id)["samples"].as_array().unwrap().iter();
        samples.map(|hit| hit["subject"].to_string()).collect()
    };
    for id in ["prompt", "before", "after", "written"] {
        assert_eq!(subjects(&transcript, id), subjects(&trace, id), "{id}");
    }
    for key in ["sessions", "prompts", "calls", "tokens", "skipped"] {
        assert_eq!(transcript[key], trace[key], "{key}");
    }
}
on!(a_resumed_session_with_parallel_calls_and_a_subagent_replays_as_it_ran: claude, codex_code_mode, codex_direct, gemini);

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
