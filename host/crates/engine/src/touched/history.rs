//! What a rule after a call needs to know of the files as they were before it. No text is kept.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::change::{Change, LineDiff};
use super::{Access, Extent, TouchedFile, TouchedFiles};
use crate::Disk;

const MAX_FILES: usize = 200;
const MAX_RUNS: usize = 200;

/// What was noted of one file before a call wrote it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileBefore {
    /// The digest of its path.
    file: u64,
    access: Vec<Access>,
    /// For an overwrite, the lines that the old text did not have.
    added: Option<Vec<Range<usize>>>,
}

impl TouchedFiles {
    /// Files are read only `with_lines`.
    pub(crate) fn before_call(&self, with_lines: bool, disk: &dyn Disk) -> Vec<FileBefore> {
        let written = self.files.iter().filter(|file| file.gains_text()).take(MAX_FILES);
        let noted = written.map(|file| FileBefore {
            file: file.digest(),
            access: file.access.clone(),
            added: if with_lines { file.added_runs(disk) } else { None },
        });
        noted.collect()
    }

    /// After the call.
    pub(crate) fn with_history(&self, history: &[FileBefore]) -> Self {
        let mut files = self.files.clone();
        for file in files.iter_mut().filter(|file| file.gains_text()) {
            let digest = file.digest();
            if let Some(before) = history.iter().find(|before| before.file == digest) {
                file.add_history(before);
            }
        }
        Self {
            files,
            searched_by_find: self.searched_by_find.clone(),
            has_patch: self.has_patch,
            incomplete: self.incomplete.clone(),
            ..Self::default()
        }
    }
}

impl TouchedFile {
    fn gains_text(&self) -> bool {
        self.extent == Extent::File
            && self.access.iter().any(|access| matches!(access, Access::Create | Access::Modify))
    }

    fn digest(&self) -> u64 {
        xxh3_64(self.path.as_os_str().as_encoded_bytes())
    }

    /// The new text, if the call does not show the old.
    fn overwriting_text(&self) -> Option<&str> {
        match self.changes.as_slice() {
            [Change::Overwrite { old: None, new }] => Some(new),
            _ => None,
        }
    }

    fn added_runs(&self, disk: &dyn Disk) -> Option<Vec<Range<usize>>> {
        let new = self.overwriting_text()?;
        let added = LineDiff::of(&disk.read(&self.path)?, new).added;
        let runs = added.chunk_by(|line, next| line + 1 == *next);
        let runs = Vec::from_iter(runs.map(|run| run[0]..run[0] + run.len()));
        if runs.len() <= MAX_RUNS { Some(runs) } else { None }
    }

    fn add_history(&mut self, before: &FileBefore) {
        self.access.clone_from(&before.access);
        self.exact_access.retain(|access| before.access.contains(&access.broad()));
        self.exact_access.extend(before.access.iter().filter(|access| **access != Access::Delete));
        let (Some(new), Some(added)) = (self.overwriting_text(), &before.added) else {
            return;
        };
        let lines = new.split_inclusive('\n').enumerate();
        let kept = lines.filter(|(at, _)| !added.iter().any(|run| run.contains(at)));
        let old = Some(kept.map(|(_, line)| line).collect());
        self.changes = Rc::new(vec![Change::Overwrite { old, new: new.into() }]);
        self.derived = Rc::default();
    }
}
