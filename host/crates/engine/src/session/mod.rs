//! What is remembered between the events of one session.

mod claims;
mod history;
mod transcript_cursor;
mod turn;

use std::collections::BTreeMap;

pub(crate) use claims::ClaimKey;
use claims::{Claim, Claims, Digest, digest};
pub(crate) use history::{History, Marks, Moment};
use serde::{Deserialize, Serialize};
use style_text::{Vocabulary, vocabulary};
pub use transcript_cursor::TranscriptCursor;
pub(crate) use turn::{TextSet, Turn, call_identity};

use crate::{Event, Kind, SessionStartReason};

const MAX_RECENT_CALLS: usize = 16;
const MAX_CURSORS: usize = 64;
const MAX_UNREAD: usize = 256;

vocabulary! {
    /// How often a rule may say the same thing.
    pub enum Repeat {
        Every = "every",
        Turn = "turn",
        Session = "session",
        Match = "match",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// How many prompts the user has sent.
    prompts: u64,
    claims: Claims,
    pub(crate) turn: Turn,
    #[serde(skip_serializing_if = "History::is_empty")]
    pub(crate) history: History,
    /// Recent calls that the harness may show again in another form, with the rules that have
    /// already answered them.
    answered_calls: Vec<(String, Vec<String>)>,
    /// Recent shell calls that change directory, with the one that each started in.
    start_dirs: Vec<(String, String)>,
    /// The codec's own memory.
    pub codec: Option<String>,
    /// The state of each plugin that may keep some, by `package/plugin`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub plugins: BTreeMap<String, BTreeMap<String, String>>,
    /// How far the model's text has been read, by the path of the transcript.
    #[serde(rename = "bookmarks", skip_serializing_if = "BTreeMap::is_empty")]
    cursors: BTreeMap<String, TranscriptCursor>,
    /// Interrupts whose reason the model may not have read yet, each with the reply that it met.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unread: Vec<(ClaimKey, Digest)>,
    /// Whether an agent has been left without the standing text, by a compaction or as a subagent.
    pub(crate) needs_recaps: bool,
    /// The main agent's claims while subagents that look like it are at work, and how many are.
    #[serde(skip_serializing_if = "Option::is_none")]
    set_aside: Option<(Claims, u32)>,
    /// Why this state is not in its usual place.
    #[serde(skip)]
    pub displaced: Option<String>,
}

impl Session {
    /// A session in whose current turn these files were written and these commands run.
    pub fn with_turn(files: Vec<String>, commands: Vec<String>) -> Self {
        let mut session = Self::default();
        session.turn.files.extend(files);
        session.turn.commands.extend(commands);
        session
    }

    /// In place of state that is gone: until the next prompt, anything may have been done.
    pub fn lost() -> Self {
        let mut session = Self::default();
        session.turn.note_gaps();
        session.history.was_lost = true;
        session
    }

    /// Whether the user had sent a prompt before this event.
    pub(crate) fn has_begun(&self, event: &Event) -> bool {
        self.prompts > u64::from(event.is_users_prompt())
    }

    /// Whether [`Session::advance`] has anything to do for this event.
    pub(crate) fn is_advanced_by(event: &Event) -> bool {
        event.kind == Kind::SessionStart
            || event.is_users_prompt()
            || is_subagents_compaction(event)
    }

    pub(crate) fn advance(&mut self, event: &Event) {
        if event.is_users_prompt() {
            self.prompts = self.prompts.saturating_add(1);
            // A subagent that was cancelled has no end.
            self.take_claims_back();
            self.turn = Turn::default();
            return;
        }
        let agent = event.agent_id.as_deref();
        if is_subagents_compaction(event) {
            return self.note_compaction(event);
        }
        match event.source.as_deref().and_then(SessionStartReason::from_word) {
            Some(SessionStartReason::Startup | SessionStartReason::Clear)
                if event.agent_id.is_none() =>
            {
                *self = Self::default()
            }
            _ if event.context_lost => self.claims.forget(agent, |_| true),
            Some(SessionStartReason::Compact) => self.note_compaction(event),
            _ => {}
        }
    }

    /// Nothing has been said to the subagent yet.
    pub(crate) fn begin_unmarked_subagent(&mut self) {
        let (_, running) =
            self.set_aside.get_or_insert_with(|| (std::mem::take(&mut self.claims), 0));
        *running = running.saturating_add(1);
        self.needs_recaps = true;
    }

    pub(crate) fn end_unmarked_subagent(&mut self) {
        match &mut self.set_aside {
            Some((_, running)) if *running > 1 => *running -= 1,
            _ => self.take_claims_back(),
        }
    }

    fn take_claims_back(&mut self) {
        if let Some((claims, _)) = self.set_aside.take() {
            self.claims = claims;
        }
    }

    pub(crate) fn note_compaction(&mut self, event: &Event) {
        self.needs_recaps = true;
        self.claims.forget(event.agent_id.as_deref(), |claim| claim.lost_in_compaction);
    }

    /// One that is forgotten only costs reading the turn's text again.
    pub fn transcript_cursor(&mut self, transcript: &str) -> &mut TranscriptCursor {
        if self.cursors.len() >= MAX_CURSORS && !self.cursors.contains_key(transcript) {
            self.cursors.pop_last();
        }
        self.cursors.entry(transcript.into()).or_default()
    }

    fn turn_of(&self, event: &Event) -> Digest {
        event.turn_id.as_deref().map_or(self.prompts as Digest, digest)
    }

    /// Whether the rule's `repeat` and `refresh` let it say this text now.
    pub(crate) fn is_due(
        &self,
        key: &ClaimKey,
        repeat: Repeat,
        refresh: Option<u32>,
        event: &Event,
    ) -> bool {
        let Some(claim) = self.claims.get(key) else {
            return true;
        };
        match (repeat, refresh) {
            (Repeat::Every, _) => true,
            (Repeat::Turn, _) => claim.turn != self.turn_of(event),
            (Repeat::Session, None) | (Repeat::Match, _) => false,
            (Repeat::Session, Some(prompts)) => {
                self.prompts.saturating_sub(claim.prompts) >= u64::from(prompts)
            }
        }
    }

    pub(crate) fn has_claim(&self, key: &ClaimKey) -> bool {
        self.claims.get(key).is_some()
    }

    pub(crate) fn times_in_turn(&self, key: &ClaimKey, event: &Event) -> u32 {
        match self.claims.get(key) {
            Some(claim) if claim.turn == self.turn_of(event) => claim.times_in_turn,
            _ => 0,
        }
    }

    /// Records that the text of this key has been said.
    pub(crate) fn claim(&mut self, key: &ClaimKey, event: &Event, lost_in_compaction: bool) {
        let claim = Claim {
            key: *key,
            turn: self.turn_of(event),
            prompts: self.prompts,
            times_in_turn: self.times_in_turn(key, event).saturating_add(1),
            lost_in_compaction,
        };
        self.claims.put(claim);
    }

    /// The model reads a refusal only once all the calls of this reply have ended.
    pub(crate) fn note_interrupt(&mut self, key: &ClaimKey, reply: Option<&str>) {
        self.unread.retain(|(known, _)| known != key);
        self.unread.splice(..0, reply.map(|reply| (*key, digest(reply))));
        self.unread.truncate(MAX_UNREAD);
    }

    /// Whether the model made this call before it could read that interrupt's reason.
    pub(crate) fn is_unread<'a>(
        &mut self,
        key: &ClaimKey,
        reply: impl Fn() -> Option<&'a str>,
    ) -> bool {
        let Some(at) = self.unread.iter().position(|(known, _)| known == key) else {
            return false;
        };
        let is_same_reply = reply().map(digest) == Some(self.unread[at].1);
        if !is_same_reply {
            self.unread.remove(at);
        }
        is_same_reply
    }

    pub(crate) fn remember_answer(&mut self, call_id: &str, rules: Vec<String>) {
        self.answered_calls.insert(0, (call_id.into(), rules));
        self.answered_calls.truncate(MAX_RECENT_CALLS);
    }

    pub(crate) fn remember_start_directory(&mut self, call_id: &str, dir: &str) {
        self.start_dirs.insert(0, (call_id.into(), dir.into()));
        self.start_dirs.truncate(MAX_RECENT_CALLS);
    }

    pub(crate) fn start_directory_of(&self, call_id: &str) -> Option<String> {
        let call = self.start_dirs.iter().find(|(id, _)| id == call_id);
        call.map(|(_, dir)| dir.clone())
    }

    pub(crate) fn rules_that_answered(&self, call_id: &str) -> Vec<String> {
        let call = self.answered_calls.iter().find(|(id, _)| id == call_id);
        call.map(|(_, rules)| rules.clone()).unwrap_or_default()
    }
}

/// No start of a session follows it, as one does the main agent's.
fn is_subagents_compaction(event: &Event) -> bool {
    event.kind == Kind::CompactPre && event.agent_id.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Prompt;

    /// A session file has no checksum, so a damaged one can hold any number.
    #[test]
    fn counters_stop_at_their_largest_value() {
        let key = ClaimKey::new(None, "rule", "text");
        let prompt = Some(Prompt { text: String::new(), from_user: true });
        let event = Event { prompt, ..Event::new(Kind::PromptSubmitted, "") };
        let mut session = Session { prompts: u64::MAX, ..Session::default() };

        session.advance(&event);
        assert_eq!(session.prompts, u64::MAX);

        session.claims.put((key, session.turn_of(&event), 0, u32::MAX, false).into());
        session.claim(&key, &event, false);
        assert_eq!(session.times_in_turn(&key, &event), u32::MAX);

        session.set_aside = Some((Claims::default(), u32::MAX));
        session.begin_unmarked_subagent();
        assert_eq!(session.set_aside, Some((Claims::default(), u32::MAX)));
    }
}
