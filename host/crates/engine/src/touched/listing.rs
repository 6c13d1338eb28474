//! All that is below a directory, listed once for all rules.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::MAX_WALK;
use super::name_list::NameList;
use crate::{Disk, FileKind};

#[derive(Default)]
pub(crate) struct Listings {
    by_directory: RefCell<HashMap<PathBuf, Rc<Listing>>>,
    total_entries: Cell<usize>,
}

impl Listings {
    pub(crate) fn cached(&self, directory: &Path) -> Option<Rc<Listing>> {
        self.by_directory.borrow().get(directory).cloned()
    }

    pub(crate) fn get(&self, directory: &Path, disk: &dyn Disk) -> Rc<Listing> {
        if let Some(listing) = self.cached(directory) {
            return listing;
        }
        let listing = Rc::new(Listing::read(directory, MAX_WALK - self.total_entries.get(), disk));
        self.total_entries.update(|total| total + listing.entries.len());
        self.by_directory.borrow_mut().insert(directory.into(), Rc::clone(&listing));
        listing
    }
}

/// Each directory is followed by what is in it.
#[derive(Default)]
pub(crate) struct Listing {
    pub names: NameList,
    pub entries: Vec<ListedEntry>,
    /// There is more than was listed.
    pub is_cut: bool,
}

pub(crate) struct ListedEntry {
    parent: Option<usize>,
    /// The position of the first entry that is neither this one nor in it.
    pub end: usize,
    pub is_directory: bool,
}

impl Listing {
    /// Up to `most` entries.
    pub(crate) fn read(top: &Path, most: usize, disk: &dyn Disk) -> Self {
        let mut listing = Self::default();
        let mut directory = top.to_owned();
        // Each open directory's position, and the names in it that are still to come.
        let mut open = vec![(None::<usize>, disk.list(top, most + 1).into_iter())];
        while let Some((parent, rest)) = open.last_mut() {
            let at = listing.entries.len();
            match rest.next() {
                Some((name, kind)) if at < most => {
                    let is_directory = kind == FileKind::Directory;
                    listing.names.push(&name);
                    listing.entries.push(ListedEntry {
                        parent: *parent,
                        end: at + 1,
                        is_directory,
                    });
                    if is_directory {
                        directory.push(name);
                        open.push((Some(at), disk.list(&directory, most - at).into_iter()));
                    }
                }
                left_over => {
                    listing.is_cut |= left_over.is_some();
                    if let Some(parent) = *parent {
                        listing.entries[parent].end = at;
                    }
                    directory.pop();
                    open.pop();
                }
            }
        }
        listing
    }

    /// The directories around an entry, innermost first.
    pub(crate) fn parents(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.entries[at].parent, |inner| self.entries[*inner].parent)
    }

    /// From the top.
    pub(crate) fn path(&self, at: usize) -> PathBuf {
        let steps = Vec::from_iter([at].into_iter().chain(self.parents(at)));
        steps.into_iter().rev().map(|step| self.names.get(step)).collect()
    }

    pub(crate) fn file_paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = (0..self.entries.len()).filter(|at| !self.entries[*at].is_directory);
        files.map(|at| self.path(at))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::RecordedInputs;

    #[test]
    fn a_listing_goes_depth_first_and_says_when_it_is_cut() {
        let tree = json!({"directories": {"/t": ["a/", "z"], "/t/a": ["b", "c"]}});
        let disk: RecordedInputs = serde_json::from_value(tree).unwrap();
        for (most, files, is_cut) in
            [(4, &["a/b", "a/c", "z"][..], false), (3, &["a/b", "a/c"], true), (2, &["a/b"], true)]
        {
            let listing = Listing::read(Path::new("/t"), most, &disk);
            assert!(listing.file_paths().eq(files.iter().map(PathBuf::from)), "{most}");
            assert_eq!((listing.is_cut, listing.entries[0].end), (is_cut, most.min(3)));
        }
    }
}
