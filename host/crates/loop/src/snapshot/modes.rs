//! The permissions of a snapshot's files and folders.
//!
//! A git tree knows only 644 and 755. So a snapshot is a commit, whose message lists the others.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Repository, Result, SnapshotError, SnapshotId};

/// By their paths from the project's root. A link has none.
pub(super) type Modes = BTreeMap<PathBuf, Mode>;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mode {
    pub is_dir: bool,
    pub bits: u32,
}

impl Mode {
    pub(super) fn at(path: &Path) -> Option<Self> {
        let found =
            fs::symlink_metadata(path).ok().filter(|found| found.is_file() || found.is_dir())?;
        Some(Self { is_dir: found.is_dir(), bits: found.permissions().mode() & 0o7777 })
    }

    /// Leaves alone what is of another kind, and so never follows a link.
    pub(super) fn apply_to(self, path: &Path) -> Result<()> {
        let Some(now) = Self::at(path) else { return Ok(()) };
        if now == self || now.is_dir != self.is_dir {
            return Ok(());
        }
        fs::set_permissions(path, fs::Permissions::from_mode(self.bits))
            .map_err(|source| SnapshotError::SetPermissions { path: path.into(), source })
    }

    fn is_implied(self) -> bool {
        self.bits == 0o755 || (self.bits == 0o644 && !self.is_dir)
    }
}

/// Of these files under `top`, and of the folders that lead to them.
pub(super) fn read<'a>(top: &Path, files: impl IntoIterator<Item = &'a PathBuf>) -> Modes {
    let mut modes = Modes::new();
    for file in files {
        for path in file.ancestors().filter(|path| !path.as_os_str().is_empty()) {
            if modes.contains_key(path) {
                break;
            }
            modes.extend(Mode::at(&top.join(path)).map(|mode| (path.into(), mode)));
        }
    }
    modes
}

fn escaped(path: &Path) -> String {
    path.as_os_str().as_bytes().escape_ascii().to_string()
}

impl Repository {
    /// Makes a snapshot of what `index` holds. The same files always give the same id.
    pub(super) fn commit(&self, index: &Path, modes: &Modes) -> Result<SnapshotId> {
        let tree = SnapshotId::from_output(&self.run_on(index, &["write-tree"], b"")?);
        let nobody = "style <style> 0 +0000";
        let mut commit = format!("tree {tree}\nauthor {nobody}\ncommitter {nobody}\n\n");
        for (path, mode) in modes.iter().filter(|(_, mode)| !mode.is_implied()) {
            commit += &format!("{:o} {}\n", mode.bits, escaped(path));
        }
        let store = ["hash-object", "-w", "-t", "commit", "--stdin"];
        Ok(SnapshotId::from_output(&self.run(&store, commit.as_bytes())?))
    }

    pub(super) fn modes_in(&self, snapshot: &SnapshotId) -> Result<Modes> {
        let commit = self.run(&["cat-file", "commit", &snapshot.0], b"")?;
        let commit = String::from_utf8_lossy(&commit);
        let mut listed = HashMap::new();
        for line in commit.lines().skip_while(|line| !line.is_empty()) {
            if let Some((bits, path)) = line.split_once(' ') {
                listed.insert(path, u32::from_str_radix(bits, 8)?);
            }
        }
        let mut modes = Modes::new();
        let entries = self.run(&["ls-tree", "-r", "-t", "-z", &snapshot.0], b"")?;
        for (kind, path) in entries_in(&entries) {
            let (is_dir, implied) = match kind {
                b"040000" => (true, 0o755),
                b"100755" => (false, 0o755),
                b"100644" => (false, 0o644),
                _ => continue,
            };
            let bits = listed.get(escaped(path).as_str()).copied().unwrap_or(implied);
            modes.insert(path.into(), Mode { is_dir, bits });
        }
        Ok(modes)
    }
}

/// Git's mode and the path, from a listing of a tree or an index.
pub(super) fn entries_in(listing: &[u8]) -> impl Iterator<Item = (&[u8], &Path)> {
    listing.split(|byte| *byte == 0).filter_map(|entry| {
        let tab = memchr::memchr(b'\t', entry)?;
        Some((entry.get(..6)?, Path::new(OsStr::from_bytes(&entry[tab + 1..]))))
    })
}
