//! A rule on its way from another format to ours.

use serde_json::{Map, Value};
use style_engine::Action;

/// One rule of another tool. Ours have one target each, so it may take several.
pub(crate) struct ConvertedRule {
    pub name: String,
    /// Given once it is known which are taken.
    pub id: String,
    pub body: String,
    pub reason: Option<String>,
    pub enabled: bool,
    pub parts: Vec<Part>,
}

impl ConvertedRule {
    pub(crate) fn ids(&self) -> Vec<String> {
        self.ids_from(&self.id)
    }

    /// The first part has the plain id.
    pub(crate) fn ids_from(&self, id: &str) -> Vec<String> {
        let mut ids = vec![id.to_owned()];
        for part in self.parts.iter().skip(1) {
            let mut part_id = format!("{id}-{}", part.label);
            if ids.contains(&part_id) {
                part_id = format!("{part_id}-{}", ids.len());
            }
            ids.push(part_id);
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
        let label = crate::slug(label, "_").unwrap_or_else(|| target.into());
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

    /// Whether `key` is set to `word`.
    pub(crate) fn is(&self, key: &str, word: &str) -> bool {
        self.keys.get(key).is_some_and(|value| value == word)
    }
}
