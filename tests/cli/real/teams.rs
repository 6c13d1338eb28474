//! Failing closed, and checkouts in which a harness loads no project hooks.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::agent::Agent;
use super::enforcement::RULES;
use super::world::{Session, World};
use crate::install::site::{Scope, errors, read, use_plain_command};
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

/// With trust left to `--trust`.
fn project_of(agent: Agent) -> World {
    let mut world = plain(agent, Scope::Project);
    world.bypass_trust = !agent.is_codex();
    world
}

const COUNTED: &str = "  - {id: count, target: tool, tool: shell, at: before, text: A., when: {conditions: [{fails: 'echo >> judged'}]}}
  - {id: frozen, target: file, paths: [db/migrations/], action: block, text: FROZEN}
";

/// One call is allowed and judged once; one is refused; and one that reaches `other` is too.
#[track_caller]
fn assert_judged_once(world: &World, root: &Path, other: &Path) {
    let frozen = other.join("db/migrations/1.sql");
    fs::create_dir_all(other.join("db/migrations")).unwrap();
    let session = touch(world, &["allowed", "blocked", &format!("'{}'", frozen.display())]);
    assert_eq!([world.has("allowed"), world.has("blocked"), frozen.exists()], [true, false, false]);
    assert_eq!(read(root.join("judged")).len(), 3);
    assert_ne!(session.count("FROZEN"), 0);
    assert_eq!(
        errors(&world.attempt(&["doctor", "--json"]))
            .iter()
            .filter(|code| *code == "session-unguarded")
            .count(),
        0
    );
}

fn each_call_is_judged_once_where_both_entries_load_and_in_a_subfolder_of_a_clone(agent: Agent) {
    let mut world = project_of(agent);
    world.link(&format!("{RULES}{COUNTED}"), &["--trust"]);
    git(&world, &["add", "."]);
    git(&world, &["commit", "-m", "Add the rules"]);
    git(&world, &["worktree", "add", "--detach", ".claude/worktrees/inner"]);
    git(&world, &["clone", ".", "../clone"]);
    let (main, clone) = (world.sandbox.project.clone(), world.sandbox.root.join("clone"));
    assert_judged_once(&world, &main, &main.join(".claude/worktrees/inner"));
    world.start = clone.join("demo");
    assert_judged_once(&world, &clone, &main);
}
on!(each_call_is_judged_once_where_both_entries_load_and_in_a_subfolder_of_a_clone: claude, codex_direct, gemini);

fn rules_hold_with_their_wiring_uncommitted_or_stashed(agent: Agent) {
    let mut world = project_of(agent);
    git(&world, &["commit", "--allow-empty", "-m", "Start"]);
    world.link(&format!("{RULES}{COUNTED}"), &["--trust"]);
    git(&world, &["worktree", "add", "--detach", "../worktree"]);
    git(&world, &["stash", "--all"]);
    let (main, worktree) = (world.sandbox.project.clone(), world.sandbox.root.join("worktree"));
    assert_judged_once(&world, &main, &worktree);
    world.start = worktree.clone();
    assert_judged_once(&world, &worktree, &main);
}
on!(rules_hold_with_their_wiring_uncommitted_or_stashed: codex_direct);

fn failing_closed_knows_its_project_whatever_the_path(agent: Agent) {
    let mut world = project_of(agent);
    let [own, other] = ["a [b] (c)", "d (e) [f]"].map(|name| world.sandbox.root.join(name));
    fs::rename(&world.sandbox.project, &own).unwrap();
    fs::create_dir(&other).unwrap();
    world.sandbox.project = own.clone();
    world.link(RULES, &["--fail-closed"]);
    fs::remove_file(world.sandbox.bin.join("style")).unwrap();
    for (dir, is_refused) in [(own, true), (other, false)] {
        world.start = dir;
        let session = touch(&world, &["made"]);
        assert_eq!([!world.has("made"), session.count(REPAIR) > 0], [is_refused; 2]);
    }
}
on!(failing_closed_knows_its_project_whatever_the_path: gemini);
