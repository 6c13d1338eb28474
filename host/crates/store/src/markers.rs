//! Empty files whose existence or age is all that they say. Each costs a hook one system call.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};
use style_sys::disk;

use super::Scope;

pub(super) const DIR: &str = "marks";
/// Apart from the others, so that they cannot crowd these out.
pub(super) const HEARD_DIR: &str = "heard";
/// These do not expire, as their age is the point.
pub(super) const LISTENING_DIR: &str = "listening";

pub struct Marker(PathBuf);

impl Marker {
    /// Renewed whenever this harness calls the hook.
    pub fn hook_called(state_dir: &Path, scope: &Scope, harness: &str) -> Self {
        Self::named(state_dir, &format!("called\0{scope}\0{harness}"))
    }

    /// Renewed whenever the hook hears from this session.
    pub fn session_seen(state_dir: &Path, scope: &Scope, harness: &str, session_id: &str) -> Self {
        Self::within(state_dir.join(HEARD_DIR), &format!("{scope}\0{harness}\0{session_id}"))
    }

    /// Since its time, every session of this harness should have been heard.
    pub fn watching_since(state_dir: &Path, scope: &Scope, harness: &str) -> Self {
        Self::within(state_dir.join(LISTENING_DIR), &format!("{scope}\0{harness}"))
    }

    /// Set at a scope's first install. While it is there, the state directory has not been emptied.
    pub fn state_intact(state_dir: &Path, scope: &Scope) -> Self {
        Self::within(state_dir.join(LISTENING_DIR), &scope.to_string())
    }

    /// Set once the session that has this key has had state.
    pub(super) fn had_state(state_dir: &Path, key: &str) -> Self {
        Self::named(state_dir, &format!("state\0{key}"))
    }

    /// Set once the user has been told about `topic` in this session.
    pub fn user_told(state_dir: &Path, scope: &Scope, session_id: &str, topic: &str) -> Self {
        Self::named(state_dir, &format!("told\0{scope}\0{session_id}\0{topic}"))
    }

    /// Renewed whenever expired state is dropped.
    pub(super) fn swept(state_dir: &Path) -> Self {
        Self::named(state_dir, "swept")
    }

    fn named(state_dir: &Path, key: &str) -> Self {
        Self::within(state_dir.join(DIR), key)
    }

    fn within(dir: PathBuf, key: &str) -> Self {
        Self(dir.join(format!("{:032x}", xxhash_rust::xxh3::xxh3_128(key.as_bytes()))))
    }

    pub fn time(&self) -> Option<SystemTime> {
        fs::metadata(&self.0).and_then(|metadata| metadata.modified()).ok()
    }

    /// Returns whether it is new.
    pub fn renew(&self) -> io::Result<bool> {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        let times = Timestamps { last_access: now, last_modification: now };
        rustix::fs::utimensat(CWD, &self.0, &times, AtFlags::empty())
            .map_or_else(|_| self.set(), |()| Ok(false))
    }

    pub fn remove(&self) {
        fs::remove_file(&self.0).ok();
    }

    /// Returns whether this caller was the first.
    pub fn set(&self) -> io::Result<bool> {
        let create =
            || match OpenOptions::new().write(true).create_new(true).mode(0o600).open(&self.0) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                created => created.map(|_| true),
            };
        create().or_else(|_| {
            self.0.parent().map_or(Ok(()), disk::create_private_dir)?;
            create()
        })
    }
}
