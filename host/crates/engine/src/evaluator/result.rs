//! A logic in which a value can also be missing, or its test can fail.

use crate::{MatchError, WorldError};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum MatchResult {
    True,
    /// With the reason, when someone is there to read it.
    False(String),
    /// With the name of what the event lacks.
    Missing(String),
    Error(ConditionError),
}

/// Why a condition could not be evaluated.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ConditionError {
    /// For the trace and the reply.
    pub message: String,
    /// For the log, which holds no text from an event, a plugin or a rule.
    pub summary: String,
}

impl From<MatchError> for ConditionError {
    fn from(error: MatchError) -> Self {
        Self { message: error.to_string(), summary: error.summary() }
    }
}

impl From<WorldError> for ConditionError {
    fn from(error: WorldError) -> Self {
        Self { message: error.to_string(), summary: error.summary().into() }
    }
}

impl MatchResult {
    pub(super) fn error(error: impl Into<ConditionError>) -> Self {
        Self::Error(error.into())
    }

    pub(crate) fn is_possible(&self) -> bool {
        matches!(self, Self::True | Self::Error(_))
    }

    /// The first of the two that is not true.
    pub(super) fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::True { next() } else { self }
    }

    /// The first `True`, else the first `Error`, else the first `Missing`, else `False` with all
    /// the reasons.
    pub(crate) fn any(results: impl IntoIterator<Item = Self>) -> Self {
        let mut so_far = None;
        for result in results {
            so_far = Some(match (so_far, result) {
                (_, Self::True) => return Self::True,
                (Some(Self::False(first)), Self::False(next)) if !next.is_empty() => {
                    Self::False(both_reasons(&first, &next))
                }
                (Some(earlier), result) if earlier.rank() >= result.rank() => earlier,
                (_, result) => result,
            });
        }
        so_far.unwrap_or(Self::False(String::new()))
    }

    fn rank(&self) -> u8 {
        match self {
            Self::False(_) => 0,
            Self::Missing(_) => 1,
            Self::Error(_) => 2,
            Self::True => 3,
        }
    }
}

/// Names the value that was seen only once, if it is the same.
fn both_reasons(first: &str, next: &str) -> String {
    match (first.rsplit_once(": saw "), next.rsplit_once(": saw ")) {
        (Some((tested, seen)), Some((also, same))) if seen == same && tested.ends_with(also) => {
            first.into()
        }
        (Some((tested, seen)), Some((_, same))) if seen == same => format!("{tested}, or {next}"),
        _ => format!("{first}; {next}"),
    }
}

#[cfg(test)]
mod tests {
    use super::MatchResult::{self, Error, False, Missing, True};

    #[test]
    fn any_prefers_true_then_an_error_then_missing_data() {
        let ranked = [False("no".into()), Missing("cwd".into()), Error(Default::default()), True];
        for (at, winner) in ranked.iter().enumerate() {
            for loser in &ranked[..at] {
                assert_eq!(MatchResult::any([loser.clone(), winner.clone()]), *winner);
                assert_eq!(MatchResult::any([winner.clone(), loser.clone()]), *winner);
            }
        }
    }

    #[test]
    fn reasons_name_a_value_once() {
        for (next, both) in [
            ("a: saw x", "a: saw x"),
            ("b: saw x", "a, or b: saw x"),
            ("b: saw y", "a: saw x; b: saw y"),
        ] {
            let result = MatchResult::any([False("a: saw x".into()), False(next.into())]);
            assert_eq!(result, False(both.into()));
        }
    }
}
