//! The home's `state` directory as a whole: keeps it bounded in age and size, empties it on request,
//! and tells whether hooks can write there.

use std::cmp::Reverse;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use crate::files::{self, entries_in};
use crate::markers::{self, Marker};
use crate::{Home, Installation, log, refusals, sessions};

/// What the hook has seen of projects' files.
pub const CHECKOUTS: &str = "checkouts";
const COMPILED: &str = "compiled";
/// Everything that a hook writes, but for the log. It can make all of it again.
const DISPOSABLE: [&str; 6] =
    [sessions::DIR, markers::DIR, markers::SESSIONS_DIR, CHECKOUTS, COMPILED, refusals::PASSES_DIR];

const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
/// For each directory.
const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 64 << 20;
const EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);

/// For the hook, as a user may not run a command for months.
pub fn expire_if_due(home: &Home, is_in_use: fn(&str) -> bool) {
    let marker = Marker::last_expiry(&home.state_dir());
    if let Some(last) = marker.time()
        && let Ok(age) = last.elapsed()
        && age < EXPIRY_INTERVAL
    {
        return;
    }
    if marker.renew().is_ok() {
        expire(home, is_in_use);
    }
}

/// Removes what has been unused for a month, and the oldest of the rest where there is too much.
/// A file whose name `is_in_use` stays, however old it is.
pub fn expire(home: &Home, is_in_use: fn(&str) -> bool) {
    expire_checkouts(home);
    let state_dir = home.state_dir();
    for dir in DISPOSABLE {
        expire_files(&state_dir.join(dir), is_in_use);
    }
    refusals::expire(home, false);
    log::expire(&state_dir);
}

fn expire_files(dir: &Path, is_in_use: fn(&str) -> bool) {
    let mut total_bytes = 0;
    for (position, file) in newest_first(dir, is_in_use).iter().enumerate() {
        total_bytes += file.bytes;
        if is_old(file.modified) || position >= MAX_FILES || total_bytes > MAX_BYTES {
            tracing::debug!(path = %file.path.display(), "removing expired state");
            fs::remove_file(&file.path).ok();
        }
    }
}

struct StateFile {
    path: PathBuf,
    modified: SystemTime,
    bytes: u64,
}

fn newest_first(dir: &Path, is_in_use: fn(&str) -> bool) -> Vec<StateFile> {
    let mut files = Vec::new();
    for entry in entries_in(dir) {
        if !is_in_use(&entry.file_name().to_string_lossy())
            && let Ok(metadata) = entry.metadata()
            && let Ok(modified) = metadata.modified()
        {
            files.push(StateFile { path: entry.path(), modified, bytes: metadata.len() });
        }
    }
    files.sort_by_key(|file| Reverse(file.modified));
    files
}

fn is_old(time: SystemTime) -> bool {
    time.elapsed().unwrap_or_default() > MAX_AGE
}

/// A checkout that is gone may have moved, or be on a disk that is not mounted. So it loses only its
/// indexes at first, and what the user approved in it stays if the project has no other checkout.
fn expire_checkouts(home: &Home) {
    for scope in home.projects() {
        let (present, gone): (Vec<_>, Vec<_>) = Installation::all_of(home, &scope)
            .into_iter()
            .partition(|checkout| checkout.root().is_dir());
        let has_approved_checkout = present.iter().any(|checkout| checkout.record.is_approved);
        for checkout in gone {
            let dir = checkout.place.dir(home);
            remove_indexes(&dir);
            if let Some(modified) = files::modified(&dir)
                && is_old(modified)
                && (has_approved_checkout || !checkout.record.is_approved)
            {
                tracing::debug!(dir = %dir.display(), "forgetting a checkout that is gone");
                fs::remove_dir_all(&dir).ok();
                // These go only if they are empty.
                dir.ancestors().skip(1).take(2).try_for_each(fs::remove_dir).ok();
            }
        }
    }
}

fn remove_indexes(dir: &Path) {
    for path in entries_in(dir).map(|entry| entry.path()) {
        if path.extension() == Some("index".as_ref()) {
            fs::remove_file(path).ok();
        }
    }
}

/// Removes all that is disposable, and any file that stands where a directory should.
pub fn reset(state_dir: &Path) -> io::Result<()> {
    if state_dir.is_file() {
        return fs::remove_file(state_dir);
    }
    for name in [markers::LASTING_DIR].into_iter().chain(DISPOSABLE) {
        let path = state_dir.join(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
            Ok(_) => fs::remove_file(path)?,
            Err(_) => {}
        }
    }
    Ok(())
}

/// The first place that a hook could not write to, if there is one.
pub fn unwritable_path(state_dir: &Path) -> Option<PathBuf> {
    for dir in DISPOSABLE.map(|name| state_dir.join(name)) {
        if let Some(nearest) = dir.ancestors().find(|path| path.exists())
            && !is_writable_dir(nearest)
        {
            return Some(nearest.into());
        }
    }
    if state_dir.exists() && !is_writable_dir(state_dir) {
        return Some(state_dir.into());
    }
    let log = state_dir.join(log::CURRENT);
    if log.exists() && !(log.is_file() && is_writable(&log)) {
        return Some(log);
    }
    None
}

fn is_writable_dir(path: &Path) -> bool {
    path.is_dir() && is_writable(path)
}

fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Really writes, as permissions say nothing of a full disk or a quota. Nothing is left behind.
pub fn try_writing(state_dir: &Path) -> io::Result<()> {
    let nearest = state_dir.ancestors().find(|path| path.is_dir()).unwrap_or(state_dir);
    let mut file = tempfile::tempfile_in(nearest)?;
    file.write_all(&[1; 64 << 10])?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_file_goes_unless_it_is_in_use() {
        let dir = tempfile::tempdir().unwrap();
        let files = [("new", Duration::ZERO), ("old", MAX_AGE * 2), ("used", MAX_AGE * 2)];
        for (name, age) in files {
            fs::File::create(dir.path().join(name))
                .unwrap()
                .set_modified(SystemTime::now() - age)
                .unwrap();
        }
        expire_files(dir.path(), |name| name == "used");
        assert_eq!(files.map(|(name, _)| dir.path().join(name).exists()), [true, false, true]);
    }

    #[test]
    fn a_file_in_a_directorys_place_is_found_and_reset() {
        let dir = tempfile::tempdir().unwrap();
        let sessions = dir.path().join(sessions::DIR);
        fs::write(&sessions, "").unwrap();
        assert_eq!(unwritable_path(dir.path()), Some(sessions));
        reset(dir.path()).unwrap();
        assert_eq!(unwritable_path(dir.path()), None);
    }
}
