//! The words with which the user moves the gate.

use style_text::{Vocabulary, vocabulary};

vocabulary! {
    pub enum Verb {
        ApprovePlan = "APPROVE_PLAN",
        ApproveNext = "APPROVE_NEXT",
        ApproveCommand = "APPROVE_COMMAND",
        ReviseStep = "REVISE_STEP",
        RevisePlan = "REVISE_PLAN",
        CancelTask = "CANCEL_TASK",
    }
}

/// A verb, as it was given.
#[derive(Debug, Clone, PartialEq)]
pub struct UserCommand {
    pub verb: Verb,
    pub note: Option<String>,
}

impl Verb {
    fn takes_note(self) -> bool {
        matches!(self, Self::ReviseStep | Self::RevisePlan)
    }

    /// A verb that stands anywhere in the text, and is not the start of a longer name. What comes
    /// before it says nothing, since that may be the `n` of `\n`.
    pub fn mentioned_in(text: &str) -> Option<Self> {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_in_text = |verb: &Self| {
            let mut found = text.match_indices(verb.as_str());
            found.any(|(at, word)| !goes_on(&text[at + word.len()..]))
        };
        Self::ALL.iter().copied().find(is_in_text)
    }
}

impl UserCommand {
    pub fn new(verb: Verb, note: &str) -> Self {
        Self { verb, note: Some(note.trim().to_owned()).filter(|note| !note.is_empty()) }
    }

    /// The whole prompt must be the verb, but for the note of one that takes it.
    pub fn parse(prompt: &str) -> Option<Self> {
        let prompt = prompt.trim_start_matches('\u{feff}').trim();
        let (word, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
        let verb = Verb::from_word(word.strip_suffix(':').unwrap_or(word))?;
        (verb.takes_note() || prompt == verb.as_str()).then(|| Self::new(verb, rest))
    }
}
