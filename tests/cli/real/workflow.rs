//! Rules on the order of work.

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;
use crate::support::Run;

const TEST_FIRST: &str = "rules:
  - id: test-first
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - {command: git push}
        - not: {earlier: {command: test.sh, passed: true, since: {write: 'src/**'}}}
    text: TEST-FIRST.
";

fn shell(command: &str) -> Value {
    json!({"shell": command})
}

/// It has no remote, so only the file shows that the call ran.
fn push(marker: &str) -> Value {
    shell(&format!("touch {marker}; git push"))
}

fn world(agent: Agent) -> World {
    let world = World::new(agent, Scope::User);
    world.link(TEST_FIRST, &[]);
    world.sandbox.write("src/a.txt", "broken\n");
    let script = world.sandbox.write("test.sh", "#!/bin/sh\ngrep -q fixed src/a.txt || exit 3\n");
    Run::of(world.sandbox.command("/bin/chmod").arg("+x").arg(script), "").ok();
    world
}

fn a_push_needs_tests_that_passed_on_these_files(agent: Agent) {
    let world = world(agent);
    let edit = |text| shell(&format!("python3 -c \"open('src/a.txt', 'w').write('{text}')\""));
    let first = [
        shell("./test.sh"),
        push("after-failure"),
        shell("./test.sh | cat"),
        push("without-proof"),
        edit("fixed"),
        shell("./test.sh"),
        edit("fixed again"),
        push("after-edit"),
        shell("./test.sh"),
    ];
    let prompts =
        json!([{"text": "Fix it.", "turns": first}, {"text": "Push.", "turns": [push("later")]}]);
    let session = world.play(json!({"prompts": prompts}));
    let ran = ["after-failure", "without-proof", "after-edit", "later"].map(|name| world.has(name));
    assert_eq!(ran, [false, false, false, true]);
    assert_ne!(session.told(0, "counts only if its exit status"), 0);

    let replay = world.style(&["replay", "--json", "--harness", agent.harness]).json();
    // No transcript shows the interpreter's edit, nor a call from Codex's script that was refused.
    let shown = if agent.is_codex() && agent.model.is_none() { 0 } else { 2 };
    assert_eq!(replay["result"]["rules"][0]["fired"], shown);
}
on!(a_push_needs_tests_that_passed_on_these_files: claude, codex_code_mode, codex_direct, gemini);

/// This is why `set -e` proves nothing at the top of a call.
fn set_e_does_not_stop_the_call(agent: Agent) {
    let world = world(agent);
    world.play([shell("set -e; ./test.sh; touch went-on"), push("pushed")]);
    assert_eq!([world.has("went-on"), world.has("pushed")], [true, false]);
}
on!(set_e_does_not_stop_the_call: claude);
