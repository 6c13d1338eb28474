//! A user's changes to the rules of someone else's package.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use style_engine::Action;

use super::rule::Draft;
use super::yaml::{Map, Member, Node, Value};

/// By rule id.
pub type Overrides = BTreeMap<String, Override>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub enabled: Option<bool>,
    pub action: Option<Action>,
    pub paths: Option<Vec<String>>,
}

impl Override {
    /// The rule's keys as if its author had chosen this, so that defaults follow the new action.
    pub(super) fn laid_over(&self, Draft { keys, span, body, .. }: &Draft) -> Map {
        let node = |value| Node { value, span: span.clone() };
        let text = |text: &String| node(Value::Text(text.clone()));
        let values = [
            ("enabled", self.enabled.map(Value::Bool)),
            ("action", self.action.map(|action| Value::Text(action.to_string()))),
            (
                "paths",
                self.paths.as_ref().map(|paths| Value::List(paths.iter().map(text).collect())),
            ),
        ];
        let members = values.into_iter().filter_map(|(key, value)| {
            Some(Member { key: key.into(), key_span: span.clone(), node: node(value?) })
        });
        let ill_suited: &[&str] = match self.action {
            Some(Action::Block | Action::Ask) => &["at", "repeat", "refresh", "model_text"],
            Some(Action::Interrupt) => &["at", "model_text"],
            Some(Action::Warn | Action::Inject) => &["fail", "max_blocks"],
            None => &[],
        };
        let mut keys = keys.only(|key| !ill_suited.contains(&key)).under(&Map(members.collect()));
        // A guard's text may quote the event, which a warning passes on only if told to.
        let quotes_event =
            body.iter().filter_map(Node::as_text).any(|text| text.contains("event."));
        if self.action == Some(Action::Warn) && quotes_event && !keys.has("model_text") {
            let node = node(Value::Text(String::new()));
            keys.0.push(Member { key: "model_text".into(), key_span: span.clone(), node });
        }
        keys
    }
}
