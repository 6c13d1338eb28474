//! Codex runs a hook only once the user has trusted it.

use std::fs;

use serde_json::json;

use super::agent::Agent;
use super::enforcement::RULES;
use super::world::World;
use crate::install::site::{Scope, assert_contains, own_group, read};

/// A world with no bypass, and an untrusted hook of the user's that would make `own-hook-ran`.
fn untrusting(agent: Agent, scope: Scope) -> World {
    let mut world = World::new(agent, scope);
    world.bypass_trust = false;
    let file = &scope.hook_files(&world.sandbox, "codex")[0];
    let command = format!("touch '{}'", world.start.join("own-hook-ran").display());
    let hooks = json!({"hooks": {"PreToolUse": [own_group(&command)]}});
    world.sandbox.write(file, hooks.to_string());
    world
}

/// Whether Codex ran our hooks. It must not have run the user's.
#[track_caller]
fn is_enforced(world: &World) -> bool {
    let session = world.play([json!({"shell": "touch blocked"})]);
    assert!(!world.has("own-hook-ran"));
    let ran = fs::remove_file(world.start.join("blocked")).is_ok();
    assert_eq!(session.count("BLOCK-REASON") == 0, ran);
    assert_eq!(session.count("SYSTEM-TEXT") == 0, ran);
    // Codex reports a hook entry that it dislikes as an item of this type.
    let complaint = r#""type":"error""#;
    assert!(!session.output.contains(complaint), "{}", session.output);
    !ran
}

fn link_says_how_to_trust_and_sync_trust_does_it(agent: Agent) {
    for scope in Scope::BOTH {
        let world = untrusting(agent, scope);
        let link = world.link(RULES, &[]).json();
        let mut diagnostics = link["diagnostics"].as_array().unwrap().iter();
        let advice = diagnostics.find(|one| one["code"] == "hooks-untrusted");
        let advice = advice.unwrap()["message"].as_str().unwrap();
        assert!(advice.contains("/hooks") && advice.contains("`style sync --trust`"));
        assert!(!is_enforced(&world), "{scope:?}");

        let sync = world.style(&["sync", "--trust", "--yes"]);
        assert_contains(&sync.stdout, "Trusted: these hooks");
        assert!(is_enforced(&world), "{scope:?}");
    }
}
on!(link_says_how_to_trust_and_sync_trust_does_it: codex_code_mode);

fn link_trust_lasts_through_rule_edits(agent: Agent) {
    for scope in Scope::BOTH {
        let world = untrusting(agent, scope);
        let first = "rules: [{id: a, target: event, event: prompt.submitted, text: A.}]";
        let link = world.link(first, &["--trust"]);
        assert!(!link.codes().contains(&"hooks-untrusted".into()), "{link:#?}");

        world.sandbox.package(RULES);
        let sync = world.style(&["sync", "--yes", "--json"]);
        assert!(!sync.codes().contains(&"hooks-untrusted".into()), "{sync:#?}");
        assert!(is_enforced(&world), "{scope:?}");
    }
}
on!(link_trust_lasts_through_rule_edits: codex_direct);

fn a_new_native_hook_needs_trust_of_its_own(agent: Agent) {
    let world = untrusting(agent, Scope::User);
    world.link(RULES, &["--trust"]);
    let hooks = "native_hooks: [{id: audit, codex: {event: Stop, command: 'true'}}]";
    world.sandbox.package(&format!("{RULES}{hooks}"));
    let sync = world.style(&["sync", "--yes", "--json"]);
    assert!(sync.codes().contains(&"hooks-untrusted".into()), "{sync:#?}");
    assert!(is_enforced(&world));
}
on!(a_new_native_hook_needs_trust_of_its_own: codex_direct);

fn a_project_marked_untrusted_stays_so(agent: Agent) {
    let world = untrusting(agent, Scope::Project);
    let sandbox = &world.sandbox;
    let refusal = format!("[projects.{}]\ntrust_level = \"untrusted\"\n", json!(sandbox.project));
    let config = sandbox.write(sandbox.codex_dir.join("config.toml"), &refusal);
    world.link(RULES, &[]);

    // The refusal must come before Codex is asked, so none is on this `PATH`.
    let sync = sandbox.style(&["sync", "--trust", "--yes"]).exits(1);
    assert_contains(&sync.stderr, "you have marked this project as untrusted");
    assert_eq!(read(config), refusal);
    let session = world.play([json!({"say": "Hello."})]);
    assert_eq!(session.count("SYSTEM-TEXT"), 0);
}
on!(a_project_marked_untrusted_stays_so: codex_direct);
