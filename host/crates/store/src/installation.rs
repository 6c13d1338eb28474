//! What the home holds about one place: the approved packages, and what a checkout has had in force.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use style_sys::disk;
use style_text::diagnostic::Diagnostic;

use crate::files::entries_in;
use crate::home::LOCK_FILE;
use crate::mutes::Mutes;
use crate::place::{CHECKOUTS_DIR, RECORD_FILE, checkout_dir_name};
use crate::{CheckoutRecord, Home, Lock, Place, Scope, WriteError};

/// A file's path, and its bytes unless it is to be removed.
type StoredFile = (PathBuf, Option<Vec<u8>>);

#[derive(Debug, Clone, PartialEq)]
pub struct Installation {
    pub place: Place,
    pub lock: Lock,
    /// User scope has an empty one.
    pub record: CheckoutRecord,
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
        let mut lock = Lock::read(&lock_file)?;
        let record = CheckoutRecord::read(&place.record_file(home))?;
        lock.roots = [root.clone()].into();
        let record = match record {
            Some(record) => record,
            None if lock_file.exists() => CheckoutRecord::beside_lock(root),
            None => {
                let shared = Self::of_shared_lock(home, &place.scope)?;
                return Ok(shared.into_iter().find(|checkout| checkout.place == *place));
            }
        };
        Ok(Some(Self { place: place.clone(), lock, record }))
    }

    /// Every checkout of a project that can be read, whether or not it is still there.
    pub fn all_of(home: &Home, scope: &Scope) -> Vec<Self> {
        let mut roots: BTreeSet<PathBuf> = entries_in(&checkouts_dir(home, scope))
            .filter_map(|dir| root_of(&dir.path()))
            .collect();
        roots.extend(Lock::read(&home.lock_file(scope)).unwrap_or_default().roots);
        roots
            .iter()
            .filter_map(|root| Self::read(home, &Place::checkout(scope, root)).ok()?)
            .collect()
    }

    /// The checkouts of every project.
    pub fn all(home: &Home) -> Vec<Self> {
        home.projects().iter().flat_map(|scope| Self::all_of(home, scope)).collect()
    }

    /// The same, unless one of them cannot be read.
    pub fn all_if_readable(home: &Home) -> Option<Vec<Self>> {
        for scope in home.projects() {
            Lock::read(&home.lock_file(&scope)).ok()?;
            for dir in fs::read_dir(checkouts_dir(home, &scope)).into_iter().flatten() {
                let dir = dir.ok()?.path();
                Lock::read(&dir.join(LOCK_FILE)).ok()?;
                CheckoutRecord::read(&dir.join(RECORD_FILE)).ok()?;
            }
        }
        Some(Self::all(home))
    }

    /// Format 1 allows one lock for all checkouts of a project. Each has it until it has its own.
    fn of_shared_lock(home: &Home, scope: &Scope) -> Result<Vec<Self>, Diagnostic> {
        let shared = Lock::read(&home.lock_file(scope))?;
        let shares = shared.roots.iter().map(|root| Self {
            place: Place::checkout(scope, root),
            lock: shared.share_of(root),
            record: CheckoutRecord::beside_lock(root),
        });
        Ok(shares.collect())
    }

    pub fn root(&self) -> &Path {
        &self.record.root
    }

    /// Whether some rule of this checkout has been approved, and the checkout is still there.
    pub fn is_in_use(&self) -> bool {
        !self.lock.packages.is_empty() && self.root().is_dir()
    }

    /// Its files and their contents. The caller holds the home's lock while it writes them.
    pub fn files(&self, home: &Home) -> Result<Vec<StoredFile>, WriteError> {
        let lock = if self.lock.packages.is_empty() { None } else { Some(self.lock.to_bytes()?) };
        let mut files = vec![(self.place.lock_file(home), lock)];
        if self.place.root.is_some() {
            files.push((self.place.record_file(home), Some(self.record.to_bytes()?)));
        }
        Ok(files)
    }

    /// The mutes of an earlier checkout at this path are not meant for this one.
    pub fn drop_former_mutes(&self, home: &Home) {
        if let Ok(Some(former)) = CheckoutRecord::read(&self.place.record_file(home))
            && !former.identity.is_at(self.root())
        {
            Mutes::of(home, &self.place).retain(|_| false, |_| true);
        }
    }

    /// Outside a change. The caller holds the home's lock.
    pub fn store(&self, home: &Home) -> Result<(), WriteError> {
        self.drop_former_mutes(home);
        for (path, bytes) in self.files(home)? {
            let written = match bytes {
                Some(bytes) => disk::store(&path, &bytes),
                None => disk::remove_if_present(&path),
            };
            tracing::debug!(path = %path.display(), ok = written.is_ok(), "stored an installation's file");
            written.map_err(|source| WriteError::Write { path, source })?;
        }
        Ok(())
    }
}

fn checkouts_dir(home: &Home, scope: &Scope) -> PathBuf {
    home.scope_dir(scope).join(CHECKOUTS_DIR)
}

fn root_of(dir: &Path) -> Option<PathBuf> {
    match CheckoutRecord::read(&dir.join(RECORD_FILE)) {
        Ok(Some(record)) => Some(record.root),
        _ => Lock::read(&dir.join(LOCK_FILE)).ok()?.roots.pop_first(),
    }
}

/// Which roots the home knows for a project, without reading what it knows of them.
#[derive(Debug)]
pub(crate) struct KnownRoots {
    dirs: BTreeSet<String>,
    shared: BTreeSet<PathBuf>,
}

impl KnownRoots {
    pub(crate) fn of(home: &Home, scope: &Scope) -> Self {
        let dirs = entries_in(&checkouts_dir(home, scope));
        Self {
            dirs: dirs.filter_map(|dir| dir.file_name().into_string().ok()).collect(),
            shared: Lock::read(&home.lock_file(scope)).unwrap_or_default().roots,
        }
    }

    pub(crate) fn contains(&self, real_root: &Path) -> bool {
        self.dirs.contains(&checkout_dir_name(real_root)) || self.shared.contains(real_root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_shared_lock_serves_each_checkout_until_it_has_its_own() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::stand_in(dir.path().into(), dir.path().into());
        let scope = Scope::Project("api".into());
        disk::store(&home.lock_file(&scope), include_bytes!("../samples/lock.json")).unwrap();
        let place = Place::checkout(&scope, Path::new("/work/api"));
        let mut installation = Installation::read(&home, &place).unwrap().unwrap();
        assert!(installation.record.is_approved && installation.lock.package("team").is_some());
        assert_eq!(
            Installation::read(&home, &Place::checkout(&scope, Path::new("/other"))),
            Ok(None)
        );

        installation.record.mark_synced(None, "abc");
        installation.store(&home).unwrap();
        assert_eq!(Installation::all_if_readable(&home), Some(vec![installation]));
        fs::write(place.lock_file(&home), "damaged").unwrap();
        assert_eq!(Installation::all_if_readable(&home), None);
    }
}
