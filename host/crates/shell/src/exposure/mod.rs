//! Where the content of a file goes: to the output that the model reads, into another file, or off
//! the machine.
//!
//! Text remembers its [`Origins`] on its way through pipes and variables. `routes` says what each
//! program is given and where it puts it, and `filters` how much of it is left.

mod filters;
mod inline_code;
mod logins;
mod masks;
mod routes;

use std::sync::Arc;

use filters::{Printed, printed_by};
pub(crate) use routes::{Route, Target, given_to_unknown, loaded_by, route};

use crate::files::Destination;
use crate::path::FilePath;
use crate::word::{Word, is_listed};

/// So many characters of a value tell its kind, and give nothing away.
const HARMLESS_START: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exposure {
    pub path: FilePath,
    pub fate: Fate,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    /// It is in the script's output.
    Shown(Portion),
    /// It leaves the machine, or is staged for a commit.
    Sent,
    Copied {
        to: FilePath,
        destination: Destination,
        portion: Portion,
    },
}

/// How much of a file of settings some text holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Portion {
    All,
    /// The lines that hold one of these. A whole name ends in `=`.
    Keys(Arc<[String]>),
    /// All but the passwords in URLs.
    MaskedUrls,
    /// All but the values of the keys that end in one of these.
    MaskedKeys(Arc<[String]>),
    /// So many characters at the start of each line.
    Start(usize),
}

impl Portion {
    pub(crate) fn variable(name: &str) -> Self {
        Self::Keys([format!("{name}=")].into())
    }

    /// What is left after a filter that keeps `kept`.
    fn through(&self, kept: &Self) -> Option<Self> {
        Some(match (self, kept) {
            (Self::Keys(keys), Self::MaskedUrls) if keys.iter().all(|key| is_url(key)) => {
                return None;
            }
            (Self::Keys(keys), Self::MaskedKeys(masked))
                if keys.iter().all(|key| ends_in_one_of(key, masked)) =>
            {
                return None;
            }
            (Self::Keys(keys), Self::Start(width))
                if keys.iter().all(|key| *width <= key.len() + HARMLESS_START) =>
            {
                return None;
            }
            (_, Self::Start(..=HARMLESS_START)) => return None,
            (_, Self::All | Self::MaskedUrls | Self::MaskedKeys(_) | Self::Start(_)) => {
                self.clone()
            }
            (Self::Keys(keys), _) if keys.iter().all(|key| key.ends_with('=')) => self.clone(),
            (_, Self::Keys(_)) => kept.clone(),
        })
    }
}

/// Whether a file's name says that its lines are `NAME=value`.
fn has_assignments(file: &FilePath) -> bool {
    const ENDINGS: &str = "bashrc cfg cnf conf config credentials ini npmrc profile properties \
        pypirc sh tfvars toml vars zshrc";
    let name = file.text.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    name.contains("env") || is_listed(ENDINGS, name.rsplit('.').next().unwrap_or_default())
}

/// Whether each of its values is on a line with its key.
fn has_keys(file: &FilePath) -> bool {
    let ending = file.text.rsplit('.').next().unwrap_or_default();
    has_assignments(file) || is_listed("json yaml yml", ending)
}

fn is_url(key: &str) -> bool {
    ends_in_one_of(key, &["URL", "URI", "DSN"])
}

fn ends_in_one_of(key: &str, endings: &[impl AsRef<str>]) -> bool {
    endings.iter().any(|ending| key.trim_end_matches('=').ends_with(ending.as_ref()))
}

/// The files whose content some text may hold. It is cheap to clone, as each piece of a word does.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Origins(Option<Arc<Vec<(FilePath, Portion)>>>);

impl Origins {
    pub(crate) fn file(path: FilePath) -> Self {
        Self(Some(Arc::new(vec![(path, Portion::All)])))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &(FilePath, Portion)> {
        self.0.iter().flat_map(|origins| origins.iter())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |origins| origins.len())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn add(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (_, None) => {}
            (None, Some(_)) => self.clone_from(other),
            (Some(ours), Some(theirs)) if Arc::ptr_eq(ours, theirs) || ours.ends_with(theirs) => {}
            (Some(ours), Some(theirs)) => Arc::make_mut(ours).extend_from_slice(theirs),
        }
    }

    /// Without the files of which it holds only some keys.
    pub(crate) fn whole_files(&self) -> Self {
        Self::of(self.iter().filter(|(_, held)| *held == Portion::All).cloned().collect())
    }

    fn of(origins: Vec<(FilePath, Portion)>) -> Self {
        Self(if origins.is_empty() { None } else { Some(Arc::new(origins)) })
    }

    /// What is left in the output of this program.
    pub(crate) fn printed_by(&self, program: &[Word]) -> Self {
        let printed = printed_by(program);
        let left = self.iter().filter_map(|(path, held)| {
            let is_whole = *held == Portion::All;
            let left = match &printed {
                Printed::Names if is_whole && !has_assignments(path) => Portion::All,
                Printed::Nothing | Printed::Names => return None,
                Printed::Part(Portion::Keys(_)) if is_whole && !has_keys(path) => Portion::All,
                Printed::Part(kept) => held.through(kept)?,
            };
            Some((path.clone(), left))
        });
        Self::of(left.collect())
    }

    /// What is left after a filter that keeps `kept`.
    pub(crate) fn through(&self, kept: &Portion) -> Self {
        if *kept == Portion::All {
            return self.clone();
        }
        let left = self.iter().filter_map(|(path, held)| Some((path.clone(), held.through(kept)?)));
        Self::of(left.collect())
    }
}
