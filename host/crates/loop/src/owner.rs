//! Which checkout a task belongs to. A checkout is known by its folder, not by its path, so a task
//! follows a rename and a copy has none.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use style_sys::disk::real_path;
use style_sys::git;

use crate::snapshot::Archive;

/// How many entries beside a checkout's old path are looked at.
const MAX_NEIGHBOURS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owner {
    /// Where the checkout was last seen.
    pub root: PathBuf,
    /// An earlier version knew only the path.
    pub folder: Option<Folder>,
    /// Git's name for a linked worktree.
    pub worktree: Option<String>,
    /// The name that its snapshots are kept under.
    pub snapshots: String,
    /// Whether the checkout could not be found, and another has carried on with its task.
    #[serde(rename = "has_heir")]
    pub is_inherited: bool,
}

/// What a rename keeps and a copy does not. A device's number may change at a reboot.
/// Its `Debug` text goes into the name of a stored marker, and so must not change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Folder {
    inode: u64,
    /// Tells a new folder that has the inode of a deleted one. Not every file system keeps it.
    born: Option<Duration>,
}

impl Folder {
    fn at(path: &Path) -> Option<Self> {
        let found = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_dir)?;
        let born = found.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Some(Self { inode: found.ino(), born })
    }
}

impl Owner {
    /// `root` is a real path.
    pub(crate) fn on(root: &Path, snapshots: &str) -> Self {
        Self {
            folder: Folder::at(root),
            worktree: worktree_at(root),
            ..Self::on_path(root, snapshots)
        }
    }

    pub(crate) fn on_path(root: &Path, snapshots: &str) -> Self {
        Self {
            root: root.into(),
            folder: None,
            worktree: None,
            snapshots: snapshots.into(),
            is_inherited: false,
        }
    }

    /// Whether the checkout is where it was last seen.
    pub(crate) fn is_in_place(&self) -> bool {
        let found = Folder::at(&self.root);
        found.is_some()
            && (self.folder.is_none() || found == self.folder)
            && real_path(&self.root) == self.root
    }

    /// Whether another folder has taken its path.
    pub(crate) fn is_displaced(&self) -> bool {
        !self.is_in_place() && self.root.exists()
    }

    /// Whether it is of the checkout at this real path, wherever that was before.
    pub(crate) fn is_of(&self, root: &Path) -> bool {
        let Some(folder) = self.folder else { return real_path(&self.root) == root };
        if Folder::at(root) != Some(folder) {
            return false;
        }
        // A file system's own snapshot of a folder has the same inode.
        self.root == root
            || (!self.is_in_place() && (folder.born.is_some() || self.has_snapshots_at(root)))
    }

    /// Where the checkout is, if it was renamed and is still in the same folder.
    pub(crate) fn new_name(&self) -> Option<PathBuf> {
        let entries = fs::read_dir(self.root.parent()?).ok()?.take(MAX_NEIGHBOURS).flatten();
        let mut paths = entries.map(|entry| entry.path());
        paths.find(|path| self.is_of(path)).map(|path| real_path(&path))
    }

    /// Whether the checkout at `root` is this one or a copy of it.
    pub(crate) fn has_snapshots_at(&self, root: &Path) -> bool {
        let worktree = match self.folder {
            Some(_) => self.worktree.clone(),
            None => self.worktree_by_name(root),
        };
        if worktree != worktree_at(root) {
            return false;
        }
        let Some(archive) = Archive::of(root) else { return false };
        archive.has(&self.snapshots)
    }

    /// Git names a worktree after the folder that it first had.
    fn worktree_by_name(&self, root: &Path) -> Option<String> {
        let worktrees = git::Checkout::around(root)?.common_dir().join("worktrees");
        let name = self.root.iter().skip(1).filter(|name| worktrees.join(name).is_dir()).last()?;
        Some(name.to_string_lossy().into())
    }
}

fn worktree_at(root: &Path) -> Option<String> {
    let git_dir = git::Checkout::around(root)?.git_dir();
    if !git_dir.join("commondir").exists() {
        return None;
    }
    Some(git_dir.file_name()?.to_string_lossy().into())
}
