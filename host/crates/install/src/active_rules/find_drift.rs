//! Finds what a checkout asks for and does not have before a sync.

use std::path::Path;

use style_engine::harness::Catalog;
use style_store::project::ListedPackage;
use style_store::{InstalledPackage, Lock, PackageContents, project};

use super::ActiveRules;
use super::refusals::{PackageVersion, rule_covers};
use crate::approved;
use crate::committed::{Listing, RequestedPackage};
use crate::drift::drift;

impl ActiveRules {
    pub(super) fn find_drift(&mut self, root: &Path, working: &Listing, catalog: &dyn Catalog) {
        let (lock, current) = (&self.installation.lock, self.current());
        let mut drift = drift(lock, Some(root));
        for package in &self.committed {
            if let Some(dir) = package.source.dir(root) {
                let sources = package.snapshot.paths().chain(["rules"]);
                drift.watched.extend(sources.map(|path| dir.join(path)));
            }
            let is_wholly_active = match working.get(&package.name) {
                Some(requested) => {
                    requested.is_met_by(package, catalog)
                        && runs_as_approved(package, lock.package(&package.name), root, catalog)
                }
                None => false,
            };
            drift.set_changed(&package.name, !is_wholly_active);
        }
        for name in &self.dropped {
            let runs_code = lock.package(name).is_some_and(|dropped| !dropped.approved.is_empty());
            drift.set_changed(name, runs_code);
        }
        if let Some(requested) = &working.packages
            && current != *lock
        {
            drift.project_file = !lists_exactly(requested, &current);
        }
        for (old, may_run) in self.earlier_versions(&current) {
            drift.kept.extend(kept_refusals(old, may_run, &current, catalog));
        }
        drift.is_lost = !project::path_in(root).exists() && !current.packages.is_empty();
        drift.invalid = std::mem::take(&mut self.drift.invalid);
        self.drift = drift;
    }
}

/// The refusals of an earlier version that the current one does not cover.
fn kept_refusals(
    old: &InstalledPackage,
    may_run: bool,
    current: &Lock,
    catalog: &dyn Catalog,
) -> Vec<String> {
    let Ok(old_package) = approved::load(old, catalog) else { return Vec::new() };
    let old_version = PackageVersion { installed: old, package: &old_package };
    if let Some(installed) = current.package(&old.name)
        && let Ok(package) = &approved::load(installed, catalog)
    {
        return old_version.uncovered_refusals(may_run, &[PackageVersion { installed, package }]);
    }
    old_version.uncovered_refusals(may_run, &[])
}

fn lists_exactly(requested: &[RequestedPackage], current: &Lock) -> bool {
    let mut shared = Vec::new();
    for package in &current.packages {
        if let Some(listed) = ListedPackage::of(package) {
            shared.push((listed, &package.overrides));
        }
    }
    shared.len() == requested.len()
        && requested
            .iter()
            .all(|wanted| shared.contains(&(wanted.listed.clone(), &wanted.overrides)))
}

/// Whether a committed package runs just what its approved version does, in the same rules.
fn runs_as_approved(
    committed: &InstalledPackage,
    approved: Option<&InstalledPackage>,
    root: &Path,
    catalog: &dyn Catalog,
) -> bool {
    let Ok(new) = approved::load(committed, catalog) else { return false };
    let commands = new.commands(&committed.harnesses);
    let Some(approved) = approved.filter(|approved| !approved.approved.is_empty()) else {
        return commands.is_empty();
    };
    let Ok(old) = approved::load(approved, catalog) else { return false };
    let mut running =
        new.rules.iter().filter(|rule| rule.enabled && rule.behaviour.needs_approval());
    commands == approved.approved
        && running.all(|rule| old.rules.iter().any(|old_rule| rule_covers(rule, old_rule)))
        && has_same_scripts(approved, root)
}

/// Whether the checkout has the package's scripts as they were approved.
fn has_same_scripts(approved: &InstalledPackage, root: &Path) -> bool {
    let (Some(inventory), Some(dir)) = (&approved.inventory, approved.source.dir(root)) else {
        return true;
    };
    let Ok(now) = PackageContents::read(&dir, inventory.selection.clone()) else { return false };
    now.inventory().scripts_digest() == inventory.scripts_digest()
}
