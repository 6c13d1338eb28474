//! A rule on its way from another format to ours.

use serde_json::{Map, Value, json};
use style_engine::Action;

/// One rule of another tool. Ours have one target each, so it may take several.
pub(crate) struct Converted {
    pub name: String,
    /// Given once it is known which are taken.
    pub id: String,
    pub body: String,
    pub reason: Option<String>,
    pub enabled: bool,
    pub parts: Vec<Part>,
}

impl Converted {
    pub(crate) fn ids(&self) -> Vec<String> {
        self.ids_from(&self.id)
    }

    /// The first part has the plain id.
    pub(crate) fn ids_from(&self, id: &str) -> Vec<String> {
        let mut ids = vec![id.to_owned()];
        for part in self.parts.iter().skip(1) {
            let wanted = format!("{id}-{}", part.label);
            ids.push(if ids.contains(&wanted) {
                format!("{wanted}-{}", ids.len())
            } else {
                wanted
            });
        }
        ids
    }
}

/// One rule of ours, without its id and text.
pub(crate) struct Part {
    /// Tells its id from those of the other parts.
    label: String,
    /// In the order in which they are written.
    pub keys: Map<String, Value>,
    /// Empty for all.
    pub agents: Vec<String>,
    pub conditions: Vec<Value>,
}

impl Part {
    pub(crate) fn new(label: &str, target: &str) -> Self {
        let label = super::slug(label, "_").unwrap_or_else(|| target.into());
        let part = Self { label, keys: Map::new(), agents: Vec::new(), conditions: Vec::new() };
        part.with("target", target)
    }

    pub(crate) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys.insert(key.into(), value.into());
        self
    }

    pub(crate) fn when(mut self, conditions: impl IntoIterator<Item = Value>) -> Self {
        self.conditions.extend(conditions);
        self
    }

    pub(crate) fn acting(self, action: Action) -> Self {
        self.with("action", action.to_string())
    }

    pub(crate) fn is(&self, key: &str, word: &str) -> bool {
        self.keys.get(key).is_some_and(|value| value == word)
    }
}

pub(crate) fn test(field: &str, operator: &str, pattern: impl Into<Value>) -> Value {
    json!({"field": field, "op": operator, "pattern": pattern.into()})
}

/// One condition for these alternatives, unless there are none.
pub(crate) fn any(mut branches: Vec<Value>) -> Option<Value> {
    if branches.len() > 1 { Some(json!({"any": branches})) } else { branches.pop() }
}

/// A single item is written without brackets.
pub(crate) fn one_or_list(items: &[impl AsRef<str>]) -> Value {
    match items {
        [one] => one.as_ref().into(),
        _ => items.iter().map(AsRef::as_ref).collect(),
    }
}

/// The items in their order, each once.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// What the user is told about one rule.
#[derive(Default)]
pub(crate) struct Notes {
    pub lines: Vec<String>,
    pub has_change: bool,
}

impl Notes {
    /// The rule does not behave as it did, or not as it reads.
    pub(crate) fn change(&mut self, how: impl Into<String>) {
        self.has_change = true;
        self.remark(how);
    }

    pub(crate) fn remark(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.lines.contains(&what) {
            self.lines.push(what);
        }
    }
}
