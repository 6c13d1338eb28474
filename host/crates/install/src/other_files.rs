//! Our edits to files that are not JSON: instructions, a TOML setting, and git's exclude list.

use std::io;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use style_engine::harness::ReplacementSlot;
use style_package::plan::Standing;
use style_store::UndoRecord;
use style_sys::disk;
use style_sys::git::Checkout;

use super::edit::{Edits, refusal};

const HEADING: &str =
    "<!-- style: generated from rule packages by `style sync`; edits here are lost -->";

const SECTION: &str = "\n<!-- style: ";

/// A Markdown file that is ours alone, and gone when it has nothing to say. The sections of the
/// rules that `keeps` names stay as they are.
pub(crate) fn instructions(
    edits: &mut Edits,
    path: &Path,
    rules: &[Standing],
    keeps: &dyn Fn(&str) -> bool,
) -> Result<()> {
    edits.change(path, false, |before, _| {
        // Git may have checked a committed copy out with CRLF.
        let old = before.unwrap_or_default().replace("\r\n", "\n");
        let kept = old.split(SECTION).skip(1).filter(|section| keeps(section)).map(String::from);
        let own = rules.iter().map(|rule| format!("{} -->\n{}\n", rule.name, rule.text));
        let sections: String =
            kept.chain(own).map(|section| format!("{SECTION}{section}")).collect();
        let text = format!("{HEADING}\n{sections}");
        let is_foreign = !old.is_empty() && !old.contains(SECTION.trim_start());
        match (is_foreign, sections.is_empty()) {
            (_, true) if is_foreign || old.is_empty() => Ok(before.map(String::from)),
            (true, _) => Err(refusal(path, "style did not write it").help("move it aside").into()),
            (false, true) => Ok(None),
            (false, false) => match before {
                Some(before) if old == text => Ok(Some(before.into())),
                _ => Ok(Some(text.replace('\n', line_end(before.unwrap_or_default())))),
            },
        }
    })
}

/// Points the harness at our replacement, in a first line of its own: a top-level key must come
/// before any table. The name is relative, so that a clone or a moved project still finds the file.
pub(crate) fn replacement_setting(
    edits: &mut Edits,
    slot: &ReplacementSlot,
    is_wanted: bool,
) -> Result<()> {
    let name = slot.path.file_name().unwrap_or_default().to_string_lossy();
    let is_ours = |line: &&str| {
        line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with(&slot.key)
            && line.contains(&*name)
    };
    let current = disk::open_regular(&slot.config).and_then(io::read_to_string).unwrap_or_default();
    // However a formatter has left it: a key that names a missing file stops the harness.
    let existing =
        current.lines().find(is_ours).map(|line| line.trim_start_matches('\u{feff}').to_owned());
    if !is_wanted && existing.is_none() {
        return Ok(());
    }
    edits.change(&slot.config, true, |before, footprint| {
        let line = existing.clone().unwrap_or_else(|| {
            format!("{} = {} # style\n", slot.key, toml_edit::Value::from(&*name))
        });
        if !is_wanted {
            footprint.inserted = existing;
        }
        keep_line(before, footprint, is_wanted.then_some(&line), |text| {
            let document: toml_edit::DocumentMut = text
                .parse()
                .map_err(|error: toml_edit::TomlError| refusal(&slot.config, error.message()))?;
            if document.contains_key(&slot.key) {
                return Err(
                    refusal(&slot.config, &format!("it already sets `{}`", slot.key)).into()
                );
            }
            let start = text.len() - text.trim_start_matches('\u{feff}').len();
            Ok((start, line.clone()))
        })
    })
}

/// Keeps a file out of git without touching anything that is committed.
pub(crate) fn git_exclude(edits: &mut Edits, path: &Path, is_wanted: bool) -> Result<()> {
    let Some(checkout) = Checkout::around(path) else {
        return Ok(());
    };
    let exclude = checkout.common_dir().join("info/exclude");
    let inside = path.strip_prefix(&checkout.top)?.to_string_lossy();
    let escaped =
        inside.chars().flat_map(|c| "\\*?[".contains(c).then_some('\\').into_iter().chain([c]));
    let line = format!("/{}\n", escaped.collect::<String>());
    edits.change(&exclude, true, |before, footprint| {
        keep_line(before, footprint, is_wanted.then_some(&line), |text| {
            let unfinished = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            Ok((text.len(), format!("{unfinished}{line}")))
        })
    })
}

/// Makes sure that the file has `line`, or takes out the one that we put in. `place` says where
/// to insert what.
fn keep_line(
    before: Option<&str>,
    footprint: &mut UndoRecord,
    line: Option<&String>,
    place: impl FnOnce(&str) -> Result<(usize, String)>,
) -> Result<Option<String>> {
    let mut text = before.unwrap_or_default().to_owned();
    if let Some(line) = line {
        if find_line(&text, line).is_none() {
            let (offset, insertion) = place(&text)?;
            let insertion = insertion.replace('\n', line_end(&text));
            text.insert_str(offset, &insertion);
            *footprint = UndoRecord {
                created: before.is_none(),
                inserted: Some(insertion),
                ..UndoRecord::default()
            };
        }
        return Ok(Some(text));
    }
    let UndoRecord { created, inserted, .. } = std::mem::take(footprint);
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
    Ok(Some(text).filter(|text| before.is_some() && !(created && text.is_empty())))
}

/// That of the text's first line.
fn line_end(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Where the text has this whole line, its line end included.
fn find_line(text: &str, line: &str) -> Option<Range<usize>> {
    let mut end = text.len() - text.trim_start_matches('\u{feff}').len();
    text[end..].split_inclusive('\n').find_map(|own| {
        end += own.len();
        (own.trim() == line.trim()).then_some(end - own.len()..end)
    })
}
