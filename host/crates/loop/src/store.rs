//! Where one checkout's task is kept, under `state/loop/PROJECT`.
//!
//! `open/KEY.json` is a task in progress, and `open` exists only while there is one, so a hook
//! soon learns that it has nothing to do. `KEY/` is locked by writers, and holds the last task that
//! ended. Files are replaced by rename, so readers take no lock.
//!
//! Under `loop/PROJECT`, `KEY.json` says whose task it is, and `open/KEY.json` is empty.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use xxhash_rust::xxh3::xxh3_64;

use super::owner::Owner;
use super::snapshot::HOOK_TIME;
use super::task::Task;
use super::tasks::Tasks;

const FORMAT: u32 = 1;
const MAX_LOCK_WAIT: Duration = Duration::from_secs(20);
/// Set for a verification, to the directory of the task that it is for.
pub(crate) const VERIFYING: &str = "STYLE_VERIFYING";

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: u32,
    /// Of `task`, against damage that leaves valid JSON.
    #[serde(default)]
    checksum: &'a str,
    #[serde(borrow)]
    task: Option<&'a RawValue>,
}

#[derive(Serialize, Deserialize)]
struct StoredOwner {
    format: u32,
    #[serde(rename = "claim")]
    owner: Owner,
}

#[derive(Clone)]
pub struct TaskStore {
    pub(super) tasks: Tasks,
    /// Names the checkout, wherever it is moved.
    pub(super) key: String,
    pub(super) owner: Owner,
    /// How long git may take. With none, the user is there to interrupt it.
    pub(super) git_time: Option<Duration>,
}

/// The right to write. It ends when this is dropped, or the process dies.
pub struct Locked<'a> {
    pub store: &'a TaskStore,
    _dir: File,
}

fn checksum(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

impl TaskStore {
    pub(super) fn new(tasks: &Tasks, key: &str, owner: Owner) -> Self {
        Self { tasks: tasks.clone(), key: key.into(), owner, git_time: Some(HOOK_TIME) }
    }

    /// The store with this key, if its claim or its task says whose it is.
    pub(super) fn known(tasks: &Tasks, key: &str) -> Option<Self> {
        let mut store = Self::new(tasks, key, Owner::on_path(Path::new(""), key));
        match store.stored_owner() {
            Some(owner) => store.owner = owner,
            None => store.owner.root = read(&store.open_file()).ok()??.root,
        }
        Some(store)
    }

    fn stored_owner(&self) -> Option<Owner> {
        let bytes = disk::read_if_present(&self.owner_file()).ok()??;
        Some(style_store::from_json::<StoredOwner>(&bytes, FORMAT).ok()?.owner)
    }

    pub(super) fn save_owner(&self) -> Result<()> {
        let bytes = serde_json::to_vec(&StoredOwner { format: FORMAT, owner: self.owner.clone() })?;
        write(&self.owner_file(), &bytes)
    }

    /// This store, for its checkout at another path.
    pub(super) fn seen_at(&self, root: &Path) -> Self {
        Self { owner: Owner::on(root, &self.owner.snapshots), ..self.clone() }
    }

    /// Notes where the checkout is, if the home can be written.
    pub(super) fn move_to(&mut self, root: &Path) {
        let moved = self.seen_at(root);
        if moved.owner != self.owner {
            *self = moved;
            self.save_owner().ok();
            if self.open().is_ok_and(|task| task.is_some()) {
                write(&self.open_mark(), b"").ok();
            }
        }
    }

    /// Starts out with what `other` holds, unless another process has just seen to that.
    pub(super) fn copy_from(&self, other: &Self) -> Result<()> {
        let _locked = self.lock()?;
        if self.owner_file().exists() {
            return Ok(());
        }
        for file_of in [Self::ended_file, Self::open_file, Self::open_mark] {
            if let Some(bytes) = disk::read_if_present(&file_of(other))? {
                write(&file_of(self), &bytes)?;
            }
        }
        self.save_owner()
    }

    pub fn dir(&self) -> PathBuf {
        self.tasks.records.join(&self.key)
    }

    pub fn open_file(&self) -> PathBuf {
        self.tasks.records.join("open").join(format!("{}.json", self.key))
    }

    pub(super) fn owner_file(&self) -> PathBuf {
        self.tasks.owners.join(format!("{}.json", self.key))
    }

    /// There from after a task's record is first written, until before it is put away.
    fn open_mark(&self) -> PathBuf {
        self.tasks.owners.join("open").join(format!("{}.json", self.key))
    }

    fn ended_file(&self) -> PathBuf {
        self.dir().join("ended.json")
    }

    /// The task in progress.
    pub fn open(&self) -> Result<Option<Task>, Diagnostic> {
        Ok(self.read_open()?.filter(|task| !task.progress.state.is_over()))
    }

    /// The task in progress, else the last one. A damaged record of that one is only forgotten.
    pub fn latest(&self) -> Result<Option<Task>, Diagnostic> {
        Ok(self.read_open()?.or_else(|| self.read(&self.ended_file()).ok().flatten()))
    }

    fn read_open(&self) -> Result<Option<Task>, Diagnostic> {
        let (path, was_open) = (self.open_file(), self.open_mark().exists());
        match self.read(&path)? {
            None if was_open && self.open_mark().exists() => {
                Err(super::damaged(format!("{} has been deleted", path.display())))
            }
            task => Ok(task),
        }
    }

    fn read(&self, path: &Path) -> Result<Option<Task>, Diagnostic> {
        Ok(read(path)?.map(|task| Task { root: self.owner.root.clone(), ..task }))
    }

    /// Ends a task that cannot be read. Returns where its record now is, if it has one.
    pub fn set_aside(&self) -> Result<Option<PathBuf>> {
        if self.open_file().symlink_metadata().is_err_and(|error| is_absent(&error)) {
            remove_with_dir(&self.open_mark())?;
            return Ok(None);
        }
        let place = self.dir().join("damaged.json");
        let context = || format!("cannot move {}", self.open_file().display());
        self.lock()?.retire(&place).with_context(context)?;
        fs::remove_file(self.ended_file()).ok();
        Ok(Some(place))
    }

    pub fn lock(&self) -> Result<Locked<'_>> {
        let path = self.dir();
        let busy = |why| Diagnostic::error(Code::TaskBusy, why);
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
        self.store.save_owner()?;
        write(&self.store.open_file(), &serde_json::to_vec(&stored)?)?;
        // The move is made even without these, which only serve later hooks.
        if task.progress.state.is_over() {
            self.retire(&self.store.ended_file()).ok();
        } else {
            write(&self.store.open_mark(), b"").ok();
        }
        Ok(())
    }

    /// Changes the record of the latest task, if there is one that can be read.
    pub fn amend(&self, change: impl FnOnce(&mut Task)) -> Result<()> {
        let Ok(Some(mut task)) = self.store.latest() else { return Ok(()) };
        change(&mut task);
        self.save(&task)
    }

    fn retire(&self, to: &Path) -> io::Result<()> {
        remove_with_dir(&self.store.open_mark())?;
        disk::create_private_dir(&self.store.dir())?;
        fs::rename(self.store.open_file(), to)?;
        remove_with_dir(&self.store.open_file())
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // Another checkout's task may end, and take `open` with it, just as we have made that.
    let written = disk::store(path, bytes).or_else(|_| disk::store(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn remove_with_dir(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if !is_absent(&error) => return Err(error),
        // This fails while another checkout has a task, as it should.
        _ => drop(file.parent().map(fs::remove_dir)),
    }
    Ok(())
}
