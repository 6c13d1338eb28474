//! The part of `when` that asks who is acting, and with which model.

use style_text::{Vocabulary, excerpt};

use super::{Evaluator, MatchResult};
use crate::{Agents, Fact, OneOf, Pattern, Tier};

impl Evaluator<'_, '_> {
    /// All of `when` but its conditions. Facts that cost I/O come last.
    pub(crate) fn facts(&self) -> MatchResult {
        let when = &self.entry.rule.when;
        self.agent(&when.agents)
            .and(|| self.fact(Fact::PermissionMode, &when.permission_mode))
            .and(|| self.fact(Fact::Model, &when.model))
            .and(|| self.fact(Fact::Provider, &when.provider))
            .and(|| self.fact(Fact::Effort, &when.effort))
            .and(|| self.effort_approximation(when.effort_approximate))
    }

    fn agent(&self, agents: &Agents) -> MatchResult {
        let event = self.cx.event;
        if agents.any {
            return MatchResult::True;
        }
        if event.agent_id.is_none() {
            return self.true_if(agents.main, || "agent: this is the main agent".into());
        }
        if event.agent_type.is_none() && !agents.types.is_empty() {
            return MatchResult::Missing("the subagent's type".into());
        }
        let kind = event.agent_type.as_deref().unwrap_or_default();
        let is_listed = agents.types.iter().any(|name| name.eq_ignore_ascii_case(kind));
        self.true_if(is_listed, || format!("agent: this is the subagent {}", excerpt(kind)))
    }

    fn fact(&self, fact: Fact, accepted: &Option<OneOf<impl Accepts>>) -> MatchResult {
        let Some(accepted) = accepted else {
            return MatchResult::True;
        };
        match self.cx.fact(fact) {
            Err(error) => MatchResult::error(error),
            Ok(None) if accepted.unknown => MatchResult::True,
            Ok(None) => MatchResult::Missing(fact.to_string()),
            Ok(Some(value)) => {
                let is_listed = accepted.values.iter().any(|listed| listed.accepts(&value));
                self.true_if(is_listed, || format!("{fact}: saw {}", excerpt(&value)))
            }
        }
    }

    fn effort_approximation(&self, wanted: Option<bool>) -> MatchResult {
        let Some(wanted) = wanted else {
            return MatchResult::True;
        };
        match self.cx.effort() {
            Err(error) => MatchResult::error(error),
            Ok(Some(effort)) if effort.tier.is_some() => {
                let seen = effort.approximate;
                self.true_if(seen == wanted, || format!("thinking_effort_approx: saw {seen}"))
            }
            Ok(_) => MatchResult::Missing(Fact::Effort.to_string()),
        }
    }
}

/// What a rule can list for a fact.
trait Accepts {
    fn accepts(&self, value: &str) -> bool;
}

impl Accepts for String {
    fn accepts(&self, value: &str) -> bool {
        self == value
    }
}

impl Accepts for Pattern {
    fn accepts(&self, value: &str) -> bool {
        self.is_match(value) == Ok(true)
    }
}

impl Accepts for Tier {
    fn accepts(&self, value: &str) -> bool {
        self.as_str() == value
    }
}
