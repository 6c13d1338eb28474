//! Makes one set of rules of the approved, committed and held versions of the packages.

use anyhow::Result;
use style_engine::Entry;
use style_engine::harness::{Catalog, Manifest};
use style_package::Package;
use style_package::plan::{Plan, Row};
use style_store::{Installation, InstalledPackage, Lock};
use style_text::diagnostic::Diagnostic;

use super::ActiveRules;
use super::refusals::{entry_covers, kept};
use crate::compile;

/// Makes a package of an approved or committed copy.
type Load<'a> = &'a dyn Fn(&InstalledPackage) -> Result<Package, Diagnostic>;

impl ActiveRules {
    pub fn plan(&self, manifest: &Manifest, catalog: &dyn Catalog, load: Load) -> Result<Plan> {
        let Installation { lock, record, .. } = &self.installation;
        let approved = self.plan_of(lock, manifest, catalog, load)?;
        if self.is_just_approved() {
            return Ok(approved);
        }
        let mut plan = self.plan_of(&self.current(), manifest, catalog, load)?;
        let may_hold = |new: &Entry| {
            !runs_code(new) || approved.entries.iter().any(|old| entry_covers(new, old))
        };
        let (entries, waiting): (Vec<_>, Vec<_>) = plan.entries.into_iter().partition(may_hold);
        plan.entries = entries;

        let (mut earlier, mut rows) = (approved.entries, approved.rows);
        earlier.retain(|old| {
            old.rule.action.is_guard() || waiting.iter().any(|new| new.name() == old.name())
        });
        for held in &record.held {
            let mut alone = lock.clone();
            alone.packages = vec![held.package.clone()];
            let own = self.plan_of(&alone, manifest, catalog, load)?;
            let guards = own.entries.into_iter().filter(|entry| entry.rule.action.is_guard());
            earlier.extend(guards.filter(|entry| held.may_run || !runs_code(entry)));
            rows.extend(own.rows);
        }
        add_uncovered(&mut plan, earlier, rows);
        Ok(Plan { native_hooks: approved.native_hooks, plugins: approved.plugins, ..plan })
    }

    /// Has the hook say the committed standing instructions that the harness's file lacks, as it
    /// does for a harness that has no such file.
    pub(crate) fn add_unwritten(
        &self,
        plan: &mut Plan,
        file: &str,
        manifest: &Manifest,
        catalog: &dyn Catalog,
    ) -> Result<()> {
        let is_committed =
            |name: &str| self.committed.iter().any(|one| name.split('/').next() == Some(&one.name));
        let file = file.replace("\r\n", "\n");
        let unwritten: Vec<&String> = (plan.instructions.iter())
            .filter(|rule| {
                is_committed(&rule.name)
                    && !file.contains(&format!("{} -->\n{}\n", rule.name, rule.text))
            })
            .map(|rule| &rule.name)
            .collect();
        if unwritten.is_empty() {
            return Ok(());
        }
        let without_file = Manifest { has_instructions: false, ..manifest.clone() };
        let mut said = self
            .plan_of(&self.current(), &without_file, catalog, &|one| {
                compile::approved(one, catalog)
            })?
            .entries;
        said.retain(|entry| unwritten.contains(&&entry.name()));
        plan.entries.retain(|entry| !unwritten.contains(&&entry.name()));
        plan.entries.extend(said);
        Ok(())
    }

    fn plan_of(
        &self,
        lock: &Lock,
        manifest: &Manifest,
        catalog: &dyn Catalog,
        load: Load,
    ) -> Result<Plan> {
        let mut packages = Vec::new();
        for installed in &lock.packages {
            let mut package = load(installed)?;
            // Only a sync starts a harness to ask for its version.
            let is_synced = self.installation.lock.packages.contains(installed);
            if !is_synced && !lock.harness_versions.contains_key(&manifest.id) {
                package.header.harness_versions.clear();
            }
            packages.push(package);
        }
        Ok(compile::plan_of(lock, &packages, manifest, catalog))
    }

    /// For a command that needs no harness. A package comes once for each version that has a rule
    /// in force, with only those rules.
    pub fn packages(&self, catalog: &dyn Catalog) -> Result<Vec<Package>> {
        let current = self.current();
        let mut versions: Vec<(&InstalledPackage, Package)> = Vec::new();
        for installed in &current.packages {
            let mut package = compile::approved(installed, catalog)?;
            if !self.installation.lock.packages.contains(installed) {
                package.rules.retain(|rule| !rule.behaviour.when.runs_code());
                package.plugins.clear();
            }
            versions.push((installed, package));
        }
        for (installed, may_run) in self.earlier(&current) {
            let mut package = compile::approved(installed, catalog)?;
            let heirs: Vec<_> = versions.iter().map(|(one, package)| (*one, package)).collect();
            let names = kept((installed, &package), may_run, &heirs);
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

fn add_uncovered(plan: &mut Plan, entries: Vec<Entry>, rows: Vec<Row>) {
    for old in entries {
        if !plan.entries.iter().any(|new| entry_covers(new, &old)) {
            plan.entries.push(old);
        }
    }
    for row in rows {
        let is_it = |package: &str, id: &str| (package, id) == (&row.package, &row.id);
        if plan.entries.iter().any(|entry| is_it(&entry.package, &entry.rule_id))
            && !plan.rows.iter().any(|known| is_it(&known.package, &known.id))
        {
            plan.rows.push(row);
        }
    }
}

fn runs_code(entry: &Entry) -> bool {
    entry.rule.when.runs_code()
}
