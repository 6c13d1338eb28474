//! Where rules are in force: for the user, or in one checkout of a project.

use std::path::{Path, PathBuf};

use crate::home::LOCK_FILE;
use crate::{Home, Scope, files};

/// In a project's folder of the home. It holds a folder for each checkout.
pub(crate) const CHECKOUTS_DIR: &str = "checkouts";
pub(crate) const RECORD_FILE: &str = "checkout.json";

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
            Some(root) => scope_dir.join(CHECKOUTS_DIR).join(checkout_dir_name(root)),
            None => scope_dir,
        }
    }

    pub fn lock_file(&self, home: &Home) -> PathBuf {
        self.dir(home).join(LOCK_FILE)
    }

    pub fn record_file(&self, home: &Home) -> PathBuf {
        self.dir(home).join(RECORD_FILE)
    }

    pub fn index_file(&self, home: &Home, harness: &str) -> PathBuf {
        self.dir(home).join(format!("{harness}.index"))
    }
}

pub(crate) fn checkout_dir_name(real_root: &Path) -> String {
    files::name_for(real_root.as_os_str().as_encoded_bytes())
}
