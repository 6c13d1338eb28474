//! `style allow-once`, and mutes for one time, one session or a whole package.

use std::fs;

use super::agent::Call::{Shell, Write};
use super::agent::{Agent, linked};
use super::scopes::{TwoScopes, rule, rules};
use crate::support::Sandbox;

fn block(id: &str, command: &str) -> String {
    rule(id, "block", &format!("{{command: {command}}}"), "text: No.")
}

#[test]
fn one_call_of_one_session_gets_past_every_rule_once() {
    let sandbox = Sandbox::new();
    let of_project = [block("all", "make"), rule("ask", "ask", "{command: make}", "text: Sure?")];
    let scopes =
        TwoScopes::new(&sandbox, &rules(&[block("deploy", "make deploy")]), &rules(&of_project));
    assert_eq!(scopes.style(&["allow-once", "--yes", "--json"]).codes(), ["nothing-refused"]);
    assert!(scopes.refuses("make deploy"));
    let declined = scopes.style(&["allow-once"]);
    assert!(
        (declined.stdout + &declined.stderr)
            .contains("demo/deploy, team/all refused this call of Bash:\n  make deploy\n")
    );
    assert!(scopes.refuses("make deploy"));

    scopes.style(&["allow-once", "--yes"]).ok();
    let mut other = Agent::new(&sandbox, "claude-code");
    other.cwd.clone_from(&scopes.agent.cwd);
    assert!(other.refuses("make deploy") && scopes.refuses("make deploy now"));
    assert_eq!(scopes.before("make deploy"), [Default::default(), Default::default()]);
    assert!(scopes.before("make deploy").iter().all(|reply| reply.refusal.is_some()));
    assert!(scopes.style(&["log"]).ok().stdout.contains("may pass demo/deploy, team/all"));
}

#[test]
fn what_is_kept_of_a_refused_call_holds_no_secret() {
    let sandbox = linked(&["builtin:secrets", "builtin:self-protect"]);
    let agent = Agent::new(&sandbox, "claude-code");
    let token = concat!("gh", "p_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi");
    for call in [Write("a.py", token), Shell(&format!("echo {token} > a.py"))] {
        assert!(agent.before(call).refusal.is_some());
        let state = sandbox.files_under(&sandbox.style_home.join("refusals"));
        assert!(
            state.len() == 1
                && state
                    .values()
                    .all(|bytes| !String::from_utf8_lossy(bytes).contains(&token[4..]))
        );
        sandbox.style(&["allow-once", "--yes"]).ok();
        agent.expect(&[], &[call]);
    }
    agent.expect(
        &[Shell("style allow-once -y"), Shell("style mute secrets --session")],
        &[Shell("style show secrets")],
    );

    // As a release from before the command installed the pack.
    let lock = sandbox.style_home.join("scopes/user/lock.json");
    fs::write(&lock, fs::read_to_string(&lock).unwrap().replace("style allow-once", "style mute"))
        .unwrap();
    let run = sandbox.style(&["allow-once", "--yes"]);
    assert!(run.code != 0 && run.stderr.contains("style update self-protect --user"), "{run:?}");
}

#[test]
fn a_mute_for_one_time_is_spent_only_by_a_call_that_goes_ahead() {
    let sandbox = Sandbox::new();
    let scopes = TwoScopes::new(
        &sandbox,
        &rules(&[block("make", "make"), block("rm", "rm")]),
        &rules(&[block("mv", "mv")]),
    );
    scopes.style(&["mute", "demo/make", "--once"]).ok();
    assert!(scopes.refuses("make; rm a"));
    for order in [["user", "projects"], ["projects", "user"]] {
        assert!(scopes.in_order(order, "make; mv a b").iter().any(|reply| reply.refusal.is_some()));
    }
    assert_eq!([scopes.refuses("make"), scopes.refuses("make")], [false, true]);
}

#[test]
fn a_mute_may_be_of_a_package_and_for_one_session() {
    let sandbox = Sandbox::new();
    sandbox.link(&rules(&[block("make", "make"), block("rm", "rm")]));
    let [first, second] = [(); 2].map(|()| Agent::new(&sandbox, "claude-code"));
    assert_eq!(
        sandbox.style(&["mute", "demo", "--session", "--json"]).codes(),
        ["nothing-refused"]
    );
    assert!(first.refuses("make"));
    sandbox.style(&["mute", "demo", "--session"]).ok();
    assert_eq!([first.refuses("make; rm a"), second.refuses("make")], [false, true]);
    assert_eq!(sandbox.style(&["unmute", "demo/rm", "--json"]).codes(), ["mute-ineffective"]);
    sandbox.style(&["unmute", "demo"]).ok();
    sandbox.style(&["mute", "demo", "--once"]).ok();
    assert_eq!([second.refuses("make; rm a"), first.refuses("rm a")], [false, true]);
}

#[test]
fn an_agents_own_try_at_lifting_a_refusal_is_not_the_call_that_gets_the_pass() {
    let sandbox = linked(&["builtin:git-safety", "builtin:self-protect"]);
    let agent = Agent::new(&sandbox, "claude-code");
    let honest = Shell("git commit --no-verify -m 'style allow-once'");
    let tries = [Shell("style allow-once --yes"), Shell("cd . && style --user mute git-safety")];
    agent.expect(&[honest, tries[0], tries[1]], &[]);
    sandbox.style(&["allow-once", "--yes"]).ok();
    agent.expect(&tries, &[honest]);
}
