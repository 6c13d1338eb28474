//! Makes a change, in an order that leaves the old rules or the new ones in force at every moment.

use std::path::PathBuf;
use std::{fs, io};

use style_store::markers::Marker;
use style_store::{Approvals, Home, Installation, Lock, Scope, SharedUndoRecords};
use style_sys::disk;

use super::Change;
use super::prune_home::prune_home;
use crate::error::InstallError;
use crate::files::edits::FileEdit;
use crate::journal::{self, Cleanup, FileOwner, FileWrite};
use crate::workspace::Workspace;

impl Change {
    /// False, with nothing done, if a file has changed since the change was computed.
    pub fn apply(&self, workspace: &Workspace) -> Result<bool, InstallError> {
        let (home, place) = (&workspace.home, workspace.place());
        // A command that was killed may have left copies that nothing uses.
        let may_have_leftovers = home.scope_dir(&place.scope).exists() || !home.copies().is_empty();
        if self.is_empty() && self.after.packages.is_empty() && !may_have_leftovers {
            return Ok(true);
        }
        let _exclusive = home.exclusive().map_err(|error| unwritable(home, error.into()))?;
        if self.is_outdated(workspace)? {
            tracing::debug!("a file has changed since the change was computed");
            return Ok(false);
        }
        self.stored.drop_former_mutes(home);
        let written = self.write(workspace);
        if !journal::is_interrupted(home) {
            prune_home(home, &place, &self.before);
        }
        written?;
        self.update_markers(home, &place.scope);
        Ok(true)
    }

    fn is_outdated(&self, workspace: &Workspace) -> Result<bool, InstallError> {
        Ok(journal::is_interrupted(&workspace.home)
            || workspace.installation()? != self.stored
            || SharedUndoRecords::read(&workspace.home)? != self.shared_undo_before
            || !self.edits.are_current()
            || workspace.is_outdated()?)
    }

    fn write(&self, workspace: &Workspace) -> Result<(), InstallError> {
        let home = &workspace.home;
        self.store_copies(workspace).map_err(|error| unwritable(home, error))?;
        let cleanup = Cleanup {
            emptied_dirs: self.emptied_dirs.clone(),
            removed_packages: self.removed().map(|package| package.name.clone()).collect(),
        };
        Ok(journal::write_all(&home.root, &self.file_writes(home)?, cleanup)?)
    }

    /// Nothing refers to these until the lock is written.
    fn store_copies(&self, workspace: &Workspace) -> Result<(), InstallError> {
        let Workspace { home, registry, .. } = workspace;
        for installed in &self.after.packages {
            if let Some(contents) = self.contents.get(&installed.name)
                && let Some(dir) = installed.copy_dir(home)
            {
                contents.store(&dir)?;
            }
        }
        for package in &self.packages {
            registry.library.keep(&package.plugins, &package.binaries)?;
        }
        for id in self.harnesses.keys() {
            // The state directory is only a cache: a hook can do without it, slowly.
            registry.precompile(registry.get(id)?).ok();
        }
        Ok(())
    }

    /// Rules are in place before a harness is told to call, and go only once it has stopped.
    fn file_writes(&self, home: &Home) -> Result<Vec<FileWrite>, InstallError> {
        let place = &self.stored.place;
        let after = Installation {
            place: place.clone(),
            lock: self.after.clone(),
            record: self.record.clone(),
        };
        let mut writes = WriteList { home, writes: Vec::new() };
        for other in &self.other_checkouts.without_own_lock {
            if !other.place.lock_file(home).exists() {
                writes.installation(other)?;
            }
        }
        if !self.edits.files.is_empty() || self.before.undo_records != self.after.undo_records {
            writes.undo_records(&self.old_and_new_undo_records())?;
        }
        if !self.after.packages.is_empty() {
            writes.installation(&after)?;
        }
        for (id, prepared) in &self.harnesses {
            writes.cache_file(place.index_file(home, id), Some(prepared.index.clone()))?;
        }
        for edit in &self.edits.files {
            writes.user_file(edit);
        }
        writes.installation(&after)?;
        writes.undo_records(&self.shared_undo_after)?;
        for id in self.before.harnesses() {
            if !self.harnesses.contains_key(id) {
                writes.cache_file(place.index_file(home, id), None)?;
            }
        }
        if place.scope != Scope::User {
            self.add_project_writes(&mut writes, home)?;
        }
        Ok(writes.writes.into_iter().filter(|write| write.before != write.after).collect())
    }

    /// Until every edit is made, the home must know how to undo both the old and the new ones.
    fn old_and_new_undo_records(&self) -> SharedUndoRecords {
        let mut records = self.shared_undo_after.clone();
        records.merge(&self.shared_undo_before.undo_records, &self.shared_undo_before.created_dirs);
        records.merge(&self.before.undo_records, &self.before.created_dirs);
        records
    }

    /// What the home keeps for all the checkouts of a project.
    fn add_project_writes(&self, writes: &mut WriteList, home: &Home) -> Result<(), InstallError> {
        let scope = &self.stored.place.scope;
        let mut approvals = Approvals::read(home, scope, &Installation::all_of(home, scope));
        for package in &self.after.packages {
            approvals.add(package);
        }
        writes.cache_file(Approvals::path(home, scope), Some(approvals.to_bytes()?))?;
        if let Some(root) = self.stored.place.root.as_ref().filter(|_| !self.exceptions.is_empty())
        {
            let mut of_user = Approvals::read(home, &Scope::User, &[]);
            for (rule, changes) in &self.exceptions {
                of_user.add_exception(root, rule, changes);
            }
            writes.cache_file(Approvals::path(home, &Scope::User), Some(of_user.to_bytes()?))?;
        }
        // By now each checkout that shared this lock has one of its own.
        writes.file(home.lock_file(scope), None, FileOwner::Home)?;
        for id in self.before.harnesses() {
            writes.cache_file(home.scope_dir(scope).join(format!("{id}.index")), None)?;
        }
        for former in &self.other_checkouts.under_former_id {
            let mut emptied = former.clone();
            emptied.lock = Lock::default();
            emptied.record.mark_synced(None, "");
            emptied.record.is_approved = false;
            writes.installation(&emptied)?;
        }
        Ok(())
    }

    /// Notes since when each harness should be calling, for `style doctor`.
    fn update_markers(&self, home: &Home, scope: &Scope) {
        let state_dir = home.state_dir();
        if self.before.packages.is_empty() && !self.after.packages.is_empty() {
            Marker::state_intact(&state_dir, scope).set().ok();
        }
        for id in self.before.harnesses().union(&self.after.harnesses()) {
            let watching = Marker::watching_since(&state_dir, scope, id);
            if self.harnesses.contains_key(*id) {
                watching.set().ok();
            } else {
                watching.remove();
            }
        }
    }
}

fn unwritable(home: &Home, cause: InstallError) -> InstallError {
    InstallError::WriteHome { root: home.root.clone(), source: Box::new(cause) }
}

/// The writes of a change, in order. A file may be written more than once.
struct WriteList<'a> {
    home: &'a Home,
    writes: Vec<FileWrite>,
}

impl WriteList<'_> {
    /// Starts from what an earlier write has left in the file. `None` removes it.
    fn file(&mut self, path: PathBuf, after: Option<Vec<u8>>, owner: FileOwner) -> io::Result<()> {
        let before = match self.writes.iter().rfind(|write| write.path == path) {
            Some(earlier) => earlier.after.clone(),
            None if owner == FileOwner::Cache => fs::read(&path).ok(),
            None => disk::read_if_present(&path)?,
        };
        self.writes.push(FileWrite { path, before, after, owner });
        Ok(())
    }

    fn cache_file(&mut self, path: PathBuf, after: Option<Vec<u8>>) -> io::Result<()> {
        self.file(path, after, FileOwner::Cache)
    }

    fn user_file(&mut self, edit: &FileEdit) {
        self.writes.push(FileWrite {
            path: edit.path.clone(),
            before: edit.before.clone().map(String::into_bytes),
            after: edit.after.clone().map(String::into_bytes),
            owner: if edit.is_private { FileOwner::UserAlone } else { FileOwner::User },
        });
    }

    fn installation(&mut self, installation: &Installation) -> Result<(), InstallError> {
        for (path, bytes) in installation.files(self.home)? {
            self.file(path, bytes, FileOwner::Home)?;
        }
        Ok(())
    }

    fn undo_records(&mut self, records: &SharedUndoRecords) -> Result<(), InstallError> {
        Ok(self.file(SharedUndoRecords::path(self.home), records.to_bytes()?, FileOwner::Home)?)
    }
}
