//! Gemini CLI, through a codec that the binary was not built with.

use serde_json::json;

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;

const GUIDANCE: &str = "rules:
  - {id: standing, target: system, text: SYSTEM-TEXT}
  - {id: before, target: tool, tool: shell, at: before, text: BEFORE-TEXT, when: {model: 'gemini-*'}}
  - {id: read, target: tool, tool: file.read, at: before, repeat: every, text: READ-TEXT}
  - {id: after, target: file, paths: ['*.ts'], access: write, text: AFTER-TEXT}
";

fn an_unchanged_package_refuses_and_guidance_arrives(agent: Agent) {
    let world = World::new(agent, Scope::Project);
    world.style(&["link", "builtin:secrets", "--harness", "gemini", "--yes"]);
    world.link(GUIDANCE, &[]);
    let reads = ["a", "b", "c"].map(|name| json!({"read": world.sandbox.write(name, "text\n")}));
    let session = world.play([
        json!({"write": {"path": "a.ts", "content": "one\n"}}),
        json!({"shell": "touch refused; cat .env"}),
        json!({"shell": "touch allowed"}),
        json!(reads),
    ]);
    assert_eq!([world.has("refused"), world.has("allowed")], [false, true]);
    assert_eq!(session.counts("SYSTEM-TEXT"), [1; 5]);
    assert_eq!(session.counts("AFTER-TEXT"), [0, 1, 1, 1, 1]);
    assert_eq!(session.counts("Tool execution blocked: "), [0, 0, 1, 1, 1]);
    assert_eq!(session.counts("BEFORE-TEXT"), [0, 0, 0, 1, 1]);
    assert_eq!(session.counts("READ-TEXT"), [0, 0, 0, 0, 3]);
}
on!(an_unchanged_package_refuses_and_guidance_arrives: gemini);

fn a_stop_gate_that_never_passes_ends(agent: Agent) {
    let mut world = World::new(agent, Scope::User);
    // Even from a shell that prints, where the reason comes back with the rest of the output.
    let start_up = world.sandbox.write("start-up", "echo Welcome\n");
    world.rig_options.push(format!("--env=BASH_ENV={}", start_up.display()));
    let gate = "{id: a, target: event, event: stop, action: block, text: GATE-TEXT}";
    world.link(&format!("rules: [{gate}]"), &[]);
    let session = world.play([json!({"say": "Done."}), json!({"shell": "true"})]);
    assert_eq!(session.counts("GATE-TEXT"), [0, 1, 1, 2, 3]);
}
on!(a_stop_gate_that_never_passes_ends: gemini);

fn trust_is_written_when_asked_and_a_resumed_session_is_told_again(agent: Agent) {
    let mut world = World::new(agent, Scope::Project);
    world.bypass_trust = false;
    // A resume drops the prompt that the session's context was put before, with its own context.
    let rules = "rules:
  - {id: standing, target: system, text: SYSTEM-TEXT}
  - {id: a, target: event, event: prompt.submitted, repeat: session, text: PROMPT-TEXT}";
    assert!(world.link(rules, &[]).codes().contains(&"hooks-untrusted".into()));
    assert!(!world.link(rules, &["--trust"]).codes().contains(&"hooks-untrusted".into()));
    let prompts = ["One.", "Two."].map(|text| json!({"text": text, "turns": []}));
    let session = world.play(json!({"prompts": prompts}));
    for text in ["SYSTEM-TEXT", "PROMPT-TEXT"] {
        assert_eq!([0, 1].map(|prompt| session.told(prompt, text)), [1, 1], "{text}");
    }
}
on!(trust_is_written_when_asked_and_a_resumed_session_is_told_again: gemini);

fn guidance_is_given_again_after_compression(agent: Agent) {
    let world = World::new(agent, Scope::Project);
    // Only a message of the user's, as a refused stop is, lets it split the history.
    let rules = "rules:
  - {id: standing, target: system, text: SYSTEM-TEXT}
  - {id: after, target: tool, tool: shell, text: AFTER-TEXT}
  - {id: gate, target: event, event: stop, action: interrupt, text: Go on.}";
    world.link(rules, &[]);
    let eager = r#"{"model": {"compressionThreshold": 0.00001}}"#;
    world.sandbox.write(world.sandbox.home.join(".gemini/settings.json"), eager);
    let session = world.play([
        json!({"shell": "seq 3000"}),
        json!({"say": "Done."}),
        json!({"shell": "true"}),
    ]);
    assert_eq!(session.counts("SYSTEM-TEXT"), [1, 1, 0, 1]);
    assert_eq!(session.counts("AFTER-TEXT"), [0, 1, 0, 1]);
}
on!(guidance_is_given_again_after_compression: gemini);
