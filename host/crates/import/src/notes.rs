//! The notes that go with an imported rule.

/// What the user is told about one rule.
#[derive(Default)]
pub(crate) struct Notes {
    pub lines: Vec<String>,
    pub has_change: bool,
}

impl Notes {
    /// The rule does not behave as it did, or not as it reads.
    pub(crate) fn change(&mut self, how: impl Into<String>) {
        self.has_change = true;
        self.remark(how);
    }

    /// Worth knowing, though the rule behaves as it did.
    pub(crate) fn remark(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.lines.contains(&what) {
            self.lines.push(what);
        }
    }
}
