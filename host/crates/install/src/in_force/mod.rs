//! The rules that hold in one place.
//!
//! In user scope they are the approved ones. In a checkout, what is committed is laid over those as
//! far as it runs nothing, and every refusal that has held since the last sync stays.

mod follow;
mod merge;
mod refusals;
mod waiting;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use follow::Follower;
pub(super) use refusals::kept;
use style_engine::harness::Catalog;
use style_store::{Home, Installation, InstalledPackage, Lock, Place};
use xxhash_rust::xxh3::xxh3_128;

use super::committed::{Head, History, Listing};
use super::drift::Drift;
use super::kin;

pub struct ActiveRules {
    pub installation: Installation,
    /// Committed packages that take the place of the approved ones. Nothing new in them runs.
    committed: Vec<InstalledPackage>,
    /// Approved packages that the commit no longer lists.
    dropped: Vec<String>,
    /// What differs from the approved packages and is not in force either.
    pub drift: Drift,
    /// Whether git was needed, and failed.
    pub git_failed: bool,
    /// The files that tell which commit is checked out.
    pub head_files: Vec<PathBuf>,
}

impl ActiveRules {
    /// Writes nothing, unless it `may_cache` what git says.
    pub fn at(home: &Home, place: &Place, catalog: &dyn Catalog, may_cache: bool) -> Result<Self> {
        let mut in_force = Self {
            installation: kin::installation_at(home, place)?,
            committed: Vec::new(),
            dropped: Vec::new(),
            drift: Drift::default(),
            git_failed: false,
            head_files: Vec::new(),
        };
        let Some(root) = &place.root else {
            return Ok(in_force);
        };
        let working = Listing::of_working_files(root, &place.scope, catalog);
        if let Some(head) = Head::of(root) {
            let mut history = History::open(home, &place.scope, root, &head);
            let mut follower =
                Follower { home, catalog, working: &working, in_force: &mut in_force };
            in_force.git_failed = follower.follow(&mut history).is_err();
            in_force.head_files = head.files;
            if may_cache {
                history.remember();
            }
        }
        in_force.find_drift(root, &working, catalog);
        Ok(in_force)
    }

    /// The packages that the checkout has now, whether approved or only committed.
    pub fn current(&self) -> Lock {
        let mut lock = self.installation.lock.clone();
        lock.packages.retain(|package| !self.dropped.contains(&package.name));
        self.committed.iter().for_each(|package| lock.put(package.clone()));
        lock
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = &InstalledPackage> {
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

    /// The versions that are not current but may have refusals in force, each with whether it may
    /// run its checks and plugins.
    fn earlier<'a>(
        &'a self,
        current: &'a Lock,
    ) -> impl Iterator<Item = (&'a InstalledPackage, bool)> {
        let Installation { lock, record, .. } = &self.installation;
        let replaced = lock.packages.iter().filter(|one| !current.packages.contains(one));
        let held = record.held.iter().map(|held| (&held.package, held.may_run));
        replaced.map(|one| (one, true)).chain(held)
    }
}
