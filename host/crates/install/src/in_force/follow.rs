//! Takes from a checkout's commit all that may hold without a sync.

use std::collections::BTreeSet;

use anyhow::Result;
use style_engine::harness::Catalog;
use style_package::{Files, Snapshot};
use style_store::project::ListedPackage;
use style_store::{HeldPackage, Home, Installation, InstalledPackage, PackageSource};

use super::ActiveRules;
use super::refusals::kept;
use crate::committed::{Asked, HEAD, History, Listing};
use crate::compile;

pub(super) struct Follower<'a> {
    pub home: &'a Home,
    pub catalog: &'a dyn Catalog,
    pub working: &'a Listing,
    pub in_force: &'a mut ActiveRules,
}

/// How much of a committed package holds.
enum Share {
    All,
    /// The working files are what the user approved, so only its refusals are added.
    Refusals,
    /// The user has synced past it.
    Nothing,
}

impl Follower<'_> {
    pub(super) fn follow(&mut self, history: &mut History) -> Result<()> {
        let head = history.at(HEAD, self.catalog)?;
        let Some(packages) = &head.packages else {
            return Ok(());
        };
        for asked in packages {
            let approved = self.in_force.installation.lock.package(&asked.listed.name).cloned();
            let approved = approved.as_ref();
            if approved.is_some_and(|approved| asks_for(asked, approved, self.catalog)) {
                continue;
            }
            let share = self.share(asked, approved, history)?;
            if matches!(share, Share::Nothing)
                || (matches!(share, Share::All) && self.adopt(asked, approved, &head.commit))
            {
                continue;
            }
            let Some(version) = version_of(asked, approved, self.catalog) else {
                let is_own = matches!(asked.listed.source, PackageSource::InProject(_));
                self.in_force.drift.invalid.extend(is_own.then(|| asked.listed.name.clone()));
                continue;
            };
            // An override can weaken a refusal, so the rule also holds as it was without it.
            let overrides = approved.map(|one| one.overrides.clone()).unwrap_or_default();
            self.hold(InstalledPackage { overrides, ..version.clone() }, false);
            self.hold(version.clone(), false);
            if matches!(share, Share::All) {
                self.in_force.committed.push(version);
            }
        }
        self.drop_unlisted(&head);
        Ok(())
    }

    fn share(
        &self,
        asked: &Asked,
        approved: Option<&InstalledPackage>,
        history: &mut History,
    ) -> Result<Share> {
        let name = &asked.listed.name;
        let working = self.working.get(name);
        if working == Some(asked) {
            return Ok(Share::All);
        }
        let is_synced =
            working.zip(approved).is_some_and(|(one, other)| asks_for(one, other, self.catalog));
        let is_new = match self.in_force.installation.record.last_synced_at(name) {
            Some(commit) => {
                commit.is_empty() || history.at(commit, self.catalog)?.get(name) != Some(asked)
            }
            None if approved.is_none() => true,
            // Which of the two is the newer is not known.
            None if is_synced => false,
            None => return Ok(Share::Refusals),
        };
        Ok(match (is_new, is_synced) {
            (false, _) => Share::Nothing,
            (true, true) => Share::Refusals,
            (true, false) => Share::All,
        })
    }

    /// Takes the package as another checkout has approved it, if there is more to it than holds
    /// anyway. False if there is no such package.
    fn adopt(&mut self, asked: &Asked, approved: Option<&InstalledPackage>, commit: &str) -> bool {
        let own = &self.in_force.installation;
        if !own.record.is_approved {
            return false;
        }
        let others = Installation::all_of(self.home, &own.place.scope);
        let held = own.record.held.iter().filter(|held| held.may_run).map(|held| &held.package);
        let mut candidates = others.iter().flat_map(|other| &other.lock.packages).chain(held);
        let Some(found) = candidates.find(|one| {
            let needs_approval = !one.approved.is_empty()
                || !one.overrides.is_empty()
                || one.source.commit().is_some();
            needs_approval
                && asks_for(asked, one, self.catalog)
                && approved.is_none_or(|approved| runs_all_of(one, approved))
        }) else {
            return false;
        };
        let adopted = InstalledPackage {
            fails_closed: approved.is_some_and(|one| one.fails_closed),
            allow_replace: approved.is_some_and(|one| one.allow_replace),
            ..found.clone()
        };
        let own = &mut self.in_force.installation;
        for (id, version) in others.iter().flat_map(|other| &other.lock.harness_versions) {
            own.lock.harness_versions.entry(id.clone()).or_insert_with(|| version.clone());
        }
        own.record.synced_at.insert(adopted.name.clone(), commit.into());
        own.lock.put(adopted);
        if let Some(earlier) = approved {
            self.hold(earlier.clone(), true);
        }
        true
    }

    /// Keeps this version's refusals until the next sync, and lets go of any that it makes needless.
    fn hold(&mut self, package: InstalledPackage, may_run: bool) {
        let Installation { lock, record, .. } = &mut self.in_force.installation;
        let load = |one: &InstalledPackage| compile::approved(one, self.catalog).ok();
        let Some(loaded) = load(&package) else { return };
        let new = (&package, &loaded);
        let approved = lock.package(&package.name).map(|one| (one, true));
        let held = record.held.iter().map(|held| (&held.package, held.may_run));
        for (known, _) in approved.into_iter().chain(held).filter(|(_, runs)| *runs || !may_run) {
            let is_enough = |known_loaded| kept(new, may_run, &[(known, &known_loaded)]).is_empty();
            if known.name == package.name
                && (known.has_rules_of(&package) || load(known).is_some_and(is_enough))
            {
                return;
            }
        }
        if kept(new, may_run, &[]).is_empty() {
            return;
        }
        record.held.retain(|old| {
            let is_outdone = |loaded| kept((&old.package, &loaded), old.may_run, &[new]).is_empty();
            old.package.name != package.name
                || (old.may_run && !may_run)
                || !load(&old.package).is_some_and(is_outdone)
        });
        record.held.push(HeldPackage { package, may_run });
    }

    /// Of a package that a later commit no longer lists, only the refusals stay.
    fn drop_unlisted(&mut self, head: &Listing) {
        let Installation { lock, record, .. } = &self.in_force.installation;
        for package in lock.packages.iter().filter(|one| ListedPackage::of(one).is_some()) {
            let name = &package.name;
            if head.get(name).is_none()
                && self.working.packages.is_some()
                && self.working.get(name).is_none()
                && record.last_synced_at(name).is_some_and(|commit| *commit != head.commit)
            {
                self.in_force.dropped.push(name.clone());
            }
        }
    }
}

/// Whether `package` is what the project asks for. Only `update` changes a built-in or git package.
pub(super) fn asks_for(asked: &Asked, package: &InstalledPackage, catalog: &dyn Catalog) -> bool {
    let Asked { listed, overrides, snapshot } = asked;
    let is_in_project = matches!(listed.source, PackageSource::InProject(_));
    (&listed.name, &listed.source, &listed.settings)
        == (&package.name, &package.source, &package.settings)
        && harnesses(listed, catalog) == package.harnesses
        && *overrides == package.overrides
        && (!is_in_project || snapshot.as_ref() == Some(&package.snapshot))
}

/// Whether the checks, plugins and native hooks of `old` would all work as they did.
fn runs_all_of(new: &InstalledPackage, old: &InstalledPackage) -> bool {
    let scripts = |one: &'_ InstalledPackage| -> BTreeSet<_> {
        let scripts = one.inventory.iter().flat_map(|inventory| inventory.scripts());
        scripts.map(|(path, digest)| (path.clone(), digest.clone())).collect()
    };
    old.approved.is_empty()
        || (new.approved.is_superset(&old.approved) && scripts(new).is_superset(&scripts(old)))
}

/// `None` if the package is not valid, or would have to be fetched.
fn version_of(
    asked: &Asked,
    approved: Option<&InstalledPackage>,
    catalog: &dyn Catalog,
) -> Option<InstalledPackage> {
    let Asked { listed, overrides, .. } = asked;
    let version = InstalledPackage {
        name: listed.name.clone(),
        version: String::new(),
        source: listed.source.clone(),
        settings: listed.settings.clone(),
        harnesses: harnesses(listed, catalog),
        allow_replace: approved.is_some_and(|one| one.allow_replace),
        follows_source: false,
        approved: BTreeSet::new(),
        snapshot: snapshot_of(asked, approved)?,
        is_pinned: false,
        fails_closed: false,
        overrides: overrides.clone(),
        inventory: None,
    };
    let header = compile::approved(&version, catalog).ok()?.header;
    let is_usable = header.name == version.name && header.missing_settings().is_empty();
    is_usable.then_some(InstalledPackage { version: header.version, ..version })
}

fn snapshot_of(asked: &Asked, approved: Option<&InstalledPackage>) -> Option<Snapshot> {
    match (&asked.listed.source, approved) {
        (PackageSource::InProject(_), _) => asked.snapshot.clone(),
        (source, Some(approved)) if *source == approved.source => Some(approved.snapshot.clone()),
        (PackageSource::Builtin(name), _) => Files::builtin(name).ok().map(Files::into_snapshot),
        (PackageSource::Git(_) | PackageSource::Path(_), _) => None,
    }
}

/// The project's file may spell a harness as `--harness` would.
fn harnesses(listed: &ListedPackage, catalog: &dyn Catalog) -> BTreeSet<String> {
    let ids = catalog.ids();
    let id_of = |name: &String| match ids.contains(&name.as_str()) {
        true => name.clone(),
        false => catalog.find(name).map_or(name, |manifest| &manifest.id).clone(),
    };
    listed.harnesses.iter().map(id_of).collect()
}
