//! Snapshots of a checkout, as commits in a git repository of ours.
//!
//! The user's repository is asked only which files there are. Git converts nothing, so that a
//! snapshot has the very bytes, and runs no hook.

mod archive;
mod modes;
mod old;
mod refs;
mod restore;

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use anyhow::{Context, Result};
pub(crate) use archive::Archive;
pub use old::migrate_old_snapshots;
pub(crate) use restore::Restoration;
use serde::{Deserialize, Serialize};
use style_sys::{disk, git};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::vocabulary;
use tempfile::TempDir;

use super::plan::PLAN_FILE;
use super::store::TaskStore;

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

vocabulary! {
    pub enum ChangeKind {
        Added = "added",
        Modified = "modified",
        Deleted = "deleted",
    }
}

#[derive(Debug, Clone)]
pub struct FileChange {
    /// From the project's root.
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Added and removed; `None` for a binary file.
    pub lines: Option<(usize, usize)>,
}

impl FileChange {
    pub fn name(&self) -> String {
        self.path.to_string_lossy().into()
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
    pub fn open(store: &TaskStore) -> Result<Self> {
        let cache = store.dir().join("cache");
        Self::open_as(&store.owner.root, &store.owner.snapshots, cache, store.git_time)
    }

    fn open_as(root: &Path, name: &str, cache: PathBuf, time: Option<Duration>) -> Result<Self> {
        let ask = |args: &[&str]| {
            let mut git = git::command()?;
            git.current_dir(root).args(args);
            match time {
                Some(_) => git::output_within(&mut git, b"", FIRST_ANSWER_TIME),
                None => git::output(&mut git, b""),
            }
        };
        let unfit = |why: &str| {
            let place = root.display();
            let message = format!("snapshots need {place} to be in a git repository: {why}");
            Diagnostic::error(Code::GitRequired, message)
                .help("run `git init` there; no commit is needed")
        };
        let answer = ask(&["rev-parse", "--show-object-format", "--absolute-git-dir"]);
        let answer = answer.map_err(|error| unfit(&style_text::error_chain(&error)))?;
        if !git::is_work_tree_top(root) && ask(&["check-ignore", "."]).is_ok() {
            return Err(unfit("the one around it ignores it").into());
        }
        let mut lines = answer.trim_ascii_end().splitn(2, |byte| *byte == b'\n');
        let repository = Self {
            root: disk::real_path(root),
            is_sha256: lines.next() == Some(b"sha256"),
            git_dir: OsStr::from_bytes(lines.next().unwrap_or_default()).into(),
            archive: Archive::of(root).ok_or_else(|| unfit("there is no `.git`"))?,
            namespace: format!("refs/style/{name}"),
            cache,
            deadline: time.map(|time| Instant::now() + time),
        };
        // An old snapshot that is damaged must not keep new ones from being taken.
        repository.take_over_old_snapshots().ok();
        Ok(repository)
    }

    /// The tracked and untracked files as they are now, without the ignored ones and the plan.
    pub fn take(&self) -> Result<SnapshotId> {
        self.take_with(Vec::new())
    }

    fn take_with(&self, even_if_ignored: Vec<PathBuf>) -> Result<SnapshotId> {
        let take = || {
            let all = ["--cached", "--others", "--exclude-standard"];
            let listed = paths_in(&self.output(self.listing()?.args(all), b"")?);
            let files = self.present(listed.into_iter().chain(even_if_ignored));
            // Our index may be damaged, or name objects that git has since pruned.
            self.write_tree(&files, true).or_else(|_| self.write_tree(&files, false))
        };
        take().context("cannot take a snapshot")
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
        let is_present = |path: &PathBuf| {
            let full = self.root.join(path);
            let dir = full.parent().unwrap_or(&full).to_owned();
            path != Path::new(PLAN_FILE)
                && *real_dirs.entry(dir).or_insert_with_key(|dir| disk::real_path(dir) == *dir)
                && fs::symlink_metadata(&full).is_ok_and(|it| it.is_file() || it.is_symlink())
        };
        paths.filter(is_present).collect()
    }

    fn write_tree(&self, files: &BTreeSet<PathBuf>, reuses_index: bool) -> Result<SnapshotId> {
        let scratch = self.scratch()?;
        let (index, kept) = (scratch.path().join("index"), self.cache.join("archive-index"));
        let run = |args: &[&str], stdin: &[u8]| self.run_on(&index, args, stdin);
        // A link keeps the index's time, by which git knows which of its entries to distrust.
        if reuses_index && fs::hard_link(&kept, &index).is_ok() {
            let known = paths_in(&run(&["ls-files", "-z"], b"")?);
            let gone = joined(known.iter().filter(|path| !files.contains(*path)));
            if !gone.is_empty() {
                run(&["update-index", "--force-remove", "-z", "--stdin"], &gone)?;
            }
        }
        run(&ADD, &joined(files))?;
        let snapshot = self.commit(&index, &modes::read(&self.root, files))?;
        fs::rename(&index, &kept).ok();
        Ok(snapshot)
    }

    pub fn changes(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<FileChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        let output = self.compare(from, to, &["-z", "--raw", "--numstat"])?;
        // Two fields for each file, then one with its counts.
        let fields: Vec<&[u8]> = output.split(|byte| *byte == 0).collect();
        let (described, counted) = fields.split_at(fields.len() / 3 * 2);
        let change = |([modes, path], counts): (&[&[u8]; 2], &&[u8])| {
            let counts = String::from_utf8_lossy(counts);
            let mut numbers = counts.split('\t').map(|number| number.parse().ok());
            FileChange {
                path: OsStr::from_bytes(path).into(),
                kind: match modes.last() {
                    Some(b'A') => ChangeKind::Added,
                    Some(b'D') => ChangeKind::Deleted,
                    _ => ChangeKind::Modified,
                },
                lines: numbers.next().flatten().zip(numbers.next().flatten()),
            }
        };
        Ok(described.as_chunks().0.iter().zip(counted).map(change).collect())
    }

    pub fn unified_diff(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<u8>> {
        self.compare(from, to, &["--patch"])
    }

    fn compare(&self, from: &SnapshotId, to: &SnapshotId, options: &[&str]) -> Result<Vec<u8>> {
        let compare = || {
            let (from, to) = (self.current_form(from)?, self.current_form(to)?);
            self.run(
                &[&["diff-tree", "-r", "--no-renames"], options, &[&from.0, &to.0]].concat(),
                b"",
            )
        };
        compare().context("cannot compare two snapshots")
    }

    fn scratch(&self) -> Result<TempDir> {
        let made =
            disk::create_private_dir(&self.cache).and_then(|()| TempDir::new_in(&self.cache));
        made.with_context(|| format!("cannot write in {}", self.cache.display()))
    }

    /// For a command that has no use for an index.
    fn run(&self, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        self.run_on(&self.archive.dir.join("no-index"), args, stdin)
    }

    fn run_on(&self, index: &Path, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        self.output(self.own_git(&self.root, index)?.args(args), stdin)
    }

    fn output(&self, git: &mut Command, stdin: &[u8]) -> Result<Vec<u8>> {
        match self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(time) => Ok(git::output_within(git, stdin, time)?),
            None => Ok(git::output(git, stdin)?),
        }
    }

    /// Git in the archive.
    fn own_git(&self, work_tree: &Path, index: &Path) -> Result<Command> {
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

fn paths_in(output: &[u8]) -> Vec<PathBuf> {
    let names = output.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| OsStr::from_bytes(name).into()).collect()
}

fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    let terminated = |path: &'a PathBuf| path.as_os_str().as_bytes().iter().copied().chain([0]);
    paths.into_iter().flat_map(terminated).collect()
}
