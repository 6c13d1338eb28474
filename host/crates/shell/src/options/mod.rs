//! Splits a command's arguments into options and operands, as its program would.

mod grammar;
mod table;

use std::ops::Range;

use grammar::{Grammar, Spelling};
use table::Takes;

use super::word::{Word, program};

/// The options and operands of one command.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub(super) options: Vec<GivenOption>,
    operands: Vec<Word>,
    spelling: Spelling,
    options_end: Option<usize>,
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
    shadowed: bool,
}

impl Invocation {
    /// Whether the option is given. `spelling` has its dashes; `|` separates alternatives.
    pub fn has_flag(&self, spelling: &str) -> bool {
        self.given(spelling).any(|option| !option.shadowed)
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

    pub(super) fn parse(words: &[Word]) -> Self {
        Self::parse_with(words, &[])
    }

    pub(super) fn parse_with(words: &[Word], extra_value_flags: &[String]) -> Self {
        let scanner = Scanner {
            words,
            next: 1,
            grammar: Grammar::new(program(words), extra_value_flags),
            letters_seen: 0,
            found: Self::default(),
        };
        scanner.scan()
    }

    pub(super) fn into_subcommand(mut self, subcommand: &[String]) -> Option<Self> {
        let leading = self.operands.get(..subcommand.len())?;
        if !leading.iter().map(Word::text).eq(subcommand) {
            return None;
        }
        self.operands.drain(..subcommand.len());
        Some(self)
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

struct Scanner<'a> {
    words: &'a [Word],
    next: usize,
    grammar: Grammar<'a>,
    /// One bit for each ASCII letter already noted as a flag, so that repeats cost nothing.
    letters_seen: u128,
    found: Invocation,
}

impl Scanner<'_> {
    fn scan(mut self) -> Invocation {
        while self.found.options_end.is_none()
            && let Some(word) = self.words.get(self.next)
        {
            self.next += 1;
            match word.text().as_bytes() {
                b"--" => self.found.options_end = Some(self.next),
                [b'-', b'-', ..] => self.long_option(word),
                [b'+', _, ..] if self.grammar.plus_options => self.long_option(word),
                [b'-', _, ..] if self.is_one_option(word) => self.long_option(word),
                [b'-', _, ..] => self.cluster(word),
                _ => {
                    self.found.operands.push(word.clone());
                    if !self.enter_subcommand(word) && self.grammar.ordered {
                        self.found.options_end = Some(self.next);
                    }
                }
            }
        }
        let rest = self.words.iter().skip(self.next);
        self.found.operands.extend(rest.cloned());
        self.found.spelling = self.grammar.spelling;
        self.found
    }

    fn enter_subcommand(&mut self, word: &Word) -> bool {
        let separate = self.grammar.is_separate();
        let entered = self.grammar.enter_subcommand(word.text());
        if separate {
            self.letters_seen = 0;
            for option in &mut self.found.options {
                option.shadowed = self.grammar.exactly(&option.name).is_some();
            }
        }
        entered
    }

    fn is_one_option(&self, word: &Word) -> bool {
        let name = word.text().split('=').next().unwrap_or("");
        self.grammar.spelling.single_dash
            || (name.len() > 2 && self.grammar.exactly(name).is_some())
    }

    fn long_option(&mut self, word: &Word) {
        let (spelling, attached) = match word.text().split_once('=') {
            Some((name, _)) => (name, Some(word.tail(name.len() + 1))),
            None => (word.text(), None),
        };
        let (name, takes) = self.grammar.long(spelling);
        self.add_option(name.to_owned(), takes, attached);
    }

    fn cluster(&mut self, word: &Word) {
        let text = word.text();
        for (index, letter) in text.bytes().enumerate().skip(1) {
            if word.is_gap_at(index) {
                continue;
            }
            if !letter.is_ascii() || letter == b'=' {
                break;
            }
            if self.letters_seen & (1 << letter) != 0 {
                continue;
            }
            let name = String::from_iter(['-', char::from(letter)]);
            let takes = self.grammar.exactly(&name).unwrap_or(Takes::Nothing);
            if takes != Takes::Nothing {
                let start = index + 1 + usize::from(text[index + 1..].starts_with('='));
                let attached = if index + 1 < text.len() { Some(word.tail(start)) } else { None };
                return self.add_option(name, takes, attached);
            }
            self.letters_seen |= 1 << letter;
            self.add_option(name, takes, None);
        }
        // The table may not know that this program has single-dash long options.
        if text.len() > 2 {
            self.long_option(word);
        }
    }

    fn add_option(&mut self, name: String, takes: Takes, attached: Option<Word>) {
        let start = self.next - 1;
        let following = &self.words[self.next..];
        let count = match takes {
            Takes::Nothing | Takes::AttachedValue => 0,
            Takes::Value => usize::from(attached.is_none()),
            Takes::TwoValues => 1 + usize::from(attached.is_none()),
            Takes::Command => command_length(following),
        };
        let taken = &following[..count.min(following.len())];
        self.next += taken.len();
        self.found.options.push(GivenOption {
            name,
            value: attached.or_else(|| taken.first().cloned()),
            words: start..self.next,
            shadowed: false,
        });
        self.next += usize::from(takes == Takes::Command);
    }
}

/// How many words come before the `;`, or the `+` of `{} +`, that ends a command of `find`.
fn command_length(words: &[Word]) -> usize {
    let mut previous = "";
    for (index, text) in words.iter().map(Word::text).enumerate() {
        if text == ";" || (text == "+" && previous == "{}") {
            return index;
        }
        previous = text;
    }
    words.len()
}
