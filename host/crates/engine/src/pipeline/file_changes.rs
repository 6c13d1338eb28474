//! Finds on the disk the writes that no hook saw, and gives each its place in the history.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use style_shell::Command;

use crate::git::{Snapshot, git_call};
use crate::session::{History, Moment};
use crate::watches::{Watches, watched_root};
use crate::{Activity, EventContext};

/// These write nothing but what the shell reader sees.
const TRANSPARENT: &str = ". : [ awk cat cd cp cut date echo exit export false gh grep head jq ls \
    mkdir mv popd printf pushd pwd rg rm sed set sleep sort source tail tee test touch tr true uniq wc";
const GIT_READERS: [&str; 9] =
    ["add", "branch", "commit", "diff", "fetch", "log", "push", "show", "status"];
/// A command with one of these in a word is there to change files.
const REWRITING: [&str; 11] = [
    "black",
    "fix",
    "fmt",
    "format",
    "gen",
    "install",
    "pre-commit",
    "prettier",
    "sync",
    "update",
    "write",
];

/// The watched files that have changed since they were last looked at.
pub(super) struct FileChanges<'a> {
    watches: &'a Watches,
    /// The root, and its files as they are now. `None` if nobody has looked.
    now: Option<(PathBuf, Snapshot)>,
    files: Vec<PathBuf>,
}

impl<'a> FileChanges<'a> {
    /// Git is not run under the session's lock. If it fails, the changes are found the next time.
    pub(super) fn look_if(is_needed: bool, watches: &'a Watches, cx: &EventContext) -> Self {
        let unseen = Self { watches, now: None, files: Vec::new() };
        if !is_needed {
            return unseen;
        }
        let root = watched_root(cx);
        let mut latest = None;
        cx.update_session(|session| {
            latest = session.history.tree(&root).and_then(|tree| tree.latest.clone());
        });
        // In this order, a write between the two is found twice rather than never.
        let now = Snapshot::take(&root, &watches.paths.written, cx.world);
        let files = latest.map(|latest| latest.changes(&root, &watches.paths.written, cx.world));
        match (now, files.unwrap_or(Ok(Vec::new()))) {
            (Ok(now), Ok(files)) => Self { watches, now: Some((root, now)), files },
            _ => unseen,
        }
    }

    pub(super) fn note_before_now(&self, history: &mut History, cx: &EventContext) {
        if self.now.is_some() {
            let moment = Moment::at(history.tick());
            self.note(history, cx, |_| moment);
        }
    }

    /// A change is put down to the last of the call's commands that could have made it. If there
    /// is none, someone else made it while the call ran.
    pub(super) fn note_during(&self, call: Moment, history: &mut History, cx: &EventContext) {
        if self.now.is_none() {
            return;
        }
        let written = cx.touched_files().files.iter().filter(|file| file.is_written());
        let seen: HashMap<&Path, usize> =
            written.map(|file| (file.real.as_path(), *file.steps.end())).collect();
        let unseen = self.last_step_that_may_write(cx);
        self.note(history, cx, |file| {
            let step = file.ancestors().find_map(|path| seen.get(path).copied()).max(unseen);
            Moment { step: step.unwrap_or(usize::MAX), ..call }
        });
    }

    fn note(&self, history: &mut History, cx: &EventContext, moment_of: impl Fn(&Path) -> Moment) {
        let Some((root, now)) = &self.now else { return };
        history.tree_mut(root).latest = Some(now.clone());
        let roots = cx.world.roots();
        for watch in &self.watches.all {
            let Activity::Write(paths) = &watch.activity else { continue };
            for file in self.files.iter().filter(|file| paths.contains(file, false, roots)) {
                let marks = history.marks.entry(watch.key).or_default();
                marks.note_write(moment_of(file), roots.display(file));
            }
        }
    }

    fn last_step_that_may_write(&self, cx: &EventContext) -> Option<usize> {
        let script = cx.script()?;
        let commands = &script.analysis.commands;
        // A run of the tests says nothing about files that changed under it.
        let watches = self.watches.all.iter().filter(|watch| watch.needs_result);
        let runs = watches.flat_map(|watch| watch.activity.sightings(cx));
        let tests = runs.filter_map(|run| Some(&commands[run.command?]));
        let tests = Vec::from_iter(tests.filter(|command| !is_rewriting(command)));
        let writer = commands.iter().rfind(|command| {
            let index = command.index();
            let is_test =
                tests.iter().any(|test| (test.index()..=test.last_inner()).contains(&index));
            command.is_run()
                && command.last_inner() == index
                && !is_transparent(command)
                && !is_test
        });
        Some(writer?.index() + 1)
    }
}

fn is_transparent(command: &Command) -> bool {
    TRANSPARENT.split_whitespace().any(|program| program == command.program())
        || GIT_READERS.iter().any(|subcommand| git_call(command, subcommand).is_some())
}

fn is_rewriting(command: &Command) -> bool {
    let mut words = command.words().iter().map(|word| word.text());
    words.any(|word| !word.contains('/') && REWRITING.iter().any(|part| word.contains(part)))
        || REWRITING.iter().any(|part| command.program().contains(part))
}
