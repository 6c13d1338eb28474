//! The `command` condition: one simple command, matched by its structure.

mod context;
mod cover;

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use style_shell::{Command, Invocation, Word};

use crate::{MatchError, PathSet, Pattern, ScriptPaths};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CommandTest {
    /// Alternatives, each a program and its subcommand words. An exception may have none.
    pub commands: Vec<Vec<String>>,
    /// In these and in the keys of `values`, `|` separates spellings.
    pub flags: Vec<String>,
    pub unless_flags: Vec<String>,
    pub operand: Option<Pattern>,
    pub except_operands: Option<Pattern>,
    pub operand_in: Option<PathSet>,
    pub values: Vec<(String, Pattern)>,
    pub env: Vec<(String, Pattern)>,
    pub value_flags: Vec<String>,
    /// Alternatives, each the first words of a wrapper.
    pub via: Vec<Vec<String>>,
    /// Alternatives, each the first words of a command that its output reaches.
    pub piped_to: Vec<Vec<String>>,
    /// On the program as written.
    pub path: Option<Pattern>,
    pub message: Option<Pattern>,
    pub branch: Option<Pattern>,
    /// On the remote that it pushes to.
    pub remote: Option<Pattern>,
    /// On the folder that it works in, from the project's root.
    pub directory: Option<Pattern>,
    /// Whether it checks out another branch or commit.
    pub switches: Option<bool>,
    /// Whether a call for help or a dry run is a match like any other.
    pub takes_previews: bool,
    /// Whether it stands in the `unless` of another.
    pub is_exception: bool,
    pub folder: Option<bool>,
    pub scratch: Option<bool>,
    /// A command that meets one of these is let off.
    pub unless: Vec<CommandTest>,
}

/// How a command comes to run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Run {
    Itself,
    /// Its exit status may be lost on the way.
    ByUnknownWrapper,
}

/// The alternative that matches, and the command: the given one, or one that it may run.
type Found<'test, 'command> = (&'test [String], Cow<'command, Command>);

impl CommandTest {
    /// Unlike a match, which may be a guess, this says that such a command runs.
    pub(crate) fn run_by(
        &self,
        command: &Command,
        paths: &ScriptPaths,
    ) -> Result<Option<Run>, MatchError> {
        for words in self.commands.iter().filter(|_| command.is_run()) {
            let Some(program) = words.first() else { continue };
            if program == command.program() && self.matches_as(words, command, paths)? {
                return Ok(Some(Run::Itself));
            }
            // What it is known to start is a command of its own.
            let is_followed = command.last_inner() > command.index();
            for inner in command.possible_commands(program).filter(|_| !is_followed) {
                if inner.is_run() && self.matches_as(words, &inner, paths)? {
                    return Ok(Some(Run::ByUnknownWrapper));
                }
            }
        }
        Ok(None)
    }

    pub fn matches(&self, command: &Command, paths: &ScriptPaths) -> Result<bool, MatchError> {
        Ok(self.find(command, paths)?.is_some())
    }

    pub(crate) fn find<'c>(
        &self,
        command: &'c Command,
        paths: &ScriptPaths,
    ) -> Result<Option<Found<'_, 'c>>, MatchError> {
        for words in &self.commands {
            let Some(program) = words.first() else { continue };
            if program == command.program() && self.matches_as(words, command, paths)? {
                return Ok(Some((words, Cow::Borrowed(command))));
            }
            for inner in command.possible_commands(program) {
                if self.matches_as(words, &inner, paths)? {
                    return Ok(Some((words, Cow::Owned(inner))));
                }
            }
        }
        Ok(None)
    }

    /// For an exception, which need not name a program.
    pub(crate) fn lets_off(&self, command: &Command, paths: &ScriptPaths) -> bool {
        let own = [vec![command.program().to_owned()]];
        let alternatives = if self.commands.is_empty() { &own } else { self.commands.as_slice() };
        alternatives.iter().any(|words| self.matches_as(words, command, paths) == Ok(true))
    }

    fn matches_as(
        &self,
        words: &[String],
        command: &Command,
        paths: &ScriptPaths,
    ) -> Result<bool, MatchError> {
        let Some(invocation) = command.invocation(words, &self.all_value_flags()) else {
            return Ok(false);
        };
        // A program's name among another's words is not enough to go by.
        if command.is_guess() && words.len() == 1 && !self.asks_for_arguments() {
            return Ok(false);
        }
        if invocation.is_preview() && !self.takes_previews && !self.asks_for_preview(&invocation) {
            return Ok(false);
        }
        self.accepts(command, &invocation, paths)
    }

    fn asks_for_arguments(&self) -> bool {
        !self.flags.is_empty() || self.operand.is_some() || !self.values.is_empty()
    }

    fn asks_for_preview(&self, invocation: &Invocation) -> bool {
        let mut options = self.flags.iter().chain(self.values.iter().map(|(flag, _)| flag));
        options.any(|flag| invocation.previews_by(flag))
    }

    fn accepts(
        &self,
        command: &Command,
        invocation: &Invocation,
        paths: &ScriptPaths,
    ) -> Result<bool, MatchError> {
        if !self.accepts_words(command, invocation)?
            || !self.accepts_place(command, invocation, paths)
            || !self.accepts_context(command, paths)?
        {
            return Ok(false);
        }
        for exception in &self.unless {
            let is_let_off = if exception.commands.is_empty() {
                exception.accepts(command, invocation, paths)?
            } else {
                exception.matches(command, paths)?
            };
            if is_let_off {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn accepts_place(
        &self,
        command: &Command,
        invocation: &Invocation,
        paths: &ScriptPaths,
    ) -> bool {
        let operands = invocation.operands();
        (self.via.is_empty() || self.via.iter().any(|wrapper| command.is_run_via(wrapper)))
            && self.folder.is_none_or(|wanted| {
                wanted == operands.iter().any(|operand| paths.is_folder(command, operand))
            })
            && self.operand_in.as_ref().is_none_or(|set| {
                operands.iter().any(|operand| paths.reaches(command, operand, set))
            })
            && self.scratch.is_none_or(|wanted| wanted == paths.is_scratch(command, operands))
    }

    fn accepts_words(
        &self,
        command: &Command,
        invocation: &Invocation,
    ) -> Result<bool, MatchError> {
        if !self.flags.iter().all(|flag| has_flag(invocation, flag))
            || self.unless_flags.iter().any(|flag| has_flag(invocation, flag))
        {
            return Ok(false);
        }
        let operands = invocation.operands();
        if let Some(pattern) = &self.operand
            && !matches_any(pattern, operands)?
        {
            return Ok(false);
        }
        // Operands that cannot be seen, as under `xargs`, earn no exception.
        if let Some(pattern) = &self.except_operands
            && !operands.is_empty()
            && !invocation.has_hidden_operands()
            && matches_all(pattern, operands)?
        {
            return Ok(false);
        }
        for (flag, pattern) in &self.values {
            if !matches_any(pattern, invocation.values(flag))? {
                return Ok(false);
            }
        }
        for (name, pattern) in &self.env {
            if !matches_any(pattern, command.env(name))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether one of the forms that were not kept could match.
    pub(crate) fn may_match_abridged(&self, commands: &[Command]) -> bool {
        let named =
            Vec::from_iter(commands.iter().filter(|command| self.names_program_of(command)));
        named.iter().any(|command| command.is_abridged())
            && (named.iter().any(|command| command.has_forgotten_part())
                || self.has_each_part_in(&named))
    }

    /// Whether each thing that the test asks for is in some one of these forms.
    fn has_each_part_in(&self, forms: &[&Command]) -> bool {
        let value_flags = self.all_value_flags();
        let calls = Vec::from_iter(
            forms.iter().filter_map(|form| form.invocation(&[form.program().into()], &value_flags)),
        );
        for flag in &self.flags {
            if !calls.iter().any(|call| has_flag(call, flag)) && !is_cluster(flag) {
                return false;
            }
        }
        if let Some(pattern) = &self.operand
            && !may_match_any(pattern, calls.iter().flat_map(Invocation::operands))
        {
            return false;
        }
        for (flag, pattern) in &self.values {
            if !may_match_any(pattern, calls.iter().flat_map(|call| call.values(flag))) {
                return false;
            }
        }
        for (name, pattern) in &self.env {
            if !may_match_any(pattern, forms.iter().filter_map(|form| form.env(name))) {
                return false;
            }
        }
        true
    }

    pub(crate) fn names_harness_config(&self) -> bool {
        self.operand_in.as_ref().is_some_and(PathSet::names_harness_config)
            || self.unless.iter().any(Self::names_harness_config)
    }

    /// An option whose value is tested evidently takes one.
    pub(crate) fn all_value_flags(&self) -> Vec<String> {
        let valued = self.values.iter().flat_map(|(flag, _)| flag.split('|')).map(String::from);
        let of_exceptions = self.unless.iter().flat_map(Self::all_value_flags);
        self.value_flags.iter().cloned().chain(valued).chain(of_exceptions).collect()
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = &String> {
        self.commands.iter().filter_map(|words| words.first())
    }

    pub(crate) fn names_program_of(&self, command: &Command) -> bool {
        self.programs().any(|program| program == command.program())
    }

    /// As in "command `git push` or `gh`".
    pub(crate) fn describe_commands(&self) -> String {
        let commands: Vec<String> = self.commands.iter().map(|words| words.join(" ")).collect();
        format!("command `{}`", commands.join("` or `"))
    }
}

/// As `-rf` is, whose letters may come from several forms.
fn is_cluster(flag: &str) -> bool {
    flag.split('|').any(|spelling| {
        spelling.len() > 2
            && !spelling.starts_with("--")
            && spelling.chars().skip(1).all(|c| c.is_ascii_lowercase())
    })
}

/// A spelling such as `-rf` is one option, or else all of its letters in any order.
fn has_flag(invocation: &Invocation, flag: &str) -> bool {
    invocation.has_flag(flag) || flag.split('|').any(|spelling| has_letters(invocation, spelling))
}

fn has_letters(invocation: &Invocation, spelling: &str) -> bool {
    let Some(letters) = spelling.strip_prefix('-') else {
        return false;
    };
    letters.len() > 1
        && letters.chars().all(|letter| letter != '-' && invocation.has_flag(&format!("-{letter}")))
}

fn may_match_any<'a>(pattern: &Pattern, words: impl IntoIterator<Item = &'a Word>) -> bool {
    matches_any(pattern, words) != Ok(false)
}

fn matches_any<'a>(
    pattern: &Pattern,
    words: impl IntoIterator<Item = &'a Word>,
) -> Result<bool, MatchError> {
    for word in words {
        if pattern.matches_some(word.text())? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn matches_all(pattern: &Pattern, words: &[Word]) -> Result<bool, MatchError> {
    for word in words {
        if !pattern.matches_every(word.text())? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl fmt::Display for CommandTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.commands.is_empty() {
            f.write_str(&self.describe_commands())?;
        }
        for flag in &self.flags {
            write!(f, " with {flag}")?;
        }
        for flag in &self.unless_flags {
            write!(f, " without {flag}")?;
        }
        if let Some(pattern) = &self.operand {
            write!(f, " operand {pattern}")?;
        }
        if let Some(pattern) = &self.except_operands {
            write!(f, " except_operands {pattern}")?;
        }
        for (name, pattern) in self.values.iter().chain(&self.env) {
            write!(f, " {name}={pattern}")?;
        }
        for wrapper in &self.via {
            write!(f, " via `{}`", wrapper.join(" "))?;
        }
        for reader in &self.piped_to {
            write!(f, " piped_to `{}`", reader.join(" "))?;
        }
        for (key, pattern) in [
            ("path", &self.path),
            ("message", &self.message),
            ("branch", &self.branch),
            ("remote", &self.remote),
            ("directory", &self.directory),
        ] {
            if let Some(pattern) = pattern {
                write!(f, " {key} {pattern}")?;
            }
        }
        for (key, wanted) in
            [("folder", self.folder), ("scratch", self.scratch), ("switches", self.switches)]
        {
            if let Some(wanted) = wanted {
                write!(f, " {key}={wanted}")?;
            }
        }
        for exception in &self.unless {
            write!(f, " unless ({})", exception.to_string().trim_start())?;
        }
        Ok(())
    }
}
