//! Where state, files and the results of checks come from.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use style_engine::{Disk, Roots, Seen, Session, Words};

pub enum Effects {
    /// A real event: state is kept and checks run.
    Live,
    Rehearsal(Box<Rehearsal>),
}

/// Nothing is written. By default state starts empty, and no check runs.
#[derive(Default)]
pub struct Rehearsal {
    /// Where the starting state is read from.
    pub state_dir: Option<PathBuf>,
    /// The state so far by session id, which carries over from one event to the next.
    pub sessions: RefCell<HashMap<String, Session>>,
    pub facts: Facts,
    pub checks: Checks,
    /// Set once a rule has come to a check that is skipped.
    pub skipped_a_check: Cell<bool>,
    /// The project's root, for rules that are bound to none.
    pub project: Option<PathBuf>,
    /// Spares every event the search for them.
    pub roots: Option<Roots>,
    /// Stands in for the file system.
    pub disk: Option<Box<dyn Disk>>,
    /// Stands in for what the model has written since the last look.
    pub words: RefCell<Option<Words>>,
    /// What was seen when the event happened. It stands in for the file system, the transcript,
    /// the codec's inquiries and checks that are skipped.
    pub recalled: Option<Seen>,
    /// Whether every entry is traced, with the reason for each miss.
    pub explains: bool,
    /// Whether each trace says what its rule matched.
    pub keeps_evidence: bool,
    pub heeds_mutes: bool,
}

#[derive(Clone, Copy, Default)]
pub enum Checks {
    #[default]
    Skip,
    Run,
    /// Every check is taken to end with this exit code.
    Exit(i32),
}

/// What a payload lacks, supplied by the user.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    pub model: Option<String>,
    pub provider: Option<String>,
    pub thinking_effort: Option<String>,
    pub harness_version: Option<String>,
}

impl Effects {
    pub fn rehearsal(rehearsal: Rehearsal) -> Self {
        Self::Rehearsal(Box::new(rehearsal))
    }

    pub fn rehearsed_mut(&mut self) -> Option<&mut Rehearsal> {
        match self {
            Self::Live => None,
            Self::Rehearsal(rehearsal) => Some(rehearsal),
        }
    }

    pub fn rehearsed(&self) -> Option<&Rehearsal> {
        match self {
            Self::Live => None,
            Self::Rehearsal(rehearsal) => Some(rehearsal),
        }
    }
}
