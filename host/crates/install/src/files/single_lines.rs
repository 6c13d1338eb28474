//! The files in which one line is ours: a harness's TOML settings, and git's exclude list.

use std::io;
use std::ops::Range;
use std::path::Path;

use style_engine::harness::ReplacementSlot;
use style_store::UndoRecord;
use style_sys::disk;
use style_sys::git::Checkout;
use style_text::diagnostic::Diagnostic;

use super::edits::Edits;
use super::{BOM, line_end, split_bom};
use crate::error::{InstallError, edit_refused};

/// Points the harness at our replacement, in a first line of its own: a top-level key must come
/// before any table. The name is relative, so that a clone or a moved project still finds the file.
pub(crate) fn add_replacement_setting(
    edits: &mut Edits,
    slot: &ReplacementSlot,
) -> Result<(), InstallError> {
    let line = existing_setting(slot).unwrap_or_else(|| {
        format!("{} = {} # style\n", slot.key, toml_edit::Value::from(replacement_name(slot)))
    });
    let Some(mut file) = edits.open(&slot.config)? else { return Ok(()) };
    let text = file.text.as_deref().unwrap_or_default();
    let after = if find_line(text, &line).is_some() {
        text.into()
    } else {
        check_key_is_free(text, slot)?;
        let (bom, _) = split_bom(text);
        insert_line(file.text.as_deref(), bom.len(), &line, &mut file.undo)
    };
    edits.close(file, Some(after));
    Ok(())
}

pub(crate) fn remove_replacement_setting(
    edits: &mut Edits,
    slot: &ReplacementSlot,
) -> Result<(), InstallError> {
    // However a formatter has left it: a key that names a missing file stops the harness.
    let Some(line) = existing_setting(slot) else { return Ok(()) };
    let Some(mut file) = edits.open(&slot.config)? else { return Ok(()) };
    file.undo.inserted = Some(line);
    let after = remove_inserted_line(file.text.as_deref(), &mut file.undo);
    edits.close(file, after);
    Ok(())
}

fn replacement_name(slot: &ReplacementSlot) -> String {
    slot.path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The line that points the harness at our replacement now.
fn existing_setting(slot: &ReplacementSlot) -> Option<String> {
    let name = replacement_name(slot);
    let text = io::read_to_string(disk::open_regular(&slot.config).ok()?).ok()?;
    let line = text.lines().find(|line| {
        line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with(&slot.key)
            && line.contains(&name)
    })?;
    Some(line.trim_start_matches(BOM).into())
}

fn check_key_is_free(text: &str, slot: &ReplacementSlot) -> Result<(), Diagnostic> {
    match text.parse::<toml_edit::DocumentMut>() {
        Err(error) => Err(edit_refused(&slot.config, error.message())),
        Ok(document) if document.contains_key(&slot.key) => {
            Err(edit_refused(&slot.config, &format!("it already sets `{}`", slot.key)))
        }
        Ok(_) => Ok(()),
    }
}

/// Keeps a file out of git, or stops doing so, without touching anything that is committed.
pub(crate) fn set_git_exclude(
    edits: &mut Edits,
    path: &Path,
    is_excluded: bool,
) -> Result<(), InstallError> {
    let Some(checkout) = Checkout::around(path) else {
        return Ok(());
    };
    let line = exclude_line(path.strip_prefix(&checkout.top)?);
    let Some(mut file) = edits.open(&checkout.common_dir().join("info/exclude"))? else {
        return Ok(());
    };
    let after = if is_excluded {
        Some(append_line(file.text.as_deref(), &line, &mut file.undo))
    } else {
        remove_inserted_line(file.text.as_deref(), &mut file.undo)
    };
    edits.close(file, after);
    Ok(())
}

/// The pattern for just this path in a work tree.
fn exclude_line(path: &Path) -> String {
    let mut line = String::from("/");
    for character in path.to_string_lossy().chars() {
        if "\\*?[".contains(character) {
            line.push('\\');
        }
        line.push(character);
    }
    line + "\n"
}

/// Unless the text has the line already.
fn append_line(before: Option<&str>, line: &str, undo: &mut UndoRecord) -> String {
    let text = before.unwrap_or_default();
    if find_line(text, line).is_some() {
        return text.into();
    }
    let missing_line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    insert_line(before, text.len(), &format!("{missing_line_end}{line}"), undo)
}

fn insert_line(before: Option<&str>, offset: usize, line: &str, undo: &mut UndoRecord) -> String {
    let mut text = before.unwrap_or_default().to_owned();
    let insertion = line.replace('\n', line_end(&text));
    text.insert_str(offset, &insertion);
    *undo = UndoRecord {
        created: before.is_none(),
        inserted: Some(insertion),
        ..UndoRecord::default()
    };
    text
}

/// `None` is a file that does not exist.
fn remove_inserted_line(before: Option<&str>, undo: &mut UndoRecord) -> Option<String> {
    let UndoRecord { created, inserted, .. } = std::mem::take(undo);
    let mut text = before?.to_owned();
    if let Some(inserted) = inserted
        && let Some(line) = find_line(&text, &inserted)
    {
        // A line end that we supplied before ours is needed if the user has added lines since.
        let supplied =
            &inserted[..inserted.len() - inserted.trim_start_matches(['\r', '\n']).len()];
        let start = match text[..line.start].strip_suffix(supplied) {
            Some(rest) if line.end == text.len() => rest.len(),
            _ => line.start,
        };
        text.replace_range(start..line.end, "");
    }
    if created && text.is_empty() { None } else { Some(text) }
}

/// Where the text has this whole line, its line end included.
fn find_line(text: &str, line: &str) -> Option<Range<usize>> {
    let (bom, body) = split_bom(text);
    let mut start = bom.len();
    for candidate in body.split_inclusive('\n') {
        if candidate.trim() == line.trim() {
            return Some(start..start + candidate.len());
        }
        start += candidate.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_appended_line_is_removed_without_a_trace() {
        for (before, after) in [
            (None, "/ours\n"),
            (Some(""), "/ours\n"),
            (Some("a"), "a\n/ours\n"),
            (Some("a\r\nb"), "a\r\nb\r\n/ours\r\n"),
            (Some("\u{feff}/ours\n"), "\u{feff}/ours\n"),
        ] {
            let mut undo = UndoRecord::default();
            assert_eq!(append_line(before, "/ours\n", &mut undo), after);
            assert_eq!(remove_inserted_line(Some(after), &mut undo).as_deref(), before);
        }
    }

    #[test]
    fn the_users_later_line_is_not_joined_to_their_earlier_one() {
        let mut undo = UndoRecord::default();
        let text = append_line(Some("a"), "/ours\n", &mut undo) + "b\n";
        assert_eq!(remove_inserted_line(Some(&text), &mut undo).as_deref(), Some("a\nb\n"));
    }

    #[test]
    fn wildcards_in_an_excluded_path_are_escaped() {
        assert_eq!(exclude_line(Path::new("[a]*/b?")), "/\\[a]\\*/b\\?\n");
    }
}
