//! Payloads name no turn, so each stop is compared with the one before.

use hook_dialect::memory::digest;
use serde::{Deserialize, Serialize};
use style_sdk::Payload;

pub type Memory = hook_dialect::memory::Memory<Stop>;

/// An `AfterAgent` event.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// The time of the turn's first stop.
    pub turn: String,
    /// How many bytes the model has written in the turn.
    length: usize,
    /// Of the prompt and those bytes.
    digest: String,
}

/// The stop, and what the model has written since the turn's previous one.
///
/// Another hook's refusal comes back as a prompt that looks like the user's. Were turns
/// counted by prompts, two stop gates would renew each other's `max_blocks` for ever.
pub fn read_stop(memory: &Memory, payload: &Payload) -> (Stop, String) {
    let prompt = payload.text("prompt").unwrap_or_default();
    let text = payload.text("prompt_response").unwrap_or_default();
    let last = memory.last_stop.as_ref();
    let added = last.and_then(|last| {
        let (old, new) = text.split_at_checked(last.length)?;
        (digest([&prompt, old]) == last.digest).then_some(new)
    });
    let goes_on = payload.flag("stop_hook_active")
        || memory.has_refused_the_last_stop()
        || added.is_some_and(|new| new.starts_with('\n'));
    let stop = Stop {
        turn: match last {
            Some(last) if goes_on => last.turn.clone(),
            _ => payload.text("timestamp").unwrap_or_default(),
        },
        length: text.len(),
        digest: digest([&prompt, &text]),
    };
    let added = added.filter(|_| goes_on).map(|new| new.trim_start_matches('\n'));
    (stop, added.unwrap_or(&text).into())
}
