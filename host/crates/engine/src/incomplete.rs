//! Why part of a call could not be looked at.

use style_shell::{Gravity, Incomplete};

/// The shell analyser's reason, or one that only the disk or a patch brings up.
#[derive(Debug, Clone)]
pub struct IncompleteCall {
    pub why: String,
    /// The call is sound and would run. Otherwise its shell or tool would reject some of it.
    pub is_limit: bool,
    /// No command and no read can hide in that part.
    pub(crate) hides_only_writes: bool,
}

impl IncompleteCall {
    pub(crate) fn limit(why: impl Into<String>) -> Self {
        Self { why: why.into(), is_limit: true, hides_only_writes: false }
    }

    /// Merges this reason into the one that is `known`.
    pub(crate) fn add_to(self, known: &mut Option<Self>) {
        let Some(known) = known else {
            *known = Some(self);
            return;
        };
        let hides_only_writes = known.hides_only_writes && self.hides_only_writes;
        if self.gravity().replaces(known.gravity()) {
            *known = self;
        }
        known.hides_only_writes = hides_only_writes;
    }

    /// What a reason hides is merged on its own, so only a limit outweighs an earlier reason.
    fn gravity(&self) -> Gravity {
        if self.is_limit { Gravity::Limit } else { Gravity::Malformed }
    }
}

impl From<Incomplete> for IncompleteCall {
    fn from(reason: Incomplete) -> Self {
        Self {
            why: reason.to_string(),
            is_limit: reason.is_limit(),
            hides_only_writes: reason.gravity() == Gravity::HidesWrites,
        }
    }
}

#[cfg(test)]
mod tests {
    use style_shell::Incomplete::{InvalidSyntax, TooDeep, TooLarge, UnreadablePatch};

    use super::*;

    #[test]
    fn a_limit_wins_and_all_that_either_reason_hides_stays_hidden() {
        for (first, second, told, hides_only_writes) in [
            (InvalidSyntax, TooLarge, TooLarge, false),
            (TooDeep, TooLarge, TooDeep, false),
            (TooDeep, UnreadablePatch, TooDeep, false),
            (UnreadablePatch, InvalidSyntax, UnreadablePatch, false),
            (UnreadablePatch, UnreadablePatch, UnreadablePatch, true),
        ] {
            let mut known = Some(IncompleteCall::from(first));
            IncompleteCall::from(second).add_to(&mut known);
            let known = known.unwrap();
            assert_eq!((known.why, known.hides_only_writes), (told.to_string(), hides_only_writes));
            assert_eq!(known.is_limit, told.is_limit());
        }
    }
}
