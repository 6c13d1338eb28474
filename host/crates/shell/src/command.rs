//! One simple command that a script would run.

use style_text::single_quoted;

use super::options::Invocation;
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
