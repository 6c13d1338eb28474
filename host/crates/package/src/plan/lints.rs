//! What is valid but unwise: token budgets here, and rules that cannot fire in the submodules.

mod futile;
mod misspelt;

use std::collections::BTreeMap;

use style_engine::harness::{Catalog, Manifest};
use style_engine::{Action, Cap, Fact, Kind, Repeat, Variable};
use style_text::diagnostic::{Code, Diagnostic, Severity};

use super::place::{PlacedRule, Seating, is_static, place};
use super::{Placed, Setup, Status, tokens};
use crate::{Package, Rule};

const SHORT_REASON_TOKENS: u32 = 40;

/// Warnings of rules that can never fire on any harness, or not as their author meant.
pub fn never_firing(package: &Package, catalog: &dyn Catalog) -> Vec<Diagnostic> {
    let manifests = Vec::from_iter(catalog.ids().into_iter().filter_map(|id| catalog.find(id)));
    let of_rule = |rule: &Rule| {
        let id = &rule.id;
        let obstacle = futile::obstacle(&rule.behaviour)
            .or_else(|| unplaceable(rule, package, &manifests, catalog));
        let never = obstacle.map(|why| {
            Diagnostic::warning(Code::NeverFires, format!("`{id}` can never fire: {why}"))
        });
        let doubts =
            misspelt::doubts(&rule.behaviour, &manifests).into_iter().map(|(what, help)| {
                Diagnostic::warning(Code::SuspectPattern, format!("in `{id}`, {what}")).help(help)
            });
        Vec::from_iter(never.into_iter().chain(doubts).map(|lint| lint.at(&rule.span).about(id)))
    };
    package.rules.iter().filter(|rule| rule.enabled).flat_map(of_rule).collect()
}

/// Each harness's reason, if none has a working place for the rule.
fn unplaceable(
    rule: &Rule,
    package: &Package,
    manifests: &[&Manifest],
    catalog: &dyn Catalog,
) -> Option<String> {
    let may_replace = std::slice::from_ref(&package.header.name);
    let mut reasons = Vec::new();
    for manifest in manifests {
        let placement =
            place(rule, package, &Setup { manifest, catalog, version: None, may_replace });
        if matches!(placement.status, Status::Native | Status::Partial | Status::Degraded) {
            return None;
        }
        reasons.extend(placement.reason);
    }
    reasons.dedup();
    (!reasons.is_empty()).then(|| reasons.join("; "))
}

/// The lints that do not depend on a harness.
pub fn of_rules(package: &Package) -> Vec<Diagnostic> {
    let enabled = package.rules.iter().filter(|rule| rule.enabled);
    enabled.flat_map(|rule| of_rule(rule, package.header.budget.severity)).collect()
}

fn of_rule(rule: &Rule, severity: Severity) -> Vec<Diagnostic> {
    let (id, behaviour) = (&rule.id, &rule.behaviour);
    let mut found = Vec::new();
    // A check's output is the point of the rule, and its author cannot shorten it.
    let has_check = behaviour.when.has_check();
    let own_cost = tokens::estimate(&behaviour.body.render(|_| None));
    let cost = if has_check && behaviour.action != Action::Warn {
        own_cost
    } else {
        tokens::of_rule(behaviour)
    };
    if cost > rule.max_tokens {
        let message =
            format!("`{id}` costs about {cost} tokens, over its limit of {}", rule.max_tokens);
        found.push(
            Diagnostic::error(Code::T001, message)
                .with_severity(severity)
                .help("shorten it, or raise `max_tokens`"),
        );
    }
    if behaviour.action == Action::Block && own_cost > SHORT_REASON_TOKENS {
        let message =
            format!("the reason of `{id}` costs about {own_cost} tokens at every refusal");
        found.push(
            Diagnostic::warning(Code::T005, message)
                .help(format!("keep it within {SHORT_REASON_TOKENS}")),
        );
    }
    if behaviour
        .variables()
        .any(|variable| matches!(variable, Variable::Fact(Fact::SessionId | Fact::TurnId)))
    {
        let message =
            format!("`{id}` holds the session or turn id, which defeats dedup and prompt caching");
        found.push(Diagnostic::warning(Code::T006, message));
    }
    let repeats =
        (behaviour.repeat != Repeat::Session && !has_check) || behaviour.refresh.is_some();
    if behaviour.action == Action::Inject && repeats && !rule.has_reason {
        let message = format!("`{id}` is injected again and again");
        found.push(Diagnostic::warning(Code::T007, message).help("say why in `reason`"));
    }
    found.into_iter().map(|lint| lint.at(&rule.span).about(id)).collect()
}

/// The lints on sums of rules.
pub fn of_totals(packages: &[&Package], placed: &[Placed], manifest: &Manifest) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for package in packages {
        let header = &package.header;
        let own = || placed.iter().filter(|(owner, ..)| owner.header.name == header.name);
        let over = |code, what: String, cost: u32, key: &str, limit: u32| {
            let message =
                format!("{what} can cost about {cost} tokens, over `budget.{key}` ({limit})");
            (cost > limit).then(|| {
                Diagnostic::error(code, message)
                    .with_severity(header.budget.severity)
                    .at(&header.span)
            })
        };
        for (kind, seats) in guidance_by_kind(own()) {
            let cost = seats.iter().map(|(_, seat)| tokens::of_rule(&seat.rule)).sum();
            found.extend(over(
                Code::T002,
                format!("the text at {kind}"),
                cost,
                "per_event",
                header.budget.per_event,
            ));
        }
        let standing = own().map(|(_, rule, seating)| match seating {
            Seating::Instructions(text) | Seating::Replacement(text) => tokens::estimate(text),
            Seating::Events(seats) if is_static(rule) && !seats.is_empty() => {
                tokens::of_rule(&rule.behaviour)
            }
            Seating::Events(_) => 0,
        });
        found.extend(over(
            Code::T004,
            "the standing text".into(),
            standing.sum(),
            "always_on",
            header.budget.always_on,
        ));
    }
    let crowded = guidance_by_kind(placed.iter()).into_iter();
    found.extend(crowded.filter_map(|(kind, seats)| near_the_cap(kind, &seats, manifest)));
    found.extend(placed.iter().filter_map(|placed| cut_short(placed, manifest)));
    found
}

/// A stop gate that counts on more refusals than the harness heeds.
fn cut_short((_, rule, seating): &Placed, manifest: &Manifest) -> Option<Diagnostic> {
    let most = manifest.max_stop_blocks.filter(|most| *most < rule.behaviour.max_blocks)?;
    let Seating::Events(seats) = seating else {
        return None;
    };
    seats.iter().find(|seat| seat.kind.is_stop() && seat.rule.action.is_guard())?;
    let message = format!(
        "`{}` has `max_blocks: {}`, but {} ends the turn after {most} refused stops in a row",
        rule.id, rule.behaviour.max_blocks, manifest.title
    );
    let lint = Diagnostic::warning(Code::MaxBlocksUnreachable, message)
        .help(format!("set it to {most} or less, so that you are told when the gate gives up"));
    Some(lint.at(&rule.span).about(&rule.id))
}

fn guidance_by_kind<'a>(
    placed: impl Iterator<Item = &'a Placed<'a>>,
) -> BTreeMap<Kind, Vec<(&'a Rule, &'a PlacedRule)>> {
    let mut by_kind: BTreeMap<Kind, Vec<_>> = BTreeMap::new();
    for (_, rule, seating) in placed {
        let Seating::Events(seats) = seating else {
            continue;
        };
        for seat in
            seats.iter().filter(|seat| !seat.rule.action.is_guard() && seat.capabilities.context)
        {
            by_kind.entry(seat.kind).or_default().push((*rule, seat));
        }
    }
    // Unless a rule is for failures alone, the sum there only repeats that at `tool.post`.
    let mut at_failures = by_kind.get(&Kind::ToolError).into_iter().flatten();
    if !at_failures.any(|(rule, _)| rule.points.contains(&Kind::ToolError)) {
        by_kind.remove(&Kind::ToolError);
    }
    by_kind
}

fn near_the_cap(
    kind: Kind,
    seats: &[(&Rule, &PlacedRule)],
    manifest: &Manifest,
) -> Option<Diagnostic> {
    let cap = manifest.settings.cap;
    let size = |counts: fn(&Rule) -> bool| {
        let texts: Vec<String> = seats
            .iter()
            .filter(|(rule, _)| counts(rule))
            .map(|(_, seat)| tokens::worst_text(&seat.rule))
            .collect();
        cap.measure(&texts.join(Cap::SEPARATOR))
    };
    let (limit, total) = (cap.limit * 4 / 5, size(|_| true));
    let is_unconditional = |rule: &Rule| {
        !rule.is_conditional && !matches!(rule.behaviour.target, style_engine::Target::File { .. })
    };
    let severity = if size(is_unconditional) > limit { Severity::Error } else { Severity::Warning };
    let message = format!(
        "the text at {kind} can reach {}% of what {} takes in one reply, and what does not fit is dropped",
        total * 100 / cap.limit.max(1),
        manifest.title,
    );
    let lint = Diagnostic::error(Code::T003, message)
        .with_severity(severity)
        .help("stay within 80%: shorten rules, or narrow them with `when`");
    Some(lint.at(&seats.last()?.0.span)).filter(|_| total > limit)
}
