//! One rule: its keys, the defaults that depend on other keys, and the keys that conflict.

use style_engine::{Access, Action, Fail, Kind, Repeat, SessionStartReason, Target, Variable};
use style_text::diagnostic::{Code, Span};
use style_text::{Vocabulary, list};

use super::report::{Report, SCHEMA};
use super::target::RuleContext;
use super::yaml::{Map, Node};
use super::{Context, Fallback, Rule, cases, target, template, when};

pub(crate) const KEYS: &[&str] = &[
    "id",
    "target",
    "tool",
    "names",
    "mcp",
    "skill",
    "event",
    "paths",
    "access",
    "action",
    "at",
    "repeat",
    "refresh",
    "reinject_on_compact",
    "sources",
    "mode",
    "fail",
    "fallback",
    "priority",
    "max_tokens",
    "max_blocks",
    "enabled",
    "reason",
    "model_text",
    "when",
    "tests",
];

/// A rule's merged keys and its body, not yet checked.
pub(crate) struct Draft {
    pub id: String,
    pub span: Span,
    pub keys: Map,
    pub body: Option<Node>,
}

impl Draft {
    /// The place of a key's value, or of the rule if the key was left to its default.
    fn span_of(&self, key: &str) -> &Span {
        self.keys.get(key).map_or(&self.span, |node| &node.span)
    }

    fn word<T: Vocabulary>(&self, key: &str, report: &mut Report) -> Option<T> {
        report.word(self.keys.get(key)?)
    }

    fn choice(&self, key: &str, known: &[&str], report: &mut Report) -> Option<&str> {
        report.choice(self.keys.get(key)?, known)
    }

    fn boolean(&self, key: &str, report: &mut Report) -> Option<bool> {
        report.boolean(self.keys.get(key)?)
    }

    fn count(&self, key: &str, most: u32, report: &mut Report) -> Option<u32> {
        report.integer(SCHEMA, self.keys.get(key)?, 1..=most)
    }
}

pub(crate) fn read(draft: &Draft, context: &Context, report: &mut Report) -> Option<Rule> {
    let keys = &draft.keys;
    let given_action = draft.word("action", report);
    let action = given_action.unwrap_or(Action::Inject);
    let at = draft.choice("at", &["before", "after"], report);
    if action.is_guard() && at == Some("after") {
        report.error(
            Code::BlockAfter,
            draft.span_of("at"),
            format!("`{action}` cannot come after the call has run"),
        );
    }
    let side =
        if action.is_guard() || at == Some("before") { Kind::ToolPre } else { Kind::ToolPost };
    let mut target = target::read(keys, &draft.span, context, report);
    let mut points = target.as_ref().map_or(Vec::new(), |target| target::points(target, side));
    let is_on_words = target == Some(Target::Assistant);
    points.retain(|point| !(is_on_words && action == Action::Ask && point.is_stop()));
    // With its target or action in doubt, a rule would only draw follow-on complaints.
    let is_placed = keys.has("action") == given_action.is_some();
    let seat =
        target.as_ref().filter(|_| is_placed).map(|target| RuleContext { target, points: &points });

    let clause = when::read(keys.get("when"), seat.as_ref(), context, report);
    let mut when = clause.when;
    if !clause.names_agents {
        when.agents.main = true;
        when.agents.any = action.is_guard() || target.as_ref().is_some_and(target::is_call);
    }
    let scope = template::Scope { context, seat: seat.as_ref(), when: &when };
    let body = draft.body.as_ref().map(|node| template::read_body(node, &scope, report));
    let model_text = keys.get("model_text").map(|node| template::read(node, &scope, report));
    let tests = cases::read(keys.get("tests"), seat.as_ref(), &when, report);

    let has_check = when.has_check();
    // A linter has nothing to say about a file that is gone.
    if let Some(Target::File { access, .. }) = &mut target
        && has_check
        && side == Kind::ToolPost
        && !keys.has("access")
    {
        access.retain(|access| *access != Access::Delete);
    }
    let repeat = draft.word("repeat", report).unwrap_or(match action {
        Action::Block | Action::Ask | Action::Warn => Repeat::Every,
        Action::Inject if has_check => Repeat::Every,
        Action::Interrupt if !is_on_words && points.iter().any(|point| point.is_stop()) => {
            Repeat::Turn
        }
        Action::Interrupt | Action::Inject => Repeat::Session,
    });
    let refresh = keys
        .get("refresh")
        .and_then(|node| report.integer(Code::RefreshInvalid, node, 0..=1_000_000));
    let is_on_calls = !is_on_words && points.iter().any(|point| point.has_tool());
    let reinject_on_compact = (draft.boolean("reinject_on_compact", report))
        .unwrap_or(is_on_calls || target == Some(Target::System));
    let sources = keys
        .get("sources")
        .map(|node| report.one_or_more(node, Report::word))
        .unwrap_or_else(|| {
            let after_compaction = reinject_on_compact.then_some(SessionStartReason::Compact);
            [SessionStartReason::Startup, SessionStartReason::Clear, SessionStartReason::Fork]
                .into_iter()
                .chain(after_compaction)
                .collect()
        });
    let fail = draft.word("fail", report).unwrap_or(Fail::Ask);
    let max_blocks = draft.count("max_blocks", 100, report).unwrap_or(3);
    let replaces = draft.choice("mode", &["append", "replace"], report) == Some("replace");
    let fallback = draft.word("fallback", report).unwrap_or(Fallback::Degrade);
    let priority = report.priority(keys).unwrap_or(context.header.priority);
    let max_tokens =
        draft.count("max_tokens", u32::MAX, report).unwrap_or(context.header.budget.per_rule);
    let enabled = draft.boolean("enabled", report).unwrap_or(true);
    let reason = keys.get("reason").and_then(|node| report.text(node));

    let rule = Rule {
        id: draft.id.clone(),
        behaviour: style_engine::Rule {
            target: target.filter(|_| is_placed)?,
            action,
            repeat,
            refresh: refresh.filter(|prompts| *prompts > 0),
            reinject_on_compact,
            sources,
            fail,
            max_blocks,
            when,
            body: body.unwrap_or_default(),
            model_text,
        },
        points,
        harnesses: clause.harnesses,
        is_conditional: clause.is_conditional,
        names_agents: clause.names_agents,
        replaces,
        fallback,
        priority,
        max_tokens,
        enabled,
        has_reason: reason.is_some_and(|reason| !reason.trim().is_empty()),
        tests,
        span: draft.span.clone(),
    };
    report_conflicts(&rule, draft, report);
    report_unused_keys(&rule, draft, report);
    Some(rule)
}

fn report_conflicts(rule: &Rule, draft: &Draft, report: &mut Report) {
    let style_engine::Rule { action, target, .. } = &rule.behaviour;
    let unrefusable = rule.points.iter().find(|point| !point.can_be_refused());
    if let Some(point) = unrefusable.filter(|_| action.is_guard()) {
        report.error(
            Code::ActionTarget,
            draft.span_of("action"),
            format!("`{action}` needs something to refuse, and {point} has nothing"),
        );
    } else if *action == Action::Ask && rule.points.iter().any(|point| point.is_stop()) {
        report.error(
            Code::ActionTarget,
            draft.span_of("action"),
            "the user cannot be asked about a stop",
        );
    }
    if let Some(point) = unrefusable.filter(|_| rule.behaviour.fail == Fail::Closed) {
        report.error(
            Code::FailClosedTarget,
            draft.span_of("fail"),
            format!("`fail: closed` refuses the event, and {point} cannot be refused"),
        );
    }
    if rule.replaces && *target != Target::System {
        report.error(
            Code::ReplaceNonSystem,
            draft.span_of("mode"),
            "`mode: replace` is for `target: system`",
        );
    }
    if rule.behaviour.refresh.is_some() {
        let conflict = match action {
            Action::Block | Action::Ask => Some(format!("`action: {action}`")),
            _ if rule.behaviour.repeat != Repeat::Session => {
                Some(format!("`repeat: {}`", rule.behaviour.repeat))
            }
            _ if rule.replaces => Some("`mode: replace`".into()),
            _ => {
                rule.points.contains(&Kind::SubagentStart).then(|| Kind::SubagentStart.to_string())
            }
        };
        if let Some(conflict) = conflict {
            report.error(
                Code::RefreshIncompatible,
                draft.span_of("refresh"),
                format!("`refresh` does not work with {conflict}"),
            );
        }
    }
    let shows_event =
        rule.behaviour.body.variables().any(|variable| matches!(variable, Variable::Event(_)));
    if *action == Action::Warn && shows_event && rule.behaviour.model_text.is_none() {
        let span = draft.body.as_ref().map_or(&draft.span, |body| &body.span);
        let help = "add `model_text` (empty for nothing), so that event content reaches the model only on purpose";
        report.error_with_help(
            Code::EventWarnModelText,
            span,
            "this warning quotes the event and has no `model_text`",
            help,
        );
    }
}

fn report_unused_keys(rule: &Rule, draft: &Draft, report: &mut Report) {
    let style_engine::Rule { action, repeat, reinject_on_compact, .. } = &rule.behaviour;
    let always_applies = matches!(action, Action::Block | Action::Ask);
    let unused = [
        (Code::BlockRepeat, "repeat", always_applies, "`block` and `ask` apply every time"),
        (
            Code::ReinjectUnused,
            "reinject_on_compact",
            *reinject_on_compact && (always_applies || *repeat != Repeat::Session),
            "it needs `repeat: session`",
        ),
        (
            Code::SourcesUnused,
            "sources",
            !rule.points.contains(&Kind::SessionStart),
            "the rule does not sit on session.start",
        ),
        (Code::ModelTextUnused, "model_text", *action != Action::Warn, "it is for `action: warn`"),
        (
            Code::MaxBlocksUnused,
            "max_blocks",
            !action.is_guard() || !rule.points.iter().any(|point| point.is_stop()),
            "the rule refuses no stop",
        ),
    ];
    for (code, key, is_unused, why) in unused {
        if is_unused && draft.keys.has(key) {
            report.warning(code, draft.span_of(key), format!("`{key}` has no effect: {why}"));
        }
    }
}

/// For the rule's own `at`: one from `defaults` is meant for the rules that take a side.
pub(crate) fn report_unused_side(rule: &Rule, at: &Node, report: &mut Report) {
    let agrees = |point: &Kind| match at.as_text() {
        Some("before") => *point == Kind::ToolPre,
        _ => matches!(point, Kind::ToolPost | Kind::ToolError),
    };
    let has_fixed_points =
        matches!(rule.behaviour.target, Target::System | Target::Event(_) | Target::Assistant);
    // A guard's `after` is an error already.
    let is_refused = rule.behaviour.action.is_guard() && at.as_text() == Some("after");
    if has_fixed_points && !is_refused && !rule.points.iter().all(agrees) {
        let message = format!("`at` has no effect: the rule sits on {}", list(&rule.points));
        report.warning(Code::AtUnused, &at.span, message);
    }
}
