//! What one event must know of earlier ones.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use style_sdk::serde_json;

/// The host keeps no more.
const MAX_BYTES: usize = 64 << 10;
/// Enough of a reason to know it again.
const REASON_CHARS: usize = 200;

/// `Stop` is what the codec keeps of the last stop.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory<Stop = String> {
    /// Context that waits for a call to end, by the call's id or digest, oldest first.
    held: Vec<(String, String)>,
    pub last_stop: Option<Stop>,
    /// The start of the reason with which the last stop was refused.
    refusal: Option<String>,
}

pub fn digest(parts: [&str; 2]) -> String {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

impl<Stop: Clone + PartialEq + Serialize + DeserializeOwned> Memory<Stop> {
    pub fn load(stored: Option<&str>) -> Self {
        let memory = stored.and_then(|json| serde_json::from_str(json).ok());
        memory.unwrap_or(Self { held: Vec::new(), last_stop: None, refusal: None })
    }

    /// `None` if nothing has changed.
    pub fn store(mut self, before: Option<&str>) -> Option<String> {
        if self == Self::load(before) {
            return None;
        }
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

    /// The context of calls that never ended, which the host counts as said.
    pub fn release_all(&mut self) -> Vec<String> {
        let mut texts = Vec::new();
        for (_, text) in self.held.drain(..) {
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    }

    /// Whether this prompt is our refusal of a stop. Other hooks' reasons may be joined to it, and
    /// after a shell's own output it is our whole reply.
    pub fn is_our_refusal(&self, prompt: &str) -> bool {
        let Some(reason) = self.refusal.as_deref() else {
            return false;
        };
        let quoted = crate::transcript::quoted(reason);
        prompt.contains(reason) || prompt.contains(&quoted[..quoted.len() - 1])
    }

    pub fn has_refused_the_last_stop(&self) -> bool {
        self.refusal.is_some()
    }

    pub fn begin_turn(&mut self) {
        self.refusal = None;
    }

    pub fn record_stop(&mut self, stop: Option<Stop>, refusal: Option<&str>) {
        self.last_stop = stop;
        self.refusal = refusal.map(|reason| reason.trim().chars().take(REASON_CHARS).collect());
    }
}
