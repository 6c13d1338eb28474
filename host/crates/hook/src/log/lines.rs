//! One call's lines for the log. They hold names and outcomes, and no text from the event.

use style_engine::{Action, Decision, Evaluation, Event, Stage, StageResult, Trace};
use style_package::plan::estimate;
use style_runtime::describe_state_failure;
use style_store::log::{LogEvent, MatchedRule, RuleEffect};
use style_text::{head, printable};

use crate::output::MAX_CAUSE_CHARS;

const MAX_NAME_CHARS: usize = 128;

pub(super) struct LogLines {
    harness: String,
    session: Option<String>,
    events: Vec<LogEvent>,
}

impl LogLines {
    pub(super) fn new(harness: &str, session: Option<&str>) -> Self {
        Self { harness: safe_name(harness), session: session.map(safe_name), events: Vec::new() }
    }

    pub(super) fn into_events(self) -> Vec<LogEvent> {
        self.events
    }

    pub(super) fn add_failure(&mut self, rule: Option<&str>, summary: &str) {
        self.events.push(LogEvent::Failure {
            harness: self.harness.clone(),
            session: self.session.clone(),
            rule: rule.map(|id| printable(without_event_kind(id))),
            message: printable(head(summary, MAX_CAUSE_CHARS)),
        });
    }

    pub(super) fn add_recording_stopped(&mut self, cause: &str) {
        let message = format!("the recording has stopped: {cause}");
        let harness = self.harness.clone();
        self.events.push(LogEvent::Failure { harness, session: None, rule: None, message });
    }

    /// An event that no rule matched gets no line.
    pub(super) fn add_evaluation(&mut self, event: &Event, evaluation: &Evaluation) {
        let Evaluation { verdict, traces, state_failure } = evaluation;
        for trace in traces {
            if let Some(summary) = &trace.failure_summary {
                self.add_failure(Some(&trace.id), summary);
            }
        }
        if let Some(why) = state_failure {
            self.add_failure(None, &describe_state_failure(why));
        }
        let decision = verdict.decision;
        let rules = Vec::from_iter(traces.iter().filter_map(|trace| matched_rule(trace, decision)));
        if !rules.is_empty() || decision != Decision::Pass {
            self.events.push(LogEvent::Decision {
                harness: self.harness.clone(),
                session: self.session.clone(),
                event: event.kind.to_string(),
                tool: event.tool.as_ref().map(|call| safe_name(&call.name)),
                decision,
                rules,
            });
        }
    }
}

fn matched_rule(trace: &Trace, decision: Decision) -> Option<MatchedRule> {
    let steps = [Stage::Block, Stage::Repeat, Stage::Output].map(|stage| trace.step(stage));
    let outcome = match steps {
        [StageResult::Muted, ..] => RuleEffect::Muted,
        [.., StageResult::Blocked] if decision == Decision::Ask => RuleEffect::Asked,
        [.., StageResult::Blocked] => RuleEffect::Blocked,
        [.., StageResult::Output] => match trace.action {
            Action::Warn => RuleEffect::Warned,
            Action::Allow => RuleEffect::Allowed,
            Action::Rewrite => RuleEffect::Rewrote,
            Action::Redact => RuleEffect::Redacted,
            Action::Run => RuleEffect::Ran,
            Action::Inject | Action::Block | Action::Interrupt | Action::Ask => {
                RuleEffect::Injected
            }
        },
        [.., StageResult::CapDrop] => RuleEffect::Dropped,
        [_, StageResult::RepeatSeen, _] => RuleEffect::Deduplicated,
        [StageResult::BlockPrecedence, ..] => RuleEffect::Outranked,
        _ => return None,
    };
    // A question goes to the user, and costs the model nothing.
    let tokens = match &trace.said {
        Some(said) if outcome != RuleEffect::Asked => estimate(said),
        _ => 0,
    };
    Some(MatchedRule { rule: trace.rule().into(), outcome, tokens })
}

/// `package/rule`, from `package/rule@kind`.
fn without_event_kind(id: &str) -> &str {
    id.split('@').next().unwrap_or(id)
}

/// Ids and tool names come from a payload, and could be any text.
fn safe_name(text: &str) -> String {
    printable(head(text, MAX_NAME_CHARS))
}
