//! From an event to a verdict: update the session, match each entry, resolve the matches, and
//! note what later events will need.

mod file_changes;
mod history;
mod runs;
mod tracking;

use std::cell::LazyCell;

pub use tracking::TrackedState;

use crate::matching::{Match, match_entry};
use crate::resolver::{Matches, Resolution};
use crate::{
    Cap, Capabilities, Decision, Entry, EventContext, Kind, Session, Stage, StageResult, Target,
    ToolCall, Trace, Verdict,
};

pub struct Evaluation {
    pub verdict: Verdict,
    /// One for each entry, in output order.
    pub traces: Vec<Trace>,
    /// Why the session's state could not be used.
    pub state_failure: Option<String>,
}

impl Evaluation {
    /// False also if a guard that fails open could not be checked: the harness should then ask.
    pub fn may_be_approved(&self) -> bool {
        let mut guards = self.traces.iter().filter(|trace| trace.action.is_guard());
        !self.verdict.decision.stops() && guards.all(|trace| trace.failure_summary.is_none())
    }

    /// Adds a later step on the same event. A rule keeps one trace: the later, unless the
    /// earlier has fired.
    pub fn add(&mut self, verdict: Verdict, traces: Vec<Trace>) {
        self.verdict.join(verdict);
        for trace in traces {
            match self.traces.iter().position(|earlier| earlier.id == trace.id) {
                Some(at) if !self.traces[at].fired() => self.traces[at] = trace,
                Some(_) => {}
                None => self.traces.push(trace),
            }
        }
    }
}

/// `entries` are those on the event's kind, in output order. Those that amend a call are left to
/// [`crate::amend`].
pub fn run(
    entries: &[&Entry],
    cx: &EventContext,
    capabilities: Capabilities,
    cap: Cap,
    tracked_state: &TrackedState,
) -> Evaluation {
    advance_session(cx, tracked_state);
    let watches = Some(&tracked_state.watches).filter(|watches| !watches.is_empty());
    if let Some(watches) = watches {
        cx.set_watched_paths(&watches.paths);
        watches.note_arrival(cx);
    }

    let mut traces = Vec::from_iter(entries.iter().map(|entry| Trace::new(entry)));
    let results = match_entries(entries, cx, &mut traces);
    let matches = Matches { cx, capabilities, cap, entries, results: &results };
    let mut resolution = resolve(&matches, traces);
    runs::run_due(&matches, &mut resolution);
    let Resolution { verdict, traces, .. } = resolution;

    let is_refused = verdict.decision == Decision::Deny;
    if !is_refused {
        remember_answers(entries, &traces, cx);
        note_call_start(cx, tracked_state);
        if let Some(watches) = watches {
            watches.note_event(cx);
        }
    }
    let state_failure = cx.take_state_failure();
    // A refusal needs no state, so it is not worth a word about the state either.
    Evaluation { verdict, traces, state_failure: if is_refused { None } else { state_failure } }
}

/// Notes what has happened up to this event: a start, a prompt, a compaction or a call's end.
fn advance_session(cx: &EventContext, tracked_state: &TrackedState) {
    let event = cx.event;
    if Session::is_advanced_by(event) {
        cx.update_session(|session| session.advance(event));
    }
    if event.may_follow_compaction && cx.world.was_compacted() {
        cx.update_session(|session| session.note_compaction(event));
    }
    if event.kind.is_after_call() {
        if event.runs_unmarked_subagent {
            cx.update_session(Session::end_unmarked_subagent);
        }
        tracked_state.note_end(cx);
    }
}

fn match_entries(entries: &[&Entry], cx: &EventContext, traces: &mut [Trace]) -> Vec<Match> {
    let answered = rules_that_answered_parent(entries, cx);
    let needs_recaps = LazyCell::new(|| {
        let mut needs_recaps = false;
        cx.update_session(|session| needs_recaps = session.needs_recaps);
        needs_recaps
    });
    let mut results = Vec::with_capacity(entries.len());
    for (entry, trace) in entries.iter().zip(traces) {
        let result = if entry.rule.action.properties().amends {
            Match::No
        } else if !answered.is_empty() && answered.contains(&entry.name()) {
            skip(trace, "it has already answered this call")
        } else if cx.event.is_harness_message() && entry.rule.is_about_user_prompts() {
            skip(trace, "the harness wrote this prompt")
        } else if entry.rule.is_recap() && !*needs_recaps {
            skip(trace, "it was said at the start")
        } else {
            match_entry(entry, cx, trace)
        };
        results.push(result);
    }
    results
}

fn skip(trace: &mut Trace, why: &str) -> Match {
    trace.stop(Stage::Selector, StageResult::TargetMismatch, why);
    Match::No
}

/// With the session if the matches need it and its changes can be kept, else without.
fn resolve(matches: &Matches, traces: Vec<Trace>) -> Resolution {
    if matches.need_session() {
        let mut resolution = None;
        let kept = matches.cx.with_session(&mut |session| {
            resolution = Some(matches.resolve(traces.clone(), Some(session)));
        });
        if let (Ok(()), Some(resolution)) = (kept, resolution) {
            return resolution;
        }
    }
    matches.resolve(traces, None)
}

/// The call that is about to run, if any rule looks at it.
fn pending_call<'a>(entries: &[&Entry], cx: &EventContext<'a>) -> Option<&'a ToolCall> {
    if cx.event.kind != Kind::ToolPre || entries.is_empty() {
        return None;
    }
    cx.call()
}

/// A harness may lift a patch out of a shell call and show it again as a call of its own.
fn rules_that_answered_parent(entries: &[&Entry], cx: &EventContext) -> Vec<String> {
    let mut rules = Vec::new();
    if let Some(parent) = pending_call(entries, cx).and_then(|call| call.parent_id.as_ref()) {
        cx.update_session(|session| rules = session.rules_that_answered(parent));
    }
    rules
}

fn remember_answers(entries: &[&Entry], traces: &[Trace], cx: &EventContext) {
    let Some(ToolCall { id: Some(id), script: Some(script), .. }) = pending_call(entries, cx)
    else {
        return;
    };
    let may_be_shown_again = script.text.contains("*** Begin Patch")
        && cx.touched_files().has_patch
        && cx.touched_files().incomplete.is_none();
    if !may_be_shown_again {
        return;
    }
    let answered = entries.iter().zip(traces).filter(|(entry, trace)| has_answered(entry, trace));
    let rules = Vec::from_iter(answered.map(|(entry, _)| entry.name()));
    cx.update_session(|session| session.remember_answer(id, rules.clone()));
}

/// True of a rule that fired, and of a file rule whose check has run. Any other rule looks again.
fn has_answered(entry: &Entry, trace: &Trace) -> bool {
    if matches!(entry.rule.target, Target::File { .. }) && entry.rule.when.has_check() {
        return matches!(trace.step(Stage::When), StageResult::PredicateFalse | StageResult::Pass);
    }
    trace.fired()
}

fn note_call_start(cx: &EventContext, tracked_state: &TrackedState) {
    if cx.event.kind != Kind::ToolPre {
        return;
    }
    tracked_state.note_start(cx);
    if cx.event.runs_unmarked_subagent {
        cx.update_session(Session::begin_unmarked_subagent);
    }
}
