//! One file, from its path to its findings.

use std::path::Path;
use std::sync::Arc;

use style_engine::{
    AstPattern, Cap, Category, Condition, Entry, Event, EventContext, FileOperation, Kind,
    OperationKind, PathSet, Roots, Stage, StageResult, Target, Test, ToolCall, TrackedState, Unit,
    locate,
};
use style_text::error_chain;

use super::changes::Changes;
use super::content::{self, FileContent};
use super::error::UnreadableFile;
use super::message;
use super::prefilter::FilePrefilter;
use super::report::{Finding, ScanFailure, ScanReport};
use super::request::{Candidate, ScanRequest};
use super::world::ScanWorld;

pub(super) struct FileScanner<'a> {
    entries: &'a [Entry],
    /// Each distinct `paths`, with the positions of the entries that have it.
    by_paths: Vec<(&'a PathSet, Vec<usize>)>,
    prefilter: FilePrefilter,
    request: &'a ScanRequest<'a>,
    roots: &'a Roots,
    changes: Option<&'a Changes>,
}

impl<'a> FileScanner<'a> {
    pub(super) fn new(
        entries: &'a [Entry],
        request: &'a ScanRequest,
        roots: &'a Roots,
        changes: Option<&'a Changes>,
    ) -> Self {
        let mut by_paths: Vec<(&PathSet, Vec<usize>)> = Vec::new();
        for (position, entry) in entries.iter().enumerate() {
            let Target::File { paths, .. } = &entry.rule.target else { continue };
            match by_paths.iter_mut().find(|(known, _)| *known == paths) {
                Some((_, positions)) => positions.push(position),
                None => by_paths.push((paths, vec![position])),
            }
        }
        Self { entries, by_paths, prefilter: FilePrefilter::new(entries), request, roots, changes }
    }

    pub(super) fn scan(&self, candidate: &Candidate, report: &mut ScanReport) {
        let path = &candidate.path;
        let mut positions = self.positions_of_entries_about(path);
        if positions.is_empty() {
            return;
        }
        let (old_text, text) = match self.read(candidate) {
            Ok((old_text, FileContent::Text(text))) => (old_text, text),
            Ok((_, FileContent::Binary)) => {
                report.binary += 1;
                return;
            }
            Err(error) => {
                report.failures.push(ScanFailure {
                    path: path.clone(),
                    rule: None,
                    why: error_chain(&error),
                    fails_closed: self.entries_at(&positions).into_iter().any(fails_the_scan),
                });
                return;
            }
        };
        report.scanned += 1;
        // The lines that an edit adds are another text than the file's.
        if old_text.is_none() {
            self.prefilter.retain_possible(&text, &mut positions);
        }
        if !positions.is_empty() {
            let event = self.write_event(path, old_text, text);
            self.evaluate(path, &event, &self.entries_at(&positions), report);
        }
    }

    fn positions_of_entries_about(&self, path: &Path) -> Vec<usize> {
        let mut found = Vec::new();
        for (paths, positions) in &self.by_paths {
            if paths.contains(path, false, self.roots) {
                found.extend(positions);
            }
        }
        found
    }

    fn entries_at(&self, positions: &[usize]) -> Vec<&'a Entry> {
        positions.iter().map(|position| &self.entries[*position]).collect()
    }

    /// The file's earlier text if it counts as edited, and its content now.
    fn read(&self, candidate: &Candidate) -> Result<(Option<String>, FileContent), UnreadableFile> {
        let old_text = match (self.changes, &candidate.edited_from) {
            (Some(changes), Some(old_path)) => Some(changes.text_before(old_path)?),
            _ => None,
        };
        Ok((old_text, content::read(&candidate.path)?))
    }

    /// The event by which a harness would show the file being written.
    fn write_event(&self, path: &Path, old: Option<String>, text: String) -> Event {
        let kind = if old.is_some() { OperationKind::Write } else { OperationKind::Create };
        let path = path.to_string_lossy().into();
        let call = ToolCall {
            name: "scan".into(),
            categories: vec![Category::FileWrite.to_string()],
            id: None,
            parent_id: None,
            input: "{}".into(),
            output: None,
            script: None,
            mcp: None,
            files: vec![FileOperation { kind, path, old, text: Some(text), has_range: false }],
            exit_code: None,
        };
        let cwd = Some(self.roots.project[0].to_string_lossy().into());
        Event { cwd, tool: Some(call), ..Event::new(Kind::ToolPre, "scan") }
    }

    /// Every match counts, whether or not a hook would have let its rule speak.
    fn evaluate(&self, path: &Path, event: &Event, entries: &[&Entry], report: &mut ScanReport) {
        let world = ScanWorld::new(self.request, self.roots, event);
        let context = EventContext::new(event, &world, false);
        let (capabilities, cap) = (entries[0].capabilities, Cap { limit: 0, unit: Unit::Bytes });
        let outcome =
            style_engine::run(entries, &context, capabilities, cap, &TrackedState::default());
        let shared_path: Arc<Path> = path.into();
        for (entry, trace) in entries.iter().zip(outcome.traces) {
            if let Some(text) = &trace.rendered {
                add_findings(&shared_path, entry, text, &context, &mut report.findings);
                continue;
            }
            match trace.step(Stage::When) {
                StageResult::Error => report.failures.push(ScanFailure {
                    path: path.into(),
                    rule: Some(entry.name()),
                    why: trace.why.unwrap_or_default(),
                    fails_closed: fails_the_scan(entry),
                }),
                // A file in a language that `ast` does not read is no gap in the scan.
                StageResult::MissingData if AstPattern::can_read(path) || !uses_ast(entry) => {
                    report.undecided.insert(entry.name(), trace.why.unwrap_or_default());
                }
                _ => {}
            }
        }
    }
}

/// One for each place at which the entry matches. `text` is what the rule would say.
fn add_findings(
    path: &Arc<Path>,
    entry: &Entry,
    text: &str,
    context: &EventContext,
    findings: &mut Vec<Finding>,
) {
    let rule: Arc<str> = entry.name().into();
    let message: Arc<str> = message::summarize(text).into();
    for place in locate::places(entry, context) {
        findings.push(Finding {
            path: Arc::clone(path),
            place,
            rule: Arc::clone(&rule),
            action: entry.rule.action,
            message: Arc::clone(&message),
        });
    }
}

/// Whether the scan fails where this entry cannot be evaluated. A scan has nobody to ask.
fn fails_the_scan(entry: &Entry) -> bool {
    entry.fails_closed() || (entry.fails_asking() && entry.rule.action.properties().is_final)
}

fn uses_ast(entry: &Entry) -> bool {
    entry.rule.when.leaves().iter().any(|leaf| matches!(leaf, Condition::Field(_, Test::Ast(_))))
}
