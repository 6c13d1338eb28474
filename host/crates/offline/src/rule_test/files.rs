//! The files of a made-up session, which are all that its rules can see.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_engine::{Disk, FileKind, normalize_path};

/// Texts by absolute path. A directory exists where a file is below it. Clones share the files.
#[derive(Clone, Default)]
pub(super) struct MemoryDisk(Rc<RefCell<BTreeMap<PathBuf, String>>>);

impl MemoryDisk {
    pub(super) fn write(&self, path: PathBuf, text: String) {
        self.0.borrow_mut().insert(path, text);
    }

    /// A file, or a directory with all that is in it.
    pub(super) fn remove(&self, path: &Path) {
        self.0.borrow_mut().retain(|file, _| !file.starts_with(path));
    }
}

impl Disk for MemoryDisk {
    fn find(&self, path: &Path) -> FileKind {
        let path = self.real_path(path);
        match self.0.borrow().keys().find(|file| file.starts_with(&path)) {
            Some(file) if *file == path => FileKind::File,
            Some(_) => FileKind::Directory,
            None => FileKind::Nothing,
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        normalize_path(Path::new("/"), path)
    }

    fn read(&self, path: &Path) -> Option<String> {
        self.0.borrow().get(&self.real_path(path)).cloned()
    }

    fn list(&self, directory: &Path, limit: usize) -> Vec<(String, FileKind)> {
        let directory = self.real_path(directory);
        let children: BTreeSet<_> =
            self.0.borrow().keys().filter_map(|file| child_towards(&directory, file)).collect();
        children.into_iter().take(limit).collect()
    }
}

/// The entry of `directory` that is the file, or that has the file below it.
fn child_towards(directory: &Path, file: &Path) -> Option<(String, FileKind)> {
    let mut names = file.strip_prefix(directory).ok()?.iter();
    let name = names.next()?.to_string_lossy().into_owned();
    let kind = if names.next().is_some() { FileKind::Directory } else { FileKind::File };
    Some((name, kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_exists_where_a_file_is_below_it() {
        let disk = MemoryDisk::default();
        for path in ["/p/a/x", "/p/a/y", "/p/b"] {
            disk.write(path.into(), String::new());
        }
        assert!(disk.find(Path::new("/p/a")) == FileKind::Directory);
        assert!(disk.find(Path::new("/p/a/../b")) == FileKind::File);
        assert!(disk.find(Path::new("/p/c")) == FileKind::Nothing);
        let children = [("a".to_owned(), FileKind::Directory), ("b".to_owned(), FileKind::File)];
        assert!(disk.list(Path::new("/p"), 9) == children);
    }
}
