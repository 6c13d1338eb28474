//! Expands a glob as the shell will, since the names that it finds could be anything.

use std::path::Path;

use style_shell::read_only::Argument;
use style_shell::{PlainCommand, Word};

use super::{Checked, NotReadOnly, directory_at};
use crate::{Disk, EventContext, FileKind, Pattern};

const MAX_ENTRIES: usize = 10_000;
const MAX_MATCHES: usize = 2000;

/// With no match, the shell passes the glob itself.
pub(super) fn expand(glob: &str, directory: &Path, disk: &dyn Disk) -> Checked<Vec<Argument>> {
    // Classes, and zsh's `**/`, mean more than a plain matcher knows.
    if glob.contains("**") || glob.contains("[:") || glob.contains(['{', '\\']) {
        return Err(NotReadOnly::Unknown(glob.into()));
    }
    let mut paths = vec![String::new()];
    for step in glob.split_inclusive('/') {
        let mut longer = Vec::new();
        for path in &paths {
            let names = names_matching(step.trim_end_matches('/'), &directory.join(path), disk)?;
            let slash = if step.ends_with('/') { "/" } else { "" };
            longer.extend(names.iter().map(|name| format!("{path}{name}{slash}")));
            if longer.len() > MAX_MATCHES {
                return Err(NotReadOnly::TooManyFiles);
            }
        }
        paths = longer;
    }
    paths.retain(|path| disk.find(&directory.join(path)) != FileKind::Nothing);
    if paths.is_empty() {
        return Ok(vec![Argument::Text(glob.into())]);
    }
    Ok(paths.into_iter().map(Argument::Matched).collect())
}

fn names_matching(step: &str, directory: &Path, disk: &dyn Disk) -> Checked<Vec<String>> {
    if !step.contains(['*', '?', '[']) {
        return Ok(vec![step.into()]);
    }
    // In a shell, `?` and `[…]` stand for a character, and a range depends on the locale.
    let wide = match (step.find('['), step.rfind(']')) {
        (Some(open), Some(close)) if open < close => {
            format!("{}*{}", &step[..open], &step[close + 1..])
        }
        _ => step.into(),
    };
    let pattern = Pattern::glob(&wide.replace('?', "*"), false)
        .map_err(|_| NotReadOnly::Unknown(step.into()))?;
    let entries = disk.list(directory, MAX_ENTRIES);
    if entries.len() == MAX_ENTRIES {
        return Err(NotReadOnly::TooManyFiles);
    }
    // Older shells also find `..` with `.*`.
    let names = entries.into_iter().map(|(name, _)| name).chain(["..".into()]);
    Ok(names
        .filter(|name| {
            (step.starts_with('.') || !name.starts_with('.')) && pattern.is_match(name) != Ok(false)
        })
        .collect())
}

/// A file may be called `--force`.
pub(crate) fn may_expand_to_an_option(
    word: &Word,
    command: &PlainCommand,
    cx: &EventContext,
) -> bool {
    if !word.is_glob() || !word.text().starts_with(['*', '?', '[', '-']) {
        return false;
    }
    command.routes.iter().any(|route| {
        let Some(directory) = directory_at(route, Path::new(cx.cwd_or_root()), cx.world) else {
            return true;
        };
        let entries = cx.world.disk().list(&directory, MAX_ENTRIES);
        entries.len() == MAX_ENTRIES || entries.iter().any(|(name, _)| name.starts_with('-'))
    })
}
