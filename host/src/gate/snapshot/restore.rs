//! Makes the files what a snapshot says, without losing anything that the undo snapshot lacks.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Change, How, Repository, Tree, joined, paths_in};
use crate::git;

const IGNORE_FILE: &str = ".gitignore";

/// A rollback that has been worked out, but not made.
pub struct Restoration {
    pub target: Tree,
    /// The files as they are now, with every one that would be overwritten.
    pub current: Tree,
    pub changes: Vec<Change>,
}

impl Repository {
    pub fn restoration(&self, target: &Tree) -> Result<Restoration> {
        let wanted = paths_in(&self.run(&["ls-tree", "-r", "-z", "--name-only", &target.0], b"")?);
        let current = self.take_with(wanted.clone())?;
        let mut changes = self.changes(&current, target)?;
        if changes.iter().any(|change| change.path.ends_with(IGNORE_FILE)) {
            let unignored = self.unignored_under(target, &wanted, &changes)?;
            changes.retain(|change| change.how != How::Deleted || unignored.contains(&change.path));
        }
        let deleted = paths(&changes, |how| how == How::Deleted).cloned().collect();
        for path in paths(&changes, |how| how == How::Added) {
            if let Some(obstacle) = self.obstacle_to(path, &deleted) {
                bail!(
                    "{} is in the way of {}, and no snapshot holds it; move it, and try again",
                    obstacle.display(),
                    path.display()
                );
            }
        }
        Ok(Restoration { target: target.clone(), current, changes })
    }

    /// Of the files to delete, those that the target would have held had they existed. The others
    /// look new only because an ignore rule has gone since.
    fn unignored_under(
        &self,
        target: &Tree,
        wanted: &[PathBuf],
        changes: &[Change],
    ) -> Result<BTreeSet<PathBuf>> {
        let scratch = self.scratch()?;
        let (model, index) = (scratch.path().join("tree"), scratch.path().join("index"));
        let doomed = || paths(changes, |how| how == How::Deleted);
        fs::create_dir(&model)?;
        for path in doomed().map(|path| model.join(path)) {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, "")?;
        }
        self.check_out(target, wanted.iter().filter(|path| path.ends_with(IGNORE_FILE)), &model)?;
        let listing = ["ls-files", "-z", "--others", "--exclude-standard"];
        let output = git::output(self.command(&model, &index)?.args(listing), b"")?;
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
    pub fn restore(&self, Restoration { target, changes, .. }: &Restoration) -> Result<()> {
        for path in paths(changes, |how| how == How::Deleted) {
            fs::remove_file(self.root.join(path))
                .with_context(|| format!("cannot delete {}", path.display()))?;
            let mut dirs = path.ancestors().skip(1).filter(|dir| !dir.as_os_str().is_empty());
            dirs.try_for_each(|dir| fs::remove_dir(self.root.join(dir))).ok();
        }
        let modes: Vec<_> = paths(changes, |how| how == How::Modified)
            .map(|path| self.root.join(path))
            .filter_map(|path| Some((mode_of(&path)?, path)))
            .collect();
        self.check_out(target, paths(changes, |how| how != How::Deleted), &self.root)?;
        // Git keeps only whether a file is executable. One that was private must stay so.
        for (before, path) in modes {
            if let Some(now) = mode_of(&path) {
                let readable = before & 0o666;
                let mode = readable | (now & 0o111 & (readable >> 2));
                fs::set_permissions(&path, fs::Permissions::from_mode(mode))?;
            }
        }
        Ok(())
    }

    fn check_out<'a>(
        &self,
        tree: &Tree,
        paths: impl Iterator<Item = &'a PathBuf>,
        into: &Path,
    ) -> Result<()> {
        let scratch = self.scratch()?;
        let index = scratch.path().join("index");
        self.run_on(&index, &["read-tree", &tree.0], b"")?;
        let checkout = ["checkout-index", "--force", "-z", "--stdin"];
        git::output(self.command(into, &index)?.args(checkout), &joined(paths)).map(drop)
    }
}

fn paths(changes: &[Change], wanted: fn(How) -> bool) -> impl Iterator<Item = &PathBuf> {
    changes.iter().filter(move |change| wanted(change.how)).map(|change| &change.path)
}

fn mode_of(path: &Path) -> Option<u32> {
    Some(fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?.permissions().mode())
}
