//! Makes the files what a snapshot says, without losing anything that the undo snapshot lacks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::umask;

use super::modes::{Mode, Modes};
use super::{
    ChangeKind, FileChange, Repository, Result, SnapshotError, SnapshotId, modes, nul_terminated,
    paths_in,
};

const IGNORE_FILE: &str = ".gitignore";

/// A rollback that has been worked out, but not made.
pub struct Restoration {
    pub target: SnapshotId,
    /// The files as they are now, with every one that would be overwritten.
    pub current: SnapshotId,
    pub changes: Vec<FileChange>,
    modes: Modes,
}

impl Repository {
    pub fn restoration(&self, target: &SnapshotId) -> Result<Restoration> {
        let target = &self.current_form(target)?;
        let wanted = paths_in(&self.run(&["ls-tree", "-r", "-z", "--name-only", &target.0], b"")?);
        let current = self.take_with(wanted.clone())?;
        let mut changes = self.changes(&current, target)?;
        if changes.iter().any(|change| change.path.ends_with(IGNORE_FILE)) {
            let unignored = self.unignored_under(target, &wanted, &changes)?;
            changes.retain(|change| {
                change.kind != ChangeKind::Deleted || unignored.contains(&change.path)
            });
        }
        let deleted = paths_of(&changes, ChangeKind::Deleted).cloned().collect();
        for path in paths_of(&changes, ChangeKind::Added) {
            if let Some(obstacle) = self.obstacle_to(path, &deleted) {
                return Err(SnapshotError::Obstructed { obstacle, path: path.clone() });
            }
        }
        let modes = self.modes_in(target)?;
        add_mode_changes(&mut changes, &self.modes_in(&current)?, &modes);
        Ok(Restoration { target: target.clone(), current, changes, modes })
    }

    /// Of the files to delete, those that the target would have held had they existed. The others
    /// look new only because an ignore rule has gone since.
    fn unignored_under(
        &self,
        target: &SnapshotId,
        wanted: &[PathBuf],
        changes: &[FileChange],
    ) -> Result<BTreeSet<PathBuf>> {
        let scratch = self.scratch()?;
        let (model, index) = (scratch.path().join("tree"), scratch.path().join("index"));
        fs::create_dir(&model)?;
        for path in paths_of(changes, ChangeKind::Deleted).map(|path| model.join(path)) {
            fs::create_dir_all(path.parent().unwrap_or(&model))?;
            fs::write(path, "")?;
        }
        self.check_out(target, wanted.iter().filter(|path| path.ends_with(IGNORE_FILE)), &model)?;
        let listing = ["ls-files", "-z", "--others", "--exclude-standard"];
        let mut git = self.users_git(&model)?;
        let output = self.output(git.env("GIT_INDEX_FILE", index).args(listing), b"")?;
        Ok(paths_in(&output).into_iter().collect())
    }

    /// A file that git would remove to make room for `path`, other than those that go anyway.
    fn obstacle_to(&self, path: &Path, deleted: &BTreeSet<PathBuf>) -> Option<PathBuf> {
        for ancestor in Vec::from_iter(path.ancestors()).into_iter().rev() {
            if self.is_dir(ancestor) == Some(false) {
                return if deleted.contains(ancestor) { None } else { Some(ancestor.into()) };
            }
        }
        let mut pending = vec![path.to_owned()];
        while let Some(dir) = pending.pop() {
            for entry in fs::read_dir(self.root.join(&dir)).into_iter().flatten().flatten() {
                let inner = dir.join(entry.file_name());
                if self.is_dir(&inner) == Some(true) {
                    pending.push(inner);
                } else if !deleted.contains(&inner) {
                    return Some(inner);
                }
            }
        }
        None
    }

    /// `None` if nothing is there. A link to a directory is no directory.
    fn is_dir(&self, path: &Path) -> Option<bool> {
        Some(fs::symlink_metadata(self.root.join(path)).ok()?.is_dir())
    }

    /// Cut short, it can simply be worked out and made again.
    pub(crate) fn restore(&self, restoration: &Restoration) -> Result<()> {
        let Restoration { target, changes, modes, .. } = restoration;
        tracing::debug!(files = changes.len(), "restoring a snapshot");
        let touched = modes::read(&self.root, changes.iter().map(|change| &change.path));
        for (path, mode) in touched.iter().filter(|(_, mode)| mode.is_dir) {
            Mode { bits: mode.bits | 0o700, ..*mode }.apply_to(&self.root.join(path))?;
        }
        let mut files = Vec::new();
        for FileChange { path, kind, .. } in changes {
            if *kind == ChangeKind::Deleted {
                self.delete_with_empty_dirs(path)?;
            } else if !matches!(modes.get(path), Some(Mode { is_dir: true, .. })) {
                files.push(path);
            }
        }
        // Nobody else may read a file before it has its permissions.
        let usual = umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
        let written = self.check_out(target, files.into_iter(), &self.root);
        umask(usual);
        written?;
        for (path, mode) in modes.iter().rev() {
            mode.apply_to(&self.root.join(path))?;
        }
        Ok(())
    }

    fn delete_with_empty_dirs(&self, path: &Path) -> Result<()> {
        fs::remove_file(self.root.join(path))
            .map_err(|source| SnapshotError::Delete { path: path.into(), source })?;
        for dir in path.ancestors().skip(1) {
            if dir.as_os_str().is_empty() || fs::remove_dir(self.root.join(dir)).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn check_out<'a>(
        &self,
        tree: &SnapshotId,
        paths: impl Iterator<Item = &'a PathBuf>,
        into: &Path,
    ) -> Result<()> {
        let scratch = self.scratch()?;
        let index = scratch.path().join("index");
        self.run_on(&index, &["read-tree", &tree.0], b"")?;
        let checkout = ["checkout-index", "--force", "-z", "--stdin"];
        self.output(self.archive_git(into, &index)?.args(checkout), &nul_terminated(paths))?;
        Ok(())
    }
}

fn paths_of(changes: &[FileChange], kind: ChangeKind) -> impl Iterator<Item = &PathBuf> {
    changes.iter().filter(move |change| change.kind == kind).map(|change| &change.path)
}

/// Adds the files and folders that differ only in their permissions.
fn add_mode_changes(changes: &mut Vec<FileChange>, current: &Modes, target: &Modes) {
    let listed = BTreeSet::from_iter(changes.iter().map(|change| change.path.clone()));
    for (path, mode) in target {
        if let Some(now) = current.get(path)
            && now != mode
            && !listed.contains(path)
        {
            changes.push(FileChange {
                path: path.clone(),
                kind: ChangeKind::Modified,
                lines: Some((0, 0)),
            });
        }
    }
}
