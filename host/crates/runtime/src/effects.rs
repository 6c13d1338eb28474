//! Where state, files and the results of checks come from.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use style_engine::{AssistantText, Disk, RecordedInputs, Roots, Session};

pub enum Effects {
    /// A real event: state is kept and checks run.
    Live,
    DryRun(Box<DryRun>),
}

/// Nothing is written. By default state starts empty, and no check runs.
#[derive(Default)]
pub struct DryRun {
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
    pub words: RefCell<Option<AssistantText>>,
    /// What was seen when the event happened. It stands in for the file system, the transcript,
    /// the codec's inquiries and checks that are skipped.
    pub recalled: Option<RecordedInputs>,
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
    pub fn dry_run(dry_run: DryRun) -> Self {
        Self::DryRun(Box::new(dry_run))
    }

    pub fn as_dry_run_mut(&mut self) -> Option<&mut DryRun> {
        match self {
            Self::Live => None,
            Self::DryRun(dry_run) => Some(dry_run),
        }
    }

    pub fn as_dry_run(&self) -> Option<&DryRun> {
        match self {
            Self::Live => None,
            Self::DryRun(dry_run) => Some(dry_run),
        }
    }
}
