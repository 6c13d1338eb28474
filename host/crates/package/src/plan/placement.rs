//! Where one rule has been put on one harness.

use style_engine::{Capabilities, Kind};

use super::Status;
use crate::{Package, Rule};

pub(super) struct Placement {
    pub status: Status,
    pub reason: Option<String>,
    /// Where it went, for the user.
    pub places: Vec<String>,
    pub delivery: Delivery,
}

/// How a rule reaches the harness.
#[derive(Clone, PartialEq)]
pub(super) enum Delivery {
    Events(Vec<PlacedRule>),
    Instructions(String),
    Replacement(String),
}

/// A rule on one event, as the engine will run it.
#[derive(Clone, PartialEq)]
pub(super) struct PlacedRule {
    pub kind: Kind,
    pub capabilities: Capabilities,
    pub rule: style_engine::Rule,
}

/// A package's rule, and how it reaches the harness.
pub(super) struct PlannedRule<'a> {
    pub package: &'a Package,
    pub rule: &'a Rule,
    pub delivery: Delivery,
}

impl Placement {
    pub(super) fn native(delivery: Delivery) -> Self {
        let places = match &delivery {
            Delivery::Events(rules) => rules.iter().map(|placed| placed.kind.to_string()).collect(),
            Delivery::Instructions(_) => vec!["instructions".into()],
            Delivery::Replacement(_) => vec!["replacement".into()],
        };
        Self { status: Status::Native, reason: None, places, delivery }
    }

    pub(super) fn native_hook(event: &str) -> Self {
        let delivery = Delivery::Events(Vec::new());
        Self { status: Status::NativeHook, reason: None, places: vec![event.into()], delivery }
    }

    pub(super) fn nowhere(status: Status, reason: impl Into<String>) -> Self {
        Self::native(Delivery::Events(Vec::new())).marked(status, reason)
    }

    pub(super) fn marked(self, status: Status, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), ..self }
    }

    pub(super) fn can_refuse(&self) -> bool {
        match &self.delivery {
            Delivery::Events(rules) => rules.iter().all(|placed| placed.capabilities.deny),
            Delivery::Instructions(_) | Delivery::Replacement(_) => false,
        }
    }
}

impl Delivery {
    pub(super) fn on_events(&self) -> &[PlacedRule] {
        match self {
            Self::Events(rules) => rules,
            Self::Instructions(_) | Self::Replacement(_) => &[],
        }
    }
}
