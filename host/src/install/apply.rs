//! Makes a change, in an order that leaves the old rules or the new ones in force at every moment.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::journal::{self, Aftermath, Owner, Write};
use super::{Change, Workspace};
use crate::disk;
use crate::store::mutes::Mutes;
use crate::store::{self, Home, Installed, Lock, Scope};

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
            || workspace.lock()? != self.before
            || !self.edits.are_current()
            || workspace.is_outdated()?
        {
            return Ok(false);
        }
        let aftermath = Aftermath {
            vacated_dirs: self.vacated_dirs.clone(),
            removed_packages: self.removed().map(|gone| gone.name.clone()).collect(),
        };
        let written = (self.store_copies(workspace).with_context(cannot_write))
            .and_then(|()| journal::write_all(home, &self.writes(home, &scope)?, aftermath));
        if !journal::is_interrupted(home) {
            self.sweep(home, &scope);
        }
        written.map(|()| true)
    }

    /// Nothing refers to these until the lock is written.
    fn store_copies(&self, workspace: &Workspace) -> Result<()> {
        for installed in &self.after.packages {
            let copy = workspace.home.copy_dir(installed);
            if let Some((bundle, dir)) = self.bundles.get(&installed.name).zip(copy) {
                bundle.store(&dir)?;
            }
        }
        self.packages.iter().try_for_each(|package| workspace.registry.library.keep(package))?;
        for id in self.harnesses.keys() {
            // The state directory is only a cache: a hook can do without it, slowly.
            workspace.registry.precompile(workspace.registry.get(id)?).ok();
        }
        Ok(())
    }

    /// Rules are in place before a harness is told to call, and go only once it has stopped.
    fn writes(&self, home: &Home, scope: &Scope) -> Result<Vec<Write>> {
        let index = |id: &str, after: Option<&Vec<u8>>| {
            let path = home.index_file(scope, id);
            Write { before: fs::read(&path).ok(), after: after.cloned(), path, owner: Owner::Cache }
        };
        let lock = |before: &Option<Vec<u8>>, after: &Option<Vec<u8>>| Write {
            path: home.lock_file(scope),
            before: before.clone(),
            after: after.clone(),
            owner: Owner::Home,
        };
        let bytes_of =
            |lock: &Lock| (!lock.packages.is_empty()).then(|| lock.to_bytes()).transpose();
        let (first, last) =
            (disk::read_if_present(&home.lock_file(scope))?, bytes_of(&self.after)?);
        // Until every edit is made, the lock must know how to undo both the old and the new ones.
        let mut both = self.after.clone();
        for (path, footprint) in &self.before.footprints {
            both.footprints.entry(path.clone()).or_insert_with(|| footprint.clone());
        }
        let during = bytes_of(&both)?.or(first.clone());

        let mut writes = vec![lock(&first, &during)];
        writes.extend(self.harnesses.iter().map(|(id, prepared)| index(id, Some(&prepared.index))));
        writes.extend(self.edits.files.iter().map(|edit| Write {
            path: edit.path.clone(),
            before: edit.before.clone().map(String::into_bytes),
            after: edit.after.clone().map(String::into_bytes),
            owner: if edit.is_private { Owner::UserAlone } else { Owner::User },
        }));
        writes.push(lock(&during, &last));
        let unwired = self.before.harnesses().into_iter();
        writes.extend(
            unwired.filter(|id| !self.harnesses.contains_key(*id)).map(|id| index(id, None)),
        );
        writes.retain(|write| write.before != write.after);
        Ok(writes)
    }

    /// Drops what no lock needs, whether or not the change was made.
    fn sweep(&self, home: &Home, scope: &Scope) {
        let locks: Result<Vec<Lock>, _> =
            home.scopes().iter().map(|scope| Lock::read(&home.lock_file(scope))).collect();
        let Ok(own) = Lock::read(&home.lock_file(scope)) else {
            return;
        };
        store::expire_state(&home.state_dir());
        match own.packages.is_empty() {
            true => drop(fs::remove_dir_all(home.scope_dir(scope))),
            false => Mutes::of(home, scope).retain(|package| own.package(package).is_some()),
        }
        // A hook that began before the change may still be running the previous version.
        let previous = self.before.packages.iter().filter(|one| own.package(&one.name).is_some());
        if let Ok(locks) = &locks {
            keep_only(home, locks.iter().flat_map(|lock| &lock.packages).chain(previous).collect());
        }
    }
}

fn keep_only(home: &Home, packages: Vec<&Installed>) {
    let plugins = packages.iter().flat_map(|one| one.snapshot.digests().values().cloned());
    home.library(true).retain(&plugins.collect());
    let needed: BTreeSet<PathBuf> = packages.iter().filter_map(|one| home.copy_dir(one)).collect();
    for copy in home.copies().into_iter().filter(|copy| !needed.contains(copy)) {
        fs::remove_dir_all(copy).ok();
    }
}
