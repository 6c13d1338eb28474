//! Snapshots that an earlier version made: plain trees, under `refs/style/` in the user's own
//! repository, where `git push --mirror` publishes them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use style_sys::disk;

use super::modes::{Mode, Modes, entries_in};
use super::{
    ADD, Archive, HOOK_TIME, Repository, Result, SnapshotId, modes, nul_terminated, paths_in,
};

const EMPTY_TREE_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

/// Moves them to the archive, if that can be done. It starts no git where there are none.
pub fn migrate_old_snapshots(root: &Path) {
    let Some(archive) = Archive::of(root) else { return };
    let is_unseen = archive.has_reftable() && !archive.exists();
    if is_unseen || archive.has_old_ref_files() {
        Repository::open(root, "", PathBuf::new(), Some(HOOK_TIME)).ok();
    }
}

impl Archive {
    fn has_reftable(&self) -> bool {
        self.common_dir.join("reftable").exists()
    }

    fn has_old_ref_files(&self) -> bool {
        if self.common_dir.join("refs/style").exists() {
            return true;
        }
        let Ok(Some(packed)) = disk::read_if_present(&self.common_dir.join("packed-refs")) else {
            return false;
        };
        memchr::memmem::find(&packed, b" refs/style/").is_some()
    }
}

impl Repository {
    /// Those of every checkout. Cut short, it can simply be run again.
    pub(super) fn move_old_snapshots(&self) -> Result<()> {
        if !self.archive.has_reftable() && !self.archive.has_old_ref_files() {
            return Ok(());
        }
        let format = "--format=%(objecttype) %(objectname) %(refname)";
        let patterns = ["refs/style/*/task/*", "refs/style/*/labels/*"];
        let listing = String::from_utf8(
            self.run_as_user(&[&["for-each-ref", format], &patterns[..]].concat(), b"")?,
        )?;
        let refs = listing.lines().filter_map(|line| line.strip_prefix("tree ")?.split_once(' '));
        let (mut ids, mut updates, mut deletions) = (String::new(), String::new(), String::new());
        for (id, name) in refs {
            ids += &format!("{id}\n");
            updates += &format!("update {name} {id}\n");
            deletions += &format!("delete {name} {id}\n");
            // Left by a git that was killed, since nobody writes these refs any more.
            fs::remove_file(self.archive.common_dir.join(format!("{name}.lock"))).ok();
        }
        if !ids.is_empty() {
            self.archive.create(self.is_sha256)?;
            let mut pack = self.users_git(&self.root)?;
            pack.args(["pack-objects", "--quiet", "--revs", "--window=0"]);
            self.output(pack.arg(self.archive.dir.join("objects/pack/pack")), ids.as_bytes())?;
            self.run(&["update-ref", "--stdin"], updates.as_bytes())?;
            self.run_as_user(&["update-ref", "--stdin"], deletions.as_bytes())?;
            tracing::debug!(count = ids.lines().count(), "moved old snapshots to the archive");
        }
        remove_empty_dirs(&self.archive.common_dir.join("refs/style"));
        Ok(())
    }

    /// The snapshot in today's form. An old one has no permissions, and holds each file as the
    /// repository's settings converted it. So a file that still converts to the same is taken as it
    /// is now, and any other as those settings would check it out.
    pub(super) fn current_form(&self, snapshot: &SnapshotId) -> Result<SnapshotId> {
        if self.run(&["cat-file", "-t", &snapshot.0], b"")?.trim_ascii() != b"tree" {
            return Ok(snapshot.clone());
        }
        let scratch = self.scratch()?;
        let [old_index, index, model] =
            ["old", "new", "tree"].map(|name| scratch.path().join(name));
        fs::create_dir(&model)?;
        let git = ConvertingGit { repository: self, index: &old_index };
        git.run(&self.root, &["read-tree", &snapshot.0], b"")?;
        git.run(&self.root, &["update-index", "-q", "--refresh"], b"")?;
        let changed = paths_in(&git.run(&self.root, &["diff-files", "--name-only", "-z"], b"")?);
        let changed = BTreeSet::from_iter(changed);
        let mut same = paths_in(&git.run(&self.root, &["ls-files", "-z"], b"")?);
        same.retain(|path| !changed.contains(path));
        git.run(&model, &["checkout-index", "-z", "--stdin"], &nul_terminated(&changed))?;
        self.guess_modes(&model, &modes::read(&model, &changed))?;

        self.run_on(&index, &ADD, &nul_terminated(&same))?;
        self.output(self.archive_git(&model, &index)?.args(ADD), &nul_terminated(&changed))?;
        let mut modes = modes::read(&model, &changed);
        modes.extend(modes::read(&self.root, &same));
        self.commit(&index, &modes)
    }

    /// What still exists keeps its permissions, for one that was private must stay so.
    fn guess_modes(&self, model: &Path, checked_out: &Modes) -> Result<()> {
        let setting =
            self.run_as_user(&["config", "--type=bool", "--default=true", "core.fileMode"], b"")?;
        let tracks_executable_bit = setting.trim_ascii() == b"true";
        let staged = self.output(self.listing()?.arg("--stage"), b"")?;
        let scripts = entries_in(&staged).filter(|(kind, _)| *kind == b"100755");
        let scripts = BTreeSet::from_iter(scripts.map(|(_, path)| path));
        for (path, mode) in checked_out.iter().rev() {
            let now = Mode::at(&self.root.join(path)).filter(|now| now.is_dir == mode.is_dir);
            let is_executable = match now {
                Some(now) if mode.is_dir || !tracks_executable_bit => {
                    now.apply_to(&model.join(path))?;
                    continue;
                }
                _ => {
                    mode.bits & 0o100 != 0
                        || (!tracks_executable_bit && scripts.contains(path.as_path()))
                }
            };
            let plain = now.unwrap_or(*mode).bits & 0o666;
            let bits = if is_executable { plain | (plain & 0o444) >> 2 } else { plain };
            Mode { bits, ..*mode }.apply_to(&model.join(path))?;
        }
        Ok(())
    }

    fn run_as_user(&self, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        self.output(self.users_git(&self.root)?.args(args), stdin)
    }
}

/// Git as the earlier version ran it, but on the archive's objects.
struct ConvertingGit<'a> {
    repository: &'a Repository,
    index: &'a Path,
}

impl ConvertingGit<'_> {
    fn run(&self, work_tree: &Path, args: &[&str], stdin: &[u8]) -> Result<Vec<u8>> {
        let Self { repository, index } = self;
        let mut git = repository.users_git(work_tree)?;
        let empty_tree = if repository.is_sha256 { EMPTY_TREE_SHA256 } else { EMPTY_TREE_SHA1 };
        git.env("GIT_INDEX_FILE", index).env("GIT_ATTR_SOURCE", empty_tree);
        git.env("GIT_OBJECT_DIRECTORY", repository.archive.dir.join("objects"));
        repository.output(git.args(args), stdin)
    }
}

fn remove_empty_dirs(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if let Ok(kind) = entry.file_type()
            && kind.is_dir()
        {
            remove_empty_dirs(&entry.path());
        }
    }
    fs::remove_dir(dir).ok();
}
