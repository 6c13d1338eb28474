//! Computes edits to the user's files, and what it takes to undo them. Nothing here writes.

pub(crate) mod edits;
pub(crate) mod hook_file;
pub(crate) mod instructions;
pub(crate) mod json_text;
pub(crate) mod shim;
pub(crate) mod single_lines;

/// The byte order mark.
pub(crate) const BOM: &str = "\u{feff}";

/// The byte order marks that the text starts with, and the rest.
pub(crate) fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(BOM).len())
}

/// The line end of the text's first line.
fn line_end(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
