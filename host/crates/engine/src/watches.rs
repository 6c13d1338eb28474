//! What the rules of a scope need a session's history to take note of.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use style_shell::Command;

use crate::command::Run;
use crate::file_search::FileQuery;
use crate::git::WorkTree;
use crate::target::any_mcp_tool_matches;
use crate::{
    Access, Activity, Changed, Condition, Earlier, Entry, EventContext, Kind, PathSet, Period,
    TouchedFile, When,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Watches {
    pub all: Vec<Watch>,
    pub paths: WatchedPaths,
    pub compares_with_session: bool,
    pub compares_with_turn: bool,
    /// Some rule asks whether a file was written, and not only what came after that.
    pub asks_for_writes: bool,
    /// Some rule asks which of two writes came first.
    pub orders_writes: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct WatchedPaths {
    /// Of each `write`.
    pub written: Vec<PathSet>,
    /// Of each `changed`.
    pub changed: Vec<PathSet>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub key: u64,
    pub activity: Activity,
    pub needs_result: bool,
    /// Some rule asks whether it came before or after a write.
    pub is_ordered_with_writes: bool,
}

/// One time that a call does what is watched for.
pub(crate) struct Sighting {
    /// The first and the last of the call's steps that it takes up.
    pub steps: RangeInclusive<usize>,
    /// The index of the command whose exit status is its result.
    pub command: Option<usize>,
    pub file: Option<PathBuf>,
}

impl Watches {
    pub(crate) fn of(entries: &[Entry]) -> Self {
        let mut watches = Self::default();
        for leaf in entries.iter().flat_map(|entry| entry.rule.when.leaves()) {
            match leaf {
                Condition::Earlier(earlier) => watches.add_earlier(earlier),
                Condition::Changed(changed) => watches.add_changed(changed),
                _ => {}
            }
        }
        watches
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty() && self.paths.changed.is_empty()
    }

    fn add_earlier(&mut self, earlier: &Earlier) {
        let asks_for_write = earlier.what.activity.is_write();
        let writes = earlier.occurrences().filter(|each| each.activity.is_write()).count();
        self.asks_for_writes |= asks_for_write;
        self.orders_writes |= asks_for_write && writes > 1;
        for occurrence in earlier.occurrences() {
            let watch = self.watch_for(&occurrence.activity);
            watch.needs_result |= occurrence.passed.is_some();
            watch.is_ordered_with_writes |= writes > 0 && !occurrence.activity.is_write();
        }
    }

    fn watch_for(&mut self, activity: &Activity) -> &mut Watch {
        let key = activity.key();
        if let Some(at) = self.all.iter().position(|watch| watch.key == key) {
            return &mut self.all[at];
        }
        if let Activity::Write(paths) = activity {
            self.paths.written.push(paths.clone());
        }
        let activity = activity.clone();
        self.all.push_mut(Watch {
            key,
            activity,
            needs_result: false,
            is_ordered_with_writes: false,
        })
    }

    fn add_changed(&mut self, Changed { paths, period }: &Changed) {
        self.compares_with_session |= *period == Period::Session;
        self.compares_with_turn |= *period == Period::Turn;
        if !self.paths.changed.contains(paths) {
            self.paths.changed.push(paths.clone());
        }
    }
}

impl Activity {
    /// Each time that the event's call does this, in order. What cannot be told does not count.
    pub(crate) fn sightings(&self, cx: &EventContext) -> Vec<Sighting> {
        match self {
            Self::Command(test) => {
                let Some(script) = cx.script() else { return Vec::new() };
                let paths = cx.paths_in(&script);
                let runs = script.analysis.commands.iter().filter_map(|command| {
                    Some(Sighting::of_command(command, test.run_by(command, &paths).ok()??))
                });
                runs.collect()
            }
            Self::Read(paths) => file_sightings(paths, &Access::READ, cx),
            Self::Write(paths) => file_sightings(paths, &Access::WRITE, cx),
            Self::Mcp(tools)
                if cx.mcp_tool().is_some_and(|mcp| any_mcp_tool_matches(tools, mcp)) =>
            {
                vec![Sighting { steps: 0..=0, command: None, file: None }]
            }
            Self::Mcp(_) | Self::Prompt(_) => Vec::new(),
        }
    }
}

impl Sighting {
    fn of_command(command: &Command, run: Run) -> Self {
        let step = command.last_inner() + 1;
        let command = if run == Run::Itself { Some(command.index()) } else { None };
        Self { steps: step..=step, command, file: None }
    }

    fn of_file(file: &TouchedFile) -> Self {
        Self { steps: file.steps.clone(), command: None, file: Some(file.path.clone()) }
    }
}

pub(crate) fn file_sightings(
    paths: &PathSet,
    access: &[Access],
    cx: &EventContext,
) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    // A script that failed may have touched files first; a file tool that failed has not.
    if cx.event.kind == Kind::ToolError && cx.raw_script().is_none() {
        return sightings;
    }
    let when = &When::default();
    let query = FileQuery { paths, access, when, world: cx.world, may_hold_a_match: &|_| true };
    cx.touched_files().search(&query, &mut |file| {
        sightings.push(Sighting::of_file(file));
        ControlFlow::Continue(())
    });
    sightings.sort_by_key(|sighting| *sighting.steps.end());
    sightings
}

/// The folder whose files the history compares: the project's work tree, or outside git the project.
pub(crate) fn watched_root(cx: &EventContext) -> PathBuf {
    match WorkTree::of_project(cx.world) {
        Some(tree) => tree.top,
        None => cx.world.roots().project.first().cloned().unwrap_or_default(),
    }
}
