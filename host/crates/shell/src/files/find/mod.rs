//! The files that `find` deletes, or gives to a command.

mod expression;

use std::sync::Arc;

pub use expression::{FindFilter, FindTest};

use super::effect::{FileEffect, delete, each, read};
use super::{Access, SedScript};
use crate::limits::MAX_VALUES;
use crate::options::{GivenOption, Invocation};
use crate::word::Word;

/// With one of these, a starting point says little about which files go.
const SELECTIVE: &str = "-path|-ipath|-wholename|-regex|-iregex|-lname|-xtype|-empty|-prune";

const ACTIONS: &str = "-exec|-execdir|-ok|-okdir";
const FOUND: &str = "{}";

/// What a command would do to the files that it names.
type EffectsOf = fn(&[Word]) -> Vec<FileEffect>;

pub(super) fn file_effects(words: &[Word], effects_of: EffectsOf) -> Vec<FileEffect> {
    let call = Invocation::parse(words);
    if call.has_flag("--help|--version") {
        return Vec::new();
    }
    let mut effects = if call.has_flag("-delete") { deletions(words) } else { Vec::new() };
    for action in call.given(ACTIONS).take(MAX_VALUES) {
        let selecting = selecting_for(action, words);
        let command = &words[action.words.start + 1..action.words.end];
        effects.extend(on_found_files(&selecting, command, effects_of));
    }
    effects
}

/// For `find .. | xargs COMMAND`.
pub(crate) fn effects_of_pipe(
    find: &[Word],
    xargs: &[Word],
    effects_of: EffectsOf,
) -> Vec<FileEffect> {
    let call = Invocation::parse(xargs);
    let found = Word::literal(FOUND);
    let command = match call.value("-I|-J|--replace").filter(|mark| !mark.text().is_empty()) {
        Some(mark) => {
            call.operands().iter().map(|word| word.replace(mark.text(), &found)).collect()
        }
        None => [call.operands(), &[found]].concat(),
    };
    on_found_files(&selecting_printed(find), &command, effects_of)
}

/// Paths that stand for what `find` prints or hands on, as far as its words show it with no walk.
pub(crate) fn found_names(words: &[Word]) -> Vec<Word> {
    named_paths(&match Invocation::parse(words).given(ACTIONS).next() {
        Some(action) => selecting_for(action, words),
        None => selecting_printed(words),
    })
}

/// The same command with `-delete` in place of this action.
fn selecting_for(action: &GivenOption, words: &[Word]) -> Vec<Word> {
    let after = words.get(action.words.end + 1..).unwrap_or(&[]);
    [&words[..action.words.start], &[Word::literal("-delete")], after].concat()
}

/// The same command with `-delete` in place of the action that prints.
fn selecting_printed(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    if let Some(print) = words.iter_mut().find(|word| matches!(word.text(), "-print" | "-print0")) {
        *print = Word::literal("-delete");
        return words;
    }
    let expression = words.iter().position(starts_expression).unwrap_or(words.len());
    words.insert(expression, Word::literal("("));
    words.extend([")", "-delete"].map(Word::literal));
    words
}

fn starts_expression(word: &Word) -> bool {
    word.text().starts_with(['(', '!']) || (word.text().starts_with('-') && word.text().len() > 2)
}

/// `selecting` is a `find` command that would delete just the files which `command` is given.
fn on_found_files(selecting: &[Word], command: &[Word], effects_of: EffectsOf) -> Vec<FileEffect> {
    let command = match command {
        [wrapper, rest @ ..] if matches!(wrapper.text(), "sudo" | "command") => rest,
        all => all,
    };
    // A `find` inside would be followed without end.
    if command.first().is_none_or(|name| name.text().ends_with("find")) {
        return Vec::new();
    }
    let mut effects = Vec::new();
    for effect in effects_of(command) {
        let FileEffect::Each(paths, access) = effect else { continue };
        if !paths.iter().any(|path| path.text() == FOUND) {
            continue;
        }
        match access {
            Access::Read { .. } => {
                let filters = filters(selecting).into_iter();
                let whole = filters.filter(|(_, filter)| filter.test.deletes_any_file());
                effects.push(read(&Vec::from_iter(whole.map(|(start, _)| start)), true));
                effects.push(read(&named_paths(selecting), false));
            }
            Access::Delete { recursive, .. } => {
                effects.extend(deletions(selecting));
                let only_files =
                    Invocation::parse(selecting).values("-type").any(|kind| kind.text() == "f");
                if recursive && !only_files {
                    effects.push(delete(&named_paths(selecting), true));
                }
            }
            Access::Edit { script } => effects.extend(edits(selecting, script)),
            _ => effects.extend(edits(selecting, None)),
        }
    }
    effects
}

fn starting_points(call: &Invocation) -> Vec<Word> {
    let operands = call.operands().iter();
    let mut starts = Vec::from_iter(operands.filter(|word| !is_operator(word)).cloned());
    if starts.is_empty() {
        starts.push(Word::literal("."));
    }
    starts
}

fn is_operator(word: &Word) -> bool {
    matches!(word.text(), "(" | ")" | "!" | ",")
}

fn filters(words: &[Word]) -> Vec<(Word, FindFilter)> {
    let starts = starting_points(&Invocation::parse(words));
    let Some(filter) = FindFilter::parse("", words) else { return Vec::new() };
    let filters = starts.into_iter().map(|start| {
        let filter = FindFilter { start: start.text().into(), ..filter.clone() };
        (start, filter)
    });
    filters.collect()
}

/// Each name that the expression asks for, directly below each starting point.
fn named_paths(selecting: &[Word]) -> Vec<Word> {
    let mut paths = Vec::new();
    for (start, filter) in filters(selecting) {
        let names = filter.test.deleted_names();
        paths.extend(
            names.into_iter().take(MAX_VALUES).map(|name| path_below(&start, &Word::literal(name))),
        );
    }
    if Invocation::parse(selecting).has_flag("-empty") { Vec::new() } else { paths }
}

fn edits(selecting: &[Word], script: Option<Arc<SedScript>>) -> Vec<FileEffect> {
    let edits = filters(selecting).into_iter().map(|(start, filter)| {
        each(&[start], Access::EditFound { filter: Arc::new(filter), script: script.clone() })
    });
    edits.collect()
}

fn deletions(words: &[Word]) -> Vec<FileEffect> {
    let filters = filters(words);
    let emptied = filters.iter().filter(|(_, filter)| filter.test.deletes_any_file());
    let emptied = emptied.map(|(start, _)| Word::join([start, &Word::default()], "/")).collect();
    let mut effects = deleted_files(words, filters);
    effects.push(FileEffect::Wipe(emptied));
    effects
}

fn deleted_files(words: &[Word], filters: Vec<(Word, FindFilter)>) -> Vec<FileEffect> {
    let call = Invocation::parse(words);
    let starts = starting_points(&call);
    let found = filters.into_iter();
    let found = found.map(|(start, filter)| each(&[start], Access::DeleteFound(Arc::new(filter))));
    if call.has_flag(SELECTIVE) || call.values("-type").any(|kind| kind.text() != "f") {
        return found.collect();
    }
    let is_negated = call.has_flag("-not") || call.operands().iter().any(|word| word.text() == "!");
    let names = Vec::from_iter(call.values("-name|-iname"));
    if names.is_empty()
        || (is_negated && names.len() == 1)
        || starts.len() * names.len() > MAX_VALUES
    {
        return vec![delete(&starts, true)];
    }
    // As with `rm`, a name counts whether or not the disk has it.
    let paths = starts.iter().flat_map(|start| names.iter().map(|name| path_below(start, name)));
    [delete(&Vec::from_iter(paths), false)].into_iter().chain(found).collect()
}

fn path_below(start: &Word, name: &Word) -> Word {
    let mut path = Word::join([start, name], "/");
    path.glob |= name.text().contains(['*', '?', '[']);
    path
}
