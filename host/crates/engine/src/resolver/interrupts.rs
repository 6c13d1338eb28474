//! An interrupt refuses until the model has had its reason, and then lets a retry through.

use super::{Matched, Resolver, is_deduplicated};
use crate::StageResult;

const NO_RETRY: &str = "style cannot remember having said this, so a retry will be refused too. \
    If you must make this call, ask the user to run `style doctor`.";

impl Resolver<'_, '_> {
    pub(super) fn interrupt(&mut self, interrupts: &[Matched]) -> Vec<String> {
        let is_stop = self.event.kind.is_stop();
        let mut reasons = Vec::new();
        let mut refuses_retries = false;
        for &matched in interrupts {
            if self.session.is_none() && (is_stop || is_deduplicated(matched.entry)) {
                // The agent can do without one call, but not without prompts, or an end.
                if self.event.kind.has_tool() {
                    refuses_retries = true;
                    reasons.extend(self.refuse(matched, StageResult::RepeatBypass));
                } else {
                    self.hold_back(matched.at, "without state, a retry could never pass");
                }
            } else if self.is_unread(matched) {
                reasons.extend(self.refuse(matched, StageResult::Claimed));
            } else if let Some(repeat) = self.check_repeat(matched)
                && (!is_stop || self.may_refuse_stop(matched.at, matched.entry))
            {
                self.claim(matched);
                self.note_reply(matched);
                reasons.extend(self.refuse(matched, repeat));
            }
        }
        if refuses_retries {
            reasons.push(NO_RETRY.into());
        }
        reasons
    }

    /// Whether the model made this call before it could read the interrupt's reason.
    fn is_unread(&mut self, matched: Matched) -> bool {
        let (key, cx) = (self.claim_key(matched), self.matches.cx);
        let Some(session) = self.session.as_deref_mut() else {
            return false;
        };
        session.is_unread(&key, || cx.reply_id())
    }

    fn note_reply(&mut self, matched: Matched) {
        let (key, cx) = (self.claim_key(matched), self.matches.cx);
        if let Some(session) = self.session_for(matched.entry) {
            session.note_interrupt(&key, cx.reply_id());
        }
    }
}
