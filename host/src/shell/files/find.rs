//! The files that `find -delete` removes, as far as its tests can be told without the disk.

use super::routes::{Route, delete};
use crate::shell::limits::MAX_VALUES;
use crate::shell::options::Invocation;
use crate::shell::word::Word;

/// With one of these, a starting point says little about which files go.
const SELECTIVE: &str = "-path|-ipath|-wholename|-regex|-iregex|-lname|-xtype|-empty|-prune";

pub fn routes(call: &Invocation) -> Vec<Route> {
    let only_others = call.values("-type").any(|kind| kind.text() != "f");
    if !call.has_flag("-delete") || call.has_flag(SELECTIVE) || only_others {
        return Vec::new();
    }
    let is_operator = |word: &&Word| matches!(word.text(), "(" | ")" | "!" | ",");
    let (operators, mut starts): (Vec<_>, Vec<_>) = call.operands().iter().partition(is_operator);
    let here = Word::literal(".");
    if starts.is_empty() {
        starts.push(&here);
    }
    let is_negated = call.has_flag("-not") || operators.iter().any(|it| it.text() == "!");
    let names = Vec::from_iter(call.values("-name|-iname"));
    if names.is_empty()
        || (is_negated && names.len() == 1)
        || starts.len() * names.len() > MAX_VALUES
    {
        return vec![delete(&Vec::from_iter(starts.into_iter().cloned()), true)];
    }
    // Matches deeper down would take a walk of the whole tree to find.
    let named = |start: &Word, name: &Word| {
        let mut path = Word::join([start, name], "/");
        path.glob |= name.text().contains(['*', '?', '[']);
        path
    };
    let paths = starts.iter().flat_map(|start| names.iter().map(|name| named(start, name)));
    vec![delete(&Vec::from_iter(paths), false)]
}
