//! A rule as its package gives it, before it is placed on any harness.

use style_engine::{Kind, Target};
use style_text::diagnostic::Span;
use style_text::vocabulary;

use crate::Tests;

vocabulary! {
    /// What becomes of a rule or a native hook where the harness cannot carry it as it is.
    pub enum Fallback {
        Degrade = "degrade",
        Skip = "skip",
        Error = "error",
    }
}

/// A rule's behaviour, and what planning needs to place it.
#[derive(Debug)]
pub struct Rule {
    pub id: String,
    pub behaviour: style_engine::Rule,
    /// The events that it asks for.
    pub events: Vec<Kind>,
    /// `when.harness.name`.
    pub harnesses: Option<Vec<String>>,
    /// Whether `when` says anything that is decided at run time.
    pub(crate) is_conditional: bool,
    /// Whether it has `when.agent`.
    pub(crate) names_agents: bool,
    /// `mode: replace`.
    pub replaces: bool,
    pub fallback: Fallback,
    pub priority: f64,
    pub(crate) max_tokens: u32,
    pub enabled: bool,
    pub(crate) has_reason: bool,
    pub tests: Tests,
    /// As they are written, with the package's defaults and the overrides applied.
    pub keys: serde_json::Map<String, serde_json::Value>,
    pub span: Span,
}

impl Rule {
    pub(crate) fn is_on_a_stop(&self) -> bool {
        self.events.iter().any(|event| event.is_stop())
    }

    /// Whether its text is the same for everyone and at every moment.
    pub(crate) fn is_constant(&self) -> bool {
        !self.is_conditional
            && self.behaviour.refresh.is_none()
            && self.behaviour.body.variables().next().is_none()
    }

    /// Whether its text can be written into a file of instructions, with no hook.
    pub(crate) fn is_static(&self) -> bool {
        self.behaviour.target == Target::System
            && self.behaviour.action.properties().only_adds_context
            && self.is_constant()
            && (self.harnesses.is_none() || self.replaces)
    }
}
