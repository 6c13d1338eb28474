//! The file system as rules see it.

use std::fs;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use style_engine::{Disk, FileKind};
use style_sys::disk::{open_regular, real_path};
use xxhash_rust::xxh3::xxh3_64;

const MAX_RULE_READ_BYTES: u64 = 8 << 20;
/// A larger file goes by its size and time.
const MAX_DIGESTED_BYTES: u64 = 1 << 20;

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
        open_regular(path).ok()?.take(MAX_RULE_READ_BYTES + 1).read_to_end(&mut bytes).ok()?;
        if bytes.len() as u64 > MAX_RULE_READ_BYTES {
            return None;
        }
        Some(String::from_utf8_lossy(&bytes).into())
    }

    fn is_too_large(&self, path: &Path) -> bool {
        matches!(fs::metadata(path), Ok(file) if file.is_file() && file.len() > MAX_RULE_READ_BYTES)
    }

    fn size(&self, path: &Path) -> Option<u64> {
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len())
    }

    fn digest(&self, path: &Path) -> u64 {
        if self.size(path).is_some_and(|size| size <= MAX_DIGESTED_BYTES)
            && let Ok(bytes) = fs::read(path)
        {
            return xxh3_64(&bytes);
        }
        self.stamp(path)
    }

    fn stamp(&self, path: &Path) -> u64 {
        let Ok(file) = fs::symlink_metadata(path) else { return 0 };
        xxh3_64(
            [file.size().cast_signed(), file.mtime(), file.mtime_nsec()]
                .map(i64::to_le_bytes)
                .as_flattened(),
        )
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let Ok(entries) = fs::read_dir(directory) else { return Vec::new() };
        let mut listing = Vec::new();
        for entry in entries.flatten().take(most) {
            let kind = match entry.file_type() {
                Ok(file_type) if file_type.is_dir() => FileKind::Directory,
                _ => FileKind::File,
            };
            listing.push((entry.file_name().to_string_lossy().into_owned(), kind));
        }
        listing.sort();
        listing
    }
}
