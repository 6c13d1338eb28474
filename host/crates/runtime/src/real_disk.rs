//! The file system as rules see it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use style_engine::{Disk, FileKind};
use style_sys::disk::{open_regular, real_path};

const MAX_RULE_READ_BYTES: u64 = 8 << 20;

pub struct RealDisk;

impl Disk for RealDisk {
    fn find(&self, path: &Path) -> FileKind {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => FileKind::Directory,
            Ok(_) => FileKind::File,
            Err(_) => FileKind::Nothing,
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        real_path(path)
    }

    fn read(&self, path: &Path) -> Option<String> {
        let mut bytes = Vec::new();
        let size =
            open_regular(path).ok()?.take(MAX_RULE_READ_BYTES + 1).read_to_end(&mut bytes).ok()?;
        (size as u64 <= MAX_RULE_READ_BYTES).then(|| String::from_utf8_lossy(&bytes).into())
    }

    fn is_too_large(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > MAX_RULE_READ_BYTES)
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let entries = fs::read_dir(directory).into_iter().flatten().flatten().take(most);
        let described = entries.map(|entry| {
            let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let found = if is_directory { FileKind::Directory } else { FileKind::File };
            (entry.file_name().to_string_lossy().into_owned(), found)
        });
        let mut names: Vec<_> = described.collect();
        names.sort();
        names
    }
}
