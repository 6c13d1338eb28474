//! The one road from an event to a verdict.

mod memory;

use std::cell::LazyCell;

pub use memory::TrackedState;
use style_text::{displayable, vocabulary};

use super::matching::{Match, examine};
use super::settle::{Settlement, needs_state};
use super::{
    Cap, Capabilities, Entry, EventContext, Kind, Session, Stage, StageResult, Target, Trace,
};

vocabulary! {
    pub enum Decision {
        Pass = "pass",
        Deny = "deny",
        Ask = "ask",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    pub reason: Option<String>,
    /// For the model.
    pub context: Option<String>,
    /// For the user.
    pub notice: Option<String>,
}

impl Verdict {
    /// Lets the event through, with a word to the user.
    pub fn notice(text: &str) -> Self {
        Self { decision: Decision::Pass, reason: None, context: None, notice: Some(text.into()) }
    }

    /// Makes what the user will see safe for their terminal.
    pub fn escape_for_terminal(&mut self) {
        let question = self.reason.as_mut().filter(|_| self.decision == Decision::Ask);
        for text in self.notice.as_mut().into_iter().chain(question) {
            *text = displayable(text);
        }
    }

    pub fn add_notice(&mut self, notice: &str) {
        let earlier = self.notice.take().map(|text| text + "\n");
        self.notice = Some(earlier.unwrap_or_default() + notice);
    }
}

pub struct Evaluation {
    pub verdict: Verdict,
    /// One for each entry, in output order.
    pub traces: Vec<Trace>,
    /// Why the session's state could not be used.
    pub state_failure: Option<String>,
}

/// `entries` are those on the event's kind, in output order.
pub fn run(
    entries: &[&Entry],
    cx: &EventContext,
    capabilities: Capabilities,
    cap: Cap,
    tracked_state: TrackedState,
) -> Evaluation {
    let event = cx.event;
    let with_session = |update: &mut dyn FnMut(&mut Session)| cx.with_session(update).is_ok();

    if Session::is_moved_by(event) {
        with_session(&mut |session| session.advance(event));
    }
    if event.may_follow_compaction && cx.world.was_compacted() {
        with_session(&mut |session| session.note_compaction(event));
    }
    if event.kind.is_after_call() {
        if event.runs_unmarked_subagent {
            with_session(&mut Session::end_unmarked_subagent);
        }
        tracked_state.note_end(cx);
    }
    let call = event.tool.as_ref().filter(|_| event.kind == Kind::ToolPre && !entries.is_empty());
    let mut answered = Vec::new();
    if let Some(parent) = call.and_then(|call| call.parent_id.as_ref()) {
        with_session(&mut |session| answered = session.rules_that_answered(parent));
    }

    let mut traces: Vec<Trace> =
        entries.iter().map(|e| Trace::new(e.id(), e.rule.action)).collect();
    let needs_recaps = LazyCell::new(|| {
        let mut needs_recaps = false;
        with_session(&mut |session| needs_recaps = session.needs_recaps);
        needs_recaps
    });
    let examine_one = |(entry, trace): (&&Entry, &mut Trace)| {
        if !answered.is_empty() && answered.contains(&entry.name()) {
            trace.stop(
                Stage::Selector,
                StageResult::TargetMismatch,
                "it has already answered this call",
            );
            return Match::No;
        }
        if event.is_harness_message() && entry.rule.judges_prompts() {
            trace.stop(
                Stage::Selector,
                StageResult::TargetMismatch,
                "the harness wrote this prompt",
            );
            return Match::No;
        }
        if entry.rule.is_recap() && !*needs_recaps {
            trace.stop(Stage::Selector, StageResult::TargetMismatch, "it was said at the start");
            return Match::No;
        }
        examine(entry, cx, trace)
    };
    let matches: Vec<Match> = entries.iter().zip(&mut traces).map(examine_one).collect();

    let reply = LazyCell::new(|| cx.world.reply_id());
    let settle = |session: Option<&mut Session>| {
        let settlement = Settlement {
            event,
            capabilities,
            cap,
            entries,
            matches: &matches,
            traces: traces.clone(),
            session,
            reply: &|| reply.as_deref(),
            notices: Vec::new(),
        };
        settlement.settle()
    };
    let mut settled = None;
    let kept = needs_state(entries, &matches, event)
        && with_session(&mut |session| settled = Some(settle(Some(session))));
    let (verdict, traces) = settled.filter(|_| kept).unwrap_or_else(|| settle(None));

    if let Some(id) = call.and_then(|call| call.id.as_ref())
        && verdict.decision != Decision::Deny
        && may_be_shown_again(cx)
    {
        let rules = rules_that_answered(entries, &traces);
        with_session(&mut |session| session.remember_answer(id, rules.clone()));
    }
    if event.kind == Kind::ToolPre && verdict.decision != Decision::Deny {
        tracked_state.note_start(cx);
        if event.runs_unmarked_subagent {
            with_session(&mut Session::begin_unmarked_subagent);
        }
    }
    Evaluation {
        // A refusal needs no state, so it is not worth a word about the state either.
        state_failure: cx.state_failure.take().filter(|_| verdict.decision != Decision::Deny),
        verdict,
        traces,
    }
}

/// A harness may lift a patch out of a shell call and show it as a call of its own.
fn may_be_shown_again(cx: &EventContext) -> bool {
    let script = cx.event.tool.as_ref().and_then(|call| call.script.as_ref());
    script.is_some_and(|script| script.text.contains("*** Begin Patch"))
        && cx.touched_files().has_patch
        && cx.touched_files().incomplete.is_none()
}

/// Rules that spoke, and file rules whose check has had its turn. Any other rule looks again.
fn rules_that_answered(entries: &[&Entry], traces: &[Trace]) -> Vec<String> {
    let has_answered = |(entry, trace): &(&&Entry, &Trace)| match entry.rule.target {
        Target::File { .. } if entry.rule.when.has_check() => {
            trace.step(Stage::When) == StageResult::PredicateFalse
                || trace.step(Stage::When) == StageResult::Pass
        }
        _ => trace.fired(),
    };
    entries.iter().zip(traces).filter(has_answered).map(|(entry, _)| entry.name()).collect()
}
