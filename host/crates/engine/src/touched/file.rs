//! One file or directory, and what a call does to it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_text::vocabulary;

use super::change::{Change, ChangedLines};
use super::deletion_filter::DeletionFilter;
use super::listing::Listing;
use super::written_text::WrittenText;
use crate::disk::EmptyDisk;
use crate::{Disk, FileKind, PathSet, Roots};

vocabulary! {
    pub enum Access {
        Read = "read",
        Create = "create",
        Modify = "modify",
        Delete = "delete",
        /// A read in which only the lines that match are wanted.
        Search = "search",
        /// A deletion in which the file goes to another path.
        Rename = "rename",
    }
}

impl Access {
    pub const READ: [Self; 2] = [Self::Read, Self::Search];
    pub const WRITE: [Self; 4] = [Self::Create, Self::Modify, Self::Delete, Self::Rename];

    pub fn is_write(self) -> bool {
        Self::WRITE.contains(&self)
    }

    /// The kind that this is a case of, or else itself.
    pub fn broad(self) -> Self {
        match self {
            Self::Search => Self::Read,
            Self::Rename => Self::Delete,
            Self::Read | Self::Create | Self::Modify | Self::Delete => self,
        }
    }
}

/// A file that is read, or one that is written, with all that the call does to it.
#[derive(Clone)]
pub struct TouchedFile {
    /// Absolute, as written.
    pub path: PathBuf,
    /// With symlinks followed.
    pub real: PathBuf,
    /// Only the broad kinds.
    pub access: Vec<Access>,
    /// The same, with a search or a rename in the place of its broad kind.
    pub(crate) exact_access: Vec<Access>,
    /// Whether it is read in order to show all of it.
    pub(crate) is_viewed_whole: bool,
    /// Where a move takes it.
    pub(crate) destination: Option<PathBuf>,
    /// How many of the call's commands have started when it is first and last touched.
    pub(crate) steps: RangeInclusive<usize>,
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
    content: OnceCell<Option<WrittenText>>,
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

    pub fn is_written(&self) -> bool {
        self.access != [Access::Read]
    }

    /// The whole text as the call leaves it, if that can be known.
    pub fn content_text(&self, disk: &dyn Disk) -> Option<&str> {
        Some(&self.content(disk)?.text)
    }

    pub(crate) fn content(&self, disk: &dyn Disk) -> Option<&WrittenText> {
        let content = self.derived.content.get_or_init(|| {
            if self.is_done || !self.is_written() {
                return disk.read(&self.path).map(WrittenText::all_new);
            }
            let is_unread =
                disk.is_too_large(&self.path) && !self.changes.iter().any(Change::replaces_all);
            if self.is_gone() || is_unread {
                return None;
            }
            WrittenText::result_of(&self.changes, self.text_on_disk(disk), disk)
        });
        content.as_ref()
    }

    /// In bytes, as the call leaves it.
    pub(crate) fn size(&self, disk: &dyn Disk) -> Option<u64> {
        match self.changes.as_slice() {
            _ if self.is_done || !self.is_written() => disk.size(&self.path),
            [.., Change::CopyOf(source) | Change::MovedFrom(source)] => disk.size(source),
            // What is too large to read is no smaller for a change of a few lines.
            [Change::Edit { .. } | Change::Append(_) | Change::Patch(_)]
                if disk.is_too_large(&self.path) =>
            {
                disk.size(&self.path)
            }
            _ => Some(self.content(disk)?.text.len() as u64),
        }
    }

    fn is_gone(&self) -> bool {
        matches!(self.changes.last(), Some(Change::Delete)) || self.access == [Access::Delete]
    }

    /// Empty unless the file is moved.
    pub(crate) fn destination_for_rules(&self, roots: &Roots) -> String {
        self.destination.as_ref().map(|path| roots.display(path)).unwrap_or_default()
    }

    /// Itself, or the files that go or come with a directory that has at most so many entries.
    pub(crate) fn real_files(&self, most: usize, disk: &dyn Disk) -> Vec<PathBuf> {
        let listing = self.directory_to_list().map(|listed| Listing::read(listed, most, disk));
        match listing.filter(|listing| !listing.is_cut && !listing.entries.is_empty()) {
            Some(listing) => listing.file_paths().map(|path| self.real.join(path)).collect(),
            None => vec![self.real.clone()],
        }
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

    /// The added lines that are no new version of a removed one.
    pub(crate) fn introduced(&self, disk: &dyn Disk) -> Option<String> {
        let known = HashSet::<&str>::from_iter(
            self.removed(disk).unwrap_or_default().lines().map(leading_name),
        );
        let added = self.added(disk)?.split_inclusive('\n');
        Some(added.filter(|line| !known.contains(leading_name(line))).collect())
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
            _ => self.exact_access.clone(),
        };
        Self {
            path: joined(&self.path, relative),
            real,
            access: broad_kinds(&access),
            exact_access: access,
            destination: self.destination.as_ref().map(|folder| joined(folder, relative)),
            is_viewed_whole: false,
            steps: self.steps.clone(),
            extent: Extent::File,
            changes: Rc::clone(&self.changes),
            is_done: self.is_done,
            is_inside: true,
            has_range: false,
            derived: Rc::default(),
        }
    }
}

/// What a line of a list of dependencies, or of settings, is about.
fn leading_name(line: &str) -> &str {
    let words = line.split(|c: char| c.is_whitespace() || "\"'=:<>~!,[(".contains(c));
    let mut names = words.filter(|word| !matches!(*word, "" | "-" | "require" | "gem"));
    names.next().unwrap_or_default()
}

/// Unlike `Path::join`, this leaves no slash at the end when `relative` is empty.
pub(crate) fn joined(directory: &Path, relative: &Path) -> PathBuf {
    directory.components().chain(relative.components()).collect()
}

pub(crate) fn broad_kinds(exact: &[Access]) -> Vec<Access> {
    let mut kinds = Vec::from_iter(exact.iter().map(|access| access.broad()));
    kinds.sort();
    kinds.dedup();
    kinds
}
