//! What a call leaves in the session for the rules on later events.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Access, Condition, Entry, EventContext, Field, Kind, Target, Variable};

/// A larger directory is remembered as a whole.
const MAX_LISTED_ENTRIES: usize = 500;

/// What the rules on other events will need an event to have remembered.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TrackedState {
    turn: bool,
    files_after_calls: bool,
    /// Whether a call created a file or changed it.
    access_after_calls: bool,
    /// Which lines of an overwrite were new.
    lines_after_calls: bool,
}

impl TrackedState {
    pub fn of(all: &[Entry]) -> Self {
        let turn = all.iter().any(|entry| entry.rule.reads_turn());
        let mut tracked_state = Self {
            turn,
            files_after_calls: turn,
            access_after_calls: false,
            lines_after_calls: false,
        };
        for entry in all.iter().filter(|entry| entry.kind.is_after_call()) {
            let Target::File { access, .. } = &entry.rule.target else { continue };
            let is_tested = |leaf: &&Condition| {
                matches!(leaf, Condition::Field(Field::FileAdded, _) | Condition::Predicate(_))
            };
            let is_quoted =
                |variable: &Variable| matches!(variable, Variable::Event(Field::FileAdded));
            tracked_state.files_after_calls = true;
            tracked_state.access_after_calls |=
                access.contains(&Access::Create) != access.contains(&Access::Modify);
            tracked_state.lines_after_calls |= entry.rule.when.leaves().iter().any(is_tested)
                || entry.rule.variables().any(is_quoted);
        }
        tracked_state
    }

    fn wants_priors(self) -> bool {
        self.access_after_calls || self.lines_after_calls
    }

    /// For a call that is about to run. A command may outlive its call, and no event may tell of
    /// its end, so what it will do is noted now.
    pub(super) fn note_start(self, cx: &EventContext) {
        let Some(call) = cx.event.tool.as_ref().filter(|_| self.files_after_calls) else {
            return;
        };
        let disk = cx.world.disk();
        let start = cx.wandering_call().zip(cx.event.cwd.as_ref());
        let script = cx.script().filter(|_| self.turn);
        let mut priors = Vec::new();
        if self.wants_priors() {
            priors = cx.touched_files().priors(self.lines_after_calls, disk);
        }
        if start.is_none() && script.is_none() && priors.is_empty() {
            return;
        }
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        if script.is_some() {
            let (inside, large) = cx.touched_files().contents(MAX_LISTED_ENTRIES, disk);
            files = [files_written(cx), names(cx, &inside)].concat();
            folders = names(cx, &large);
        }
        let noted = cx.with_session(&mut |session| {
            if let Some((id, cwd)) = start {
                session.remember_start(id, cwd);
            }
            if script.is_some() || !priors.is_empty() {
                let intent = session.turn.begin(call);
                intent.files.extend(&files);
                intent.folders.extend(&folders);
                intent.commands.extend(script.iter().flat_map(|script| script.lines()));
                intent.priors.clone_from(&priors);
                if script.is_some() && is_cut_short(cx) {
                    intent.files.note_gap();
                    intent.commands.note_gap();
                }
            }
        });
        noted.ok();
    }

    pub(super) fn note_end(self, cx: &EventContext) {
        let Some(call) = &cx.event.tool else { return };
        let may_have_priors =
            || cx.touched_files().files.iter().any(|file| file.access != [Access::Read]);
        if !(self.turn || (self.wants_priors() && may_have_priors())) {
            return;
        }
        let script = cx.script().filter(|_| self.turn);
        // A script that failed may have written files first; a file tool that failed has not.
        let wrote = script.is_some() || (self.turn && cx.event.kind == Kind::ToolPost);
        let files = if wrote { files_written(cx) } else { Vec::new() };
        let is_cut_short = wrote && is_cut_short(cx);
        let mut priors = Vec::new();
        let noted = cx.with_session(&mut |session| {
            priors = session.turn.finish(call);
            session.turn.files.extend(&files);
            session.turn.commands.extend(script.iter().flat_map(|script| script.lines()));
            if is_cut_short {
                session.turn.files.note_gap();
                session.turn.commands.note_gap();
            }
        });
        noted.ok();
        cx.recall(&priors);
    }
}

fn is_cut_short(cx: &EventContext) -> bool {
    cx.touched_files().incomplete.as_ref().is_some_and(|doubt| doubt.is_limit)
}

fn files_written(cx: &EventContext) -> Vec<String> {
    let written = cx.touched_files().files.iter().filter(|file| file.access != [Access::Read]);
    names(cx, written.map(|file| &file.path))
}

fn names<'a>(cx: &EventContext, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| cx.world.roots().display(path)).collect()
}
