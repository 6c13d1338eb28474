//! A rule's keys and body, not yet checked.

use style_engine::Action;
use style_text::diagnostic::Span;
use style_text::{Vocabulary, vocabulary};

use super::effect;
use crate::Override;
use crate::yaml::{Map, Member, Node, Value};

pub(super) const RULE_KEYS: &[&str] = &[
    "id",
    "target",
    "tool",
    "names",
    "mcp",
    "skill",
    "event",
    "paths",
    "access",
    "except_access",
    "action",
    "escalate",
    "rewrite",
    "redact",
    "run",
    "timeout",
    "at",
    "repeat",
    "refresh",
    "reinject_on_compact",
    "sources",
    "mode",
    "fail",
    "fallback",
    "priority",
    "max_tokens",
    "max_blocks",
    "enabled",
    "reason",
    "model_text",
    "when",
    "tests",
];

vocabulary! {
    /// The values of `at`: the side of a tool call that a rule takes.
    pub(super) enum Side {
        Before = "before",
        After = "after",
    }
}

pub(super) struct Draft {
    pub id: String,
    pub span: Span,
    pub keys: Map,
    pub body: Option<Node>,
}

impl Draft {
    /// The place of a key's value, or of the rule if the key was left to its default.
    pub(super) fn span_of(&self, key: &str) -> &Span {
        match self.keys.get(key) {
            Some(node) => &node.span,
            None => &self.span,
        }
    }

    /// Changes the keys as if the author had chosen this, so that defaults follow the new action.
    pub(super) fn apply(&mut self, changes: &Override) {
        if let Some(enabled) = changes.enabled {
            self.set("enabled", Value::Bool(enabled));
        }
        if let Some(action) = changes.action {
            self.set_action(action);
        }
        if let Some(paths) = &changes.paths {
            let items = paths.iter().map(|path| self.node(Value::Text(path.clone())));
            self.set("paths", Value::List(items.collect()));
        }
    }

    /// For an override of a whole package. Its action is for the rules that refuse or warn.
    pub(super) fn apply_as_far_as_suits(&mut self, changes: &Override) {
        let is_on_calls = matches!(
            self.keys.get("target").and_then(Node::as_text),
            Some("tool" | "file" | "mcp" | "skill")
        );
        let own = self.action().properties();
        let action = changes.action.filter(|new| {
            let needs_a_call =
                new.properties().asks_user || new.properties().amends || own.notifies_user;
            (own.is_guard || own.notifies_user) && (is_on_calls || !needs_a_call)
        });
        self.apply(&Override { action, ..changes.clone() });
    }

    pub(super) fn action(&self) -> Action {
        self.keys
            .get("action")
            .and_then(Node::as_text)
            .and_then(Action::from_word)
            .unwrap_or(Action::Inject)
    }

    /// Its keys and its text, without its tests.
    pub(super) fn to_json(&self) -> serde_json::Map<String, serde_json::Value> {
        let members = self
            .keys
            .0
            .iter()
            .filter(|member| RULE_KEYS.contains(&member.key.as_str()) && member.key != "tests");
        let keys = members.map(|member| (member.key.clone(), member.node.to_json()));
        keys.chain(self.body.iter().map(|body| ("text".into(), body.to_json()))).collect()
    }

    fn set_action(&mut self, action: Action) {
        let ill_suited: &[&str] = match action {
            Action::Block | Action::Ask => &["at", "repeat", "refresh", "model_text"],
            Action::Interrupt => &["at", "model_text"],
            Action::Warn | Action::Inject | Action::Run => &["fail", "max_blocks"],
            Action::Allow | Action::Rewrite | Action::Redact => {
                &["at", "repeat", "refresh", "model_text", "fail"]
            }
        };
        let of_others =
            effect::KEYS.iter().filter(|(_, owner)| *owner != action).map(|(key, _)| *key);
        self.keys = self.keys.without(ill_suited).without(&Vec::from_iter(of_others));
        // What a refusal says would be untrue of a call that is approved.
        if action == Action::Allow && self.action() != action {
            self.body = None;
        }
        self.set("action", Value::Text(action.to_string()));
        // A guard's text may quote the event, which a warning passes on only if told to.
        let text = self.body.as_ref().and_then(Node::as_text).unwrap_or_default();
        if action.properties().notifies_user
            && text.contains("event.")
            && !self.keys.has("model_text")
        {
            self.set("model_text", Value::Text(String::new()));
        }
    }

    fn set(&mut self, key: &str, value: Value) {
        let member =
            Member { key: key.into(), key_span: self.span.clone(), node: self.node(value) };
        self.keys.0.retain(|member| member.key != key);
        self.keys.0.push(member);
    }

    fn node(&self, value: Value) -> Node {
        Node { value, span: self.span.clone() }
    }
}
