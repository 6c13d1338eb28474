//! What one event must know of earlier ones, since payloads name neither a call nor a turn.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use style_sdk::{Payload, serde_json};

/// The host keeps no more.
const MAX_BYTES: usize = 64 << 10;
/// Enough of a reason to know it again.
const REASON_CHARS: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Context that waits for a call to end, by the call's digest, oldest first.
    held: Vec<(String, String)>,
    last_stop: Option<Stop>,
    /// The start of the reason with which the last stop was refused.
    refusal: Option<String>,
}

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

pub fn digest(parts: [&str; 2]) -> String {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

impl Memory {
    pub fn load(stored: Option<&str>) -> Self {
        let memory = stored.and_then(|json| serde_json::from_str(json).ok());
        memory.unwrap_or_default()
    }

    pub fn store(mut self) -> Option<String> {
        loop {
            let json = serde_json::to_string(&self).ok()?;
            if json.len() <= MAX_BYTES || self.held.is_empty() {
                return Some(json);
            }
            self.held.remove(0);
        }
    }

    pub fn hold(&mut self, call: String, context: String) {
        self.held.push((call, context));
    }

    /// Identical calls take their context in the order in which they began.
    pub fn release(&mut self, call: &str) -> Option<String> {
        let at = self.held.iter().position(|(held, _)| held == call)?;
        Some(self.held.remove(at).1)
    }

    /// Whether this prompt is our refusal of a stop. Other hooks' reasons may be joined to it, and
    /// after a shell's own output it is our whole reply.
    pub fn is_our_refusal(&self, prompt: &str) -> bool {
        let Some(reason) = self.refusal.as_deref() else {
            return false;
        };
        let quoted = hook_dialect::transcript::quoted(reason);
        prompt.contains(reason) || prompt.contains(&quoted[..quoted.len() - 1])
    }

    /// Returns the context of calls that never ended, which the host counts as said.
    pub fn begin_turn(&mut self) -> Vec<String> {
        self.refusal = None;
        let mut texts = Vec::new();
        for (_, text) in self.held.drain(..) {
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    }

    /// The stop, and what the model has written since the turn's previous one.
    ///
    /// Another hook's refusal comes back as a prompt that looks like the user's. Were turns
    /// counted by prompts, two stop gates would renew each other's `max_blocks` for ever.
    pub fn read_stop(&self, payload: &Payload) -> (Stop, String) {
        let prompt = payload.text("prompt").unwrap_or_default();
        let text = payload.text("prompt_response").unwrap_or_default();
        let last = self.last_stop.as_ref();
        let added = last.and_then(|last| {
            let (old, new) = text.split_at_checked(last.length)?;
            (digest([&prompt, old]) == last.digest).then_some(new)
        });
        let goes_on = payload.flag("stop_hook_active")
            || self.refusal.is_some()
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

    pub fn record_stop(&mut self, stop: Option<Stop>, refusal: Option<&str>) {
        self.last_stop = stop;
        self.refusal = refusal.map(|reason| reason.trim().chars().take(REASON_CHARS).collect());
    }
}
