//! The built-in packs stop what they name, and let everyday work pass.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::agent::Call::{Read, Shell, Write};
use super::agent::{Agent, each_agent, linked};
use super::shell::corpus;
use crate::proof::assert_proven;
use crate::support::{Sandbox, repo};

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

/// `{{20:alnum}}` stands for that many characters of a made-up credential.
fn with_credentials(template: &str) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (kind, rest) = piece.split_once("}}").unwrap();
        let (count, kind) = kind.split_once(':').unwrap();
        text.extend((0..count.parse().unwrap()).map(|_: u32| match kind {
            "alnum" => random.alphanumeric(),
            "upper" => random.uppercase(),
            "hex" => random.digit(16),
            _ => random.digit(10),
        }));
        text.push_str(rest);
    }
    text
}

#[test]
fn commands_that_are_easy_to_misjudge_get_their_verdict() {
    let cases = [
        corpus("fixtures/commands/misjudged.jsonl"),
        corpus("fixtures/commands/near-misses.jsonl"),
    ];
    let sandbox = linked(&PACKS);
    let home = sandbox.home.to_str().unwrap();
    let is_wrong = |case: &&Value| {
        // A new session each time, since some rules refuse only once.
        let agent = Agent::new(&sandbox, "claude-code");
        for path in [
            ".env",
            ".git/HEAD",
            ".git/hooks/pre-commit",
            ".claude/settings.json",
            "src/a",
            "build/a",
        ] {
            agent.put(path, "{}");
        }
        let command = with_credentials(case["command"].as_str().unwrap());
        let project = format!("'{}'", agent.project.display());
        let command = command.replace("/home/dev/project", &project).replace("/home/dev", home);
        agent.before(Shell(&command)).refusal.is_some() != (case["want"] == "stop")
    };
    assert_eq!(Vec::from_iter(cases.iter().flatten().filter(is_wrong)), [&Value::Null; 0]);
}

#[test]
fn a_token_of_each_issuer_is_refused_and_its_placeholder_is_not() {
    let table = fs::read_to_string(repo("fixtures/commands/tokens.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().map(|row| row.split_once('\t').unwrap()));
    assert!(BTreeSet::from_iter(rows.iter().map(|(issuer, _)| issuer)).len() >= 60);
    let sandbox = linked(&["builtin:secrets"]);
    let agent = Agent::new(&sandbox, "claude-code");
    for (_, format) in rows {
        let placeholder = format.replace("{{", &"x".repeat(40)).replace("}}", "");
        let line = |token: &str| format!("key = \"{token}\"");
        agent.expect(
            &[Write("a.py", &line(&with_credentials(format)))],
            &[Write("a.py", &line(&placeholder))],
        );
    }
}

#[test]
fn a_search_tool_that_names_a_secret_is_refused() {
    let sandbox = linked(&["builtin:secrets"]);
    let agent = Agent::new(&sandbox, "claude-code");
    for (glob, is_refused) in
        [(".env*", true), ("**/*.{ts,pem}", true), ("*.ts", false), ("!.env", false)]
    {
        let call = json!({"tool_name": "Grep", "tool_input": {"pattern": "KEY", "glob": glob}});
        assert_eq!(agent.send("PreToolUse", &[call]).refusal.is_some(), is_refused, "{glob}");
    }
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
