//! The actions that approve or change a call: `rewrite`, `allow` and `redact`.
//!
//! A harness keeps only one hook's change, and takes any hook's approval for the whole call. So these
//! are settled for the rules of all scopes together, once [`crate::run`] has refused nothing.

mod approve;
mod env_values;
mod redact;
mod rewrite;

pub use approve::approve;
pub use redact::redact;
pub use rewrite::{judges_again, rewrite};

use crate::{
    Action, Capabilities, Entry, EventContext, Stage, StageResult, Trace, TrackedState, Verdict,
};

/// One scope's entries for an event.
pub struct RuleSet<'a, 'event> {
    pub entries: &'a [&'a Entry],
    pub cx: &'a EventContext<'event>,
    pub tracked_state: &'a TrackedState,
    /// What the reply to this very event can carry.
    pub capabilities: Capabilities,
}

pub struct Amendment {
    pub verdict: Verdict,
    /// For each set, those of its entries that have the action.
    pub traces: Vec<Vec<Trace>>,
}

/// An entry that has the action at hand.
struct Candidate<'a, 'event> {
    set: usize,
    entry: &'a Entry,
    cx: &'a EventContext<'event>,
    capabilities: Capabilities,
    trace: Trace,
}

impl<'a, 'event> Candidate<'a, 'event> {
    fn all(sets: &[RuleSet<'a, 'event>], action: Action) -> Vec<Self> {
        let mut all = Vec::new();
        for (set, &RuleSet { entries, cx, tracked_state, capabilities }) in sets.iter().enumerate()
        {
            cx.set_watched_paths(&tracked_state.watches.paths);
            let with_action = entries.iter().filter(|entry| entry.rule.action == action);
            all.extend(with_action.map(|entry| Self {
                set,
                entry,
                cx,
                capabilities,
                trace: Trace::new(entry),
            }));
        }
        all
    }

    fn fire(&mut self, said: Option<String>) {
        for stage in [Stage::Selector, Stage::Sources, Stage::When, Stage::Render, Stage::Block] {
            self.trace.set(stage, StageResult::Pass);
        }
        self.trace.set(Stage::Repeat, StageResult::RepeatBypass);
        self.trace.stop(Stage::Output, StageResult::Output, "");
        self.trace.said = said;
    }

    /// Its conditions hold, and it still has nothing to do.
    fn pass_over(&mut self, why: impl Into<String>) {
        self.trace.set(Stage::Render, StageResult::NotEvaluated);
        self.trace.rendered = None;
        self.trace.stop(Stage::When, StageResult::PredicateFalse, why);
    }
}

impl Amendment {
    fn new(verdict: Verdict, sets: &[RuleSet], candidates: Vec<Candidate>) -> Self {
        let mut traces = vec![Vec::new(); sets.len()];
        for candidate in candidates {
            traces[candidate.set].push(candidate.trace);
        }
        Self { verdict, traces }
    }
}
