//! `except`, overrides of a whole package, `cite` and `style show`.

use std::os::unix::fs::symlink;

use super::agent::Call::{Read, Shell};
use super::agent::{Agent, each_agent, linked};
use super::scopes::{TwoScopes, rule, rules};
use crate::support::{Run, Sandbox};

fn with_overrides(packs: &[&str], overrides: &str) -> (Sandbox, Run) {
    let sandbox = linked(packs);
    sandbox.write(sandbox.style_home.join("overrides.yaml"), overrides);
    let run = sandbox.style(&["sync", "--yes", "--json"]);
    (sandbox, run)
}

#[test]
fn an_exception_lets_off_only_what_it_names() {
    let (sandbox, run) = with_overrides(
        &["builtin:secrets", "builtin:git-safety"],
        "secrets/read-env-file: {except: {paths: [.env.test]}}\nsecrets/read-private-key: {except: {command: keycheck}}\n\
         git-safety/hard-reset: {except: {operand: '^origin/'}}",
    );
    run.ok();
    each_agent(&sandbox, |agent| {
        agent.put("a/.env", "KEY=1");
        symlink(".env", agent.project.join("a/.env.test")).unwrap();
        agent.expect(
            &[
                Read(".env"),
                Read("a/.env.test"),
                Shell("cat .env.test .env"),
                Shell("cp .env .env.test"),
                Shell("git reset --hard"),
                Shell("git reset --hard origin/main && git reset --hard HEAD~"),
                Shell("keycheck a.key; cat a.key"),
            ],
            &[
                Read(".env.test"),
                Read("src/main.rs"),
                Shell("git reset --hard origin/main"),
                Shell("cd certs && keycheck a.key"),
            ],
        );
    });
    let shown = sandbox.style(&["show", "git-safety/hard-reset"]).ok().stdout;
    for part in [
        "# Source: git-safety 1.2.0, builtin:git-safety",
        "# Overridden: except {operand: '^origin/'}",
        "\nid: hard-reset\n",
        "\naction: block\n",
    ] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
    assert_eq!(
        sandbox.style(&["show", "secrets", "--json"]).ok().json()["result"]["rules"]
            .as_array()
            .unwrap()
            .len(),
        6
    );
    assert_eq!(sandbox.style(&["show", "secret", "--json"]).codes(), ["unknown-rule"]);
}

#[test]
fn an_override_that_would_not_do_what_it_says_is_an_error() {
    for (overrides, advice) in [
        ("secrets/read-env-file: {paths: ['!.env.test']}", "except: {paths: ['.env.test']}"),
        ("git-safety/hard-reset: {except: {paths: a}}", "not about files"),
        ("git-safety/hard-reset: {except: {operands: a}}", "operand"),
    ] {
        let (sandbox, run) = with_overrides(&["builtin:secrets", "builtin:git-safety"], overrides);
        assert!(run.code != 0 && run.stdout.contains(advice), "{run:?}");
        Agent::new(&sandbox, "claude-code")
            .expect(&[Read(".env.test"), Shell("git reset --hard")], &[Read("a.rs")]);
    }
}

#[test]
fn an_override_of_a_package_is_for_each_rule_that_it_suits() {
    let (sandbox, run) = with_overrides(
        &["builtin:secrets"],
        "secrets/*: {action: ask, except: {paths: fixtures/}}\nsecrets/read-private-key: {action: block}",
    );
    run.ok();
    let agent = Agent::new(&sandbox, "claude-code");
    assert!(agent.before(Read(".env")).question.unwrap().ends_with(" Rule: secrets/read-env-file"));
    agent.expect(&[Read("a.key")], &[Read("fixtures/a.key"), Read("fixtures/.env")]);
    assert!(
        sandbox
            .style(&["show", "secrets/redact-output"])
            .ok()
            .stdout
            .contains("\naction: redact\n")
    );
}

#[test]
fn a_projects_exception_to_the_users_rule_holds_there_once_approved() {
    let sandbox = Sandbox::new();
    let of_user = rules(&[rule("no", "block", "{command: make}", "text: No."), "  - {id: env, target: file, access: read, paths: '//**/.env*', action: block, text: No.}\n".into()]);
    let scopes = TwoScopes::new(
        &sandbox,
        &of_user,
        &rules(&[rule("other", "block", "{command: rm}", "text: No.")]),
    );
    scopes.style(&["sync", "--yes"]).ok();
    scopes.add_overrides(
        "demo/no: {except: {operand: ^docs$}}\n  demo/env: {except: {paths: .env.test}}\n",
    );
    scopes.agent.commit();
    assert!(scopes.refuses("make docs"));
    let report = scopes.style(&["doctor", "--json"]).stdout;
    assert!(report.contains("exception to demo/no is not in force"), "{report}");
    assert_ne!(scopes.style(&["sync"]).code, 0);
    assert_eq!(scopes.style(&["sync", "--yes", "--json"]).ok().codes(), ["absolute-command"]);
    let commands =
        ["make docs", "cat a/.env.test", "make all", "cat .env", "cat ../other/.env.test"];
    assert_eq!(commands.map(|command| scopes.refuses(command)), [false, false, true, true, true]);
    assert!(scopes.style(&["show", "demo/no"]).ok().stdout.contains("in this project"));

    // The same file in another repository has not been approved.
    let copy = Agent::new(&sandbox, "claude-code");
    let file = scopes.agent.file(".style/project.yaml").unwrap();
    copy.put(".style/project.yaml", &file);
    assert!(copy.refuses("make docs"));
    scopes.agent.put(".style/project.yaml", &file.replace("^docs$", "."));
    assert!(scopes.refuses("make all"));
}

#[test]
fn a_project_with_no_package_of_its_own_can_make_an_exception() {
    let sandbox = linked(&["builtin:git-safety"]);
    let agent = Agent::new(&sandbox, "claude-code");
    agent.put(
        ".style/project.yaml",
        "id: a\noverrides:\n  git-safety/hard-reset: {except: {operand: ^origin/}}\n",
    );
    sandbox.style(&["sync", "--yes", "--project", agent.project.to_str().unwrap()]).ok();
    agent.expect(&[Shell("git reset --hard")], &[Shell("git reset --hard origin/main")]);
}
