//! Why an analysis may be incomplete, and which reason is told when there are several.

use std::fmt;

use crate::limits::MAX_DEPTH;

/// A reason why part of a script was not understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Incomplete {
    /// The named quote or construct is never closed.
    Unclosed(&'static str),
    InvalidSyntax,
    /// The limit on nesting was reached.
    TooDeep,
    /// One of the other limits was reached.
    TooLarge,
    /// What is given to `apply_patch` is unknown, or not a well-formed patch.
    UnreadablePatch,
}

/// How much a reason can hide, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// The part is malformed, and no command or read can hide in it.
    HidesWrites,
    /// The part is malformed, so its shell or tool would reject some of it.
    Malformed,
    /// The part is merely beyond our limits, and would run.
    Limit,
}

impl Gravity {
    /// Whether a new reason takes the place of the `known` one. A limit always wins, so that bad
    /// syntax cannot hide it; of two equal reasons, the first stands.
    pub fn replaces(self, known: Self) -> bool {
        self > known
    }
}

impl Incomplete {
    pub fn gravity(self) -> Gravity {
        match self {
            Self::UnreadablePatch => Gravity::HidesWrites,
            Self::Unclosed(_) | Self::InvalidSyntax => Gravity::Malformed,
            Self::TooDeep | Self::TooLarge => Gravity::Limit,
        }
    }

    pub fn is_limit(self) -> bool {
        self.gravity() == Gravity::Limit
    }

    /// Leaves the graver of the two reasons in `known`.
    pub(crate) fn add_to(self, known: &mut Option<Self>) {
        if known.is_none_or(|known| self.gravity().replaces(known.gravity())) {
            *known = Some(self);
        }
    }
}

impl fmt::Display for Incomplete {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unclosed(what) => write!(f, "the script has an unclosed {what}"),
            Self::InvalidSyntax => f.write_str("the script has a syntax error"),
            Self::TooDeep => write!(f, "the script nests more than {MAX_DEPTH} levels deep"),
            Self::TooLarge => f.write_str("the script is too large to follow in full"),
            Self::UnreadablePatch => f.write_str("the script applies a patch that cannot be read"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Incomplete::{InvalidSyntax, TooDeep, TooLarge, Unclosed, UnreadablePatch};

    #[test]
    fn the_graver_reason_wins_and_otherwise_the_first() {
        for (first, second, kept) in [
            (InvalidSyntax, TooLarge, TooLarge),
            (TooDeep, InvalidSyntax, TooDeep),
            (UnreadablePatch, TooDeep, TooDeep),
            (UnreadablePatch, InvalidSyntax, InvalidSyntax),
            (InvalidSyntax, UnreadablePatch, InvalidSyntax),
            (Unclosed("heredoc"), InvalidSyntax, Unclosed("heredoc")),
            (TooDeep, TooLarge, TooDeep),
        ] {
            let mut known = None;
            first.add_to(&mut known);
            second.add_to(&mut known);
            assert_eq!(known, Some(kept), "{first:?}, then {second:?}");
        }
    }
}
