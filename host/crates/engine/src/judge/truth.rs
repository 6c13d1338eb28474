//! A logic in which a value can also be missing, or its test can fail.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum MatchResult {
    True,
    /// With the reason, when someone is there to read it.
    False(String),
    /// With the name of what the event lacks.
    Missing(String),
    Error(String),
}

impl MatchResult {
    pub(crate) fn is_possible(&self) -> bool {
        matches!(self, Self::True | Self::Error(_))
    }

    /// The first of the two that is not true.
    pub(crate) fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::True { next() } else { self }
    }

    /// True if one is; otherwise the most doubtful.
    pub(crate) fn any(truths: impl Iterator<Item = Self>) -> Self {
        let doubt = |truth: &Self| match truth {
            Self::Error(_) => 2,
            Self::Missing(_) => 1,
            _ => 0,
        };
        let mut result = None;
        for truth in truths {
            result = Some(match (result, truth) {
                (_, Self::True) => return Self::True,
                (Some(Self::False(first)), Self::False(next)) if !next.is_empty() => {
                    Self::False(both_reasons(&first, &next))
                }
                (Some(earlier), truth) if doubt(&earlier) >= doubt(&truth) => earlier,
                (_, truth) => truth,
            });
        }
        result.unwrap_or(Self::False(String::new()))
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
