//! The rules that hold in one place.
//!
//! In user scope they are the approved ones. In a checkout, what is committed is laid over those as
//! far as it runs nothing, and every refusal that has held since the last sync stays.

mod build_index;
mod find_drift;
mod follow_commit;
mod merge;
pub(crate) mod refusals;

use std::collections::BTreeSet;
use std::path::PathBuf;

use follow_commit::CommitFollower;
use style_engine::harness::Catalog;
use style_store::{Home, Installation, InstalledPackage, Lock, Place};
use style_text::diagnostic::Diagnostic;
use xxhash_rust::xxh3::xxh3_128;

use crate::committed::{Head, History, Listing};
use crate::drift::Drift;
use crate::inheritance::installation_at;

/// The rules that hold in one place now.
#[derive(Clone)]
pub struct ActiveRules {
    /// What the user has approved, and the refusals that are held until the next sync.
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
    /// Whether they are for a harness whose own files have nothing of them.
    is_borrowed: bool,
}

impl ActiveRules {
    /// Writes nothing, unless it `may_cache` what git says.
    pub fn at(
        home: &Home,
        place: &Place,
        catalog: &dyn Catalog,
        may_cache: bool,
    ) -> Result<Self, Diagnostic> {
        let mut active = Self {
            installation: installation_at(home, place)?,
            committed: Vec::new(),
            dropped: Vec::new(),
            drift: Drift::default(),
            git_failed: false,
            head_files: Vec::new(),
            is_borrowed: false,
        };
        let Some(root) = &place.root else {
            return Ok(active);
        };
        let working = Listing::of_working_files(root, &place.scope, catalog);
        if let Some(head) = Head::of(root) {
            let mut history = History::open(home, &place.scope, root, &head);
            let mut follower =
                CommitFollower { home, catalog, working: &working, active: &mut active };
            active.git_failed = follower.follow(&mut history).is_err();
            active.head_files = head.files;
            if may_cache {
                history.save_cache();
            }
        }
        active.find_drift(root, &working, catalog);
        tracing::debug!(
            approved = active.installation.lock.packages.len(),
            committed = active.committed.len(),
            dropped = active.dropped.len(),
            held = active.installation.record.held.len(),
            git_failed = active.git_failed,
            "found the packages that hold in the checkout"
        );
        Ok(active)
    }

    /// The packages that the checkout has now, whether approved or only committed.
    pub fn current(&self) -> Lock {
        let mut lock = self.installation.lock.clone();
        lock.packages.retain(|package| !self.dropped.contains(&package.name));
        for package in &self.committed {
            lock.put(package.clone());
        }
        lock
    }

    /// As they are for a harness that runs the hooks of another: it gets that one's packages too.
    pub fn borrowed(&self, by: &str, from: &str) -> Self {
        let mut active = Self { is_borrowed: true, ..self.clone() };
        let Installation { lock, record, .. } = &mut active.installation;
        let held = record.held.iter_mut().map(|held| &mut held.package);
        for package in lock.packages.iter_mut().chain(&mut active.committed).chain(held) {
            if package.harnesses.contains(from) {
                package.harnesses.insert(by.into());
            }
        }
        active
    }

    /// The ids of the harnesses that have any rule here.
    pub fn harnesses(&self) -> BTreeSet<&str> {
        self.all_versions().flat_map(|package| &package.harnesses).map(String::as_str).collect()
    }

    /// Changes whenever the plans do.
    pub fn revision(&self) -> String {
        let Installation { lock, record, .. } = &self.installation;
        if self.is_just_as_approved() {
            return lock.revision();
        }
        let parts = (lock.revision(), &self.committed, &self.dropped, &record.held);
        format!("{:032x}", xxh3_128(&serde_json::to_vec(&parts).unwrap_or_default()))
    }

    fn is_just_as_approved(&self) -> bool {
        self.committed.is_empty()
            && self.dropped.is_empty()
            && self.installation.record.held.is_empty()
    }

    fn all_versions(&self) -> impl Iterator<Item = &InstalledPackage> {
        let held = self.installation.record.held.iter().map(|held| &held.package);
        self.installation.lock.packages.iter().chain(&self.committed).chain(held)
    }

    /// The versions that are not current but may have refusals in force, each with whether it may
    /// run its checks and plugins.
    fn earlier_versions(&self, current: &Lock) -> Vec<(&InstalledPackage, bool)> {
        let Installation { lock, record, .. } = &self.installation;
        let replaced = lock.packages.iter().filter(|package| !current.packages.contains(package));
        let held = record.held.iter().map(|held| (&held.package, held.may_run));
        replaced.map(|package| (package, true)).chain(held).collect()
    }
}
