//! All that is below a directory, listed once for all rules.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Disk, FileKind, MAX_WALK, Names};

#[derive(Default)]
pub(super) struct Folders {
    listed: RefCell<HashMap<PathBuf, Rc<Folder>>>,
    entries: Cell<usize>,
}

/// Each directory is followed by what is in it.
#[derive(Default)]
pub(super) struct Folder {
    pub names: Names,
    pub entries: Vec<Entry>,
    /// There is more than was listed.
    pub is_cut: bool,
}

pub(super) struct Entry {
    pub parent: Option<usize>,
    /// The position of the first entry that is neither this one nor in it.
    pub end: usize,
    pub is_directory: bool,
}

impl Folders {
    pub(super) fn if_listed(&self, directory: &Path) -> Option<Rc<Folder>> {
        self.listed.borrow().get(directory).cloned()
    }

    pub(super) fn get(&self, directory: &Path, disk: &dyn Disk) -> Rc<Folder> {
        let mut listed = self.listed.borrow_mut();
        let folder = listed.entry(directory.into()).or_insert_with(|| {
            let folder = Folder::list(directory, MAX_WALK - self.entries.get(), disk);
            self.entries.update(|count| count + folder.entries.len());
            Rc::new(folder)
        });
        Rc::clone(folder)
    }
}

impl Folder {
    /// Up to `most` entries.
    pub(super) fn list(top: &Path, most: usize, disk: &dyn Disk) -> Self {
        let mut folder = Self::default();
        let mut directory = top.to_owned();
        let mut open = vec![(None::<usize>, disk.list(top, most + 1).into_iter())];
        while let Some((parent, rest)) = open.last_mut() {
            let at = folder.entries.len();
            let next = rest.next();
            folder.is_cut |= next.is_some() && at == most;
            let Some((name, found)) = next.filter(|_| at < most) else {
                if let Some(parent) = *parent {
                    folder.entries[parent].end = at;
                }
                directory.pop();
                open.pop();
                continue;
            };
            let is_directory = found == FileKind::Directory;
            folder.names.push(&name);
            folder.entries.push(Entry { parent: *parent, end: at + 1, is_directory });
            if is_directory {
                directory.push(name);
                open.push((Some(at), disk.list(&directory, most - at).into_iter()));
            }
        }
        folder
    }

    /// The directories around an entry, innermost first.
    pub(super) fn parents(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.entries[at].parent, |inner| self.entries[*inner].parent)
    }

    /// From the top.
    pub(super) fn path(&self, at: usize) -> PathBuf {
        let steps = Vec::from_iter([at].into_iter().chain(self.parents(at)));
        steps.into_iter().rev().map(|step| self.names.get(step)).collect()
    }
}
