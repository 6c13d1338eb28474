//! Takes from a checkout's commit all that may hold without a sync.

use std::collections::BTreeSet;
use std::path::PathBuf;

use style_engine::harness::Catalog;
use style_package::{Files, Snapshot};
use style_store::project::ListedPackage;
use style_store::{HeldPackage, Home, Installation, InstalledPackage, PackageSource};

use super::ActiveRules;
use super::refusals::PackageVersion;
use crate::approved;
use crate::committed::{HEAD, History, HistoryError, Listing, RequestedPackage};

pub(super) struct CommitFollower<'a> {
    pub home: &'a Home,
    pub catalog: &'a dyn Catalog,
    /// What the working files ask for.
    pub working: &'a Listing,
    pub active: &'a mut ActiveRules,
}

/// How much of a committed package holds.
#[derive(Debug, PartialEq)]
enum Extent {
    All,
    /// The working files are what the user approved, so only its refusals are added.
    Refusals,
    /// The user has synced past it.
    Nothing,
}

impl CommitFollower<'_> {
    pub(super) fn follow(&mut self, history: &mut History) -> Result<(), HistoryError> {
        let head = history.at(HEAD, self.catalog)?;
        let Some(packages) = &head.packages else {
            return Ok(());
        };
        for committed in packages {
            self.follow_package(committed, &head.commit, history)?;
        }
        self.drop_unlisted(&head);
        Ok(())
    }

    fn follow_package(
        &mut self,
        committed: &RequestedPackage,
        commit: &str,
        history: &mut History,
    ) -> Result<(), HistoryError> {
        let name = &committed.listed.name;
        let approved = self.active.installation.lock.package(name).cloned();
        let approved = approved.as_ref();
        if let Some(approved) = approved
            && committed.is_met_by(approved, self.catalog)
        {
            return Ok(());
        }
        let extent = self.extent(committed, approved, history)?;
        tracing::debug!(package = name, ?extent, "the commit differs from what is approved");
        if extent == Extent::Nothing
            || (extent == Extent::All && self.adopt_approval(committed, approved, commit))
        {
            return Ok(());
        }
        let Some(version) = unapproved_version(committed, approved, self.catalog) else {
            if committed.is_in_project() {
                self.active.drift.invalid.push(name.clone());
            }
            return Ok(());
        };
        // An override can weaken a refusal, so the rule also holds as it was without it.
        let overrides = approved.map(|approved| approved.overrides.clone()).unwrap_or_default();
        self.hold(InstalledPackage { overrides, ..version.clone() }, false);
        self.hold(version.clone(), false);
        if extent == Extent::All {
            self.active.committed.push(version);
        }
        Ok(())
    }

    fn extent(
        &self,
        committed: &RequestedPackage,
        approved: Option<&InstalledPackage>,
        history: &mut History,
    ) -> Result<Extent, HistoryError> {
        let name = &committed.listed.name;
        let working = self.working.get(name);
        if working == Some(committed) {
            return Ok(Extent::All);
        }
        let working_is_approved = match (working, approved) {
            (Some(working), Some(approved)) => working.is_met_by(approved, self.catalog),
            _ => false,
        };
        let is_newer_than_sync = match self.active.installation.record.last_synced_at(name) {
            Some(commit) => {
                commit.is_empty() || history.at(commit, self.catalog)?.get(name) != Some(committed)
            }
            None if approved.is_none() => true,
            // Which of the two is the newer is not known.
            None if working_is_approved => false,
            None => return Ok(Extent::Refusals),
        };
        if !is_newer_than_sync {
            return Ok(Extent::Nothing);
        }
        Ok(if working_is_approved { Extent::Refusals } else { Extent::All })
    }

    /// Takes the package as another checkout has approved it, if there is more to it than holds
    /// anyway. False if there is no such package.
    fn adopt_approval(
        &mut self,
        committed: &RequestedPackage,
        approved: Option<&InstalledPackage>,
        commit: &str,
    ) -> bool {
        let Installation { place, lock, record } = &mut self.active.installation;
        if !record.is_approved {
            return false;
        }
        let checkouts = Installation::all_of(self.home, &place.scope);
        let held = record.held.iter().filter(|held| held.may_run).map(|held| &held.package);
        let mut candidates = checkouts.iter().flat_map(|other| &other.lock.packages).chain(held);
        let Some(found) = candidates.find(|candidate| {
            needs_approval(candidate)
                && committed.is_met_by(candidate, self.catalog)
                && approved.is_none_or(|approved| runs_all_of(candidate, approved))
        }) else {
            return false;
        };
        let adopted = InstalledPackage {
            fails_closed: approved.is_some_and(|approved| approved.fails_closed),
            allow_replace: approved.is_some_and(|approved| approved.allow_replace),
            ..found.clone()
        };
        for (id, version) in checkouts.iter().flat_map(|other| &other.lock.harness_versions) {
            lock.harness_versions.entry(id.clone()).or_insert_with(|| version.clone());
        }
        tracing::debug!(package = adopted.name, "adopted an earlier approval");
        record.synced_at.insert(adopted.name.clone(), commit.into());
        lock.put(adopted);
        if let Some(replaced) = approved {
            self.hold(replaced.clone(), true);
        }
        true
    }

    /// Keeps this version's refusals until the next sync, and lets go of any that it makes needless.
    fn hold(&mut self, installed: InstalledPackage, may_run: bool) {
        let Ok(package) = approved::load(&installed, self.catalog) else { return };
        let new = PackageVersion { installed: &installed, package: &package };
        if self.is_covered(new, may_run) || new.uncovered_refusals(may_run, &[]).is_empty() {
            return;
        }
        let held = &mut self.active.installation.record.held;
        held.retain(|old| !is_superseded(old, new, may_run, self.catalog));
        held.push(HeldPackage { package: installed, may_run });
    }

    /// Whether the approved version, or one that is held, refuses all that `new` does.
    fn is_covered(&self, new: PackageVersion, may_run: bool) -> bool {
        let Installation { lock, record, .. } = &self.active.installation;
        let name = &new.installed.name;
        let held = record.held.iter().filter(|held| held.may_run || !may_run);
        let held = held.map(|held| &held.package).filter(|held| held.name == *name);
        for installed in lock.package(name).into_iter().chain(held) {
            if installed.has_rules_of(new.installed) {
                return true;
            }
            if let Ok(package) = approved::load(installed, self.catalog)
                && new.is_covered_by(may_run, PackageVersion { installed, package: &package })
            {
                return true;
            }
        }
        false
    }

    /// Of a package that a later commit no longer lists, only the refusals stay.
    fn drop_unlisted(&mut self, head: &Listing) {
        let Installation { lock, record, .. } = &self.active.installation;
        for package in &lock.packages {
            let name = &package.name;
            if ListedPackage::of(package).is_some()
                && head.get(name).is_none()
                && self.working.packages.is_some()
                && self.working.get(name).is_none()
                && let Some(synced_commit) = record.last_synced_at(name)
                && *synced_commit != head.commit
            {
                self.active.dropped.push(name.clone());
            }
        }
    }
}

/// Whether `new` refuses all that the held version does.
fn is_superseded(
    old: &HeldPackage,
    new: PackageVersion,
    new_may_run: bool,
    catalog: &dyn Catalog,
) -> bool {
    if old.package.name != new.installed.name || (old.may_run && !new_may_run) {
        return false;
    }
    let Ok(package) = approved::load(&old.package, catalog) else { return false };
    PackageVersion { installed: &old.package, package: &package }.is_covered_by(old.may_run, new)
}

/// Whether there is more to the package than a commit alone can put in force.
fn needs_approval(package: &InstalledPackage) -> bool {
    !package.approved.is_empty()
        || !package.overrides.is_empty()
        || package.source.commit().is_some()
}

/// Whether the checks, plugins and native hooks of `old` would all work as they did.
fn runs_all_of(new: &InstalledPackage, old: &InstalledPackage) -> bool {
    old.approved.is_empty()
        || (new.approved.is_superset(&old.approved) && scripts(new).is_superset(&scripts(old)))
}

/// Each with its digest.
fn scripts(package: &InstalledPackage) -> BTreeSet<(&PathBuf, &String)> {
    package.inventory.iter().flat_map(|inventory| inventory.scripts()).collect()
}

/// The committed package, with no leave to run anything. `None` if it is not valid, or would have
/// to be fetched.
fn unapproved_version(
    committed: &RequestedPackage,
    approved: Option<&InstalledPackage>,
    catalog: &dyn Catalog,
) -> Option<InstalledPackage> {
    let RequestedPackage { listed, overrides, .. } = committed;
    let version = InstalledPackage {
        name: listed.name.clone(),
        version: String::new(),
        source: listed.source.clone(),
        settings: listed.settings.clone(),
        harnesses: committed.harness_ids(catalog),
        allow_replace: approved.is_some_and(|approved| approved.allow_replace),
        follows_source: false,
        approved: BTreeSet::new(),
        snapshot: snapshot_of(committed, approved)?,
        is_pinned: false,
        fails_closed: false,
        overrides: overrides.clone(),
        inventory: None,
    };
    let header = approved::load(&version, catalog).ok()?.header;
    if header.name != version.name || !header.missing_settings().is_empty() {
        return None;
    }
    Some(InstalledPackage { version: header.version, ..version })
}

fn snapshot_of(
    committed: &RequestedPackage,
    approved: Option<&InstalledPackage>,
) -> Option<Snapshot> {
    match (&committed.listed.source, approved) {
        (PackageSource::InProject(_), _) => committed.snapshot.clone(),
        (source, Some(approved)) if *source == approved.source => Some(approved.snapshot.clone()),
        (PackageSource::Builtin(name), _) => Files::builtin(name).ok().map(Files::into_snapshot),
        (PackageSource::Git(_) | PackageSource::Path(_), _) => None,
    }
}
