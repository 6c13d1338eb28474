//! The `changed` condition.

use std::collections::BTreeSet;
use std::path::PathBuf;

use style_shell::Command;
use style_text::{excerpt, list};

use super::{Evaluator, MatchResult, NO_SESSION};
use crate::git::{GitQuery, Snapshot, Staging, WorkTree, git_call, writes_before};
use crate::{Changed, Condition, Period, WorldError};

const MAX_EXPLAINED_FILES: usize = 5;

impl Evaluator<'_, '_> {
    pub(super) fn changed(&self, changed: &Changed) -> MatchResult {
        if !self.cx.world.is_in_session() {
            return MatchResult::Missing(NO_SESSION.into());
        }
        let files = match self.changed_files(changed) {
            Ok(files) => files,
            Err(error) => return MatchResult::error(error),
        };
        self.note_history(|| {
            let named = list(files.iter().take(MAX_EXPLAINED_FILES).map(|file| excerpt(file)));
            format!("{changed}: {}", if files.is_empty() { "no file" } else { &named })
        });
        let holds =
            !files.is_empty() || (self.takes_gaps_as_a_match() && self.has_gaps(changed.period));
        self.true_if(holds, || format!("{changed}: no file"))
    }

    /// For `{{changed.files}}`: the matches of each `changed` that is not under `not`, one a line.
    pub(crate) fn all_changed_files(&self) -> String {
        let mut files = BTreeSet::new();
        let mut pending = Vec::from_iter(&self.entry.rule.when.conditions);
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::Changed(changed) => {
                    files.extend(self.changed_files(changed).unwrap_or_default())
                }
                Condition::All(parts) | Condition::Any(parts) => pending.extend(parts),
                _ => {}
            }
        }
        Vec::from_iter(files).join("\n")
    }

    fn changed_files(&self, changed: &Changed) -> Result<Vec<String>, WorldError> {
        self.at_deciding_place(|place| self.changed_at(place, changed), |files| !files.is_empty())
    }

    fn changed_at(&self, place: usize, changed: &Changed) -> Result<Vec<String>, WorldError> {
        let (cx, roots) = (self.cx, self.cx.world.roots());
        let script = cx.script();
        let commands = script.as_ref().map_or(&[][..], |script| &script.analysis.commands);
        let tree = self.tree_for(changed.period, commands, place);
        let mut files = match (&tree, changed.period) {
            (Some(tree), Period::Commit) => self.committed(tree, commands, place)?,
            (Some(tree), Period::Branch) => tree.files(GitQuery::ChangedOnBranch)?,
            (Some(tree), period) => self.changed_since_start(tree, period)?,
            (None, Period::Turn) => {
                cx.history()?.written_in_turn.iter().map(PathBuf::from).collect()
            }
            (None, _) => cx.history()?.written.iter().map(PathBuf::from).collect(),
        };
        if script.is_some() && (tree.is_none() || changed.period != Period::Commit) {
            let writes = writes_before(place + 1, tree.as_ref(), cx)?;
            files.extend(writes.into_iter().map(|write| write.path));
        }
        let matching = files.iter().filter(|file| changed.paths.contains(file, false, roots));
        Ok(Vec::from_iter(BTreeSet::from_iter(matching.map(|file| roots.display(file)))))
    }

    /// A commit or a branch is that of the repository in which the command runs.
    fn tree_for(&self, period: Period, commands: &[Command], place: usize) -> Option<WorkTree<'_>> {
        let own = commands.get(place).filter(|command| matches!(command.program(), "git" | "gh"));
        let command = match period {
            Period::Turn | Period::Session => None,
            Period::Commit => own.or(commands.iter().find(|command| is_commit(command))),
            Period::Branch => own,
        };
        match (command.and_then(Command::directory), self.cx.script()) {
            (Some(directory), Some(script)) => {
                WorkTree::around(&self.cx.paths_in(&script).resolve(&directory), self.cx.world)
            }
            _ => WorkTree::of_project(self.cx.world),
        }
    }

    fn committed(
        &self,
        tree: &WorkTree,
        commands: &[Command],
        place: usize,
    ) -> Result<Vec<PathBuf>, WorldError> {
        if !commands.iter().any(is_commit) {
            return tree.files(GitQuery::Staged);
        }
        if self.cx.event.kind.is_after_call() {
            return tree.files(GitQuery::LastCommit);
        }
        let mut commits = Staging::in_tree(tree, self.cx)?.commits;
        if commits.iter().any(|(command, _)| *command == place) {
            commits.retain(|(command, _)| *command == place);
        }
        Ok(commits.into_iter().flat_map(|(_, files)| files).collect())
    }

    /// With no snapshot of the start, all uncommitted work may be new.
    fn changed_since_start(
        &self,
        tree: &WorkTree,
        period: Period,
    ) -> Result<Vec<PathBuf>, WorldError> {
        let known = self.cx.history()?.tree(&tree.top);
        let start = known.and_then(|known| match period {
            Period::Turn => known.turn.as_ref(),
            _ => known.session.as_ref(),
        });
        let (wanted, world) = (&self.cx.watched_paths().changed, self.cx.world);
        match start {
            Some(start) => start.changes(&tree.top, wanted, world),
            None => Snapshot::of_commit(&tree.top, world)?.changes(&tree.top, wanted, world),
        }
    }

    /// Whether the record that stands in for git is incomplete.
    fn has_gaps(&self, period: Period) -> bool {
        if WorkTree::of_project(self.cx.world).is_some() {
            return false;
        }
        self.cx.history().is_ok_and(|history| {
            let written =
                if period == Period::Turn { &history.written_in_turn } else { &history.written };
            written.has_gaps() || history.may_lack_anything()
        })
    }
}

fn is_commit(command: &Command) -> bool {
    git_call(command, "commit").is_some()
}
