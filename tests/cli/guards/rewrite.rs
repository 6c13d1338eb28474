//! `action: rewrite`.

use serde_json::{Value, json};

use super::agent::Call::Shell;
use super::agent::{Agent, on_each_harness};
use super::scopes::{TwoScopes, rule, rules};
use crate::support::{Sandbox, repo};

fn to_pnpm() -> String {
    rule("pnpm", "rewrite", "{command: npm}", "rewrite: {command: pnpm}, text: We use pnpm.")
}

#[test]
fn the_call_is_changed_in_place_and_the_model_is_told() {
    let plain = rule("uv", "rewrite", "{command: pytest}", "rewrite: {prefix: uv run}");
    on_each_harness(&rules(&[to_pnpm(), plain]), |agent| {
        let reply = agent.before(Shell("npm i  && pytest # npm"));
        assert_eq!(reply.rewritten.as_deref(), Some("pnpm i  && uv run pytest # npm"));
        assert_eq!(
            reply.context.unwrap(),
            "style changed this call to \"pnpm i  && uv run pytest # npm\". We use pnpm."
        );
        // Codex takes a new call only with that word, which approves nothing there.
        assert_eq!(reply.is_approval, agent.is_codex());
        agent.expect(
            &[Shell("x=npm; $x i"), Shell("echo pytest | sh")],
            &[Shell("uv run pytest"), Shell("echo npm")],
        );
        assert!(agent.before(Shell("x=pytest; $x")).says("Run it through `uv run`."));
    });
}

#[test]
fn the_rest_of_the_input_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.link(&rules(&[to_pnpm()]));
    let input = json!({"command": "npm i", "timeout": 5000, "run_in_background": true});
    let payload = Agent::new(&sandbox, "claude-code")
        .payload("PreToolUse", &[json!({"tool_name": "Bash", "tool_input": input})]);
    let reply: Value = sandbox.hook("claude-code", &payload).json();
    assert_eq!(
        reply["hookSpecificOutput"]["updatedInput"],
        json!({"command": "pnpm i", "timeout": 5000, "run_in_background": true})
    );
}

#[test]
fn a_loop_that_runs_one_text_as_a_match_and_as_none_is_refused() {
    on_each_harness(
        &rules(&[rule(
            "a",
            "rewrite",
            "{command: make, operand: ^test$}",
            "rewrite: {add_flags: -k}",
        )]),
        |agent| {
            agent.expect(&[Shell("for t in test all; do make $t; done")], &[Shell("make all")]);
            assert_eq!(
                agent.before(Shell("make all; make test")).rewritten.unwrap(),
                "make all; make -k test"
            );
        },
    );
}

#[test]
fn no_rewrite_gets_round_a_refusal_of_either_scope() {
    let guards = rules(&[
        rule("old", "block", "{command: npm publish}", "text: Not the old."),
        rule("new", "block", "{command: pnpm unpublish}", "text: Not the new."),
        rule("ask", "ask", "{command: pnpm add}", "text: Sure?"),
        rule("yes", "allow", "{command: npm test}", ""),
    ]);
    for (of_user, of_project) in
        [(rules(&[to_pnpm()]), guards.clone()), (guards, rules(&[to_pnpm()]))]
    {
        let sandbox = Sandbox::new();
        let scopes = TwoScopes::new(&sandbox, &of_user, &of_project);
        assert_eq!(
            ["npm publish", "npm unpublish", "npm i"].map(|command| scopes.refuses(command)),
            [true, true, false]
        );
        assert!(
            scopes
                .before("npm add a")
                .iter()
                .any(|reply| reply.question.is_some() && reply.rewritten.is_some())
        );
        for order in [["user", "projects"], ["projects", "user"]] {
            assert!(
                scopes.in_order(order, "npm test").iter().all(|reply| !reply.is_approval),
                "{order:?}"
            );
        }
    }
}

#[test]
fn one_hook_makes_the_rewrites_of_both_scopes_and_guidance_comes_once() {
    let sandbox = Sandbox::new();
    let of_user = [
        rule("quiet", "rewrite", "{command: make}", "rewrite: {add_flags: -s}"),
        rule("yarn", "rewrite", "{command: npm}", "rewrite: {command: yarn}"),
        rule("tip", "warn", "{command: [npm, pnpm]}", "at: before, text: TIP."),
        rule("new", "warn", "{command: pnpm}", "at: before, text: NEW."),
    ];
    let scopes = TwoScopes::new(
        &sandbox,
        &rules(&of_user),
        &rules(&[to_pnpm(), rule("yes", "allow", "{command: [pnpm, make]}", "")]),
    );
    for order in [["user", "projects"], ["projects", "user"]] {
        let replies = scopes.in_order(order, "npm i && make");
        assert_eq!(
            replies.each_ref().map(|reply| reply.rewritten.as_deref()),
            [Some("pnpm i && make -s"), None]
        );
        assert!(replies[0].is_approval);
        let notices = String::from_iter(replies.into_iter().filter_map(|reply| reply.notice));
        assert_eq!(["TIP.", "NEW."].map(|text| notices.matches(text).count()), [1, 1], "{order:?}");
    }
}

#[test]
fn a_compiled_codec_of_the_first_release_refuses_instead() {
    let sandbox = Sandbox::new();
    let codec = repo("fixtures/components/v1/codec.wasm");
    sandbox.style(&["plugin", "add", codec.to_str().unwrap(), "--yes"]).ok();
    sandbox.package(&rules(&[to_pnpm(), rule("yes", "allow", "{command: make}", "")]));
    let plan = sandbox.style(&["plan", "demo", "--harness", "gemini-cli"]).ok().stdout;
    assert!(
        plan.contains("cannot rewrite a call at tool.pre, so the call is refused")
            && plan.contains("cannot approve a call"),
        "{plan}"
    );
    let explained = sandbox
        .style(&["explain", "--package", "demo", "--harness", "gemini-cli", "--shell", "npm i"])
        .ok()
        .stdout;
    assert!(
        explained.contains("output=blocked") && explained.contains("We use pnpm."),
        "{explained}"
    );
}
