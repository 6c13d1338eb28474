//! The edits to the user's files, in a few lines or byte for byte.

use std::collections::BTreeSet;
use std::path::Path;

use style_install::{FileEdit, WiredCommand, Workspace, wired_commands};
use style_text::{counted, list};

use super::diff;
use crate::cli::console::Console;
use crate::cli::table::{BOLD, CAUTION, PLAIN, paint, wrapped};

/// Those that must be read, or with `all` every one.
pub(super) fn show_diffs(edits: &[FileEdit], all: bool, console: &Console) {
    if !all && edits.iter().any(|edit| edit.must_be_shown) {
        let why = "These edits are shown in full, as they make a harness run or trust something:";
        console.preview(wrapped(CAUTION.bold(), "", why));
    }
    let mut shown: Vec<&FileEdit> = Vec::new();
    for edit in edits.iter().filter(|edit| all || edit.must_be_shown) {
        let twin =
            shown.iter().find(|other| (&other.before, &other.after) == (&edit.before, &edit.after));
        if let Some(twin) = twin.filter(|_| !all) {
            let line = format!("{} gets the same as {}", edit.path.display(), twin.path.display());
            console.preview(paint(BOLD, line));
            continue;
        }
        diff::show_users_file(&edit.path, edit.before.as_deref(), edit.after.as_deref(), console);
        shown.push(edit);
    }
}

pub(super) fn summarise(edits: &[FileEdit], workspace: &Workspace, console: &Console) {
    for (verb, exists) in
        [("Creates", (false, true)), ("Edits", (true, true)), ("Deletes", (true, false))]
    {
        let such =
            edits.iter().filter(|edit| (edit.before.is_some(), edit.after.is_some()) == exists);
        let names = list(such.map(|edit| short_name(&edit.path, workspace)));
        if !names.is_empty() {
            console.preview(wrapped(PLAIN, "", &format!("{verb}: {names}")));
        }
    }
    let (mut added, mut removed) = (Vec::new(), 0);
    for edit in edits {
        let [before, after] = [&edit.before, &edit.after]
            .map(|text| wired_commands(text.as_deref().unwrap_or_default()));
        removed += before.iter().filter(|wired| !after.contains(wired)).count();
        added.extend(after.into_iter().filter(|wired| !before.contains(wired)));
    }
    if !edits.is_empty() {
        let line =
            format!("{}--diff shows every edit.", describe_hooks(&added, removed, workspace));
        console.preview(wrapped(PLAIN, "", &line));
    }
}

fn describe_hooks(added: &[WiredCommand], removed: usize, workspace: &Workspace) -> String {
    let mut text = String::new();
    if removed > added.len() {
        text += &format!("Takes out {}. ", counted(removed - added.len(), "hook"));
    }
    if !added.is_empty() {
        let programs = added.iter().map(|wired| short_name(Path::new(&wired.program), workspace));
        let commands =
            list(BTreeSet::from_iter(programs).iter().map(|name| format!("`{name} hook`")));
        text += &format!("Each hook event runs {commands}. ");
    }
    text
}

/// From the project's root, or from `~`.
pub(super) fn short_name(path: &Path, workspace: &Workspace) -> String {
    if let Some(inside) = workspace.root().and_then(|root| path.strip_prefix(root).ok()) {
        return inside.display().to_string();
    }
    match path.strip_prefix(&workspace.home.user_home) {
        Ok(inside) if workspace.home.user_home.parent().is_some() => {
            format!("~/{}", inside.display())
        }
        _ => path.display().to_string(),
    }
}
