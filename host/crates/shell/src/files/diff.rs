//! The commands that apply a unified diff.

use super::effect::{FileEffect, Input, edit};
use crate::options::Invocation;
use crate::patch::Unified;
use crate::word::Word;

pub(super) fn patch(call: &Invocation) -> Vec<FileEffect> {
    if call.has_flag("--dry-run|-o|--output") {
        return Vec::new();
    }
    let effect = match call.operands().get(..1) {
        Some(original) => edit(original, None),
        None => {
            let from = Input::file_or_stdin(call.value("-i|--input"));
            FileEffect::Diff(from, format(call, None))
        }
    };
    call.values("-d|--directory").cloned().map(FileEffect::Enter).chain([effect]).collect()
}

/// `files` are the operands after the subcommand.
pub(super) fn git_apply(call: &Invocation, files: &[Word]) -> Vec<FileEffect> {
    if call.has_flag("--check|--stat|--numstat|--summary") && !call.has_flag("--apply") {
        return Vec::new();
    }
    let format = format(call, Some(1));
    if files.is_empty() {
        return vec![FileEffect::Diff(Input::Stdin, format)];
    }
    files.iter().map(|file| FileEffect::Diff(Input::File(file.clone()), format)).collect()
}

fn format(call: &Invocation, usual_strip: Option<usize>) -> Unified {
    let strip = call.value("-p|--strip").and_then(|count| count.text().parse().ok());
    Unified { strip: strip.or(usual_strip), is_reversed: call.has_flag("-R|--reverse") }
}
