//! The state of some files at one moment, kept small enough for a session's file.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{GitQuery, WorkTree};
use crate::{Disk, FileKind, PathSet, World, WorldError};

const MAX_LISTED_FILES: usize = 1000;
/// Outside git, so many entries of the project are looked at.
const MAX_WALKED_ENTRIES: usize = 20_000;
/// With no git to say what is ignored, these are.
const BUILD_FOLDERS: [&str; 7] =
    [".cache", ".venv", "__pycache__", "build", "dist", "node_modules", "target"];

/// A commit, and the files that differed from it. It goes by content, so a commit changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Snapshot {
    commit: Option<String>,
    /// From the root, each with the digest of its content, or 0 if it was deleted.
    files: BTreeMap<String, u64>,
    /// One digest for all that there was no room for.
    rest: u64,
}

impl Snapshot {
    /// Of the files in `wanted`, in the work tree or folder at `root`.
    pub(crate) fn take(
        root: &Path,
        wanted: &[PathSet],
        world: &dyn World,
    ) -> Result<Self, WorldError> {
        let mut snapshot = Self::of_commit(root, world)?;
        let mut names = snapshot.unlisted(root, wanted, world)?;
        let rest = names.split_off(names.len().min(MAX_LISTED_FILES));
        snapshot.rest = stamp_of_all(root, &rest, world.disk());
        for name in names {
            let digest = world.disk().digest(&root.join(&name));
            snapshot.files.insert(name, digest);
        }
        Ok(snapshot)
    }

    /// Since this one, all uncommitted work counts as changed.
    pub(crate) fn of_commit(root: &Path, world: &dyn World) -> Result<Self, WorldError> {
        let commit = match WorkTree::around(root, world) {
            Some(tree) => tree.names(GitQuery::Head)?.pop(),
            None => None,
        };
        Ok(Self { commit, ..Self::default() })
    }

    /// The files in `wanted` that are not as they were.
    pub(crate) fn changes(
        &self,
        root: &Path,
        wanted: &[PathSet],
        world: &dyn World,
    ) -> Result<Vec<PathBuf>, WorldError> {
        let unlisted = self.unlisted(root, wanted, world)?;
        let mut changed = Vec::new();
        if stamp_of_all(root, &unlisted, world.disk()) != self.rest {
            changed.extend(unlisted.iter().map(|name| root.join(name)));
        }
        for (name, digest) in &self.files {
            let path = root.join(name);
            if world.disk().digest(&path) != *digest {
                changed.push(path);
            }
        }
        changed.sort();
        Ok(changed)
    }

    /// Those that differ from the commit, and have no digest here.
    fn unlisted(
        &self,
        root: &Path,
        wanted: &[PathSet],
        world: &dyn World,
    ) -> Result<Vec<String>, WorldError> {
        let mut names = match WorkTree::around(root, world) {
            Some(tree) => tree.names(GitQuery::ChangedSince(self.commit.as_deref()))?,
            None => walk(root, world.disk()),
        };
        names.retain(|name| {
            let path = root.join(name);
            !self.files.contains_key(name)
                && wanted.iter().any(|paths| paths.contains(&path, false, world.roots()))
        });
        names.sort();
        Ok(names)
    }
}

fn stamp_of_all(root: &Path, names: &[String], disk: &dyn Disk) -> u64 {
    if names.is_empty() {
        return 0;
    }
    let mut hasher = Xxh3Default::new();
    for name in names {
        hasher.write(name.as_bytes());
        hasher.write(&disk.stamp(&root.join(name)).to_le_bytes());
    }
    hasher.finish()
}

/// Breadth first, so that the limit cuts off what lies deepest.
fn walk(root: &Path, disk: &dyn Disk) -> Vec<String> {
    let (mut files, mut folders, mut next) = (Vec::new(), vec![String::new()], 0);
    while let Some(folder) = folders.get(next).cloned() {
        let room = MAX_WALKED_ENTRIES.saturating_sub(files.len() + folders.len());
        if room == 0 {
            break;
        }
        for (name, kind) in disk.list(&root.join(&folder), room) {
            if kind != FileKind::Directory {
                files.push(format!("{folder}{name}"));
            } else if name != ".git" && !BUILD_FOLDERS.contains(&name.as_str()) {
                folders.push(format!("{folder}{name}/"));
            }
        }
        next += 1;
    }
    files
}
