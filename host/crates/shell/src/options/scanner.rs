//! Goes through a command's words once, and sorts each into an option or an operand.

use super::grammar::Grammar;
use super::table::Takes;
use super::{GivenOption, Invocation};
use crate::word::{Word, is_listed, program};

/// After an option that the table lacks, these are subcommands, and not that option's value.
const COMMON_SUBCOMMANDS: &str = "add config describe diff exec explain get help info install list log logs plan run search show status view";

pub(super) fn scan(words: &[Word], grammar: Grammar<'_>) -> Invocation {
    let scanner = Scanner {
        words,
        next: 1,
        has_help_word: grammar.has_trait("help-word"),
        grammar,
        letters_seen: 0,
        after_unlisted_option: None,
        found: Invocation::default(),
    };
    scanner.scan()
}

struct Scanner<'a> {
    words: &'a [Word],
    next: usize,
    grammar: Grammar<'a>,
    has_help_word: bool,
    /// One bit for each ASCII letter already noted as a flag, so that repeats cost nothing.
    letters_seen: u128,
    /// The index of the word that follows the last option which may take a value unknown to us.
    after_unlisted_option: Option<usize>,
    found: Invocation,
}

impl Scanner<'_> {
    fn scan(mut self) -> Invocation {
        while self.found.options_end.is_none()
            && let Some(word) = self.words.get(self.next)
        {
            self.next += 1;
            match word.text().as_bytes() {
                b"--" => {
                    self.found.has_double_dash = true;
                    self.found.options_end = Some(self.next);
                }
                [b'-', b'-', ..] => self.long_option(word),
                [b'+', _, ..] if self.grammar.plus_options => self.long_option(word),
                [b'-', _, ..] if self.is_one_option(word) => self.long_option(word),
                [b'-', _, ..] => self.cluster(word),
                _ => self.operand(word),
            }
        }
        let rest = self.words.iter().skip(self.next);
        self.found.operands.extend(rest.cloned());
        self.found.operand_words.extend(self.next..self.words.len());
        self.found.spelling = self.grammar.spelling;
        self.found
    }

    fn operand(&mut self, word: &Word) {
        if self.has_help_word && word.text() == "help" && self.is_at_end() {
            return self.add_option("--help".into(), Takes::Nothing, None);
        }
        let is_skippable = self.is_skippable(word.text());
        if is_skippable {
            self.found.skippable.push(self.found.operands.len());
        }
        self.found.operands.push(word.clone());
        self.found.operand_words.push(self.next - 1);
        if is_skippable && !self.grammar.ordered {
            return;
        }
        if !self.enter_subcommand(word) && self.grammar.ordered {
            self.found.options_end = Some(self.next);
        }
        self.found.subcommand_ignores_case |= self.grammar.has_trait("any-case-keys");
    }

    fn is_skippable(&self, text: &str) -> bool {
        if self.after_unlisted_option != Some(self.next - 1) {
            // `@name` picks a site for `wp` and `drush`.
            return (text.starts_with('@') && self.found.operands.is_empty())
                || (matches!(text, "alpha" | "beta") && self.grammar.has_trait("release-tracks"));
        }
        !self.grammar.has_trait("complete")
            && !is_listed(COMMON_SUBCOMMANDS, text)
            && !self.grammar.has_subcommand(text)
    }

    fn is_at_end(&self) -> bool {
        self.next == self.words.len()
    }

    /// `-h` has other meanings, which the table lists. A shell script may know no option at all.
    fn asks_for_help(&self, name: &str) -> bool {
        let is_help = self.grammar.spelling.same(name, "--help")
            || (name == "-h"
                && self.is_at_end()
                && self.words[self.next - 1].text() == name
                && self.grammar.exactly(name).is_none());
        is_help && !program(self.words).ends_with(".sh")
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
            if takes == Takes::Value && self.grammar.has_trait("next-word") {
                self.add_option(name, takes, None);
                continue;
            }
            if !matches!(takes, Takes::Nothing | Takes::DryRun) {
                let start = index
                    + 1
                    + usize::from(text[index + 1..].starts_with('=') && index + 2 < text.len());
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
        let is_off = matches!(takes, Takes::Nothing | Takes::DryRun)
            && attached.as_ref().is_some_and(|value| switches_off(&name, value.text()));
        let previews = !is_off && (takes == Takes::DryRun || self.asks_for_help(&name));
        if attached.is_none() && self.grammar.exactly(&name).is_none() {
            self.after_unlisted_option = Some(self.next);
        }
        let count = match takes {
            Takes::Nothing | Takes::DryRun | Takes::AttachedValue => 0,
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
            is_off,
            previews,
        });
        self.next += usize::from(takes == Takes::Command);
    }
}

fn switches_off(option: &str, value: &str) -> bool {
    value.eq_ignore_ascii_case("false") || (option == "--dry-run" && matches!(value, "none" | "0"))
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
