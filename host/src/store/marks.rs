//! Empty files whose existence or age is all that they say. Each costs a hook one system call.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};

use super::Scope;
use crate::disk;

pub(super) const DIR: &str = "marks";

pub struct Mark(PathBuf);

impl Mark {
    /// Renewed whenever this harness calls the hook.
    pub fn called(state_dir: &Path, scope: &Scope, harness: &str) -> Self {
        Self::named(state_dir, &format!("called\0{scope}\0{harness}"))
    }

    /// Set once the user has been told about `topic` in this session.
    pub fn told(state_dir: &Path, scope: &Scope, session_id: &str, topic: &str) -> Self {
        Self::named(state_dir, &format!("told\0{scope}\0{session_id}\0{topic}"))
    }

    /// Renewed whenever expired state is dropped.
    pub(super) fn swept(state_dir: &Path) -> Self {
        Self::named(state_dir, "swept")
    }

    fn named(state_dir: &Path, key: &str) -> Self {
        let name = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(key.as_bytes()));
        Self(state_dir.join(DIR).join(name))
    }

    pub fn time(&self) -> Option<SystemTime> {
        fs::metadata(&self.0).and_then(|metadata| metadata.modified()).ok()
    }

    pub fn renew(&self) -> io::Result<()> {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        let times = Timestamps { last_access: now, last_modification: now };
        rustix::fs::utimensat(CWD, &self.0, &times, AtFlags::empty())
            .or_else(|_| self.set().map(drop))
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
