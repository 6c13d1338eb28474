//! Empty files whose existence or age is all that they say. Each costs a hook one system call.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};

use crate::{Scope, files};

pub(crate) const DIR: &str = "marks";
/// One for each session. They are kept apart, so that other markers cannot crowd them out.
pub(crate) const SESSIONS_DIR: &str = "heard";
/// These do not expire, as their age is the point.
pub(crate) const LASTING_DIR: &str = "listening";

pub struct Marker(PathBuf);

impl Marker {
    /// Renewed whenever this harness calls the hook.
    pub fn hook_called(state_dir: &Path, scope: &Scope, harness: &str) -> Self {
        Self::named(state_dir, &format!("called\0{scope}\0{harness}"))
    }

    /// Renewed whenever the hook hears from this session.
    pub fn session_seen(state_dir: &Path, scope: &Scope, harness: &str, session_id: &str) -> Self {
        Self::within(state_dir.join(SESSIONS_DIR), &format!("{scope}\0{harness}\0{session_id}"))
    }

    /// Since its time, every session of this harness should have been seen.
    pub fn watching_since(state_dir: &Path, scope: &Scope, harness: &str) -> Self {
        Self::within(state_dir.join(LASTING_DIR), &format!("{scope}\0{harness}"))
    }

    /// Set at a scope's first install. While it is there, the state directory has not been emptied.
    pub fn state_intact(state_dir: &Path, scope: &Scope) -> Self {
        Self::within(state_dir.join(LASTING_DIR), &scope.to_string())
    }

    /// Set once the session that has this key has had state.
    pub(crate) fn had_state(state_dir: &Path, key: &str) -> Self {
        Self::named(state_dir, &format!("state\0{key}"))
    }

    /// Set once the user has been told about `topic` in this session.
    pub fn user_told(state_dir: &Path, scope: &Scope, session_id: &str, topic: &str) -> Self {
        Self::named(state_dir, &format!("told\0{scope}\0{session_id}\0{topic}"))
    }

    /// Renewed whenever expired state is dropped.
    pub(crate) fn last_expiry(state_dir: &Path) -> Self {
        Self::named(state_dir, "swept")
    }

    fn named(state_dir: &Path, key: &str) -> Self {
        Self::within(state_dir.join(DIR), key)
    }

    fn within(dir: PathBuf, key: &str) -> Self {
        Self(dir.join(files::name_for(key.as_bytes())))
    }

    pub fn time(&self) -> Option<SystemTime> {
        files::modified(&self.0)
    }

    /// Returns whether it is new.
    pub fn renew(&self) -> io::Result<bool> {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        let times = Timestamps { last_access: now, last_modification: now };
        match rustix::fs::utimensat(CWD, &self.0, &times, AtFlags::empty()) {
            Ok(()) => Ok(false),
            Err(_) => self.set(),
        }
    }

    pub fn remove(&self) {
        fs::remove_file(&self.0).ok();
    }

    /// Returns whether this caller was the first.
    pub fn set(&self) -> io::Result<bool> {
        if let Ok(is_first) = self.create() {
            return Ok(is_first);
        }
        files::create_parent(&self.0)?;
        self.create()
    }

    fn create(&self) -> io::Result<bool> {
        match files::options().write(true).create_new(true).open(&self.0) {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_to_set_a_marker_finds_it_new() {
        let dir = tempfile::tempdir().unwrap();
        let marker = Marker::hook_called(dir.path(), &Scope::User, "any");
        assert_eq!(marker.time(), None);
        assert_eq!(
            [marker.renew(), marker.renew(), marker.set()].map(Result::unwrap),
            [true, false, false]
        );
        marker.remove();
        assert!(marker.set().unwrap());
    }

    #[test]
    fn a_file_in_the_directorys_place_is_an_error() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join(DIR), "").unwrap();
        assert!(Marker::last_expiry(dir.path()).set().is_err());
    }
}
