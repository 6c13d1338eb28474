//! Why a hookify rule is left out.

use style_text::{Vocabulary, list};

use super::Event;
use crate::regex::InvalidRegex;

#[derive(Debug, thiserror::Error)]
pub(crate) enum HookifyError {
    #[error("it has no front matter between two `---` lines")]
    NoFrontMatter,
    #[error("`event: {0}` is none of {known}", known = list(Event::ALL))]
    UnknownEvent(String),
    #[error("it has no `pattern` and no `conditions`, so it never matched")]
    NoCondition,
    #[error("a condition has no `field`, so it never matched")]
    NoField,
    #[error("the operator `{0}` is unknown, so it never matched")]
    UnknownOperator(String),
    #[error("`not_contains` has no pattern, so it never matched")]
    EmptyNotContains,
    #[error(transparent)]
    Regex(#[from] InvalidRegex),
    #[error("a {0} has no tool for `tool_matcher` to match")]
    NoToolToMatch(Event),
    #[error("a {event} event has no `{field}`, so it never matched")]
    FieldNotInEvent { event: Event, field: String },
    #[error("a tool call has no `{0}` here")]
    FieldNotInToolCall(String),
    #[error("rules cannot search the transcript; `turn.commands` or `target: assistant` may do")]
    SearchesTranscript,
    #[error(
        "a stop has no text for its pattern, so it never matched; `target: assistant` sees the model's words"
    )]
    PatternOnStop,
}
