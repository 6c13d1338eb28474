//! The files of a made-up session, which are all that its rules can see.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_engine::{Disk, FileKind, normalize_path};

/// Texts by absolute path. A directory exists where a file is below it. Clones share the files.
#[derive(Clone, Default)]
pub(super) struct Files(Rc<RefCell<BTreeMap<PathBuf, String>>>);

impl Files {
    pub(super) fn put(&self, path: PathBuf, text: String) {
        self.0.borrow_mut().insert(path, text);
    }
}

impl Disk for Files {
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

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let directory = self.real_path(directory);
        let child_towards = |file: &PathBuf| {
            let mut steps = file.strip_prefix(&directory).ok()?.iter();
            let name = steps.next()?.to_string_lossy().into_owned();
            Some((name, if steps.next().is_some() { FileKind::Directory } else { FileKind::File }))
        };
        let children: BTreeSet<_> = self.0.borrow().keys().filter_map(child_towards).collect();
        children.into_iter().take(most).collect()
    }
}

/// An edit as it would be made by whole lines, which is all that some harnesses' tools can do.
pub(super) struct LineEdit {
    pub old: String,
    pub new: String,
    /// The whole file afterwards.
    pub result: String,
}

impl LineEdit {
    /// Where the file does not hold `old`, the new text is added at its end.
    pub(super) fn new(file: &str, old: &str, new: &str) -> Self {
        let Some(at) = file.find(old).filter(|_| !old.is_empty()) else {
            let gap = if file.is_empty() || file.ends_with('\n') { "" } else { "\n" };
            return Self { old: old.into(), new: new.into(), result: format!("{file}{gap}{new}") };
        };
        let (before, after) = (&file[..at], &file[at + old.len()..]);
        let start = before.rsplit('\n').next().unwrap_or_default();
        let end =
            if old.ends_with('\n') { "" } else { after.split('\n').next().unwrap_or_default() };
        Self {
            old: format!("{start}{old}{end}"),
            new: format!("{start}{new}{end}"),
            result: format!("{before}{new}{after}"),
        }
    }
}
