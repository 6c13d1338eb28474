//! A rule's `when`: who is acting, and with which model.

use serde::{Deserialize, Serialize};
use style_text::{Vocabulary, excerpt, vocabulary};

use super::judge::{Evaluator, MatchResult};
use super::{Check, Condition, Fact, Pattern};

vocabulary! {
    pub enum Tier {
        None = "none",
        Minimal = "minimal",
        Low = "low",
        Medium = "medium",
        High = "high",
        ExtraHigh = "xhigh",
        Max = "max",
        /// The model decides for itself; outside the order.
        Open = "open",
    }
}

#[derive(Debug, Clone)]
pub struct Effort {
    /// The harness's own word.
    pub raw: String,
    pub tier: Option<Tier>,
    /// Whether the tier is the user's guess rather than the codec's knowledge.
    pub approximate: bool,
}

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
    /// Everything but the conditions. Facts that cost I/O come last.
    pub(super) fn admits(&self, judge: &Evaluator) -> MatchResult {
        let equals = |accepted: &String, value: &str| accepted == value;
        let like = |glob: &Pattern, value: &str| glob.is_match(value) == Ok(true);
        (self.admits_agent(judge))
            .and(|| fact_is(judge, Fact::PermissionMode, &self.permission_mode, equals))
            .and(|| fact_is(judge, Fact::Model, &self.model, like))
            .and(|| fact_is(judge, Fact::Provider, &self.provider, equals))
            .and(|| {
                fact_is(judge, Fact::Effort, &self.effort, |tier, value| tier.as_str() == value)
            })
            .and(|| self.admits_approximation(judge))
    }

    fn admits_agent(&self, judge: &Evaluator) -> MatchResult {
        let Agents { any, main, types } = &self.agents;
        let event = judge.cx.event;
        match (&event.agent_id, &event.agent_type) {
            _ if *any => MatchResult::True,
            (None, _) => judge.holds(*main, || "agent: this is the main agent".into()),
            (Some(_), None) if !types.is_empty() => {
                MatchResult::Missing("the subagent's type".into())
            }
            (Some(_), kind) => {
                let kind = kind.as_deref().unwrap_or_default();
                let listed = types.iter().any(|name| name.eq_ignore_ascii_case(kind));
                judge.holds(listed, || format!("agent: this is the subagent {}", excerpt(kind)))
            }
        }
    }

    fn admits_approximation(&self, judge: &Evaluator) -> MatchResult {
        let Some(wanted) = self.effort_approximate else {
            return MatchResult::True;
        };
        match judge.cx.effort() {
            Err(why) => MatchResult::Error(why.to_string()),
            Ok(Some(effort)) if effort.tier.is_some() => {
                let seen = effort.approximate;
                judge.holds(seen == wanted, || format!("thinking_effort_approx: saw {seen}"))
            }
            Ok(_) => MatchResult::Missing(Fact::Effort.to_string()),
        }
    }

    /// The conditions at every depth that hold no others.
    pub fn leaves(&self) -> Vec<&Condition> {
        self.conditions.iter().flat_map(Condition::leaves).collect()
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
        fn requires<T>(accepted: &Option<OneOf<T>>) -> bool {
            accepted.as_ref().is_some_and(|accepted| !accepted.unknown)
        }
        let effort = requires(&self.effort) || self.effort_approximate.is_some();
        let facts = [
            (Fact::Model, requires(&self.model)),
            (Fact::Provider, requires(&self.provider)),
            (Fact::Effort, effort),
            (Fact::PermissionMode, requires(&self.permission_mode)),
        ];
        facts.into_iter().filter(|(_, required)| *required).map(|(fact, _)| fact).collect()
    }
}

fn fact_is<T>(
    judge: &Evaluator,
    fact: Fact,
    accepted: &Option<OneOf<T>>,
    matches: impl Fn(&T, &str) -> bool,
) -> MatchResult {
    let Some(accepted) = accepted else {
        return MatchResult::True;
    };
    match judge.cx.fact(fact) {
        Err(why) => MatchResult::Error(why.to_string()),
        Ok(None) if accepted.unknown => MatchResult::True,
        Ok(None) => MatchResult::Missing(fact.to_string()),
        Ok(Some(value)) => {
            let listed = accepted.values.iter().any(|one| matches(one, &value));
            judge.holds(listed, || format!("{fact}: saw {}", excerpt(&value)))
        }
    }
}
