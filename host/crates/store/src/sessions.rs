//! One file for each session, changed under a file lock because hooks run in parallel.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use style_engine::Session;
use style_sys::disk;
use style_text::Diagnose;

use crate::format::check_format;
use crate::hook_lock::{self, LockError};
use crate::markers::Marker;
use crate::{NewerFormat, Scope, files};

pub(crate) const DIR: &str = "sessions";
const FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
#[error("{}", path.display())]
pub struct SessionError {
    path: PathBuf,
    source: Cause,
}

impl Diagnose for SessionError {}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("the file is damaged")]
    Damaged,
    #[error("the spare file is not ours")]
    ForeignSpare,
    #[error(transparent)]
    NewerFormat(#[from] NewerFormat),
    #[error(transparent)]
    Lock(#[from] LockError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Encode(#[from] serde_json::Error),
}

#[derive(Serialize, Deserialize)]
struct StoredSession {
    format: u32,
    session: Session,
}

pub struct SessionFile {
    path: PathBuf,
    /// Together they tell a session that is new from one whose file has been lost.
    had_state: Marker,
    state_intact: Marker,
}

impl SessionFile {
    /// The id is hashed, as it comes from a payload and could be any text.
    pub fn new(state_dir: &Path, scope: &Scope, harness: &str, session_id: &str) -> Self {
        let key = format!("{scope}\0{harness}\0{session_id}");
        let name = files::name_for(key.as_bytes()) + ".json";
        Self {
            path: state_dir.join(DIR).join(name),
            had_state: Marker::had_state(state_dir, &key),
            state_intact: Marker::state_intact(state_dir, scope),
        }
    }

    /// The state as it is now, without changing or creating anything.
    pub fn peek(&self) -> Result<Session, SessionError> {
        self.try_peek().map_err(|source| SessionError { path: self.path.clone(), source })
    }

    fn try_peek(&self) -> Result<Session, Cause> {
        let file = match disk::open_regular(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Session::default()),
            opened => opened?,
        };
        hook_lock::shared(&file)?;
        Ok(parse(&read_all(&file)?)?.unwrap_or_default())
    }

    /// A damaged file is started afresh, and that is reported as an error once.
    ///
    /// If the file cannot be written, as on a full disk, the state moves to a spare one until it
    /// can. That one counts only while the usual one is empty or cannot be opened.
    pub fn update(&self, change: &mut dyn FnMut(&mut Session)) -> Result<(), SessionError> {
        let updated = match self.open() {
            Ok(file) => self.update_in(&file, change),
            Err(error) => self.update_spare(&error, change).map_err(|_| error.into()),
        };
        tracing::debug!(path = %self.path.display(), ok = updated.is_ok(), "updated the session");
        updated.map_err(|source| SessionError { path: self.path.clone(), source })
    }

    fn update_in(&self, file: &File, change: &mut dyn FnMut(&mut Session)) -> Result<(), Cause> {
        hook_lock::exclusive(file)?;
        let mut stored = read_all(file)?;
        let spare = if stored.is_empty() { self.open_spare(false).ok() } else { None };
        let mut displaced = None;
        if let Some(spare) = &spare {
            stored = read_all(spare)?;
            displaced = Some(format!("{} cannot be written", self.path.display()));
        }
        let is_new = stored.is_empty()
            && self.had_state.time().is_none()
            && self.state_intact.time().is_some();
        let update = apply(&stored, is_new, displaced, change)?;
        if update.is_changed || spare.is_some() {
            if stored.is_empty() {
                self.had_state.set().ok();
            }
            self.save(&update.bytes, file, spare)?;
        }
        update.outcome
    }

    /// To the usual file if it can be written, and else to the spare one.
    fn save(&self, bytes: &[u8], file: &File, spare: Option<File>) -> io::Result<()> {
        let Err(error) = write(file, bytes) else {
            if spare.is_some() {
                fs::remove_file(self.spare_path())?;
            }
            return Ok(());
        };
        match spare.or_else(|| self.open_spare(true).ok()) {
            Some(spare) if write(&spare, bytes).is_ok() => file.set_len(0),
            _ => Err(error),
        }
    }

    fn update_spare(
        &self,
        cause: &io::Error,
        change: &mut dyn FnMut(&mut Session),
    ) -> Result<(), Cause> {
        let spare = self.open_spare(true)?;
        let displaced = format!("{}: {cause}", self.path.display());
        let update = apply(&read_all(&spare)?, false, Some(displaced), change)?;
        if update.is_changed {
            write(&spare, &update.bytes)?;
        }
        update.outcome
    }

    fn open(&self) -> io::Result<File> {
        let file = files::open_making_dir(&self.path, &open_options(true, 0))?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        Ok(file)
    }

    /// Locked. Its folder is everyone's, so the file must prove to be our own.
    fn open_spare(&self, create: bool) -> Result<File, Cause> {
        let file = open_options(create, libc::O_NOFOLLOW).open(self.spare_path())?;
        let metadata = file.metadata()?;
        let is_ours = metadata.uid() == rustix::process::geteuid().as_raw();
        if !metadata.is_file() || !is_ours {
            return Err(Cause::ForeignSpare);
        }
        hook_lock::exclusive(&file)?;
        Ok(file)
    }

    fn spare_path(&self) -> PathBuf {
        // On Linux this folder is in memory, and so has room when the disk has none.
        let dir = if cfg!(target_os = "linux") { "/dev/shm".into() } else { std::env::temp_dir() };
        let digest = files::name_for(self.path.as_os_str().as_encoded_bytes());
        dir.join(format!("style-session-{digest}.json"))
    }
}

/// A session's state after a change.
struct Update {
    bytes: Vec<u8>,
    is_changed: bool,
    /// An error if the state was damaged, in which case the change was not made.
    outcome: Result<(), Cause>,
}

fn apply(
    stored: &[u8],
    is_new: bool,
    displaced: Option<String>,
    change: &mut dyn FnMut(&mut Session),
) -> Result<Update, Cause> {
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
        bytes = serde_json::to_vec(&StoredSession { format: FORMAT, session })?;
    }
    Ok(Update { bytes, is_changed, outcome })
}

fn open_options(create: bool, flags: i32) -> OpenOptions {
    let mut options = files::options();
    options.read(true).write(true).create(create).custom_flags(flags | libc::O_NONBLOCK);
    options
}

fn write(file: &File, bytes: &[u8]) -> io::Result<()> {
    // Killed between these two, we leave a tail that `parse` ignores.
    file.write_all_at(bytes, 0)?;
    file.set_len(bytes.len() as u64)
}

fn read_all(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    files::read_small(file, u64::MAX, &mut bytes)?;
    Ok(bytes)
}

/// `None` if nothing is stored.
fn parse(bytes: &[u8]) -> Result<Option<Session>, Cause> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<StoredSession>();
    let Some(first) = values.next() else { return Ok(None) };
    let stored = first.map_err(|_| Cause::Damaged)?;
    check_format(stored.format, FORMAT)?;
    Ok(Some(stored.session))
}

#[cfg(test)]
mod tests {
    use style_text::error_chain;

    use super::*;

    /// As version 0.3.0 wrote it.
    const SAMPLE: &str = include_str!("../samples/session.json");

    fn file_with(dir: &Path, text: &str) -> SessionFile {
        let file = SessionFile::new(dir, &Scope::Project("1efd82bc1cbb6aa0".into()), "codex", "s1");
        disk::store(&dir.join("sessions/a4699537a6578633199177ed6809d1b4.json"), text.as_bytes())
            .unwrap();
        file
    }

    #[test]
    fn a_released_session_keeps_all_that_it_had() {
        let dir = tempfile::tempdir().unwrap();
        let file = file_with(dir.path(), &format!("{SAMPLE} left by a kill"));
        file.update(&mut |session| session.codec = Some("memory".into())).unwrap();
        let mut before: serde_json::Value = serde_json::from_str(SAMPLE).unwrap();
        before["session"]["codec"] = "memory".into();
        let after: serde_json::Value =
            serde_json::from_slice(&fs::read(&file.path).unwrap()).unwrap();
        for (key, value) in before["session"].as_object().unwrap() {
            assert_eq!(after["session"][key], *value, "{key}");
        }
    }

    #[test]
    fn damage_is_reported_once_and_the_state_counts_as_lost() {
        let dir = tempfile::tempdir().unwrap();
        let file = file_with(dir.path(), &SAMPLE[..30]);
        let error = file.update(&mut |_| panic!("there is no state to change")).unwrap_err();
        assert_eq!(error_chain(&error), format!("{}: the file is damaged", file.path.display()));
        file.update(&mut |_| {}).unwrap();
        assert_eq!(file.peek().unwrap(), Session::lost());
    }

    #[test]
    fn a_session_without_a_file_is_new_only_if_it_never_had_one() {
        let dir = tempfile::tempdir().unwrap();
        Marker::state_intact(dir.path(), &Scope::User).set().unwrap();
        let file = SessionFile::new(dir.path(), &Scope::User, "any", "id");
        for expected in [Session::default(), Session::lost()] {
            let mut found = None;
            file.update(&mut |session| {
                found = Some(session.clone());
                session.codec = Some("memory".into());
            })
            .unwrap();
            assert_eq!(found, Some(expected));
            fs::remove_file(&file.path).unwrap();
        }
    }
}
