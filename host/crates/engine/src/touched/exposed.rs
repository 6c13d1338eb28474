//! What becomes of a file's content, for `file.shown` and `file.sent`.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use style_shell::Portion;

use super::{Change, Extent, TouchedFile, TouchedFiles};
use crate::{EventContext, FileKind, PathSet};

/// The files whose content a call shows, sends or copies. Some are no known read: a program
/// that we do not know may print any file that it is given.
pub(crate) struct ExposedFiles {
    pub touched: TouchedFiles,
    outcomes: HashMap<PathBuf, Vec<Outcome>>,
    /// What the call writes, once a rule's file is among the exposed ones.
    changes: OnceCell<HashMap<PathBuf, Vec<Change>>>,
}

pub(crate) enum Outcome {
    Shown(Portion),
    Sent,
    Copied(PathBuf, Portion),
}

/// The outcome of a path that stands for a range of files, which are not told apart.
const UNLISTED: &[Outcome] = &[Outcome::Shown(Portion::All)];

impl ExposedFiles {
    pub(crate) fn new(touched: TouchedFiles, outcomes: HashMap<PathBuf, Vec<Outcome>>) -> Self {
        Self { touched, outcomes, changes: OnceCell::new() }
    }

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
                        && !self.is_removed(to, cx) =>
                {
                    portion
                }
                Outcome::Copied(..) | Outcome::Sent => continue,
            };
            match narrower(carried, portion) {
                Portion::Keys(keys) => lines.extend(keys.iter().flat_map(|key| [key, "\n"])),
                Portion::All | Portion::MaskedUrls | Portion::MaskedKeys(_) | Portion::Start(_) => {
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
        if self.is_made_by_the_call(&file.path, cx) {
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

    fn changes_to(&self, path: &Path, cx: &EventContext) -> &[Change] {
        let changes = self.changes.get_or_init(|| {
            let mut changes: HashMap<PathBuf, Vec<Change>> = HashMap::new();
            for file in cx.touched_files().files.iter().filter(|file| !file.changes.is_empty()) {
                changes.entry(file.path.clone()).or_default().extend_from_slice(&file.changes);
            }
            changes
        });
        changes.get(path).map_or(&[], Vec::as_slice)
    }

    fn is_removed(&self, path: &Path, cx: &EventContext) -> bool {
        matches!(self.changes_to(path, cx), [.., Change::Delete])
    }

    /// A new file that holds only what the call spells out or copies. Where a copy comes from is
    /// judged by itself.
    fn is_made_by_the_call(&self, path: &Path, cx: &EventContext) -> bool {
        let changes = self.changes_to(path, cx);
        matches!(changes, [Change::Overwrite { .. } | Change::CopyOf(_), ..])
            && !changes.iter().any(|change| matches!(change, Change::Unknown))
            && cx.world.disk().find(path) == FileKind::Nothing
    }
}

fn narrower<'p>(first: &'p Portion, second: &'p Portion) -> &'p Portion {
    if *first == Portion::All { second } else { first }
}
