//! What the home holds about one place: the approved packages, and what a checkout has had in force.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};

use super::mutes::Mutes;
use super::place::{CHECKOUTS, LOCK, RECORD, dir_name};
use super::{Home, InstalledPackage, Lock, Place, RepositoryIdentity, Scope, from_json};

const FORMAT: u32 = 1;
const ALL: &str = "*";

#[derive(Debug, Clone, PartialEq)]
pub struct Installation {
    pub place: Place,
    pub lock: Lock,
    /// User scope has an empty one.
    pub record: CheckoutRecord,
}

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
    /// The commit that was checked out at the last sync of each package, or of [`ALL`] of them.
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
        self.held.retain(|held| package.is_some_and(|name| name != held.package.name));
        self.synced_at.retain(|_, _| package.is_some());
        self.synced_at.insert(package.unwrap_or(ALL).into(), commit.into());
    }

    fn empty() -> Self {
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
    fn beside_lock(root: &Path) -> Self {
        Self { is_approved: true, is_synced: true, ..Self::new(root) }
    }

    /// A damaged one counts as lost, so that the lock beside it still holds.
    fn read(path: &Path) -> Result<Option<Self>, Diagnostic> {
        let read = || -> Result<_> {
            let Some(bytes) = disk::read_if_present(path)? else { return Ok(None) };
            match from_json(&bytes, FORMAT) {
                Err(error) if error.is::<serde_json::Error>() => Ok(None),
                record => record.map(Some),
            }
        };
        read().map_err(|error| {
            Diagnostic::error(
                Code::LockUnreadable,
                format!("cannot read {}: {error:#}", path.display()),
            )
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self)? + "\n").into())
    }
}

impl Installation {
    pub fn of_user(home: &Home) -> Result<Self, Diagnostic> {
        let lock = Lock::read(&Place::USER.lock_file(home))?;
        Ok(Self { place: Place::USER, lock, record: CheckoutRecord::empty() })
    }

    /// `None` for a checkout that the home knows nothing of.
    pub fn read(home: &Home, place: &Place) -> Result<Option<Self>, Diagnostic> {
        let Some(root) = &place.root else {
            return Self::of_user(home).map(Some);
        };
        let lock_file = place.lock_file(home);
        let (mut lock, record) =
            (Lock::read(&lock_file)?, CheckoutRecord::read(&place.record_file(home))?);
        lock.roots = [root.clone()].into();
        let record = match record {
            Some(record) => record,
            None if lock_file.exists() => CheckoutRecord::beside_lock(root),
            None => {
                let shared = Self::of_shared_lock(home, &place.scope)?;
                return Ok(shared.into_iter().find(|one| one.place == *place));
            }
        };
        Ok(Some(Self { place: place.clone(), lock, record }))
    }

    /// Every checkout of a project that can be read, whether or not it is still there.
    pub fn all_of(home: &Home, scope: &Scope) -> Vec<Self> {
        let dirs = fs::read_dir(home.scope_dir(scope).join(CHECKOUTS)).into_iter().flatten();
        let mut roots: BTreeSet<PathBuf> =
            dirs.flatten().filter_map(|dir| root_of(&dir.path())).collect();
        roots.extend(Lock::read(&home.lock_file(scope)).unwrap_or_default().roots);
        let read = |root: &PathBuf| Self::read(home, &Place::checkout(scope, root)).ok()?;
        roots.iter().filter_map(read).collect()
    }

    /// The checkouts of every project.
    pub fn all(home: &Home) -> Vec<Self> {
        home.projects().iter().flat_map(|scope| Self::all_of(home, scope)).collect()
    }

    /// The same, unless one of them cannot be read.
    pub fn all_if_readable(home: &Home) -> Option<Vec<Self>> {
        for scope in home.projects() {
            Lock::read(&home.lock_file(&scope)).ok()?;
            for dir in fs::read_dir(home.scope_dir(&scope).join(CHECKOUTS)).into_iter().flatten() {
                let dir = dir.ok()?.path();
                Lock::read(&dir.join(LOCK)).and(CheckoutRecord::read(&dir.join(RECORD))).ok()?;
            }
        }
        Some(Self::all(home))
    }

    /// Format 1 allows one lock for all checkouts of a project. Each has it until it has its own.
    fn of_shared_lock(home: &Home, scope: &Scope) -> Result<Vec<Self>, Diagnostic> {
        let shared = Lock::read(&home.lock_file(scope))?;
        let share = |root: &PathBuf| Self {
            place: Place::checkout(scope, root),
            lock: shared.share_of(root),
            record: CheckoutRecord::beside_lock(root),
        };
        Ok(shared.roots.iter().map(share).collect())
    }

    pub fn root(&self) -> &Path {
        &self.record.root
    }

    /// Whether some rule of this checkout has been approved, and the checkout is still there.
    pub fn is_in_use(&self) -> bool {
        !self.lock.packages.is_empty() && self.root().is_dir()
    }

    /// Its files and their contents. The caller holds the home's lock while it writes them.
    pub fn files(&self, home: &Home) -> Result<Vec<(PathBuf, Option<Vec<u8>>)>> {
        let lock = (!self.lock.packages.is_empty()).then(|| self.lock.to_bytes()).transpose()?;
        let mut files = vec![(self.place.lock_file(home), lock)];
        if self.place.root.is_some() {
            files.push((self.place.record_file(home), Some(self.record.to_bytes()?)));
        }
        Ok(files)
    }

    /// Those of an earlier checkout at this path are not meant for this one.
    pub fn drop_former_mutes(&self, home: &Home) {
        let stored = CheckoutRecord::read(&self.place.record_file(home)).ok().flatten();
        if stored.is_some_and(|former| !former.identity.is_at(self.root())) {
            Mutes::of(home, &self.place).retain(|_| false, |_| true);
        }
    }

    /// Outside a change. The caller holds the home's lock.
    pub fn store(&self, home: &Home) -> Result<()> {
        self.drop_former_mutes(home);
        for (path, bytes) in self.files(home)? {
            let written = match bytes {
                Some(bytes) => disk::store(&path, &bytes),
                None => disk::remove_if_present(&path),
            };
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn root_of(dir: &Path) -> Option<PathBuf> {
    match CheckoutRecord::read(&dir.join(RECORD)) {
        Ok(Some(record)) => Some(record.root),
        _ => Lock::read(&dir.join(LOCK)).ok()?.roots.pop_first(),
    }
}

/// Which roots the home knows for a project, without reading what it knows of them.
#[derive(Debug)]
pub(super) struct KnownRoots {
    dirs: BTreeSet<String>,
    shared: BTreeSet<PathBuf>,
}

impl KnownRoots {
    pub(crate) fn of(home: &Home, scope: &Scope) -> Self {
        let dirs = fs::read_dir(home.scope_dir(scope).join(CHECKOUTS)).into_iter().flatten();
        Self {
            dirs: dirs.flatten().filter_map(|dir| dir.file_name().into_string().ok()).collect(),
            shared: Lock::read(&home.lock_file(scope)).unwrap_or_default().roots,
        }
    }

    pub(crate) fn contains(&self, real_root: &Path) -> bool {
        self.dirs.contains(&dir_name(real_root)) || self.shared.contains(real_root)
    }
}
