//! The files that `grep` and its kin read.

use super::effect::{FileEffect, read, search, without_dashes};
use crate::options::Invocation;
use crate::word::Word;

const MAX_NAMES: usize = 32;

pub(super) fn file_effects(call: &Invocation, recursive: bool) -> Vec<FileEffect> {
    if call.has_flag("--files") {
        return Vec::new();
    }
    let skipped = usize::from(!call.has_flag("-e|--regexp|-f|--file"));
    let paths = call.operands().get(skipped..).unwrap_or(&[]);
    let patterns = without_dashes(call.values("-f|--file"));
    let mut effects = vec![read(&patterns, false), search(paths, recursive)];
    let globs = call.values("-g|--glob|--iglob|--include");
    let names = globs.flat_map(|glob| names_in_glob(glob.text())).take(MAX_NAMES);
    let here = Word::literal(".");
    let folder = paths.first().unwrap_or(&here);
    let named = names.map(|name| Word::join([folder, &Word::literal(name)], "/"));
    effects.push(search(&Vec::from_iter(named), false));
    effects
}

/// The shortest names that a search's filter selects: `.env` for `**/.env*`, and `.pem` for `*.pem`.
/// They stand for the files that it asks for, with no walk to find them.
pub fn names_in_glob(glob: &str) -> Vec<String> {
    if glob.starts_with('!') {
        return Vec::new();
    }
    let mut globs = vec![glob.to_owned()];
    if let Some((start, rest)) = glob.split_once('{')
        && let Some((choices, end)) = rest.split_once('}')
    {
        globs = choices
            .split(',')
            .take(MAX_NAMES)
            .map(|choice| [start, choice, end].concat())
            .collect();
    }
    let names = globs.iter().map(|glob| glob.replace("**/", "").replace('*', ""));
    names.filter(|name| !matches!(name.as_str(), "" | ".") && !name.starts_with('/')).collect()
}
