//! Turns other tools' rule files into a package, and says what became of each.
//!
//! A format's reader makes [`Converted`] rules. Nothing is kept that does not validate.

mod draft;
mod hookify;
mod regex;
mod sources;
mod ttsr;
mod write;

#[cfg(test)]
pub mod tests;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use draft::{Converted, Notes};
use sources::RuleFile;
use style_engine::harness::Catalog;
use style_package::{Files, Settings};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{head, vocabulary};
pub use write::save;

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

/// Reads a rule file, a directory of them, or a project that has one.
pub fn run(format: Format, path: &Path, name: &str, catalog: &dyn Catalog) -> Result<Import> {
    convert_all(format, sources::read(format, path)?, name, catalog)
}

fn convert_all(
    format: Format,
    files: Vec<RuleFile>,
    name: &str,
    catalog: &dyn Catalog,
) -> Result<Import> {
    let mut outcomes = Vec::new();
    let mut kept: Vec<Converted> = Vec::new();
    let mut taken = HashSet::new();
    for file in files {
        let mut notes = Notes::default();
        let converted = file.text.clone().and_then(|text| match format {
            Format::Hookify => hookify::convert(&file.name, &text, &mut notes),
            Format::Ttsr => ttsr::convert(&file.name, &text, &mut notes),
        });
        let own_name = converted.as_ref().map_or(&file.name, |rule| &rule.name).clone();
        let converted = converted.and_then(|mut rule| {
            rule.id = free_id(&rule, &taken);
            let alone = write::package(name, format, std::slice::from_ref(&rule));
            validate(alone, catalog).map_err(|problem| problem.message)?;
            Ok(rule)
        });
        let (status, ids) = match converted {
            Ok(rule) => {
                let ids = rule.ids();
                taken.extend(ids.iter().chain([&rule.id]).cloned());
                kept.push(rule);
                (if notes.has_change { Status::Changed } else { Status::Exact }, ids)
            }
            Err(why) => {
                notes.lines.insert(0, why);
                (Status::LeftOut, Vec::new())
            }
        };
        outcomes.push(FileResult {
            name: own_name,
            path: file.path,
            status,
            ids,
            notes: notes.lines,
        });
    }
    if kept.is_empty() {
        return Ok(Import { outcomes, files: BTreeMap::new() });
    }
    let files = write::package(name, format, &kept);
    validate(files.clone(), catalog)
        .map_err(|problem| problem.help("import fewer rules at a time"))?;
    Ok(Import { outcomes, files })
}

/// The first error.
fn validate(files: BTreeMap<String, String>, catalog: &dyn Catalog) -> Result<(), Diagnostic> {
    if let Some((path, _)) = files.iter().find(|(_, text)| text.len() > sources::MAX_FILE_BYTES) {
        return Err(Diagnostic::error(
            Code::FileTooLarge,
            format!("{path} would be larger than 256 KiB"),
        ));
    }
    let (_, diagnostics) = style_package::load(Files::in_memory(files), &Settings::new(), catalog);
    let first = diagnostics.into_iter().find(Diagnostic::is_error);
    first.map_or(Ok(()), |problem| Err(Diagnostic { span: None, ..problem }))
}

/// The closest id to the rule's name from which no taken one follows.
fn free_id(rule: &Converted, taken: &HashSet<String>) -> String {
    let base = slug(&rule.name, "_").unwrap_or_else(|| "rule".into());
    let mut id = base.clone();
    let mut number = 1;
    while taken.contains(&id) || rule.ids_from(&id).iter().any(|one| taken.contains(one)) {
        number += 1;
        id = format!("{base}-{number}");
    }
    id
}

/// The name's letters, digits and `also`, in lower case, with one hyphen for whatever else.
pub fn slug(name: &str, also: &str) -> Option<String> {
    let name = head(name, 60).to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && !also.contains(c));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let slug = joined.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    (!slug.is_empty()).then(|| slug.into())
}
