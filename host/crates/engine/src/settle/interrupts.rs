//! An interrupt refuses until the model has had its reason, and then lets a retry through.

use super::{Settlement, Speaker, is_deduplicated};
use crate::{Action, StageResult};

const NO_RETRY: &str = "style cannot remember having said this, so a retry will be refused too. \
    If you must make this call, ask the user to run `style doctor`.";

impl Settlement<'_> {
    pub(super) fn interrupts(&mut self) -> Vec<String> {
        let is_stop = self.event.kind.is_stop();
        let mut reasons = Vec::new();
        let mut is_endless = false;
        for speaker @ (at, entry, _) in self.speakers(|action| action == Action::Interrupt) {
            if self.session.is_none() && (is_stop || is_deduplicated(entry)) {
                // The agent can do without one call, but not without prompts, or an end.
                if self.event.kind.has_tool() {
                    is_endless = true;
                    reasons.extend(self.refuse(speaker, StageResult::RepeatBypass));
                } else {
                    self.hold_back(at, "without state, a retry could never pass");
                }
            } else if self.is_unread(speaker) {
                reasons.extend(self.refuse(speaker, StageResult::Claimed));
            } else if let Some(repeat) = self.due(speaker)
                && (!is_stop || self.may_refuse_stop(at, entry))
            {
                self.claim(speaker);
                self.note_reply(speaker);
                reasons.extend(self.refuse(speaker, repeat));
            }
        }
        reasons.extend(is_endless.then(|| NO_RETRY.into()));
        reasons
    }

    fn is_unread(&mut self, speaker: Speaker) -> bool {
        let key = self.key(speaker);
        self.session.as_deref_mut().is_some_and(|session| session.is_unread(&key, self.reply))
    }

    fn note_reply(&mut self, speaker @ (_, entry, _): Speaker) {
        let key = self.key(speaker);
        if let Some(session) = self.session.as_deref_mut().filter(|_| is_deduplicated(entry)) {
            session.note_interrupt(&key, (self.reply)());
        }
    }
}
