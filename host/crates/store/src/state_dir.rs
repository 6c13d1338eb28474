//! Keeps what hooks write bounded in age and size, and empties the state directory on request.

use std::cmp::Reverse;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use super::markers::Marker;
use super::{Home, Installation, log, markers, sessions};

/// What the hook has seen of projects' files.
pub const CHECKOUTS: &str = "checkouts";
const COMPILED: &str = "compiled";
/// Everything that a hook writes, but for the log. It can make all of it again.
const DISPOSABLE: [&str; 5] =
    [sessions::DIR, markers::DIR, markers::HEARD_DIR, CHECKOUTS, COMPILED];

const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
/// For each directory.
const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 64 << 20;
const INTERVAL: Duration = Duration::from_secs(3600);

/// For the hook, as a user may not run a command for months.
pub fn expire_if_due(home: &Home, is_in_use: fn(&str) -> bool) {
    let mark = Marker::swept(&home.state_dir());
    let is_recent = |time: SystemTime| time.elapsed().is_ok_and(|age| age < INTERVAL);
    if !mark.time().is_some_and(is_recent) && mark.renew().is_ok() {
        expire(home, is_in_use);
    }
}

/// Removes what has been unused for a month, and the oldest of the rest where there is too much.
/// A file whose name `is_in_use` stays, however old it is.
pub fn expire(home: &Home, is_in_use: fn(&str) -> bool) {
    expire_checkouts(home);
    let state_dir = &home.state_dir();
    for dir in DISPOSABLE {
        let mut bytes = 0;
        for (position, (modified, size, path)) in
            newest_first(&state_dir.join(dir), is_in_use).enumerate()
        {
            bytes += size;
            let is_old = modified.elapsed().is_ok_and(|age| age > MAX_AGE);
            let is_surplus = position >= MAX_FILES || bytes > MAX_BYTES;
            if is_old || is_surplus {
                fs::remove_file(path).ok();
            }
        }
    }
    log::expire(state_dir);
}

/// A checkout that is gone may have moved, or be on a disk that is not mounted. So it loses only its
/// indexes at first, and what the user approved in it stays if the project has no other checkout.
fn expire_checkouts(home: &Home) {
    for scope in home.projects() {
        let (present, gone): (Vec<_>, Vec<_>) =
            Installation::all_of(home, &scope).into_iter().partition(|one| one.root().is_dir());
        let has_heir = present.iter().any(|one| one.record.is_approved);
        for checkout in gone {
            let dir = checkout.place.dir(home);
            for file in fs::read_dir(&dir).into_iter().flatten().flatten().map(|file| file.path()) {
                if file.extension().is_some_and(|kind| kind == "index") {
                    fs::remove_file(file).ok();
                }
            }
            let changed = fs::metadata(&dir).and_then(|dir| dir.modified());
            let is_old = changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_AGE));
            if is_old && (has_heir || !checkout.record.is_approved) {
                fs::remove_dir_all(&dir).ok();
                // These go only if they are empty.
                dir.ancestors().skip(1).take(2).try_for_each(fs::remove_dir).ok();
            }
        }
    }
}

fn newest_first(
    dir: &Path,
    is_in_use: fn(&str) -> bool,
) -> impl Iterator<Item = (SystemTime, u64, PathBuf)> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|file| !is_in_use(&file.file_name().to_string_lossy()))
        .filter_map(|file| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        })
        .collect();
    files.sort_by_key(|(modified, ..)| Reverse(*modified));
    files.into_iter()
}

/// Removes all that is disposable, and any file that stands where a directory should.
pub fn reset(state_dir: &Path) -> io::Result<()> {
    if state_dir.is_file() {
        return fs::remove_file(state_dir);
    }
    [markers::LISTENING_DIR].iter().chain(&DISPOSABLE).map(|dir| state_dir.join(dir)).try_for_each(
        |path| match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(path),
            Ok(_) => fs::remove_file(path),
            Err(_) => Ok(()),
        },
    )
}

/// The first place that a hook could not write to, if there is one.
pub fn unwritable_path(state_dir: &Path) -> Option<PathBuf> {
    let is_writable = |path: &Path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
    let log = Some(state_dir.join(log::CURRENT))
        .filter(|log| log.exists() && !(log.is_file() && is_writable(log)));
    let dirs = DISPOSABLE.map(|dir| state_dir.join(dir));
    let nearest = dirs.iter().filter_map(|dir| dir.ancestors().find(|place| place.exists()));
    let mut places = nearest.chain(Some(state_dir).filter(|dir| dir.exists()));
    places.find(|place| !(place.is_dir() && is_writable(place))).map(PathBuf::from).or(log)
}

/// Really writes, as permissions say nothing of a full disk or a quota. Nothing is left behind.
pub fn try_writing(state_dir: &Path) -> io::Result<()> {
    let nearest = state_dir.ancestors().find(|place| place.is_dir()).unwrap_or(state_dir);
    let mut file = tempfile::tempfile_in(nearest)?;
    file.write_all(&[1; 64 << 10])?;
    file.sync_all()
}
