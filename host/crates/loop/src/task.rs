//! All that is kept of one task. It is one record, so that one rename changes all of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{list, vocabulary};

use crate::machine::{Progress, TaskState};
use crate::snapshot::{FileChange, SnapshotId};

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

/// The files when a step started, and when it was finished.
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
    pub(crate) fn set_files(&mut self, changes: &[FileChange]) {
        self.files = changes.iter().take(MAX_FILES_IN_ENTRY).map(FileChange::name).collect();
    }
}

impl Task {
    /// Notes that the task has just come here from the state `from`.
    pub(crate) fn record(
        &mut self,
        actor: Actor,
        verb: &str,
        from: Option<TaskState>,
    ) -> &mut HistoryEntry {
        self.history.push_mut(HistoryEntry {
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            actor,
            verb: verb.into(),
            step: self.progress.step().map(|(number, _)| number),
            from,
            to: self.progress.state,
            files: Vec::new(),
            exit_codes: serde_json::Map::new(),
            note: None,
        })
    }

    /// A step that has started, by its id or else its number; by default the latest.
    pub(crate) fn started_step(
        &self,
        name: Option<&str>,
    ) -> Result<(usize, &StepSnapshots), Diagnostic> {
        let started = self.step_snapshots.len();
        let number = match name {
            Some(name) => self.step_number(name),
            None => Some(started),
        };
        match (number, name) {
            (Some(number), _) if (1..=started).contains(&number) => {
                Ok((number, &self.step_snapshots[number - 1]))
            }
            (_, Some(name)) if started > 0 => {
                let unknown =
                    Diagnostic::error(Code::UnknownStep, format!("no step `{name}` has started"));
                Err(unknown.help(format!("these have: {}", list(1..=started))))
            }
            _ => Err(Diagnostic::error(Code::UnknownStep, "no step has started")),
        }
    }

    fn step_number(&self, name: &str) -> Option<usize> {
        match self.progress.steps().iter().position(|step| step.step_id == name) {
            Some(at) => Some(at + 1),
            None => name.parse().ok(),
        }
    }

    /// Why the latest stop failed, if it did.
    pub fn last_failure(&self) -> Option<String> {
        let stop =
            self.history.iter().rfind(|entry| entry.verb == FAILED || entry.from != Some(entry.to));
        stop.filter(|entry| entry.verb == FAILED)?.note.clone()
    }

    pub(crate) fn snapshots(&self) -> BTreeSet<&SnapshotId> {
        let mut snapshots = BTreeSet::from([&self.paused_at]);
        for step in &self.step_snapshots {
            snapshots.insert(&step.start);
            snapshots.extend(&step.end);
        }
        snapshots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As version 0.3.0 wrote it.
    const SAMPLE: &str = include_str!("../samples/task.json");

    #[test]
    fn a_released_task_is_written_back_byte_for_byte() {
        let task: Task = serde_json::from_str(SAMPLE).unwrap();
        assert_eq!(serde_json::to_string(&task).unwrap(), SAMPLE.trim_end());
        assert!(task.last_failure().unwrap().starts_with("notes.txt changed"));
    }

    #[test]
    fn a_step_that_has_started_is_named_by_its_id_or_its_number() {
        let task: Task = serde_json::from_str(SAMPLE).unwrap();
        for name in [None, Some("a"), Some("1")] {
            assert_eq!(task.started_step(name).unwrap().0, 1);
        }
        for name in ["b", "0", "2", "x"] {
            assert_eq!(task.started_step(Some(name)).unwrap_err().code, Code::UnknownStep);
        }
    }
}
