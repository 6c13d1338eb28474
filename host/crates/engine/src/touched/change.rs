//! The lines that a write adds and removes. Every kind of write is reduced to old and new text and
//! compared in one way, so that all harnesses agree.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use style_shell::SedScript;
use style_shell::patch::FilePatch;
use style_text::diff::{DiffTag, diff_lines};

use crate::Disk;

/// Past this many differing lines, a line counts as added if the old text has it nowhere.
const MAX_DIFFED_LINES: usize = 4000;

#[derive(Clone)]
pub(crate) enum Change {
    /// The whole content. `old` is given if the call itself reveals it.
    Overwrite {
        old: Option<String>,
        new: String,
    },
    Append(String),
    /// Part of the content, which need not be whole lines.
    Edit {
        old: String,
        new: String,
        everywhere: bool,
    },
    /// Whole lines.
    Patch(Rc<FilePatch>),
    Sed(Arc<SedScript>),
    /// The content of another file.
    CopyOf(PathBuf),
    /// Another file takes this one's place. Its lines are not new, but the old ones may be lost.
    MovedFrom(PathBuf),
    Delete,
    /// Written with text that the call does not show.
    Unknown,
}

impl Change {
    /// Whether what was on the disk before no longer matters.
    pub(crate) fn replaces_all(&self) -> bool {
        matches!(
            self,
            Self::Overwrite { .. } | Self::CopyOf(_) | Self::MovedFrom(_) | Self::Unknown
        )
    }

    /// Whether it takes the disk to tell which lines are added.
    pub(crate) fn needs_old_text(&self) -> bool {
        matches!(
            self,
            Self::Overwrite { old: None, .. } | Self::Edit { .. } | Self::Sed(_) | Self::CopyOf(_)
        )
    }

    /// Whether only the disk shows which lines are removed.
    pub(crate) fn hides_removed_lines(&self) -> bool {
        matches!(
            self,
            Self::Overwrite { old: None, .. }
                | Self::Sed(_)
                | Self::CopyOf(_)
                | Self::MovedFrom(_)
                | Self::Delete
        )
    }

    /// `on_disk` is the file before the call, or after it if `is_done`.
    pub(crate) fn lines(
        &self,
        on_disk: Option<&str>,
        is_done: bool,
        disk: &dyn Disk,
    ) -> ChangedLines {
        let before = if is_done { None } else { on_disk };
        match self {
            Self::Overwrite { old, new } => {
                diff(old.as_deref().or(before).unwrap_or_default(), new)
            }
            Self::Append(text) => diff("", text),
            Self::Patch(patch) => diff(&patch.removed_text(), &patch.added_text()),
            Self::Edit { old, new, everywhere } => match on_disk {
                Some(text) if !is_done && !old.is_empty() && text.contains(old) => {
                    diff(text, &text.replacen(old, new, if *everywhere { usize::MAX } else { 1 }))
                }
                Some(text) if is_done && !new.is_empty() && text.matches(new).count() == 1 => {
                    diff(&text.replacen(new, old, 1), text)
                }
                _ => diff(old, new),
            },
            Self::Sed(script) => match before.and_then(|old| Some((old, script.apply(old)?))) {
                Some((old, new)) => diff(old, &new),
                None => ChangedLines { added: Some(script.added_text()), removed: None },
            },
            Self::CopyOf(source) => match disk.read(source) {
                Some(new) => diff(before.unwrap_or_default(), &new),
                None => ChangedLines::default(),
            },
            Self::MovedFrom(source) => {
                let new = disk.read(source);
                let removed = new.and_then(|new| diff(before.unwrap_or_default(), &new).removed);
                ChangedLines::only_removed(removed)
            }
            Self::Delete => {
                ChangedLines::only_removed(before.and_then(|old| diff(old, "").removed))
            }
            Self::Unknown => ChangedLines::default(),
        }
    }
}

/// Each line ends in LF. `None` is unknown.
#[derive(Clone, Default)]
pub(crate) struct ChangedLines {
    pub added: Option<String>,
    pub removed: Option<String>,
}

impl ChangedLines {
    fn only_removed(removed: Option<String>) -> Self {
        Self { added: Some(String::new()), removed }
    }

    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self {
            added: concat_known(self.added, next.added),
            removed: concat_known(self.removed, next.removed),
        }
    }
}

fn concat_known(first: Option<String>, second: Option<String>) -> Option<String> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first + &second),
        (first, second) => first.or(second),
    }
}

fn diff(old: &str, new: &str) -> ChangedLines {
    // A new file is the common case, and may be large.
    if old.is_empty() && new.ends_with('\n') && !new.contains('\r') {
        return ChangedLines { added: Some(new.into()), removed: Some(String::new()) };
    }
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let LineDiff { added, removed } = LineDiff::of_lines(&old, &new);
    ChangedLines { added: Some(text_of(&new, &added)), removed: Some(text_of(&old, &removed)) }
}

fn text_of(lines: &[&str], positions: &[usize]) -> String {
    positions.iter().flat_map(|at| [lines[*at], "\n"]).collect()
}

/// Positions of lines, counted from 0, in order.
#[derive(Default)]
pub(crate) struct LineDiff {
    /// In the new text.
    pub added: Vec<usize>,
    /// In the old text.
    removed: Vec<usize>,
}

impl LineDiff {
    pub(crate) fn of(old: &str, new: &str) -> Self {
        Self::of_lines(&Vec::from_iter(old.lines()), &Vec::from_iter(new.lines()))
    }

    fn of_lines(old: &[&str], new: &[&str]) -> Self {
        let start = count_equal(old.iter().zip(new));
        let end = count_equal(old[start..].iter().rev().zip(new[start..].iter().rev()));
        let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
        let mut diff = if old.len() + new.len() > MAX_DIFFED_LINES {
            Self { added: missing_from(old, new), removed: missing_from(new, old) }
        } else {
            Self::shortest(old, new)
        };
        for position in diff.added.iter_mut().chain(&mut diff.removed) {
            *position += start;
        }
        diff
    }

    fn shortest(old: &[&str], new: &[&str]) -> Self {
        let mut diff = Self::default();
        for step in diff_lines(old, new, None) {
            if step.tag() != DiffTag::Equal {
                diff.removed.extend(step.old_range());
                diff.added.extend(step.new_range());
            }
        }
        diff
    }
}

fn count_equal<T: PartialEq>(pairs: impl Iterator<Item = (T, T)>) -> usize {
    pairs.take_while(|(left, right)| left == right).count()
}

/// The positions of those `lines` that `other` has nowhere.
fn missing_from(other: &[&str], lines: &[&str]) -> Vec<usize> {
    let other: HashSet<_> = other.iter().collect();
    (0..lines.len()).filter(|at| !other.contains(&lines[*at])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RecordedInputs;

    #[test]
    fn an_edit_changes_whole_lines_whether_the_disk_shows_it_or_not() {
        let edit = Change::Edit { old: "1".into(), new: "2".into(), everywhere: false };
        for (on_disk, is_done, added, removed) in [
            (Some("a\nx = 1\nb\n"), false, "x = 2\n", "x = 1\n"),
            (Some("a\r\nx = 2\r\nb\r\n"), true, "x = 2\n", "x = 1\n"),
            (Some("2 2\n"), true, "2\n", "1\n"),
            (None, false, "2\n", "1\n"),
        ] {
            let lines = edit.lines(on_disk, is_done, &RecordedInputs::default());
            assert_eq!(
                (lines.added.unwrap(), lines.removed.unwrap()),
                (added.into(), removed.into())
            );
        }
    }

    #[test]
    fn in_a_large_change_a_line_that_only_moves_is_not_new() {
        let middle = String::from_iter((0..MAX_DIFFED_LINES).map(|n| format!("{n}\n")));
        let lines = diff(&format!("moved\n{middle}old\n"), &format!("new\n{middle}moved\n"));
        assert_eq!(
            (lines.added.unwrap(), lines.removed.unwrap()),
            ("new\n".into(), "old\n".into())
        );
    }
}
