//! What this user has approved in one place. Indexes and wiring are derived from it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use style_engine::harness::Layout;
use style_package::{Files, Overrides, Settings, Snapshot};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;
use xxhash_rust::xxh3::xxh3_128;

use crate::format::{WriteError, read_json, to_pretty_json};
use crate::{Home, Inventory, PackageDir, PackageSource, UndoRecord};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: u32,
    /// In install order.
    pub packages: Vec<InstalledPackage>,
    /// The harness versions that some package cares about, as last detected.
    pub harness_versions: BTreeMap<String, String>,
    /// The checkout that it is for, or all those that share it.
    pub roots: BTreeSet<PathBuf>,
    /// Each harness's user profiles that hold entries of this scope. The environment shows only one.
    pub profiles: BTreeMap<String, Vec<Layout>>,
    /// Where each harness is wired in a project, from its root.
    #[serde(default)]
    pub project_layouts: BTreeMap<String, Layout>,
    #[serde(rename = "footprints")]
    pub undo_records: BTreeMap<PathBuf, UndoRecord>,
    pub created_dirs: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstalledPackage {
    pub name: String,
    pub version: String,
    pub source: PackageSource,
    pub settings: Settings,
    pub harnesses: BTreeSet<String>,
    pub allow_replace: bool,
    /// Whether the user has agreed that edits to ordinary rules go through unasked.
    pub follows_source: bool,
    /// What the user has allowed it to run, as it was shown to them.
    pub approved: BTreeSet<String>,
    pub snapshot: Snapshot,
    /// Whether it was installed, not linked.
    #[serde(default)]
    pub is_pinned: bool,
    #[serde(default)]
    pub fails_closed: bool,
    #[serde(default)]
    pub overrides: Overrides,
    /// The files of its directory. A built-in pack has none.
    #[serde(default)]
    pub inventory: Option<Inventory>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            packages: Vec::new(),
            harness_versions: BTreeMap::new(),
            roots: BTreeSet::new(),
            profiles: BTreeMap::new(),
            project_layouts: BTreeMap::new(),
            undo_records: BTreeMap::new(),
            created_dirs: BTreeSet::new(),
        }
    }
}

impl Lock {
    /// Empty if there is no such file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        match read_json(path, FORMAT) {
            Ok(lock) => Ok(lock.unwrap_or_default()),
            Err(error) => {
                let message = format!("cannot read {}: {}", path.display(), error_chain(&error));
                Err(Diagnostic::error(Code::LockUnreadable, message)
                    .help("if it is damaged, move it aside and install your packages again"))
            }
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, WriteError> {
        to_pretty_json(self)
    }

    /// A digest of all that an index is made from.
    pub fn revision(&self) -> String {
        let rules = serde_json::to_vec(&(&self.packages, &self.harness_versions));
        format!("{:032x}", xxh3_128(&rules.unwrap_or_default()))
    }

    /// The same packages for another checkout, in which nothing has been edited yet.
    pub fn copy_for(&self, root: &Path) -> Self {
        Self {
            roots: [root.into()].into(),
            undo_records: BTreeMap::new(),
            created_dirs: BTreeSet::new(),
            ..self.clone()
        }
    }

    /// One checkout's part of a lock that several share. The first has the edits outside them all.
    pub(crate) fn share_of(&self, root: &Path) -> Self {
        let mut share = Self { roots: [root.into()].into(), ..self.clone() };
        share.undo_records.retain(|path, _| self.owner_of(path) == Some(root));
        share.created_dirs.retain(|path| self.owner_of(path) == Some(root));
        share
    }

    fn owner_of(&self, path: &Path) -> Option<&Path> {
        let innermost = self.roots.iter().rfind(|root| path.starts_with(root));
        innermost.or(self.roots.first()).map(PathBuf::as_path)
    }

    /// The lock of a checkout that has moved.
    pub fn moved(mut self, from: &Path, to: &Path) -> Self {
        for (path, record) in take(&mut self.undo_records) {
            self.undo_records.insert(moved_path(path, from, to), record);
        }
        for dir in take(&mut self.created_dirs) {
            self.created_dirs.insert(moved_path(dir, from, to));
        }
        self.roots = [to.into()].into();
        self
    }

    /// Adds the package, or takes it in place of the one that has its name.
    pub fn put(&mut self, package: InstalledPackage) {
        match self.packages.iter_mut().find(|known| known.name == package.name) {
            Some(known) => *known = package,
            None => self.packages.push(package),
        }
    }

    pub fn harnesses(&self) -> BTreeSet<&str> {
        self.packages.iter().flat_map(|package| &package.harnesses).map(String::as_str).collect()
    }

    /// Whether the harness is to refuse tool calls while the hook cannot answer.
    pub fn fails_closed(&self, harness: &str) -> bool {
        self.packages
            .iter()
            .any(|package| package.fails_closed && package.harnesses.contains(harness))
    }

    pub fn package(&self, name: &str) -> Option<&InstalledPackage> {
        self.packages.iter().find(|package| package.name == name)
    }
}

fn moved_path(path: PathBuf, from: &Path, to: &Path) -> PathBuf {
    match path.strip_prefix(from) {
        Ok(rest) => to.join(rest),
        Err(_) => path,
    }
}

impl InstalledPackage {
    /// Its rules as the user approved them, whatever its source says now.
    pub fn approved_files(&self) -> Files {
        Files::approved(self.snapshot.clone(), self.source.to_string())
    }

    /// Whether the two give the same rules to the same harnesses.
    pub fn has_rules_of(&self, other: &Self) -> bool {
        (&self.name, &self.source, &self.snapshot) == (&other.name, &other.source, &other.snapshot)
            && (&self.settings, &self.overrides) == (&other.settings, &other.overrides)
            && self.harnesses == other.harnesses
    }

    /// Whether the home keeps its directory: to pin it, or to stand in for scripts that change.
    pub fn has_copy(&self) -> bool {
        let Some(inventory) = &self.inventory else { return false };
        self.is_pinned || inventory.selection.may_hold_scripts()
    }

    /// Whether `sync` reads its source again. A project's own packages change with the project.
    pub fn is_reread(&self) -> bool {
        !self.is_pinned || matches!(self.source, PackageSource::InProject(_))
    }

    /// Named by content, so that a new version is stored beside the one in force.
    pub fn copy_dir(&self, home: &Home) -> Option<PathBuf> {
        if !self.has_copy() {
            return None;
        }
        let digest = self.inventory.as_ref()?.digest();
        Some(home.copies_dir().join(format!("{}-{}", self.name, &digest[..16])))
    }

    pub fn package_dir(&self, home: &Home) -> PackageDir {
        match self.copy_dir(home).zip(self.inventory.as_ref()) {
            None => self.source.clone().into(),
            Some((copy, _)) if self.is_pinned => PackageSource::Path(copy).into(),
            Some((copy, inventory)) => PackageDir::SourceOrCopy {
                source: self.source.clone(),
                selection: inventory.selection.clone(),
                scripts_digest: inventory.scripts_digest(),
                copy,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::from_json;

    /// As version 0.3.0 wrote it.
    const SAMPLE: &str = include_str!("../samples/lock.json");

    fn sample() -> Lock {
        from_json(SAMPLE.as_bytes(), FORMAT).unwrap()
    }

    #[test]
    fn a_released_lock_is_written_back_byte_for_byte() {
        assert_eq!(String::from_utf8(sample().to_bytes().unwrap()).unwrap(), SAMPLE);
    }

    #[test]
    fn a_missing_lock_is_empty_and_a_damaged_or_later_one_is_refused() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock.json");
        assert_eq!(Lock::read(&path), Ok(Lock::default()));
        for (text, reason) in
            [(&SAMPLE[..99], "EOF while parsing"), (r#"{"format": 2}"#, "it has format 2, and")]
        {
            std::fs::write(&path, text).unwrap();
            let error = Lock::read(&path).unwrap_err();
            assert_eq!(error.code, Code::LockUnreadable);
            assert!(error.message.contains(reason), "{error}");
        }
    }

    #[test]
    fn a_move_takes_the_edits_along_and_keeps_the_revision() {
        let moved = sample().moved(Path::new("/work/api"), Path::new("/srv/api"));
        assert_eq!(moved, from_json(SAMPLE.replace("/work/", "/srv/").as_bytes(), FORMAT).unwrap());
        assert_eq!(moved.revision(), sample().revision());
    }

    #[test]
    fn an_edit_in_a_shared_lock_is_the_innermost_checkouts_or_else_the_firsts() {
        let lock =
            Lock { roots: ["/a", "/a/inner", "/b"].map(PathBuf::from).into(), ..Lock::default() };
        for (path, owner) in
            [("/a/x", "/a"), ("/a/inner/x", "/a/inner"), ("/b/x", "/b"), ("/c", "/a")]
        {
            assert_eq!(lock.owner_of(Path::new(path)), Some(Path::new(owner)));
        }
    }
}
