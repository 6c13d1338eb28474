//! What a rule after a call needs to know of the files as they were before it. No text is kept.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::change::{Change, differing};
use super::{Access, Disk, Extent, TouchedFile, TouchedFiles};

const MAX_FILES: usize = 200;
const MAX_RUNS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prior {
    /// The digest of its path.
    file: u64,
    access: Vec<Access>,
    /// For an overwrite, the lines that the old text did not have.
    added: Option<Vec<Range<usize>>>,
}

impl TouchedFiles {
    /// Before the call. Files are read only `with_lines`.
    pub(crate) fn priors(&self, with_lines: bool, disk: &dyn Disk) -> Vec<Prior> {
        let written = self.files.iter().filter(|file| file.is_written());
        let prior = |file: &TouchedFile| Prior {
            file: file.digest(),
            access: file.access.clone(),
            added: file
                .overwrite()
                .filter(|_| with_lines)
                .and_then(|new| added_runs(&disk.read(&file.path)?, new)),
        };
        written.take(MAX_FILES).map(prior).collect()
    }

    /// After the call.
    pub(crate) fn knowing(&self, priors: &[Prior]) -> Self {
        let mut files = self.files.clone();
        for file in files.iter_mut().filter(|file| file.is_written()) {
            let digest = file.digest();
            let Some(prior) = priors.iter().find(|prior| prior.file == digest) else { continue };
            file.access.clone_from(&prior.access);
            if let (Some(new), Some(added)) = (file.overwrite(), &prior.added) {
                let lines = new.split_inclusive('\n').enumerate();
                let kept = lines.filter(|(at, _)| !added.iter().any(|run| run.contains(at)));
                let old = Some(kept.map(|(_, line)| line).collect());
                file.changes = Rc::new(vec![Change::Overwrite { old, new: new.into() }]);
                file.derived = Rc::default();
            }
        }
        Self {
            files,
            searched_for_deletion: self.searched_for_deletion.clone(),
            has_patch: self.has_patch,
            incomplete: self.incomplete.clone(),
            ..Self::default()
        }
    }
}

impl TouchedFile {
    fn is_written(&self) -> bool {
        self.extent == Extent::File
            && self.access.iter().any(|one| matches!(one, Access::Create | Access::Modify))
    }

    fn digest(&self) -> u64 {
        xxh3_64(self.path.as_os_str().as_encoded_bytes())
    }

    /// The new text, if the call does not show the old.
    fn overwrite(&self) -> Option<&str> {
        match self.changes.as_slice() {
            [Change::Overwrite { old: None, new }] => Some(new),
            _ => None,
        }
    }
}

fn added_runs(old: &str, new: &str) -> Option<Vec<Range<usize>>> {
    let (_, added) = differing(&Vec::from_iter(old.lines()), &Vec::from_iter(new.lines()));
    let runs = added.chunk_by(|one, next| one + 1 == *next).map(|run| run[0]..run[0] + run.len());
    Some(Vec::from_iter(runs)).filter(|runs| runs.len() <= MAX_RUNS)
}
