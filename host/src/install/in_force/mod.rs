//! The rules that hold in one place.
//!
//! In user scope they are the approved ones. In a checkout, what is committed is laid over those as
//! far as it runs nothing, and every refusal that has held since the last sync stays.

mod follow;
mod refusals;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use follow::{Follower, asks_for};
use refusals::entry_covers;
pub(super) use refusals::uncovered;

use super::committed::{Head, History, Listing};
use super::drift::Drift;
use super::{compile, drift, kin};
use crate::diagnostic::Diagnostic;
use crate::engine::Entry;
use crate::harness::{Catalog, Manifest};
use crate::package::Package;
use crate::plan::Plan;
use crate::store::project::{self, Listed};
use crate::store::{Home, Installation, Installed, Lock, Place};

pub struct InForce {
    pub installation: Installation,
    /// Committed packages that take the place of the approved ones. Nothing new in them runs.
    committed: Vec<Installed>,
    /// Approved packages that the commit no longer lists.
    dropped: Vec<String>,
    /// What differs from the approved packages and is not in force either.
    pub drift: Drift,
    /// Whether git was needed, and failed.
    pub is_in_doubt: bool,
    /// The files that tell which commit is checked out.
    pub head_files: Vec<PathBuf>,
}

/// Makes a package of an approved or committed copy.
pub type Loader<'a> = &'a dyn Fn(&Installed) -> Result<Package, Diagnostic>;

impl InForce {
    /// Writes nothing, unless it `may_cache` what git says.
    pub fn at(home: &Home, place: &Place, catalog: &dyn Catalog, may_cache: bool) -> Result<Self> {
        let mut in_force = Self::approved(kin::installation_at(home, place)?);
        let Some(root) = &place.root else {
            return Ok(in_force);
        };
        let working = Listing::of_working_files(root, &place.scope, catalog);
        if let Some(head) = Head::of(root) {
            let mut history = History::open(home, &place.scope, root, &head);
            let mut follower =
                Follower { home, catalog, working: &working, in_force: &mut in_force };
            in_force.is_in_doubt = follower.follow(&mut history).is_err();
            in_force.head_files = head.files;
            if may_cache {
                history.remember();
            }
        }
        in_force.find_drift(root, &working, catalog);
        Ok(in_force)
    }

    /// Just what this installation has approved and holds.
    pub(super) fn approved(installation: Installation) -> Self {
        Self {
            installation,
            committed: Vec::new(),
            dropped: Vec::new(),
            drift: Drift::default(),
            is_in_doubt: false,
            head_files: Vec::new(),
        }
    }

    fn find_drift(&mut self, root: &Path, working: &Listing, catalog: &dyn Catalog) {
        self.drift = drift(&self.installation.lock, Some(root));
        let current = self.current();
        for package in &self.committed {
            let dir = package.source.dir(root);
            self.drift.watched.extend(dir.iter().flat_map(|dir| {
                package.snapshot.paths().chain(["rules"]).map(|path| dir.join(path))
            }));
            let is_checked_out =
                working.get(&package.name).is_some_and(|asked| asks_for(asked, package, catalog));
            let runs_nothing = compile::approved(package, catalog)
                .is_ok_and(|loaded| loaded.commands(&package.harnesses).is_empty());
            let ran_nothing = self
                .installation
                .lock
                .package(&package.name)
                .is_none_or(|one| one.approved.is_empty());
            self.drift.set_changed(&package.name, !(is_checked_out && runs_nothing && ran_nothing));
        }
        for name in &self.dropped {
            let runs =
                self.installation.lock.package(name).is_some_and(|one| !one.approved.is_empty());
            self.drift.set_changed(name, runs);
        }
        if let Some(listed) = &working.packages
            && !(self.committed.is_empty() && self.dropped.is_empty())
        {
            let shared: Vec<_> =
                current.packages.iter().filter(|one| Listed::of(one).is_some()).collect();
            let is_listed = |one: &&Installed| {
                listed.iter().any(|asked| {
                    Listed::of(one).as_ref() == Some(&asked.listed)
                        && asked.overrides == one.overrides
                })
            };
            self.drift.project_file = shared.len() != listed.len() || !shared.iter().all(is_listed);
        }
        self.drift.kept = self.kept_refusals(&current, catalog);
        self.drift.is_lost = !project::path_in(root).exists() && !current.packages.is_empty();
    }

    /// The refusals that are in force although the checkout no longer asks for them.
    fn kept_refusals(&self, current: &Lock, catalog: &dyn Catalog) -> BTreeSet<String> {
        let Installation { lock, record, .. } = &self.installation;
        let replaced = lock.packages.iter().filter(|one| !current.packages.contains(one));
        let held = record.held.iter().map(|held| (&held.package, held.may_run));
        let mut names = BTreeSet::new();
        for (old, may_run) in replaced.map(|one| (one, true)).chain(held) {
            let Ok(loaded) = compile::approved(old, catalog) else { continue };
            let heir = current.package(&old.name);
            let heir = heir.and_then(|one| Some((one, compile::approved(one, catalog).ok()?)));
            let heir = heir.as_ref().map(|(one, loaded)| (*one, loaded));
            let rules = uncovered((old, &loaded), heir.as_slice()).into_iter();
            let rules = rules.filter(|rule| may_run || !rule.behaviour.when.runs_code());
            names.extend(rules.map(|rule| format!("{}/{}", old.name, rule.id)));
        }
        names
    }

    /// The packages that the checkout has now, whether approved or only committed.
    pub fn current(&self) -> Lock {
        let mut lock = self.installation.lock.clone();
        lock.packages.retain(|package| !self.dropped.contains(&package.name));
        self.committed.iter().for_each(|package| lock.put(package.clone()));
        lock
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = &Installed> {
        let held = self.installation.record.held.iter().map(|held| &held.package);
        self.installation.lock.packages.iter().chain(&self.committed).chain(held)
    }

    pub fn harnesses(&self) -> BTreeSet<&str> {
        self.versions().flat_map(|package| &package.harnesses).map(String::as_str).collect()
    }

    /// Changes whenever the plans do.
    pub fn revision(&self) -> String {
        let Installation { lock, record, .. } = &self.installation;
        if self.is_just_approved() {
            return lock.revision();
        }
        let parts = (lock.revision(), &self.committed, &self.dropped, &record.held);
        format!("{:032x}", xxh3_128(&serde_json::to_vec(&parts).unwrap_or_default()))
    }

    fn is_just_approved(&self) -> bool {
        self.committed.is_empty()
            && self.dropped.is_empty()
            && self.installation.record.held.is_empty()
    }

    /// For a command that needs no harness. A package comes once for each version that has a rule
    /// in force, with only those rules.
    pub fn packages(&self, catalog: &dyn Catalog) -> Result<Vec<Package>> {
        let Installation { lock, record, .. } = &self.installation;
        let current = self.current();
        let earlier = lock.packages.iter().filter(|one| !current.packages.contains(one));
        let held = record.held.iter().map(|held| (&held.package, held.may_run));
        let mut versions: Vec<(&Installed, Package)> = Vec::new();
        for installed in &current.packages {
            let mut package = compile::approved(installed, catalog)?;
            if !lock.packages.contains(installed) {
                package.rules.retain(|rule| !rule.behaviour.when.runs_code());
                package.plugins.clear();
            }
            versions.push((installed, package));
        }
        for (installed, may_run) in earlier.map(|one| (one, true)).chain(held) {
            let mut package = compile::approved(installed, catalog)?;
            let heirs: Vec<_> = versions.iter().map(|(one, package)| (*one, package)).collect();
            let kept: Vec<String> = uncovered((installed, &package), &heirs)
                .iter()
                .map(|rule| rule.id.clone())
                .collect();
            package.rules.retain(|rule| {
                kept.contains(&rule.id) && (may_run || !rule.behaviour.when.runs_code())
            });
            package.plugins.retain(|_| may_run);
            versions.extend((!package.rules.is_empty()).then_some((installed, package)));
        }
        Ok(versions.into_iter().map(|(_, package)| package).collect())
    }

    pub fn plan(&self, manifest: &Manifest, catalog: &dyn Catalog, load: Loader) -> Result<Plan> {
        let Installation { lock, record, .. } = &self.installation;
        let plan_of = |lock: &Lock, is_approved: &dyn Fn(&Installed) -> bool| -> Result<Plan> {
            let mut packages = lock.packages.iter().map(load).collect::<Result<Vec<_>, _>>()?;
            for (installed, package) in lock.packages.iter().zip(&mut packages) {
                // Only a sync starts a harness to ask for its version.
                if !is_approved(installed) && !lock.harness_versions.contains_key(&manifest.id) {
                    package.header.harness_versions.clear();
                }
            }
            Ok(compile::plan_of(lock, &packages, manifest, catalog))
        };
        let approved = plan_of(lock, &|_| true)?;
        if self.is_just_approved() {
            return Ok(approved);
        }
        let mut plan = plan_of(&self.current(), &|one| lock.packages.contains(one))?;
        let (entries, waiting): (Vec<_>, Vec<_>) = plan.entries.into_iter().partition(|entry| {
            !runs_code(entry) || approved.entries.iter().any(|old| entry_covers(entry, old))
        });
        plan.entries = entries;
        let is_awaited = |old: &Entry| waiting.iter().any(|new| new.name() == old.name());
        let mut earlier = approved.entries;
        earlier.retain(|old| old.rule.action.is_guard() || is_awaited(old));
        let mut rows = approved.rows;
        for held in &record.held {
            let mut alone = lock.clone();
            alone.packages = vec![held.package.clone()];
            let Plan { entries, rows: own_rows, .. } = plan_of(&alone, &|_| held.may_run)?;
            let guards = entries.into_iter().filter(|entry| entry.rule.action.is_guard());
            earlier.extend(guards.filter(|entry| held.may_run || !runs_code(entry)));
            rows.extend(own_rows);
        }
        for old in earlier {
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
        Ok(Plan { native_hooks: approved.native_hooks, plugins: approved.plugins, ..plan })
    }
}

fn runs_code(entry: &Entry) -> bool {
    entry.rule.when.runs_code()
}
