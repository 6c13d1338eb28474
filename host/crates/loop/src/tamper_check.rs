//! Notices whether anything changed the files that the gate rests on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use style_store::{Home, Place};

use crate::task_store::TaskStore;

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    bytes: u64,
    /// A write changes a file's ctime, which unlike its other times cannot be set back.
    ctime: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            inode: file.ino(),
            bytes: file.len(),
            ctime: (file.ctime(), file.ctime_nsec()),
        })
    }
}

pub struct TamperCheck {
    /// The files directly in these are watched.
    dirs: Vec<PathBuf>,
    files: Vec<PathBuf>,
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl TamperCheck {
    /// Over our own state, and these other files.
    pub fn new(home: &Home, place: &Place, store: &TaskStore, mut files: Vec<PathBuf>) -> Self {
        files.push(store.open_file());
        let mut dirs = vec![home.root.clone(), home.state_dir(), home.codecs_dir(), store.dir()];
        for dir in [place.dir(home), home.scope_dir(&place.scope), Place::USER.dir(home)] {
            dirs.extend([dir.join("mutes"), dir]);
        }
        let mut check = Self { dirs, files, stamps: BTreeMap::new() };
        check.stamps = check.stamps_now();
        check
    }

    /// The files that have changed, come or gone.
    pub(crate) fn changed_files(&self) -> BTreeSet<PathBuf> {
        let now = self.stamps_now();
        let paths = now.keys().chain(self.stamps.keys());
        paths.filter(|path| now.get(*path) != self.stamps.get(*path)).cloned().collect()
    }

    fn stamps_now(&self) -> BTreeMap<PathBuf, Stamp> {
        let entries = self.dirs.iter().flat_map(fs::read_dir).flatten().flatten();
        let listed = entries.map(|entry| entry.path()).filter(|path| !is_written_by_hooks(path));
        let paths = listed.chain(self.files.iter().cloned());
        paths.filter_map(|path| Stamp::of(&path).map(|stamp| (path, stamp))).collect()
    }
}

/// Another session's hooks may write these at any time: logs, indexes and drafts of them.
fn is_written_by_hooks(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("log.") || name.starts_with(".style-") || name.ends_with(".index")
}
