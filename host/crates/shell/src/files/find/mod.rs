//! The files that `find -delete` removes.

mod expression;

use std::sync::Arc;

pub use expression::{FindFilter, FindTest};

use super::Access;
use super::effect::{FileEffect, delete};
use crate::limits::MAX_VALUES;
use crate::options::Invocation;
use crate::word::Word;

/// With one of these, a starting point says little about which files go.
const SELECTIVE: &str = "-path|-ipath|-wholename|-regex|-iregex|-lname|-xtype|-empty|-prune";

pub(super) fn file_effects(words: &[Word]) -> Vec<FileEffect> {
    let call = Invocation::parse(words);
    if !call.has_flag("-delete") || call.has_flag("--help|--version") {
        return Vec::new();
    }
    let (operators, mut starts): (Vec<_>, Vec<_>) =
        call.operands().iter().partition(|word| matches!(word.text(), "(" | ")" | "!" | ","));
    let here = Word::literal(".");
    if starts.is_empty() {
        starts.push(&here);
    }
    let found = starts.iter().filter_map(|start| {
        let filter = FindFilter::parse(start.text(), words)?;
        Some(FileEffect::Each(vec![Word::clone(start)], Access::DeleteFound(Arc::new(filter))))
    });
    if call.has_flag(SELECTIVE) || call.values("-type").any(|kind| kind.text() != "f") {
        return found.collect();
    }
    let is_negated =
        call.has_flag("-not") || operators.iter().any(|operator| operator.text() == "!");
    let names = Vec::from_iter(call.values("-name|-iname"));
    if names.is_empty()
        || (is_negated && names.len() == 1)
        || starts.len() * names.len() > MAX_VALUES
    {
        return vec![delete(&Vec::from_iter(starts.iter().copied().cloned()), true)];
    }
    // As with `rm`, a name counts whether or not the disk has operator.
    let paths = starts.iter().flat_map(|start| names.iter().map(|name| path_below(start, name)));
    [delete(&Vec::from_iter(paths), false)].into_iter().chain(found).collect()
}

fn path_below(start: &Word, name: &Word) -> Word {
    let mut path = Word::join([start, name], "/");
    path.glob |= name.text().contains(['*', '?', '[']);
    path
}
