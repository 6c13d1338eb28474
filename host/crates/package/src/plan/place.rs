//! Places one rule, falling back as far as the rule allows.

use style_engine::harness::Manifest;
use style_engine::{
    Action, Capabilities, Category, Fail, Kind, Part, Repeat, SessionStartReason, Target, Template,
};
use style_text::list;

use super::fit::{
    absent_input_key, describe, missing_fact, needs, needs_only_fields_of, unknowable_fact,
    unseen_target, words_tested,
};
use super::{Setup, Status};
use crate::{Fallback, Package, Rule};

pub(super) struct Placement {
    pub status: Status,
    pub reason: Option<String>,
    /// Where it sits, for the user.
    pub places: Vec<String>,
    pub seating: Seating,
}

#[derive(Clone, PartialEq)]
pub enum Seating {
    Events(Vec<PlacedRule>),
    Instructions(String),
    Replacement(String),
}

#[derive(Clone, PartialEq)]
pub struct PlacedRule {
    pub kind: Kind,
    pub capabilities: Capabilities,
    pub rule: style_engine::Rule,
}

impl Placement {
    pub(super) fn nowhere(status: Status, reason: impl Into<String>) -> Self {
        Self::new(Seating::Events(Vec::new())).marked(status, reason)
    }

    fn new(seating: Seating) -> Self {
        let places = match &seating {
            Seating::Events(seats) => seats.iter().map(|seat| seat.kind.to_string()).collect(),
            Seating::Instructions(_) => vec!["instructions".into()],
            Seating::Replacement(_) => vec!["replacement".into()],
        };
        Self { status: Status::Native, reason: None, places, seating }
    }

    fn can_refuse(&self) -> bool {
        matches!(&self.seating, Seating::Events(seats) if seats.iter().all(|seat| seat.capabilities.deny))
    }

    fn marked(self, status: Status, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), ..self }
    }
}

pub(super) fn place(rule: &Rule, package: &Package, setup: &Setup) -> Placement {
    if !rule.enabled {
        return Placement::nowhere(Status::Skipped, "it is disabled");
    }
    if rule.harnesses.as_ref().is_some_and(|ids| !ids.contains(&setup.manifest.id)) {
        return Placement::nowhere(Status::Skipped, "`when.harness.name` excludes this harness");
    }
    if rule.replaces && !setup.may_replace.contains(&package.header.name) {
        return Placement::nowhere(Status::InstallError, "`mode: replace` needs --allow-replace");
    }
    let best = Placer { rule, manifest: setup.manifest }.best(setup);
    let why = best.reason.clone().unwrap_or_default();
    match (best.status, rule.fallback) {
        (Status::Native, _) if rule.behaviour.fail == Fail::Closed && !best.can_refuse() => {
            let why =
                format!("{} cannot refuse there, and it has `fail: closed`", setup.manifest.title);
            Placement::nowhere(Status::InstallError, why)
        }
        (Status::Native, _) => best,
        _ if rule.behaviour.fail == Fail::Closed => {
            Placement::nowhere(Status::InstallError, format!("{why}, and it has `fail: closed`"))
        }
        (_, Fallback::Error) => {
            Placement::nowhere(Status::InstallError, format!("{why}, and it has `fallback: error`"))
        }
        (Status::NeverTrigger, _) | (_, Fallback::Degrade) => best,
        (_, Fallback::Skip) => Placement::nowhere(Status::Skipped, why),
    }
}

/// Whether the rule's text is the same for everyone and at every moment.
fn is_constant(rule: &Rule) -> bool {
    !rule.is_conditional
        && rule.behaviour.refresh.is_none()
        && rule.behaviour.body.variables().next().is_none()
}

pub(super) fn is_static(rule: &Rule) -> bool {
    let behaviour = &rule.behaviour;
    behaviour.target == Target::System
        && behaviour.action == Action::Inject
        && is_constant(rule)
        && (rule.harnesses.is_none() || rule.replaces)
}

struct Placer<'a> {
    rule: &'a Rule,
    manifest: &'a Manifest,
}

impl Placer<'_> {
    /// The closest that the harness can come to the rule.
    fn best(&self, setup: &Setup) -> Placement {
        let Rule { behaviour, points, .. } = self.rule;
        let title = &self.manifest.title;
        if self.rule.replaces {
            return match (is_static(self.rule), self.manifest.has_replacement) {
                (true, true) => {
                    Placement::new(Seating::Replacement(behaviour.body.render(|_| None)))
                }
                (true, false) => Placement::nowhere(
                    Status::InstallError,
                    format!("{title} has no instructions that can be replaced"),
                ),
                (false, _) => Placement::nowhere(
                    Status::InstallError,
                    "only constant, unconditional text can replace instructions",
                ),
            };
        }
        let placed = match is_static(self.rule) {
            true => self.standing(behaviour),
            false => self.on_points(behaviour, points),
        };
        if let Some(unseen) = unseen_target(&behaviour.target, setup) {
            let is_read = matches!(&behaviour.target, Target::Tool { categories, .. } if categories.contains(&Category::FileRead));
            let hint = if is_read {
                " (`target: file` with `access: read` also sees the shell's reads)"
            } else {
                ""
            };
            // Tool names are an open set, so the rule stays in force in case the tool turns up.
            let is_by_name =
                matches!(&behaviour.target, Target::Tool { names, .. } if !names.is_empty());
            let kept = placed
                .ok()
                .filter(|_| is_by_name)
                .unwrap_or(Placement::new(Seating::Events(Vec::new())));
            return kept
                .marked(Status::NeverTrigger, format!("{title}'s hooks never see {unseen}{hint}"));
        }
        if let Some(key) = absent_input_key(behaviour, self.manifest) {
            let why = format!(
                "{title} has no `tool.input.{key}` in those calls (`target: file` sees files on every harness)"
            );
            return Placement::nowhere(Status::NeverTrigger, why);
        }
        if let Some(fact) = unknowable_fact(self.rule, self.manifest) {
            return Placement::nowhere(
                Status::NeverTrigger,
                format!("{title} never reveals `{fact}` at {}", list(points)),
            );
        }
        placed.unwrap_or_else(|why| match self.degraded(behaviour) {
            Some((placement, how)) => {
                placement.marked(Status::Degraded, format!("{why}, so {how}"))
            }
            None if behaviour.target == Target::System => {
                Placement::nowhere(Status::InstallError, why)
            }
            None => Placement::nowhere(Status::Skipped, why),
        })
    }

    /// The rule on those of `points` that can carry it, or why none can.
    fn on_points(
        &self,
        behaviour: &style_engine::Rule,
        points: &[Kind],
    ) -> Result<Placement, String> {
        let (mut seats, mut gaps) = (Vec::new(), Vec::new());
        let mut events = points.iter().filter_map(|kind| self.manifest.event_of(*kind));
        let asks_somewhere =
            behaviour.action == Action::Ask && events.any(|event| event.capabilities.ask);
        for kind in self.events_for(behaviour, points) {
            let Some(event) = self.manifest.event_of(kind) else {
                gaps.push(format!("{} has no {kind} event", self.manifest.title));
                continue;
            };
            if let Some(fact) = missing_fact(behaviour, event) {
                gaps.push(format!("`{fact}` is not known at {kind}"));
                continue;
            }
            let unseen = words_tested(behaviour).into_iter().filter(|w| !event.facts.contains(w));
            gaps.extend(unseen.map(|words| format!("`{words}` is not known at {kind}")));
            let needs = needs(behaviour, event.capabilities);
            let lacking = needs.iter().filter(|(_, has)| !has);
            gaps.extend(
                lacking.map(|(need, _)| format!("{} cannot {need} at {kind}", self.manifest.title)),
            );
            // A check is worth running for its effect, even where nothing can be said.
            let acts_alone = !behaviour.action.is_guard() && behaviour.when.has_check();
            // The engine refuses where it cannot ask, so that a partial `ask` is never a pass.
            let refuses_instead = asks_somewhere && event.capabilities.deny;
            if needs.iter().any(|(_, has)| *has) || acts_alone || refuses_instead {
                let mut rule = behaviour.clone();
                let is_for_subagents = matches!(kind, Kind::SubagentStart | Kind::SubagentStop)
                    || (kind.has_tool() && behaviour.target != Target::Assistant);
                rule.when.agents.any |= is_for_subagents && !self.rule.names_agents;
                seats.push(PlacedRule { kind, capabilities: event.capabilities, rule });
            }
        }
        match (seats.is_empty(), gaps.is_empty()) {
            (true, _) => Err(gaps.join("; ")),
            (false, true) => Ok(Placement::new(Seating::Events(seats))),
            (false, false) => {
                Ok(Placement::new(Seating::Events(seats)).marked(Status::Partial, gaps.join("; ")))
            }
        }
    }

    /// The kinds of event by which this harness shows what `points` stand for.
    fn events_for(&self, behaviour: &style_engine::Rule, points: &[Kind]) -> Vec<Kind> {
        let has = |kind| self.manifest.event_of(kind).is_some();
        let follows_any_end =
            matches!(behaviour.target, Target::Tool { .. } | Target::Mcp(_) | Target::File { .. });
        let mut kinds = Vec::new();
        for &point in points {
            match point {
                // A harness without `tool.error` shows a failed command as `tool.post`.
                Kind::ToolPost if follows_any_end && has(Kind::ToolError) => {
                    kinds.extend([point, Kind::ToolError]);
                }
                Kind::SkillExplicit if self.manifest.names_skills_in_prompts => {
                    kinds.push(Kind::PromptSubmitted);
                }
                _ => kinds.push(point),
            }
        }
        kinds
    }

    /// Constant text, as close to the harness's standing instructions as it gets.
    fn standing(&self, behaviour: &style_engine::Rule) -> Result<Placement, String> {
        if self.manifest.has_instructions {
            return Ok(Placement::new(Seating::Instructions(behaviour.body.render(|_| None))));
        }
        let first_of = |kind| self.on_points(behaviour, &[kind]);
        match first_of(Kind::SessionStart) {
            Ok(_) => self
                .on_points(behaviour, &[Kind::SessionStart, Kind::SubagentStart])
                .map(|placement| self.with_recaps(behaviour, placement)),
            Err(why) => first_of(Kind::PromptSubmitted)
                .map(|placement| {
                    placement.marked(
                        Status::Degraded,
                        format!("{why}, so it comes with the first prompt"),
                    )
                })
                .map_err(|also| format!("{why}; {also}")),
        }
    }

    /// Where no start follows a compaction, standing text comes again with what does.
    fn with_recaps(&self, behaviour: &style_engine::Rule, mut placement: Placement) -> Placement {
        let is_wanted = self.manifest.compacts_unannounced
            && behaviour.repeat == Repeat::Session
            && behaviour.sources.contains(&SessionStartReason::Compact);
        let recap = style_engine::Rule { sources: Vec::new(), ..behaviour.clone() };
        if is_wanted
            && let Seating::Events(seats) = &mut placement.seating
            && let Ok(recaps) = self.on_points(&recap, &[Kind::PromptSubmitted, Kind::ToolPost])
            && let Seating::Events(more) = recaps.seating
        {
            seats.extend(more);
        }
        placement
    }

    fn degraded(&self, behaviour: &style_engine::Rule) -> Option<(Placement, String)> {
        let weaker = match behaviour.action {
            Action::Ask => Action::Block,
            Action::Block | Action::Interrupt => Action::Warn,
            Action::Inject | Action::Warn => return self.moved(behaviour),
        };
        let repeat =
            if behaviour.action == Action::Interrupt { behaviour.repeat } else { Repeat::Every };
        let weaker = style_engine::Rule { action: weaker, repeat, ..behaviour.clone() };
        match self.on_points(&weaker, &self.rule.points) {
            Ok(placement) => Some((placement, format!("it becomes `{}`", weaker.action))),
            Err(_) => self.degraded(&weaker),
        }
    }

    /// Guidance about a call, on the call's other side or as a standing instruction.
    fn moved(&self, behaviour: &style_engine::Rule) -> Option<(Placement, String)> {
        let subject = describe(&behaviour.target)?;
        let other =
            if self.rule.points.contains(&Kind::ToolPre) { Kind::ToolPost } else { Kind::ToolPre };
        if needs_only_fields_of(behaviour, other)
            && let Ok(placement) = self.on_points(behaviour, &[other])
        {
            return Some((placement, format!("it moves to {other} as `{}`", behaviour.action)));
        }
        let standing = style_engine::Rule {
            target: Target::System,
            action: Action::Inject,
            repeat: Repeat::Session,
            reinject_on_compact: true,
            sources: vec![
                SessionStartReason::Startup,
                SessionStartReason::Clear,
                SessionStartReason::Fork,
                SessionStartReason::Compact,
            ],
            body: Template(vec![Part::Text(format!(
                "When using {subject}: {}",
                behaviour.body.render(|_| None)
            ))]),
            ..behaviour.clone()
        };
        let placement = self.standing(&standing).ok().filter(|_| is_constant(self.rule))?;
        Some((placement, "it becomes a standing instruction".into()))
    }
}
