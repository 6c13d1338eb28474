//! Literals that rule most files out for a rule before any pattern is tried.

use crate::literals::rarity;
use crate::{Condition, Field, PathSet, Test};

/// Texts of which some name in a matching path must contain one.
pub(super) fn needles_of_paths(paths: &PathSet) -> Option<Vec<String>> {
    let included = paths.patterns().filter(|(_, is_negated)| !is_negated);
    let sets: Vec<_> =
        included.map(|(pattern, _)| pattern.required_literals()).collect::<Option<_>>()?;
    within_names(&sets.concat())
}

pub(super) fn needles_of_all(conditions: &[Condition]) -> Option<Vec<String>> {
    conditions.iter().filter_map(needles_of).max_by_key(|set| rarity(set))
}

fn needles_of(condition: &Condition) -> Option<Vec<String>> {
    match condition {
        Condition::Field(Field::FilePath, Test::Glob(paths)) => needles_of_paths(paths),
        Condition::Field(Field::FilePath, Test::ShellRegex(_)) => None,
        Condition::Field(Field::FilePath, test) => within_names(&test.required_literals()?),
        Condition::All(parts) => needles_of_all(parts),
        Condition::Any(parts) => {
            Some(parts.iter().map(needles_of).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// Of each needle, the longest part that has no slash.
fn within_names(literals: &[String]) -> Option<Vec<String>> {
    let parts =
        literals.iter().filter_map(|needle| needle.split('/').max_by_key(|part| part.len()));
    Some(Vec::from_iter(parts.map(String::from))).filter(|parts| rarity(parts) > 0)
}
