//! Our edits to files that are not JSON: instructions, a TOML setting, and git's exclude list.

use std::path::Path;

use anyhow::Result;

use super::edit::{Edits, refusal};
use crate::git::Checkout;
use crate::harness::ReplacementSlot;
use crate::plan::Standing;
use crate::store::Footprint;

const HEADING: &str =
    "<!-- style: generated from rule packages by `style sync`; edits here are lost -->";

/// A Markdown file that is ours alone, and gone when it has nothing to say.
pub fn instructions(edits: &mut Edits, path: &Path, rules: &[Standing]) -> Result<()> {
    edits.change(path, false, |before, _| {
        let is_foreign = before.is_some_and(|text| !text.contains("<!-- style:"));
        match (is_foreign, rules.is_empty()) {
            (true, true) => Ok(before.map(String::from)),
            (true, false) => Err(refusal(path, "style did not write it")
                .help("move it aside")
                .into()),
            (false, true) => Ok(None),
            (false, false) => {
                let sections: String = rules
                    .iter()
                    .map(|rule| format!("\n<!-- style: {} -->\n{}\n", rule.name, rule.text))
                    .collect();
                let text = format!("{HEADING}\n{sections}");
                // Git may have checked a committed copy out with CRLF.
                Ok(Some(
                    before
                        .filter(|old| old.replace("\r\n", "\n") == text)
                        .map_or(text, String::from),
                ))
            }
        }
    })
}

/// Points the harness at our replacement, in a first line of its own: a top-level key must come
/// before any table.
pub fn replacement_setting(
    edits: &mut Edits,
    slot: &ReplacementSlot,
    is_wanted: bool,
) -> Result<()> {
    if !is_wanted && !edits.footprints.contains_key(&slot.config) {
        return Ok(());
    }
    edits.change(&slot.config, true, |before, footprint| {
        let value = toml_edit::Value::from(slot.path.to_string_lossy().as_ref());
        let line = format!("{} = {value} # style\n", slot.key);
        keep_line(before, footprint, is_wanted.then_some(&line), |text| {
            let document: toml_edit::DocumentMut = text
                .parse()
                .map_err(|error: toml_edit::TomlError| refusal(&slot.config, error.message()))?;
            if document.contains_key(&slot.key) {
                return Err(
                    refusal(&slot.config, &format!("it already sets `{}`", slot.key)).into(),
                );
            }
            let start = text.len() - text.trim_start_matches('\u{feff}').len();
            Ok((start, line.clone()))
        })
    })
}

/// Keeps a file out of git without touching anything that is committed.
pub fn git_exclude(edits: &mut Edits, path: &Path, is_wanted: bool) -> Result<()> {
    let Some(checkout) = Checkout::around(path) else {
        return Ok(());
    };
    let exclude = checkout.common_dir().join("info/exclude");
    let inside = path.strip_prefix(&checkout.top)?.to_string_lossy();
    let escaped = inside
        .chars()
        .flat_map(|c| "\\*?[".contains(c).then_some('\\').into_iter().chain([c]));
    let line = format!("/{}\n", escaped.collect::<String>());
    edits.change(&exclude, true, |before, footprint| {
        keep_line(before, footprint, is_wanted.then_some(&line), |text| {
            let unfinished = if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            Ok((text.len(), format!("{unfinished}{line}")))
        })
    })
}

/// Makes sure that the file has `line`, or takes out the one that we put in. `place` says where
/// to insert what.
fn keep_line(
    before: Option<&str>,
    footprint: &mut Footprint,
    line: Option<&String>,
    place: impl FnOnce(&str) -> Result<(usize, String)>,
) -> Result<Option<String>> {
    let mut text = before.unwrap_or_default().to_owned();
    if let Some(line) = line {
        if !text.contains(line) {
            let (offset, insertion) = place(&text)?;
            text.insert_str(offset, &insertion);
            *footprint = Footprint {
                created: before.is_none(),
                inserted: Some(insertion),
                ..Footprint::default()
            };
        }
        return Ok(Some(text));
    }
    let Footprint {
        created, inserted, ..
    } = std::mem::take(footprint);
    if let Some(inserted) = inserted {
        // The line end that we supplied is needed if the user has added lines since.
        let own = if text.ends_with(&inserted) {
            &inserted
        } else {
            inserted.trim_start()
        };
        text = text.replacen(own, "", 1);
    }
    Ok(Some(text).filter(|text| before.is_some() && !(created && text.is_empty())))
}
