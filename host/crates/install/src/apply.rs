//! Makes a change, in an order that leaves the old rules or the new ones in force at every moment.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use style_store::markers::Marker;
use style_store::{Approvals, Home, Installation, Lock, Scope, SharedUndoRecords};
use style_sys::disk;

use super::journal::{Aftermath, Owner, Write};
use super::{Change, Workspace, journal};

impl Change {
    /// False, with nothing done, if a file has changed since the change was computed.
    pub fn apply(&self, workspace: &Workspace) -> Result<bool> {
        let (home, scope) = (&workspace.home, workspace.scope());
        // A command that was killed may have left copies that nothing uses.
        let may_have_litter = home.scope_dir(&scope).exists() || !home.copies().is_empty();
        if self.is_empty() && self.after.packages.is_empty() && !may_have_litter {
            return Ok(true);
        }
        let cannot_write = || format!("cannot write to the STYLE home {}", home.root.display());
        let _exclusive = home.exclusive().with_context(cannot_write)?;
        if journal::is_interrupted(home)
            || workspace.installation()? != self.stored
            || SharedUndoRecords::read(home)? != self.shared_before
            || !self.edits.are_current()
            || workspace.is_outdated()?
        {
            return Ok(false);
        }
        self.stored.drop_former_mutes(home);
        let aftermath = Aftermath {
            vacated_dirs: self.vacated_dirs.clone(),
            removed_packages: self.removed().map(|gone| gone.name.clone()).collect(),
        };
        let written = (self.store_copies(workspace).with_context(cannot_write))
            .and_then(|()| journal::write_all(home, &self.writes(home)?, aftermath));
        if !journal::is_interrupted(home) {
            self.sweep(workspace);
        }
        written?;
        if self.before.packages.is_empty() && !self.after.packages.is_empty() {
            Marker::state_intact(&home.state_dir(), &scope).set().ok();
        }
        for id in self.before.harnesses().union(&self.after.harnesses()) {
            let listening = Marker::watching_since(&home.state_dir(), &scope, id);
            match self.harnesses.contains_key(*id) {
                true => drop(listening.set()),
                false => listening.remove(),
            }
        }
        Ok(true)
    }

    /// Nothing refers to these until the lock is written.
    fn store_copies(&self, workspace: &Workspace) -> Result<()> {
        for installed in &self.after.packages {
            let copy = installed.copy_dir(&workspace.home);
            if let Some((bundle, dir)) = self.contents.get(&installed.name).zip(copy) {
                bundle.store(&dir)?;
            }
        }
        for package in &self.packages {
            workspace.registry.library.keep(&package.plugins, &package.binaries)?;
        }
        for id in self.harnesses.keys() {
            // The state directory is only a cache: a hook can do without it, slowly.
            workspace.registry.precompile(workspace.registry.get(id)?).ok();
        }
        Ok(())
    }

    /// Rules are in place before a harness is told to call, and go only once it has stopped.
    fn writes(&self, home: &Home) -> Result<Vec<Write>> {
        let place = &self.stored.place;
        let mut writes = Writes::default();
        for neighbour in &self.neighbours.unstored {
            if !neighbour.place.lock_file(home).exists() {
                writes.all_of(neighbour, home)?;
            }
        }
        // Until every edit is made, the home must know how to undo both the old and the new ones.
        let (earlier, shared) = (&self.shared_before, &self.shared_after);
        let mut both = shared.clone();
        both.merge(&earlier.undo_records, &earlier.created_dirs);
        both.merge(&self.before.undo_records, &self.before.created_dirs);
        if !self.edits.files.is_empty() || self.before.undo_records != self.after.undo_records {
            writes.file(SharedUndoRecords::path(home), both.to_bytes()?, Owner::Home)?;
        }
        let after = Installation {
            place: place.clone(),
            lock: self.after.clone(),
            record: self.record.clone(),
        };
        if !self.after.packages.is_empty() {
            writes.all_of(&after, home)?;
        }
        for (id, prepared) in &self.harnesses {
            writes.file(place.index_file(home, id), Some(prepared.index.clone()), Owner::Cache)?;
        }
        writes.0.extend(self.edits.files.iter().map(|edit| Write {
            path: edit.path.clone(),
            before: edit.before.clone().map(String::into_bytes),
            after: edit.after.clone().map(String::into_bytes),
            owner: if edit.is_private { Owner::UserAlone } else { Owner::User },
        }));
        writes.all_of(&after, home)?;
        writes.file(SharedUndoRecords::path(home), shared.to_bytes()?, Owner::Home)?;
        for id in self.before.harnesses().into_iter().filter(|id| !self.harnesses.contains_key(*id))
        {
            writes.file(place.index_file(home, id), None, Owner::Cache)?;
        }
        if place.scope != Scope::User {
            self.project_writes(&mut writes, home)?;
        }
        writes.0.retain(|write| write.before != write.after);
        Ok(writes.0)
    }

    fn project_writes(&self, writes: &mut Writes, home: &Home) -> Result<()> {
        let scope = &self.stored.place.scope;
        let mut approvals = Approvals::read(home, scope, &Installation::all_of(home, scope));
        self.after.packages.iter().for_each(|package| approvals.add(package));
        writes.file(Approvals::path(home, scope), Some(approvals.to_bytes()?), Owner::Cache)?;
        // By now each checkout that shared this lock has one of its own.
        writes.file(home.lock_file(scope), None, Owner::Home)?;
        for id in self.before.harnesses() {
            writes.file(home.scope_dir(scope).join(format!("{id}.index")), None, Owner::Cache)?;
        }
        for former in &self.neighbours.replaced {
            let mut emptied = former.clone();
            emptied.lock = Lock::default();
            emptied.record.mark_synced(None, "");
            emptied.record.is_approved = false;
            writes.all_of(&emptied, home)?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Writes(Vec<Write>);

impl Writes {
    /// Starts from what an earlier write has left in the file.
    fn file(&mut self, path: PathBuf, after: Option<Vec<u8>>, owner: Owner) -> Result<()> {
        let before = match self.0.iter().rfind(|write| write.path == path) {
            Some(earlier) => earlier.after.clone(),
            None if owner == Owner::Cache => fs::read(&path).ok(),
            None => disk::read_if_present(&path)?,
        };
        self.0.push(Write { path, before, after, owner });
        Ok(())
    }

    fn all_of(&mut self, installation: &Installation, home: &Home) -> Result<()> {
        let mut files = installation.files(home)?.into_iter();
        files.try_for_each(|(path, bytes)| self.file(path, bytes, Owner::Home))
    }
}
