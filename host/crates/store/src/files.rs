//! Names, opens and lists the home's files, which only this user may read.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

use style_sys::disk;

/// Room for nearly any project's or session's file.
const USUAL_BYTES: usize = 4096;

pub(crate) fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// The directory is nearly always there, so it is made only after a first try has failed.
pub(crate) fn open_making_dir(path: &Path, options: &OpenOptions) -> io::Result<File> {
    if let Ok(file) = options.open(path) {
        return Ok(file);
    }
    create_parent(path)?;
    options.open(path)
}

/// Appends up to `limit` bytes. Unlike `read_to_end` on a file, it does not first ask the system
/// for the file's size and position.
pub(crate) fn read_small(file: &File, limit: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    bytes.reserve(USUAL_BYTES);
    file.take(limit).read_to_end(bytes)
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    std::fs::metadata(path).ok()?.modified().ok()
}

pub(crate) fn create_parent(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(dir) => disk::create_private_dir(dir),
        None => Ok(()),
    }
}

/// A file name for a key that could be any text.
pub(crate) fn name_for(key: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(key))
}

/// What a directory holds, as far as it can be listed.
pub(crate) fn entries_in(dir: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    std::fs::read_dir(dir).into_iter().flatten().flatten()
}
