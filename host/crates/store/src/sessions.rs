//! One file for each session, changed under a file lock because hooks run in parallel.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use style_engine::Session;
use style_sys::disk;

use super::Scope;
use super::markers::Marker;

pub(super) const DIR: &str = "sessions";
const FORMAT: u32 = 1;
const MAX_LOCK_WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    format: u32,
    session: S,
}

pub struct SessionFile {
    path: PathBuf,
    /// Together they tell a session that is new from one whose file has been lost.
    had_state: Marker,
    unbroken: Marker,
}

impl SessionFile {
    /// The id is hashed, as it comes from a payload and could be any text.
    pub fn new(state_dir: &Path, scope: &Scope, harness: &str, session_id: &str) -> Self {
        let key = format!("{scope}\0{harness}\0{session_id}");
        let name = format!("{:032x}.json", xxhash_rust::xxh3::xxh3_128(key.as_bytes()));
        Self {
            path: state_dir.join(DIR).join(name),
            had_state: Marker::had_state(state_dir, &key),
            unbroken: Marker::state_intact(state_dir, scope),
        }
    }

    /// The state as it is now, without changing or creating anything.
    pub fn peek(&self) -> Result<Session> {
        let read = || match disk::open_regular(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => anyhow::Ok(Session::default()),
            opened => {
                let file = opened?;
                wait_for(|| file.try_lock_shared())?;
                Ok(parse(&read_all(&file)?)?.unwrap_or_default())
            }
        };
        read().with_context(|| self.path.display().to_string())
    }

    /// A damaged file is started afresh, and that is reported as an error once.
    ///
    /// If the file cannot be written, as on a full disk, the state moves to a spare one until it
    /// can. That one counts only while the usual one is empty or cannot be opened.
    pub fn update(&self, change: &mut dyn FnMut(&mut Session)) -> Result<()> {
        self.try_update(change).with_context(|| self.path.display().to_string())
    }

    fn try_update(&self, change: &mut dyn FnMut(&mut Session)) -> Result<()> {
        let file = match self.open() {
            Ok(file) => file,
            Err(error) => return self.update_spare(&error, change).map_err(|_| error.into()),
        };
        lock(&file)?;
        let mut bytes = read_all(&file)?;
        let spare = if bytes.is_empty() { self.open_spare(false).ok() } else { None };
        if let Some(spare) = &spare {
            bytes = read_all(spare)?;
        }
        let displaced =
            spare.as_ref().map(|_| format!("{} cannot be written", self.path.display()));
        let was_empty = bytes.is_empty();
        let is_new = was_empty && self.had_state.time().is_none() && self.unbroken.time().is_some();
        let Update { bytes, is_changed, outcome } = apply(&bytes, is_new, displaced, change)?;
        if !is_changed && spare.is_none() {
            return outcome;
        }
        if was_empty {
            self.had_state.set().ok();
        }
        let bytes = bytes.as_slice();
        match write(&file, bytes) {
            Ok(()) if spare.is_some() => fs::remove_file(self.spare_path())?,
            Ok(()) => {}
            Err(error) => {
                let spare = spare.map_or_else(|| self.open_spare(true), Ok);
                spare.and_then(|spare| Ok(write(&spare, bytes)?)).map_err(|_| error)?;
                file.set_len(0)?;
            }
        }
        outcome
    }

    fn update_spare(&self, cause: &io::Error, change: &mut dyn FnMut(&mut Session)) -> Result<()> {
        let spare = self.open_spare(true)?;
        let displaced = format!("{}: {cause}", self.path.display());
        let update = apply(&read_all(&spare)?, false, Some(displaced), change)?;
        if update.is_changed {
            write(&spare, &update.bytes)?;
        }
        update.outcome
    }

    fn open(&self) -> io::Result<File> {
        let file = open_private(&self.path, true, 0).or_else(|_| {
            self.path.parent().map_or(Ok(()), disk::create_private_dir)?;
            open_private(&self.path, true, 0)
        })?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        Ok(file)
    }

    /// Locked. Its folder is everyone's, so the file must prove to be our own.
    fn open_spare(&self, create: bool) -> Result<File> {
        let file = open_private(&self.spare_path(), create, libc::O_NOFOLLOW)?;
        let metadata = file.metadata()?;
        let is_ours = metadata.uid() == rustix::process::geteuid().as_raw();
        ensure!(metadata.is_file() && is_ours, "the spare file is not ours");
        lock(&file)?;
        Ok(file)
    }

    fn spare_path(&self) -> PathBuf {
        // On Linux this folder is in memory, and so has room when the disk has none.
        let dir = if cfg!(target_os = "linux") { "/dev/shm".into() } else { std::env::temp_dir() };
        let digest = xxhash_rust::xxh3::xxh3_128(self.path.as_os_str().as_encoded_bytes());
        dir.join(format!("style-session-{digest:032x}.json"))
    }
}

/// A session's state after a change.
struct Update {
    bytes: Vec<u8>,
    is_changed: bool,
    /// An error if the state was damaged, in which case the change was not made.
    outcome: Result<()>,
}

fn apply(
    stored: &[u8],
    is_new: bool,
    displaced: Option<String>,
    change: &mut dyn FnMut(&mut Session),
) -> Result<Update> {
    let (before, outcome) = match parse(stored) {
        Ok(None) if is_new => (Session::default(), Ok(())),
        Ok(session) => (session.unwrap_or_else(Session::lost), Ok(())),
        Err(error) => (Session::lost(), Err(error)),
    };
    let mut session = before.clone();
    let is_displaced = displaced.is_some();
    if outcome.is_ok() {
        session.displaced = displaced;
        change(&mut session);
        session.displaced = None;
    }
    let is_changed = outcome.is_err() || session != before;
    let mut bytes = Vec::new();
    if is_changed || is_displaced {
        bytes = serde_json::to_vec(&Stored { format: FORMAT, session })?;
    }
    Ok(Update { bytes, is_changed, outcome })
}

fn open_private(path: &Path, create: bool, flags: i32) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(create).truncate(false).mode(0o600);
    options.custom_flags(flags | libc::O_NONBLOCK).open(path)
}

fn write(file: &File, bytes: &[u8]) -> io::Result<()> {
    // Killed between these two, we leave a tail that `parse` ignores.
    file.write_all_at(bytes, 0)?;
    file.set_len(bytes.len() as u64)
}

pub(super) fn lock(file: &File) -> Result<()> {
    wait_for(|| file.try_lock())
}

/// A stopped process could hold a lock for ever, and a hook that times out enforces nothing. So
/// all the waits of one process share one allowance.
fn wait_for(try_lock: impl Fn() -> Result<(), fs::TryLockError>) -> Result<()> {
    static WAITED_MICROS: AtomicU64 = AtomicU64::new(0);
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(fs::TryLockError::Error(error)) => return Err(error.into()),
            Err(fs::TryLockError::WouldBlock) => {}
        }
        let start = Instant::now();
        std::thread::sleep(Duration::from_micros(500));
        let waited = WAITED_MICROS.fetch_add(start.elapsed().as_micros() as u64, Ordering::Relaxed);
        ensure!(Duration::from_micros(waited) < MAX_LOCK_WAIT, "another process holds its lock");
    }
}

fn read_all(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `None` if nothing is stored.
fn parse(bytes: &[u8]) -> Result<Option<Session>> {
    match serde_json::Deserializer::from_slice(bytes).into_iter::<Stored<Session>>().next() {
        None => Ok(None),
        Some(Ok(stored)) => {
            super::check_format(stored.format, FORMAT).map(|()| Some(stored.session))
        }
        Some(Err(_)) => bail!("the file is damaged"),
    }
}
