//! A rule's `when`: who is acting, with which model, and what the event must hold.

use serde::{Deserialize, Serialize};

use crate::{Check, Condition, Fact, Field, Pattern, Tier};

/// Accepted values, and whether the lack of a value is accepted too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OneOf<T> {
    pub values: Vec<T>,
    pub unknown: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Agents {
    pub any: bool,
    pub main: bool,
    pub types: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct When {
    pub agents: Agents,
    pub model: Option<OneOf<Pattern>>,
    pub provider: Option<OneOf<String>>,
    pub effort: Option<OneOf<Tier>>,
    pub effort_approximate: Option<bool>,
    pub permission_mode: Option<OneOf<String>>,
    /// Cheapest first.
    pub conditions: Vec<Condition>,
}

impl When {
    /// The conditions at every depth that hold no others.
    pub fn leaves(&self) -> Vec<&Condition> {
        self.conditions.iter().flat_map(Condition::leaves).collect()
    }

    /// Those that the conditions test.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Condition::Field(field, _) => Some(field),
            _ => None,
        })
    }

    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Condition::Check(check) => Some(check),
            _ => None,
        })
    }

    pub fn has_check(&self) -> bool {
        self.checks().next().is_some()
    }

    /// Whether a check or a plugin has a say.
    pub fn runs_code(&self) -> bool {
        self.conditions.iter().any(Condition::runs_code)
    }

    /// The facts without which the rule cannot match.
    pub fn required_facts(&self) -> Vec<Fact> {
        let effort = is_required(&self.effort) || self.effort_approximate.is_some();
        let facts = [
            (Fact::Model, is_required(&self.model)),
            (Fact::Provider, is_required(&self.provider)),
            (Fact::Effort, effort),
            (Fact::PermissionMode, is_required(&self.permission_mode)),
        ];
        facts.into_iter().filter(|(_, required)| *required).map(|(fact, _)| fact).collect()
    }
}

fn is_required<T>(accepted: &Option<OneOf<T>>) -> bool {
    matches!(accepted, Some(OneOf { unknown: false, .. }))
}
