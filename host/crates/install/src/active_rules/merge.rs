//! Makes one set of rules of the approved, committed and held versions of the packages.

use style_engine::Entry;
use style_engine::harness::{Catalog, Manifest};
use style_package::Package;
use style_package::plan::{Plan, Row};
use style_store::{Installation, InstalledPackage, Lock};
use style_text::diagnostic::Diagnostic;

use super::ActiveRules;
use super::refusals::{PackageVersion, entry_covers};
use crate::approved;

/// Makes a package of an approved or committed copy.
pub(super) type Loader = fn(&InstalledPackage, &dyn Catalog) -> Result<Package, Diagnostic>;

impl ActiveRules {
    /// The rules as this harness has them.
    pub fn plan(&self, manifest: &Manifest, catalog: &dyn Catalog) -> Result<Plan, Diagnostic> {
        self.merged_plan(manifest, catalog, approved::load)
    }

    pub(super) fn merged_plan(
        &self,
        manifest: &Manifest,
        catalog: &dyn Catalog,
        load: Loader,
    ) -> Result<Plan, Diagnostic> {
        let Installation { lock, record, .. } = &self.installation;
        let approved = self.plan_of_lock(lock, manifest, catalog, load)?;
        if self.is_just_as_approved() {
            return Ok(approved);
        }

        // A committed rule that runs or loosens something waits for a sync, unless the user has approved its like.
        let mut plan = self.plan_of_lock(&self.current(), manifest, catalog, load)?;
        let (entries, waiting): (Vec<_>, Vec<_>) = plan.entries.into_iter().partition(|new| {
            !new.rule.needs_approval() || approved.entries.iter().any(|old| entry_covers(new, old))
        });
        plan.entries = entries;

        // Earlier refusals stay, and so does the approved form of a rule that waits.
        let (mut earlier, mut rows) = (approved.entries, approved.rows);
        earlier.retain(|old| {
            old.rule.action.properties().protects
                || waiting.iter().any(|new| new.name() == old.name())
        });
        for held in &record.held {
            let mut alone = lock.clone();
            alone.packages = vec![held.package.clone()];
            let held_plan = self.plan_of_lock(&alone, manifest, catalog, load)?;
            let guards = held_plan
                .entries
                .into_iter()
                .filter(|entry| entry.rule.action.properties().protects);
            earlier.extend(guards.filter(|entry| held.may_run || !entry.rule.needs_approval()));
            rows.extend(held_plan.rows);
        }
        add_uncovered(&mut plan, earlier, rows);
        Ok(Plan { native_hooks: approved.native_hooks, plugins: approved.plugins, ..plan })
    }

    pub(super) fn plan_of_lock(
        &self,
        lock: &Lock,
        manifest: &Manifest,
        catalog: &dyn Catalog,
        load: Loader,
    ) -> Result<Plan, Diagnostic> {
        let mut packages = Vec::new();
        for installed in &lock.packages {
            let mut package = load(installed, catalog)?;
            // Only a sync starts a harness to ask for its version.
            let is_synced = self.installation.lock.packages.contains(installed);
            if !is_synced && !lock.harness_versions.contains_key(&manifest.id) {
                package.header.harness_versions.clear();
            }
            packages.push(package);
        }
        Ok(approved::plan(lock, &packages, manifest, catalog))
    }

    /// For a command that needs no harness. A package comes once for each version that has a rule
    /// in force, with only those rules.
    pub fn packages(&self, catalog: &dyn Catalog) -> Result<Vec<Package>, Diagnostic> {
        let current = self.current();
        let mut versions: Vec<(&InstalledPackage, Package)> = Vec::new();
        for installed in &current.packages {
            let mut package = approved::load(installed, catalog)?;
            if !self.installation.lock.packages.contains(installed) {
                package.rules.retain(|rule| !rule.behaviour.needs_approval());
                package.plugins.clear();
            }
            versions.push((installed, package));
        }
        for (installed, may_run) in self.earlier_versions(&current) {
            let mut package = approved::load(installed, catalog)?;
            let taken = versions.iter();
            let taken: Vec<_> =
                taken.map(|(installed, package)| PackageVersion { installed, package }).collect();
            let names =
                PackageVersion { installed, package: &package }.uncovered_refusals(may_run, &taken);
            package.rules.retain(|rule| names.contains(&format!("{}/{}", installed.name, rule.id)));
            if !may_run {
                package.plugins.clear();
            }
            if !package.rules.is_empty() {
                versions.push((installed, package));
            }
        }
        Ok(versions.into_iter().map(|(_, package)| package).collect())
    }
}

/// Adds the entries that none in the plan covers, and a row for each rule that lacks one.
fn add_uncovered(plan: &mut Plan, entries: Vec<Entry>, rows: Vec<Row>) {
    for old in entries {
        if !plan.entries.iter().any(|new| entry_covers(new, &old)) {
            plan.entries.push(old);
        }
    }
    for row in rows {
        let rule = (&row.package, &row.id);
        if plan.entries.iter().any(|entry| (&entry.package, &entry.rule_id) == rule)
            && !plan.rows.iter().any(|other| (&other.package, &other.id) == rule)
        {
            plan.rows.push(row);
        }
    }
}
