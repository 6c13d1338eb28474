//! The built-in packs stop what they name, and let everyday work pass.

use super::agent::Call::{Read, Shell, Write};
use super::agent::{Agent, each_agent, linked};
use super::shell::corpus;
use crate::proof::assert_proven;
use crate::support::Sandbox;

const PACKS: [&str; 4] = [
    "builtin:git-safety",
    "builtin:destructive-commands",
    "builtin:secrets",
    "builtin:self-protect",
];

/// Files that a pack guards, so that globs and directory walks have something to find.
const PROJECT_FILES: &str = ".git/HEAD .env .env.local .env.example .style/project.yaml \
    .claude/settings.json .codex/hooks.json certs/server.key src/main.rs node_modules/a/.env \
    node_modules/a/.git/HEAD build/app.js";

#[track_caller]
pub(super) fn assert_no_warnings(sandbox: &Sandbox, source: &str) {
    let validate = sandbox.style(&["validate", source, "--json"]);
    let plan = sandbox.style(&["plan", source, "--harness", "claude,codex", "--json"]);
    assert_eq!([validate.ok().codes(), plan.ok().codes()].concat(), [""; 0], "{source}");
}

#[track_caller]
fn assert_sound(name: &str) {
    let source = format!("builtin:{name}");
    assert_no_warnings(&Sandbox::new(), &source);
    for rule in assert_proven(&source, &["--variants"])["rules"].as_array().unwrap() {
        let cases = rule["cases"].as_array().unwrap();
        let has =
            |side| cases.iter().any(|case| case["expect"] == side && case["variant"].is_null());
        assert!(has("fires") && has("quiet"), "{} lacks cases on one side", rule["id"]);
    }
}

#[test]
fn git_safety_holds_on_both_sides_of_every_rule() {
    assert_sound("git-safety");
}

#[test]
fn destructive_commands_holds_on_both_sides_of_every_rule() {
    assert_sound("destructive-commands");
}

#[test]
fn secrets_holds_on_both_sides_of_every_rule() {
    assert_sound("secrets");
}

#[test]
fn self_protect_holds_on_both_sides_of_every_rule() {
    assert_sound("self-protect");
}

#[test]
fn all_packs_together_pass_every_everyday_command() {
    let cases = corpus("fixtures/commands/everyday.jsonl");
    let commands =
        Vec::from_iter(cases.iter().map(|case| Shell(case["command"].as_str().unwrap())));
    assert!(commands.len() >= 350);
    each_agent(&linked(&PACKS), |agent| {
        for path in PROJECT_FILES.split_whitespace() {
            agent.put(path, "x\n");
        }
        agent.expect(&[], &commands);
    });
}

#[test]
fn self_protect_follows_the_homes_wherever_they_are() {
    let sandbox = linked(&["builtin:self-protect"]);
    let overrides = format!("{}/overrides.yaml", sandbox.style_home.display());
    let settings = format!("{}/settings.json", sandbox.claude_dir.display());
    let remove_home = format!("rm -r '{}'", sandbox.style_home.display());
    let remove_hooks = format!("cd '{}' && rm *.json", sandbox.codex_dir.display());
    each_agent(&sandbox, |agent| {
        agent.expect(
            &[
                Write(&overrides, "{}"),
                Write(&settings, "{}"),
                Shell(&remove_home),
                Shell(&remove_hooks),
                Shell("echo {} > \"$CODEX_HOME/hooks.json\""),
                Shell("rm -r \"$STYLE_HOME\""),
            ],
            &[Read(&overrides), Read(&settings)],
        );
    });
}

#[test]
fn deleting_the_project_by_its_own_name_is_refused() {
    let sandbox = linked(&["builtin:destructive-commands"]);
    let mut agent = Agent::new(&sandbox, "claude-code");
    agent.enter("src");
    let remove = |path| format!("rm -rf '{}{path}'", agent.project.display());
    agent.expect(&[Shell(&remove(""))], &[Shell(&remove("/build"))]);
}
