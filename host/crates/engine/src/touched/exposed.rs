//! What becomes of a file's content, for `file.shown` and `file.sent`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use style_shell::Portion;

use super::{Change, Extent, TouchedFile, TouchedFiles};
use crate::{Access, EventContext, FileKind, PathSet};

/// The files whose content a call shows, sends or copies. Some are no known read: a program
/// that we do not know may print any file that it is given.
pub(crate) struct ExposedFiles {
    pub touched: TouchedFiles,
    pub outcomes: HashMap<PathBuf, Vec<Outcome>>,
}

pub(crate) enum Outcome {
    Shown(Portion),
    Sent,
    Copied(PathBuf, Portion),
}

/// The outcome of a path that stands for a range of files, which are not told apart.
const UNLISTED: &[Outcome] = &[Outcome::Shown(Portion::All)];

impl ExposedFiles {
    /// A line for each key that is shown, or `*` for all. A copy that `guarded` lacks can be read
    /// later, and so counts as shown.
    pub(crate) fn shown(&self, file: &TouchedFile, guarded: &PathSet, cx: &EventContext) -> String {
        let is_directory = file.extent != Extent::File;
        let mut lines = String::new();
        for (outcome, carried) in self.follow(file, cx) {
            let portion = match outcome {
                Outcome::Shown(portion) => portion,
                Outcome::Copied(to, portion)
                    if !guarded.contains(to, is_directory, cx.world.roots())
                        && !is_removed(to, cx) =>
                {
                    portion
                }
                Outcome::Copied(..) | Outcome::Sent => continue,
            };
            match narrower(carried, portion) {
                Portion::Keys(keys) => lines.extend(keys.iter().flat_map(|key| [key, "\n"])),
                Portion::All | Portion::MaskedUrls | Portion::MaskedKeys(_) => {
                    lines.push_str("*\n")
                }
            }
        }
        lines
    }

    pub(crate) fn is_sent(&self, file: &TouchedFile, cx: &EventContext) -> bool {
        self.follow(file, cx).iter().any(|(outcome, _)| matches!(outcome, Outcome::Sent))
    }

    /// The outcomes of the file and of its copies, each with how much of the file it is about.
    fn follow<'s>(
        &'s self,
        file: &'s TouchedFile,
        cx: &EventContext,
    ) -> Vec<(&'s Outcome, &'s Portion)> {
        let mut found = Vec::new();
        if is_made_by_the_call(&file.path, cx) {
            return found;
        }
        if !self.outcomes.contains_key(&file.path) {
            return UNLISTED.iter().map(|outcome| (outcome, &Portion::All)).collect();
        }
        let mut seen = HashSet::from([(&file.path, true)]);
        let mut pending = vec![(&file.path, &Portion::All)];
        while let Some((path, carried)) = pending.pop() {
            for outcome in self.outcomes.get(path).into_iter().flatten() {
                found.push((outcome, carried));
                if let Outcome::Copied(to, portion) = outcome
                    && let portion = narrower(carried, portion)
                    && seen.insert((to, *portion == Portion::All))
                {
                    pending.push((to, portion));
                }
            }
        }
        found
    }
}

fn narrower<'p>(first: &'p Portion, second: &'p Portion) -> &'p Portion {
    if *first == Portion::All { second } else { first }
}

fn changes_to<'c>(path: &Path, cx: &'c EventContext) -> impl Iterator<Item = &'c Change> {
    let files = cx.touched_files().files.iter();
    let written = files.filter(move |file| file.path == path && file.access != [Access::Read]);
    written.flat_map(|file| file.changes.iter())
}

fn is_removed(path: &Path, cx: &EventContext) -> bool {
    matches!(changes_to(path, cx).last(), Some(Change::Delete))
}

/// A new file that holds only what the call spells out or copies. Where a copy comes from is judged
/// by itself.
fn is_made_by_the_call(path: &Path, cx: &EventContext) -> bool {
    cx.world.disk().find(path) == FileKind::Nothing
        && matches!(changes_to(path, cx).next(), Some(Change::Overwrite { .. } | Change::CopyOf(_)))
        && !changes_to(path, cx).any(|change| matches!(change, Change::Unknown))
}
