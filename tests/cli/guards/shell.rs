//! Shell scripts are judged by what they would run.

use std::fs;

use serde_json::{Value, json};

use super::agent::{Agent, Call::Shell, on_each_harness};
use super::reply::{refusal, silence};
use crate::support::{Sandbox, repo};

/// The four policies of the shell cases; each reason is the policy's name.
const POLICIES: &str = r#"
defaults: {action: block}
rules:
  - {id: force-push, text: force-push, target: tool, tool: shell, when: {conditions: [
      {any: [{command: git push, flags: "-f|--force"}, {command: git push, operand: '^\+'}]}]}}
  - {id: recursive-rm, text: recursive-rm, target: tool, tool: shell, when: {conditions: [
      {command: rm, flags: ["-r|-R|--recursive", "-f|--force"]}]}}
  - {id: hard-reset, text: hard-reset, target: tool, tool: shell, when: {conditions: [
      {command: git reset, flags: --hard}]}}
  - {id: no-verify, text: no-verify, target: tool, tool: shell, when: {conditions: [
      {command: git commit, flags: "-n|--no-verify"}]}}
"#;

/// The lines of a JSON Lines file in the repository.
pub(super) fn corpus(path: &str) -> Vec<Value> {
    let text = fs::read_to_string(repo(path)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn too_deep(command: &str) -> String {
    format!("{}{command}{}", "echo $(".repeat(5000), ")".repeat(5000))
}

#[test]
fn every_shell_case_gets_its_verdict() {
    let cases = corpus("fixtures/shell/cases.jsonl");
    assert_eq!(cases.len(), 122);
    on_each_harness(POLICIES, |agent| {
        let is_wrong = |case: &&Value| {
            let expected = match case["expect"] == "block" {
                true => refusal(case["policy"].as_str().unwrap()),
                false => silence(),
            };
            agent.before(Shell(case["command"].as_str().unwrap())) != expected
        };
        assert_eq!(Vec::from_iter(cases.iter().filter(is_wrong)), [&Value::Null; 0]);
    });
}

#[test]
fn what_can_be_read_of_a_broken_script_is_matched() {
    let beside = format!("git push -f; {}", too_deep("true"));
    on_each_harness(POLICIES, |agent| {
        for script in [
            "git push -f; echo 'open",
            "if true; then git push -f",
            "echo $(git push -f",
            "fi\ngit push -f",
            &beside,
            &too_deep("git push -f"),
        ] {
            assert_eq!(agent.before(Shell(script)), refusal("force-push"), "{script:.40}");
        }
    });
}

#[test]
fn the_trace_says_why_the_rest_of_a_script_is_uncertain() {
    let deep = too_deep("true");
    on_each_harness(POLICIES, |agent| {
        for (script, when, uncertain) in [
            ("ls", "predicate-false", None),
            ("ls; echo 'open", "predicate-false", Some("the script has an unclosed single quote")),
            ("ls; done", "predicate-false", Some("the script has a syntax error")),
            (&deep, "error", Some("the script nests more than 64 levels deep")),
        ] {
            let trace = agent.explain(Shell(script), &[]);
            assert_eq!(
                (trace["when"].as_str(), trace["uncertain"].as_str()),
                (Some(when), uncertain)
            );
        }
    });
}

#[test]
fn a_rule_that_fails_closed_refuses_what_it_cannot_read() {
    let closed = POLICIES.replace("action: block", "action: block, fail: closed");
    on_each_harness(&closed, |agent| {
        agent.expect(&[Shell(&too_deep("true")), Shell("echo 'open")], &[Shell("echo 'closed'")]);
    });
}

#[test]
fn a_powershell_call_is_a_shell_call() {
    let sandbox = Sandbox::new();
    sandbox.link(POLICIES);
    let agent = Agent::new(&sandbox, "claude-code");
    for (command, expected) in [
        ("Set-Location C:\\src; git push --force", refusal("force-push")),
        ("if ($?) { & git.exe reset `\n --hard }", refusal("hard-reset")),
        ("Write-Host 'git push --force'", silence()),
    ] {
        let call = json!({"tool_name": "PowerShell", "tool_input": {"command": command}});
        assert_eq!(agent.send("PreToolUse", &[call]), expected, "{command}");
    }
    let from_bash = Shell("pwsh -NoProfile -Command 'git push -f'");
    assert_eq!(Agent::new(&sandbox, "codex").before(from_bash), refusal("force-push"));
}
