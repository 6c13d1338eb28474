//! Tells the user's own checkouts of a project from a stranger's repository that has copied its id.
//!
//! Anything that is committed can be copied, so only what a clone does not bring along counts.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::disk::{open_regular, real_path};
use crate::git::Checkout;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// The root's inode and time of birth, which a move keeps.
    directory: Option<String>,
    /// Digests of the repository's place, its remotes and the start of its reflog.
    repository: BTreeSet<String>,
    /// Whether it has a remote or a reflog, as every clone does.
    has_history: bool,
}

impl Identity {
    pub fn of(root: &Path) -> Self {
        let mut identity = Self { directory: directory_of(root), ..Self::default() };
        if let Some(checkout) = Checkout::around(root) {
            let common = checkout.common_dir();
            let mut signs = history_of(&common, &checkout.top);
            identity.has_history = !signs.is_empty();
            signs.extend([local_address(&common), local_address(&checkout.top)]);
            let digests = signs.iter().map(|sign| format!("{:032x}", xxh3_128(sign.as_bytes())));
            identity.repository = digests.collect();
        }
        identity
    }

    /// Nothing is known of a checkout that was gone before it was first looked at.
    pub fn is_unknown(&self) -> bool {
        self.directory.is_none()
    }

    pub fn has_history(&self) -> bool {
        self.has_history
    }

    pub fn is_at(&self, root: &Path) -> bool {
        self.directory.is_some() && self.directory == directory_of(root)
    }

    /// Whether one is a worktree, a clone or a copy of the other, or both are clones of one remote.
    pub fn shares_repository_with(&self, other: &Self) -> bool {
        !self.repository.is_disjoint(&other.repository)
    }
}

fn directory_of(root: &Path) -> Option<String> {
    let about = fs::metadata(root).ok()?;
    let born =
        about.created().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    Some(format!("{}.{}", about.ino(), born.unwrap_or_default().as_nanos()))
}

fn history_of(common_dir: &Path, top: &Path) -> Vec<String> {
    let config =
        open_regular(&common_dir.join("config")).and_then(io::read_to_string).unwrap_or_default();
    let mut signs: Vec<String> = remote_urls(&config).map(|url| address(url, top)).collect();
    if let Ok(reflog) = open_regular(&common_dir.join("logs/HEAD")) {
        signs.extend(BufReader::new(reflog).lines().next().and_then(Result::ok));
    }
    signs
}

fn remote_urls(config: &str) -> impl Iterator<Item = &str> {
    let mut is_in_remote = false;
    config.lines().map(str::trim).filter_map(move |line| {
        if line.starts_with('[') {
            is_in_remote = line.starts_with("[remote ");
        }
        let (key, value) = line.split_once('=')?;
        (is_in_remote && key.trim() == "url").then(|| value.trim().trim_matches('"'))
    })
}

/// The same for every way of reaching one repository: ssh or https, with or without `.git`.
fn address(url: &str, top: &Path) -> String {
    let url = url.strip_prefix("file://").unwrap_or(url);
    let (authority, path) = match (url.split_once("://"), url.split_once(':')) {
        (Some((_, rest)), _) => rest.split_once('/').unwrap_or((rest, "")),
        (None, Some((authority, path))) if !authority.contains('/') => (authority, path),
        _ => return local_address(&top.join(url)),
    };
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let host = host.split(':').next().unwrap_or(host);
    format!("{}/{}", host.to_lowercase(), path.trim_matches('/').trim_end_matches(".git"))
}

fn local_address(path: &Path) -> String {
    real_path(path).to_string_lossy().trim_end_matches(".git").trim_end_matches('/').into()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{address, remote_urls};

    #[test]
    fn every_spelling_of_a_remote_has_one_address() {
        let spellings = [
            "https://git.example.com/acme/api",
            "https://ada:token@Git.Example.com/acme/api.git/",
            "ssh://git@git.example.com:22/acme/api.git",
            "git@git.example.com:acme/api.git",
        ];
        for url in spellings {
            assert_eq!(address(url, Path::new("/")), "git.example.com/acme/api");
        }
        for url in ["/no/such/api", "file:///no/such/api/.git", "../api.git"] {
            assert_eq!(address(url, Path::new("/no/such/clone")), "/no/such/api");
        }
    }

    #[test]
    fn a_submodules_url_is_no_remote() {
        let config = "[remote \"origin\"]\n\turl = a\n[submodule \"s\"]\n\turl = b\n";
        assert_eq!(Vec::from_iter(remote_urls(config)), ["a"]);
    }
}
