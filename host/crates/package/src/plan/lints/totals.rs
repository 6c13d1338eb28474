//! The placed rules together, against their packages' budgets and the harness's limits.

use std::collections::BTreeMap;

use style_engine::harness::Manifest;
use style_engine::{Cap, Kind, Target};
use style_text::diagnostic::{Code, Diagnostic, Severity};

use super::about;
use crate::plan::placement::{Delivery, PlacedRule, PlannedRule};
use crate::plan::tokens;
use crate::{Header, Package, Rule};

/// A rule that gives the model context at one event.
struct Guidance<'a> {
    rule: &'a Rule,
    placed: &'a PlacedRule,
}

pub(in crate::plan) fn lint_totals(
    packages: &[&Package],
    rules: &[PlannedRule],
    manifest: &Manifest,
) -> Vec<Diagnostic> {
    let mut lints = Vec::new();
    for package in packages {
        lints.extend(over_budget(&package.header, rules));
    }
    for (kind, guidance) in guidance_by_kind(rules.iter()) {
        lints.extend(near_the_cap(kind, &guidance, manifest));
    }
    lints.extend(rules.iter().filter_map(|planned| unreachable_max_blocks(planned, manifest)));
    lints
}

fn over_budget(header: &Header, all_rules: &[PlannedRule]) -> Vec<Diagnostic> {
    let budget = &header.budget;
    let rules = all_rules.iter().filter(|planned| planned.package.header.name == header.name);
    let mut lints = Vec::new();
    for (kind, guidance) in guidance_by_kind(rules.clone()) {
        let cost: u32 = guidance.iter().map(|item| tokens::of_rule(&item.placed.rule)).sum();
        if cost > budget.per_event {
            let message = format!(
                "the text at {kind} can cost about {cost} tokens, over `budget.per_event` ({})",
                budget.per_event
            );
            lints.push(Diagnostic::error(Code::T002, message));
        }
    }
    let cost: u32 = rules.map(standing_cost).sum();
    if cost > budget.always_on {
        let message = format!(
            "the standing text can cost about {cost} tokens, over `budget.always_on` ({})",
            budget.always_on
        );
        lints.push(Diagnostic::error(Code::T004, message));
    }
    lints.into_iter().map(|lint| lint.with_severity(budget.severity).at(&header.span)).collect()
}

fn standing_cost(PlannedRule { rule, delivery, .. }: &PlannedRule) -> u32 {
    match delivery {
        Delivery::Instructions(text) | Delivery::Replacement(text) => tokens::estimate(text),
        Delivery::Events(placed) if rule.is_static() && !placed.is_empty() => {
            tokens::of_rule(&rule.behaviour)
        }
        Delivery::Events(_) => 0,
    }
}

fn guidance_by_kind<'a>(
    rules: impl Iterator<Item = &'a PlannedRule<'a>>,
) -> BTreeMap<Kind, Vec<Guidance<'a>>> {
    let mut by_kind: BTreeMap<Kind, Vec<Guidance>> = BTreeMap::new();
    for PlannedRule { rule, delivery, .. } in rules {
        for placed in delivery.on_events() {
            if !placed.rule.action.is_guard() && placed.capabilities.context {
                by_kind.entry(placed.kind).or_default().push(Guidance { rule, placed });
            }
        }
    }
    // Unless a rule is for failures alone, the sum there only repeats that at `tool.post`.
    let mut at_failures = by_kind.get(&Kind::ToolError).into_iter().flatten();
    if !at_failures.any(|item| item.rule.events.contains(&Kind::ToolError)) {
        by_kind.remove(&Kind::ToolError);
    }
    by_kind
}

fn near_the_cap(kind: Kind, guidance: &[Guidance], manifest: &Manifest) -> Option<Diagnostic> {
    let cap = manifest.settings.cap;
    let limit = cap.limit * 4 / 5;
    let total = worst_size(guidance.iter(), cap);
    if total <= limit {
        return None;
    }
    let unconditional = guidance.iter().filter(|Guidance { rule, .. }| {
        !rule.is_conditional && !matches!(rule.behaviour.target, Target::File { .. })
    });
    let severity =
        if worst_size(unconditional, cap) > limit { Severity::Error } else { Severity::Warning };
    let message = format!(
        "the text at {kind} can reach {}% of what {} takes in one reply, and what does not fit is dropped",
        total * 100 / cap.limit.max(1),
        manifest.title,
    );
    let lint = Diagnostic::error(Code::T003, message)
        .with_severity(severity)
        .help("stay within 80%: shorten rules, or narrow them with `when`");
    Some(lint.at(&guidance.last()?.rule.span))
}

fn worst_size<'a>(guidance: impl Iterator<Item = &'a Guidance<'a>>, cap: Cap) -> usize {
    let texts: Vec<String> = guidance.map(|item| tokens::worst_text(&item.placed.rule)).collect();
    cap.measure(&texts.join(Cap::SEPARATOR))
}

/// A stop gate that counts on more refusals than the harness heeds.
fn unreachable_max_blocks(planned: &PlannedRule, manifest: &Manifest) -> Option<Diagnostic> {
    let Rule { id, behaviour, .. } = planned.rule;
    let heeded = manifest.max_stop_blocks?;
    let mut on_events = planned.delivery.on_events().iter();
    let refuses_stops =
        on_events.any(|placed| placed.kind.is_stop() && placed.rule.action.is_guard());
    if !refuses_stops || behaviour.max_blocks <= heeded {
        return None;
    }
    let message = format!(
        "`{id}` has `max_blocks: {}`, but {} ends the turn after {heeded} refused stops in a row",
        behaviour.max_blocks, manifest.title
    );
    let help = format!("set it to {heeded} or less, so that you are told when the gate gives up");
    Some(about(planned.rule, Diagnostic::warning(Code::MaxBlocksUnreachable, message).help(help)))
}
