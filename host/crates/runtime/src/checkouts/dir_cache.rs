//! One answer for each directory, as a folder may hold a great many files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Debug)]
pub(super) struct DirCache<T>(Mutex<HashMap<PathBuf, Vec<T>>>);

impl<T: Clone> DirCache<T> {
    pub(super) fn new() -> Self {
        Self(Mutex::default())
    }

    /// `find` runs without the lock, so it may ask about another directory.
    pub(super) fn get_or_find(&self, dir: &Path, find: impl FnOnce() -> Vec<T>) -> Vec<T> {
        if let Some(known) = self.lock().get(dir) {
            return known.clone();
        }
        let found = find();
        self.lock().insert(dir.into(), found.clone());
        found
    }

    pub(super) fn all(&self) -> Vec<T> {
        self.lock().values().flatten().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Vec<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
