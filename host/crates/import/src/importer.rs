//! Converts rule files one by one, gives each rule a free id, and keeps those that validate.

use std::collections::{BTreeMap, HashSet};
use std::slice;

use style_engine::harness::Catalog;
use style_package::{Files, Settings};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;

use crate::converted::ConvertedRule;
use crate::hookify::HookifyError;
use crate::notes::Notes;
use crate::sources::{FileError, RuleFile};
use crate::ttsr::TtsrError;
use crate::{FileResult, Format, Import, MAX_FILE_BYTES, Status, hookify, layout, slug, ttsr};

/// Why one rule is left out. The others are still imported.
#[derive(Debug, thiserror::Error)]
enum LeftOut {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Hookify(#[from] HookifyError),
    #[error(transparent)]
    Ttsr(#[from] TtsrError),
    #[error("{}", .0.message)]
    Invalid(Diagnostic),
}

pub(crate) fn convert_all(
    format: Format,
    files: Vec<RuleFile>,
    package_name: &str,
    catalog: &dyn Catalog,
) -> Result<Import, Diagnostic> {
    let mut importer =
        Importer { format, package_name, catalog, kept: Vec::new(), taken_ids: HashSet::new() };
    let outcomes: Vec<FileResult> = files.into_iter().map(|file| importer.add(file)).collect();
    tracing::debug!(%format, files = outcomes.len(), kept = importer.kept.len(), "converted rules");
    if importer.kept.is_empty() {
        return Ok(Import { outcomes, files: BTreeMap::new() });
    }
    let files = layout::package(package_name, format, &importer.kept);
    validate(files.clone(), catalog)
        .map_err(|problem| problem.help("import fewer rules at a time"))?;
    Ok(Import { outcomes, files })
}

struct Importer<'a> {
    format: Format,
    package_name: &'a str,
    catalog: &'a dyn Catalog,
    kept: Vec<ConvertedRule>,
    taken_ids: HashSet<String>,
}

impl Importer<'_> {
    fn add(&mut self, file: RuleFile) -> FileResult {
        let RuleFile { path, mut name, text } = file;
        let mut notes = Notes::default();
        let converted = self.convert(&name, text, &mut notes);
        if let Ok(rule) = &converted {
            name.clone_from(&rule.name);
        }
        let (status, ids) = match converted.and_then(|rule| self.keep(rule)) {
            Ok(ids) if notes.has_change => (Status::Changed, ids),
            Ok(ids) => (Status::Exact, ids),
            Err(why) => {
                notes.lines.insert(0, error_chain(&why));
                (Status::LeftOut, Vec::new())
            }
        };
        FileResult { name, path, status, ids, notes: notes.lines }
    }

    fn convert(
        &self,
        name: &str,
        text: Result<String, FileError>,
        notes: &mut Notes,
    ) -> Result<ConvertedRule, LeftOut> {
        Ok(match self.format {
            Format::Hookify => hookify::convert(name, &text?, notes)?,
            Format::Ttsr => ttsr::convert(name, &text?, notes)?,
        })
    }

    /// Keeps the rule if it validates as a package of its own, and returns the ids of its parts.
    fn keep(&mut self, mut rule: ConvertedRule) -> Result<Vec<String>, LeftOut> {
        rule.id = self.free_id(&rule);
        let alone = layout::package(self.package_name, self.format, slice::from_ref(&rule));
        validate(alone, self.catalog).map_err(LeftOut::Invalid)?;
        let ids = rule.ids();
        self.taken_ids.extend(ids.iter().cloned());
        self.kept.push(rule);
        Ok(ids)
    }

    /// The id closest to the rule's name with which none of its parts gets a taken one.
    fn free_id(&self, rule: &ConvertedRule) -> String {
        let base = slug(&rule.name, "_").unwrap_or_else(|| "rule".into());
        let mut id = base.clone();
        let mut number = 1;
        while rule.ids_from(&id).iter().any(|part_id| self.taken_ids.contains(part_id)) {
            number += 1;
            id = format!("{base}-{number}");
        }
        id
    }
}

/// Fails with the package's first error.
pub(crate) fn validate(
    files: BTreeMap<String, String>,
    catalog: &dyn Catalog,
) -> Result<(), Diagnostic> {
    if let Some((path, _)) = files.iter().find(|(_, text)| text.len() > MAX_FILE_BYTES) {
        let message = format!("{path} would be larger than 256 KiB");
        return Err(Diagnostic::error(Code::FileTooLarge, message));
    }
    let (_, diagnostics) = style_package::load(Files::in_memory(files), &Settings::new(), catalog);
    match diagnostics.into_iter().find(Diagnostic::is_error) {
        Some(problem) => Err(Diagnostic { span: None, ..problem }),
        None => Ok(()),
    }
}
