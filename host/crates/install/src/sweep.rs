//! Drops from the home what no place needs any longer.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use style_store::mutes::Mutes;
use style_store::project::ProjectFile;
use style_store::{Home, Installation, InstalledPackage, Scope, state_dir};

use super::{Change, Workspace};

impl Change {
    /// Whether or not the change was made. The caller holds the home's lock.
    pub(super) fn sweep(&self, workspace: &Workspace) {
        let (home, place) = (&workspace.home, workspace.place());
        let Ok(own) = Installation::read(home, &place) else {
            return;
        };
        state_dir::expire(home, style_wasm::is_current_cache_file);
        let others = match &own {
            Some(own) if place.root.is_some() => other_checkouts(own, home),
            _ => Vec::new(),
        };
        let packages = own.iter().flat_map(|own| &own.lock.packages);
        if let Some(own) = &own {
            let held = own.record.held.iter().map(|held| &held.package);
            let names: Vec<&str> = packages.clone().chain(held).map(|one| &*one.name).collect();
            let is_anothers =
                |name: &str| others.iter().any(|one| one.lock.package(name).is_some());
            Mutes::of(home, &place).retain(|name| names.contains(&name), is_anothers);
        }
        if place.root.is_none() && packages.clone().next().is_none() {
            fs::remove_dir_all(place.dir(home)).ok();
        }
        // A hook that began before the change may still be running the previous version.
        let is_installed =
            |one: &&InstalledPackage| packages.clone().any(|now| now.name == one.name);
        let previous = self.before.packages.iter().filter(is_installed);
        if let (Ok(user), Some(checkouts)) =
            (Installation::of_user(home), Installation::all_if_readable(home))
        {
            let all = checkouts.iter().chain([&user]).flat_map(|one| &one.lock.packages);
            keep_only(home, all.chain(previous).collect());
            for scope in home.projects() {
                if checkouts.iter().filter(|one| one.place.scope == scope).all(is_uninstalled) {
                    fs::remove_dir_all(home.scope_dir(&scope)).ok();
                }
            }
        }
    }
}

/// Whether nothing is in force there, and its commit could not bring anything back.
fn is_uninstalled(checkout: &Installation) -> bool {
    let file = ProjectFile::read(checkout.root()).ok().flatten();
    let lists_packages = file.is_some_and(|file| {
        !file.packages.is_empty() && Scope::Project(file.id) == checkout.place.scope
    });
    checkout.lock.packages.is_empty() && checkout.record.held.is_empty() && !lists_packages
}

/// Removes what the home holds of this checkout from before it was moved.
fn other_checkouts(own: &Installation, home: &Home) -> Vec<Installation> {
    let mut others = Installation::all_of(home, &own.place.scope);
    others.retain(|other| {
        let is_former = other.place != own.place
            && !other.root().is_dir()
            && other.record.identity.is_at(own.root());
        if is_former {
            fs::remove_dir_all(other.place.dir(home)).ok();
        }
        other.place != own.place && !is_former
    });
    others
}

fn keep_only(home: &Home, packages: Vec<&InstalledPackage>) {
    let plugins = packages.iter().flat_map(|one| one.snapshot.digests().values().cloned());
    style_wasm::Library::new(&home.plugin_dirs(), true).retain(&plugins.collect());
    let needed: BTreeSet<PathBuf> = packages.iter().filter_map(|one| one.copy_dir(home)).collect();
    for copy in home.copies().into_iter().filter(|copy| !needed.contains(copy)) {
        fs::remove_dir_all(copy).ok();
    }
}
