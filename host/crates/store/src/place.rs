//! Where rules are in force: for the user, or in one checkout of a project.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::{Home, Scope};

pub(super) const CHECKOUTS: &str = "checkouts";
pub(super) const LOCK: &str = "lock.json";
pub(super) const RECORD: &str = "checkout.json";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub scope: Scope,
    /// The checkout's root, with symlinks followed. User scope has none.
    pub root: Option<PathBuf>,
}

impl Place {
    pub const USER: Self = Self { scope: Scope::User, root: None };

    pub fn checkout(scope: &Scope, real_root: &Path) -> Self {
        Self { scope: scope.clone(), root: Some(real_root.into()) }
    }

    pub fn dir(&self, home: &Home) -> PathBuf {
        let scope_dir = home.scope_dir(&self.scope);
        match &self.root {
            Some(root) => scope_dir.join(CHECKOUTS).join(dir_name(root)),
            None => scope_dir,
        }
    }

    pub fn lock_file(&self, home: &Home) -> PathBuf {
        self.dir(home).join(LOCK)
    }

    pub fn record_file(&self, home: &Home) -> PathBuf {
        self.dir(home).join(RECORD)
    }

    pub fn index_file(&self, home: &Home, harness: &str) -> PathBuf {
        self.dir(home).join(format!("{harness}.index"))
    }
}

pub(super) fn dir_name(real_root: &Path) -> String {
    format!("{:032x}", xxh3_128(real_root.as_os_str().as_encoded_bytes()))
}
