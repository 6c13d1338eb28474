//! The file system, as far as rules need it.

use std::path::{Path, PathBuf};

use crate::normalize_path;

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

    /// Of a regular file, in bytes.
    fn size(&self, path: &Path) -> Option<u64> {
        Some(self.read(path)?.len() as u64)
    }

    /// Changes with a file's content, and is 0 if there is no file.
    fn digest(&self, path: &Path) -> u64 {
        self.read(path).map_or(0, |text| xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
    }

    /// As `digest`, but it may also change when the file is only touched, and so can be quicker.
    fn stamp(&self, path: &Path) -> u64 {
        self.digest(path)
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

/// Has no files.
pub(crate) struct EmptyDisk;

impl Disk for EmptyDisk {
    fn find(&self, _: &Path) -> FileKind {
        FileKind::Nothing
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        normalize_path(Path::new("/"), path)
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn list(&self, _: &Path, _: usize) -> Vec<(String, FileKind)> {
        Vec::new()
    }
}
