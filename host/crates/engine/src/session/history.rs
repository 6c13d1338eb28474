//! When each thing that some rule asks about last happened. No text of a prompt or a command is kept,
//! and nothing grows with the length of the session.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::TextSet;
use crate::git::Snapshot;

const MAX_RUNNING_CALLS: usize = 64;
const MAX_TREES: usize = 8;
const MAX_SCHEDULED_PROMPTS: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct History {
    /// Counts the events that have left something here.
    clock: u64,
    pub turn_start: u64,
    /// What happened before the clock started is not known.
    pub was_lost: bool,
    /// The session was under way before any rule asked for a history.
    pub began_late: bool,
    /// By the key of an activity.
    pub marks: BTreeMap<u64, Marks>,
    /// The calls whose end will be marked, each with its start.
    running: Vec<(u64, u64)>,
    /// The latest is last.
    trees: Vec<Tree>,
    /// Outside git, the files that hooks saw written.
    pub written: TextSet,
    pub written_in_turn: TextSet,
    /// The digests of texts that the model has had sent later, which will look like the user's.
    scheduled: Vec<u64>,
}

/// The last times at which one activity happened.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Marks {
    pub last: Option<Moment>,
    pub passed: Option<Moment>,
    pub failed: Option<Moment>,
    /// For `explain`: the file that was last written.
    pub file: Option<String>,
}

/// Calls may overlap, so each has a start and an end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub start: u64,
    pub end: u64,
    /// How many of the call's commands had started.
    pub step: usize,
}

/// The files of one work tree, at the moments that rules compare them with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tree {
    root: PathBuf,
    pub session: Option<Snapshot>,
    pub turn: Option<Snapshot>,
    /// When writes were last looked for.
    pub latest: Option<Snapshot>,
}

impl Moment {
    pub(crate) fn at(time: u64) -> Self {
        Self { start: time, end: time, step: 0 }
    }

    pub(crate) fn is_after(self, other: Self) -> bool {
        if self.start == other.start { self.step > other.step } else { self.start > other.end }
    }
}

impl Marks {
    pub(crate) fn of_result(&self, passed: Option<bool>) -> Option<Moment> {
        match passed {
            Some(true) => self.passed,
            Some(false) => self.failed,
            None => self.last,
        }
    }

    pub(crate) fn note(&mut self, moment: Moment, passed: Option<bool>) {
        self.last = Some(moment);
        match passed {
            Some(true) => self.passed = Some(moment),
            Some(false) => self.failed = Some(moment),
            None => {}
        }
    }

    pub(crate) fn note_write(&mut self, moment: Moment, file: String) {
        self.last = Some(match self.last {
            Some(last) if last.is_after(moment) && last.start == moment.start => return,
            // Another call wrote while this one ran, and no step of this one is known to be later.
            Some(last) if last.start != moment.start && last.end > moment.start => {
                Moment::at(moment.end)
            }
            _ => moment,
        });
        self.file = Some(file);
    }
}

impl History {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.clock > 0
    }

    /// As for the record of a turn, that lasts until the next prompt.
    pub(crate) fn may_lack_anything(&self) -> bool {
        self.was_lost && self.turn_start == 0
    }

    pub(crate) fn tick(&mut self) -> u64 {
        self.clock = self.clock.saturating_add(1);
        self.clock
    }

    pub(crate) fn begin_turn(&mut self) {
        self.turn_start = self.tick();
        self.written_in_turn = TextSet::default();
        self.trees.iter_mut().for_each(|tree| tree.turn = None);
    }

    pub(crate) fn begin_call(&mut self, call: u64) {
        let start = self.tick();
        self.running.push((call, start));
        self.running.drain(..self.running.len().saturating_sub(MAX_RUNNING_CALLS));
    }

    pub(crate) fn end_call(&mut self, call: u64) -> Moment {
        let end = self.tick();
        let at = self.running.iter().rposition(|(running, _)| *running == call);
        Moment { start: at.map_or(end, |at| self.running.remove(at).1), end, step: 0 }
    }

    pub(crate) fn tree(&self, root: &Path) -> Option<&Tree> {
        self.trees.iter().find(|tree| tree.root == root)
    }

    pub(crate) fn tree_mut(&mut self, root: &Path) -> &mut Tree {
        let tree = match self.trees.iter().position(|tree| tree.root == root) {
            Some(at) => self.trees.remove(at),
            None => Tree { root: root.into(), ..Tree::default() },
        };
        if self.trees.len() == MAX_TREES {
            self.trees.remove(0);
        }
        self.trees.push_mut(tree)
    }

    pub(crate) fn note_scheduled(&mut self, text: u64) {
        if !self.is_scheduled(text) {
            self.scheduled.insert(0, text);
            self.scheduled.truncate(MAX_SCHEDULED_PROMPTS);
        }
    }

    pub(crate) fn is_scheduled(&self, text: u64) -> bool {
        self.scheduled.contains(&text)
    }
}
