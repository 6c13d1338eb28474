//! Required literals: a set of texts of which whatever matches must contain one. Searching for them
//! is far cheaper than matching, and rules most candidates out.

/// A set of literals is as selective as its shortest.
pub fn selectivity(literals: &[String]) -> usize {
    literals.iter().map(String::len).min().unwrap_or(0)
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
