//! Where one checkout's task is kept, under `state/loop/PROJECT`.
//!
//! `open/KEY.json` is a task in progress, and `open` exists only while there is one, so a hook
//! soon learns that it has nothing to do. `KEY/` is locked by writers, and holds the last task that
//! ended. Files are replaced by rename, so readers take no lock.
//!
//! Under `loop/PROJECT`, `KEY.json` says whose task it is, and `open/KEY.json` is empty.

#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use style_store::{Home, Scope, WriteError};
use style_sys::disk;
use style_sys::lock::lock_within;
use style_text::diagnostic::{Code, Diagnostic};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{LoopError, damaged};
use crate::owner::Owner;
use crate::snapshot::{HOOK_TIME, Repository};
use crate::task::Task;

const FORMAT: u32 = 1;
const MAX_LOCK_WAIT: Duration = Duration::from_secs(20);
/// Set for a verification, to the directory of the task that it is for.
pub(crate) const VERIFYING: &str = "STYLE_VERIFYING";

#[derive(Serialize, Deserialize)]
struct StoredTask<'a> {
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

/// Where one project's tasks are kept.
#[derive(Clone)]
pub(crate) struct TaskDirs {
    pub records: PathBuf,
    /// Whose they are, and which are open. It is not in `state`, so the loss of that is noticed.
    pub owners: PathBuf,
}

impl TaskDirs {
    pub(crate) fn of(home: &Home, scope: &Scope) -> Self {
        let project = Path::new("loop").join(scope.dir_name());
        Self { records: home.state_dir().join(&project), owners: home.root.join(project) }
    }
}

#[derive(Clone)]
pub struct TaskStore {
    dirs: TaskDirs,
    /// Names the checkout, wherever it is moved.
    pub(crate) key: String,
    pub(crate) owner: Owner,
    /// How long git may take. With none, the user is there to interrupt it.
    pub(crate) git_time: Option<Duration>,
}

/// The right to write. It ends when this is dropped, or the process dies.
pub(crate) struct LockedStore<'a> {
    store: &'a TaskStore,
    _dir: File,
}

pub(crate) fn short_digest(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

impl TaskStore {
    pub(crate) fn new(dirs: &TaskDirs, key: &str, owner: Owner) -> Self {
        Self { dirs: dirs.clone(), key: key.into(), owner, git_time: Some(HOOK_TIME) }
    }

    /// The store with this key, if its owner file or its task says whose it is.
    pub(crate) fn known(dirs: &TaskDirs, key: &str) -> Option<Self> {
        let mut store = Self::new(dirs, key, Owner::on_path(Path::new(""), key));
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

    pub(crate) fn save_owner(&self) -> Result<(), LoopError> {
        write_json(&self.owner_file(), &StoredOwner { format: FORMAT, owner: self.owner.clone() })
    }

    /// This store, for its checkout at another path.
    pub(crate) fn seen_at(&self, root: &Path) -> Self {
        Self { owner: Owner::on(root, &self.owner.snapshots), ..self.clone() }
    }

    /// Notes where the checkout is, if the home can be written.
    pub(crate) fn move_to(&mut self, root: &Path) {
        let moved = self.seen_at(root);
        if moved.owner != self.owner {
            *self = moved;
            self.save_owner().ok();
            if matches!(self.open(), Ok(Some(_))) {
                write(&self.open_marker(), b"").ok();
            }
        }
    }

    /// Starts out with what `other` holds, unless another process has just seen to that.
    pub(crate) fn copy_from(&self, other: &Self) -> Result<(), LoopError> {
        let _locked = self.lock()?;
        if self.owner_file().exists() {
            return Ok(());
        }
        for file_of in [Self::ended_file, Self::open_file, Self::open_marker] {
            if let Some(bytes) = disk::read_if_present(&file_of(other))? {
                write(&file_of(self), &bytes)?;
            }
        }
        self.save_owner()
    }

    /// The checkout's snapshots. Git's time starts now.
    pub(crate) fn repository(&self) -> Result<Repository, Diagnostic> {
        Repository::open(
            &self.owner.root,
            &self.owner.snapshots,
            self.dir().join("cache"),
            self.git_time,
        )
    }

    pub(crate) fn dir(&self) -> PathBuf {
        self.dirs.records.join(&self.key)
    }

    pub(crate) fn open_file(&self) -> PathBuf {
        self.dirs.records.join("open").join(format!("{}.json", self.key))
    }

    pub(crate) fn owner_file(&self) -> PathBuf {
        self.dirs.owners.join(format!("{}.json", self.key))
    }

    /// There from after a task's record is first written, until before it is put away.
    fn open_marker(&self) -> PathBuf {
        self.dirs.owners.join("open").join(format!("{}.json", self.key))
    }

    fn ended_file(&self) -> PathBuf {
        self.dir().join("ended.json")
    }

    /// The task in progress.
    pub(crate) fn open(&self) -> Result<Option<Task>, Diagnostic> {
        Ok(self.read_open()?.filter(|task| !task.progress.state.is_over()))
    }

    /// The task in progress, else the last one. A damaged record of that one is only forgotten.
    pub fn latest(&self) -> Result<Option<Task>, Diagnostic> {
        match self.read_open()? {
            Some(task) => Ok(Some(task)),
            None => Ok(self.read(&self.ended_file()).unwrap_or_default()),
        }
    }

    fn read_open(&self) -> Result<Option<Task>, Diagnostic> {
        let (path, was_open) = (self.open_file(), self.open_marker().exists());
        match self.read(&path)? {
            None if was_open && self.open_marker().exists() => {
                Err(damaged(format!("{} has been deleted", path.display())))
            }
            task => Ok(task),
        }
    }

    fn read(&self, path: &Path) -> Result<Option<Task>, Diagnostic> {
        Ok(read(path)?.map(|task| Task { root: self.owner.root.clone(), ..task }))
    }

    /// Ends a task that cannot be read. Returns where its record now is, if it has one.
    pub fn set_aside(&self) -> Result<Option<PathBuf>, LoopError> {
        if let Err(error) = self.open_file().symlink_metadata()
            && is_absent(&error)
        {
            remove_with_dir(&self.open_marker())?;
            return Ok(None);
        }
        let place = self.dir().join("damaged.json");
        self.lock()?
            .retire(&place)
            .map_err(|source| LoopError::SetAside { path: self.open_file(), source })?;
        fs::remove_file(self.ended_file()).ok();
        Ok(Some(place))
    }

    pub(crate) fn lock(&self) -> Result<LockedStore<'_>, LoopError> {
        let path = self.dir();
        if std::env::var_os(VERIFYING).is_some_and(|dir| dir == path) {
            // The try is itself a change to our state, which fails the step.
            disk::replace(&path.join("disturbed"), b"", 0o600).ok();
            return Err(Diagnostic::error(
                Code::TaskBusy,
                "a verification may not change its own task",
            )
            .into());
        }
        let opened = disk::create_private_dir(&path).and_then(|()| File::open(&path));
        let dir = opened.map_err(|source| LoopError::UnusableDir { dir: path, source })?;
        match lock_within(&dir, MAX_LOCK_WAIT) {
            Ok(()) => Ok(LockedStore { store: self, _dir: dir }),
            Err(TryLockError::Error(error)) => Err(error.into()),
            Err(TryLockError::WouldBlock) => {
                let message =
                    "another process is at work on this task, most likely verifying a step";
                let busy = Diagnostic::error(Code::TaskBusy, message);
                Err(busy.help("wait for it, or interrupt the agent").into())
            }
        }
    }
}

/// Why a task's record cannot be used.
#[derive(Debug, thiserror::Error)]
enum RecordError {
    #[error("it is damaged")]
    Malformed,
    #[error("a later version of style wrote it")]
    NewerFormat,
    #[error("something other than style changed it")]
    WrongChecksum,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

fn read(path: &Path) -> Result<Option<Task>, Diagnostic> {
    try_read(path).map_err(|error| damaged(format!("cannot read {}: {error}", path.display())))
}

fn try_read(path: &Path) -> Result<Option<Task>, RecordError> {
    let text = match disk::open_regular(path) {
        Err(error) if is_absent(&error) => return Ok(None),
        opened => io::read_to_string(opened?)?,
    };
    tracing::debug!(path = %path.display(), "read a task's record");
    let stored: StoredTask = serde_json::from_str(&text).map_err(|_| RecordError::Malformed)?;
    if stored.format > FORMAT {
        return Err(RecordError::NewerFormat);
    }
    let task = stored.task.map(RawValue::get).unwrap_or_default();
    if short_digest(task.as_bytes()) != stored.checksum {
        return Err(RecordError::WrongChecksum);
    }
    Ok(serde_json::from_str(task)?)
}

impl LockedStore<'_> {
    pub(crate) fn save(&self, task: &Task) -> Result<(), LoopError> {
        let raw = serde_json::value::to_raw_value(task).map_err(WriteError::Encode)?;
        let stored = StoredTask {
            format: FORMAT,
            checksum: &short_digest(raw.get().as_bytes()),
            task: Some(&raw),
        };
        self.store.save_owner()?;
        write_json(&self.store.open_file(), &stored)?;
        // The transition holds even without these, which only serve later hooks.
        if task.progress.state.is_over() {
            self.retire(&self.store.ended_file()).ok();
        } else {
            write(&self.store.open_marker(), b"").ok();
        }
        Ok(())
    }

    /// Changes the record of the latest task, if there is one that can be read.
    pub(crate) fn amend(&self, change: impl FnOnce(&mut Task)) -> Result<(), LoopError> {
        let Ok(Some(mut task)) = self.store.latest() else { return Ok(()) };
        change(&mut task);
        self.save(&task)
    }

    fn retire(&self, to: &Path) -> io::Result<()> {
        remove_with_dir(&self.store.open_marker())?;
        disk::create_private_dir(&self.store.dir())?;
        fs::rename(self.store.open_file(), to)?;
        remove_with_dir(&self.store.open_file())
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), LoopError> {
    write(path, &serde_json::to_vec(value).map_err(WriteError::Encode)?)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), LoopError> {
    // Another checkout's task may end, and take `open` with it, just as we have made that.
    let written = disk::store(path, bytes).or_else(|_| disk::store(path, bytes));
    Ok(written.map_err(|source| WriteError::Write { path: path.into(), source })?)
}

fn remove_with_dir(file: &Path) -> io::Result<()> {
    if let Err(error) = fs::remove_file(file)
        && !is_absent(&error)
    {
        return Err(error);
    }
    if let Some(dir) = file.parent() {
        // This fails while another checkout has a task, as it should.
        fs::remove_dir(dir).ok();
    }
    Ok(())
}
