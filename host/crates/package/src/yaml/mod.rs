//! YAML as a tree in which every key and value knows its place.

mod parser;

pub use parser::{SyntaxError, from_str, parse};
use style_text::diagnostic::{SourceFile, Span};

#[derive(Debug, Clone)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Map(Map),
}

#[derive(Debug, Clone, Default)]
pub struct Map(pub Vec<Member>);

#[derive(Debug, Clone)]
pub struct Member {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Map {
    pub(crate) const EMPTY: &Self = &Self(Vec::new());

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.0.iter().find(|member| member.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.node)
    }

    pub fn has(&self, key: &str) -> bool {
        self.member(key).is_some()
    }

    /// The items of the key's list, or its one value. There are none if the key is absent.
    pub fn items(&self, key: &str) -> &[Node] {
        self.get(key).map(Node::items).unwrap_or_default()
    }

    /// The members whose key is wanted.
    pub fn only(&self, wanted: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().filter(|member| wanted(&member.key)).cloned().collect())
    }

    pub(crate) fn without(&self, keys: &[&str]) -> Self {
        self.only(|key| !keys.contains(&key))
    }

    /// This mapping with `upper`'s keys laid over it, each one whole.
    pub fn under(&self, upper: &Self) -> Self {
        let mut merged = self.only(|key| !upper.has(key));
        merged.0.extend(upper.0.iter().cloned());
        merged
    }
}

impl Node {
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list, or the node itself.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The characters that spell a scalar in its file.
    pub(crate) fn as_written(&self) -> String {
        let Span { file, line, column, length } = &self.span;
        line_at(file, *line).chars().skip(column - 1).take(*length).collect()
    }

    /// Whether it is a text written under `|` or `>`, which ends in a line feed that nobody typed.
    pub(crate) fn is_block(&self) -> bool {
        let Span { file, line, column, .. } = &self.span;
        let is_quoted = line_at(file, *line).chars().nth(column - 1) == Some('"')
            && self.as_written().contains(r"\n");
        !is_quoted && self.as_text().is_some_and(|text| text.ends_with('\n'))
    }

    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "nothing",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::Text(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => (*value).into(),
            Value::Number(number) if number.fract() == 0.0 => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(Map(members)) => {
                members.iter().map(|member| (member.key.clone(), member.node.to_json())).collect()
            }
        }
    }
}

/// Lines count from 1. One that the file does not have is empty.
fn line_at(file: &SourceFile, number: usize) -> &str {
    let line = number.checked_sub(1).and_then(|index| file.text.lines().nth(index));
    line.unwrap_or_default()
}
