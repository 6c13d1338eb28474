//! Tells the user's own checkouts of a project from a stranger's repository that has copied its id.
//!
//! Anything that is committed can be copied, so only what a clone does not bring along counts.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use style_sys::disk::{open_regular, real_path};
use style_sys::git::Checkout;
use xxhash_rust::xxh3::xxh3_128;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RepositoryIdentity {
    /// The root's inode and time of birth, which a move keeps.
    directory: Option<String>,
    /// The digest of where the repository was cloned from, or first given a remote.
    origin: Option<String>,
    /// The digest of the start of its reflog, which a copy keeps.
    reflog: Option<String>,
}

impl RepositoryIdentity {
    pub fn of(root: &Path) -> Self {
        let directory = directory_of(root);
        let Some(checkout) = Checkout::around(root) else {
            return Self { directory, origin: None, reflog: None };
        };
        Self {
            directory,
            origin: origin_of(&checkout).map(digest),
            reflog: reflog_of(&checkout).map(digest),
        }
    }

    /// Nothing is known of a checkout that was gone before it was first looked at.
    pub fn is_unknown(&self) -> bool {
        self.directory.is_none()
    }

    /// Whether it has a remote or a reflog, as every clone does.
    pub fn has_history(&self) -> bool {
        self.origin.is_some() || self.reflog.is_some()
    }

    pub fn is_at(&self, root: &Path) -> bool {
        self.directory.is_some() && self.directory == directory_of(root)
    }

    /// Whether one is a worktree or a copy of the other, or both are clones of one remote.
    pub fn shares_history_with(&self, other: &Self) -> bool {
        (self.origin.is_some() && self.origin == other.origin)
            || (self.reflog.is_some() && self.reflog == other.reflog)
    }

    pub fn is_clone_of(&self, checkout: &Checkout) -> bool {
        let places = [&checkout.top, &checkout.common_dir()].map(|dir| digest(local_address(dir)));
        places.map(Some).contains(&self.origin)
    }
}

fn digest(text: String) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

fn directory_of(root: &Path) -> Option<String> {
    let metadata = fs::metadata(root).ok()?;
    let created = metadata.created().unwrap_or(SystemTime::UNIX_EPOCH);
    let born = created.duration_since(SystemTime::UNIX_EPOCH);
    Some(format!("{}.{}", metadata.ino(), born.unwrap_or_default().as_nanos()))
}

/// A remote that was added later proves nothing: one adds `upstream` to a stranger's fork.
fn origin_of(checkout: &Checkout) -> Option<String> {
    let config = open_regular(&checkout.common_dir().join("config")).ok()?;
    remote_urls(&io::read_to_string(config).ok()?).next().map(|url| address(url, &checkout.top))
}

/// Two lines, as scripts begin unrelated repositories with the same empty commit.
fn reflog_of(checkout: &Checkout) -> Option<String> {
    let reflog = BufReader::new(open_regular(&checkout.common_dir().join("logs/HEAD")).ok()?);
    let start: String = reflog.lines().take(2).map_while(Result::ok).collect();
    if start.is_empty() { None } else { Some(start) }
}

fn remote_urls(config: &str) -> impl Iterator<Item = &str> {
    let mut is_in_remote = false;
    config.lines().map(str::trim).filter_map(move |line| {
        if line.starts_with('[') {
            is_in_remote = line.starts_with("[remote ");
        }
        let (key, value) = line.split_once('=')?;
        if !is_in_remote || key.trim() != "url" {
            return None;
        }
        Some(value.trim().trim_matches('"'))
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
