//! What `turn.files` and `turn.commands` may hold beyond what is on record.

use std::path::Path;

use super::Evaluator;
use crate::{Field, Test, normalize_path};

impl Evaluator<'_, '_> {
    /// For a test that nothing on record has passed. A guard, or a rule on a stop, takes what is
    /// not known in the way that makes it apply: a file may have changed, and tests have not run.
    pub(super) fn assumes_a_match_in_turn(&self, field: &Field, test: &Test) -> bool {
        let is_wary = self.entry.rule.action.is_guard() || self.entry.kind.is_stop();
        if !is_wary || self.is_negated.get() {
            return false;
        }
        let Ok(turn) = self.cx.turn() else {
            return true;
        };
        let may_pass = |item: &str| self.passes_in_some_case(field, test, item) != Ok(false);
        if *field == Field::TurnCommands {
            let mut unfinished = turn.unfinished().map(|call| &call.commands);
            return turn.commands.has_gaps()
                || unfinished.any(|commands| commands.has_gaps() || commands.iter().any(may_pass));
        }
        let mut unfinished = turn.unfinished().map(|call| &call.files);
        let mut folders = turn.unfinished().map(|call| &call.folders).chain([&turn.folders]);
        turn.files.has_gaps()
            || unfinished.any(|files| files.has_gaps() || files.iter().any(may_pass))
            || folders.any(|folders| {
                folders.has_gaps() || folders.iter().any(|one| self.may_pass_below(test, one))
            })
    }

    fn may_pass_below(&self, test: &Test, folder: &str) -> bool {
        let roots = self.cx.world.roots();
        let overlaps = |one: &Path, other: &Path| one.starts_with(other) || other.starts_with(one);
        match (test, roots.project.first()) {
            (Test::Glob(paths), Some(root)) => {
                let folder = normalize_path(root, folder);
                let homes = paths.homes(&folder, roots);
                (homes.is_empty() || homes.iter().any(|home| overlaps(&home.path, &folder)))
                    && !paths.excludes_all_in(&folder, roots)
            }
            (Test::Equals(text) | Test::StartsWith(text), _) => {
                folder == "." || text.starts_with(folder) || folder.starts_with(text)
            }
            _ => true,
        }
    }
}
