//! Reads that cannot block, and writes that leave the old file or the new.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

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
        .make_in(dir, |draft| fill(draft, bytes, &target, new_mode))?;
    draft.persist(&target)?;
    Ok(())
}

/// Writes a new file that is to take the place of `target`, with its mode and owner if it exists.
pub fn create(path: &Path, bytes: &[u8], target: &Path, new_mode: u32) -> io::Result<()> {
    fault_point()?;
    fill(path, bytes, target, new_mode)
}

fn fill(path: &Path, bytes: &[u8], target: &Path, new_mode: u32) -> io::Result<()> {
    let existing = fs::metadata(target).ok();
    let mode = existing.as_ref().map_or(new_mode, |metadata| metadata.mode() & 0o777);
    let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    let written = file.write_all(bytes).and_then(|()| {
        if let Some(metadata) = existing {
            // Only root can give a file away, and only root would otherwise take one.
            std::os::unix::fs::fchown(&file, Some(metadata.uid()), Some(metadata.gid())).ok();
            file.set_permissions(metadata.permissions())?;
        }
        file.sync_all()
    });
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

/// A rename that a power cut cannot put after later ones.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fault_point()?;
    fs::rename(from, to)?;
    // Some file systems cannot sync a directory.
    to.parent().into_iter().try_for_each(|dir| File::open(dir)?.sync_all()).ok();
    Ok(())
}

/// Whether the file also goes by another name, from which a rename over it would part it.
pub fn has_hard_links(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

/// Whether two paths lead to one file, by links of either kind.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let inode = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    real_path(one) == real_path(other) || (inode(one).is_some() && inode(one) == inode(other))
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
    let Some(fault) =
        cfg!(debug_assertions).then(|| std::env::var("STYLE_TEST_FAULT").ok()).flatten()
    else {
        return Ok(());
    };
    match fault.strip_suffix(&format!(":{}", PASSED.fetch_add(1, Ordering::Relaxed) + 1)) {
        Some("kill") => std::process::exit(137),
        Some("full") => Err(io::Error::from_raw_os_error(libc::ENOSPC)),
        _ => Ok(()),
    }
}

/// Under `ulimit -f`, a write must fail, not kill us before we have answered or cleaned up.
#[expect(unsafe_code, reason = "the standard library cannot handle signals")]
pub fn survive_size_limits() {
    // Unlike ignoring the signal, a handler is not inherited by the commands that we start.
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as extern "C" fn(_) as libc::sighandler_t) };
}

/// Writes a file of ours, which only this user can read, unless it already has these bytes.
pub fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if read_if_present(path).is_ok_and(|current| current.as_deref() == Some(bytes)) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_private_dir)?;
    replace(path, bytes, 0o600)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// An absolute path with its symlinks followed, even one whose target does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    fn follow(mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                other => {
                    real.push(other);
                    if let Some(target) = fs::read_link(&real).ok().filter(|_| *links_left > 0) {
                        *links_left -= 1;
                        real.pop();
                        real = follow(real, &target, links_left);
                    }
                }
            }
        }
        real
    }
    follow(PathBuf::new(), &std::path::absolute(path).unwrap_or(path.into()), &mut 40)
}
