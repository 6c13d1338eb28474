//! What `turn.files` and `turn.commands` may hold beyond what is on record.

use std::path::Path;

use super::Evaluator;
use crate::session::{TextSet, Turn};
use crate::{Field, PathSet, Roots, Test, normalize_path};

impl Evaluator<'_, '_> {
    /// A guard, or a rule on a stop, takes what is not known in the way that makes it apply: a file
    /// may have changed, and tests have not run.
    pub(super) fn takes_gaps_as_a_match(&self) -> bool {
        (self.entry.rule.action.is_guard() || self.entry.kind.is_stop()) && !self.is_negated.get()
    }

    /// For a test that nothing on record has passed.
    pub(super) fn assumes_a_match_in_turn(&self, field: &Field, test: &Test) -> bool {
        if !self.takes_gaps_as_a_match() {
            return false;
        }
        let Ok(turn) = self.cx.turn() else {
            return true;
        };
        if *field == Field::TurnCommands {
            return turn.commands.has_gaps()
                || turn.unfinished().any(|call| self.may_pass(field, test, &call.commands));
        }
        turn.files.has_gaps()
            || turn.unfinished().any(|call| self.may_pass(field, test, &call.files))
            || self.may_pass_in_unlisted_folder(test, turn)
    }

    fn may_pass(&self, field: &Field, test: &Test, texts: &TextSet) -> bool {
        texts.has_gaps()
            || texts.iter().any(|text| self.passes_in_some_case(field, test, text) != Ok(false))
    }

    fn may_pass_in_unlisted_folder(&self, test: &Test, turn: &Turn) -> bool {
        let mut sets = turn.unfinished().map(|call| &call.folders).chain([&turn.folders]);
        sets.any(|folders| {
            folders.has_gaps() || folders.iter().any(|folder| self.may_pass_below(test, folder))
        })
    }

    fn may_pass_below(&self, test: &Test, folder: &str) -> bool {
        match test {
            Test::Glob(paths) => may_include_below(paths, folder, self.cx.world.roots()),
            Test::Equals(text) | Test::StartsWith(text) => {
                folder == "." || text.starts_with(folder) || folder.starts_with(text)
            }
            Test::Contains(_)
            | Test::NotContains(_)
            | Test::EndsWith(_)
            | Test::Regex(_)
            | Test::SecretRegex(_)
            | Test::ShellRegex(_)
            | Test::Ast(_)
            | Test::Greater(_)
            | Test::Less(_) => true,
        }
    }
}

fn may_include_below(paths: &PathSet, folder: &str, roots: &Roots) -> bool {
    let Some(root) = roots.project.first() else {
        return true;
    };
    let folder = normalize_path(root, folder);
    let bases = paths.bases(&folder, roots);
    let may_reach = bases.is_empty() || bases.iter().any(|base| overlap(&base.path, &folder));
    may_reach && !paths.excludes_all_in(&folder, roots)
}

fn overlap(left: &Path, right: &Path) -> bool {
    left.starts_with(right) || right.starts_with(left)
}
