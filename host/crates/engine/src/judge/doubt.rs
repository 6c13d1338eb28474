//! Why part of a call could not be looked at.

use style_shell::Incomplete;

#[derive(Debug, Clone)]
pub struct IncompleteCall {
    pub why: String,
    /// The call is sound and would run. Otherwise its shell or tool would reject some of it.
    pub is_limit: bool,
    /// No command and no read can hide in that part.
    pub hides_only_writes: bool,
}

impl IncompleteCall {
    pub fn of_limit(why: String) -> Self {
        Self { why, is_limit: true, hides_only_writes: false }
    }

    pub fn of_large_file() -> Self {
        Self::of_limit("a file is too large to tell which lines it loses".into())
    }

    /// The first reason stands, unless this one is a limit, which even `fail: open` tells of.
    pub fn add_to(self, known: &mut Option<Self>) {
        let Some(known) = known else {
            *known = Some(self);
            return;
        };
        known.hides_only_writes &= self.hides_only_writes;
        if self.is_limit && !known.is_limit {
            (known.why, known.is_limit) = (self.why, true);
        }
    }
}

impl From<Incomplete> for IncompleteCall {
    fn from(uncertainty: Incomplete) -> Self {
        Self {
            why: uncertainty.to_string(),
            is_limit: uncertainty.is_limit(),
            hides_only_writes: uncertainty == Incomplete::UnreadablePatch,
        }
    }
}
