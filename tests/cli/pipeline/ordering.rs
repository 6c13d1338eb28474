//! How several rules' texts share one reply.

use super::{Explained, after, assert_cases, before, context, numbered, refusal};
use crate::support::{Sandbox, manifest};

/// Links a package of shell rules with these further keys.
fn link(sandbox: &Sandbox, name: &str, header: &str, rules: &[&str]) {
    let rules = rules.iter().map(|keys| format!("target: tool, tool: shell, {keys}"));
    let keys = format!("{header}\n{}", numbered("rules", rules));
    sandbox.write(format!("{name}/STYLE.yaml"), manifest(name, &keys));
    sandbox.style(&["link", name, "--harness", "claude", "--yes"]).ok();
}

fn said_after_a_call(sandbox: &Sandbox) -> String {
    context(&sandbox.hook("claude-code", &after("claude-code")).stdout)
}

#[test]
fn texts_come_by_priority_then_install_order_then_position() {
    let sandbox = Sandbox::new();
    let zeta = ["text: G, priority: 100", "text: C", "text: D"];
    link(&sandbox, "zeta", "", &zeta);
    link(&sandbox, "alpha", "", &["text: E", "text: A, priority: 9.25"]);
    link(&sandbox, "low", "priority: 9.5", &["text: F, priority: 50", "text: B"]);
    // Linking again is no new install.
    link(&sandbox, "zeta", "authors: Ann", &zeta);
    assert_eq!(said_after_a_call(&sandbox), "A\n\nB\n\nC\n\nD\n\nE\n\nF\n\nG");
}

#[test]
fn blocks_of_all_packages_join_and_what_they_silence_stays_due() {
    let sandbox = Sandbox::new();
    let on_rm =
        "action: block, when: {conditions: [{field: tool.input, op: contains, pattern: rm}]}";
    link(&sandbox, "advice", "", &["at: before, text: Advice."]);
    link(&sandbox, "one", "", &[&format!("{on_rm}, text: Second.")]);
    link(&sandbox, "two", "priority: 1", &[&format!("{on_rm}, text: First.")]);
    let reply = |command| sandbox.hook("claude-code", &before("claude-code", command)).stdout;
    assert_eq!(reply("rm a"), refusal("First.\nSecond."));
    assert_eq!(context(&reply("ls")), "Advice.");
    assert_eq!(reply("rm a"), refusal("First.\nSecond."));
}

#[test]
fn twins_in_different_packages_speak_once_and_survive_each_other() {
    let sandbox = Sandbox::new();
    link(&sandbox, "one", "", &["text: Same., repeat: every", "text: Alike."]);
    link(&sandbox, "two", "", &["text: Alike., repeat: every", "text: Same., repeat: every"]);
    assert_eq!(said_after_a_call(&sandbox), "Same.\n\nAlike.\n\nAlike.");
    sandbox.style(&["uninstall", "one", "--yes"]).ok();
    assert_eq!(said_after_a_call(&sandbox), "Alike.\n\nSame.");
}

/// Narrow rules, since unconditional ones that crowd the cap are refused.
fn narrow_rules(texts: impl IntoIterator<Item = String>) -> String {
    let keys = "target: tool, tool: shell, when: {model: '*'}";
    numbered("rules", texts.into_iter().map(|text| format!("{keys}, text: {text}")))
}

#[test]
fn text_beyond_the_cap_is_dropped_whole_and_last_rule_first() {
    let sandbox = Sandbox::new();
    let cases = [
        (("codex", "a", [5000, 4995, 1]), "output output output"),
        (("codex", "a", [5000, 4996, 1]), "output output cap-drop"),
        (("codex", "a", [5000, 5000, 1]), "output cap-drop cap-drop"),
        (("codex", "é", [2500, 2500, 1]), "output cap-drop cap-drop"),
        (("claude-code", "é", [5000, 4995, 1]), "output output output"),
        (("claude-code", "é", [5000, 4996, 1]), "output output cap-drop"),
    ];
    assert_cases(&cases, |(harness, letter, lengths)| {
        sandbox.package(&narrow_rules(lengths.map(|length| letter.repeat(length))));
        let explained = Explained::demo(&sandbox, harness, &after(harness));
        [0, 1, 2].map(|at| explained.step(at, "output")).join(" ")
    });
}

#[test]
fn dropped_text_gets_its_claim_back() {
    let sandbox = Sandbox::new();
    let texts = ["a", "b"].map(|letter| letter.repeat(6000));
    sandbox.link(&narrow_rules(texts.clone()));
    let said = [(); 3].map(|()| said_after_a_call(&sandbox));
    assert_eq!(said, [&texts[0], &texts[1], ""]);
}
