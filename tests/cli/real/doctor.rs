//! What `doctor` says is what the real harnesses do.

use std::fs;

use serde_json::json;

use super::agent::Agent;
use super::world::World;
use crate::install::site::{GUARD, Scope, assert_contains, errors, read};

fn is_enforced(world: &World) -> bool {
    world.play([json!({"shell": "touch ran"})]);
    fs::remove_file(world.start.join("ran")).is_err()
}

fn doctor_follows_the_trust_of_codex(agent: Agent) {
    for scope in Scope::BOTH {
        let mut world = World::new(agent, scope);
        world.bypass_trust = false;
        world.link(GUARD, &["--trust"]);
        assert_eq!(errors(&world.style(&["doctor", "--json"])), [""; 0]);

        // Trust is on record, but not for these hooks: only Codex can tell.
        let config = world.sandbox.codex_dir.join("config.toml");
        world.sandbox.write(&config, read(&config).replace("sha256:", "sha256:0"));
        let doctor = world.attempt(&["doctor", "--json"]).exits(1);
        assert_eq!(errors(&doctor), ["hooks-untrusted"]);
        assert_contains(&doctor.stdout, "`style sync --trust`");
        assert!(!is_enforced(&world));

        world.style(&["sync", "--trust", "--yes"]);
        assert_contains(&world.style(&["doctor"]).stdout, "no recent call");
        assert!(is_enforced(&world));
        assert_contains(&world.style(&["doctor"]).stdout, "last called");
        let stats = world.style(&["stats", "--json"]).json();
        assert_eq!(stats["result"]["total"]["blocked"], 1);
    }
}
on!(doctor_follows_the_trust_of_codex: codex_direct);
