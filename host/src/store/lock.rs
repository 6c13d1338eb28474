//! What this user has approved in one scope. Indexes and wiring are derived from it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Home, Inventory, PackageDir, Source, from_json};
use crate::diagnostic::Diagnostic;
use crate::disk;
use crate::harness::Layout;
use crate::package::{Files, Overrides, Settings, Snapshot};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: u32,
    /// In install order.
    pub packages: Vec<Installed>,
    /// The harness versions that some package cares about, as last detected.
    pub harness_versions: BTreeMap<String, String>,
    /// The project's checkouts on this machine.
    pub roots: BTreeSet<PathBuf>,
    /// Each harness's user profiles that hold entries of this scope. The environment shows only one.
    pub profiles: BTreeMap<String, Vec<Layout>>,
    /// Where each harness is wired in a project, from its root.
    #[serde(default)]
    pub project_layouts: BTreeMap<String, Layout>,
    pub footprints: BTreeMap<PathBuf, Footprint>,
    pub created_dirs: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Installed {
    pub name: String,
    pub version: String,
    pub source: Source,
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
pub struct Footprint {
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

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            packages: Vec::new(),
            harness_versions: BTreeMap::new(),
            roots: BTreeSet::new(),
            profiles: BTreeMap::new(),
            project_layouts: BTreeMap::new(),
            footprints: BTreeMap::new(),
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
                "lock-unreadable",
                format!("cannot read {}: {error:#}", path.display()),
            )
            .help("if it is damaged, move it aside and install your packages again")
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self)? + "\n").into())
    }

    /// Records a checkout of the project. If a known one has vanished, this is it, moved.
    pub fn adopt_root(&mut self, root: &Path) {
        let is_new = !self.roots.contains(root);
        for old in self.roots.clone().into_iter().filter(|known| is_new && !known.exists()) {
            let moved = |path: PathBuf| {
                path.strip_prefix(&old).map_or(path.clone(), |rest| root.join(rest))
            };
            self.footprints = take(&mut self.footprints)
                .into_iter()
                .map(|(path, footprint)| (moved(path), footprint))
                .collect();
            self.created_dirs = take(&mut self.created_dirs).into_iter().map(moved).collect();
            self.roots.remove(&old);
        }
        self.roots.insert(root.into());
    }

    pub fn harnesses(&self) -> BTreeSet<&str> {
        self.packages.iter().flat_map(|package| &package.harnesses).map(String::as_str).collect()
    }

    /// Whether the harness is to refuse tool calls while the hook cannot answer.
    pub fn fails_closed(&self, harness: &str) -> bool {
        self.packages.iter().any(|one| one.fails_closed && one.harnesses.contains(harness))
    }

    pub fn package(&self, name: &str) -> Option<&Installed> {
        self.packages.iter().find(|package| package.name == name)
    }
}

impl Installed {
    /// Its rules as the user approved them, whatever its source says now.
    pub fn approved_files(&self) -> Files {
        Files::approved(self.snapshot.clone(), self.source.to_string())
    }

    /// Whether the home keeps its directory: to pin it, or to stand in for scripts that change.
    pub fn has_copy(&self) -> bool {
        self.inventory.as_ref().is_some_and(|own| self.is_pinned || own.extent.may_hold_scripts())
    }

    /// Whether `sync` reads its source again. A project's own packages change with the project.
    pub fn is_reread(&self) -> bool {
        !self.is_pinned || matches!(self.source, Source::InProject(_))
    }

    pub fn package_dir(&self, home: &Home) -> PackageDir {
        match home.copy_dir(self).zip(self.inventory.as_ref()) {
            None => self.source.clone().into(),
            Some((copy, _)) if self.is_pinned => Source::Path(copy).into(),
            Some((copy, inventory)) => PackageDir::Vetted {
                source: self.source.clone(),
                extent: inventory.extent.clone(),
                scripts_digest: inventory.scripts_digest(),
                copy,
            },
        }
    }
}
