//! The rules that a replay runs, and how.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use style_runtime::Checks;
use style_store::{Home, Index, Scope};
use style_wasm::Library;

pub struct Replay<'a> {
    pub home: &'a Home,
    pub library: &'a Library,
    pub scope: Scope,
    /// The root of the project that the command was run in.
    pub here: &'a Path,
    /// By harness.
    pub rules: BTreeMap<String, HarnessRules>,
    /// Earlier events are run, for what they leave in the session's state, but not counted.
    pub since: Option<SystemTime>,
    pub checks: Checks,
    /// How many hits to keep for each rule.
    pub samples: usize,
    /// Told how many more bytes have been read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

pub struct HarnessRules {
    pub index: Index,
    /// The rules in a file of standing instructions, by `package/rule`, with their text.
    pub standing: Vec<(String, String)>,
}

impl Replay<'_> {
    pub(super) fn runs_checks(&self) -> bool {
        matches!(self.checks, Checks::Run)
    }

    /// Whether an event of this time is counted.
    pub(super) fn counts(&self, time: SystemTime) -> bool {
        match self.since {
            Some(since) => time >= since,
            None => true,
        }
    }
}
