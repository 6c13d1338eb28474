//! Splits a command's arguments into options and operands, as its program would.

mod grammar;
mod scanner;
mod table;

use std::ops::Range;

use grammar::{Grammar, Spelling};
use table::TableEntry;

use super::word::{Word, program};

/// Whether the table describes this program.
pub(crate) fn is_in_table(program: &str) -> bool {
    TableEntry::find(program).is_some()
}

/// Whether the table lists this option for a program and its subcommand words.
pub fn has_option(command: &[String], option: &str) -> bool {
    let Some((program, subcommand)) = command.split_first() else { return false };
    let mut grammar = Grammar::new(program, &[]);
    for word in subcommand {
        grammar.enter_subcommand(word);
    }
    !grammar.spelling.single_dash && grammar.exactly(option).is_some()
}

/// The options and operands of one command.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub(super) options: Vec<GivenOption>,
    operands: Vec<Word>,
    /// The index of each operand among the command's words.
    operand_words: Vec<usize>,
    /// The same for the subcommand words that were asked for.
    pub(super) subcommand_words: Vec<usize>,
    spelling: Spelling,
    options_end: Option<usize>,
    has_double_dash: bool,
    /// The operands that may be no word of the subcommand, such as the value of an unlisted option.
    skippable: Vec<usize>,
    subcommand_ignores_case: bool,
    pub(super) hidden_operands: bool,
}

/// One option on the command line.
#[derive(Debug, Clone)]
pub(super) struct GivenOption {
    /// With its dashes, and in full if it was abbreviated.
    pub name: String,
    pub value: Option<Word>,
    /// The words that it takes up.
    pub words: Range<usize>,
    /// It comes before a subcommand in which the same spelling means something else.
    pub shadowed: bool,
    /// It is given as `--name=false`.
    is_off: bool,
    /// With it, the command only prints its help or what it would do.
    previews: bool,
}

impl Invocation {
    /// Whether the option is given. `spelling` has its dashes; `|` separates alternatives.
    pub fn has_flag(&self, spelling: &str) -> bool {
        (spelling == "--" && self.has_double_dash)
            || self.given(spelling).any(|option| !option.shadowed && !option.is_off)
    }

    /// Whether it only prints its help, or what it would do.
    pub fn is_preview(&self) -> bool {
        self.options.iter().any(|option| option.previews) && !self.has_flag("--no-dry-run")
    }

    /// Whether this option is one that makes it a preview.
    pub fn previews_by(&self, spelling: &str) -> bool {
        self.given(spelling).any(|option| option.previews)
    }

    /// The value of each occurrence of the option, those before the subcommand included.
    pub fn values<'a>(&'a self, spelling: &'a str) -> impl Iterator<Item = &'a Word> {
        let options = self.given(spelling);
        options.filter_map(|option| option.value.as_ref())
    }

    /// The arguments that are not options, their values, or the subcommand words asked for.
    pub fn operands(&self) -> &[Word] {
        &self.operands
    }

    /// Whether `xargs`, `find -exec` or the like adds operands to those that can be seen.
    pub fn has_hidden_operands(&self) -> bool {
        self.hidden_operands
    }

    /// The index of the word from which on nothing is an option, as after `--`.
    pub fn options_end(&self) -> Option<usize> {
        self.options_end
    }

    /// Whether nothing stands between the program and its subcommand but these options.
    pub fn leads_only_with(&self, spellings: &[&str]) -> bool {
        let named = Vec::from_iter(spellings.iter().flat_map(|spelling| self.given(spelling)));
        let last = self.subcommand_words.last().copied().unwrap_or_default();
        (1..last).all(|at| {
            self.subcommand_words.contains(&at)
                || named.iter().any(|option| option.words.contains(&at))
        })
    }

    pub(super) fn parse(words: &[Word]) -> Self {
        Self::parse_with(words, &[])
    }

    pub(super) fn parse_with(words: &[Word], extra_value_flags: &[String]) -> Self {
        scanner::scan(words, Grammar::new(program(words), extra_value_flags))
    }

    pub(super) fn into_subcommand(mut self, subcommand: &[String]) -> Option<Self> {
        let mut taken = 0;
        for wanted in subcommand {
            while !self.is_subcommand_word(self.operands.get(taken)?, wanted) {
                self.skippable.binary_search(&taken).ok()?;
                taken += 1;
            }
            self.subcommand_words.extend(self.operand_words.get(taken));
            taken += 1;
        }
        self.operand_words.drain(..taken);
        self.operands.drain(..taken);
        Some(self)
    }

    fn is_subcommand_word(&self, word: &Word, wanted: &str) -> bool {
        word.text() == wanted
            || (self.subcommand_ignores_case && word.text().eq_ignore_ascii_case(wanted))
    }

    /// The operands after these subcommand words, if it has them.
    pub(super) fn after(&self, subcommand: &str) -> Option<Vec<Word>> {
        let words = Vec::from_iter(subcommand.split(' ').map(String::from));
        Some(self.clone().into_subcommand(&words)?.operands)
    }

    /// The value that counts when an option is repeated.
    pub(super) fn value<'a>(&'a self, spelling: &'a str) -> Option<&'a Word> {
        self.values(spelling).last()
    }

    pub(super) fn given<'a>(&'a self, spelling: &'a str) -> impl Iterator<Item = &'a GivenOption> {
        self.options.iter().filter(move |option| {
            let mut alternatives = spelling.split('|');
            alternatives.any(|alternative| self.spelling.same(alternative, &option.name))
        })
    }
}
