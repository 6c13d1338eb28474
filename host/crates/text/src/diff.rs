//! The difference between two lists of lines.
//!
//! This is the only caller of `similar`, and it names one algorithm for one type. That crate's
//! handier entry points compile all six algorithms for each type that they are called with.

#![expect(clippy::disallowed_types, reason = "a caller that has a clock may set a deadline")]

use std::fmt;
use std::ops::Range;
use std::time::Instant;

use similar::algorithms::{Capture, Compact, Replace, myers};
pub use similar::{DiffOp, DiffTag};

/// Each line keeps its ending, which is LF, CRLF or a lone CR.
pub fn split_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    for (offset, ending) in text.match_indices(['\r', '\n']) {
        let end = offset + 1;
        if ending == "\n" || !text[end..].starts_with('\n') {
            lines.push(&text[start..end]);
            start = end;
        }
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}

/// The steps from `old` to `new`. Past the deadline they are still right, but may be more.
pub fn diff_lines(old: &[&str], new: &[&str], deadline: Option<Instant>) -> Vec<DiffOp> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline(&mut steps, old, 0..old.len(), new, 0..new.len(), deadline);
    steps.into_inner().into_inner().into_ops()
}

/// Changes that lie close together, with the lines around them.
#[derive(Debug, PartialEq)]
pub struct Hunk {
    /// Such as `@@ -1,2 +1,3 @@`.
    pub header: String,
    pub lines: Vec<HunkLine>,
}

/// A line's position, counted from 0: in the new text if it is added, else in the old one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HunkLine {
    Unchanged(usize),
    Removed(usize),
    Added(usize),
}

/// The hunks of a unified diff that has `context` unchanged lines around each change.
pub fn hunks(steps: Vec<DiffOp>, context: usize) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for group in similar::group_diff_ops(steps, context) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let old = HeaderRange(first.old_range().start..last.old_range().end);
        let new = HeaderRange(first.new_range().start..last.new_range().end);
        let mut lines = Vec::new();
        for step in &group {
            if step.tag() == DiffTag::Equal {
                lines.extend(step.old_range().map(HunkLine::Unchanged));
            } else {
                lines.extend(step.old_range().map(HunkLine::Removed));
                lines.extend(step.new_range().map(HunkLine::Added));
            }
        }
        hunks.push(Hunk { header: format!("@@ -{old} +{new} @@"), lines });
    }
    hunks
}

struct HeaderRange(Range<usize>);

impl fmt::Display for HeaderRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.len() {
            // An empty range is named by the line before it.
            0 => write!(f, "{},0", self.0.start),
            1 => write!(f, "{}", self.0.start + 1),
            length => write!(f, "{},{length}", self.0.start + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::HunkLine::{Added, Removed, Unchanged};
    use super::*;

    fn hunks_of(old: &str, new: &str, context: usize) -> Vec<Hunk> {
        hunks(diff_lines(&split_lines(old), &split_lines(new), None), context)
    }

    fn hunk(header: &str, lines: &[HunkLine]) -> Hunk {
        Hunk { header: header.into(), lines: lines.into() }
    }

    #[test]
    fn a_line_ends_in_any_of_three_ways() {
        assert_eq!(split_lines("a\nb\r\nc\r\r\n\né"), ["a\n", "b\r\n", "c\r", "\r\n", "\n", "é"]);
        assert!(split_lines("").is_empty());
    }

    #[test]
    fn changes_that_lie_apart_get_a_hunk_each() {
        assert_eq!(
            hunks_of("a\nb\nc\nd\ne\n", "A\nb\nc\nd\ne\nf\n", 1),
            [
                hunk("@@ -1,2 +1,2 @@", &[Removed(0), Added(0), Unchanged(1)]),
                hunk("@@ -5 +5,2 @@", &[Unchanged(4), Added(5)]),
            ]
        );
    }

    #[test]
    fn an_empty_range_is_named_by_the_line_before_it() {
        assert_eq!(hunks_of("", "a\n", 2), [hunk("@@ -0,0 +1 @@", &[Added(0)])]);
        assert_eq!(hunks_of("a\nb\n", "a\n", 0), [hunk("@@ -2 +1,0 @@", &[Removed(1)])]);
        assert_eq!(hunks_of("a\n", "a\n", 2), []);
    }
}
