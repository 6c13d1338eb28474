//! Makes a change, in an order that leaves something usable wherever it is cut off.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Change, Workspace};
use crate::disk;
use crate::store::{self, Scope};

impl Change {
    /// False, with nothing done, if a file has changed since the change was computed.
    pub fn apply(&self, workspace: &Workspace) -> Result<bool> {
        let (home, scope) = (&workspace.home, workspace.scope());
        if self.is_empty() && self.after.packages.is_empty() {
            return Ok(true);
        }
        let cannot_write = || format!("cannot write to the STYLE home {}", home.root.display());
        let _exclusive = home.exclusive().with_context(cannot_write)?;
        if workspace.lock()? != self.before
            || !self.edits.are_current()
            || workspace.is_outdated()?
        {
            return Ok(false);
        }
        // Until every edit is made, the lock must know how to undo both the old and the new ones.
        let mut during =
            if self.after.packages.is_empty() { self.before.clone() } else { self.after.clone() };
        for (path, footprint) in &self.before.footprints {
            during.footprints.entry(path.clone()).or_insert_with(|| footprint.clone());
        }
        // Rules are in place before a harness is told to call, and go only once it has stopped.
        let lock_file = home.lock_file(&scope);
        let prepared =
            during.write(&lock_file).and_then(|()| self.write_indexes(workspace, &scope));
        if let Err(error) = prepared.with_context(cannot_write).and_then(|()| self.edits.apply()) {
            self.restore_lock(workspace, &scope).ok();
            return Err(error);
        }
        self.finish(workspace, &scope).with_context(cannot_write)?;
        Ok(true)
    }

    fn write_indexes(&self, workspace: &Workspace, scope: &Scope) -> Result<()> {
        for (id, wiring) in &self.harnesses {
            // The state directory is only a cache: a hook can do without it, slowly.
            workspace.registry.precompile(workspace.registry.get(id)?).ok();
            disk::store(&workspace.home.index_file(scope, id), &wiring.index)?;
        }
        Ok(())
    }

    /// Hooks make their indexes again from the lock.
    fn restore_lock(&self, workspace: &Workspace, scope: &Scope) -> Result<()> {
        remove_empty_dirs(self.after.created_dirs.difference(&self.before.created_dirs));
        if self.before.packages.is_empty() {
            return Ok(fs::remove_dir_all(workspace.home.scope_dir(scope))?);
        }
        for id in self.harnesses.keys() {
            fs::remove_file(workspace.home.index_file(scope, id)).ok();
        }
        self.before.write(&workspace.home.lock_file(scope))
    }

    fn finish(&self, workspace: &Workspace, scope: &Scope) -> Result<()> {
        let home = &workspace.home;
        let mut after = self.after.clone();
        if self.edits.files.iter().any(|edit| edit.after.is_none()) {
            remove_empty_dirs(after.created_dirs.iter());
        }
        after.created_dirs.retain(|dir| dir.exists());
        store::expire_state(&home.state_dir());
        if after.packages.is_empty() {
            return Ok(fs::remove_dir_all(home.scope_dir(scope))?);
        }
        for id in self.before.harnesses().into_iter().filter(|id| !self.harnesses.contains_key(*id))
        {
            fs::remove_file(home.index_file(scope, id)).ok();
        }
        after.write(&home.lock_file(scope))
    }
}

/// Deepest first; one that the user has put something in stays.
fn remove_empty_dirs<'a>(dirs: impl Iterator<Item = &'a PathBuf>) {
    for dir in dirs.collect::<Vec<_>>().into_iter().rev() {
        fs::remove_dir(dir).ok();
    }
}
