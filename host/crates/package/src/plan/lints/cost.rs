//! What one rule costs in tokens, on any harness.

use style_engine::{Fact, Repeat, Variable};
use style_text::diagnostic::{Code, Diagnostic, Severity};

use super::about;
use crate::plan::tokens;
use crate::{Package, Rule};

const SHORT_REASON_TOKENS: u32 = 40;

/// The lints that do not depend on a harness.
pub fn lint_rules(package: &Package) -> Vec<Diagnostic> {
    let mut lints = Vec::new();
    for rule in package.enabled_rules() {
        let found = [
            over_its_limit(rule, package.header.budget.severity),
            long_reason(rule),
            defeats_caching(rule),
            repeats_without_reason(rule),
        ];
        lints.extend(found.into_iter().flatten().map(|lint| about(rule, lint)));
    }
    lints
}

/// The tokens of the author's words, without what variables add.
fn literal_cost(rule: &Rule) -> u32 {
    tokens::estimate(&rule.behaviour.body.render(|_| None))
}

fn over_its_limit(rule: &Rule, severity: Severity) -> Option<Diagnostic> {
    let Rule { id, behaviour, max_tokens, .. } = rule;
    // A check's output is the point of the rule, and its author cannot shorten it.
    let cost = if behaviour.when.has_check() && !behaviour.action.properties().notifies_user {
        literal_cost(rule)
    } else {
        tokens::of_rule(behaviour)
    };
    if cost <= *max_tokens {
        return None;
    }
    let message = format!("`{id}` costs about {cost} tokens, over its limit of {max_tokens}");
    let lint = Diagnostic::error(Code::T001, message).with_severity(severity);
    Some(lint.help("shorten it, or raise `max_tokens`"))
}

fn long_reason(rule: &Rule) -> Option<Diagnostic> {
    let cost = literal_cost(rule);
    if !rule.behaviour.action.properties().is_final || cost <= SHORT_REASON_TOKENS {
        return None;
    }
    let message = format!("the reason of `{}` costs about {cost} tokens at every refusal", rule.id);
    let help = format!("keep it within {SHORT_REASON_TOKENS}");
    Some(Diagnostic::warning(Code::T005, message).help(help))
}

fn defeats_caching(Rule { id, behaviour, .. }: &Rule) -> Option<Diagnostic> {
    let mut variables = behaviour.variables();
    if !variables.any(|variable| matches!(variable, Variable::Fact(Fact::SessionId | Fact::TurnId)))
    {
        return None;
    }
    let message =
        format!("`{id}` holds the session or turn id, which defeats dedup and prompt caching");
    Some(Diagnostic::warning(Code::T006, message))
}

fn repeats_without_reason(Rule { id, behaviour, has_reason, .. }: &Rule) -> Option<Diagnostic> {
    let repeats = behaviour.refresh.is_some()
        || (behaviour.repeat != Repeat::Session && !behaviour.when.has_check());
    if !behaviour.action.properties().only_adds_context || !repeats || *has_reason {
        return None;
    }
    let message = format!("`{id}` is injected again and again");
    Some(Diagnostic::warning(Code::T007, message).help("say why in `reason`"))
}
