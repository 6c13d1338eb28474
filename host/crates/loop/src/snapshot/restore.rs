//! Makes the files what a snapshot says, without losing anything that the undo snapshot lacks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::process::umask;

use super::modes::{Mode, Modes};
use super::{ChangeKind, FileChange, Repository, SnapshotId, joined, modes, paths_in};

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
        let deleted = paths(&changes, |kind| kind == ChangeKind::Deleted).cloned().collect();
        for path in paths(&changes, |kind| kind == ChangeKind::Added) {
            if let Some(obstacle) = self.obstacle_to(path, &deleted) {
                bail!(
                    "{} is in the way of {}, and no snapshot holds it; move it, and try again",
                    obstacle.display(),
                    path.display()
                );
            }
        }
        let (modes, current_modes) = (self.modes_in(target)?, self.modes_in(&current)?);
        let listed = BTreeSet::from_iter(changes.iter().map(|change| change.path.clone()));
        for (path, mode) in modes.iter().filter(|(path, _)| !listed.contains(*path)) {
            if current_modes.get(path).is_some_and(|now| now != mode) {
                changes.push(FileChange {
                    path: path.clone(),
                    kind: ChangeKind::Modified,
                    lines: Some((0, 0)),
                });
            }
        }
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
        let doomed = || paths(changes, |kind| kind == ChangeKind::Deleted);
        fs::create_dir(&model)?;
        for path in doomed().map(|path| model.join(path)) {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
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
        let is_dir = |path: &Path| fs::symlink_metadata(self.root.join(path)).map(|it| it.is_dir());
        let mut steps: Vec<&Path> = path.ancestors().collect();
        steps.reverse();
        if let Some(file) = steps.into_iter().find(|step| is_dir(step).is_ok_and(|is| !is)) {
            return (!deleted.contains(file)).then(|| file.into());
        }
        let mut pending = vec![path.to_owned()];
        while let Some(dir) = pending.pop() {
            for entry in fs::read_dir(self.root.join(&dir)).into_iter().flatten().flatten() {
                let inner = dir.join(entry.file_name());
                if is_dir(&inner).is_ok_and(|is| is) {
                    pending.push(inner);
                } else if !deleted.contains(&inner) {
                    return Some(inner);
                }
            }
        }
        None
    }

    /// Cut short, it can simply be worked out and made again.
    pub fn restore(&self, Restoration { target, changes, modes, .. }: &Restoration) -> Result<()> {
        let touched = modes::read(&self.root, paths(changes, |_| true));
        for (path, mode) in touched.iter().filter(|(_, mode)| mode.is_dir) {
            Mode { bits: mode.bits | 0o700, ..*mode }.give_to(&self.root.join(path))?;
        }
        for path in paths(changes, |kind| kind == ChangeKind::Deleted) {
            fs::remove_file(self.root.join(path))
                .with_context(|| format!("cannot delete {}", path.display()))?;
            let mut dirs = path.ancestors().skip(1).filter(|dir| !dir.as_os_str().is_empty());
            dirs.try_for_each(|dir| fs::remove_dir(self.root.join(dir))).ok();
        }
        let is_file = |path: &&PathBuf| !modes.get(*path).is_some_and(|mode| mode.is_dir);
        let files = paths(changes, |kind| kind != ChangeKind::Deleted).filter(is_file);
        // Nobody else may read a file before it has its permissions.
        let usual = umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
        let written = self.check_out(target, files, &self.root);
        umask(usual);
        written?;
        modes.iter().rev().try_for_each(|(path, mode)| mode.give_to(&self.root.join(path)))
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
        self.output(self.own_git(into, &index)?.args(checkout), &joined(paths)).map(drop)
    }
}

fn paths(changes: &[FileChange], wanted: fn(ChangeKind) -> bool) -> impl Iterator<Item = &PathBuf> {
    changes.iter().filter(move |change| wanted(change.kind)).map(|change| &change.path)
}
