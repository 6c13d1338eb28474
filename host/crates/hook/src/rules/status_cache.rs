//! Finding a place's status means reading the lock and the checkout. So the result is cached, with
//! the times of the files that it rests on, and a call in an unchanged checkout only looks at those.

use std::fs;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use style_install::ActiveRules;
use style_store::{Approvals, Home, Place, state_dir};
use style_sys::disk;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::status::RulesStatus;

const QUICK_CHECK_FILES: usize = 16;
/// A file that changed this recently could change again without its times showing it.
const TIMESTAMP_GRANULARITY: Duration = Duration::from_millis(50);

/// How many of a checkout's files a call looks at for a change.
#[derive(Clone, Copy)]
pub(crate) enum ChangeCheck {
    /// The few that matter most, for a tool call.
    Quick,
    /// All, for the other events, which are rare.
    Full,
}

#[derive(Serialize, Deserialize)]
struct CachedStatus {
    build: String,
    paths: Vec<PathBuf>,
    stamp: u64,
    status: RulesStatus,
}

pub(super) struct StatusCache<'a> {
    home: &'a Home,
    place: &'a Place,
    max_files: usize,
    file: PathBuf,
}

impl<'a> StatusCache<'a> {
    pub(super) fn new(home: &'a Home, place: &'a Place, harness: &str, check: ChangeCheck) -> Self {
        // The user's scope has no checkout, so one cache serves both checks.
        let max_files = match (check, &place.root) {
            (ChangeCheck::Quick, _) | (_, None) => QUICK_CHECK_FILES,
            (ChangeCheck::Full, Some(_)) => usize::MAX,
        };
        let key = format!("{}\0{harness}\0{max_files}", place.dir(home).display());
        let name = format!("{:032x}", xxh3_128(key.as_bytes()));
        let file = home.state_dir().join(state_dir::CHECKOUTS).join(name);
        Self { home, place, max_files, file }
    }

    /// `None` if one of the files has changed.
    pub(super) fn read(&self) -> Option<RulesStatus> {
        let cached: CachedStatus = postcard::from_bytes(&fs::read(&self.file).ok()?).ok()?;
        if cached.build != self.home.build || FileStamp::of(&cached.paths).digest != cached.stamp {
            return None;
        }
        Some(cached.status)
    }

    /// Writes nothing if a file may have changed since the reading `started`.
    pub(super) fn write(&self, status: &RulesStatus, active: ActiveRules, started: SystemTime) {
        let paths = self.files_behind(status, active);
        let stamp = FileStamp::of(&paths);
        if stamp.last_change + TIMESTAMP_GRANULARITY >= started {
            return;
        }
        let build = self.home.build.into();
        let cached = CachedStatus { build, paths, stamp: stamp.digest, status: status.clone() };
        if let Ok(bytes) = postcard::to_allocvec(&cached) {
            disk::store(&self.file, &bytes).ok();
        }
    }

    /// The files that the status rests on, the most important first.
    fn files_behind(&self, status: &RulesStatus, active: ActiveRules) -> Vec<PathBuf> {
        let Self { home, place, .. } = *self;
        let mut paths = vec![place.lock_file(home)];
        if place.root.is_some() {
            paths.push(place.record_file(home));
            // Only what waits can be approved in another checkout.
            if status.waiting.is_some() {
                paths.push(Approvals::path(home, &place.scope));
            }
            if !place.lock_file(home).exists() {
                paths.push(home.lock_file(&place.scope));
            }
        }
        paths.extend(active.head_files);
        // A quick check must take in the project's file and every manifest.
        let mut watched = active.drift.watched;
        watched.sort_by_key(|path| !is_yaml(path));
        for path in watched {
            let first_paths = &paths[..paths.len().min(QUICK_CHECK_FILES)];
            if paths.len() < self.max_files && !first_paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }
}

fn is_yaml(path: &Path) -> bool {
    path.extension() == Some("yaml".as_ref())
}

pub(super) struct FileStamp {
    /// Changes when one of the files does.
    pub digest: u64,
    last_change: SystemTime,
}

impl FileStamp {
    pub(super) fn of(paths: &[PathBuf]) -> Self {
        let mut hasher = Xxh3Default::new();
        let mut latest = Duration::ZERO;
        for path in paths {
            let mut identity = None;
            if let Ok(file) = fs::metadata(path) {
                let changed = Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32);
                latest = latest.max(changed);
                identity = Some((file.ino(), file.len(), changed));
            }
            identity.hash(&mut hasher);
        }
        Self { digest: hasher.finish(), last_change: SystemTime::UNIX_EPOCH + latest }
    }
}
