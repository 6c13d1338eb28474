//! One file for each session, changed under a file lock because hooks run in parallel.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::disk;
use crate::engine::Session;

pub(super) const DIR: &str = "sessions";
const FORMAT: u32 = 1;
const MAX_LOCK_WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    format: u32,
    session: S,
}

pub struct SessionFile(PathBuf);

impl SessionFile {
    /// The id is hashed, as it comes from a payload and could be any text.
    pub fn new(state_dir: &Path, scope: &Scope, harness: &str, session_id: &str) -> Self {
        let key = format!("{scope}\0{harness}\0{session_id}");
        let name = format!("{:032x}.json", xxhash_rust::xxh3::xxh3_128(key.as_bytes()));
        Self(state_dir.join(DIR).join(name))
    }

    /// The state as it is now, without changing or creating anything.
    pub fn peek(&self) -> Result<Session> {
        let read = || match File::open(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Session::default()),
            opened => {
                let file = opened?;
                file.lock_shared()?;
                parse(&read_all(&file)?)
            }
        };
        read().with_context(|| self.0.display().to_string())
    }

    /// A damaged file is started afresh, and that is reported as an error once.
    pub fn update(&self, change: &mut dyn FnMut(&mut Session)) -> Result<()> {
        let mut update = || {
            let file = self.open()?;
            lock(&file)?;
            let before = parse(&read_all(&file)?);
            let mut session = before.as_ref().cloned().unwrap_or_default();
            if before.is_ok() {
                change(&mut session);
            }
            if before.as_ref().ok() != Some(&session) {
                let bytes = serde_json::to_vec(&Stored { format: FORMAT, session })?;
                // Killed between these two, we leave a tail that `parse` ignores.
                file.write_all_at(&bytes, 0)?;
                file.set_len(bytes.len() as u64)?;
            }
            before.map(drop)
        };
        update().with_context(|| self.0.display().to_string())
    }

    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(true).truncate(false).mode(0o600);
        options.open(&self.0).or_else(|_| {
            self.0.parent().map_or(Ok(()), disk::create_private_dir)?;
            options.open(&self.0)
        })
    }
}

/// A stopped process could hold the lock for ever, and a hook that times out enforces nothing.
pub(super) fn lock(file: &File) -> Result<()> {
    let mut deadline = None;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(fs::TryLockError::Error(error)) => return Err(error.into()),
            Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(500)),
        }
        if Instant::now() > *deadline.get_or_insert_with(|| Instant::now() + MAX_LOCK_WAIT) {
            bail!("another process holds its lock");
        }
    }
}

fn read_all(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse(bytes: &[u8]) -> Result<Session> {
    match serde_json::Deserializer::from_slice(bytes).into_iter::<Stored<Session>>().next() {
        None => Ok(Session::default()),
        Some(Ok(stored)) => super::check_format(stored.format, FORMAT).map(|()| stored.session),
        Some(Err(_)) => bail!("the file is damaged"),
    }
}
