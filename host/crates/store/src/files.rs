//! Names, opens and lists the home's files, which only this user may read.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use style_sys::disk;

pub(crate) fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// The directory is nearly always there, so it is made only after a first try has failed.
pub(crate) fn open_making_dir(path: &Path, options: &OpenOptions) -> io::Result<File> {
    options.open(path).or_else(|_| {
        create_parent(path)?;
        options.open(path)
    })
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
