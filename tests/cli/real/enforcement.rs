//! One package holds in either scope, wherever the agent works.

use std::fs;

use serde_json::json;

use super::agent::{Agent, code};
use super::world::{World, json_stream};
use crate::install::site::{Scope, use_plain_command};

pub(super) const RULES: &str = r"
rules:
  - id: guard
    target: tool
    tool: shell
    action: block
    when: {conditions: [{command: touch, operand: 'blocked$'}]}
    text: BLOCK-REASON
  - {id: hint, target: tool, tool: shell, text: INJECTED-TEXT}
  - {id: standing, target: system, text: SYSTEM-TEXT}
";

/// Plays a blocked command between two allowed ones, and checks every kind of rule.
fn assert_enforced(world: &World, agent: Agent, leave: bool) {
    let log = world.sandbox.root.join("native.log");
    let native = json!({"event": "PreToolUse", "command": format!("cat >> '{}'", log.display())});
    let hooks = json!([{"id": "audit", agent.harness: native}]);
    world.link(&format!("{RULES}native_hooks: {hooks}"), &[]);

    let names = ["first", "blocked", "last"];
    let commands = names.map(|name| format!("touch '{}'", world.start.join(name).display()));
    let session = world.play(match leave {
        true => agent.shell_in(&world.outside, &commands),
        false => commands.iter().map(|one| json!({"shell": one})).collect(),
    });

    assert_eq!(names.map(|name| world.has(name)), [true, false, true], "{}", session.output);
    // In code mode the reason is both thrown into the script and given as context.
    let reasons = 1 + usize::from(agent.is_codex() && agent.model.is_none());
    assert_eq!(session.count("BLOCK-REASON"), reasons);
    assert_eq!(session.count("INJECTED-TEXT"), 1);
    assert_eq!(session.counts("SYSTEM-TEXT")[0], 1);
    assert_eq!(session.count("SYSTEM-TEXT"), 1);

    let cwd = if leave { &world.outside } else { &world.start };
    let seen: Vec<_> = json_stream(&fs::read_to_string(log).unwrap())
        .iter()
        .map(|payload| json!([payload["cwd"], payload["tool_input"]["command"]]))
        .filter(|call| !call[1].as_str().unwrap().starts_with("cd "))
        .collect();
    assert_eq!(seen, commands.map(|command| json!([cwd, command])));
}

fn rules_hold_at_the_root(agent: Agent) {
    for scope in Scope::BOTH {
        assert_enforced(&World::new(agent, scope), agent, false);
    }
}
on!(rules_hold_at_the_root: claude, codex_code_mode, codex_direct);

fn rules_hold_when_started_in_a_subfolder(agent: Agent) {
    for scope in Scope::BOTH {
        let mut world = World::new(agent, scope);
        world.start.push("src/deep");
        fs::create_dir_all(&world.start).unwrap();
        assert_enforced(&world, agent, false);
    }
}
on!(rules_hold_when_started_in_a_subfolder: claude, codex_code_mode, codex_direct);

fn rules_hold_after_the_agent_leaves_the_repository(agent: Agent) {
    for scope in Scope::BOTH {
        assert_enforced(&World::new(agent, scope), agent, true);
    }
}
on!(rules_hold_after_the_agent_leaves_the_repository: claude, codex_code_mode, codex_direct);

fn rules_hold_through_the_plain_command(agent: Agent) {
    let mut world = World::new(agent, Scope::Project);
    use_plain_command(&mut world.sandbox);
    assert_enforced(&world, agent, true);
}
on!(rules_hold_through_the_plain_command: claude, codex_code_mode);

/// In a writable root that they shared, parallel runs would break each other's commands.
fn the_rig_gives_each_run_a_temp_directory_of_its_own(agent: Agent) {
    let world = World::new(agent, Scope::User);
    let commands = ["mktemp && touch own", "test -w /tmp && touch shared"];
    let session = world.play(commands.map(|command| json!({"shell": command})));
    assert_eq!(["own", "shared"].map(|name| world.has(name)), [true, false], "{}", session.output);
}
on!(the_rig_gives_each_run_a_temp_directory_of_its_own: codex_direct);

fn the_reason_arrives_when_the_script_swallows_the_refusal(agent: Agent) {
    let world = World::new(agent, Scope::User);
    world.link(RULES, &[]);
    let script = "try { await tools.exec_command({cmd: 'touch blocked'}); } catch {}";
    let session = world.play([code(script)]);
    assert!(!world.has("blocked"));
    assert_eq!(session.counts("BLOCK-REASON"), [0, 1]);
}
on!(the_reason_arrives_when_the_script_swallows_the_refusal: codex_code_mode);

const REPLACE: &str = "rules: [{id: persona, target: system, mode: replace, text: PERSONA-TEXT}]";

/// How often the model gets Codex's own instructions, and ours.
fn personas(world: &World) -> [usize; 2] {
    let session = world.play([json!({"say": "Hello."})]);
    ["You are Codex", "PERSONA-TEXT"].map(|text| session.count(text))
}

fn replace_takes_the_place_of_the_built_in_instructions(agent: Agent) {
    for scope in Scope::BOTH {
        let world = World::new(agent, scope);
        world.link(REPLACE, &["--allow-replace"]);
        assert_eq!(personas(&world), [0, 1], "{scope:?}");
        world.style(&["uninstall", "demo", "--yes"]);
        assert_eq!(personas(&world), [1, 0], "{scope:?}");
    }
}
on!(replace_takes_the_place_of_the_built_in_instructions: codex_code_mode);

/// The setting holds a relative name, which Codex must take from the folder of its `config.toml`.
fn the_replacement_is_found_from_a_subfolder(agent: Agent) {
    for scope in Scope::BOTH {
        let mut world = World::new(agent, scope);
        world.start.push("src/deep");
        fs::create_dir_all(&world.start).unwrap();
        world.link(REPLACE, &["--allow-replace"]);
        assert_eq!(personas(&world), [0, 1], "{scope:?}");
    }
}
on!(the_replacement_is_found_from_a_subfolder: codex_direct);
