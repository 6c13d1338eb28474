//! The hook screens rules by their literals and searches stored automata; `explain --package`
//! does neither. They must give the same bytes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Explained, before, numbered};
use crate::support::{HARNESSES, Sandbox};

/// A fixed sequence, so that a failure can be repeated.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn run_of(&mut self, most: usize, choices: &[&str], separators: &[&str]) -> String {
        let mut text = String::from(self.pick(choices));
        for _ in 0..self.below(most) {
            text.extend([self.pick(separators), self.pick(choices)]);
        }
        text
    }
}

const LITERALS: &[&str] = &["git", "push", "-f", "a b", "é", "K", "\"", "\n"];

#[rustfmt::skip]
const REGEX_PARTS: &[&str] = &[
    "git", "push", "^git", "-f$", "(git|make)", "(push|)", "(sudo )?", "(-f){0,2}", "(?i:GIT)",
    "(?i:k)", "(?i:É)", r"\bpush\b", r"\Bit", "[^a-z]", "é+", "'a b'", r"\Q-f\E", r"\x{67}it",
    "(?m:^make$)", "git(?! push)", r"\w{4}", "(^| )-f", "x*",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "git", "git push", "GIT", "g'i't", r"g\it", r"$'\x67it'", "/usr/bin/git", "push", "pushd",
    "-f", "make", "sudo", "'a b'", "\"a b\"", "é", "É", "K", "\u{212a}", "$(git push)",
    "sh -c 'git push -f'", "# git", "'",
];

fn condition(dice: &mut Dice, depth: usize) -> Value {
    let field = dice.pick(&["tool.input.command", "tool.input.command", "tool.input"]);
    match dice.below(if depth == 0 { 6 } else { 9 }) {
        0 | 1 => {
            let op = dice.pick(&["equals", "contains", "not_contains", "starts_with", "ends_with"]);
            json!({"field": field, "op": op, "pattern": dice.pick(LITERALS)})
        }
        2..=4 => {
            let op = dice.pick(&["regex", "shell_regex"]);
            let pattern = dice.run_of(3, REGEX_PARTS, &[" ", ".*", "|", r"\s+"]);
            json!({"field": field, "op": op, "pattern": pattern})
        }
        5 => json!({"command": dice.pick(&["git", "git push", "make", "sudo"])}),
        6 => json!({"not": condition(dice, depth - 1)}),
        _ => {
            let parts = [(); 2].map(|()| condition(dice, depth - 1));
            json!({dice.pick(&["any", "all"]): parts})
        }
    }
}

#[test]
fn the_hook_and_explain_agree_on_generated_rules_and_commands() {
    const RULES: usize = 60;
    let mut dice = Dice(2);
    let sandbox = Sandbox::new();
    let rules = (0..RULES).map(|at| {
        let when = json!({"conditions": [condition(&mut dice, 2)]});
        format!("target: tool, tool: shell, action: block, text: r{at}, when: {when}")
    });
    sandbox.link(&numbered("rules", rules));
    let mut outcomes = BTreeSet::new();
    for harness in HARNESSES.repeat(15) {
        let command = dice.run_of(5, WORDS, &[" ", " ", "  ", " && ", "\n"]);
        let payload = before(harness, &command);
        let explained = Explained::demo(&sandbox, harness, &payload);
        let reply = sandbox.hook(harness, &payload).stdout;
        assert_eq!(reply, explained.stdout(), "{command:?}");
        outcomes.extend((0..RULES).map(|at| (at, explained.step(at, "when") == "pass")));
    }
    let rules_that_went_both_ways = outcomes.len() - RULES;
    assert!(rules_that_went_both_ways > RULES / 2, "{outcomes:?}");
}
