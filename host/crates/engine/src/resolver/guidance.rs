//! Injections and warnings, as far as the reply has room for them.

use super::{Matched, Resolver};
use crate::{Cap, Stage, StageResult};

impl Resolver<'_, '_> {
    /// Returns the texts for the model. Claims are made last, so that a text which finds no room
    /// can be said at a later event.
    pub(super) fn guide(&mut self, guidance: &[Matched]) -> Vec<String> {
        let mut due = Vec::new();
        for &matched in guidance {
            self.traces[matched.at].set(Stage::Block, StageResult::Pass);
            if let Some(repeat) = self.check_repeat(matched) {
                self.traces[matched.at].set(Stage::Repeat, repeat);
                due.push(matched);
            }
        }

        let cap = self.matches.cap;
        let limit = if self.matches.capabilities.context { cap.limit } else { 0 };
        let mut room = Room { limit, used: 0 };
        let (mut context, mut said) = (Vec::new(), Vec::new());
        for matched in due {
            let Matched { at, text, .. } = matched;
            // Several matches of one entry may come to the same words.
            if said.contains(&(at, &text.to_model, &text.to_user)) {
                self.claim(matched);
                continue;
            }
            let size = cap.measure(text.to_model.as_deref().unwrap_or_default());
            if !room.take(size) {
                let why = format!("this reply can carry {limit} {} of context", cap.unit);
                self.traces[at].stop(Stage::Output, StageResult::CapDrop, why);
                continue;
            }
            self.claim(matched);
            said.push((at, &text.to_model, &text.to_user));
            self.traces[at].stop(Stage::Output, StageResult::Output, "");
            self.traces[at].said = text.to_model.clone();
            context.extend(text.to_model.clone());
            self.notices.extend(text.to_user.clone());
        }
        context
    }
}

/// The room for context in one reply. Once a text has been too much, no later one gets ahead of it.
struct Room {
    limit: usize,
    used: usize,
}

impl Room {
    fn take(&mut self, size: usize) -> bool {
        if size == 0 {
            return true;
        }
        // Text that could never fit must not starve the rules after it.
        if size > self.limit {
            return false;
        }
        if self.used > 0 {
            self.used += Cap::SEPARATOR.len();
        }
        self.used += size;
        self.used <= self.limit
    }
}
