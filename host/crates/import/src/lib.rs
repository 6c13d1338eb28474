//! Turns other tools' rule files into a package, and says what became of each.
//!
//! `sources` finds the files, `hookify` and `ttsr` convert one each, `layout` puts the results into
//! the files of a package, and `save` writes those. Nothing is kept that does not validate.
//!
//! This crate must not know how rules are installed or run, nor how its results are shown.

mod conditions;
mod converted;
mod hookify;
mod importer;
mod layout;
mod notes;
mod regex;
mod save;
mod slug;
mod sources;
#[cfg(test)]
mod tests;
mod ttsr;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use save::{SaveError, save};
pub use slug::slug;
use sources::RuleFile;
use style_engine::harness::Catalog;
use style_text::diagnostic::Diagnostic;
use style_text::vocabulary;

/// The most that a rule file, or a file made from one, may hold.
const MAX_FILE_BYTES: usize = 256 * 1024;

vocabulary! {
    pub enum Format {
        Hookify = "hookify",
        Ttsr = "ttsr",
    }
}

vocabulary! {
    pub enum Status {
        Exact = "exact",
        Changed = "changed",
        LeftOut = "left-out",
    }
}

/// What became of one rule file.
#[derive(Debug)]
pub struct FileResult {
    /// The rule's name in its own tool.
    pub name: String,
    pub path: PathBuf,
    pub status: Status,
    /// The rules that it became: one for each target.
    pub ids: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Import {
    pub outcomes: Vec<FileResult>,
    /// By path in the package. Empty if every rule was left out.
    pub files: BTreeMap<String, String>,
}

/// Reads a rule file, a directory of them, or a project that has one, as the package `name`.
pub fn run(
    format: Format,
    path: &Path,
    name: &str,
    catalog: &dyn Catalog,
) -> Result<Import, Diagnostic> {
    importer::convert_all(format, sources::read(format, path)?, name, catalog)
}

/// As [`run`], for the text of one rule file. The rule and the package are both called `name`.
pub fn convert_text(
    format: Format,
    name: &str,
    text: &str,
    catalog: &dyn Catalog,
) -> Result<Import, Diagnostic> {
    let file = RuleFile { path: name.into(), name: name.into(), text: Ok(text.into()) };
    importer::convert_all(format, vec![file], name, catalog)
}

/// The items in their order, each once.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// The text between two of these quotes, if it has them at both ends.
fn between(text: &str, quote: char) -> Option<&str> {
    text.strip_prefix(quote)?.strip_suffix(quote)
}

/// The text without one pair of double or single quotes around it.
fn unquoted(text: &str) -> &str {
    between(text, '"').or(between(text, '\'')).unwrap_or(text)
}
