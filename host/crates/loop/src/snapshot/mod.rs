//! Snapshots of a checkout, as commits in a git repository of ours.
//!
//! The user's repository is asked only which files there are. Git converts nothing, so that a
//! snapshot has the very bytes, and runs no hook.

mod archive;
mod compare;
mod error;
mod migrate;
mod modes;
mod refs;
mod restore;

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, fs};

pub(crate) use archive::Archive;
pub use compare::{ChangeKind, FileChange};
use error::Result;
pub use error::SnapshotError;
pub use migrate::migrate_old_snapshots;
pub(crate) use restore::Restoration;
use serde::{Deserialize, Serialize};
use style_sys::git::GitError;
use style_sys::{disk, git};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;
use tempfile::TempDir;

use crate::PLAN_FILE;

const SETTINGS: [&str; 9] = [
    "core.attributesFile=/dev/null",
    "core.autocrlf=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.quotePath=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "index.sparse=false",
];
/// Git would put a large file in a pack of its own.
const ADD: [&str; 8] = [
    "-c",
    "core.bigFileThreshold=2047m",
    "update-index",
    "--add",
    "--remove",
    "--replace",
    "-z",
    "--stdin",
];
/// How long a hook waits for all the git commands of one snapshot and its comparison.
pub(crate) const HOOK_TIME: Duration = Duration::from_secs(120);
/// And for the first, which has no work to do.
const FIRST_ANSWER_TIME: Duration = Duration::from_secs(10);

/// The id of a snapshot, whose top is the project's root.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SnapshotId(String);

impl SnapshotId {
    fn from_output(output: &[u8]) -> Self {
        Self(String::from_utf8_lossy(output.trim_ascii()).into())
    }
}

impl fmt::Display for SnapshotId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub struct Repository {
    root: PathBuf,
    /// The user's, of this worktree.
    git_dir: PathBuf,
    archive: Archive,
    is_sha256: bool,
    /// What our refs start with.
    namespace: String,
    /// Holds our index, which spares git from reading unchanged files again.
    cache: PathBuf,
    deadline: Option<Instant>,
}

impl Repository {
    /// Its snapshots are kept under `name`. With a `time`, all its git commands share that.
    pub(crate) fn open(
        root: &Path,
        name: &str,
        cache: PathBuf,
        time: Option<Duration>,
    ) -> Result<Self, Diagnostic> {
        let answer = ask_git(
            root,
            &["rev-parse", "--show-object-format", "--absolute-git-dir"],
            time.is_some(),
        );
        let answer = answer.map_err(|error| git_required(root, &error_chain(&error)))?;
        if !git::is_work_tree_top(root)
            && ask_git(root, &["check-ignore", "."], time.is_some()).is_ok()
        {
            return Err(git_required(root, "the one around it ignores it"));
        }
        let mut lines = answer.trim_ascii_end().splitn(2, |byte| *byte == b'\n');
        let repository = Self {
            root: disk::real_path(root),
            is_sha256: lines.next() == Some(b"sha256"),
            git_dir: OsStr::from_bytes(lines.next().unwrap_or_default()).into(),
            archive: Archive::of(root).ok_or_else(|| git_required(root, "there is no `.git`"))?,
            namespace: format!("refs/style/{name}"),
            cache,
            deadline: time.map(|time| Instant::now() + time),
        };
        // An old snapshot that is damaged must not keep new ones from being taken.
        repository.move_old_snapshots().ok();
        Ok(repository)
    }

    /// The tracked and untracked files as they are now, without the ignored ones and the plan.
    pub(crate) fn take(&self) -> Result<SnapshotId> {
        self.take_with(Vec::new())
    }

    fn take_with(&self, even_if_ignored: Vec<PathBuf>) -> Result<SnapshotId> {
        self.try_take(even_if_ignored).map_err(|error| SnapshotError::Take(error.into()))
    }

    fn try_take(&self, even_if_ignored: Vec<PathBuf>) -> Result<SnapshotId> {
        let all = ["--cached", "--others", "--exclude-standard"];
        let listed = paths_in(&self.output(self.listing()?.args(all), b"")?);
        let files = self.present(listed.into_iter().chain(even_if_ignored));
        tracing::debug!(files = files.len(), "taking a snapshot");
        // Our index may be damaged, or name objects that git has since pruned.
        self.write_tree(&files, true).or_else(|_| self.write_tree(&files, false))
    }

    /// `git ls-files`, as the user would run it in the project.
    fn listing(&self) -> Result<Command> {
        let mut git = git::command()?;
        git.current_dir(&self.root).args(["-c", "core.fsmonitor=false", "ls-files", "-z"]);
        Ok(git)
    }

    /// Those that are files or links now. That leaves out submodules and nested repositories.
    fn present(&self, paths: impl Iterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
        let mut real_dirs = HashMap::new();
        let mut present = BTreeSet::new();
        for path in paths.filter(|path| path != Path::new(PLAN_FILE)) {
            let full = self.root.join(&path);
            let dir = full.parent().unwrap_or(&full).to_owned();
            let is_in_real_dir =
                *real_dirs.entry(dir).or_insert_with_key(|dir| disk::real_path(dir) == *dir);
            if is_in_real_dir
                && let Ok(found) = fs::symlink_metadata(&full)
                && (found.is_file() || found.is_symlink())
            {
                present.insert(path);
            }
        }
        present
    }

    fn write_tree(&self, files: &BTreeSet<PathBuf>, reuses_index: bool) -> Result<SnapshotId> {
        let scratch = self.scratch()?;
        let (index, kept) = (scratch.path().join("index"), self.cache.join("archive-index"));
        // A link keeps the index's time, by which git knows which of its entries to distrust.
        if reuses_index && fs::hard_link(&kept, &index).is_ok() {
            let known = paths_in(&self.run_on(&index, &["ls-files", "-z"], b"")?);
            let gone = nul_terminated(known.iter().filter(|path| !files.contains(*path)));
            if !gone.is_empty() {
                self.run_on(&index, &["update-index", "--force-remove", "-z", "--stdin"], &gone)?;
            }
        }
        self.run_on(&index, &ADD, &nul_terminated(files))?;
        let snapshot = self.commit(&index, &modes::read(&self.root, files))?;
        fs::rename(&index, &kept).ok();
        Ok(snapshot)
    }

    fn scratch(&self) -> Result<TempDir> {
        let made =
            disk::create_private_dir(&self.cache).and_then(|()| TempDir::new_in(&self.cache));
        made.map_err(|source| SnapshotError::UnwritableDir { dir: self.cache.clone(), source })
    }

    /// For a command that has no use for an index.
    fn run(&self, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        self.run_on(&self.archive.dir.join("no-index"), args, stdin)
    }

    fn run_on(&self, index: &Path, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        self.output(self.archive_git(&self.root, index)?.args(args), stdin)
    }

    fn output(&self, git: &mut Command, stdin: &[u8]) -> Result<Vec<u8>> {
        match self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(time) => Ok(git::output_within(git, stdin, time)?),
            None => Ok(git::output(git, stdin)?),
        }
    }

    /// Git in the archive.
    fn archive_git(&self, work_tree: &Path, index: &Path) -> Result<Command> {
        if !self.archive.exists() {
            self.archive.create(self.is_sha256)?;
        }
        let mut git = self.users_git(work_tree)?;
        git.env("GIT_DIR", &self.archive.dir).env("GIT_INDEX_FILE", index);
        Ok(git)
    }

    /// Git in the user's repository, with the project's root as its top.
    fn users_git(&self, work_tree: &Path) -> Result<Command> {
        let mut git = git::command()?;
        git.current_dir(work_tree).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", work_tree);
        Ok(git)
    }
}

/// For a question that gives git no work.
fn ask_git(root: &Path, args: &[&str], is_timed: bool) -> Result<Vec<u8>, GitError> {
    let mut git = git::command()?;
    git.current_dir(root).args(args);
    if is_timed {
        git::output_within(&mut git, b"", FIRST_ANSWER_TIME)
    } else {
        git::output(&mut git, b"")
    }
}

fn git_required(root: &Path, why: &str) -> Diagnostic {
    let message = format!("snapshots need {} to be in a git repository: {why}", root.display());
    Diagnostic::error(Code::GitRequired, message).help("run `git init` there; no commit is needed")
}

fn paths_in(output: &[u8]) -> Vec<PathBuf> {
    let names = output.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| OsStr::from_bytes(name).into()).collect()
}

/// For git's `-z --stdin`.
fn nul_terminated<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for path in paths {
        bytes.extend(path.as_os_str().as_bytes());
        bytes.push(0);
    }
    bytes
}
