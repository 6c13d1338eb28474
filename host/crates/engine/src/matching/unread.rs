//! Whether the part of a call that was not read could have met a rule.

use std::path::Path;

use crate::evaluator::Evaluator;
use crate::{Access, Entry, EventContext, IncompleteCall, PathSet, Target, When, normalize_path};

/// Whether a rule that did not match has to count as one that could not be evaluated. Even with
/// `fail: open`, the user is told of a limit.
pub(super) fn counts_as_failure(entry: &Entry, cx: &EventContext, reason: &IncompleteCall) -> bool {
    let has_consequences = entry.fails_closed() || entry.fails_asking() || reason.is_limit;
    has_consequences && could_apply(entry, cx, reason)
}

fn could_apply(entry: &Entry, cx: &EventContext, reason: &IncompleteCall) -> bool {
    let evaluator = Evaluator::new(cx, entry, None);
    if !(evaluator.facts().is_possible() && evaluator.conditions_could_hold()) {
        return false;
    }
    let Target::File { paths, access } = &entry.rule.target else {
        return true;
    };
    if entry.fails_closed() {
        return true;
    }
    if reason.hides_only_writes {
        return access.iter().any(|access| access.is_write());
    }
    reason.is_limit || may_hide_files(cx, paths, access)
}

/// For a script with a syntax error: whether it names such a file, or would touch one if its
/// quotes were not where we take them to be.
fn may_hide_files(cx: &EventContext, paths: &PathSet, access: &[Access]) -> bool {
    let Some(script) = cx.script() else {
        return true;
    };
    let mut words = script.text().split(|c: char| c.is_whitespace() || "'\"`()<>|&;=".contains(c));
    // A set that holds any odd word, as `*` does, learns nothing from the script's.
    if !names_one_of("\u{1}", paths, cx) && words.any(|word| names_one_of(word, paths, cx)) {
        return true;
    }
    let touched = cx.touched_if_unquoted(&script);
    let selected = touched.select(paths, access, &When::default(), cx.world);
    !selected.is_empty()
        || selected.hit_a_limit()
        || (touched.has_patch && access.iter().any(|access| access.is_write()))
}

fn names_one_of(word: &str, paths: &PathSet, cx: &EventContext) -> bool {
    paths.contains(&normalize_path(Path::new(cx.cwd_or_root()), word), false, cx.world.roots())
}
