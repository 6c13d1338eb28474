//! Reads that cannot block, and writes that leave the old file or the new.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

/// As many as Linux follows.
const MAX_SYMLINKS: u32 = 40;

/// The file's bytes, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match open_regular(path).and_then(|mut file| file.read_to_end(&mut bytes)) {
        Ok(_) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Opens a file that cannot block a read, as a FIFO or a terminal would.
pub fn open_regular(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    // It may have been swapped since.
    File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)
}

/// Replaces a file's content in one step. A symlink is followed, and the mode and owner are kept;
/// `new_mode` is for a file that does not exist yet.
pub fn replace(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let target = real_path(path);
    let dir = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let draft = tempfile::Builder::new()
        .prefix(".style-")
        .make_in(dir, |draft| write_draft(draft, bytes, &target, new_mode))?;
    draft.persist(&target)?;
    tracing::debug!(path = %target.display(), bytes = bytes.len(), "replaced a file");
    Ok(())
}

/// Writes a new file that is to take the place of `target`, with its mode and owner if it exists.
pub fn create(path: &Path, bytes: &[u8], target: &Path, new_mode: u32) -> io::Result<()> {
    fault_point()?;
    write_draft(path, bytes, target, new_mode)
}

fn write_draft(path: &Path, bytes: &[u8], target: &Path, new_mode: u32) -> io::Result<()> {
    let existing = fs::metadata(target).ok();
    let mode = match &existing {
        Some(metadata) => metadata.mode() & 0o777,
        None => new_mode,
    };
    let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    let written = write_synced(&mut file, bytes, existing);
    if written.is_err() {
        fs::remove_file(path).ok();
    }
    written
}

fn write_synced(file: &mut File, bytes: &[u8], replaced: Option<Metadata>) -> io::Result<()> {
    file.write_all(bytes)?;
    if let Some(replaced) = replaced {
        // Only root can give a file away, and only root would otherwise take one.
        std::os::unix::fs::fchown(&*file, Some(replaced.uid()), Some(replaced.gid())).ok();
        file.set_permissions(replaced.permissions())?;
    }
    file.sync_all()
}

/// A rename that a power cut cannot put after later ones.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fault_point()?;
    fs::rename(from, to)?;
    tracing::debug!(path = %to.display(), "renamed a file into place");
    if let Some(parent) = to.parent()
        && let Ok(dir) = File::open(parent)
    {
        // Some file systems cannot sync a directory.
        dir.sync_all().ok();
    }
    Ok(())
}

/// Whether the file also goes by another name, from which a rename over it would part it.
pub fn has_hard_links(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

/// Whether two paths lead to one file, by links of either kind.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    if real_path(first) == real_path(second) {
        return true;
    }
    let (Ok(first), Ok(second)) = (fs::metadata(first), fs::metadata(second)) else {
        return false;
    };
    first.dev() == second.dev() && first.ino() == second.ino()
}

/// Gives a text file new content under all its names. It first grows by blank lines, and shrinks
/// by them last, so a full disk or a kill leaves the old text or the new.
pub fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fault_point()?;
    let file = File::options().write(true).open(path)?;
    let old_size = file.metadata()?.len();
    let mut padded = bytes.to_owned();
    padded.resize(bytes.len().max(old_size as usize), b'\n');
    let growth = vec![b'\n'; padded.len() - old_size as usize];
    if let Err(error) = file.write_all_at(&growth, old_size) {
        file.set_len(old_size).ok();
        return Err(error);
    }
    file.write_all_at(&padded, 0)?;
    file.set_len(bytes.len() as u64)?;
    tracing::debug!(path = %path.display(), bytes = bytes.len(), "overwrote a file in place");
    file.sync_all()
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    fault_point()?;
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// The directories that must be made for this file, deepest first.
pub fn missing_dirs(file: &Path) -> impl Iterator<Item = PathBuf> {
    file.ancestors().skip(1).take_while(|dir| !dir.exists()).map(PathBuf::from)
}

/// Where a debug build can be made to fail: `STYLE_TEST_FAULT=kill:N` ends the process at the
/// Nth write of a change, and `full:N` finds the disk full there.
pub fn fault_point() -> io::Result<()> {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    let Ok(fault) = std::env::var("STYLE_TEST_FAULT") else {
        return Ok(());
    };
    match fault.strip_suffix(&format!(":{}", PASSED.fetch_add(1, Ordering::Relaxed) + 1)) {
        Some("kill") => std::process::exit(137),
        Some("full") => Err(io::Error::from_raw_os_error(libc::ENOSPC)),
        _ => Ok(()),
    }
}

/// Writes a file of ours, which only this user can read, unless it already has these bytes.
pub fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Ok(Some(current)) = read_if_present(path)
        && current == bytes
    {
        return Ok(());
    }
    if let Some(dir) = path.parent() {
        create_private_dir(dir)?;
    }
    replace(path, bytes, 0o600)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// An absolute path with its symlinks followed, even one whose target does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let mut links_left = MAX_SYMLINKS;
    follow_links(PathBuf::new(), &absolute, &mut links_left)
}

/// Appends `path` to `real`, which has no symlinks in it.
fn follow_links(mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                real.pop();
            }
            name => {
                real.push(name);
                if *links_left > 0
                    && let Ok(target) = fs::read_link(&real)
                {
                    *links_left -= 1;
                    real.pop();
                    real = follow_links(real, &target, links_left);
                }
            }
        }
    }
    real
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_real_path_follows_links_that_dangle_and_ends_on_a_loop() {
        let temp = tempfile::tempdir().unwrap();
        let dir = temp.path().canonicalize().unwrap();
        symlink("absent/deep", dir.join("dangling")).unwrap();
        symlink("loop", dir.join("loop")).unwrap();
        for (path, real) in [
            ("dangling/file", "absent/deep/file"),
            ("dangling/../file", "absent/file"),
            ("./a/../b", "b"),
            ("loop", "loop"),
        ] {
            assert_eq!(real_path(&dir.join(path)), dir.join(real), "{path}");
        }
    }

    #[test]
    fn replacing_keeps_a_symlink_and_the_mode() {
        let dir = tempfile::tempdir().unwrap();
        let (file, link) = (dir.path().join("file"), dir.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        replace(&link, b"new", 0o600).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o640);
    }

    #[test]
    fn overwriting_reaches_every_name_of_a_file() {
        let dir = tempfile::tempdir().unwrap();
        let (file, link) = (dir.path().join("file"), dir.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::hard_link(&file, &link).unwrap();
        assert!(has_hard_links(&file) && is_same_file(&file, &link));
        for text in ["longer", "x"] {
            overwrite(&file, text.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&link).unwrap(), text);
        }
    }

    #[test]
    fn only_a_missing_file_counts_as_absent() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(read_if_present(&dir.path().join("absent")).unwrap(), None);
        assert!(read_if_present(dir.path()).is_err());
    }
}
