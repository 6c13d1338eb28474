//! The `command` condition: one simple command, matched by its structure.

use std::fmt;

use serde::{Deserialize, Serialize};
use style_shell::{Command, Invocation, Word};

use super::Pattern;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CommandTest {
    /// Alternatives, each a program and its subcommand words.
    pub commands: Vec<Vec<String>>,
    /// In these and in the keys of `values`, `|` separates spellings.
    pub flags: Vec<String>,
    pub unless_flags: Vec<String>,
    pub operand: Option<Pattern>,
    pub except_operands: Option<Pattern>,
    pub values: Vec<(String, Pattern)>,
    pub env: Vec<(String, Pattern)>,
    pub value_flags: Vec<String>,
}

impl CommandTest {
    pub(super) fn programs(&self) -> impl Iterator<Item = &String> {
        self.commands.iter().filter_map(|words| words.first())
    }

    pub(super) fn names(&self) -> String {
        let commands: Vec<String> = self.commands.iter().map(|words| words.join(" ")).collect();
        format!("command `{}`", commands.join("` or `"))
    }

    pub fn matches(&self, command: &Command) -> Result<bool, crate::MatchError> {
        for words in self
            .commands
            .iter()
            .filter(|words| words.first().is_some_and(|name| name == command.program()))
        {
            if let Some(invocation) = command.invocation(words, &self.all_value_flags())
                && self.accepts(command, &invocation)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An option whose value is tested evidently takes one.
    fn all_value_flags(&self) -> Vec<String> {
        let valued = self.values.iter().flat_map(|(flag, _)| flag.split('|')).map(String::from);
        self.value_flags.iter().cloned().chain(valued).collect()
    }

    /// Whether one of the forms that were not kept could match.
    pub(super) fn may_match_abridged(&self, commands: &[Command]) -> bool {
        let is_named = |command: &&Command| self.programs().any(|name| name == command.program());
        let named = Vec::from_iter(commands.iter().filter(is_named));
        if !named.iter().any(|command| command.is_abridged()) {
            return false;
        }
        // Each thing that the test asks for must be in some form that was kept.
        let value_flags = self.all_value_flags();
        let calls = Vec::from_iter(
            named.iter().filter_map(|it| it.invocation(&[it.program().into()], &value_flags)),
        );
        let may_match = |pattern, words: Vec<&Word>| matches_one(pattern, words) != Ok(false);
        let has = |flag: &String| calls.iter().any(|call| has_flag(call, flag)) || is_cluster(flag);
        let operands = || calls.iter().flat_map(Invocation::operands).collect();
        named.iter().any(|command| command.has_forgotten_part())
            || (self.flags.iter().all(has)
                && self.operand.iter().all(|pattern| may_match(pattern, operands()))
                && self.values.iter().all(|(flag, pattern)| {
                    may_match(pattern, calls.iter().flat_map(|call| call.values(flag)).collect())
                })
                && self.env.iter().all(|(name, pattern)| {
                    may_match(
                        pattern,
                        named.iter().filter_map(|command| command.env(name)).collect(),
                    )
                }))
    }

    fn accepts(
        &self,
        command: &Command,
        invocation: &Invocation,
    ) -> Result<bool, crate::MatchError> {
        let has = |flag: &String| has_flag(invocation, flag);
        let operands = invocation.operands();
        let mut holds = self.flags.iter().all(has) && !self.unless_flags.iter().any(has);
        if let Some(pattern) = &self.operand {
            holds = holds && matches_one(pattern, operands)?;
        }
        // Operands that cannot be seen, as under `xargs`, earn no exception.
        if let Some(pattern) = &self.except_operands
            && !operands.is_empty()
            && !invocation.has_hidden_operands()
        {
            holds = holds && !matches_all(pattern, operands)?;
        }
        for (flag, pattern) in &self.values {
            holds = holds && matches_one(pattern, invocation.values(flag))?;
        }
        for (name, pattern) in &self.env {
            holds = holds && matches_one(pattern, command.env(name))?;
        }
        Ok(holds)
    }
}

/// Its letters may come from several forms.
fn is_cluster(flag: &str) -> bool {
    flag.split('|').any(|spelling| {
        spelling.len() > 2
            && !spelling.starts_with("--")
            && spelling.chars().skip(1).all(|c| c.is_ascii_lowercase())
    })
}

/// A spelling such as `-rf` is one option, or else all of its letters in any order.
fn has_flag(invocation: &Invocation, flag: &str) -> bool {
    let mut clusters = flag
        .split('|')
        .filter_map(|spelling| spelling.strip_prefix('-'))
        .filter(|letters| letters.len() > 1);
    invocation.has_flag(flag)
        || clusters.any(|letters| {
            letters
                .chars()
                .all(|letter| letter != '-' && invocation.has_flag(&format!("-{letter}")))
        })
}

fn matches_one<'a>(
    pattern: &Pattern,
    words: impl IntoIterator<Item = &'a Word>,
) -> Result<bool, crate::MatchError> {
    for word in words {
        if pattern.matches_some(word.text())? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn matches_all(pattern: &Pattern, words: &[Word]) -> Result<bool, crate::MatchError> {
    for word in words {
        if !pattern.matches_every(word.text())? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl fmt::Display for CommandTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names())?;
        self.flags.iter().try_for_each(|flag| write!(f, " with {flag}"))?;
        self.unless_flags.iter().try_for_each(|flag| write!(f, " without {flag}"))?;
        for (key, pattern) in
            [("operand", &self.operand), ("except_operands", &self.except_operands)]
        {
            pattern.iter().try_for_each(|pattern| write!(f, " {key} {pattern}"))?;
        }
        let mut pairs = self.values.iter().chain(&self.env);
        pairs.try_for_each(|(name, pattern)| write!(f, " {name}={pattern}"))
    }
}
