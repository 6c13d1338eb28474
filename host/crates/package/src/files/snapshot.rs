//! The stored copy of a package.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// With its digest, it stands for the path of a plugin that is not in the package.
pub(super) const FETCHED: &str = "sha256:";

/// Every file that a package was made from, so that it can be made again without its source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// `STYLE.yaml`, or the name of the single file.
    pub(super) main: String,
    pub(super) files: BTreeMap<String, String>,
    /// The SHA-256 of each plugin, whose bytes are kept apart.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) digests: BTreeMap<String, String>,
}

impl Snapshot {
    pub(super) fn new(main: String, files: BTreeMap<String, String>) -> Self {
        Self { main, files, digests: BTreeMap::new() }
    }

    /// The path of every file, plugins too.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let plugins = self.digests.keys().filter(|path| !path.starts_with(FETCHED));
        self.files.keys().chain(plugins).map(String::as_str)
    }

    /// The text of each file, by its path in the package.
    pub fn texts(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// The digest of each plugin, by its path in the package.
    pub fn digests(&self) -> &BTreeMap<String, String> {
        &self.digests
    }
}
