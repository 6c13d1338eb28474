//! The file system, as far as rules need it.

use std::path::{Path, PathBuf};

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
