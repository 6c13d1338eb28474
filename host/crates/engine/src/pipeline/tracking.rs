//! What a call leaves in the session for the rules on later events.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::watches::Watches;
use crate::{
    Access, Condition, Entry, EventContext, Field, Kind, Rule, Target, TouchedFile, Variable,
};

/// A larger directory is remembered as a whole.
const MAX_LISTED_ENTRIES: usize = 500;

/// What the rules on other events will need an event to have remembered.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TrackedState {
    turn: bool,
    files_after_calls: bool,
    /// Whether a call created a file or changed it.
    access_after_calls: bool,
    /// Which lines of an overwrite were new.
    lines_after_calls: bool,
    pub(crate) watches: Watches,
}

impl TrackedState {
    pub fn of(all: &[Entry]) -> Self {
        let turn = all.iter().any(|entry| entry.rule.reads_turn());
        let mut tracked = Self {
            turn,
            files_after_calls: turn,
            access_after_calls: false,
            lines_after_calls: false,
            watches: Watches::of(all),
        };
        for entry in all.iter().filter(|entry| entry.kind.is_after_call()) {
            let Target::File { access, .. } = &entry.rule.target else { continue };
            tracked.files_after_calls = true;
            tracked.access_after_calls |=
                access.contains(&Access::Create) != access.contains(&Access::Modify);
            tracked.lines_after_calls |= reads_added_lines(&entry.rule);
        }
        tracked
    }

    fn needs_file_history(&self) -> bool {
        self.access_after_calls || self.lines_after_calls
    }

    /// For a call that is about to run. A command may outlive its call, and no event may tell of
    /// its end, so what it will do is noted now.
    pub(super) fn note_start(&self, cx: &EventContext) {
        let Some(call) = cx.call() else { return };
        if !self.files_after_calls {
            return;
        }
        let disk = cx.world.disk();
        let start = cx.call_id_if_changing_directory().zip(cx.event.cwd.as_ref());
        let script = if self.turn { cx.script() } else { None };
        let mut files_before = Vec::new();
        if self.needs_file_history() {
            files_before = cx.touched_files().before_call(self.lines_after_calls, disk);
        }
        let has_news = script.is_some() || !files_before.is_empty();
        if start.is_none() && !has_news {
            return;
        }
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        if script.is_some() {
            let contents = cx.touched_files().directory_contents(MAX_LISTED_ENTRIES, disk);
            files = [written_files(cx), displayed(cx, &contents.files)].concat();
            folders = displayed(cx, &contents.too_large);
        }
        cx.update_session(|session| {
            if let Some((id, cwd)) = start {
                session.remember_start_directory(id, cwd);
            }
            if !has_news {
                return;
            }
            let unfinished = session.turn.begin(call);
            unfinished.files.extend(&files);
            unfinished.folders.extend(&folders);
            unfinished.commands.extend(script.iter().flat_map(|script| script.lines()));
            unfinished.files_before.clone_from(&files_before);
            if script.is_some() && cx.touched_files().hit_a_limit() {
                unfinished.files.note_gap();
                unfinished.commands.note_gap();
            }
        });
    }

    pub(super) fn note_end(&self, cx: &EventContext) {
        let Some(call) = cx.call() else { return };
        if !(self.turn || (self.needs_file_history() && writes(cx).next().is_some())) {
            return;
        }
        let script = if self.turn { cx.script() } else { None };
        // A script that failed may have written files first; a file tool that failed has not.
        let wrote = script.is_some() || (self.turn && cx.event.kind == Kind::ToolPost);
        let files = if wrote { written_files(cx) } else { Vec::new() };
        let hit_a_limit = wrote && cx.touched_files().hit_a_limit();
        let mut files_before = Vec::new();
        cx.update_session(|session| {
            files_before = session.turn.finish(call);
            session.turn.files.extend(&files);
            session.turn.commands.extend(script.iter().flat_map(|script| script.lines()));
            if hit_a_limit {
                session.turn.note_gaps();
            }
        });
        cx.add_file_history(&files_before);
    }
}

/// A plugin is shown them too.
fn reads_added_lines(rule: &Rule) -> bool {
    let is_tested = rule.when.leaves().iter().any(|leaf| {
        matches!(leaf, Condition::Field(Field::FileAdded, _) | Condition::Predicate(_))
    });
    is_tested || rule.variables().any(|variable| *variable == Variable::Event(Field::FileAdded))
}

fn writes<'a>(cx: &'a EventContext) -> impl Iterator<Item = &'a TouchedFile> {
    cx.touched_files().files.iter().filter(|file| file.is_written())
}

fn written_files(cx: &EventContext) -> Vec<String> {
    displayed(cx, writes(cx).map(|file| &file.path))
}

fn displayed<'a>(cx: &EventContext, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| cx.world.roots().display(path)).collect()
}
