//! Where tasks are kept: one for each checkout of a project, under `state/loop/PROJECT`.
//!
//! `open/CHECKOUT.json` is a task in progress, and `open` exists only while there is one, so a
//! hook learns from one failed open that it has nothing to do. `CHECKOUT/` is locked by writers,
//! and holds the last task that ended. Files are replaced by rename, so readers take no lock.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::task::Task;
use crate::diagnostic::Diagnostic;
use crate::disk;
use crate::store::{Home, Scope};

const FORMAT: u32 = 1;
const MAX_LOCK_WAIT: Duration = Duration::from_secs(20);
/// Set for a verification, to the directory of the task that it is for.
pub const VERIFYING: &str = "STYLE_VERIFYING";

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: u32,
    /// Of `task`, against damage that leaves valid JSON.
    #[serde(default)]
    checksum: &'a str,
    #[serde(borrow)]
    task: Option<&'a RawValue>,
}

#[derive(Clone, PartialEq)]
pub struct Store {
    project_dir: PathBuf,
    /// Names the checkout.
    pub key: String,
}

/// The right to write. It ends when this is dropped, or the process dies.
pub struct Locked<'a> {
    pub store: &'a Store,
    _dir: File,
}

fn project_dir(home: &Home, scope: &Scope) -> PathBuf {
    home.state_dir().join("loop").join(scope.to_string().replace(':', "-"))
}

fn checksum(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

impl Store {
    pub fn of(home: &Home, scope: &Scope, root: &Path) -> Self {
        let key = format!("{:016x}", xxh3_64(disk::real_path(root).as_os_str().as_bytes()));
        Self { project_dir: project_dir(home, scope), key }
    }

    /// Those of this project's checkouts that have a task in progress.
    pub fn all_open(home: &Home, scope: &Scope) -> io::Result<Vec<Self>> {
        let project_dir = project_dir(home, scope);
        let entries = match fs::read_dir(project_dir.join("open")) {
            Err(error) if is_absent(&error) => return Ok(Vec::new()),
            listed => listed?.collect::<io::Result<Vec<_>>>()?,
        };
        let store_of = |entry: fs::DirEntry| {
            let key = entry.file_name().to_str()?.strip_suffix(".json")?.into();
            Some(Self { project_dir: project_dir.clone(), key })
        };
        Ok(entries.into_iter().filter_map(store_of).collect())
    }

    pub fn dir(&self) -> PathBuf {
        self.project_dir.join(&self.key)
    }

    pub fn open_file(&self) -> PathBuf {
        self.project_dir.join("open").join(format!("{}.json", self.key))
    }

    fn ended_file(&self) -> PathBuf {
        self.dir().join("ended.json")
    }

    /// The task in progress.
    pub fn open(&self) -> Result<Option<Task>, Diagnostic> {
        Ok(read(&self.open_file())?.filter(|task| !task.progress.state.is_over()))
    }

    /// The task in progress, else the last one. A damaged record of that one is only forgotten.
    pub fn latest(&self) -> Result<Option<Task>, Diagnostic> {
        Ok(read(&self.open_file())?.or_else(|| read(&self.ended_file()).ok().flatten()))
    }

    pub fn lock(&self) -> Result<Locked<'_>> {
        let path = self.dir();
        let busy = |why| Diagnostic::error("task-busy", why);
        if std::env::var_os(VERIFYING).is_some_and(|dir| dir == path) {
            // The try is itself a change to our state, which fails the step.
            disk::replace(&path.join("disturbed"), b"", 0o600).ok();
            return Err(busy("a verification may not change its own task").into());
        }
        let opened = disk::create_private_dir(&path).and_then(|()| File::open(&path));
        let dir = opened.with_context(|| format!("cannot use {}", path.display()))?;
        let deadline = Instant::now() + MAX_LOCK_WAIT;
        loop {
            match dir.try_lock() {
                Ok(()) => return Ok(Locked { store: self, _dir: dir }),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            }
            ensure!(
                Instant::now() < deadline,
                busy("another process is at work on this task, most likely verifying a step")
                    .help("wait for it, or interrupt the agent")
            );
        }
    }
}

fn read(path: &Path) -> Result<Option<Task>, Diagnostic> {
    let parse = || {
        let text = match disk::open_regular(path) {
            Err(error) if is_absent(&error) => return Ok(None),
            opened => io::read_to_string(opened?)?,
        };
        let stored: Stored = serde_json::from_str(&text).context("it is damaged")?;
        ensure!(stored.format <= FORMAT, "a later version of style wrote it");
        let task = stored.task.map_or("", RawValue::get);
        ensure!(checksum(task) == stored.checksum, "something other than style changed it");
        Ok(serde_json::from_str(task)?)
    };
    parse().map_err(|error: anyhow::Error| {
        super::damaged(format!("cannot read {}: {error}", path.display()))
    })
}

impl Locked<'_> {
    pub fn save(&self, task: &Task) -> Result<()> {
        let raw = serde_json::value::to_raw_value(task)?;
        let stored = Stored { format: FORMAT, checksum: &checksum(raw.get()), task: Some(&raw) };
        let (path, bytes) = (self.store.open_file(), serde_json::to_vec(&stored)?);
        // Another checkout's task may end, and take `open` with it, just as we have made that.
        let written = disk::store(&path, &bytes).or_else(|_| disk::store(&path, &bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        if task.progress.state.is_over() {
            // The task is over even without this, which only makes hooks quicker to see it.
            self.retire(&self.store.ended_file()).ok();
        }
        Ok(())
    }

    /// Changes the record of the latest task, if there is one that can be read.
    pub fn amend(&self, change: impl FnOnce(&mut Task)) -> Result<()> {
        let Ok(Some(mut task)) = self.store.latest() else { return Ok(()) };
        change(&mut task);
        self.save(&task)
    }

    /// Ends a task that cannot be read. Returns where its file now is.
    pub fn set_aside(&self) -> Result<PathBuf> {
        let place = self.store.dir().join("damaged.json");
        let context = || format!("cannot move {}", self.store.open_file().display());
        self.retire(&place).with_context(context)?;
        fs::remove_file(self.store.ended_file()).ok();
        Ok(place)
    }

    fn retire(&self, to: &Path) -> io::Result<()> {
        disk::create_private_dir(&self.store.dir())?;
        fs::rename(self.store.open_file(), to)?;
        // This fails while another checkout has a task, as it should.
        fs::remove_dir(self.store.project_dir.join("open")).ok();
        Ok(())
    }
}
