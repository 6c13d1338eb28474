//! The list of what each subcommand changes, against the command line and `self-protect`.

use std::collections::BTreeSet;

use style_loop::{SUBCOMMANDS, SubcommandEffect};

use super::table::Table;
use crate::support::Sandbox;

/// Every subcommand at or below `words` that has none of its own, as the help lists them.
fn leaves(sandbox: &Sandbox, words: &[&str]) -> BTreeSet<String> {
    let help = sandbox.style(&[&["help"], words].concat()).ok().stdout;
    let mut found = BTreeSet::new();
    let below_usage = help.lines().skip_while(|line| !line.starts_with("Usage:")).skip(1);
    let listed = below_usage.take_while(|line| !matches!(*line, "Arguments:" | "Options:"));
    for line in listed.filter(|line| line.starts_with("  ")) {
        let name = line.split_whitespace().next().unwrap();
        // A deeper indent continues the description above.
        if name != "help" && !line.starts_with("   ") {
            found.extend(leaves(sandbox, &[words, &[name]].concat()));
        }
    }
    if found.is_empty() {
        found.insert(words.join(" "));
    }
    found
}

#[test]
fn the_list_has_each_subcommand_once_and_nothing_else() {
    let mut listed = Vec::from_iter(SUBCOMMANDS.iter().map(|(words, _)| *words));
    listed.retain(|words| !words.ends_with("help"));
    listed.sort_unstable();
    assert_eq!(listed, Vec::from_iter(leaves(&Sandbox::cold(), &[])));
}

#[test]
fn self_protect_refuses_exactly_those_that_change_the_rules() {
    let table = Table::new("codex");
    table.sandbox.style(&["install", "builtin:self-protect", "--harness", "codex", "--yes"]).ok();
    for (words, effect) in SUBCOMMANDS {
        let is_refused = !table.shell(&format!("style {words}")).refusal.is_empty();
        assert_eq!(is_refused, *effect == SubcommandEffect::ChangesRules, "style {words}");
    }
}
