//! What the home knows of one checkout, besides its lock.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;

use crate::format::{ReadError, WriteError, read_json, to_pretty_json};
use crate::{InstalledPackage, RepositoryIdentity};

const FORMAT: u32 = 1;
/// Stands for every package.
const ALL: &str = "*";

/// `checkout.json`. Hooks write it as well as commands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckoutRecord {
    format: u32,
    pub root: PathBuf,
    pub identity: RepositoryIdentity,
    /// Whether the user has approved this checkout, or one that it comes from.
    pub is_approved: bool,
    /// Whether a command has installed or synced in this very checkout.
    pub is_synced: bool,
    /// The commit that was checked out at the last sync of each package, or under `*` of all of them.
    /// Empty if there was none.
    pub synced_at: BTreeMap<String, String>,
    /// Versions of packages whose refusals stay in force until the next sync.
    pub held: Vec<HeldPackage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HeldPackage {
    pub package: InstalledPackage,
    /// Whether its checks and plugins may run.
    pub may_run: bool,
}

impl CheckoutRecord {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), identity: RepositoryIdentity::of(root), ..Self::empty() }
    }

    pub fn last_synced_at(&self, package: &str) -> Option<&String> {
        self.synced_at.get(package).or(self.synced_at.get(ALL))
    }

    /// The user has had the last word on this package, or with `None` on all of them.
    pub fn mark_synced(&mut self, package: Option<&str>, commit: &str) {
        match package {
            Some(name) => self.held.retain(|held| held.package.name != name),
            None => {
                self.held.clear();
                self.synced_at.clear();
            }
        }
        self.synced_at.insert(package.unwrap_or(ALL).into(), commit.into());
    }

    pub(crate) fn empty() -> Self {
        Self {
            format: FORMAT,
            root: PathBuf::new(),
            identity: RepositoryIdentity::default(),
            is_approved: false,
            is_synced: false,
            synced_at: BTreeMap::new(),
            held: Vec::new(),
        }
    }

    /// For a lock that has none: only the user can have put that there.
    pub(crate) fn beside_lock(root: &Path) -> Self {
        Self { is_approved: true, is_synced: true, ..Self::new(root) }
    }

    /// A damaged one counts as lost, so that the lock beside it still holds.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Diagnostic> {
        match read_json(path, FORMAT) {
            Ok(record) => Ok(record),
            Err(ReadError::Json(_)) => Ok(None),
            Err(error) => {
                let message = format!("cannot read {}: {}", path.display(), error_chain(&error));
                Err(Diagnostic::error(Code::LockUnreadable, message))
            }
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, WriteError> {
        to_pretty_json(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"{"format":1,"root":"/work/api","identity":{"directory":"7.9","origin":null,"reflog":"ab"},"is_approved":true,"is_synced":false,"synced_at":{"*":"c1"},"held":[]}"#;

    #[test]
    fn the_keys_stay_and_a_damaged_record_counts_as_lost() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("checkout.json");
        std::fs::write(&path, SAMPLE).unwrap();
        assert_eq!(serde_json::to_string(&CheckoutRecord::read(&path).unwrap()).unwrap(), SAMPLE);
        std::fs::write(&path, &SAMPLE[..40]).unwrap();
        assert_eq!(CheckoutRecord::read(&path), Ok(None));
        std::fs::write(&path, r#"{"format": 2}"#).unwrap();
        assert_eq!(CheckoutRecord::read(&path).unwrap_err().code, Code::LockUnreadable);
    }

    #[test]
    fn a_sync_of_all_packages_supersedes_a_sync_of_one() {
        let mut record: CheckoutRecord = serde_json::from_str(SAMPLE).unwrap();
        record.mark_synced(Some("a"), "c2");
        assert_eq!(["a", "b"].map(|name| record.last_synced_at(name).unwrap()), ["c2", "c1"]);
        record.mark_synced(None, "c3");
        assert_eq!(["a", "b"].map(|name| record.last_synced_at(name).unwrap()), ["c3", "c3"]);
    }
}
