//! The first half of expansion: walks a word's substitutions and looks up its variables.

use std::rc::Rc;
use std::slice;
use std::sync::Arc;

use super::Walker;
use super::braces;
use super::fields::{self, Evaluated, Piece, Reading, Substitution};
use crate::shell::Uncertainty;
use crate::shell::limits::Work;
use crate::shell::syntax::tree::{self, Expansion, Part};
use crate::shell::variables::Value;
use crate::shell::word::{Payload, Word};

/// Source text up to this length is copied without counting against the limits.
const SHORT_SOURCE: usize = 64;

impl Walker {
    /// The fields that `words` most likely expand to.
    pub(super) fn expand(&mut self, words: &[tree::Word], stdin: &Word) -> Vec<Word> {
        let evaluated = self.evaluate_all(words, stdin);
        fields::of(&evaluated, Reading::Resolved(0))
    }

    /// The same for a place where nothing is split, such as a here-string.
    pub(super) fn expand_to_text(&mut self, word: &tree::Word, stdin: &Word) -> Word {
        let evaluated = Evaluated {
            splits: false,
            ..self.evaluate(word, stdin)
        };
        let mut fields = fields::of(&[evaluated], Reading::Resolved(0));
        fields.pop().unwrap_or_default()
    }

    /// The same for the target of a redirection, which may be a pattern.
    pub(super) fn expand_to_path(&mut self, word: &tree::Word, stdin: &Word) -> Word {
        let mut fields = self.expand(slice::from_ref(word), stdin);
        match fields.len() {
            1 => fields.remove(0),
            _ => Word::join(&fields, " "),
        }
    }

    pub(super) fn evaluate_all<'a>(
        &mut self,
        words: &'a [tree::Word],
        stdin: &Word,
    ) -> Vec<Evaluated<'a>> {
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            let evaluated = self.evaluate(word, stdin);
            if !braces::expand(evaluated, &mut self.budget, &mut all) {
                self.report(Uncertainty::TooLarge);
            }
        }
        all
    }

    fn evaluate<'a>(&mut self, word: &'a tree::Word, stdin: &Word) -> Evaluated<'a> {
        let mut pieces = Vec::with_capacity(word.parts.len());
        for part in &word.parts {
            pieces.push(match part {
                Part::Bare(text) => Piece::Bare(text.into()),
                Part::Quoted(text) => Piece::Quoted(text),
                Part::Expansion {
                    kind,
                    source,
                    quoted,
                } => Piece::Substituted(self.substitute(kind, source.text(), *quoted, stdin)),
            });
        }
        Evaluated {
            pieces,
            splits: !word.is_assignment,
        }
    }

    fn substitute<'a>(
        &mut self,
        expansion: &Expansion,
        source: &'a str,
        quoted: bool,
        stdin: &Word,
    ) -> Rc<Substitution<'a>> {
        let mut substitution = Substitution {
            source,
            quoted,
            ..Substitution::default()
        };
        // The statements of a substitution count their own depth.
        let levels = usize::from(!matches!(expansion, Expansion::Command(_)));
        self.depth += levels;
        self.resolve(expansion, &mut substitution, stdin);
        self.depth -= levels;

        let is_useful = |value: &Value| !matches!(&**value, [word] if word.is_opaque());
        // Left as it is, `$PWD` would be taken for the starting directory.
        if !matches!(expansion, Expansion::Parameter { name, .. } if name == "PWD") {
            substitution.candidates.retain(is_useful);
        }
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
            Expansion::Parameter {
                name,
                subscript,
                fallback,
            } => {
                let subscript = subscript.as_ref().map(|it| self.expand_to_text(it, stdin));
                let subscript = subscript.as_ref().map(Word::text);
                into.keeps_elements = name == "@" || subscript == Some("@");
                into.candidates = self.parameter(name, subscript);
                if let Some(fallback) = fallback {
                    let fallback = self.expand_to_text(fallback, stdin);
                    apply_fallback(&mut into.candidates, fallback);
                }
            }
            Expansion::Alternate(word) => {
                into.candidates
                    .push([self.expand_to_text(word, stdin)].into());
            }
            Expansion::Block(list) => drop(self.branches(slice::from_ref(list), |_| true, stdin)),
            Expansion::Computed(word) => drop(self.evaluate(word, stdin)),
            Expansion::Command(list) => {
                let output = self.in_subshell(|walker| walker.list(list, stdin));
                into.candidates.push(without_final_newlines(&output));
            }
            Expansion::Backticks(script) => {
                let script = Word::literal(script);
                let output = self.in_subshell(|walker| walker.nested_script(&script, stdin));
                into.candidates.push(without_final_newlines(&output));
            }
            Expansion::Process(list) => {
                let output = self.in_subshell(|walker| walker.list(list, stdin));
                into.payload = Some(Arc::new(Payload::Stream(output)));
            }
            Expansion::Array(words) => {
                into.payload = Some(Arc::new(Payload::Elements(self.expand(words, stdin))));
            }
        }
    }

    /// The values that a parameter may have; none if it is unknown.
    fn parameter(&mut self, name: &str, subscript: Option<&str>) -> Vec<Value> {
        let positional = self.scope.positional.clone();
        let (values, index) = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => return Vec::from_iter(positional),
            (_, Ok(0)) => return Vec::from_iter(self.scope.script_name.clone()),
            (_, Ok(number)) => (Vec::from_iter(positional), number - 1),
            _ => match subscript.map(|it| (it, it.parse())) {
                None => (self.variable(name), 0),
                Some((_, Ok(index))) => (self.variable(name), index),
                Some(("@" | "*", _)) => return self.variable(name),
                Some(_) => return Vec::new(),
            },
        };
        let element = |value: Value| match value.get(index) {
            Some(_) if value.len() == 1 => value,
            Some(word) => [self.copy(word)].into(),
            // An unresolved word may have stood for several.
            None if self.mode.hidden_operands
                || value.last().is_some_and(|it| !it.is_literal()) =>
            {
                [Word::unknown()].into()
            }
            None => [Word::default()].into(),
        };
        values.into_iter().map(element).collect()
    }

    fn variable(&mut self, name: &str) -> Vec<Value> {
        let builtin = match (name, self.scope.variables.candidates(name)) {
            ("PWD", _) if self.mode.pwd_is_start => None,
            ("PWD", _) => Some(Rc::clone(&self.scope.directory)),
            ("OLDPWD", _) => self.scope.previous_directory.clone(),
            ("IFS", []) => Some(Rc::new(Word::literal(" \t\n"))),
            (_, candidates) => return candidates.to_vec(),
        };
        Vec::from_iter(builtin.map(|word| [self.copy(&word)].into()))
    }
}

/// The fallback stands in for an empty value, and is one possibility for an unknown one.
fn apply_fallback(candidates: &mut Vec<Value>, fallback: Word) {
    let is_set = |value: &Value| value.first().is_some_and(|word| !word.text().is_empty());
    let count = candidates.len();
    candidates.retain(|value| is_set(value) && !value[0].is_opaque());
    if count == 0 || candidates.len() < count {
        candidates.push([fallback].into());
    }
}

fn without_final_newlines(output: &Word) -> Value {
    [output.slice(0..output.text().trim_end_matches('\n').len())].into()
}
