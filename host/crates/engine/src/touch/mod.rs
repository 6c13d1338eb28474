//! The files that a call touches, whichever route it takes.

mod candidates;
mod change;
mod draft;
mod expand;
mod filter;
mod folder;
mod literals;
mod names;
mod prior;
mod routes;
mod select;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use change::{Change, Lines};
pub(crate) use draft::Draft;
use filter::Filter;
use folder::Folders;
use names::Names;
pub(super) use prior::Prior;
pub(super) use routes::find;
pub(super) use select::Search;
use style_text::vocabulary;

use super::judge::IncompleteCall;
use super::{RecordedInputs, Roots};

/// How many directory entries one call's globs may lead us through, and as many its directories.
const MAX_WALK: usize = 2_000_000;
/// How many files one call may name, itself or by globs.
const MAX_FILES: usize = 200_000;

/// The file system, as far as rules need it.
pub trait Disk {
    /// Follows symlinks.
    fn find(&self, path: &Path) -> FileKind;

    /// The path with its symlinks followed, as far as it exists.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// The text of a regular file of reasonable size.
    fn read(&self, path: &Path) -> Option<String>;

    /// Whether this is a regular file that `read` leaves alone for its size.
    fn is_too_large(&self, _path: &Path) -> bool {
        false
    }

    /// Up to `most` names in a directory, in order. A symlink counts as a file.
    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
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
pub struct TouchedFiles {
    pub files: Vec<TouchedFile>,
    /// Directories that stay, but lose the files which `find` selects.
    searched_for_deletion: Vec<TouchedFile>,
    pub has_patch: bool,
    pub incomplete: Option<IncompleteCall>,
    /// What the rules share: the paths of `files`, and the directories that one has opened.
    catalogue: OnceCell<candidates::Catalogue>,
    folders: Folders,
}

impl TouchedFiles {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.searched_for_deletion.is_empty()
    }
}

/// A file that is read, or one that is written, with all that the call does to it.
#[derive(Clone)]
pub struct TouchedFile {
    /// Absolute, as written.
    pub path: PathBuf,
    /// With symlinks followed.
    pub real: PathBuf,
    pub access: Vec<Access>,
    extent: Extent,
    /// Shared, like `derived`, with the copy that each rule selects.
    changes: Rc<Vec<Change>>,
    /// Whether the disk already shows the result.
    is_done: bool,
    /// Whether it was found in a directory that the call names.
    is_inside: bool,
    /// Whether the path stands for several that do not exist, as `f{1…2000}` does.
    has_range: bool,
    derived: Rc<Derived>,
}

#[derive(Default)]
struct Derived {
    lines: OnceCell<Lines>,
    /// Where the call alone shows them.
    added: OnceCell<Option<String>>,
    drafts: OnceCell<Vec<Draft>>,
}

#[derive(Clone, PartialEq)]
enum Extent {
    File,
    /// A directory that is searched. Only naming it counts, or any search would read every secret.
    Searched,
    /// A directory that goes, with all that is in it.
    Removed,
    /// A directory from which the files go that pass a filter.
    Filtered(Rc<Filter>),
    /// A directory that receives the files of this one.
    FilledFrom(PathBuf),
}

impl TouchedFile {
    pub fn is_in_project(&self, roots: &Roots) -> bool {
        roots.in_project(&self.real).is_some()
    }

    /// `None` where the text cannot be known.
    pub fn added(&self, disk: &dyn Disk) -> Option<&str> {
        if self.changes.iter().any(Change::needs_old_text) {
            return self.lines(disk).added.as_deref();
        }
        let from_the_call = || self.compare(None, &RecordedInputs::default()).added;
        self.derived.added.get_or_init(from_the_call).as_deref()
    }

    pub fn shows_added_text(&self) -> bool {
        self.changes.iter().any(|change| !matches!(change, Change::Unknown | Change::CopyOf(_)))
    }

    pub fn is_only_deleted(&self) -> bool {
        matches!(self.changes.as_slice(), [Change::Delete])
    }

    /// Whether the call names a file that loses lines which we cannot read. Large files in a
    /// directory, such as a build's output, are too common to count.
    pub fn is_too_large(&self, disk: &dyn Disk) -> bool {
        !self.is_done
            && !self.is_inside
            && self.changes.iter().any(Change::hides_removed_lines)
            && disk.is_too_large(&self.path)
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
            let is_needed =
                |change: &Change| change.needs_old_text() || change.hides_removed_lines();
            let on_disk = self.changes.iter().any(is_needed).then(|| self.on_disk(disk)).flatten();
            self.compare(on_disk.as_deref(), disk)
        })
    }

    fn compare(&self, on_disk: Option<&str>, disk: &dyn Disk) -> Lines {
        let each = self.changes.iter().map(|change| change.lines(on_disk, self.is_done, disk));
        each.fold(Lines::default(), Lines::and)
    }
}
