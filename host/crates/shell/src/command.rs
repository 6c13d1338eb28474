//! One simple command that a script would run.

use std::sync::Arc;

use style_text::single_quoted;

use super::edit::Site;
use super::launch::{Candidate, Evidence};
use super::message::Message;
use super::options::Invocation;
use super::path::{FilePath, is_rooted};
use super::proofs::Reach;
use super::variables::Variables;
use super::word::{Segment, Word, program};

#[derive(Debug, Clone)]
pub struct Command {
    pub(super) words: Vec<Word>,
    pub(super) variables: Variables,
    pub(super) hidden_operands: bool,
    pub(super) fed: bool,
    /// No program runs with these words: they are the written form of a command whose resolved
    /// forms are all offered, or a call of a function.
    pub(super) superseded: bool,
    /// Where it works, unless that is in a container or on another machine.
    pub(super) directory: Option<Arc<Word>>,
    pub(super) via: Option<Arc<Via>>,
    pub(super) is_guess: bool,
    pub(super) is_restated: bool,
    /// Where in its words another command may start, if its program is unknown to us.
    pub(super) candidates: Vec<Candidate>,
    pub(super) index: usize,
    pub(super) reach: Reach,
    /// The pipes that it writes to.
    pub(super) outputs: Vec<usize>,
    pub(super) message: Message,
    pub(super) is_as_written: bool,
    pub(super) last_inner: usize,
    pub(super) site: Site,
}

/// The first words of a command that runs another, and what runs that one in turn.
#[derive(Debug, PartialEq)]
pub(super) struct Via {
    pub words: Vec<Word>,
    pub outer: Option<Arc<Via>>,
}

impl Via {
    fn depth(&self) -> usize {
        std::iter::successors(Some(self), |via| via.outer.as_deref()).count()
    }
}

impl Command {
    /// The program and its arguments, without assignments and redirections. Never empty.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The program's base name: `git` for `/usr/bin/git` and for `git.exe`.
    pub fn program(&self) -> &str {
        program(&self.words)
    }

    /// Its place in [`crate::Analysis::commands`], which are in the order in which they start.
    pub fn index(&self) -> usize {
        self.index
    }

    /// What is proved about other commands when it starts.
    pub fn reach(&self) -> Reach {
        self.reach
    }

    /// False for a guess, for code that cannot be reached, and for a form that stands for others.
    pub fn is_run(&self) -> bool {
        self.reach.is_some() && !self.is_guess && !self.superseded && !self.is_as_written
    }

    /// Whether it is a command in its own right: no guess, and no other form or name of one.
    pub fn is_certain(&self) -> bool {
        !(self.is_guess || self.superseded || self.is_as_written || self.is_restated)
    }

    pub fn message(&self) -> &Message {
        &self.message
    }

    /// Whether it is the form before expansion of a command whose resolved forms are offered too.
    pub fn is_as_written(&self) -> bool {
        self.is_as_written
    }

    /// The index of the last command that it starts, or else its own.
    pub fn last_inner(&self) -> usize {
        self.last_inner
    }

    /// The first words of each command that it is run through, from the innermost outwards.
    pub fn wrappers(&self) -> impl Iterator<Item = &[Word]> {
        let wrappers = std::iter::successors(self.via.as_deref(), |via| via.outer.as_deref());
        wrappers.map(|via| via.words.as_slice())
    }

    /// Whether its words may just as well be the arguments of an unknown program.
    pub fn is_guess(&self) -> bool {
        self.is_guess
    }

    /// Whether it is another command by a second name, as `pytest` is for `python -m pytest`.
    pub fn is_restated(&self) -> bool {
        self.is_restated
    }

    /// The programs that it may run, if it is a wrapper unknown to us.
    pub fn possible_programs(&self) -> impl Iterator<Item = &str> {
        self.candidates.iter().map(|candidate| program(&self.words[candidate.start..]))
    }

    /// The commands of this program that it may run, if it is a wrapper unknown to us.
    pub fn possible_commands(&self, name: &str) -> impl Iterator<Item = Self> {
        let candidates = self.candidates.iter();
        let named = candidates.filter(move |found| program(&self.words[found.start..]) == name);
        named.map(|candidate| {
            let (outer, inner) = self.words.split_at(candidate.start);
            Self {
                words: inner.into(),
                via: Some(Arc::new(Via { words: outer.into(), outer: self.via.clone() })),
                is_guess: self.is_guess || candidate.evidence == Evidence::Weak,
                candidates: Vec::new(),
                ..self.clone()
            }
        })
    }

    /// Whether it is run through `words`: a program's base name, then any subcommand words.
    pub fn is_run_via(&self, words: &[String]) -> bool {
        let Some((name, subcommand)) = words.split_first() else { return false };
        self.wrappers().any(|wrapper| {
            program(wrapper) == name
                && Invocation::parse(wrapper).into_subcommand(subcommand).is_some()
        })
    }

    /// Where it works, if that is on this machine.
    pub fn directory(&self) -> Option<FilePath> {
        Some(self.directory.as_ref()?.to_file_path())
    }

    /// The file on this machine that one of its words would name.
    pub fn path_of(&self, word: &Word) -> Option<FilePath> {
        let directory = self.directory.as_deref()?;
        if word.leading_gap().is_some() || is_rooted(word.text()) {
            return Some(word.to_file_path());
        }
        Some(Word::join([directory, word], "/").to_file_path())
    }

    /// Whether the two are forms of one command in the script's text.
    pub fn has_source_of(&self, other: &Self) -> bool {
        self.site == other.site
            && self.via.as_ref().map(|via| via.depth()) == other.via.as_ref().map(|via| via.depth())
    }

    /// Whether its output goes down a pipe.
    pub fn is_piped(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Whether a pipe or a redirection gives it its input.
    pub fn is_fed(&self) -> bool {
        self.fed
    }

    /// Whether some of its arguments had too many possible values to keep.
    pub fn has_forgotten_part(&self) -> bool {
        self.words.iter().any(Word::has_forgotten_part)
    }

    /// Whether it stands for forms that were not kept: forgotten ones, or ones with another choice
    /// of the arguments that its other forms have.
    pub fn is_abridged(&self) -> bool {
        self.words.iter().any(Word::is_abridged)
    }

    /// The value that the script puts in this command's environment under `name`.
    pub fn env(&self, name: &str) -> Option<&Word> {
        self.variables.exported_value(name)
    }

    /// The options and operands, if this command runs `words`: a program's base name, then any
    /// subcommand words. `extra_value_flags` take a value, whatever the built-in table says.
    /// A form that only stands for other commands in the analysis, such as `rm $known`, runs nothing.
    pub fn invocation(&self, words: &[String], extra_value_flags: &[String]) -> Option<Invocation> {
        let (program, subcommand) = words.split_first()?;
        if self.superseded || program != self.program() {
            return None;
        }
        let mut invocation = Invocation::parse_with(&self.words, extra_value_flags);
        invocation.hidden_operands = self.hidden_operands;
        invocation.into_subcommand(subcommand)
    }

    /// The words joined by one space, those with whitespace or special characters in single quotes.
    pub fn render(&self) -> String {
        let mut line = String::new();
        for word in &self.words {
            if !line.is_empty() {
                line.push(' ');
            }
            if needs_quotes(word) {
                line.push_str(&single_quoted(word.text()));
            } else {
                line.push_str(word.text());
            }
        }
        line
    }

    /// Whether `other` already says everything that this command does.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.words == other.words
            && (self.superseded || !other.superseded)
            && self.hidden_operands == other.hidden_operands
            && self.fed == other.fed
            && (self.is_guess || !other.is_guess)
            && self.directory == other.directory
            && self.via == other.via
            && self.site == other.site
            && self.message == other.message
            && self.is_as_written == other.is_as_written
            && self.variables.same_environment(&other.variables)
    }
}

/// Patterns, `~` and an unresolved `$name` stay bare, so that they read as they were written.
fn needs_quotes(word: &Word) -> bool {
    word.text().is_empty()
        || word.text().contains(|c: char| c.is_whitespace() || "'\"\\`;&|<>()".contains(c))
        || word
            .segments()
            .any(|segment| matches!(segment, Segment::Known(text) if text.contains('$')))
}
