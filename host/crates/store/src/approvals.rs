//! All that the user has ever approved in a project's checkouts, by digest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use style_package::Override;
use style_sys::disk::real_path;
use style_sys::git::Checkout;

use crate::format::{WriteError, read_json, to_pretty_json};
use crate::{Home, Installation, InstalledPackage, Inventory, Scope};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approvals {
    format: u32,
    digests: BTreeSet<String>,
}

impl Default for Approvals {
    fn default() -> Self {
        Self { format: FORMAT, digests: BTreeSet::new() }
    }
}

impl Approvals {
    pub fn path(home: &Home, scope: &Scope) -> PathBuf {
        home.scope_dir(scope).join("approved.json")
    }

    /// With what these checkouts have now. If the file is damaged, the user is only asked again.
    pub fn read(home: &Home, scope: &Scope, checkouts: &[Installation]) -> Self {
        let stored = read_json(&Self::path(home, scope), FORMAT);
        let mut approvals: Self = stored.ok().flatten().unwrap_or_default();
        for package in checkouts.iter().flat_map(|checkout| &checkout.lock.packages) {
            approvals.add(package);
        }
        approvals
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, WriteError> {
        to_pretty_json(self)
    }

    pub fn add(&mut self, package: &InstalledPackage) {
        self.digests.insert(content_digest(package));
        if package.follows_source {
            self.digests.insert(following_digest(package));
        }
        self.digests.extend(package.approved.iter().map(|line| command_digest(package, line)));
    }

    /// For a project's exception to `rule`, which is the user's. It counts in this repository alone.
    pub fn add_exception(&mut self, root: &Path, rule: &str, changes: &Override) {
        self.digests.insert(exception_digest(root, rule, changes));
    }

    pub fn has_exception(&self, root: &Path, rule: &str, changes: &Override) -> bool {
        self.digests.contains(&exception_digest(root, rule, changes))
    }

    /// Whether these very rules and scripts were approved, on these terms.
    pub fn has_content(&self, package: &InstalledPackage) -> bool {
        self.digests.contains(&content_digest(package))
    }

    /// Whether the user has agreed that edits to this source go through unasked.
    pub fn follows_source(&self, package: &InstalledPackage) -> bool {
        self.digests.contains(&following_digest(package))
    }

    /// Whether this line of `package.approved` was, with the scripts that the package has.
    pub fn has_command(&self, package: &InstalledPackage, line: &str) -> bool {
        self.digests.contains(&command_digest(package, line))
    }
}

fn content_digest(package: &InstalledPackage) -> String {
    let InstalledPackage { name, source, settings, overrides, harnesses, snapshot, .. } = package;
    let terms = json!([
        name,
        source.to_string(),
        source.commit(),
        settings,
        overrides,
        harnesses,
        package.allow_replace
    ]);
    // A pinned copy also holds files that nothing can run, which a link to the same source lacks.
    let scripts = if package.approved.is_empty() { None } else { scripts_digest(package) };
    digest(&json!(["content", terms, snapshot, scripts]))
}

/// Worktrees share it.
fn exception_digest(root: &Path, rule: &str, changes: &Override) -> String {
    let root = real_path(root);
    let place = match Checkout::around(&root) {
        Some(checkout) => real_path(&checkout.common_dir())
            .join(root.strip_prefix(&checkout.top).unwrap_or(&root)),
        None => root,
    };
    digest(&json!(["exception", place.to_string_lossy(), rule, changes.except]))
}

fn following_digest(package: &InstalledPackage) -> String {
    digest(&json!(["following", package.name, package.source.to_string()]))
}

fn command_digest(package: &InstalledPackage, line: &str) -> String {
    digest(&json!(["command", line, scripts_digest(package)]))
}

fn scripts_digest(package: &InstalledPackage) -> Option<String> {
    package.inventory.as_ref().map(Inventory::scripts_digest)
}

fn digest(value: &Value) -> String {
    format!("{:x}", Sha256::digest(value.to_string()))
}
