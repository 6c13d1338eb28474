//! What the rules make of an event, and how much of that a reply can carry.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use style_text::{displayable, vocabulary};

vocabulary! {
    pub enum Decision {
        Pass = "pass",
        Deny = "deny",
        Ask = "ask",
        Allow = "allow",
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
    /// The call that is to run instead.
    pub rewritten: Option<RewrittenCall>,
    /// What the model is to read instead.
    pub redacted: Option<RedactedOutput>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RewrittenCall {
    pub script: String,
    /// The call's whole input, as JSON text.
    pub input: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RedactedOutput {
    pub output: String,
    /// The harness's payload, with the same things hidden in each of its strings.
    pub payload: String,
}

impl Decision {
    /// Whether the event has to wait, for good or for the user.
    pub fn stops(self) -> bool {
        matches!(self, Self::Deny | Self::Ask)
    }

    fn rank(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Allow => 1,
            Self::Ask => 2,
            Self::Deny => 3,
        }
    }
}

impl Verdict {
    pub const PASS: Self = Self {
        decision: Decision::Pass,
        reason: None,
        context: None,
        notice: None,
        rewritten: None,
        redacted: None,
    };

    /// A refusal beats a question, and that an approval. The winner gives the reason. All context
    /// and all notices are kept.
    pub fn join(&mut self, next: Self) {
        match next.decision.rank().cmp(&self.decision.rank()) {
            Ordering::Greater => (self.decision, self.reason) = (next.decision, next.reason),
            Ordering::Equal => append(&mut self.reason, next.reason, "\n"),
            Ordering::Less => {}
        }
        append(&mut self.context, next.context, Cap::SEPARATOR);
        append(&mut self.notice, next.notice, "\n");
        self.rewritten =
            next.rewritten.or(self.rewritten.take()).filter(|_| self.decision != Decision::Deny);
        self.redacted = next.redacted.or(self.redacted.take());
    }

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

/// The same text is not said twice.
fn append(text: &mut Option<String>, next: Option<String>, separator: &str) {
    match (text.as_mut(), next) {
        (Some(text), Some(next)) if *text != next => text.extend([separator, &next]),
        (Some(_), _) => {}
        (None, next) => *text = next,
    }
}

/// What a reply to some event can carry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    pub context: bool,
    pub notice: bool,
    pub deny: bool,
    pub ask: bool,
    /// An approval that the user's own rules and the sandbox still limit.
    pub allow: bool,
    /// An approval that they do not.
    pub escalate: bool,
    pub rewrite: bool,
    pub redact: bool,
}

impl Capabilities {
    pub const NONE: Self = Self {
        context: false,
        notice: false,
        deny: false,
        ask: false,
        allow: false,
        escalate: false,
        rewrite: false,
        redact: false,
    };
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

#[cfg(test)]
mod tests {
    use super::Decision::{Allow, Ask, Deny};
    use super::*;

    fn verdict(decision: Decision, text: &str) -> Verdict {
        let text = Some(text.to_string());
        Verdict {
            decision,
            reason: text.clone(),
            context: text.clone(),
            notice: text,
            ..Verdict::PASS
        }
    }

    #[test]
    fn the_stricter_decision_gives_the_reason_and_no_other_text_is_lost() {
        for (first, second, decision, reason) in [
            (Ask, Allow, Ask, "a"),
            (Ask, Deny, Deny, "b"),
            (Deny, Ask, Deny, "a"),
            (Ask, Ask, Ask, "a\nb"),
        ] {
            let mut joined = Verdict::PASS;
            joined.join(verdict(first, "a"));
            joined.join(verdict(second, "b"));
            let [reason, context, notice] = [reason, "a\n\nb", "a\nb"].map(|it| Some(it.into()));
            assert_eq!(joined, Verdict { decision, reason, context, notice, ..Verdict::PASS });
        }
    }

    #[test]
    fn two_checkouts_that_say_the_same_say_it_once() {
        let mut joined = verdict(Ask, "a");
        joined.join(verdict(Ask, "a"));
        assert_eq!(joined, verdict(Ask, "a"));
    }
}
