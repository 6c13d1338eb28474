//! What this user has approved in one place. Indexes and wiring are derived from it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use style_engine::harness::Layout;
use style_package::{Files, Overrides, Settings, Snapshot};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use xxhash_rust::xxh3::xxh3_128;

use super::{Home, Inventory, PackageDir, PackageSource, from_json};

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

/// What it takes to undo our edits to one file, whatever the user has changed around them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UndoRecord {
    pub created: bool,
    /// The whole text of a file that held only white space.
    pub was_blank: Option<String>,
    /// The text of each JSON object or list that was empty, by its keys.
    pub was_empty: Vec<(Vec<String>, String)>,
    /// The lists in which we have left a placeholder.
    pub placeholders: BTreeSet<Vec<String>>,
    pub bom_removed: bool,
    /// The text that we put into a file that is not JSON.
    pub inserted: Option<String>,
    /// Where a link led when we made the file through it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made_behind_link: Option<PathBuf>,
}

impl UndoRecord {
    /// Adds what another scope has done to the same file.
    pub(super) fn merge(&mut self, other: &Self) {
        self.created |= other.created;
        self.bom_removed |= other.bom_removed;
        self.was_blank = self.was_blank.take().or(other.was_blank.clone());
        self.inserted = self.inserted.take().or(other.inserted.clone());
        self.made_behind_link = self.made_behind_link.take().or(other.made_behind_link.clone());
        self.placeholders.extend(other.placeholders.iter().cloned());
        for (keys, text) in &other.was_empty {
            if self.was_empty.iter().all(|(known, _)| known != keys) {
                self.was_empty.push((keys.clone(), text.clone()));
            }
        }
    }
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
        let read = || -> Result<Self> {
            let bytes = disk::read_if_present(path)?;
            bytes.map_or(Ok(Self::default()), |bytes| from_json(&bytes, FORMAT))
        };
        read().map_err(|error| {
            Diagnostic::error(
                Code::LockUnreadable,
                format!("cannot read {}: {error:#}", path.display()),
            )
            .help("if it is damaged, move it aside and install your packages again")
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self)? + "\n").into())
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
    pub(super) fn share_of(&self, root: &Path) -> Self {
        let is_own = |path: &Path| {
            let innermost = self.roots.iter().rfind(|known| path.starts_with(known));
            innermost.or(self.roots.first()).is_some_and(|owner| owner == root)
        };
        let mut share = Self { roots: [root.into()].into(), ..self.clone() };
        share.undo_records.retain(|path, _| is_own(path));
        share.created_dirs.retain(|path| is_own(path));
        share
    }

    /// The lock of a checkout that has moved.
    pub fn moved(mut self, from: &Path, to: &Path) -> Self {
        let moved =
            |path: PathBuf| path.strip_prefix(from).map_or(path.clone(), |rest| to.join(rest));
        self.undo_records = (take(&mut self.undo_records).into_iter())
            .map(|(path, record)| (moved(path), record))
            .collect();
        self.created_dirs = take(&mut self.created_dirs).into_iter().map(moved).collect();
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
        self.packages.iter().any(|one| one.fails_closed && one.harnesses.contains(harness))
    }

    pub fn package(&self, name: &str) -> Option<&InstalledPackage> {
        self.packages.iter().find(|package| package.name == name)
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
        self.inventory
            .as_ref()
            .is_some_and(|own| self.is_pinned || own.selection.may_hold_scripts())
    }

    /// Whether `sync` reads its source again. A project's own packages change with the project.
    pub fn is_reread(&self) -> bool {
        !self.is_pinned || matches!(self.source, PackageSource::InProject(_))
    }

    pub fn package_dir(&self, home: &Home) -> PackageDir {
        match home.copy_dir(self).zip(self.inventory.as_ref()) {
            None => self.source.clone().into(),
            Some((copy, _)) if self.is_pinned => PackageSource::Path(copy).into(),
            Some((copy, inventory)) => PackageDir::Vetted {
                source: self.source.clone(),
                selection: inventory.selection.clone(),
                scripts_digest: inventory.scripts_digest(),
                copy,
            },
        }
    }
}
