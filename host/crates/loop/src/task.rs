//! All that is kept of one task. It is one record, so that one rename changes all of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{list, vocabulary};

use super::machine::{Progress, TaskState};
use super::snapshot::SnapshotId;

/// The history's verb for a stop that did not finish its step.
pub(crate) const FAILED: &str = "step-failed";
/// Every hook call reads the history, so one entry may not make it large.
const MAX_FILES_IN_ENTRY: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// The checkout that it works in.
    pub root: PathBuf,
    pub goal: String,
    pub constraints: Vec<String>,
    /// The text of `loop.yaml` when the task began.
    pub config: String,
    /// The names under which the harnesses can be started.
    pub agents: BTreeSet<String>,
    /// The sessions that took part. They stay behind the gate even in another checkout.
    pub sessions: BTreeSet<String>,
    pub progress: Progress,
    /// One for each step that has started.
    #[serde(rename = "marks")]
    pub step_snapshots: Vec<StepSnapshots>,
    /// The files as they were when work last paused.
    #[serde(rename = "at_rest")]
    pub paused_at: SnapshotId,
    /// Paths that changed during the open step, but not by the agent's hand.
    #[serde(rename = "excused")]
    pub exempt: BTreeSet<String>,
    /// Paths that the open step must put back, and so may write.
    #[serde(rename = "strays")]
    pub out_of_scope: BTreeSet<String>,
    pub history: Vec<HistoryEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepSnapshots {
    pub start: SnapshotId,
    pub end: Option<SnapshotId>,
}

vocabulary! {
    pub enum Actor {
        User = "user",
        Agent = "agent",
    }
}

/// One line of `style loop history`, so its keys are public API.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HistoryEntry {
    pub time: String,
    pub actor: Actor,
    pub verb: String,
    pub step: Option<usize>,
    pub from: Option<TaskState>,
    pub to: TaskState,
    pub files: Vec<String>,
    /// By target. Null for one that did not get as far as an exit.
    pub exit_codes: serde_json::Map<String, serde_json::Value>,
    pub note: Option<String>,
}

impl HistoryEntry {
    pub fn with_files(&mut self, files: impl IntoIterator<Item = String>) -> &mut Self {
        self.files = files.into_iter().take(MAX_FILES_IN_ENTRY).collect();
        self
    }
}

impl Task {
    /// Notes that the task has just come here from the state `from`.
    pub fn record(
        &mut self,
        actor: Actor,
        verb: impl ToString,
        from: Option<TaskState>,
    ) -> &mut HistoryEntry {
        self.history.push_mut(HistoryEntry {
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            actor,
            verb: verb.to_string(),
            step: self.progress.step().map(|(number, _)| number),
            from,
            to: self.progress.state,
            files: Vec::new(),
            exit_codes: serde_json::Map::new(),
            note: None,
        })
    }

    /// A step that has started, by its id or else its number; by default the latest.
    pub fn started_step(&self, name: Option<&str>) -> Result<(usize, &StepSnapshots), Diagnostic> {
        let steps = self.progress.steps();
        let number = name.map_or(Some(self.step_snapshots.len()), |name| {
            let by_id = steps.iter().position(|step| step.step_id == name);
            by_id.map(|at| at + 1).or(name.parse().ok())
        });
        let found = number.and_then(|at| Some((at, self.step_snapshots.get(at.checked_sub(1)?)?)));
        found.ok_or_else(|| match name {
            Some(name) if !self.step_snapshots.is_empty() => {
                Diagnostic::error(Code::UnknownStep, format!("no step `{name}` has started"))
                    .help(format!("these have: {}", list(1..=self.step_snapshots.len())))
            }
            _ => Diagnostic::error(Code::UnknownStep, "no step has started"),
        })
    }

    /// Why the latest stop failed, if it did.
    pub fn last_failure(&self) -> Option<String> {
        let stop =
            self.history.iter().rfind(|entry| entry.verb == FAILED || entry.from != Some(entry.to));
        stop.filter(|entry| entry.verb == FAILED)?.note.clone()
    }

    pub fn trees(&self) -> BTreeSet<&SnapshotId> {
        let marked =
            self.step_snapshots.iter().flat_map(|mark| [&mark.start].into_iter().chain(&mark.end));
        marked.chain([&self.paused_at]).collect()
    }
}
