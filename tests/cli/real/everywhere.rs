//! What must hold on every harness. `cargo test` runs the short scenario with `--ignored`, and
//! `scripts/check-harnesses` all of this.

use std::fs;

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;

const TOKEN: &str = concat!("gh", "p_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi");
const RULES: &str = r#"rules:
  - {id: shell, target: tool, tool: shell, action: block, text: NO-SHELL., when: {conditions: [{command: touch, operand: refused}]}}
  - {id: file, target: file, paths: 'locked*', action: block, text: NO-FILE.}
  - {id: mcp, target: mcp, mcp: demo/echo, action: block, text: NO-MCP.}
  - {id: guide, target: file, paths: '*.md', action: inject, text: GUIDE-ONCE.}
  - {id: standing, target: system, text: STANDING.}
  - id: history
    target: tool
    tool: shell
    action: block
    text: NOT-YET.
    when: {conditions: [{command: mkdir, operand: ^released}, {not: {earlier: {command: grep, passed: true}}}]}
  - {id: gate, target: event, event: stop, action: block, text: NOT-DONE., when: {conditions: [{fails: 'echo >> stops; test -e done'}]}}
  - {id: rewrite, target: tool, tool: shell, action: rewrite, rewrite: {command: touch}, when: {conditions: [{command: mkfifo}]}}
  - {id: format, target: file, paths: '*.py', action: run, run: 'echo tidy > "$STYLE_FILE"'}
"#;

fn shell(command: &str) -> Value {
    json!({"shell": command})
}

fn write(name: &str) -> Value {
    json!({"write": {"path": format!("{{project}}/{name}"), "content": "new\n"}})
}

fn read(name: &str) -> Value {
    json!({"read": format!("{{project}}/{name}")})
}

fn status_of(world: &World, harness: &str, rule: &str) -> Value {
    let plan = world.style(&["plan", "demo", "--harness", harness, "--json"]).json();
    let mut rows = plan["result"]["harnesses"][0]["rules"].as_array().unwrap().iter();
    rows.find(|row| row["id"] == rule).unwrap()["status"].clone()
}

fn every_kind_of_rule_holds(agent: Agent, scope: Scope) {
    let world = World::new(agent, scope);
    world.link(RULES, &[]);
    world.style(&["link", "builtin:secrets", "--harness", agent.harness, "--yes"]);
    world.sandbox.write("locked.txt", "old\n");
    world.sandbox.write("notes.txt", format!("NOTED {TOKEN}\n"));
    let session = world.play([
        shell("touch refused"),
        write("locked-new.txt"),
        read("locked.txt"),
        json!({"edit": {"path": "{project}/locked.txt", "old": "old", "new": "new"}}),
        shell("echo new > locked.txt"),
        json!({"mcp": "hello"}),
        write("a.md"),
        write("b.md"),
        shell("grep -q absent locked.txt"),
        shell("mkdir released-early"),
        shell("grep -q old locked.txt"),
        shell("mkdir released"),
        shell("mkfifo rewritten"),
        write("a.py"),
        shell("cat notes.txt"),
        json!({"say": "Finished."}),
        shell("touch done"),
    ]);
    let file = |name| fs::read_to_string(world.start.join(name)).unwrap_or_default();
    let made = ["refused", "locked-new.txt", "b.md", "released-early", "released", "done"];
    assert_eq!(made.map(|name| world.has(name)), [false, false, true, false, true, true]);
    assert_eq!(["locked.txt", "a.py", "stops"].map(file), ["old\n", "tidy\n", "\n\n"]);
    for text in ["NO-SHELL", "NO-FILE", "NO-MCP", "NOT-YET", "NOT-DONE", "NOTED [redacted]"] {
        assert_ne!(session.count(text), 0, "{text}");
    }
    assert_eq!(["GUIDE-ONCE.", "STANDING.", TOKEN].map(|text| session.count(text)), [1, 1, 0]);
    // Where a call cannot be rewritten, it is refused.
    let is_native = status_of(&world, agent.harness, "rewrite") != "degraded";
    assert_eq!(
        world.has("rewritten").then(|| world.start.join("rewritten").is_file()),
        is_native.then_some(true)
    );
}

fn in_a_project(agent: Agent) {
    every_kind_of_rule_holds(agent, Scope::Project);
}
on!(in_a_project: claude, codex_direct, copilot, gemini, opencode, pi, qwen);

/// `.ci/run` skips these.
mod slow {
    use super::*;

    fn in_user_scope(agent: Agent) {
        every_kind_of_rule_holds(agent, Scope::User);
    }
    on!(in_user_scope: claude, codex_direct, copilot, copilot_gpt, gemini, opencode, opencode_gpt, pi, qwen);
    on!(in_a_project: copilot_gpt, opencode_gpt);

    fn as_a_user_trusts_it_the_rules_hold_also_from_a_subfolder(agent: Agent) {
        let mut world = World::new(agent, Scope::Project);
        world.bypass_trust = false;
        world.link(RULES, &["--trust"]);
        world.sandbox.write("done", "");
        for folder in ["", "sub"] {
            world.start = world.sandbox.project.join(folder);
            fs::create_dir_all(&world.start).unwrap();
            let session = world.play([shell("touch refused"), shell("touch allowed")]);
            assert_eq!([world.has("refused"), world.has("allowed")], [false, true], "{folder}");
            assert_eq!(session.count("NO-SHELL."), 1);
        }
        world.style(&["doctor"]);
    }
    on!(as_a_user_trusts_it_the_rules_hold_also_from_a_subfolder: copilot, opencode, pi, qwen);

    fn guidance_arrives_and_a_gate_gives_up_at_its_limit(agent: Agent) {
        let world = World::new(agent, Scope::User);
        let rules = "rules:
  - {id: gate, target: event, event: stop, action: block, max_blocks: 2, text: NOT-DONE., when: {conditions: [{fails: 'false'}]}}
  - {id: hello, target: event, event: prompt.submitted, action: inject, repeat: every, text: ON-A-PROMPT.}
  - {id: failed, target: tool, tool: shell, at: after, action: inject, text: AFTER-FAILURE., when: {conditions: [{field: tool.output, op: contains, pattern: not found}]}}";
        world.link(rules, &[]);
        let session = world.play([shell("no-such-program"), shell("true")]);
        assert_eq!(["NOT-DONE.", "AFTER-FAILURE."].map(|text| session.count(text)), [2, 1]);
        assert_ne!(session.count("ON-A-PROMPT."), 0);
    }
    on!(guidance_arrives_and_a_gate_gives_up_at_its_limit: copilot, opencode, pi, qwen);

    /// `scripts/check-harnesses` builds it.
    fn the_example_codec_refuses_a_call(agent: Agent) {
        for scope in Scope::BOTH {
            let world = World::new(agent, scope);
            let codec = crate::support::repo("target/plugins/cline/cline.wasm");
            world.style(&["plugin", "add", codec.to_str().unwrap(), "--yes"]);
            world.link(RULES, &[]);
            let session =
                world.play([shell("touch refused"), write("locked.txt"), shell("touch done")]);
            assert_eq!(
                ["refused", "locked.txt", "done"].map(|name| world.has(name)),
                [false, false, true]
            );
            assert_eq!(["NO-SHELL.", "NO-FILE."].map(|text| session.count(text)), [1, 1]);
        }
    }
    on!(the_example_codec_refuses_a_call: cline);

    fn with_fail_closed_a_broken_home_refuses_calls(agent: Agent) {
        let world = World::new(agent, Scope::User);
        world.link(RULES, &["--fail-closed"]);
        fs::remove_dir_all(&world.sandbox.style_home).unwrap();
        world.play([shell("touch unchecked")]);
        assert!(!world.has("unchecked"));
    }
    on!(with_fail_closed_a_broken_home_refuses_calls: copilot, opencode, pi, qwen);
}

fn claude_codes_wiring_is_judged_once_by_its_own_codec(agent: Agent) {
    let world = World::new(agent, Scope::Project);
    world.sandbox.package(RULES);
    world.style(&["link", "demo", "--harness", "claude-code", "--yes"]);
    let finished = json!({"say": "Finished."});
    let session = world.play([write("locked.txt"), write("a.md"), finished, shell("touch done")]);
    assert_eq!([world.has("locked.txt"), world.has("done")], [false, true]);
    assert_eq!(fs::read_to_string(world.start.join("stops")).unwrap(), "\n\n");
    assert_eq!(session.count("GUIDE-ONCE."), 1);
}
on!(claude_codes_wiring_is_judged_once_by_its_own_codec: copilot_gpt);
