//! Reads one rule: its keys, and the defaults that depend on other keys.

use style_engine::{
    Access, Action, Fail, Kind, Repeat, SessionStartReason, Target, Template, When,
};
use style_text::diagnostic::Code;
use style_text::vocabulary;

use super::conditions::ConditionReader;
use super::draft::{Draft, Side};
use super::rule_context::RuleContext;
use super::{Context, cases, target, template, when};
use crate::report::SCHEMA;
use crate::yaml::Map;
use crate::{Fallback, Report, Rule};

vocabulary! {
    enum Mode {
        Append = "append",
        Replace = "replace",
    }
}

/// Reads every key, even of a rule that cannot be made, so that each fault is reported.
pub(super) fn read(draft: &Draft, context: &Context, report: &mut Report) -> Option<Rule> {
    let keys = &draft.keys;
    let trigger = Trigger::read(draft, context, report);
    let rule_context = trigger.rule_context();

    let mut clause = when::read(keys, rule_context, context, report);
    if !clause.names_agents {
        clause.when.agents.main = true;
        clause.when.agents.any = trigger.covers_subagents();
    }
    let when = clause.when;
    let scope =
        template::Scope { context, rule: rule_context, when: &when, action: trigger.action };
    let body = read_body(draft, &scope, report);
    let model_text = keys.get("model_text").map(|node| template::read(node, &scope, report));
    let tests = cases::read(keys, rule_context, &when, report);

    let repeat = report.word_at(keys, "repeat").unwrap_or(trigger.default_repeat(&when));
    let refresh = report.integer_at(Code::RefreshInvalid, keys, "refresh", 0..=1_000_000);
    let reinject_on_compact =
        report.boolean_at(keys, "reinject_on_compact").unwrap_or(trigger.reinjects_by_default());
    let sources = sources(keys, reinject_on_compact, report);
    let fail = report.word_at(keys, "fail").unwrap_or(Fail::Ask);
    let max_blocks = report.integer_at(SCHEMA, keys, "max_blocks", 1..=100).unwrap_or(3);
    let mode = report.word_at(keys, "mode").unwrap_or(Mode::Append);
    let fallback = report.word_at(keys, "fallback").unwrap_or(Fallback::Degrade);
    let priority = report.priority(keys).unwrap_or(context.header.priority);
    let max_tokens = report.integer_at(SCHEMA, keys, "max_tokens", 1..=u32::MAX);
    let max_tokens = max_tokens.unwrap_or(context.header.budget.per_rule);
    let mut reader = ConditionReader { rule: rule_context, context, report };
    let effect = reader.effect(trigger.action, draft, max_tokens).unwrap_or_default();
    let enabled = report.boolean_at(keys, "enabled").unwrap_or(true);
    let reason = report.text_at(keys, "reason").unwrap_or_default();

    let mut target = trigger.target?;
    // A linter has nothing to say about a file that is gone.
    if let Target::File { access, .. } = &mut target
        && (when.has_check() || trigger.action == Action::Run)
        && trigger.side == Side::After
        && !keys.has("access")
    {
        access.retain(|access| access.broad() != Access::Delete);
    }
    Some(Rule {
        id: draft.id.clone(),
        behaviour: style_engine::Rule {
            target,
            action: trigger.action,
            effect,
            cites: context.header.cites,
            excepted_commands: Vec::new(),
            repeat,
            refresh: refresh.filter(|prompts| *prompts > 0),
            reinject_on_compact,
            sources,
            fail,
            max_blocks,
            when,
            body,
            model_text,
            wrappers: context.header.wrappers.clone(),
        },
        events: trigger.events,
        harnesses: clause.harnesses,
        is_conditional: clause.is_conditional,
        names_agents: clause.names_agents,
        replaces: mode == Mode::Replace,
        fallback,
        priority,
        max_tokens,
        keys: draft.to_json(),
        enabled,
        has_reason: !reason.trim().is_empty(),
        tests,
        span: draft.span.clone(),
    })
}

fn read_body(draft: &Draft, scope: &template::Scope, report: &mut Report) -> Template {
    let is_optional = scope.action.properties().has_optional_text;
    match &draft.body {
        Some(node) if is_optional && node.as_text().is_some_and(|text| text.trim().is_empty()) => {}
        Some(node) => return template::read_body(node, scope, report),
        None if is_optional || draft.keys.has("text") || draft.keys.has("file") => {}
        None => report.error(
            Code::FileAndText,
            &draft.span,
            "a rule needs `text` or `file`, and has neither",
        ),
    }
    Template::default()
}

/// What a rule does and on which events, from which the defaults of its other keys follow.
struct Trigger {
    action: Action,
    side: Side,
    /// Absent if it or the action is faulty: such a rule would only draw follow-on complaints.
    target: Option<Target>,
    events: Vec<Kind>,
}

impl Trigger {
    fn read(draft: &Draft, context: &Context, report: &mut Report) -> Self {
        let keys = &draft.keys;
        let given_action = report.word_at(keys, "action");
        let action = given_action.unwrap_or(Action::Inject);
        let at = report.word_at(keys, "at");
        let required = action
            .properties()
            .event
            .map(|event| if event.is_after_call() { Side::After } else { Side::Before });
        match (required, at) {
            (Some(Side::Before), Some(Side::After)) => {
                let message = format!("`{action}` cannot come after the call has run");
                report.error(Code::BlockAfter, draft.span_of("at"), message);
            }
            (Some(Side::After), Some(Side::Before)) => {
                let message = format!("`{action}` cannot come before the call has run");
                report.error(Code::ActionTarget, draft.span_of("at"), message);
            }
            _ => {}
        }
        let side = required.or(at).unwrap_or(Side::After);
        let has_faulty_action = keys.has("action") && given_action.is_none();
        let (target, events) = match target::read(keys, &draft.span, context, report) {
            Some(target) if !has_faulty_action => {
                let events = events_of(&target, action, side);
                (Some(target), events)
            }
            _ => (None, Vec::new()),
        };
        Self { action, side, target, events }
    }

    fn rule_context(&self) -> Option<RuleContext<'_>> {
        Some(RuleContext { target: self.target.as_ref()?, events: &self.events })
    }

    fn is_on_assistant_text(&self) -> bool {
        self.target == Some(Target::Assistant)
    }

    /// For a rule with no `when.agent`.
    fn covers_subagents(&self) -> bool {
        self.action.is_guard() || self.target.as_ref().is_some_and(target::is_call)
    }

    fn default_repeat(&self, when: &When) -> Repeat {
        let is_on_a_stop = self.events.iter().any(|event| event.is_stop());
        match self.action {
            Action::Block | Action::Ask | Action::Warn => Repeat::Every,
            Action::Allow | Action::Rewrite | Action::Redact | Action::Run => Repeat::Every,
            Action::Inject if when.has_check() => Repeat::Every,
            Action::Interrupt if is_on_a_stop && !self.is_on_assistant_text() => Repeat::Turn,
            Action::Interrupt | Action::Inject => Repeat::Session,
        }
    }

    fn reinjects_by_default(&self) -> bool {
        let is_on_calls = self.events.iter().any(|event| event.has_tool());
        (is_on_calls && !self.is_on_assistant_text()) || self.target == Some(Target::System)
    }
}

fn events_of(target: &Target, action: Action, side: Side) -> Vec<Kind> {
    let call = match side {
        Side::Before => Kind::ToolPre,
        Side::After => Kind::ToolPost,
    };
    match target {
        Target::System if action == Action::Run => vec![Kind::SessionStart],
        Target::System => vec![Kind::SessionStart, Kind::PromptSubmitted],
        Target::Event(kinds) => kinds.clone(),
        // The user cannot be asked about a stop.
        Target::Assistant if action.properties().asks_user => vec![Kind::ToolPre],
        Target::Assistant => vec![Kind::ToolPre, Kind::Stop],
        Target::Skill(_) if action.properties().amends => vec![call],
        Target::Skill(_) => vec![call, Kind::SkillExplicit],
        Target::Tool { .. } | Target::Mcp(_) | Target::File { .. } => vec![call],
    }
}

fn sources(keys: &Map, reinject_on_compact: bool, report: &mut Report) -> Vec<SessionStartReason> {
    if let Some(node) = keys.get("sources") {
        return report.one_or_more(node, Report::word);
    }
    let mut sources =
        vec![SessionStartReason::Startup, SessionStartReason::Clear, SessionStartReason::Fork];
    if reinject_on_compact {
        sources.push(SessionStartReason::Compact);
    }
    sources
}
