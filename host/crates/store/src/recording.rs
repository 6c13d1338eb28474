//! Writes a trace of the hook's calls. Unlike the log it holds prompts, commands and file text, so
//! it is written only while the user has asked for it.

use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use style_sys::disk;
use style_text::Diagnose;

use crate::hook_lock::{self, LockError};
use crate::trace::{Exchange, is_trace};
use crate::{Home, Scope, files, from_json};

const FORMAT: u32 = 1;
/// At this size a recording stops by itself.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("cannot record to {}", file.display())]
    UnfitFile { file: PathBuf, source: TraceFileError },
    #[error("cannot write to {}", state_dir.display())]
    Start { state_dir: PathBuf, source: io::Error },
    #[error("cannot stop the recording")]
    Stop(#[source] io::Error),
    #[error(transparent)]
    Encode(#[from] serde_json::Error),
}

impl Diagnose for RecordingError {}

/// Why a trace cannot be added to.
#[derive(Debug, thiserror::Error)]
pub enum TraceFileError {
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it exists, and is not a trace")]
    NotATrace,
    #[error("it is full")]
    AlreadyFull,
    #[error("it has reached {} MiB", MAX_BYTES >> 20)]
    ReachedLimit,
    #[error(transparent)]
    Lock(#[from] LockError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Encode(#[from] serde_json::Error),
}

impl Diagnose for TraceFileError {}

/// The recording that is under way in a home.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    format: u32,
    pub file: PathBuf,
    /// The project whose calls are recorded; without one, all calls are.
    project: Option<String>,
}

impl Recording {
    fn state_file(home: &Home) -> PathBuf {
        home.state_dir().join("recording.json")
    }

    pub fn current(home: &Home) -> Option<Self> {
        from_json(&fs::read(Self::state_file(home)).ok()?, FORMAT).ok()
    }

    /// Adds to a trace that is already there, and refuses any other file.
    pub fn start(home: &Home, scope: &Scope, file: &Path) -> Result<Self, RecordingError> {
        let project = match scope {
            Scope::User => None,
            Scope::Project(id) => Some(id.clone()),
        };
        let recording = Self { format: FORMAT, file: disk::real_path(file), project };
        recording
            .prepare()
            .map_err(|source| RecordingError::UnfitFile { file: file.into(), source })?;
        disk::store(&Self::state_file(home), &serde_json::to_vec(&recording)?)
            .map_err(|source| RecordingError::Start { state_dir: home.state_dir(), source })?;
        Ok(recording)
    }

    fn prepare(&self) -> Result<(), TraceFileError> {
        let trace = self.open(true)?;
        let size = trace.metadata()?.len();
        if size >= MAX_BYTES {
            return Err(TraceFileError::AlreadyFull);
        }
        let mut first_line = Vec::new();
        io::BufReader::new(&trace).read_until(b'\n', &mut first_line)?;
        if size > 0 && !is_trace(&first_line) {
            return Err(TraceFileError::NotATrace);
        }
        Ok(trace.set_permissions(fs::Permissions::from_mode(0o600))?)
    }

    /// Returns the recording that was under way, if any.
    pub fn stop(home: &Home) -> Result<Option<Self>, RecordingError> {
        let recording = Self::current(home);
        match fs::remove_file(Self::state_file(home)) {
            Err(error) if recording.is_some() => Err(RecordingError::Stop(error)),
            _ => Ok(recording),
        }
    }

    pub fn covers(&self, scope: &Scope) -> bool {
        match (&self.project, scope) {
            (None, _) => true,
            (Some(recorded), Scope::Project(id)) => recorded == id,
            (Some(_), Scope::User) => false,
        }
    }

    /// Fails if the trace is full, or has been removed.
    pub fn append(&self, exchange: &Exchange) -> Result<(), TraceFileError> {
        let line = exchange.to_line()?;
        let mut trace = self.open(false)?;
        // A large payload may take several writes.
        hook_lock::exclusive(&trace)?;
        let size = trace.metadata()?.len();
        if size >= MAX_BYTES {
            return Err(TraceFileError::ReachedLimit);
        }
        if let Err(error) = trace.write_all(&line) {
            trace.set_len(size).ok();
            return Err(error.into());
        }
        tracing::debug!(bytes = line.len(), "appended to the trace");
        Ok(())
    }

    fn open(&self, create: bool) -> Result<File, TraceFileError> {
        let mut options = files::options();
        options.read(true).append(true).create(create).custom_flags(libc::O_NONBLOCK);
        let trace = options.open(&self.file)?;
        if !trace.metadata()?.is_file() {
            return Err(TraceFileError::NotRegular);
        }
        Ok(trace)
    }
}
