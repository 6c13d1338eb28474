//! Reads YAML nodes as the types that the format asks for, and collects what is wrong. A reader
//! that returns `None` has already reported why, unless its name ends in `_at`: those read an
//! optional key of a mapping, which may simply be absent.

use std::ops::RangeInclusive;

use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{Vocabulary, suggest};

use crate::keys;
use crate::yaml::{Map, Node, Value};

pub(crate) const SCHEMA: Code = Code::InvalidSchema;

#[derive(Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    /// The id of the rule that is being read.
    pub(crate) rule: Option<String>,
}

impl Report {
    /// For a file whose first error ends the reading: what `read` gives, or the first error that it
    /// reports. `read` may return `None` only once it has reported one.
    pub fn first_error<T>(read: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, Diagnostic> {
        let mut report = Self::default();
        let value = read(&mut report);
        match report.diagnostics.into_iter().find(Diagnostic::is_error) {
            Some(error) => Err(error),
            None => value.ok_or_else(|| Diagnostic::error(SCHEMA, "the file is not valid")),
        }
    }

    /// In the order of their places.
    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_cached_key(|diagnostic| {
            diagnostic.span.as_ref().map(|at| (at.file.path.clone(), at.line, at.column))
        });
        self.diagnostics
    }

    pub fn add(&mut self, mut diagnostic: Diagnostic) {
        diagnostic.rule = self.rule.clone();
        self.diagnostics.push(diagnostic);
    }

    pub fn ok<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.add(diagnostic)).ok()
    }

    pub fn error(&mut self, code: Code, span: &Span, message: impl Into<String>) {
        self.add(Diagnostic::error(code, message).at(span));
    }

    pub fn error_with_help(
        &mut self,
        code: Code,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.add(Diagnostic::error(code, message).help(help).at(span));
    }

    pub fn warning(&mut self, code: Code, span: &Span, message: impl Into<String>) {
        self.add(Diagnostic::warning(code, message).at(span));
    }

    pub fn wrong_type<T>(&mut self, code: Code, node: &Node, expected: &str) -> Option<T> {
        let diagnostic = type_mismatch(code, node, expected);
        self.add(match node.value {
            Value::Bool(_) | Value::Number(_) | Value::Map(_) if expected == "a string" => {
                diagnostic.help("put the value in quotes")
            }
            _ => diagnostic,
        });
        None
    }

    pub fn unknown_keys(&mut self, code: Code, map: &Map, known: &[&str]) {
        for member in map.0.iter().filter(|member| !known.contains(&member.key.as_str())) {
            let key = member.key.as_str();
            let help = match keys::proper_place(key, known) {
                Some(place) => place.into(),
                None => suggest(key, known),
            };
            self.error_with_help(code, &member.key_span, format!("unknown key `{key}`"), help);
        }
    }

    /// Reports each of `keys` that the mapping has, as `` `key` why ``.
    pub fn forbid(&mut self, code: Code, map: &Map, keys: &[&str], why: &str) {
        for member in keys.iter().filter_map(|key| map.member(key)) {
            self.error(code, &member.key_span, format!("`{}` {why}", member.key));
        }
    }

    pub fn required<'a>(
        &mut self,
        code: Code,
        map: &'a Map,
        key: &str,
        owner: &Span,
    ) -> Option<&'a Node> {
        if !map.has(key) {
            self.error(code, owner, format!("`{key}` is required"));
        }
        map.get(key)
    }

    pub fn map<'a>(&mut self, node: &'a Node) -> Option<&'a Map> {
        match &node.value {
            Value::Map(map) => Some(map),
            _ => self.wrong_type(SCHEMA, node, "a mapping"),
        }
    }

    /// A mapping with no keys but `known`.
    pub fn record<'a>(&mut self, node: &'a Node, known: &[&str]) -> Option<&'a Map> {
        let map = self.map(node)?;
        self.unknown_keys(SCHEMA, map, known);
        Some(map)
    }

    /// As [`map`](Self::map), but a key with nothing after it is an empty mapping.
    pub fn map_or_empty<'a>(&mut self, node: &'a Node) -> Option<&'a Map> {
        match node.value {
            Value::Null => Some(Map::EMPTY),
            _ => self.map(node),
        }
    }

    /// As [`record`](Self::record), but a key with nothing after it is an empty mapping.
    pub fn record_or_empty<'a>(&mut self, node: &'a Node, known: &[&str]) -> Option<&'a Map> {
        let map = self.map_or_empty(node)?;
        self.unknown_keys(SCHEMA, map, known);
        Some(map)
    }

    /// A string. A number, a boolean or the word `null` is taken as it is written, so `1.10` keeps
    /// its zero.
    pub fn scalar(&mut self, node: &Node) -> Option<String> {
        match &node.value {
            Value::Text(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(node.as_written()),
            Value::Null if node.as_written() == "null" => Some("null".into()),
            Value::Null | Value::List(_) | Value::Map(_) => {
                self.add(type_mismatch(SCHEMA, node, "a string"));
                None
            }
        }
    }

    /// One [`scalar`](Self::scalar), or a list of them.
    pub fn scalars<T: FromIterator<String>>(&mut self, node: &Node) -> Option<T> {
        node.items().iter().map(|item| self.scalar(item)).collect()
    }

    pub fn list<'a>(&mut self, node: &'a Node) -> &'a [Node] {
        match &node.value {
            Value::List(items) => items,
            _ => self.wrong_type(SCHEMA, node, "a list").unwrap_or_default(),
        }
    }

    pub fn text<'a>(&mut self, node: &'a Node) -> Option<&'a str> {
        node.as_text().or_else(|| self.wrong_type(SCHEMA, node, "a string"))
    }

    /// A string that `is_valid` accepts; `expected` describes those.
    pub fn shaped<'a>(
        &mut self,
        code: Code,
        node: &'a Node,
        expected: &str,
        is_valid: impl Fn(&str) -> bool,
    ) -> Option<&'a str> {
        self.parsed(code, node, expected, |text| is_valid(text).then_some(text))
    }

    /// What `parse` makes of a string; `expected` describes those that it accepts.
    pub(crate) fn parsed<'a, T>(
        &mut self,
        code: Code,
        node: &'a Node,
        expected: &str,
        parse: impl Fn(&'a str) -> Option<T>,
    ) -> Option<T> {
        let Some(text) = node.as_text() else {
            return self.wrong_type(code, node, expected);
        };
        let value = parse(text);
        if value.is_none() {
            self.error(code, &node.span, format!("expected {expected}, found `{text}`"));
        }
        value
    }

    pub fn name<'a>(&mut self, node: &'a Node) -> Option<&'a str> {
        self.shaped(SCHEMA, node, "a string that is not empty", |text| !text.trim().is_empty())
    }

    /// One value or a list of them, which may not be empty.
    pub fn one_or_more<T>(
        &mut self,
        node: &Node,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<T> {
        self.non_empty_items(node).iter().filter_map(|item| read(self, item)).collect()
    }

    /// The items of a list, which may not be empty, or the node itself.
    pub(crate) fn non_empty_items<'a>(&mut self, node: &'a Node) -> &'a [Node] {
        if node.items().is_empty() {
            self.error(SCHEMA, &node.span, "the list is empty");
        }
        node.items()
    }

    pub fn names(&mut self, node: &Node) -> Vec<String> {
        self.one_or_more(node, |report, item| report.name(item).map(String::from))
    }

    pub fn word<T: Vocabulary>(&mut self, node: &Node) -> Option<T> {
        self.word_among(node, T::ALL)
    }

    pub(crate) fn word_among<T: Vocabulary>(&mut self, node: &Node, known: &[T]) -> Option<T> {
        let words: Vec<&str> = known.iter().map(|word| word.as_str()).collect();
        T::from_word(self.choice(node, &words)?)
    }

    pub fn choice<'a>(&mut self, node: &'a Node, known: &[&str]) -> Option<&'a str> {
        let word = self.text(node)?;
        if !known.contains(&word) {
            let message = format!("unknown value `{word}`");
            self.error_with_help(SCHEMA, &node.span, message, suggest(word, known));
            return None;
        }
        Some(word)
    }

    pub fn boolean(&mut self, node: &Node) -> Option<bool> {
        match node.value {
            Value::Bool(value) => Some(value),
            _ => self.wrong_type(SCHEMA, node, "`true` or `false`"),
        }
    }

    pub fn integer(&mut self, code: Code, node: &Node, range: RangeInclusive<u32>) -> Option<u32> {
        let (least, most) = range.into_inner();
        if let Value::Number(number) = node.value
            && number.fract() == 0.0
            && (least.into()..=most.into()).contains(&number)
        {
            return Some(number as u32);
        }
        let bound = if most == u32::MAX { "up".into() } else { format!("to {most}") };
        self.error(code, &node.span, format!("expected a whole number from {least} {bound}"));
        None
    }

    /// Empty if it is absent or faulty.
    pub(crate) fn map_at<'a>(&mut self, map: &'a Map, key: &str) -> &'a Map {
        map.get(key).and_then(|node| self.map(node)).unwrap_or(Map::EMPTY)
    }

    /// Empty if it is absent or no mapping.
    pub(crate) fn record_at<'a>(&mut self, map: &'a Map, key: &str, known: &[&str]) -> &'a Map {
        map.get(key).and_then(|node| self.record(node, known)).unwrap_or(Map::EMPTY)
    }

    /// Empty if it is absent or faulty.
    pub(crate) fn list_at<'a>(&mut self, map: &'a Map, key: &str) -> &'a [Node] {
        map.get(key).map(|node| self.list(node)).unwrap_or_default()
    }

    pub(crate) fn text_at(&mut self, map: &Map, key: &str) -> Option<String> {
        self.text(map.get(key)?).map(String::from)
    }

    pub(crate) fn word_at<T: Vocabulary>(&mut self, map: &Map, key: &str) -> Option<T> {
        self.word(map.get(key)?)
    }

    pub(crate) fn boolean_at(&mut self, map: &Map, key: &str) -> Option<bool> {
        self.boolean(map.get(key)?)
    }

    pub(crate) fn integer_at(
        &mut self,
        code: Code,
        map: &Map,
        key: &str,
        range: RangeInclusive<u32>,
    ) -> Option<u32> {
        self.integer(code, map.get(key)?, range)
    }

    /// The mapping's `priority`, if it has a valid one.
    pub(crate) fn priority(&mut self, map: &Map) -> Option<f64> {
        let node = map.get("priority")?;
        match node.value {
            Value::Number(number) if number >= 0.0 && number.is_finite() => Some(number),
            Value::Number(_) => {
                self.error(SCHEMA, &node.span, "expected a number that is not negative");
                None
            }
            _ => self.wrong_type(SCHEMA, node, "a number"),
        }
    }
}

fn type_mismatch(code: Code, node: &Node, expected: &str) -> Diagnostic {
    let message = format!("expected {expected}, found {}", node.type_name());
    Diagnostic::error(code, message).at(&node.span)
}
