//! Where a command stands in a script's text.

use crate::syntax::tree::RawWord;

/// The offsets of a simple command's words.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Site {
    /// In the call's own script.
    pub outer: (usize, usize),
    /// In a script that the outer command runs, if the command is in one, after its digest.
    pub inner: Option<(u64, (usize, usize))>,
}

impl Site {
    /// The site of a command that is met while this one runs.
    pub(crate) fn entered(self, words: &[RawWord]) -> Self {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return self };
        let offsets = (first.range.start, last.range.end);
        match first.nested_in {
            Some(script) => Self { inner: Some((script, offsets)), ..self },
            None => Self { outer: offsets, inner: None },
        }
    }
}
