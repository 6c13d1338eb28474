//! What a command does to files, before its paths are resolved.

use std::sync::Arc;

use super::{Access, Destination, SedScript};
use crate::options::Invocation;
use crate::patch::Unified;
use crate::word::Word;

/// One thing that a command does to some files, whose paths are still as written.
pub(crate) enum FileEffect {
    Each(Vec<Word>, Access),
    Write {
        paths: Vec<Word>,
        append: bool,
        from: Input,
    },
    Copy(Copying),
    Patch(Input),
    Diff(Input, Unified),
    /// These are removed, whatever is in them. A path that ends in `/` is only emptied.
    Wipe(Vec<Word>),
    /// A checkout is made here.
    NewCheckout(Word),
    /// The effects after this one start from another directory.
    Enter(Word),
}

/// A copy, move or link. Reading or deleting the sources is an effect of its own.
pub(crate) struct Copying {
    pub sources: Vec<Word>,
    pub to: Word,
    pub recursive: bool,
    pub destination: Destination,
    pub moves: bool,
}

/// Where written text, or a patch, comes from.
pub(crate) enum Input {
    Stdin,
    File(Word),
    Text(Word),
}

impl Input {
    pub(super) fn file_or_stdin(path: Option<&Word>) -> Self {
        match path {
            Some(path) => Self::File(path.clone()),
            None => Self::Stdin,
        }
    }

    pub(super) fn text_or_stdin(text: Option<&Word>) -> Self {
        match text {
            Some(text) => Self::Text(text.clone()),
            None => Self::Stdin,
        }
    }
}

pub(super) fn each(paths: &[Word], access: Access) -> FileEffect {
    FileEffect::Each(paths.to_vec(), access)
}

pub(super) fn read(paths: &[Word], recursive: bool) -> FileEffect {
    FileEffect::Each(without_dashes(paths), Access::Read { recursive, searches: false })
}

pub(super) fn search(paths: &[Word], recursive: bool) -> FileEffect {
    FileEffect::Each(without_dashes(paths), Access::Read { recursive, searches: true })
}

pub(super) fn delete(paths: &[Word], recursive: bool) -> FileEffect {
    each(paths, Access::Delete { recursive, moves: false })
}

/// As `rm` does it: for good, and `DIR/*` empties a folder.
pub(super) fn remove(paths: &[Word], recursive: bool) -> Vec<FileEffect> {
    let mut wiped = Vec::new();
    for path in paths {
        wiped.extend(emptied_by(path).or_else(|| recursive.then(|| path.clone())));
    }
    vec![delete(paths, recursive), FileEffect::Wipe(wiped)]
}

fn emptied_by(pattern: &Word) -> Option<Word> {
    let mut rest = pattern.text().trim_end_matches('/');
    let mut is_everything = false;
    loop {
        let (folder, name) = rest.rsplit_once('/').unwrap_or(("", rest));
        if !matches!(name, "*" | "**" | ".*" | ".[!.]*" | ".[^.]*" | ".??*") {
            break;
        }
        // `*/*` leaves the files at the top, but those are the smaller part.
        is_everything = true;
        rest = folder;
    }
    if !is_everything {
        return None;
    }
    let is_here = rest.is_empty() && !pattern.text().starts_with('/');
    Some(if is_here { Word::literal("./") } else { pattern.slice(0..rest.len() + 1) })
}

pub(super) fn edit(paths: &[Word], script: Option<SedScript>) -> FileEffect {
    let script = script.map(Arc::new);
    each(paths, Access::Edit { script })
}

/// `-` names a standard stream, not a file.
pub(super) fn without_dashes<'a>(paths: impl IntoIterator<Item = &'a Word>) -> Vec<Word> {
    let files = paths.into_iter().filter(|path| path.text() != "-");
    files.cloned().collect()
}

pub(super) fn is_recursive(call: &Invocation) -> bool {
    call.has_flag("-r|-R|--recursive|--dereference-recursive")
}
