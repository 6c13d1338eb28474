//! The stages that weigh the matching entries against each other and against what was already
//! said: block, repeat and output.
//!
//! Blocks come first, then interrupts, then asks. Guidance is given unless the event is refused.

mod failures;
mod guidance;
mod interrupts;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use crate::matching::{Match, Rendered};
use crate::session::ClaimKey;
use crate::{
    Action, Cap, Capabilities, Decision, Entry, Event, EventContext, Kind, Repeat, Session, Stage,
    StageResult, Trace, Verdict,
};

/// What each entry made of an event, and what the reply can carry.
pub(crate) struct Matches<'a, 'event> {
    pub cx: &'a EventContext<'event>,
    pub capabilities: Capabilities,
    pub cap: Cap,
    pub entries: &'a [&'a Entry],
    /// One for each entry.
    pub results: &'a [Match],
}

pub(crate) struct Resolution {
    pub verdict: Verdict,
    pub traces: Vec<Trace>,
    /// The `run` rules that are due, each by its position. They run once the session is let go.
    pub runs: Vec<(usize, Rendered)>,
}

/// An entry that matched.
#[derive(Clone, Copy)]
struct Matched<'a> {
    /// The position of the entry, and of its trace.
    at: usize,
    entry: &'a Entry,
    text: &'a Rendered,
}

/// The entries that matched, by the step that deals with them.
#[derive(Default)]
struct Queues<'a> {
    blocks: Vec<Matched<'a>>,
    interrupts: Vec<Matched<'a>>,
    asks: Vec<Matched<'a>>,
    guidance: Vec<Matched<'a>>,
    runs: Vec<Matched<'a>>,
}

impl<'a> Matches<'a, '_> {
    /// Whether resolving could read or change the session.
    pub(crate) fn need_session(&self) -> bool {
        let is_stop = self.cx.event.kind.is_stop();
        let mut is_needed = false;
        for (entry, result) in self.entries.iter().zip(self.results) {
            match result {
                // The event is refused, whatever the session holds.
                Match::Yes(_) if entry.rule.action.properties().is_final && !is_stop => {
                    return false;
                }
                Match::Failed(_) if entry.fails_closed() => return false,
                Match::Yes(_) => is_needed |= is_stop || is_deduplicated(entry),
                Match::Failed(_) => is_needed = true,
                Match::No => {}
            }
        }
        is_needed
    }

    /// Has no effect but on `session`, so it can be run again without one if the session turns out
    /// not to be writable.
    pub(crate) fn resolve(&self, traces: Vec<Trace>, session: Option<&mut Session>) -> Resolution {
        Resolver { matches: self, event: self.cx.event, traces, session, notices: Vec::new() }.run()
    }

    fn matched(&self) -> impl Iterator<Item = Matched<'a>> {
        let pairs = self.entries.iter().zip(self.results).enumerate();
        pairs.flat_map(|(at, (entry, result))| {
            let texts = match result {
                Match::Yes(texts) => texts.as_slice(),
                Match::No | Match::Failed(_) => &[],
            };
            texts.iter().map(move |text| Matched { at, entry, text })
        })
    }

    /// Every action has to be in some queue, or its rules would match and never fire.
    fn queues(&self) -> Queues<'a> {
        let mut queues = Queues::default();
        for matched in self.matched() {
            match matched.entry.rule.action {
                Action::Block => queues.blocks.push(matched),
                Action::Interrupt => queues.interrupts.push(matched),
                Action::Ask => queues.asks.push(matched),
                Action::Inject | Action::Warn => queues.guidance.push(matched),
                Action::Run => queues.runs.push(matched),
                // The pipeline has passed these over.
                Action::Allow | Action::Rewrite | Action::Redact => {}
            }
        }
        queues
    }
}

struct Resolver<'a, 'event> {
    matches: &'a Matches<'a, 'event>,
    event: &'a Event,
    traces: Vec<Trace>,
    session: Option<&'a mut Session>,
    notices: Vec<String>,
}

impl Resolver<'_, '_> {
    fn run(mut self) -> Resolution {
        let Queues { blocks, interrupts, asks, guidance, runs } = self.matches.queues();
        let (decision, reasons) = self.decide(&blocks, &interrupts, &asks);
        let (mut context, mut due) = (Vec::new(), Vec::new());
        if decision == Decision::Deny {
            self.mark_outranked();
        } else {
            self.report_failures();
            context = self.guide(&guidance);
            due = self.claim_runs(&runs);
        }
        let verdict = Verdict {
            decision,
            reason: joined(&distinct(reasons), "\n"),
            context: joined(&context, Cap::SEPARATOR),
            notice: joined(&self.notices, "\n"),
            ..Verdict::PASS
        };
        Resolution { verdict, traces: self.traces, runs: due }
    }

    fn claim_runs(&mut self, runs: &[Matched]) -> Vec<(usize, Rendered)> {
        let mut due = Vec::new();
        for &matched in runs {
            self.traces[matched.at].set(Stage::Block, StageResult::Pass);
            if let Some(repeat) = self.check_repeat(matched) {
                self.traces[matched.at].set(Stage::Repeat, repeat);
                self.claim(matched);
                due.push((matched.at, matched.text.clone()));
            }
        }
        due
    }

    /// The first queue that gives a reason decides, and the later ones are left untouched.
    fn decide(
        &mut self,
        blocks: &[Matched],
        interrupts: &[Matched],
        asks: &[Matched],
    ) -> (Decision, Vec<String>) {
        let reasons = self.block(blocks);
        if !reasons.is_empty() {
            return (Decision::Deny, reasons);
        }
        let reasons = self.interrupt(interrupts);
        if !reasons.is_empty() {
            return (Decision::Deny, reasons);
        }
        let reasons = self.ask(asks);
        if reasons.is_empty() {
            (Decision::Pass, reasons)
        } else if self.matches.capabilities.ask {
            (Decision::Ask, reasons)
        } else {
            (Decision::Deny, reasons)
        }
    }

    fn block(&mut self, blocks: &[Matched]) -> Vec<String> {
        let mut reasons = Vec::new();
        for &matched in blocks {
            if !self.event.kind.is_stop() {
                reasons.extend(self.refuse(matched, StageResult::RepeatBypass));
            } else if self.may_refuse_stop(matched.at, matched.entry) {
                reasons.extend(self.refuse(matched, StageResult::Claimed));
            }
        }
        reasons.extend(self.refuse_for_failures());
        reasons
    }

    fn ask(&mut self, asks: &[Matched]) -> Vec<String> {
        let mut reasons = Vec::new();
        for &matched in asks {
            reasons.extend(self.refuse(matched, StageResult::RepeatBypass));
        }
        reasons.extend(self.ask_for_failures());
        reasons
    }

    /// Notes the refusal in the entry's trace, and returns its reason.
    fn refuse(&mut self, matched: Matched, repeat: StageResult) -> Option<String> {
        let trace = &mut self.traces[matched.at];
        trace.set(Stage::Block, StageResult::Blocked);
        trace.set(Stage::Repeat, repeat);
        trace.stop(Stage::Output, StageResult::Blocked, "");
        trace.said = matched.text.to_model.clone();
        matched.text.to_model.clone()
    }

    fn hold_back(&mut self, at: usize, why: impl Into<String>) {
        // Another of the entry's matches is new.
        if self.traces[at].step(Stage::Repeat) == StageResult::Claimed {
            return;
        }
        self.traces[at].set(Stage::Block, StageResult::Pass);
        self.traces[at].stop(Stage::Repeat, StageResult::RepeatSeen, why);
    }

    /// Not every harness ends a loop of refused stops, so we count them.
    fn may_refuse_stop(&mut self, at: usize, entry: &Entry) -> bool {
        let key = ClaimKey::new(self.event.agent_id.as_deref(), &entry.id(), "");
        let most = entry.rule.max_blocks;
        // One stop counts once, however many of the entry's matches refuse it.
        if self.traces[at].fired() {
            return true;
        }
        let Some(session) = self.session.as_deref_mut() else {
            self.hold_back(at, "refused stops cannot be counted without state");
            return false;
        };
        if session.times_in_turn(&key, self.event) < most {
            session.claim(&key, self.event, false);
            return true;
        }
        self.hold_back(at, format!("max_blocks ({most}) was reached in this turn"));
        self.notices.push(format!(
            "style: {} is still not satisfied, but has reached max_blocks ({most}) for this turn, so the agent may stop.",
            entry.name()
        ));
        false
    }

    fn mark_outranked(&mut self) {
        for matched in self.matches.matched() {
            let trace = &mut self.traces[matched.at];
            if trace.step(Stage::Block) == StageResult::NotEvaluated {
                let why = "another rule refused the event";
                trace.stop(Stage::Block, StageResult::BlockPrecedence, why);
            }
        }
    }

    /// The result of the `repeat` stage, or `None` if it holds the entry back.
    fn check_repeat(&mut self, matched: Matched) -> Option<StageResult> {
        let rule = &matched.entry.rule;
        let key = self.claim_key(matched);
        let event = self.event;
        let Some(session) = self.session_for(matched.entry) else {
            return Some(StageResult::RepeatBypass);
        };
        if session.is_due(&key, rule.repeat, rule.refresh, event) {
            return Some(StageResult::Claimed);
        }
        let when = match rule.repeat {
            Repeat::Match => "of this match".into(),
            repeat => format!("in this {repeat}"),
        };
        self.hold_back(matched.at, format!("already said {when}"));
        None
    }

    /// Records that the entry's text has been said.
    fn claim(&mut self, matched: Matched) {
        let (key, event) = (self.claim_key(matched), self.event);
        if let Some(session) = self.session_for(matched.entry) {
            session.claim(&key, event, matched.entry.rule.reinject_on_compact);
        }
    }

    /// The session, if there is one and it has a say in whether this entry repeats.
    fn session_for(&mut self, entry: &Entry) -> Option<&mut Session> {
        if is_deduplicated(entry) { self.session.as_deref_mut() } else { None }
    }

    fn claim_key(&self, matched: Matched) -> ClaimKey {
        let agent = self.event.agent_id.as_deref();
        ClaimKey::new(agent, &matched.entry.name(), &matched.text.dedup_key)
    }
}

fn is_deduplicated(entry: &Entry) -> bool {
    !entry.rule.action.properties().always_applies
        && entry.rule.repeat != Repeat::Every
        && entry.kind != Kind::SubagentStart
}

/// Two versions of one rule may be in force, and say the same.
fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(text.clone()));
    texts
}

fn joined(texts: &[String], separator: &str) -> Option<String> {
    if texts.is_empty() { None } else { Some(texts.join(separator)) }
}
