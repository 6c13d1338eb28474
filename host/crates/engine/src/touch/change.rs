//! The lines that a write adds and removes. Every route is reduced to old and new text and
//! compared in one way, so that all harnesses agree.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use style_shell::SedScript;
use style_shell::patch::FilePatch;

use super::Disk;

/// Past this many differing lines, a line counts as added if the old text has it nowhere.
const MAX_DIFFED_LINES: usize = 4000;

#[derive(Clone)]
pub(super) enum Change {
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

/// Each line ends in LF. `None` is unknown.
#[derive(Clone, Default)]
pub(super) struct Lines {
    pub added: Option<String>,
    pub removed: Option<String>,
}

impl Lines {
    pub(super) fn and(self, other: Self) -> Self {
        let join = |a: Option<String>, b: Option<String>| {
            [a, b].into_iter().flatten().reduce(|a, b| a + &b)
        };
        Self { added: join(self.added, other.added), removed: join(self.removed, other.removed) }
    }
}

impl Change {
    /// Whether what was on the disk before no longer matters.
    pub(super) fn replaces_all(&self) -> bool {
        matches!(
            self,
            Self::Overwrite { .. } | Self::CopyOf(_) | Self::MovedFrom(_) | Self::Unknown
        )
    }

    /// Whether it takes the disk to tell which lines are added.
    pub(super) fn needs_old_text(&self) -> bool {
        matches!(
            self,
            Self::Overwrite { old: None, .. } | Self::Edit { .. } | Self::Sed(_) | Self::CopyOf(_)
        )
    }

    /// Whether only the disk shows which lines are removed.
    pub(super) fn hides_removed_lines(&self) -> bool {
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
    pub(super) fn lines(&self, on_disk: Option<&str>, is_done: bool, disk: &dyn Disk) -> Lines {
        let before = on_disk.filter(|_| !is_done);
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
                None => Lines { added: Some(script.added_text()), removed: None },
            },
            Self::CopyOf(source) => disk
                .read(source)
                .map_or(Lines::default(), |new| diff(before.unwrap_or_default(), &new)),
            Self::MovedFrom(source) => Lines {
                added: Some(String::new()),
                removed: disk
                    .read(source)
                    .and_then(|new| diff(before.unwrap_or_default(), &new).removed),
            },
            Self::Delete => Lines {
                added: Some(String::new()),
                removed: before.and_then(|old| diff(old, "").removed),
            },
            Self::Unknown => Lines::default(),
        }
    }
}

fn diff(old: &str, new: &str) -> Lines {
    // A new file is the common case, and may be large.
    if old.is_empty() && new.ends_with('\n') && !new.contains('\r') {
        return Lines { added: Some(new.into()), removed: Some(String::new()) };
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let (removed, added) = differing(&old, &new);
    let text = |lines: &[&str], chosen: Vec<usize>| {
        Some(chosen.into_iter().flat_map(|at| [lines[at], "\n"]).collect())
    };
    Lines { added: text(&new, added), removed: text(&old, removed) }
}

/// The positions of the removed lines in `old`, and of the added ones in `new`.
pub(super) fn differing(old: &[&str], new: &[&str]) -> (Vec<usize>, Vec<usize>) {
    let same = |(a, b): &(&&str, &&str)| a == b;
    let start = old.iter().zip(new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let (mut added, mut removed) = (Vec::new(), Vec::new());
    if old.len() + new.len() > MAX_DIFFED_LINES {
        for (only, side, other) in [(&mut added, new, old), (&mut removed, old, new)] {
            let other: HashSet<_> = other.iter().collect();
            only.extend((0..side.len()).filter(|at| !other.contains(&side[*at])));
        }
    } else {
        for step in capture_diff_slices(Algorithm::Myers, old, new)
            .iter()
            .filter(|step| step.tag() != DiffTag::Equal)
        {
            removed.extend(step.old_range());
            added.extend(step.new_range());
        }
    }
    removed.iter_mut().chain(&mut added).for_each(|at| *at += start);
    (removed, added)
}
