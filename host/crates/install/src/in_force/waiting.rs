//! Finds what a checkout asks for and does not have before a sync.

use std::path::Path;

use style_engine::harness::Catalog;
use style_store::project::ListedPackage;
use style_store::{InstalledPackage, Lock, PackageContents, project};

use super::ActiveRules;
use super::follow::asks_for;
use super::refusals::{kept, rule_covers};
use crate::committed::{Asked, Listing};
use crate::{compile, drift};

impl ActiveRules {
    pub(super) fn find_drift(&mut self, root: &Path, working: &Listing, catalog: &dyn Catalog) {
        let (lock, current) = (&self.installation.lock, self.current());
        let mut drift = drift(lock, Some(root));
        for package in &self.committed {
            if let Some(dir) = package.source.dir(root) {
                drift
                    .watched
                    .extend(package.snapshot.paths().chain(["rules"]).map(|path| dir.join(path)));
            }
            let is_whole =
                working.get(&package.name).is_some_and(|asked| asks_for(asked, package, catalog))
                    && runs_as_approved(package, lock.package(&package.name), root, catalog);
            drift.set_changed(&package.name, !is_whole);
        }
        for name in &self.dropped {
            drift.set_changed(name, lock.package(name).is_some_and(|one| !one.approved.is_empty()));
        }
        if let Some(listed) = working.packages.as_ref().filter(|_| current != *lock) {
            drift.project_file = !lists_exactly(listed, &current);
        }
        for (old, may_run) in self.earlier(&current) {
            let Ok(loaded) = compile::approved(old, catalog) else { continue };
            let heir = current.package(&old.name);
            let heir = heir.and_then(|one| Some((one, compile::approved(one, catalog).ok()?)));
            let heir = heir.as_ref().map(|(one, loaded)| (*one, loaded));
            drift.kept.extend(kept((old, &loaded), may_run, heir.as_slice()));
        }
        drift.is_lost = !project::path_in(root).exists() && !current.packages.is_empty();
        drift.invalid = std::mem::take(&mut self.drift.invalid);
        self.drift = drift;
    }
}

fn lists_exactly(listed: &[Asked], current: &Lock) -> bool {
    let shared: Vec<_> = current
        .packages
        .iter()
        .filter_map(|one| Some((ListedPackage::of(one)?, &one.overrides)))
        .collect();
    shared.len() == listed.len()
        && listed.iter().all(|asked| shared.contains(&(asked.listed.clone(), &asked.overrides)))
}

/// Whether a committed package runs just what its approved version does, in the same rules.
fn runs_as_approved(
    committed: &InstalledPackage,
    approved: Option<&InstalledPackage>,
    root: &Path,
    catalog: &dyn Catalog,
) -> bool {
    let Ok(new) = compile::approved(committed, catalog) else { return false };
    let commands = new.commands(&committed.harnesses);
    let Some(approved) = approved.filter(|approved| !approved.approved.is_empty()) else {
        return commands.is_empty();
    };
    let Ok(old) = compile::approved(approved, catalog) else { return false };
    let mut running =
        new.rules.iter().filter(|rule| rule.enabled && rule.behaviour.when.runs_code());
    commands == approved.approved
        && running.all(|rule| old.rules.iter().any(|known| rule_covers(rule, known)))
        && has_its_scripts(approved, root)
}

fn has_its_scripts(approved: &InstalledPackage, root: &Path) -> bool {
    let Some((inventory, dir)) = approved.inventory.as_ref().zip(approved.source.dir(root)) else {
        return true;
    };
    let now = PackageContents::read(&dir, inventory.selection.clone());
    now.is_ok_and(|now| now.inventory().scripts_digest() == inventory.scripts_digest())
}
