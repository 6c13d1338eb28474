//! The commands that apply a unified diff.

use super::routes::{Input, Route, edit};
use crate::options::Invocation;
use crate::patch::Unified;
use crate::word::Word;

pub(super) fn patch(call: &Invocation) -> Vec<Route> {
    if call.has_flag("--dry-run|-o|--output") {
        return Vec::new();
    }
    let route = match call.operands().get(..1) {
        Some(original) => edit(original, None),
        None => {
            let from = call.value("-i|--input").cloned().map_or(Input::Stdin, Input::File);
            Route::Diff(from, format(call, None))
        }
    };
    call.values("-d|--directory").cloned().map(Route::Enter).chain([route]).collect()
}

/// `files` are the operands after the subcommand.
pub(super) fn git_apply(call: &Invocation, files: &[Word]) -> Vec<Route> {
    if call.has_flag("--check|--stat|--numstat|--summary") && !call.has_flag("--apply") {
        return Vec::new();
    }
    let inputs =
        files.iter().cloned().map(Input::File).chain(files.is_empty().then_some(Input::Stdin));
    inputs.map(|from| Route::Diff(from, format(call, Some(1)))).collect()
}

fn format(call: &Invocation, usual_strip: Option<usize>) -> Unified {
    let strip = call.value("-p|--strip").and_then(|count| count.text().parse().ok());
    Unified { strip: strip.or(usual_strip), is_reversed: call.has_flag("-R|--reverse") }
}
