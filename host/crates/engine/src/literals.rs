//! Required literals: a set of texts of which whatever matches must contain one. Searching for them
//! is far cheaper than matching, and rules most candidates out.

use crate::Condition;

/// A set of literals is as selective as its shortest.
pub fn selectivity(literals: &[String]) -> usize {
    literals.iter().map(String::len).min().unwrap_or(0)
}

/// For conditions that must all hold. `of_leaf` gives the literals of a condition that is no `all`
/// or `any`, or `None` if it requires none of the text in question.
pub fn required_by_all(
    conditions: &[Condition],
    of_leaf: fn(&Condition) -> Option<Vec<String>>,
) -> Option<Vec<String>> {
    most_selective(conditions.iter().map(|condition| required_by(condition, of_leaf)))
}

fn required_by(
    condition: &Condition,
    of_leaf: fn(&Condition) -> Option<Vec<String>>,
) -> Option<Vec<String>> {
    match condition {
        Condition::All(parts) => required_by_all(parts, of_leaf),
        Condition::Any(parts) => union(parts.iter().map(|part| required_by(part, of_leaf))),
        leaf => of_leaf(leaf),
    }
}

/// For parts that must all match: any one's literals will do.
pub(crate) fn most_selective(
    sets: impl IntoIterator<Item = Option<Vec<String>>>,
) -> Option<Vec<String>> {
    sets.into_iter().flatten().max_by_key(|set| selectivity(set))
}

/// For alternatives: each must have literals of its own.
pub(crate) fn union(sets: impl IntoIterator<Item = Option<Vec<String>>>) -> Option<Vec<String>> {
    let mut all = Vec::new();
    for set in sets {
        all.extend(set?);
    }
    Some(all)
}
