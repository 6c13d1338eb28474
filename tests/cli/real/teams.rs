//! Failing closed, worktrees and moved projects.

use std::fs;

use serde_json::json;

use super::agent::Agent;
use super::enforcement::RULES;
use super::world::{Session, World};
use crate::install::site::{Scope, use_plain_command};
use crate::support::Run;

const REPAIR: &str = "was installed with --fail-closed";

fn plain(agent: Agent, scope: Scope) -> World {
    let mut world = World::new(agent, scope);
    use_plain_command(&mut world.sandbox);
    world
}

fn touch(world: &World, names: &[&str]) -> Session {
    world.play(Vec::from_iter(names.iter().map(|name| json!({"shell": format!("touch {name}")}))))
}

#[track_caller]
fn assert_enforced(world: &World) {
    touch(world, &["allowed", "blocked"]);
    assert_eq!([world.has("allowed"), world.has("blocked")], [true, false]);
}

/// That the session ends at all shows that the prompt and the stop went through.
fn a_broken_runtime_refuses_tool_calls_and_says_how_to_repair_it(agent: Agent) {
    for scope in Scope::BOTH {
        let mut world = plain(agent, scope);
        world.bypass_trust = !agent.is_codex();
        world.link(RULES, &["--fail-closed", "--trust"]);
        assert_enforced(&world);
        let assert_refused = || {
            let session = touch(&world, &["refused"]);
            assert!(!world.has("refused"), "{scope:?}");
            assert_ne!(session.count(REPAIR), 0, "{scope:?}");
        };
        let scopes = world.sandbox.style_home.join("scopes");
        for path in world.sandbox.files_under(&scopes).keys() {
            world.sandbox.write(scopes.join(path), "damaged");
        }
        assert_refused();
        fs::remove_file(world.sandbox.bin.join("style")).unwrap();
        assert_refused();
    }
}
on!(a_broken_runtime_refuses_tool_calls_and_says_how_to_repair_it: claude, codex_direct);

fn git(world: &World, args: &[&str]) {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    Run::of(world.sandbox.command("git").args(identity).args(args), "").ok();
}

fn rules_hold_in_a_worktree(agent: Agent) {
    let mut world = plain(agent, Scope::Project);
    world.bypass_trust = !agent.is_codex();
    world.link(RULES, &["--trust"]);
    git(&world, &["add", "."]);
    git(&world, &["commit", "-m", "Add the rules"]);
    git(&world, &["worktree", "add", "--detach", "../worktree"]);
    world.start = world.sandbox.root.join("worktree");
    assert_enforced(&world);
}
on!(rules_hold_in_a_worktree: claude, codex_direct);

fn a_moved_project_is_enforced_after_one_sync(agent: Agent) {
    let mut world = plain(agent, Scope::Project);
    world.bypass_trust = false;
    world.link(RULES, &["--trust"]);
    world.start = world.sandbox.root.join("moved");
    fs::rename(&world.sandbox.project, &world.start).unwrap();
    world.sandbox.project = world.start.clone();
    world.style(&["sync", "--trust", "--yes"]);
    assert_enforced(&world);
}
on!(a_moved_project_is_enforced_after_one_sync: codex_direct);
