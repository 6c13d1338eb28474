//! Writes several files as one change.
//!
//! Every new text is first put in a draft beside its file, so a full disk or a read-only file
//! changes nothing. Then the drafts are renamed in order. The journal lists them, and its own name
//! tells which phase was reached: after a kill, the next command drops the drafts or finishes
//! renaming them. A user's file that has hard links is overwritten from its draft instead.

mod recovery;
mod step;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use recovery::{Recovery, is_interrupted, recover};
use serde::{Deserialize, Serialize};
use step::Step;
pub(crate) use step::{FileOwner, FileWrite};
use style_sys::disk;
use style_text::Diagnose;

const FORMAT: u32 = 1;
/// The journal's name while drafts are written.
const DRAFTING: &str = "journal.drafting.json";
/// Its name once they are all there.
const RENAMING: &str = "journal.json";

/// The cause is in the middle of the message, so that the outcome comes last.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("cannot write {}: {cause}; nothing was changed", path.display())]
    NothingChanged { path: PathBuf, cause: io::Error },
    #[error(
        "cannot write {}: {cause}; the change is half made, so run the command again",
        path.display()
    )]
    HalfMade { path: PathBuf, cause: io::Error },
    #[error("{0}; nothing was changed")]
    Encode(serde_json::Error),
}

impl Diagnose for JournalError {}

#[derive(Serialize, Deserialize)]
struct Journal {
    format: u32,
    steps: Vec<Step>,
    /// The directories that are made for the drafts.
    new_dirs: Vec<PathBuf>,
    #[serde(rename = "aftermath")]
    cleanup: Cleanup,
}

/// What is left to do once the files are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Cleanup {
    /// Directories that go at the end, if they are empty.
    #[serde(rename = "vacated_dirs")]
    pub emptied_dirs: Vec<PathBuf>,
    pub removed_packages: Vec<String>,
}

/// The caller holds the home's lock.
pub(crate) fn write_all(
    home_root: &Path,
    writes: &[FileWrite],
    cleanup: Cleanup,
) -> Result<(), JournalError> {
    if writes.is_empty() {
        return Ok(());
    }
    let journal = Journal::begin(home_root, writes, cleanup)?;
    for (done, step) in journal.steps.iter().enumerate() {
        let Err(cause) = step.perform() else { continue };
        tracing::debug!(path = %step.path.display(), done, "a write failed, so undoing the others");
        journal.close(home_root, &[]);
        let path = step.path.clone();
        if try_to_undo(home_root, &writes[..done], &journal.new_dirs) {
            return Err(JournalError::NothingChanged { path, cause });
        }
        return Err(JournalError::HalfMade { path, cause });
    }
    journal.close(home_root, &journal.cleanup.emptied_dirs);
    Ok(())
}

/// Whether every file is now as it was.
fn try_to_undo(home_root: &Path, done: &[FileWrite], new_dirs: &[PathBuf]) -> bool {
    let writes: Vec<FileWrite> = done.iter().rev().map(FileWrite::reversed).collect();
    let Ok(journal) = Journal::begin(home_root, &writes, Cleanup::default()) else {
        return false;
    };
    if journal.steps.iter().try_for_each(Step::perform).is_err() {
        return false;
    }
    journal.close(home_root, new_dirs);
    true
}

impl Journal {
    /// Stores the journal and every draft. No file has changed yet.
    fn begin(
        home_root: &Path,
        writes: &[FileWrite],
        cleanup: Cleanup,
    ) -> Result<Self, JournalError> {
        let (mut steps, mut new_dirs) = (Vec::new(), Vec::new());
        for (position, write) in writes.iter().enumerate() {
            let step = Step::new(position, write);
            if let Some(draft) = &step.draft {
                new_dirs.extend(disk::missing_dirs(draft));
            }
            steps.push(step);
        }
        new_dirs.sort();
        new_dirs.dedup();
        let journal = Self { format: FORMAT, steps, new_dirs, cleanup };
        if let Err(error) = journal.write_drafts(home_root, writes) {
            journal.close(home_root, &journal.new_dirs);
            return Err(error);
        }
        Ok(journal)
    }

    fn write_drafts(&self, home_root: &Path, writes: &[FileWrite]) -> Result<(), JournalError> {
        let file = home_root.join(DRAFTING);
        let text = serde_json::to_vec(self).map_err(JournalError::Encode)?;
        disk::create(&file, &text, &file, 0o600).map_err(|cause| unwritten(&file, cause))?;
        for (step, write) in self.steps.iter().zip(writes) {
            step.write_draft(write).map_err(|cause| unwritten(&write.path, cause))?;
        }
        disk::rename(&file, &home_root.join(RENAMING)).map_err(|cause| unwritten(&file, cause))
    }

    /// Removes what is left of the drafts, those of `dirs` that are empty, and the journal.
    fn close(&self, home_root: &Path, dirs: &[PathBuf]) {
        for draft in self.steps.iter().filter_map(|step| step.draft.as_ref()) {
            fs::remove_file(draft).ok();
        }
        disk::fault_point().ok();
        for dir in dirs.iter().rev() {
            fs::remove_dir(dir).ok();
        }
        for name in [RENAMING, DRAFTING] {
            fs::remove_file(home_root.join(name)).ok();
        }
    }
}

fn unwritten(path: &Path, cause: io::Error) -> JournalError {
    JournalError::NothingChanged { path: path.into(), cause }
}
