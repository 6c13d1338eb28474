//! One file or directory, and what a call does to it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_text::vocabulary;

use super::change::{Change, ChangedLines};
use super::deletion_filter::DeletionFilter;
use super::written_text::WrittenText;
use crate::disk::EmptyDisk;
use crate::{Disk, FileKind, PathSet, Roots};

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

/// A file that is read, or one that is written, with all that the call does to it.
#[derive(Clone)]
pub struct TouchedFile {
    /// Absolute, as written.
    pub path: PathBuf,
    /// With symlinks followed.
    pub real: PathBuf,
    pub access: Vec<Access>,
    pub(crate) extent: Extent,
    /// Shared, like `derived`, with the copy that each rule selects.
    pub(crate) changes: Rc<Vec<Change>>,
    /// Whether the disk already shows the result.
    pub(crate) is_done: bool,
    /// Whether it was found in a directory that the call names.
    pub(crate) is_inside: bool,
    /// Whether the path stands for several that do not exist, as `f{1…2000}` does.
    pub(crate) has_range: bool,
    pub(crate) derived: Rc<Derived>,
}

/// What follows from the changes, once a rule has asked for it.
#[derive(Default)]
pub(crate) struct Derived {
    lines: OnceCell<ChangedLines>,
    /// The added lines, where the call alone shows them.
    added: OnceCell<Option<String>>,
    written_texts: OnceCell<Vec<WrittenText>>,
}

/// How much a path stands for.
#[derive(Clone, PartialEq)]
pub(crate) enum Extent {
    File,
    /// A directory that is searched. Only naming it counts, or any search would read every secret.
    Searched,
    /// A directory that goes, with all that is in it.
    Removed,
    /// A directory from which the files go that pass a filter.
    Filtered(Rc<DeletionFilter>),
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
        let added = self.derived.added.get_or_init(|| self.compare(None, &EmptyDisk).added);
        added.as_deref()
    }

    pub fn removed(&self, disk: &dyn Disk) -> Option<&str> {
        self.lines(disk).removed.as_deref()
    }

    pub(crate) fn shows_added_text(&self) -> bool {
        self.changes.iter().any(|change| !matches!(change, Change::Unknown | Change::CopyOf(_)))
    }

    pub(crate) fn is_only_deleted(&self) -> bool {
        matches!(self.changes.as_slice(), [Change::Delete])
    }

    /// Whether the call names a file that loses lines which we cannot read. Large files in a
    /// directory, such as a build's output, are too common to count.
    pub(crate) fn is_too_large(&self, disk: &dyn Disk) -> bool {
        !self.is_done
            && !self.is_inside
            && self.changes.iter().any(Change::hides_removed_lines)
            && disk.is_too_large(&self.path)
    }

    /// The file as the call leaves it; where that cannot be rebuilt, each fragment that it writes.
    pub(crate) fn written_texts(&self, disk: &dyn Disk) -> &[WrittenText] {
        self.derived.written_texts.get_or_init(|| {
            WrittenText::all_of(&self.changes, self.text_on_disk(disk), self.is_done, disk)
        })
    }

    fn text_on_disk(&self, disk: &dyn Disk) -> Option<String> {
        match self.changes.as_slice() {
            [Change::Overwrite { old: Some(_), .. }] => None,
            _ => disk.read(&self.path),
        }
    }

    fn lines(&self, disk: &dyn Disk) -> &ChangedLines {
        self.derived.lines.get_or_init(|| {
            let mut changes = self.changes.iter();
            let needs_disk =
                changes.any(|change| change.needs_old_text() || change.hides_removed_lines());
            let on_disk = if needs_disk { self.text_on_disk(disk) } else { None };
            self.compare(on_disk.as_deref(), disk)
        })
    }

    fn compare(&self, on_disk: Option<&str>, disk: &dyn Disk) -> ChangedLines {
        let each = self.changes.iter().map(|change| change.lines(on_disk, self.is_done, disk));
        each.fold(ChangedLines::default(), ChangedLines::followed_by)
    }

    /// By either spelling of its path.
    pub(crate) fn is_among(&self, paths: &PathSet, roots: &Roots) -> bool {
        let is_directory = self.extent != Extent::File;
        paths.contains(&self.path, is_directory, roots)
            || (self.real != self.path && paths.contains(&self.real, is_directory, roots))
    }

    /// The directory whose listing says which files are touched.
    pub(crate) fn directory_to_list(&self) -> Option<&Path> {
        match &self.extent {
            Extent::File | Extent::Searched => None,
            Extent::Removed | Extent::Filtered(_) => Some(&self.real),
            Extent::FilledFrom(source) => Some(source),
        }
    }

    /// Whether the call touches this file of the directory's listing.
    pub(crate) fn affects(&self, relative: &Path) -> bool {
        match &self.extent {
            Extent::Filtered(filter) => filter.may_delete(relative),
            _ => true,
        }
    }

    /// A file in this directory.
    pub(crate) fn child(&self, relative: &Path, disk: &dyn Disk) -> Self {
        let real = joined(&self.real, relative);
        let access = match self.extent {
            Extent::FilledFrom(_) if !self.is_done => match disk.find(&real) {
                FileKind::Nothing => vec![Access::Create],
                FileKind::File | FileKind::Directory => vec![Access::Modify],
            },
            _ => self.access.clone(),
        };
        Self {
            path: joined(&self.path, relative),
            real,
            access,
            extent: Extent::File,
            changes: Rc::clone(&self.changes),
            is_done: self.is_done,
            is_inside: true,
            has_range: false,
            derived: Rc::default(),
        }
    }
}

/// Unlike `Path::join`, this leaves no slash at the end when `relative` is empty.
pub(crate) fn joined(directory: &Path, relative: &Path) -> PathBuf {
    directory.components().chain(relative.components()).collect()
}
