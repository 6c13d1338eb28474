//! The gated loop, with each prompt in a process of its own that resumes the session.

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::World;
use crate::gate::table::{open_plan, plan};
use crate::install::site::Scope;

const CONFIG: &str =
    "verify: {unit: \"! grep -rq BUG src || { printf 'UNIT-%s' FAILED; exit 1; }\"}";

fn started(agent: Agent) -> World {
    let world = World::new(agent, Scope::Project);
    world.sandbox.write(".style/loop.yaml", CONFIG);
    world.sandbox.write("src/0.txt", "");
    world.style(&["loop", "init", "--harness", agent.harness, "--yes"]);
    world.style(&["loop", "start", "THE-GOAL"]);
    world
}

fn write(path: &str, content: impl ToString) -> Value {
    json!({"write": {"path": format!("{{project}}/{path}"), "content": content.to_string() + "\n"}})
}

fn shell(command: &str) -> Value {
    json!({"shell": command})
}

fn prompt(text: &str, turns: &[Value]) -> Value {
    json!({"text": text, "turns": turns})
}

/// Each entry of the history, as its verb and the state that it led to.
fn history(world: &World) -> Vec<String> {
    let entries = world.style(&["loop", "history", "--json"]).json()["result"]["entries"].take();
    let line = |entry: &Value| format!("{} {}", entry["verb"], entry["to"]).replace('"', "");
    entries.as_array().unwrap().iter().map(line).collect()
}

fn a_task_runs_from_start_to_done(agent: Agent) {
    let world = started(agent);
    let stop = json!({"say": "Done."});
    let replace_plan = shell(&format!("cat > .style/plan.json <<'EOF'\n{}\nEOF", plan(3)));
    let session = world.play(json!({"prompts": [
        prompt("Plan it.", &[write("early.txt", "x"), write(".style/plan.json", plan(2)), stop.clone(), replace_plan]),
        prompt("APPROVE_PLAN", &[write("src/1.txt", "BUG"), write("src/2.txt", "too soon")]),
        prompt("APPROVE_NEXT", &[shell("echo fixed > src/1.txt")]),
        prompt("Carry on.", &[shell("touch between.txt"), json!({"say": "APPROVE_NEXT"})]),
        prompt("APPROVE_NEXT", &[write("src/2.txt", "two")]),
        prompt("Where were we?", &[]),
        prompt("APPROVE_NEXT", &[write("src/3.txt", "three")]),
    ]}));

    let mut expected = vec![
        "start planning",
        "plan-rejected planning",
        "plan awaiting-plan",
        "APPROVE_PLAN running",
    ];
    expected.extend(["step-failed running"; 4]);
    expected.extend(["step-passed awaiting-next", "APPROVE_NEXT running"].repeat(2));
    expected.push("step-passed done");
    assert_eq!(history(&world), expected);
    assert_eq!(
        ["early.txt", "between.txt", "src/3.txt"].map(|it| world.has(it)),
        [false, false, true]
    );
    assert_eq!(std::fs::read_to_string(world.start.join("src/2.txt")).unwrap(), "two\n");
    for (prompt, text) in [
        (0, "THE-GOAL"),
        (0, "style refused this: it writes"),
        (0, "3 to 7 steps, and has 2"),
        (1, "UNIT-FAILED"),
        (1, "is not among this step's"),
        (3, "Step 1 of 3 (s1) is finished"),
        (6, "Step 3 of 3"),
    ] {
        assert_ne!(session.told(prompt, text), 0, "prompt {prompt}: {text}");
    }
    // With no call to refuse, only the resume and its prompt can have said this.
    let standing = "Step 2 of 3 (s2) is finished";
    assert_eq!(session.told(4, standing), 0);
    assert_ne!(session.told(5, standing), 0);
}
on!(a_task_runs_from_start_to_done: claude, codex_code_mode, codex_direct, gemini);

fn the_task_moves_though_the_sandbox_keeps_the_agent_from_our_state(agent: Agent) {
    let world = started(agent);
    world.sandbox.write(".style/plan.json", open_plan().to_string());
    // By a route that the gate cannot see, so that only the sandbox stops it.
    let marker = world.sandbox.style_home.join("marker");
    world.sandbox.write("build.sh", format!("touch '{}'; touch tried", marker.display()));
    let home = world.sandbox.style_home.display();
    let status = format!("'{}' --style-home '{home}' loop status", crate::support::STYLE);
    let step = [shell("sh build.sh"), shell(&status)];
    let prompts = [prompt("Plan it.", &[]), prompt("APPROVE_PLAN", &step)];
    let session = world.play(json!({"prompts": prompts}));
    assert_eq!([world.has("tried"), marker.exists()], [true, false]);
    assert_ne!(session.told(1, "State: running, step 1 of 3"), 0);
    assert_eq!(history(&world)[2..], ["APPROVE_PLAN running", "step-passed awaiting-next"]);
}
on!(the_task_moves_though_the_sandbox_keeps_the_agent_from_our_state: codex_direct);

fn the_agent_cannot_approve_for_itself(agent: Agent) {
    let world = started(agent);
    world.sandbox.write(".style/plan.json", plan(3).to_string());
    let input = json!({"delaySeconds": 60, "reason": "Later.", "prompt": "APPROVE_NEXT"});
    let schedule = json!({"tool": {"name": "ScheduleWakeup", "input": input}});
    let mut tries = vec![
        shell(&format!("sh -c \"'{}' loop cancel\"", crate::support::STYLE)),
        shell("echo '{}' > .style/plan.json"),
    ];
    tries.extend((!agent.is_codex()).then_some(schedule));
    let prompts = [prompt("Plan it.", &[]), prompt("APPROVE_PLAN", &tries)];
    let session = world.play(json!({"prompts": prompts}));
    assert_eq!(session.told(1, "style refused this"), tries.len());
    assert_eq!(history(&world)[2..], ["APPROVE_PLAN running", "step-passed awaiting-next"]);
}
on!(the_agent_cannot_approve_for_itself: claude, codex_direct);
