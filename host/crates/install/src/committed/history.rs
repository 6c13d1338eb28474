//! The listings of one checkout's commits. They are cached, so git is only started after `HEAD`
//! has moved.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use style_engine::harness::Catalog;
use style_store::{Home, Scope, state_dir};
use style_sys::disk;
use style_sys::git::GitError;
use xxhash_rust::xxh3::xxh3_128;

use super::head::Head;
use super::listing::{Listing, requested_in};
use super::objects::{CommitTree, ObjectReader};

pub(crate) const HEAD: &str = "HEAD";

#[derive(Debug, thiserror::Error)]
pub(crate) enum HistoryError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("git could not read the commit")]
    Unreadable,
}

/// The commit that is checked out, or nothing if there is none or git cannot tell.
pub(crate) fn head_commit(root: &Path) -> String {
    if Head::of(root).is_some()
        && let Ok(objects) = ObjectReader::start(root)
        && let Some(commit) = objects.get(HEAD)
    {
        return commit.id;
    }
    String::new()
}

pub(crate) struct History<'a> {
    root: &'a Path,
    scope: &'a Scope,
    cache: Cache,
    cache_file: PathBuf,
    /// `None` until git is needed.
    objects: Option<Rc<ObjectReader>>,
}

#[derive(Serialize, Deserialize)]
struct Cache {
    build: String,
    head: u64,
    /// By the revision that was asked for.
    listings: BTreeMap<String, Listing>,
}

impl Cache {
    fn read(file: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(file)?)?)
    }
}

impl<'a> History<'a> {
    pub(crate) fn open(home: &Home, scope: &'a Scope, root: &'a Path, head: &Head) -> Self {
        let key = xxh3_128(format!("{scope}\0{}", root.display()).as_bytes());
        let cache_file =
            home.state_dir().join(state_dir::CHECKOUTS).join(format!("{key:032x}.json"));
        let cache = match Cache::read(&cache_file) {
            Ok(cache) if cache.build == home.build && cache.head == head.digest => cache,
            _ => Cache { build: home.build.into(), head: head.digest, listings: BTreeMap::new() },
        };
        Self { root, scope, cache, cache_file, objects: None }
    }

    /// `revision` is [`HEAD`] or a commit's id.
    pub(crate) fn at(
        &mut self,
        revision: &str,
        catalog: &dyn Catalog,
    ) -> Result<Listing, HistoryError> {
        for (cached_revision, listing) in &self.cache.listings {
            if cached_revision == revision || listing.commit == revision {
                return Ok(listing.clone());
            }
        }
        tracing::debug!(revision, "asking git for the project's packages");
        let objects = match &self.objects {
            Some(objects) => Rc::clone(objects),
            None => Rc::clone(self.objects.insert(Rc::new(ObjectReader::start(self.root)?))),
        };
        let mut listing = Listing::default();
        if let Some(commit) = objects.get(revision) {
            let tree = CommitTree { objects: Rc::clone(&objects), commit: commit.id.clone() };
            listing.packages = requested_in(Rc::new(tree), self.scope, catalog);
            listing.commit = commit.id;
        }
        if objects.has_failed() {
            return Err(HistoryError::Unreadable);
        }
        self.cache.listings.insert(revision.into(), listing.clone());
        Ok(listing)
    }

    /// Keeps what git has said, unless `HEAD` moved while it did.
    pub(crate) fn save_cache(&self) {
        if self.objects.is_some()
            && let Some(head) = Head::of(self.root)
            && head.digest == self.cache.head
            && let Ok(bytes) = serde_json::to_vec(&self.cache)
        {
            disk::store(&self.cache_file, &bytes).ok();
        }
    }
}
