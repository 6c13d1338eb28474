//! Which files belong to a package, and their digests, as the lock records them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Which files of a directory belong to the package.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileSelection {
    /// The files and folders that its rules are read from.
    pub sources: BTreeSet<PathBuf>,
    /// The files and folders that its commands name.
    pub named: BTreeSet<PathBuf>,
    pub rest: OtherFiles,
}

/// Which files belong besides the sources and the named ones.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OtherFiles {
    Nothing,
    /// All that the package's own `.gitignore` files leave.
    Unignored,
    Everything,
}

impl FileSelection {
    /// Whether a command could run this file, which is then approved along with the command.
    pub(crate) fn is_script(&self, path: &Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
            || (self.rest != OtherFiles::Nothing
                && !self.sources.contains(path)
                && path.extension() != Some("md".as_ref()))
    }

    pub fn may_hold_scripts(&self) -> bool {
        self.rest != OtherFiles::Nothing || !self.named.is_empty()
    }
}

/// A package's files by their digests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    #[serde(rename = "extent")]
    pub selection: FileSelection,
    pub digests: BTreeMap<PathBuf, String>,
}

impl Inventory {
    pub fn scripts(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        self.digests.iter().filter(|(path, _)| self.selection.is_script(path))
    }

    pub fn digest(&self) -> String {
        digest_of_all(self.digests.iter())
    }

    pub fn scripts_digest(&self) -> String {
        digest_of_all(self.scripts())
    }
}

fn digest_of_all<'a>(files: impl Iterator<Item = (&'a PathBuf, &'a String)>) -> String {
    let mut hasher = Sha256::new();
    for (path, digest) in files {
        hasher.update([path.as_os_str().as_encoded_bytes(), digest.as_bytes(), b""].join(&0));
    }
    format!("{:x}", hasher.finalize())
}
