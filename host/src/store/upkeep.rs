//! Keeps the state directory bounded in age and size, and empties it on request.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use super::marks::{self, Mark};
use super::{log, sessions};

/// What the hook has seen of projects' files.
pub const CHECKOUTS: &str = "checkouts";
const COMPILED: &str = "compiled";
/// Everything that a hook writes, but for the log. It can make all of it again.
const DISPOSABLE: [&str; 4] = [sessions::DIR, marks::DIR, CHECKOUTS, COMPILED];

const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
/// For each directory.
const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 64 << 20;
const INTERVAL: Duration = Duration::from_secs(3600);

/// For the hook, as a user may not run a command for months.
pub fn expire_if_due(state_dir: &Path) {
    let mark = Mark::swept(state_dir);
    let is_recent = |time: SystemTime| time.elapsed().is_ok_and(|age| age < INTERVAL);
    if !mark.time().is_some_and(is_recent) && mark.renew().is_ok() {
        expire(state_dir);
    }
}

/// Removes what has been unused for a month, and the oldest of the rest where there is too much.
pub fn expire(state_dir: &Path) {
    for dir in DISPOSABLE {
        let mut bytes = 0;
        for (position, (modified, size, path)) in newest_first(&state_dir.join(dir)).enumerate() {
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

/// Without this build's precompiled plugins, which are in use however old they are.
fn newest_first(dir: &Path) -> impl Iterator<Item = (SystemTime, u64, PathBuf)> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|file| !file.file_name().to_string_lossy().contains(crate::BUILD))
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
    DISPOSABLE.iter().map(|dir| state_dir.join(dir)).try_for_each(
        |path| match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(path),
            Ok(_) => fs::remove_file(path),
            Err(_) => Ok(()),
        },
    )
}

/// The first place that a hook could not write to, if there is one.
pub fn obstacle(state_dir: &Path) -> Option<PathBuf> {
    let is_writable = |path: &Path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
    let log = Some(state_dir.join(log::CURRENT))
        .filter(|log| log.exists() && !(log.is_file() && is_writable(log)));
    let dirs = DISPOSABLE.map(|dir| state_dir.join(dir));
    let nearest = dirs.iter().filter_map(|dir| dir.ancestors().find(|place| place.exists()));
    let mut places = nearest.chain(Some(state_dir).filter(|dir| dir.exists()));
    places.find(|place| !(place.is_dir() && is_writable(place))).map(PathBuf::from).or(log)
}
