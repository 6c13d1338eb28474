//! The layout of the STYLE home.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use style_engine::harness::{HarnessSettings, Site};
use style_engine::plugin::PluginDirs;
use style_sys::disk;
use style_sys::lock::lock_within;
use style_text::Diagnose;

use crate::Scope;
use crate::files::entries_in;

pub(crate) const LOCK_FILE: &str = "lock.json";

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("there is no home directory; set STYLE_HOME")]
    NoUserHome,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Diagnose for HomeError {}

#[derive(Debug, Clone)]
pub struct Home {
    pub root: PathBuf,
    /// The user's own home directory.
    pub user_home: PathBuf,
    /// Names the build that is running. What a build derives, only the same build reads.
    pub build: &'static str,
    is_stand_in: bool,
}

impl Home {
    /// `given`, else `STYLE_HOME`, else `~/.style`.
    pub fn locate(given: Option<&Path>, build: &'static str) -> Result<Self, HomeError> {
        let user_home = env::home_dir().filter(|home| home.is_absolute());
        let root = if let Some(given) = given {
            given.into()
        } else if let Some(value) = env::var_os("STYLE_HOME").filter(|value| !value.is_empty()) {
            value.into()
        } else {
            Self::default_root(user_home.as_ref().ok_or(HomeError::NoUserHome)?)
        };
        let root: PathBuf = std::path::absolute(root)?.components().collect();
        tracing::debug!(root = %root.display(), "located the home");
        Ok(Self {
            root,
            user_home: user_home.unwrap_or_else(|| "/".into()),
            build,
            is_stand_in: false,
        })
    }

    /// A made-up home, through which this machine's environment does not show.
    pub fn stand_in(root: PathBuf, user_home: PathBuf) -> Self {
        Self { root, user_home, build: "", is_stand_in: true }
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        if !self.is_stand_in {
            return env::var(name).ok();
        }
        match name {
            "HOME" => self.user_home.to_str().map(String::from),
            "STYLE_HOME" => self.root.to_str().map(String::from),
            _ => None,
        }
    }

    pub fn default_root(user_home: &Path) -> PathBuf {
        user_home.join(".style")
    }

    pub fn is_default(&self) -> bool {
        disk::real_path(&self.root) == disk::real_path(&Self::default_root(&self.user_home))
    }

    pub fn scope_dir(&self, scope: &Scope) -> PathBuf {
        self.root.join("scopes").join(scope.dir_name())
    }

    /// The projects that the home knows, in order.
    pub fn projects(&self) -> Vec<Scope> {
        let mut scopes: Vec<Scope> = entries_in(&self.root.join("scopes"))
            .filter_map(|dir| Scope::from_dir_name(dir.file_name().to_str()?))
            .filter(|scope| *scope != Scope::User)
            .collect();
        scopes.sort();
        scopes
    }

    /// The user's lock, or one that all checkouts of a project share.
    pub fn lock_file(&self, scope: &Scope) -> PathBuf {
        self.scope_dir(scope).join(LOCK_FILE)
    }

    /// Every stored copy of a package's directory.
    pub fn copies(&self) -> Vec<PathBuf> {
        entries_in(&self.copies_dir())
            .map(|entry| entry.path())
            .filter(|path| is_named_as_copy(path))
            .collect()
    }

    pub(crate) fn copies_dir(&self) -> PathBuf {
        self.root.join("copies")
    }

    pub fn overrides_file(&self) -> PathBuf {
        self.root.join("overrides.yaml")
    }

    /// Everything in here can be deleted without changing which rules are in force.
    pub fn state_dir(&self) -> PathBuf {
        self.root.join("state")
    }

    pub fn effort_file(&self) -> PathBuf {
        self.root.join("effort.yaml")
    }

    pub fn codecs_dir(&self) -> PathBuf {
        self.root.join("codecs")
    }

    pub fn plugin_dirs(&self) -> PluginDirs {
        PluginDirs {
            codecs: self.codecs_dir(),
            approved: self.root.join("plugins"),
            compiled: self.state_dir().join("compiled"),
        }
    }

    pub fn site(&self, settings: &HarnessSettings, project: Option<&Path>) -> Site {
        let variables = settings
            .variables
            .iter()
            .filter_map(|name| Some((name.clone(), self.variable(name)?)))
            .collect();
        Site { home: self.user_home.clone(), project: project.map(PathBuf::from), variables }
    }

    /// Keeps every other writer of locks and indexes out until the result is dropped.
    pub fn exclusive(&self) -> io::Result<File> {
        let dir = self.open_root()?;
        dir.lock()?;
        Ok(dir)
    }

    /// The same for a hook, which must answer even if another process never lets go.
    pub fn exclusive_within(&self, timeout: Duration) -> io::Result<File> {
        let dir = self.open_root()?;
        lock_within(&dir, timeout)?;
        Ok(dir)
    }

    fn open_root(&self) -> io::Result<File> {
        disk::create_private_dir(&self.root)?;
        File::open(&self.root)
    }
}

/// Whether the name ends in the start of a digest. Anything else there is not ours to remove.
fn is_named_as_copy(path: &Path) -> bool {
    let path = path.to_string_lossy();
    let digest = path.rsplit('-').next().unwrap_or_default();
    digest.len() == 16 && u64::from_str_radix(digest, 16).is_ok()
}
