//! The conditions on what has happened: `earlier` in the session, and `changed` on the disk.

use std::fmt;

use serde::{Deserialize, Serialize};
use style_text::{list, vocabulary};

use crate::{CommandTest, PathSet, Pattern};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Earlier {
    pub what: Occurrence,
    /// Only what came after all of these counts.
    pub since: Vec<Boundary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Boundary {
    Turn,
    Call,
    Last(Occurrence),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Occurrence {
    pub activity: Activity,
    /// For a command whose result matters.
    pub passed: Option<bool>,
}

/// Something that can happen in a session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    Command(Box<CommandTest>),
    Read(PathSet),
    Write(PathSet),
    /// `(server, tool)` wildcards.
    Mcp(Vec<(String, String)>),
    Prompt(Pattern),
}

vocabulary! {
    /// The values of `in`.
    pub enum Period {
        Turn = "turn",
        Session = "session",
        Commit = "commit",
        Branch = "branch",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Changed {
    pub paths: PathSet,
    pub period: Period,
}

impl Earlier {
    /// What it asks about, and then its boundaries.
    pub fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        let boundaries = self.since.iter().filter_map(|boundary| match boundary {
            Boundary::Turn | Boundary::Call => None,
            Boundary::Last(occurrence) => Some(occurrence),
        });
        std::iter::once(&self.what).chain(boundaries)
    }
}

impl Activity {
    /// Names it in a session's history. It stays the same from one build to the next.
    pub(crate) fn key(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.to_string().as_bytes())
    }

    pub(crate) fn is_write(&self) -> bool {
        matches!(self, Self::Write(_))
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(test) => test.fmt(f),
            Self::Read(paths) => write!(f, "read `{}`", list(paths.sources())),
            Self::Write(paths) => write!(f, "write `{}`", list(paths.sources())),
            Self::Mcp(tools) => {
                let tools = tools.iter().map(|(server, tool)| format!("{server}/{tool}"));
                write!(f, "mcp `{}`", list(tools))
            }
            Self::Prompt(pattern) => write!(f, "prompt {pattern}"),
        }
    }
}

impl fmt::Display for Occurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.activity.fmt(f)?;
        match self.passed {
            Some(true) => f.write_str(" that passed"),
            Some(false) => f.write_str(" that failed"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "earlier {}", self.what)?;
        self.since.iter().try_for_each(|boundary| match boundary {
            Boundary::Turn => f.write_str(" in this turn"),
            Boundary::Call => f.write_str(" in this call"),
            Boundary::Last(occurrence) => write!(f, " since the last {occurrence}"),
        })
    }
}

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "changed `{}` in this {}", list(self.paths.sources()), self.period)
    }
}
