//! Drops from the home what no place needs any longer.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use style_store::mutes::Mutes;
use style_store::project::ProjectFile;
use style_store::{Home, Installation, InstalledPackage, Lock, Place, Scope, state_dir};

/// After a change to `place`, whether or not it was made. `before` is the lock that it began with.
/// The caller holds the home's lock.
pub(super) fn prune_home(home: &Home, place: &Place, before: &Lock) {
    let Ok(installation) = Installation::read(home, place) else {
        return;
    };
    state_dir::expire(home, style_wasm::is_current_cache_file);
    let mut packages: &[InstalledPackage] = &[];
    if let Some(installation) = &installation {
        let others = match place.root {
            Some(_) => remove_former_locations(installation, home),
            None => Vec::new(),
        };
        remove_unused_mutes(installation, place, &others, home);
        packages = &installation.lock.packages;
    }
    if place.root.is_none() && packages.is_empty() {
        fs::remove_dir_all(place.dir(home)).ok();
    }

    // A lock that cannot be read may need anything.
    let (Ok(user), Some(checkouts)) =
        (Installation::of_user(home), Installation::all_if_readable(home))
    else {
        return;
    };
    let everywhere = checkouts.iter().chain([&user]);
    let mut needed: Vec<_> = everywhere.flat_map(|known| &known.lock.packages).collect();
    style_store::refusals::expire(home, needed.is_empty());
    // A hook that began before the change may still be running the previous version.
    for previous in &before.packages {
        if packages.iter().any(|package| package.name == previous.name) {
            needed.push(previous);
        }
    }
    remove_other_copies(home, &needed);
    for scope in home.projects() {
        if checkouts.iter().filter(|checkout| checkout.place.scope == scope).all(is_uninstalled) {
            tracing::debug!(%scope, "forgetting a project that has no rules");
            fs::remove_dir_all(home.scope_dir(&scope)).ok();
        }
    }
}

/// Removes what the home holds of this checkout from before it was moved. Returns the project's
/// other checkouts.
fn remove_former_locations(here: &Installation, home: &Home) -> Vec<Installation> {
    let mut others = Vec::new();
    for other in Installation::all_of(home, &here.place.scope) {
        if other.place == here.place {
            continue;
        }
        if !other.root().is_dir() && other.record.identity.is_at(here.root()) {
            fs::remove_dir_all(other.place.dir(home)).ok();
        } else {
            others.push(other);
        }
    }
    others
}

fn remove_unused_mutes(here: &Installation, place: &Place, others: &[Installation], home: &Home) {
    let held = here.record.held.iter().map(|held| &held.package);
    let names: Vec<&str> =
        here.lock.packages.iter().chain(held).map(|package| package.name.as_str()).collect();
    Mutes::of(home, place).retain(
        |name| names.contains(&name),
        |name| others.iter().any(|other| other.lock.package(name).is_some()),
    );
}

/// Removes the stored scripts and plugins of every package but these.
fn remove_other_copies(home: &Home, needed: &[&InstalledPackage]) {
    let plugins = needed.iter().flat_map(|package| package.snapshot.digests().values().cloned());
    style_wasm::Library::new(&home.plugin_dirs(), true).retain(&plugins.collect());
    let dirs: BTreeSet<PathBuf> =
        needed.iter().filter_map(|package| package.copy_dir(home)).collect();
    for copy in home.copies().into_iter().filter(|copy| !dirs.contains(copy)) {
        tracing::debug!(path = %copy.display(), "removing a copy that nothing uses");
        fs::remove_dir_all(copy).ok();
    }
}

/// Whether nothing is in force there, and its commit could not bring anything back.
fn is_uninstalled(checkout: &Installation) -> bool {
    if let Ok(Some(file)) = ProjectFile::read(checkout.root())
        && !file.packages.is_empty()
        && Scope::Project(file.id) == checkout.place.scope
    {
        return false;
    }
    checkout.lock.packages.is_empty() && checkout.record.held.is_empty()
}
