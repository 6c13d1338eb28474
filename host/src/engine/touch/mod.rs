//! The files that a call touches, whichever route it takes.

mod change;
mod draft;
mod expand;
mod routes;
mod select;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use change::{Change, Lines};
pub use draft::Draft;
pub(super) use routes::find;

use super::Roots;
use super::judge::Doubt;
use crate::vocabulary::vocabulary;

/// How many directory entries one glob or one removed directory may lead us through.
const MAX_WALK: usize = 20_000;
/// How many files of one call are looked at.
const MAX_FILES: usize = 10_000;

/// The file system, as far as rules need it.
pub trait Disk {
    /// Follows symlinks.
    fn find(&self, path: &Path) -> Found;

    /// The path with its symlinks followed, as far as it exists.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// The text of a regular file of reasonable size.
    fn read(&self, path: &Path) -> Option<String>;

    /// Up to `most` names in a directory, in order. A symlink counts as a file.
    fn list(&self, directory: &Path, most: usize) -> Vec<(String, Found)>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    Nothing,
    File,
    Directory,
}

vocabulary! {
    pub enum Access {
        Read = "read",
        Create = "create",
        Modify = "modify",
        Delete = "delete",
    }
}

impl Access {
    pub const WRITE: [Self; 3] = [Self::Create, Self::Modify, Self::Delete];
}

#[derive(Default)]
pub struct Touches {
    pub files: Vec<Touch>,
    pub has_patch: bool,
    pub uncertain: Option<Doubt>,
}

/// A file that is read, or one that is written, with all that the call does to it.
#[derive(Clone)]
pub struct Touch {
    /// Absolute, as written.
    pub path: PathBuf,
    /// With symlinks followed.
    real: PathBuf,
    pub access: Vec<Access>,
    extent: Extent,
    /// Shared, like `derived`, with the copy that each rule selects.
    changes: Rc<Vec<Change>>,
    /// Whether the disk already shows the result.
    is_done: bool,
    derived: Rc<Derived>,
}

#[derive(Default)]
struct Derived {
    lines: OnceCell<Lines>,
    drafts: OnceCell<Vec<Draft>>,
}

#[derive(Clone, PartialEq)]
enum Extent {
    File,
    /// A directory that is searched. Only naming it counts, or any search would read every secret.
    Searched,
    /// A directory that goes, with all that is in it.
    Removed,
    /// A directory that receives the files of this one.
    FilledFrom(PathBuf),
}

impl Touch {
    pub fn is_in_project(&self, roots: &Roots) -> bool {
        roots.in_project(&self.real).is_some()
    }

    /// `None` where the text cannot be known.
    pub fn added(&self, disk: &dyn Disk) -> Option<&str> {
        self.lines(disk).added.as_deref()
    }

    pub fn removed(&self, disk: &dyn Disk) -> Option<&str> {
        self.lines(disk).removed.as_deref()
    }

    /// The file as the call leaves it; where that cannot be rebuilt, each fragment that it writes.
    pub fn drafts(&self, disk: &dyn Disk) -> &[Draft] {
        let make = || draft::all(&self.changes, self.on_disk(disk), self.is_done, disk);
        self.derived.drafts.get_or_init(make)
    }

    fn on_disk(&self, disk: &dyn Disk) -> Option<String> {
        match self.changes.as_slice() {
            [Change::Overwrite { old: Some(_), .. }] => None,
            _ => disk.read(&self.path),
        }
    }

    fn lines(&self, disk: &dyn Disk) -> &Lines {
        self.derived.lines.get_or_init(|| {
            let on_disk = self.on_disk(disk);
            let each = self
                .changes
                .iter()
                .map(|change| change.lines(on_disk.as_deref(), self.is_done, disk));
            each.fold(Lines::default(), Lines::and)
        })
    }
}
