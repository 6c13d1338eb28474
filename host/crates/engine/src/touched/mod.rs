//! The files that a call touches, whether by a file tool, a patch or a command.
//!
//! `collect_files` fills these types with what the call names. `file_search` then finds the files
//! that one rule is about.

mod change;
mod deletion_filter;
mod exposed;
mod file;
mod history;
mod listing;
mod name_list;
mod path_index;
mod written_text;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

pub(crate) use change::Change;
pub(crate) use deletion_filter::DeletionFilter;
pub(crate) use exposed::{ExposedFiles, Outcome};
pub use file::{Access, TouchedFile};
pub(crate) use file::{Extent, broad_kinds, joined};
pub(crate) use history::FileBefore;
pub(crate) use listing::Listing;
use listing::Listings;
pub(crate) use name_list::NameList;
pub(crate) use path_index::PathIndex;
pub(crate) use written_text::WrittenText;

use crate::{Disk, IncompleteCall};

/// How many directory entries one call's globs may lead us through, and as many its directories.
pub(crate) const MAX_WALK: usize = 2_000_000;
/// How many files one call may name, itself or by globs.
pub(crate) const MAX_FILES: usize = 200_000;

#[derive(Default)]
pub struct TouchedFiles {
    pub files: Vec<TouchedFile>,
    /// Directories in which the files that `find` selects are deleted or changed.
    pub(crate) searched_by_find: Vec<TouchedFile>,
    pub has_patch: bool,
    /// Why there may be more.
    pub incomplete: Option<IncompleteCall>,
    /// This and `listings` are made for the first rule that needs them, and shared by the rest.
    pub(crate) index: OnceCell<PathIndex>,
    pub(crate) listings: Listings,
}

/// What goes with a call's directories, or comes with them.
#[derive(Default)]
pub(crate) struct DirectoryContents {
    pub files: Vec<PathBuf>,
    /// The directories that were not listed in full.
    pub too_large: Vec<PathBuf>,
}

impl TouchedFiles {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.searched_by_find.is_empty()
    }

    pub(crate) fn hit_a_limit(&self) -> bool {
        self.incomplete.as_ref().is_some_and(|reason| reason.is_limit)
    }

    /// Lists up to `most` entries of each directory.
    pub(crate) fn directory_contents(&self, most: usize, disk: &dyn Disk) -> DirectoryContents {
        let mut contents = DirectoryContents::default();
        for directory in self.files.iter().chain(&self.searched_by_find) {
            let Some(listed) = directory.directory_to_list() else { continue };
            let listing = match directory.extent {
                Extent::Filtered(_) => self.listings.get(listed, disk),
                _ => Rc::new(Listing::read(listed, most, disk)),
            };
            if listing.is_cut {
                contents.too_large.push(directory.path.clone());
                continue;
            }
            let affected = listing.file_paths().filter(|path| directory.affects(path));
            contents.files.extend(affected.map(|path| directory.path.join(path)));
        }
        contents
    }
}
