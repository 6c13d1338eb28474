//! Places one rule, falling back as far as the rule allows.

use super::{Setup, Status};
use crate::engine::{
    self, Action, Capabilities, Category, Condition, Kind, Part, Repeat, Source, Target, Template,
    Variable,
};
use crate::harness::{Manifest, NativeEvent};
use crate::package::{Fallback, Package, Rule};
use crate::text::list;
use crate::vocabulary::Vocabulary;

pub struct Placement {
    pub status: Status,
    pub reason: Option<String>,
    /// Where it sits, for the user.
    pub places: Vec<String>,
    pub seating: Seating,
}

#[derive(Clone, PartialEq)]
pub enum Seating {
    Events(Vec<Seat>),
    Instructions(String),
    Replacement(String),
}

#[derive(Clone, PartialEq)]
pub struct Seat {
    pub kind: Kind,
    pub capabilities: Capabilities,
    pub rule: engine::Rule,
}

impl Placement {
    pub fn nowhere(status: Status, reason: impl Into<String>) -> Self {
        Self::new(Seating::Events(Vec::new())).marked(status, reason)
    }

    fn new(seating: Seating) -> Self {
        let places = match &seating {
            Seating::Events(seats) => seats.iter().map(|seat| seat.kind.to_string()).collect(),
            Seating::Instructions(_) => vec!["instructions".into()],
            Seating::Replacement(_) => vec!["replacement".into()],
        };
        Self {
            status: Status::Native,
            reason: None,
            places,
            seating,
        }
    }

    fn can_refuse(&self) -> bool {
        matches!(&self.seating, Seating::Events(seats) if seats.iter().all(|seat| seat.capabilities.deny))
    }

    fn marked(self, status: Status, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: Some(reason.into()),
            ..self
        }
    }
}

pub fn place(rule: &Rule, package: &Package, setup: &Setup) -> Placement {
    if !rule.enabled {
        return Placement::nowhere(Status::Skipped, "it is disabled");
    }
    if rule
        .harnesses
        .as_ref()
        .is_some_and(|ids| !ids.contains(&setup.manifest.id))
    {
        return Placement::nowhere(Status::Skipped, "`when.harness.name` excludes this harness");
    }
    if rule.replaces && !setup.may_replace.contains(&package.header.name) {
        return Placement::nowhere(
            Status::InstallError,
            "`mode: replace` needs --allow-replace",
        );
    }
    let best = Placer {
        rule,
        manifest: setup.manifest,
    }
    .best(setup);
    let why = best.reason.clone().unwrap_or_default();
    match (best.status, rule.fallback) {
        (Status::Native, _) if rule.behaviour.fail_closed && !best.can_refuse() => {
            let why = format!(
                "{} cannot refuse there, and it has `fail: closed`",
                setup.manifest.title
            );
            Placement::nowhere(Status::InstallError, why)
        }
        (Status::Native, _) => best,
        _ if rule.behaviour.fail_closed => Placement::nowhere(
            Status::InstallError,
            format!("{why}, and it has `fail: closed`"),
        ),
        (_, Fallback::Error) => Placement::nowhere(
            Status::InstallError,
            format!("{why}, and it has `fallback: error`"),
        ),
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

pub fn is_static(rule: &Rule) -> bool {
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
        let Rule {
            behaviour, points, ..
        } = self.rule;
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
        if let Some(unseen) = self.unseen_target(setup) {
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
            return kept.marked(
                Status::NeverTrigger,
                format!("{title}'s hooks never see {unseen}{hint}"),
            );
        }
        if let Some(fact) = self.unknowable_fact() {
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
    fn on_points(&self, behaviour: &engine::Rule, points: &[Kind]) -> Result<Placement, String> {
        let (mut seats, mut gaps) = (Vec::new(), Vec::new());
        for &kind in points {
            let Some(event) = self.manifest.event_of(kind) else {
                gaps.push(format!("{} has no {kind} event", self.manifest.title));
                continue;
            };
            if let Some(fact) = missing_fact(behaviour, event) {
                gaps.push(format!("`{fact}` is not known at {kind}"));
                continue;
            }
            let needs = needs(behaviour, event.capabilities);
            let lacking = needs.iter().filter(|(_, has)| !has);
            gaps.extend(
                lacking.map(|(need, _)| format!("{} cannot {need} at {kind}", self.manifest.title)),
            );
            // A check is worth running for its effect, even where nothing can be said.
            let acts_alone = !behaviour.action.is_guard() && behaviour.when.has_check();
            if needs.iter().any(|(_, has)| *has) || acts_alone {
                let mut rule = behaviour.clone();
                rule.when.agents.any |= !self.rule.names_agents
                    && matches!(kind, Kind::SubagentStart | Kind::SubagentStop);
                seats.push(Seat {
                    kind,
                    capabilities: event.capabilities,
                    rule,
                });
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

    /// Constant text, as close to the harness's standing instructions as it gets.
    fn standing(&self, behaviour: &engine::Rule) -> Result<Placement, String> {
        if self.manifest.has_instructions {
            return Ok(Placement::new(Seating::Instructions(
                behaviour.body.render(|_| None),
            )));
        }
        let first_of = |kind| self.on_points(behaviour, &[kind]);
        match first_of(Kind::SessionStart) {
            Ok(_) => self.on_points(behaviour, &[Kind::SessionStart, Kind::SubagentStart]),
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

    fn degraded(&self, behaviour: &engine::Rule) -> Option<(Placement, String)> {
        let weaker = match behaviour.action {
            Action::Ask => Action::Block,
            Action::Block | Action::Interrupt => Action::Warn,
            Action::Inject | Action::Warn => return self.moved(behaviour),
        };
        let repeat = if behaviour.action == Action::Interrupt {
            behaviour.repeat
        } else {
            Repeat::Every
        };
        let weaker = engine::Rule {
            action: weaker,
            repeat,
            ..behaviour.clone()
        };
        match self.on_points(&weaker, &self.rule.points) {
            Ok(placement) => Some((placement, format!("it becomes `{}`", weaker.action))),
            Err(_) => self.degraded(&weaker),
        }
    }

    /// Guidance about a call, on the call's other side or as a standing instruction.
    fn moved(&self, behaviour: &engine::Rule) -> Option<(Placement, String)> {
        let subject = describe(&behaviour.target)?;
        let other = if self.rule.points.contains(&Kind::ToolPre) {
            Kind::ToolPost
        } else {
            Kind::ToolPre
        };
        if needs_only_fields_of(behaviour, other)
            && let Ok(placement) = self.on_points(behaviour, &[other])
        {
            return Some((
                placement,
                format!("it moves to {other} as `{}`", behaviour.action),
            ));
        }
        let standing = engine::Rule {
            target: Target::System,
            action: Action::Inject,
            repeat: Repeat::Session,
            reinject_on_compact: true,
            sources: vec![
                Source::Startup,
                Source::Clear,
                Source::Fork,
                Source::Compact,
            ],
            body: Template(vec![Part::Text(format!(
                "When using {subject}: {}",
                behaviour.body.render(|_| None)
            ))]),
            ..behaviour.clone()
        };
        let placement = self
            .standing(&standing)
            .ok()
            .filter(|_| is_constant(self.rule))?;
        Some((placement, "it becomes a standing instruction".into()))
    }

    /// The rule's target, if the harness never shows hooks any of it.
    fn unseen_target(&self, setup: &Setup) -> Option<String> {
        let shows = |category: &str| {
            self.manifest
                .tool_categories
                .iter()
                .any(|shown| shown == category)
        };
        let has_tool = |manifest: &Manifest, name: &str| {
            manifest
                .tool_names
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        let is_foreign = |name: &String| {
            let mut others = setup
                .catalog
                .ids()
                .into_iter()
                .filter_map(|id| setup.catalog.find(id));
            !has_tool(self.manifest, name) && others.any(|other| has_tool(other, name))
        };
        let target = &self.rule.behaviour.target;
        let is_seen = match target {
            Target::Tool { categories, names } => {
                categories
                    .iter()
                    .any(|c| *c == Category::Any || shows(c.as_str()))
                    || !names.iter().all(is_foreign)
            }
            Target::Mcp(_) => shows(Category::Mcp.as_str()),
            Target::Skill(_) => {
                shows("skill") || self.manifest.event_of(Kind::SkillExplicit).is_some()
            }
            Target::System | Target::Event(_) | Target::File { .. } => true,
        };
        describe(target).filter(|_| !is_seen)
    }

    /// A fact that `when` needs and that none of the rule's events has.
    fn unknowable_fact(&self) -> Option<String> {
        let events = self
            .rule
            .points
            .iter()
            .filter_map(|kind| self.manifest.event_of(*kind));
        let missing: Option<Vec<_>> = events
            .map(|event| missing_fact(&self.rule.behaviour, event))
            .collect();
        missing?.pop()
    }
}

/// What the action asks of a reply, each with whether the event can do it.
fn needs(behaviour: &engine::Rule, can: Capabilities) -> Vec<(&'static str, bool)> {
    let context = ("give the model context", can.context);
    let notice = ("show the user a message", can.notice);
    let is_silent =
        |text: &Template| text.variables().next().is_none() && text.render(|_| None).is_empty();
    match behaviour.action {
        Action::Inject => vec![context],
        Action::Warn if behaviour.model_text.as_ref().is_some_and(is_silent) => vec![notice],
        Action::Warn => vec![notice, context],
        Action::Block | Action::Interrupt => vec![("refuse", can.deny)],
        Action::Ask => vec![("ask the user", can.ask)],
    }
}

fn missing_fact(behaviour: &engine::Rule, event: &NativeEvent) -> Option<String> {
    let agents = &behaviour.when.agents;
    let required = behaviour.when.required_facts().into_iter();
    let mut names = required
        .map(|fact| fact.as_str().trim_start_matches("harness."))
        .chain((!agents.any && !agents.main).then_some("agent"));
    names
        .find(|name| !event.facts.iter().any(|known| known == name))
        .map(String::from)
}

fn needs_only_fields_of(behaviour: &engine::Rule, kind: Kind) -> bool {
    let tested = behaviour
        .when
        .leaves()
        .into_iter()
        .filter_map(|leaf| match leaf {
            Condition::Field(field, _) => Some(field),
            _ => None,
        });
    let shown = behaviour
        .body
        .variables()
        .filter_map(|variable| match variable {
            Variable::Event(field) => Some(field),
            _ => None,
        });
    tested.chain(shown).all(|field| field.exists_at(kind))
}

/// A target that is a kind of call, in words.
fn describe(target: &Target) -> Option<String> {
    Some(match target {
        Target::Tool { categories, names } => {
            format!(
                "the tool {}",
                list(
                    categories
                        .iter()
                        .map(Category::to_string)
                        .chain(names.iter().cloned())
                )
            )
        }
        Target::Mcp(tools) => format!(
            "the MCP tool {}",
            list(
                tools
                    .iter()
                    .map(|(server, tool)| format!("{server}/{tool}"))
            )
        ),
        Target::Skill(names) => format!("the skill {}", list(names)),
        Target::File { paths, .. } => format!("the files {}", list(paths.sources())),
        Target::System | Target::Event(_) => return None,
    })
}
