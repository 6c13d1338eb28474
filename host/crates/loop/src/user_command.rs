//! The words with which the user moves a task on.

use style_text::{Vocabulary, vocabulary, without_bom};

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
        Self::ALL.iter().copied().find(|verb| verb.stands_in(text))
    }

    fn stands_in(self, text: &str) -> bool {
        let mut rests =
            text.match_indices(self.as_str()).map(|(at, word)| &text[at + word.len()..]);
        rests.any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    }
}

impl UserCommand {
    pub fn new(verb: Verb, note: &str) -> Self {
        Self { verb, note: Some(note.trim().to_owned()).filter(|note| !note.is_empty()) }
    }

    /// The whole prompt must be the verb, but for the note of one that takes it.
    pub fn parse(prompt: &str) -> Option<Self> {
        let prompt = without_bom(prompt).trim();
        let (word, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
        let verb = Verb::from_word(word.strip_suffix(':').unwrap_or(word))?;
        if !verb.takes_note() && prompt != verb.as_str() {
            return None;
        }
        Some(Self::new(verb, rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_prompt_is_a_command() {
        assert_eq!(
            UserCommand::parse("\u{feff} APPROVE_PLAN\n"),
            Some(UserCommand::new(Verb::ApprovePlan, ""))
        );
        assert_eq!(
            UserCommand::parse("REVISE_STEP: shorter"),
            Some(UserCommand::new(Verb::ReviseStep, "shorter"))
        );
        for prompt in [
            "",
            "approve_plan",
            "APPROVE_PLAN?",
            "APPROVE_PLAN:",
            "APPROVE_PLAN now",
            "No APPROVE_PLAN",
        ] {
            assert_eq!(UserCommand::parse(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn a_mention_may_follow_anything_but_starts_no_longer_name() {
        assert_eq!(Verb::mentioned_in(r"\nCANCEL_TASK."), Some(Verb::CancelTask));
        assert_eq!(Verb::mentioned_in("CANCEL_TASKS CANCEL_TASK_ID"), None);
    }
}
