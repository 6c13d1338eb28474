//! What a reply depended on besides its payload. A trace keeps it, so that the event can be
//! replayed after the files and the transcript have moved on.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Disk, Found};

/// As a [`Disk`] it has only what was seen, so by default it is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// By the name of the fact or field.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, String>,
    /// With their text, if that was read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, Option<String>>,
    /// With the names that were listed; a directory's ends in a slash.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    directories: BTreeMap<String, BTreeSet<String>>,
    /// Paths that lead through a symlink.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    links: BTreeMap<String, String>,
}

impl Seen {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into()
}

impl Disk for Seen {
    fn find(&self, path: &Path) -> Found {
        match key(path) {
            path if self.directories.contains_key(&path) => Found::Directory,
            path if self.files.contains_key(&path) => Found::File,
            _ => Found::Nothing,
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.links.get(&key(path)).map_or_else(|| super::fold(Path::new("/"), path), PathBuf::from)
    }

    fn read(&self, path: &Path) -> Option<String> {
        self.files.get(&key(path))?.clone()
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, Found)> {
        let names = self.directories.get(&key(directory)).into_iter().flatten().take(most);
        let described = names.map(|name| match name.strip_suffix('/') {
            Some(name) => (name.into(), Found::Directory),
            None => (name.clone(), Found::File),
        });
        let mut names: Vec<_> = described.collect();
        names.sort();
        names
    }
}

/// A disk that takes notes.
pub struct Witness<D> {
    disk: D,
    seen: RefCell<Seen>,
}

impl<D: Disk> Witness<D> {
    pub fn new(disk: D) -> Self {
        Self { disk, seen: RefCell::default() }
    }

    /// For a value that was found outside the payload.
    pub fn note(&self, fact: &str, value: Option<&str>) {
        self.seen.borrow_mut().facts.extend(value.map(|value| (fact.into(), value.into())));
    }

    pub fn take(&self) -> Seen {
        self.seen.take()
    }
}

impl<D: Disk> Disk for Witness<D> {
    fn find(&self, path: &Path) -> Found {
        let found = self.disk.find(path);
        let mut seen = self.seen.borrow_mut();
        match found {
            Found::File => _ = seen.files.entry(key(path)).or_default(),
            Found::Directory => _ = seen.directories.entry(key(path)).or_default(),
            Found::Nothing => {}
        }
        found
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let real = self.disk.real_path(path);
        if real != super::fold(Path::new("/"), path) {
            self.seen.borrow_mut().links.insert(key(path), key(&real));
        }
        real
    }

    fn read(&self, path: &Path) -> Option<String> {
        let text = self.disk.read(path)?;
        self.seen.borrow_mut().files.insert(key(path), Some(text.clone()));
        Some(text)
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, Found)> {
        let names = self.disk.list(directory, most);
        if !names.is_empty() {
            let marked = names.iter().map(|(name, found)| match found {
                Found::Directory => format!("{name}/"),
                _ => name.clone(),
            });
            self.seen.borrow_mut().directories.entry(key(directory)).or_default().extend(marked);
        }
        names
    }
}
