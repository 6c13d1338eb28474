//! The stages that weigh the matching entries against each other and against what was already
//! said: block, repeat and output.

mod failures;
mod interrupts;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use style_text::vocabulary;

use super::matching::{Match, Speech};
use super::session::Key;
use super::{
    Action, Capabilities, Decision, Entry, Event, Kind, Repeat, Session, Stage, StageResult, Trace,
    Verdict,
};

vocabulary! {
    pub enum Unit {
        Bytes = "bytes",
        Utf16 = "utf16",
    }
}

/// The most context that one reply can carry.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cap {
    pub limit: usize,
    pub unit: Unit,
}

impl Cap {
    pub const SEPARATOR: &str = "\n\n";

    pub fn measure(self, text: &str) -> usize {
        match self.unit {
            Unit::Bytes => text.len(),
            Unit::Utf16 => text.encode_utf16().count(),
        }
    }
}

/// One pass over the matches. It has no effect but on `session` and `traces`, so it can be run
/// again without state if the state turns out not to be writable.
pub(super) struct Settlement<'a> {
    pub event: &'a Event,
    pub capabilities: Capabilities,
    pub cap: Cap,
    pub entries: &'a [&'a Entry],
    pub matches: &'a [Match],
    pub traces: Vec<Trace>,
    pub session: Option<&'a mut Session>,
    /// A name for the model's reply that holds this call.
    pub reply: &'a dyn Fn() -> Option<&'a str>,
    pub notices: Vec<String>,
}

/// An entry's position, the entry, and its text.
type Speaker<'a> = (usize, &'a Entry, &'a Speech);

/// Whether settling these matches could read or change the session.
pub(super) fn needs_state(entries: &[&Entry], matches: &[Match], event: &Event) -> bool {
    let mut pairs = entries.iter().zip(matches);
    let is_refused = pairs.clone().any(|(entry, found)| match found {
        Match::Yes(_) => entry.rule.action == Action::Block && !event.kind.is_stop(),
        Match::Failed(_) => entry.fails_closed(),
        Match::No => false,
    });
    !is_refused
        && pairs.any(|(entry, found)| match found {
            Match::Yes(_) => event.kind.is_stop() || is_deduplicated(entry),
            Match::Failed(_) => true,
            Match::No => false,
        })
}

fn is_deduplicated(entry: &Entry) -> bool {
    !matches!(entry.rule.action, Action::Block | Action::Ask)
        && entry.rule.repeat != Repeat::Every
        && entry.kind != Kind::SubagentStart
}

/// Two versions of one rule may be in force, and say the same.
fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(text.clone()));
    texts
}

impl<'a> Settlement<'a> {
    pub(crate) fn settle(mut self) -> (Verdict, Vec<Trace>) {
        let mut reasons = self.blocks();
        if reasons.is_empty() {
            reasons = self.interrupts();
        }
        let mut decision = Decision::Deny;
        if reasons.is_empty() {
            reasons = self.asks();
            decision = match self.capabilities.ask {
                _ if reasons.is_empty() => Decision::Pass,
                true => Decision::Ask,
                false => Decision::Deny,
            };
        }
        let context = if decision == Decision::Deny {
            self.silence_the_rest();
            Vec::new()
        } else {
            self.report_failures();
            self.guidance()
        };
        let join = |texts: Vec<String>, by| (!texts.is_empty()).then(|| texts.join(by));
        let verdict = Verdict {
            decision,
            reason: join(distinct(reasons), "\n"),
            context: join(context, Cap::SEPARATOR),
            notice: join(self.notices, "\n"),
        };
        (verdict, self.traces)
    }

    fn speakers(&self, wanted: fn(Action) -> bool) -> Vec<Speaker<'a>> {
        let all = self.entries.iter().copied().zip(self.matches).enumerate();
        let speaking = all.filter_map(|(at, (entry, found))| match found {
            Match::Yes(speech) if wanted(entry.rule.action) => Some((at, entry, speech)),
            _ => None,
        });
        speaking.collect()
    }

    fn refuse(&mut self, (at, _, speech): Speaker, repeat: StageResult) -> Option<String> {
        self.traces[at].set(Stage::Block, StageResult::Blocked);
        self.traces[at].set(Stage::Repeat, repeat);
        self.traces[at].set(Stage::Output, StageResult::Blocked);
        self.traces[at].said = speech.to_model.clone();
        speech.to_model.clone()
    }

    fn hold_back(&mut self, at: usize, why: impl Into<String>) {
        self.traces[at].set(Stage::Block, StageResult::Pass);
        self.traces[at].stop(Stage::Repeat, StageResult::RepeatSeen, why);
    }

    fn blocks(&mut self) -> Vec<String> {
        let mut reasons = Vec::new();
        for speaker in self.speakers(|action| action == Action::Block) {
            if !self.event.kind.is_stop() {
                reasons.extend(self.refuse(speaker, StageResult::RepeatBypass));
            } else if self.may_refuse_stop(speaker.0, speaker.1) {
                reasons.extend(self.refuse(speaker, StageResult::Claimed));
            }
        }
        reasons.extend(self.refuse_for_failures());
        reasons
    }

    /// Not every harness ends a loop of refused stops, so we count them.
    fn may_refuse_stop(&mut self, at: usize, entry: &Entry) -> bool {
        let key = Key::new(self.event.agent_id.as_deref(), &entry.id(), "");
        let most = entry.rule.max_blocks;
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

    fn asks(&mut self) -> Vec<String> {
        let speakers = self.speakers(|action| action == Action::Ask).into_iter();
        let mut reasons: Vec<_> = speakers
            .filter_map(|speaker| self.refuse(speaker, StageResult::RepeatBypass))
            .collect();
        reasons.extend(self.ask_for_failures());
        reasons
    }

    fn silence_the_rest(&mut self) {
        for (at, ..) in self.speakers(|_| true) {
            if self.traces[at].step(Stage::Block) == StageResult::NotEvaluated {
                self.traces[at].stop(
                    Stage::Block,
                    StageResult::BlockPrecedence,
                    "another rule refused the event",
                );
            }
        }
    }

    /// Injections and warnings. Claims are made last, so that dropped text stays due.
    fn guidance(&mut self) -> Vec<String> {
        let mut due = Vec::new();
        for speaker in self.speakers(|action| !action.is_guard()) {
            self.traces[speaker.0].set(Stage::Block, StageResult::Pass);
            if let Some(repeat) = self.due(speaker) {
                self.traces[speaker.0].set(Stage::Repeat, repeat);
                due.push(speaker);
            }
        }
        let limit = if self.capabilities.context { self.cap.limit } else { 0 };
        let mut used = 0;
        let mut context = Vec::new();
        for speaker @ (at, _, speech) in due {
            let size = speech.to_model.as_deref().map_or(0, |text| self.cap.measure(text));
            // Text that could never fit must not starve the rules after it.
            if size > 0 && size <= limit {
                used += size + if context.is_empty() { 0 } else { Cap::SEPARATOR.len() };
            }
            if size > 0 && (size > limit || used > limit) {
                let why = format!("this reply can carry {limit} {} of context", self.cap.unit);
                self.traces[at].stop(Stage::Output, StageResult::CapDrop, why);
                continue;
            }
            self.claim(speaker);
            self.traces[at].set(Stage::Output, StageResult::Output);
            self.traces[at].said = speech.to_model.clone();
            context.extend(speech.to_model.clone());
            self.notices.extend(speech.to_user.clone());
        }
        context
    }

    /// The `repeat` step of an entry that may speak now.
    fn due(&mut self, speaker @ (at, entry, _): Speaker) -> Option<StageResult> {
        let Some(session) = self.session.as_deref().filter(|_| is_deduplicated(entry)) else {
            return Some(StageResult::RepeatBypass);
        };
        if session.is_due(&self.key(speaker), &entry.rule, self.event) {
            return Some(StageResult::Claimed);
        }
        self.hold_back(at, format!("already said in this {}", entry.rule.repeat));
        None
    }

    fn claim(&mut self, speaker @ (_, entry, _): Speaker) {
        let key = self.key(speaker);
        if let Some(session) = self.session.as_deref_mut().filter(|_| is_deduplicated(entry)) {
            session.claim(&key, self.event, entry.rule.reinject_on_compact);
        }
    }

    fn key(&self, (_, entry, speech): Speaker) -> Key {
        Key::new(self.event.agent_id.as_deref(), &entry.name(), &speech.gist)
    }
}
