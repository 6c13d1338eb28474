//! The rules that the user has silenced in one place.
//!
//! Each mute is a file of its own. Asking about a rule is then one failed `open`, and of several
//! calls that race for a single pass, only the one that removes the file gets it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use style_sys::disk;

use super::{Home, Place, check_format, timestamp};

const FORMAT: u32 = 1;
const DIR: &str = "mutes";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mute {
    /// `package/rule`.
    pub rule: String,
    #[serde(flatten)]
    pub term: MuteTerm,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "term", content = "until", rename_all = "kebab-case")]
pub enum MuteTerm {
    Once,
    Timed(#[serde(with = "timestamp")] SystemTime),
    Indefinite,
}

impl fmt::Display for MuteTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Once => f.write_str("for its next match"),
            Self::Timed(end) => write!(f, "until {}", humantime::format_rfc3339_seconds(*end)),
            Self::Indefinite => f.write_str("until it is unmuted"),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    mute: Mute,
}

pub struct Mutes {
    dir: PathBuf,
    /// A mute may also be for all checkouts of a project.
    project_dir: Option<PathBuf>,
}

impl Mutes {
    pub fn of(home: &Home, place: &Place) -> Self {
        let project_dir = place.root.is_some().then(|| home.scope_dir(&place.scope).join(DIR));
        Self { dir: place.dir(home).join(DIR), project_dir }
    }

    /// Whether the rule, which has just matched, must stay silent. This uses up a single pass.
    pub fn consume(&self, rule: &str) -> bool {
        self.get(rule).is_some_and(|mute| {
            mute.term != MuteTerm::Once || fs::remove_file(self.path_of(rule)).is_ok()
        })
    }

    /// A mute that has run out or cannot be read silences nothing.
    pub fn get(&self, rule: &str) -> Option<Mute> {
        in_force(&self.path_of(rule)).filter(|mute| mute.rule == rule)
    }

    /// Those in force, by rule.
    pub fn list(&self) -> Vec<Mute> {
        let mut mutes: Vec<_> = self.files().filter_map(|path| in_force(&path)).collect();
        mutes.sort_by(|a, b| a.rule.cmp(&b.rule));
        mutes
    }

    pub fn set(&self, mute: Mute) -> Result<()> {
        let path = self.path_of(&mute.rule);
        disk::store(&path, &serde_json::to_vec(&Stored { format: FORMAT, mute })?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn remove(&self, rule: &str) -> Result<()> {
        let path = self.path_of(rule);
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
    }

    /// Drops the mutes that have run out, and those of packages that are not wanted any more.
    /// One that is for the whole project also stays while the package `is_anothers`.
    pub fn retain(&self, is_installed: impl Fn(&str) -> bool, is_anothers: impl Fn(&str) -> bool) {
        for path in self.files() {
            let rule = in_force(&path).map(|mute| mute.rule).unwrap_or_default();
            let is_wanted = rule.split_once('/').is_some_and(|(package, _)| {
                is_installed(package) || (!path.starts_with(&self.dir) && is_anothers(package))
            });
            if !is_wanted {
                fs::remove_file(path).ok();
            }
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let dirs = [&self.dir].into_iter().chain(&self.project_dir);
        let paths = dirs.flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"))
    }

    fn path_of(&self, rule: &str) -> PathBuf {
        let name = format!("{:032x}.json", xxhash_rust::xxh3::xxh3_128(rule.as_bytes()));
        let shared = self.project_dir.as_ref().map(|dir| dir.join(&name));
        shared.filter(|path| in_force(path).is_some()).unwrap_or_else(|| self.dir.join(name))
    }
}

fn in_force(path: &Path) -> Option<Mute> {
    let Stored { format, mute } = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    check_format(format, FORMAT).ok()?;
    (!matches!(mute.term, MuteTerm::Timed(end) if end <= SystemTime::now())).then_some(mute)
}
