//! What the rules make of an event, and how much of that a reply can carry.

use serde::{Deserialize, Serialize};
use style_text::{displayable, vocabulary};

vocabulary! {
    pub enum Decision {
        Pass = "pass",
        Deny = "deny",
        Ask = "ask",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    pub reason: Option<String>,
    /// For the model.
    pub context: Option<String>,
    /// For the user.
    pub notice: Option<String>,
}

impl Verdict {
    pub const PASS: Self =
        Self { decision: Decision::Pass, reason: None, context: None, notice: None };

    /// Lets the event through, with a word to the user.
    pub fn notice(text: &str) -> Self {
        Self { notice: Some(text.into()), ..Self::PASS }
    }

    /// Makes what the user will see safe for their terminal.
    pub fn escape_for_terminal(&mut self) {
        if let Some(notice) = &mut self.notice {
            *notice = displayable(notice);
        }
        if let (Decision::Ask, Some(question)) = (self.decision, &mut self.reason) {
            *question = displayable(question);
        }
    }

    pub fn add_notice(&mut self, notice: &str) {
        match &mut self.notice {
            Some(earlier) => earlier.extend(["\n", notice]),
            None => self.notice = Some(notice.into()),
        }
    }
}

/// What a reply to some event can carry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    pub context: bool,
    pub notice: bool,
    pub deny: bool,
    pub ask: bool,
}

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
