//! Keys of a rule that are each valid, but contradict another or have no effect beside it.

use style_engine::{Action, Fail, Kind, Repeat, Target, Variable};
use style_text::diagnostic::Code;
use style_text::{Vocabulary, list};

use super::draft::{Draft, Side};
use super::target;
use crate::yaml::Node;
use crate::{Report, Rule};

pub(super) fn report_all(rule: &Rule, draft: &Draft, report: &mut Report) {
    let mut checker = Checker { rule, draft, report };
    checker.refusals();
    checker.amendments();
    checker.mode();
    checker.refresh();
    checker.quoted_event();
    checker.unused_keys();
}

pub(super) fn report_unused_side(rule: &Rule, at: &Node, report: &mut Report) {
    let side = at.as_text().and_then(Side::from_word);
    let agrees = rule.events.iter().all(|event| match side {
        Some(Side::Before) => *event == Kind::ToolPre,
        Some(Side::After) | None => matches!(event, Kind::ToolPost | Kind::ToolError),
    });
    let is_an_error_already = rule.behaviour.action.is_guard() && side == Some(Side::After);
    if !target::is_call(&rule.behaviour.target) && !is_an_error_already && !agrees {
        let message = format!("`at` has no effect: the rule sits on {}", list(&rule.events));
        report.warning(Code::AtUnused, &at.span, message);
    }
}

struct Checker<'a> {
    rule: &'a Rule,
    draft: &'a Draft,
    report: &'a mut Report,
}

impl Checker<'_> {
    fn refusals(&mut self) {
        let action = self.rule.behaviour.action;
        let unrefusable = self.rule.events.iter().find(|event| !event.can_be_refused());
        if let Some(event) = unrefusable
            && action.is_guard()
        {
            let message = format!("`{action}` needs something to refuse, and {event} has nothing");
            self.error(Code::ActionTarget, "action", message);
        } else if action.properties().asks_user && self.rule.is_on_a_stop() {
            self.error(Code::ActionTarget, "action", "the user cannot be asked about a stop");
        }
        if let Some(event) = unrefusable
            && self.rule.behaviour.fail == Fail::Closed
        {
            let message =
                format!("`fail: closed` refuses the event, and {event} cannot be refused");
            self.error(Code::FailClosedTarget, "fail", message);
        }
    }

    fn amendments(&mut self) {
        let style_engine::Rule { action, target, when, fail, .. } = &self.rule.behaviour;
        if action.properties().amends && !target::is_call(target) {
            let message = format!(
                "`{action}` is about a call, so its target is `tool`, `file`, `mcp` or `skill`"
            );
            self.error(Code::ActionTarget, "action", message);
        }
        let names_a_command =
            when.conditions.iter().any(|condition| !condition.required_commands().is_empty());
        if *action == Action::Rewrite && !(names_a_command && matches!(target, Target::Tool { .. }))
        {
            let message = "`rewrite` changes the commands that a `command` condition matches, so it needs one, and `target: tool`";
            self.error(Code::ActionTarget, "action", message);
        }
        if *fail == Fail::Closed && action.properties().has_optional_text {
            self.error(
                Code::FailClosedTarget,
                "fail",
                format!("`fail: closed` is not for `{action}`"),
            );
        }
    }

    fn mode(&mut self) {
        if self.rule.replaces && self.rule.behaviour.target != Target::System {
            self.error(Code::ReplaceNonSystem, "mode", "`mode: replace` is for `target: system`");
        }
    }

    fn refresh(&mut self) {
        let style_engine::Rule { action, repeat, refresh: Some(_), .. } = self.rule.behaviour
        else {
            return;
        };
        let conflict = if action.properties().always_applies {
            format!("`action: {action}`")
        } else if repeat != Repeat::Session {
            format!("`repeat: {repeat}`")
        } else if self.rule.replaces {
            "`mode: replace`".into()
        } else if self.rule.events.contains(&Kind::SubagentStart) {
            Kind::SubagentStart.to_string()
        } else {
            return;
        };
        let message = format!("`refresh` does not work with {conflict}");
        self.error(Code::RefreshIncompatible, "refresh", message);
    }

    fn quoted_event(&mut self) {
        let style_engine::Rule { action, body, model_text, .. } = &self.rule.behaviour;
        let quotes_event = body.variables().any(|variable| matches!(variable, Variable::Event(_)));
        if action.properties().notifies_user && quotes_event && model_text.is_none() {
            let span = self.draft.body.as_ref().map_or(&self.draft.span, |body| &body.span);
            let message = "this warning quotes the event and has no `model_text`";
            let help = "add `model_text` (empty for nothing), so that event content reaches the model only on purpose";
            self.report.error_with_help(Code::EventWarnModelText, span, message, help);
        }
    }

    fn unused_keys(&mut self) {
        let style_engine::Rule { action, repeat, reinject_on_compact, .. } = self.rule.behaviour;
        let always_applies = action.properties().always_applies;
        if always_applies {
            self.unused(Code::BlockRepeat, "repeat", &format!("`{action}` applies every time"));
        }
        if reinject_on_compact
            && (always_applies || !matches!(repeat, Repeat::Session | Repeat::Match))
        {
            self.unused(Code::ReinjectUnused, "reinject_on_compact", "it needs `repeat: session`");
        }
        if !self.rule.events.contains(&Kind::SessionStart) {
            self.unused(Code::SourcesUnused, "sources", "the rule does not sit on session.start");
        }
        if !action.properties().notifies_user {
            self.unused(Code::ModelTextUnused, "model_text", "it is for `action: warn`");
        }
        if !action.is_guard() || !self.rule.is_on_a_stop() {
            self.unused(Code::MaxBlocksUnused, "max_blocks", "the rule refuses no stop");
        }
    }

    fn error(&mut self, code: Code, key: &str, message: impl Into<String>) {
        self.report.error(code, self.draft.span_of(key), message);
    }

    /// Warns of the key, if the rule has it.
    fn unused(&mut self, code: Code, key: &str, why: &str) {
        if let Some(node) = self.draft.keys.get(key) {
            self.report.warning(code, &node.span, format!("`{key}` has no effect: {why}"));
        }
    }
}
