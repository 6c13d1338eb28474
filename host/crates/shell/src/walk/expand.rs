//! The first half of expansion: walks a word's substitutions and looks up its variables.

use std::rc::Rc;
use std::slice;
use std::sync::Arc;

use super::fields::{Evaluated, Piece, Reading, Substitution};
use super::{Walker, braces, fields, transform};
use crate::Incomplete;
use crate::limits::{MAX_READINGS, Work};
use crate::listing::Listing;
use crate::syntax::tree;
use crate::syntax::tree::{Expansion, Part};
use crate::variables::{POSITIONAL, Value, is_unknown, unknown};
use crate::word::{Payload, Word, total_size};

/// Source text up to this length is copied without counting against the limits.
const SHORT_SOURCE: usize = 64;

impl Walker {
    /// The fields of each resolved reading, likeliest first. Never empty. Past the limit, one
    /// with a forgotten part stands for the rest.
    pub(super) fn readings(&mut self, words: &[Evaluated<'_>]) -> Vec<Vec<Word>> {
        let count = fields::count_readings(words);
        let mut readings = vec![fields::assemble(words, Reading::Resolved(0))];
        for index in 1..count.min(MAX_READINGS) {
            if !self.afford(Work::Values, total_size(&readings[index - 1])) {
                break;
            }
            readings.push(fields::assemble(words, Reading::Resolved(index)));
        }
        if count > MAX_READINGS {
            let mut rest = readings[0].clone();
            let last = rest.pop().unwrap_or_default();
            rest.push(Word::join([&last, &Word::forgotten()], ""));
            readings.push(rest);
        }
        readings
    }

    fn likeliest(&mut self, words: &[Evaluated<'_>]) -> Vec<Word> {
        self.has_guessed |= fields::count_readings(words) > 1;
        fields::assemble(words, Reading::Resolved(0))
    }

    /// The fields that `words` most likely expand to.
    pub(super) fn expand(&mut self, words: &[tree::RawWord], stdin: &Word) -> Vec<Word> {
        let evaluated = self.evaluate_all(words, stdin);
        self.likeliest(&evaluated)
    }

    fn evaluate_unsplit<'a>(
        &mut self,
        word: &'a tree::RawWord,
        stdin: &Word,
    ) -> [Evaluated<'a>; 1] {
        let pieces = self.evaluate(word, stdin).pieces;
        [Evaluated { pieces, splits: false }]
    }

    /// The same for a place where nothing is split.
    pub(super) fn expand_to_text(&mut self, word: &tree::RawWord, stdin: &Word) -> Word {
        let evaluated = self.evaluate_unsplit(word, stdin);
        self.likeliest(&evaluated).pop().unwrap_or_default()
    }

    /// Each text that `word` may expand to where nothing is split, likeliest first.
    pub(super) fn expand_to_texts(&mut self, word: &tree::RawWord, stdin: &Word) -> Vec<Word> {
        let evaluated = self.evaluate_unsplit(word, stdin);
        self.readings(&evaluated).into_iter().map(one_word).collect()
    }

    /// Each path that the target of a redirection, which may be a pattern, may expand to.
    pub(super) fn expand_to_paths(&mut self, word: &tree::RawWord, stdin: &Word) -> Vec<Word> {
        let evaluated = self.evaluate_all(slice::from_ref(word), stdin);
        self.readings(&evaluated).into_iter().map(one_word).collect()
    }

    pub(super) fn evaluate_all<'a>(
        &mut self,
        words: &'a [tree::RawWord],
        stdin: &Word,
    ) -> Vec<Evaluated<'a>> {
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            let evaluated = self.evaluate(word, stdin);
            if !braces::expand(evaluated, self.mode.rounds, &mut self.budget, &mut all) {
                self.report(Incomplete::TooLarge);
            }
        }
        all
    }

    fn evaluate<'a>(&mut self, word: &'a tree::RawWord, stdin: &Word) -> Evaluated<'a> {
        let mut pieces = Vec::with_capacity(word.parts.len());
        for part in &word.parts {
            pieces.push(match part {
                Part::Bare(text) => Piece::Bare(text.into()),
                Part::Quoted(text) => Piece::Quoted(text),
                Part::Expansion { kind, source, quoted } => {
                    Piece::Substituted(self.substitute(kind, source.text(), *quoted, stdin))
                }
            });
        }
        Evaluated { pieces, splits: !word.is_assignment }
    }

    fn substitute<'a>(
        &mut self,
        expansion: &Expansion,
        source: &'a str,
        quoted: bool,
        stdin: &Word,
    ) -> Rc<Substitution<'a>> {
        let mut substitution = Substitution { source, quoted, ..Substitution::default() };
        // The statements of a substitution count their own depth.
        let levels = usize::from(!matches!(expansion, Expansion::Command(_)));
        self.depth += levels;
        self.resolve(expansion, &mut substitution, stdin);
        self.depth -= levels;

        // Left as it is, `$PWD` would be taken for the starting directory.
        if !matches!(expansion, Expansion::Parameter { name, .. } if name == "PWD") {
            substitution.is_open = substitution.candidates.iter().any(is_unknown);
            substitution.candidates.retain(|value| !is_unknown(value));
        }
        // Only the usual separators are followed.
        substitution.is_open |= !quoted && !self.scope.variables.candidates("IFS").is_empty();
        if !substitution.candidates.is_empty() && !self.may_substitute(&substitution) {
            substitution.candidates.clear();
        }
        if source.len() > SHORT_SOURCE && !self.afford(Work::Values, source.len()) {
            substitution.source = "$(…)";
        }
        Rc::new(substitution)
    }

    /// Measuring a value takes time of its own, so that stops when nothing is left to spend.
    fn may_substitute(&mut self, substitution: &Substitution<'_>) -> bool {
        self.afford(Work::Values, 1) && self.afford(Work::Values, substitution.value_size())
    }

    fn resolve(&mut self, expansion: &Expansion, into: &mut Substitution<'_>, stdin: &Word) {
        match expansion {
            Expansion::Parameter { name, subscript, fallback, assigns } => {
                let subscript = subscript.as_ref().map(|word| self.expand_to_text(word, stdin));
                let subscript = subscript.as_ref().map(Word::text);
                into.keeps_elements = name == "@" || subscript == Some("@");
                into.candidates = self.parameter(name, subscript);
                into.origins = self.origins_of_variable(name, &into.candidates);
                if let Some(fallback) = fallback {
                    let fallbacks = self.expand_to_texts(fallback, stdin);
                    apply_fallback(&mut into.candidates, fallbacks);
                    if *assigns {
                        self.set_variable(name, into.candidates.clone());
                    }
                }
            }
            Expansion::Transformed { name, subscript, operation } => {
                let subscript = subscript.as_ref().map(|word| self.expand_to_text(word, stdin));
                let subscript = subscript.as_ref().map(Word::text);
                let operation = self.expand_to_text(operation, stdin);
                into.keeps_elements = name == "@" || subscript == Some("@");
                into.candidates = self.transformed(name, subscript, &operation);
            }
            Expansion::Alternate(word) => {
                into.candidates = alternate_values(self.expand_to_texts(word, stdin));
            }
            Expansion::Block(list) => {
                let before = self.scope.variables.clone();
                let output = self.list(list, stdin);
                self.show(&output.origins);
                self.merge(&before);
            }
            Expansion::Computed(word) => {
                self.evaluate(word, stdin);
                self.mark_names_uncertain(slice::from_ref(word));
            }
            Expansion::Command(list) => {
                self.capture(into, |walker| walker.list(list, stdin));
            }
            Expansion::Backticks(script) => {
                let script = Word::literal(script);
                self.capture(into, |walker| walker.nested_script(&script, stdin));
            }
            Expansion::Process(list) => {
                let status = self.statuses.last;
                let output = self.in_subshell(|walker| {
                    walker.mode.piped = true;
                    walker.list(list, stdin)
                });
                self.statuses.last = status;
                into.payload = Some(Arc::new(Payload::Stream(output)));
            }
            Expansion::Array(words) => {
                into.payload = Some(Arc::new(Payload::Elements(self.expand(words, stdin))));
            }
        }
    }

    /// A command substitution.
    fn capture(&mut self, into: &mut Substitution<'_>, walk: impl FnOnce(&mut Self) -> Word) {
        let output = self.in_subshell(|walker| {
            walker.mode.piped = false;
            walker.scope.options.exits_on_error = false;
            walk(walker)
        });
        let mut value = output.without_final_newlines();
        if output.has_invisible_gap() && !value.has_invisible_gap() {
            value.push_gap("");
        }
        let paths = Listing::of(&output).map(Listing::names).unwrap_or_default();
        if !paths.is_empty() {
            into.candidates.push([Word::join(&paths, "\n")].into());
        }
        into.origins = output.origins;
        into.candidates.push([value].into());
    }

    fn transformed(&mut self, name: &str, subscript: Option<&str>, operation: &Word) -> Vec<Value> {
        if name == "!" {
            return self.indirect(operation.text());
        }
        let first_index = match (name, subscript) {
            ("@" | "*", _) => Some(1),
            (_, Some("@" | "*")) => Some(0),
            _ => None,
        };
        let mut values = self.parameter(name, subscript);
        for value in &mut values {
            let may_apply = !is_unknown(value)
                && self.afford(Work::Values, 1)
                && self.afford(Work::Values, transform::cost(value, operation));
            let result =
                if may_apply { transform::apply(value, operation, first_index) } else { None };
            *value = result.unwrap_or_else(unknown);
        }
        values
    }

    /// `${!name}`, which is followed only if `name` has one possible value.
    fn indirect(&mut self, name: &str) -> Vec<Value> {
        if let [value] = self.parameter(name, None).as_slice()
            && let Some(target) = value.first()
        {
            return self.parameter(target.text(), None);
        }
        Vec::new()
    }

    /// The values that a parameter may have; none if it is unknown.
    fn parameter(&mut self, name: &str, subscript: Option<&str>) -> Vec<Value> {
        let (values, index) = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => return self.variable(POSITIONAL),
            (_, Ok(0)) => return Vec::from_iter(self.scope.script_name.clone()),
            (_, Ok(number)) => (self.variable(POSITIONAL), number - 1),
            _ => match subscript.map(|text| (text, text.parse())) {
                None => (self.variable(name), 0),
                Some((_, Ok(index))) => (self.variable(name), index),
                Some(("@" | "*", _)) => return self.variable(name),
                Some(_) => return Vec::new(),
            },
        };
        values.into_iter().map(|value| self.element(value, index)).collect()
    }

    fn element(&mut self, value: Value, index: usize) -> Value {
        match value.get(index) {
            Some(_) if value.len() == 1 => value,
            Some(word) => [self.copy(word)].into(),
            // An unresolved word may have stood for several.
            None if self.mode.hidden_operands
                || value.last().is_some_and(|last| !last.is_literal()) =>
            {
                unknown()
            }
            None => [Word::default()].into(),
        }
    }

    fn variable(&mut self, name: &str) -> Vec<Value> {
        let builtin = match (name, self.scope.variables.candidates(name)) {
            ("PWD", _) if self.mode.pwd_is_start => None,
            ("PWD", _) => Some(Arc::clone(&self.scope.directory)),
            ("OLDPWD", _) => self.scope.previous_directory.clone(),
            ("IFS", []) => Some(Arc::new(Word::literal(" \t\n"))),
            (_, candidates) => return candidates.to_vec(),
        };
        Vec::from_iter(builtin.map(|word| [self.copy(&word)].into()))
    }
}

/// `${name:+word}` is one of the texts of its word, or nothing.
fn alternate_values(texts: Vec<Word>) -> Vec<Value> {
    texts.into_iter().chain([Word::default()]).map(|text| [text].into()).collect()
}

/// The fallback stands in for an empty value, and is one possibility for an unknown one.
fn apply_fallback(candidates: &mut Vec<Value>, fallbacks: Vec<Word>) {
    let is_open = candidates.is_empty() || candidates.iter().any(is_unknown);
    let may_be_empty = is_open || !candidates.iter().all(is_set);
    candidates.retain(|value| is_set(value) && !is_unknown(value));
    if may_be_empty {
        candidates.extend(fallbacks.into_iter().map(|fallback| [fallback].into()));
    }
    if is_open {
        candidates.push(unknown());
    }
}

fn is_set(value: &Value) -> bool {
    value.first().is_some_and(|word| !word.text().is_empty())
}

fn one_word(mut fields: Vec<Word>) -> Word {
    match fields.len() {
        1 => fields.remove(0),
        _ => Word::join(&fields, " "),
    }
}
