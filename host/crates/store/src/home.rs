//! The layout of the STYLE home.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{env, fmt, io};

use anyhow::{Context, Result};
use style_engine::harness::{HarnessSettings, Site};
use style_engine::plugin::PluginDirs;
use style_sys::disk;

use super::InstalledPackage;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    User,
    /// With the project's id.
    Project(String),
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.write_str("user"),
            Self::Project(id) => write!(f, "project:{id}"),
        }
    }
}

impl FromStr for Scope {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.strip_prefix("project:") {
            Some(id) if super::project::is_id(id) => Ok(Self::Project(id.into())),
            None if text == "user" => Ok(Self::User),
            _ => Err("expected `user` or `project:ID`"),
        }
    }
}

/// Whose rules a wired hook answers for.
#[derive(Debug, Clone, PartialEq)]
pub enum HookScope {
    One(Scope),
    /// Every approved project. This entry is in the user's hook file, for sessions in which the
    /// harness loads no project hooks.
    Projects,
}

impl fmt::Display for HookScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(scope) => scope.fmt(f),
            Self::Projects => f.write_str("projects"),
        }
    }
}

impl FromStr for HookScope {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "projects" { Ok(Self::Projects) } else { text.parse().map(Self::One) }
    }
}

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
    pub fn locate(given: Option<&Path>, build: &'static str) -> Result<Self> {
        let user_home = env::home_dir().filter(|home| home.is_absolute());
        let from_variable =
            || env::var_os("STYLE_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = (given.map(PathBuf::from).or_else(from_variable))
            .or_else(|| Some(Self::default_root(user_home.as_ref()?)))
            .context("there is no home directory; set STYLE_HOME")?;
        Ok(Self {
            root: std::path::absolute(root)?.components().collect(),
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
        match name {
            _ if !self.is_stand_in => env::var(name).ok(),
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
        self.root.join("scopes").join(scope.to_string().replace(':', "-"))
    }

    /// The projects that the home knows, in order.
    pub fn projects(&self) -> Vec<Scope> {
        let dirs = std::fs::read_dir(self.root.join("scopes")).into_iter().flatten().flatten();
        let named = |name: OsString| name.to_str()?.replacen('-', ":", 1).parse().ok();
        let mut scopes: Vec<Scope> = dirs.filter_map(|dir| named(dir.file_name())).collect();
        scopes.retain(|scope| *scope != Scope::User);
        scopes.sort();
        scopes
    }

    /// The user's lock, or one that all checkouts of a project share.
    pub fn lock_file(&self, scope: &Scope) -> PathBuf {
        self.scope_dir(scope).join(super::place::LOCK)
    }

    /// Every stored copy of a package's directory.
    pub fn copies(&self) -> Vec<PathBuf> {
        let is_digest = |text: &str| text.len() == 16 && u64::from_str_radix(text, 16).is_ok();
        let is_ours =
            |path: &PathBuf| path.to_string_lossy().rsplit('-').next().is_some_and(is_digest);
        let entries = std::fs::read_dir(self.root.join("copies")).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(is_ours).collect()
    }

    /// Named by content, so that a new version is stored beside the one in force.
    pub fn copy_dir(&self, package: &InstalledPackage) -> Option<PathBuf> {
        let digest = package.inventory.as_ref().filter(|_| package.has_copy())?.digest();
        Some(self.root.join(format!("copies/{}-{}", package.name, &digest[..16])))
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
        let value_of = |name: &String| Some((name.clone(), self.variable(name)?));
        Site {
            home: self.user_home.clone(),
            project: project.map(PathBuf::from),
            variables: settings.variables.iter().filter_map(value_of).collect(),
        }
    }

    /// Keeps every other writer of locks and indexes out until the result is dropped.
    pub fn exclusive(&self) -> io::Result<File> {
        let dir = self.open_root()?;
        dir.lock()?;
        Ok(dir)
    }

    /// The same for a hook, which must answer even if another process never lets go.
    pub fn exclusive_within(&self, patience: Duration) -> io::Result<File> {
        let dir = self.open_root()?;
        lock_within(&dir, patience)?;
        Ok(dir)
    }

    fn open_root(&self) -> io::Result<File> {
        disk::create_private_dir(&self.root)?;
        File::open(&self.root)
    }
}

pub(super) fn lock_within(file: &File, patience: Duration) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if started.elapsed() < patience => {
                std::thread::sleep((started.elapsed() / 4).max(Duration::from_micros(100)));
            }
            outcome => return Ok(outcome?),
        }
    }
}
