//! What this user has approved in one scope. Indexes and wiring are derived from it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Format, check_format};
use crate::diagnostic::Diagnostic;
use crate::disk;
use crate::harness::Layout;
use crate::package::{Files, Settings, Snapshot};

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
    /// In user scope, each harness's profiles that are wired. The environment shows only one.
    pub profiles: BTreeMap<String, Vec<Layout>>,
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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// An absolute path on this machine.
    Path(PathBuf),
    /// A path from the project's root.
    InProject(PathBuf),
    Builtin(String),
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
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            packages: Vec::new(),
            harness_versions: BTreeMap::new(),
            roots: BTreeSet::new(),
            profiles: BTreeMap::new(),
            footprints: BTreeMap::new(),
            created_dirs: BTreeSet::new(),
        }
    }
}

impl Lock {
    /// Empty if there is no such file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let read = || -> Result<Self> {
            let Some(bytes) = disk::read_if_present(path)? else {
                return Ok(Self::default());
            };
            check_format(serde_json::from_slice::<Format>(&bytes)?.format, FORMAT)?;
            Ok(serde_json::from_slice(&bytes)?)
        };
        read().map_err(|error| {
            Diagnostic::error(
                "lock-unreadable",
                format!("cannot read {}: {error:#}", path.display()),
            )
            .help("if it is damaged, move it aside and link your packages again")
        })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        Ok(disk::store(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())?)
    }

    /// Records a checkout of the project. If a known one has vanished, this is it, moved.
    pub fn adopt_root(&mut self, root: &Path) {
        let vanished = self.roots.iter().find(|known| !known.exists()).cloned();
        if let Some(old) = vanished.filter(|_| !self.roots.contains(root)) {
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

    pub fn package(&self, name: &str) -> Option<&Installed> {
        self.packages.iter().find(|package| package.name == name)
    }
}

impl Source {
    pub fn open(&self, project: Option<&Path>) -> Result<Files, Diagnostic> {
        match self {
            Self::Builtin(name) => Files::builtin(name),
            Self::Path(path) | Self::InProject(path) => {
                Files::open(&project.unwrap_or(Path::new("")).join(path))
            }
        }
    }

    /// The directory that the package's commands can find their own files in.
    pub fn dir(&self, project: &Path) -> Option<PathBuf> {
        match self {
            Self::Builtin(_) => None,
            Self::Path(path) | Self::InProject(path) => {
                let path: PathBuf = project.join(path).components().collect();
                if path.is_file() { path.parent().map(PathBuf::from) } else { Some(path) }
            }
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "builtin:{name}"),
            Self::Path(path) | Self::InProject(path) => path.display().fmt(f),
        }
    }
}
