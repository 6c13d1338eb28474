//! Places one rule or native hook, falling back as far as it allows.

use std::fmt;

use style_engine::harness::{Manifest, NativeEvent};
use style_engine::{
    Action, Category, Effect, Fail, Kind, Part, Repeat, Rule as Behaviour, SessionStartReason,
    Target, Template,
};
use style_text::list;

use super::placement::{Delivery, PlacedRule, Placement};
use super::{Setup, Status, fit};
use crate::{Fallback, NativeHook, NativeMapping, Package, Rule};

pub(super) fn place_rule(rule: &Rule, package: &Package, setup: &Setup) -> Placement {
    if !rule.enabled {
        return Placement::nowhere(Status::Skipped, "it is disabled");
    }
    if rule.harnesses.as_ref().is_some_and(|ids| !ids.contains(&setup.manifest.id)) {
        return Placement::nowhere(Status::Skipped, "`when.harness.name` excludes this harness");
    }
    if rule.replaces && !setup.may_replace.contains(&package.header.name) {
        return install_error("`mode: replace` needs --allow-replace");
    }
    let best = Placer { rule, manifest: setup.manifest }.best(setup);
    let fails_closed = rule.behaviour.fail == Fail::Closed;
    let why = best.reason.clone().unwrap_or_default();
    match (best.status, rule.fallback) {
        (Status::Native, _) if fails_closed && !best.can_refuse() => {
            let harness = &setup.manifest.title;
            install_error(format!("{harness} cannot refuse there, and it has `fail: closed`"))
        }
        (Status::Native, _) => best,
        _ if fails_closed => install_error(format!("{why}, and it has `fail: closed`")),
        (_, Fallback::Error) => install_error(format!("{why}, and it has `fallback: error`")),
        (Status::NeverTrigger, _) | (_, Fallback::Degrade) => best,
        (_, Fallback::Skip) => Placement::nowhere(Status::Skipped, why),
    }
}

/// Also gives the mapping to install, if there is one.
pub(super) fn place_hook<'a>(
    hook: &'a NativeHook,
    manifest: &Manifest,
) -> (Placement, Option<&'a NativeMapping>) {
    if !hook.enabled {
        return (Placement::nowhere(Status::Skipped, "it is disabled"), None);
    }
    if let Some(mapping) = hook.mappings.get(&manifest.id) {
        return (Placement::native_hook(&mapping.event), Some(mapping));
    }
    let status = match hook.fallback {
        Fallback::Error => Status::InstallError,
        Fallback::Skip | Fallback::Degrade => Status::Skipped,
    };
    (Placement::nowhere(status, format!("it has no mapping for {}", manifest.id)), None)
}

fn install_error(reason: impl Into<String>) -> Placement {
    Placement::nowhere(Status::InstallError, reason)
}

/// What a rule asks for and the harness lacks, each as a clause for the user.
#[derive(Default)]
struct Gaps(Vec<String>);

impl fmt::Display for Gaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("; "))
    }
}

/// A weaker form of a rule that the harness can carry.
struct Degraded {
    placement: Placement,
    /// What has changed, for the user.
    change: String,
}

struct Placer<'a> {
    rule: &'a Rule,
    manifest: &'a Manifest,
}

impl Placer<'_> {
    /// The closest that the harness can come to the rule.
    fn best(&self, setup: &Setup) -> Placement {
        let behaviour = &self.rule.behaviour;
        if self.rule.replaces {
            return self.as_replacement();
        }
        let as_written = if self.rule.is_static() {
            self.as_standing_text(behaviour)
        } else {
            self.on_events(behaviour, &self.rule.events)
        };
        if let Some(unseen) = fit::unseen_target(&behaviour.target, setup) {
            return self.with_unseen_target(&unseen, as_written.ok());
        }
        if let Some(why) = self.why_conditions_never_hold() {
            return Placement::nowhere(Status::NeverTrigger, why);
        }
        let gaps = match as_written {
            Ok(placement) => return placement,
            Err(gaps) => gaps,
        };
        match self.degraded(behaviour) {
            Some(Degraded { placement, change }) => {
                placement.marked(Status::Degraded, format!("{gaps}, so {change}"))
            }
            None if behaviour.action == Action::Allow && self.only_escalates() => {
                let harness = &self.manifest.title;
                let why = format!(
                    "{harness}'s only approval also overrides the user's ask rules and its sandbox, and the rule has no `escalate: true`"
                );
                Placement::nowhere(Status::Skipped, why)
            }
            None if behaviour.target == Target::System => install_error(gaps.to_string()),
            None => Placement::nowhere(Status::Skipped, gaps.to_string()),
        }
    }

    fn as_replacement(&self) -> Placement {
        if !self.rule.is_static() {
            return install_error("only constant, unconditional text can replace instructions");
        }
        if !self.manifest.has_replacement {
            let harness = &self.manifest.title;
            return install_error(format!("{harness} has no instructions that can be replaced"));
        }
        Placement::native(Delivery::Replacement(self.rule.behaviour.body.render(|_| None)))
    }

    fn with_unseen_target(&self, unseen: &str, as_written: Option<Placement>) -> Placement {
        let mut why = format!("{}'s hooks never see {unseen}", self.manifest.title);
        if let Target::Tool { categories, names } = &self.rule.behaviour.target {
            if categories.contains(&Category::FileRead) {
                why += " (`target: file` with `access: read` also sees the shell's reads)";
            }
            // Tool names are an open set, so the rule stays in force in case the tool turns up.
            if let Some(placement) = as_written
                && !names.is_empty()
            {
                return placement.marked(Status::NeverTrigger, why);
            }
        }
        Placement::nowhere(Status::NeverTrigger, why)
    }

    fn why_conditions_never_hold(&self) -> Option<String> {
        let harness = &self.manifest.title;
        if let Some(key) = fit::absent_input_key(&self.rule.behaviour, self.manifest) {
            return Some(format!(
                "{harness} has no `tool.input.{key}` in those calls (`target: file` sees files on every harness)"
            ));
        }
        if let Some(unseen) = fit::unseen_history(&self.rule.behaviour, self.manifest) {
            return Some(format!("{harness} never shows hooks {unseen}"));
        }
        let fact = fit::unknowable_fact(self.rule, self.manifest)?;
        Some(format!("{harness} never reveals `{fact}` at {}", list(&self.rule.events)))
    }

    /// The rule on those of the `wanted` events that can carry it, or why none can.
    fn on_events(&self, behaviour: &Behaviour, wanted: &[Kind]) -> Result<Placement, Gaps> {
        let mut native_events = wanted.iter().filter_map(|kind| self.manifest.event_of(*kind));
        let asks_somewhere = behaviour.action.properties().asks_user
            && native_events.any(|event| event.capabilities.ask);
        // A check is worth running for its effect, even where nothing can be said.
        let runs_for_effect = behaviour.action.properties().event.is_none()
            && behaviour.shell_commands().next().is_some();
        let (substitute, mut acts_somewhere) = (fit::substitute(behaviour.action), false);
        let mut placed = Vec::new();
        let mut gaps = Gaps::default();
        for kind in self.kinds_showing(behaviour, wanted) {
            let Some(event) = self.event_with_facts(behaviour, kind, &mut gaps) else {
                continue;
            };
            let can_act = self.can_act(behaviour, event, &mut gaps);
            gaps.0.extend(event.caveat.clone().filter(|_| can_act));
            // The engine refuses where it cannot ask, so that a partial `ask` is never a pass.
            let refuses_instead = asks_somewhere && event.capabilities.deny;
            let substitutes =
                substitute.is_some_and(|(need, _)| need.is_met_by(event.capabilities));
            acts_somewhere |= can_act;
            if can_act || runs_for_effect || refuses_instead || substitutes {
                placed.push(self.placed_on(event, behaviour));
            }
        }
        if placed.is_empty() {
            return Err(gaps);
        }
        if let Some(seconds) = self.manifest.time_limit_seconds
            && behaviour.shell_commands().next().is_some()
        {
            let harness = &self.manifest.title;
            gaps.0.push(format!(
                "{harness} waits only {seconds} s for a hook, and so for the rule's command"
            ));
        }
        let placement = Placement::native(Delivery::Events(placed));
        if gaps.0.is_empty() {
            return Ok(placement);
        }
        Ok(match substitute {
            Some((_, instead)) if acts_somewhere => {
                placement.marked(Status::Partial, format!("{gaps}, so there {instead}"))
            }
            Some((_, instead)) => {
                placement.marked(Status::Degraded, format!("{gaps}, so {instead}"))
            }
            None => placement.marked(Status::Partial, gaps.to_string()),
        })
    }

    /// The kinds of event by which this harness shows the `wanted` ones.
    fn kinds_showing(&self, behaviour: &Behaviour, wanted: &[Kind]) -> Vec<Kind> {
        // A harness without `tool.error` shows a failed command as `tool.post`.
        let has_error_event = self.manifest.event_of(Kind::ToolError).is_some();
        let follows_failed_calls =
            matches!(behaviour.target, Target::Tool { .. } | Target::Mcp(_) | Target::File { .. });
        let mut kinds = Vec::new();
        for &kind in wanted {
            match kind {
                Kind::ToolPost if follows_failed_calls && has_error_event => {
                    kinds.extend([kind, Kind::ToolError]);
                }
                Kind::ToolPre
                    if behaviour.effect == (Effect::Allow { escalates: true })
                        && self.only_escalates() =>
                {
                    kinds.push(Kind::PermissionRequest);
                }
                Kind::SkillExplicit if self.manifest.names_skills_in_prompts => {
                    kinds.push(Kind::PromptSubmitted);
                }
                _ => kinds.push(kind),
            }
        }
        kinds
    }

    /// Whether its only approval also overrides the user's own rules and the sandbox.
    fn only_escalates(&self) -> bool {
        let [before, request] =
            [Kind::ToolPre, Kind::PermissionRequest].map(|kind| self.manifest.event_of(kind));
        !before.is_some_and(|event| event.capabilities.allow)
            && request.is_some_and(|event| event.capabilities.escalate)
    }

    /// The harness's event of this kind, if it reveals enough to decide the rule.
    fn event_with_facts(
        &self,
        behaviour: &Behaviour,
        kind: Kind,
        gaps: &mut Gaps,
    ) -> Option<&NativeEvent> {
        let Some(event) = self.manifest.event_of(kind) else {
            gaps.0.push(format!("{} has no {kind} event", self.manifest.title));
            return None;
        };
        if let Some(fact) = fit::missing_fact(behaviour, event) {
            gaps.0.push(format!("`{fact}` is not known at {kind}"));
            return None;
        }
        for field in fit::assistant_fields_tested(behaviour) {
            if !event.facts.contains(&field) {
                gaps.0.push(format!("`{field}` is not known at {kind}"));
            }
        }
        Some(event)
    }

    /// Whether a reply to the event can do at least a part of the rule's action.
    fn can_act(&self, behaviour: &Behaviour, event: &NativeEvent, gaps: &mut Gaps) -> bool {
        let mut can_act = false;
        for need in fit::needs(behaviour, event.kind) {
            if need.is_met_by(event.capabilities) {
                can_act = true;
            } else {
                gaps.0.push(format!("{} cannot {need} at {}", self.manifest.title, event.kind));
            }
        }
        can_act
    }

    fn placed_on(&self, event: &NativeEvent, behaviour: &Behaviour) -> PlacedRule {
        let kind = event.kind;
        let is_for_subagents = matches!(kind, Kind::SubagentStart | Kind::SubagentStop)
            || (kind.has_tool() && behaviour.target != Target::Assistant);
        let mut rule = behaviour.clone();
        rule.when.agents.any |= is_for_subagents && !self.rule.names_agents;
        PlacedRule { kind, capabilities: event.capabilities, rule }
    }

    /// Constant text, as close to the harness's standing instructions as it gets.
    fn as_standing_text(&self, behaviour: &Behaviour) -> Result<Placement, Gaps> {
        if self.manifest.has_instructions {
            return Ok(Placement::native(Delivery::Instructions(behaviour.body.render(|_| None))));
        }
        let Err(at_start) = self.on_events(behaviour, &[Kind::SessionStart]) else {
            let mut placement =
                self.on_events(behaviour, &[Kind::SessionStart, Kind::SubagentStart])?;
            self.repeat_after_compaction(behaviour, &mut placement);
            return Ok(placement);
        };
        match self.on_events(behaviour, &[Kind::PromptSubmitted]) {
            Ok(placement) => {
                let why = format!("{at_start}, so it comes with the first prompt");
                Ok(placement.marked(Status::Degraded, why))
            }
            Err(at_prompt) => Err(Gaps([at_start.0, at_prompt.0].concat())),
        }
    }

    /// Where no start follows a compaction, standing text comes again with what does.
    fn repeat_after_compaction(&self, behaviour: &Behaviour, placement: &mut Placement) {
        let is_wanted = self.manifest.compacts_unannounced
            && behaviour.repeat == Repeat::Session
            && behaviour.sources.contains(&SessionStartReason::Compact);
        let recap = Behaviour { sources: Vec::new(), ..behaviour.clone() };
        if is_wanted
            && let Delivery::Events(placed) = &mut placement.delivery
            && let Ok(recaps) = self.on_events(&recap, &[Kind::PromptSubmitted, Kind::ToolPost])
        {
            placed.extend_from_slice(recaps.delivery.on_events());
        }
    }

    fn degraded(&self, behaviour: &Behaviour) -> Option<Degraded> {
        let properties = behaviour.action.properties();
        let Some(action) = properties.degrades_to else {
            return self.moved(behaviour).filter(|_| !properties.has_optional_text);
        };
        let repeat = if properties.always_applies { Repeat::Every } else { behaviour.repeat };
        let weaker = Behaviour { action, repeat, ..behaviour.clone() };
        match self.on_events(&weaker, &self.rule.events) {
            Ok(placement) => Some(Degraded { placement, change: format!("it becomes `{action}`") }),
            Err(_) => self.degraded(&weaker),
        }
    }

    /// Guidance about a call, on the call's other side or as a standing instruction.
    fn moved(&self, behaviour: &Behaviour) -> Option<Degraded> {
        let call = fit::describe_call(&behaviour.target)?;
        let is_before = self.rule.events.contains(&Kind::ToolPre);
        let other_side = if is_before { Kind::ToolPost } else { Kind::ToolPre };
        if fit::needs_only_fields_of(behaviour, other_side)
            && let Ok(placement) = self.on_events(behaviour, &[other_side])
        {
            let change = format!("it moves to {other_side} as `{}`", behaviour.action);
            return Some(Degraded { placement, change });
        }
        if !self.rule.is_constant() {
            return None;
        }
        let placement = self.as_standing_text(&as_instruction(behaviour, &call)).ok()?;
        Some(Degraded { placement, change: "it becomes a standing instruction".into() })
    }
}

/// A `target: system` rule that says what to mind when making the call.
fn as_instruction(behaviour: &Behaviour, call: &str) -> Behaviour {
    use SessionStartReason::{Clear, Compact, Fork, Startup};
    let text = format!("When using {call}: {}", behaviour.body.render(|_| None));
    Behaviour {
        target: Target::System,
        action: Action::Inject,
        repeat: Repeat::Session,
        reinject_on_compact: true,
        sources: vec![Startup, Clear, Fork, Compact],
        body: Template(vec![Part::Text(text)]),
        ..behaviour.clone()
    }
}
