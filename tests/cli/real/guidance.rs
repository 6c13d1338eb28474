//! What rules say reaches the real model, in time, and nothing else comes with it.

use serde_json::json;

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;

const RULES: &str = "rules:
  - {id: wait, target: file, paths: '*.new', action: interrupt, text: WAIT-TEXT}
  - {id: private, target: file, paths: [private.txt, '~/.netrc'], access: [read, write], action: block, text: No.}
  - {id: missing, target: tool, tool: shell, text: MISSING-TEXT, when: {conditions: [{field: tool.output, op: contains, pattern: command not found}]}}
  - {id: words, target: assistant, action: interrupt, text: No., when: {conditions: [{field: assistant.text, op: contains, pattern: shortcut}]}}
  - {id: import, target: system, text: 'Never read @../../notes.txt here.'}
  - {id: comment, target: system, text: '<!-- TODO --> marks work.'}
";

fn world(agent: Agent, rules: &str) -> World {
    let world = World::new(agent, Scope::Project);
    world.link(rules, &[]);
    world
}

fn the_model_hears_of_interrupts_and_failures(agent: Agent) {
    let world = world(agent, RULES);
    world.sandbox.write("notes.txt", "FILE-TEXT");
    world.sandbox.write(world.sandbox.home.join(".netrc"), "FILE-TEXT");
    let by_another_name = match agent.harness {
        "claude-code" => {
            let input = json!({"pattern": "FILE", "path": "~/.netrc", "output_mode": "content"});
            json!({"tool": {"name": "Grep", "input": input}})
        }
        "gemini-cli" => json!({"write": {"path": "private%2Etxt", "content": "x"}}),
        _ => json!({"shell": "touch private.txt"}),
    };
    let session = world.play([
        json!([{"shell": "touch a.new"}, {"shell": "touch b.new"}, {"shell": "touch c.new"}]),
        json!({"shell": "touch d.new; no-such-program"}),
        by_another_name,
        json!([{"say": "A shortcut."}, {"shell": "touch e"}, {"shell": "touch f"}]),
        json!({"shell": "touch g"}),
    ]);
    let made = ["a.new", "b.new", "c.new", "d.new", "private.txt"].map(|name| world.has(name));
    assert_eq!(made, [false, false, false, true, false]);
    assert_eq!(session.counts("MISSING-TEXT"), [0, 0, 1, 1, 1, 1]);
    assert_eq!(["e", "f", "g"].map(|name| world.has(name)), [false, false, true]);
    assert_eq!(session.count("FILE-TEXT"), 0);
    if agent.harness == "claude-code" {
        assert_eq!(session.count("Grep hook error: No."), 1);
        assert_eq!(session.count("Never read @../../notes.txt here."), 1);
        assert_eq!(session.count("<!-- TODO --> marks work."), 1);
    }
}
on!(the_model_hears_of_interrupts_and_failures: claude, codex_code_mode, codex_direct, gemini);

fn a_refused_prompt_is_not_printed_and_a_tasks_end_is_not_refused(agent: Agent) {
    let on_secrets = "{field: prompt, op: regex, pattern: 'SECRET|task-id'}";
    let rule = "id: a, target: event, event: prompt.submitted, action: block, text: NO-SECRETS";
    let world = world(agent, &format!("rules: [{{{rule}, when: {{conditions: [{on_secrets}]}}}}]"));
    let background = json!({"command": "true", "run_in_background": true});
    let turns = json!([{"tool": {"name": "Bash", "input": background}}, {"shell": "sleep 1"}]);
    let prompts = json!([{"text": "A SECRET-1", "turns": []}, {"text": "Go.", "turns": turns}]);
    let session = world.play(json!({"prompts": prompts}));
    assert!(session.output.contains("NO-SECRETS") && !session.output.contains("SECRET-1"));
    assert_eq!([session.count("<task-id>"), session.count("SECRET-1")], [1, 0]);
}
on!(a_refused_prompt_is_not_printed_and_a_tasks_end_is_not_refused: claude);

fn a_skill_rule_fires_on_its_name_and_on_its_file(agent: Agent) {
    let world = world(
        agent,
        "rules: [{id: a, target: skill, skill: deploy, repeat: every, text: SKILL-TEXT}]",
    );
    let skill = "---\nname: deploy\ndescription: Ships.\n---\nSKILL-BODY\n";
    let file = world.sandbox.write(".agents/skills/ship/SKILL.md", skill);
    let session =
        world.play(json!({"prompts": [{"text": "Use $deploy.", "turns": [{"read": file}]}]}));
    assert_eq!([session.counts("SKILL-BODY"), session.counts("SKILL-TEXT")], [[1, 2]; 2]);
}
on!(a_skill_rule_fires_on_its_name_and_on_its_file: codex_direct);
