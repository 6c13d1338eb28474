//! One file, from its path to its findings.

use std::path::Path;
use std::sync::Arc;

use style_engine::{
    AstPattern, Cap, Category, Condition, Entry, Event, EventContext, FileOperation, Kind,
    OperationKind, PathSet, Roots, Stage, StageResult, Target, Test, ToolCall, TrackedState, Unit,
    locate,
};
use style_text::head;

use super::content::Content;
use super::world::ScanWorld;
use super::{
    Candidate, Changes, FilePrefilter, Finding, ScanFailure, ScanReport, ScanRequest, content,
};

const MESSAGE_CHARS: usize = 120;

pub(super) struct Examiner<'a> {
    entries: &'a [Entry],
    /// Each distinct `paths`, with the positions of the entries that have it.
    by_paths: Vec<(&'a PathSet, Vec<usize>)>,
    sieve: FilePrefilter,
    request: &'a ScanRequest<'a>,
    roots: &'a Roots,
    changes: Option<&'a Changes>,
}

impl<'a> Examiner<'a> {
    pub(super) fn new(
        entries: &'a [Entry],
        request: &'a ScanRequest,
        roots: &'a Roots,
        changes: Option<&'a Changes>,
    ) -> Self {
        let mut by_paths: Vec<(&PathSet, Vec<usize>)> = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let Target::File { paths, .. } = &entry.rule.target else { continue };
            match by_paths.iter_mut().find(|(known, _)| *known == paths) {
                Some((_, positions)) => positions.push(at),
                None => by_paths.push((paths, vec![at])),
            }
        }
        Self { entries, by_paths, sieve: FilePrefilter::new(entries), request, roots, changes }
    }

    pub(super) fn examine(&self, candidate: &Candidate, report: &mut ScanReport) {
        let path = &candidate.path;
        let groups =
            self.by_paths.iter().filter(|(paths, _)| paths.contains(path, false, self.roots));
        let mut positions: Vec<usize> =
            groups.flat_map(|(_, positions)| positions).copied().collect();
        if positions.is_empty() {
            return;
        }
        let (old, text) = match self.read(candidate) {
            Ok((old, Content::Text(text))) => (old, text),
            Ok((_, Content::Binary)) => return report.binary += 1,
            Err(why) => {
                let fails_closed = positions.iter().any(|at| fails_the_scan(&self.entries[*at]));
                let failure = ScanFailure {
                    path: path.clone(),
                    rule: None,
                    why: format!("{why:#}"),
                    fails_closed,
                };
                return report.failures.push(failure);
            }
        };
        report.scanned += 1;
        // The lines that an edit adds are another text than the file's.
        if old.is_none() {
            self.sieve.sift(&text, &mut positions);
        }
        if !positions.is_empty() {
            let entries: Vec<&Entry> = positions.iter().map(|at| &self.entries[*at]).collect();
            self.judge(path, &self.write(path, old, text), &entries, report);
        }
    }

    fn read(&self, candidate: &Candidate) -> anyhow::Result<(Option<String>, Content)> {
        let before = self.changes.zip(candidate.edited_from.as_ref());
        let old = before.map(|(changes, path)| changes.text_before(path)).transpose()?;
        Ok((old, content::read(&candidate.path)?))
    }

    fn write(&self, path: &Path, old: Option<String>, text: String) -> Event {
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
            files: vec![FileOperation { kind, path, old, text: Some(text) }],
        };
        let cwd = Some(self.roots.project[0].to_string_lossy().into());
        Event { cwd, tool: Some(call), ..Event::new(Kind::ToolPre, "scan") }
    }

    /// Every match counts, whether or not a hook would have let its rule speak.
    fn judge(&self, path: &Path, event: &Event, entries: &[&Entry], report: &mut ScanReport) {
        let world = ScanWorld::new(self.request, self.roots, event);
        let cx = EventContext::new(event, &world, false);
        let cap = Cap { limit: 0, unit: Unit::Bytes };
        let outcome =
            style_engine::run(entries, &cx, entries[0].capabilities, cap, TrackedState::of(&[]));
        let shared: Arc<Path> = path.into();
        for (entry, trace) in entries.iter().zip(outcome.traces) {
            let why = trace.why.clone().unwrap_or_default();
            match (trace.step(Stage::When), &trace.rendered) {
                (_, Some(text)) => {
                    let rule: Arc<str> = entry.name().into();
                    let message: Arc<str> = message(text).into();
                    report.findings.extend(locate::places(entry, &cx).into_iter().map(|place| {
                        Finding {
                            path: Arc::clone(&shared),
                            place,
                            rule: Arc::clone(&rule),
                            action: entry.rule.action,
                            message: Arc::clone(&message),
                        }
                    }));
                }
                (StageResult::Error, _) => report.failures.push(ScanFailure {
                    path: path.into(),
                    rule: Some(entry.name()),
                    why,
                    fails_closed: fails_the_scan(entry),
                }),
                // A file in a language that `ast` does not read is no gap in the scan.
                (StageResult::MissingData, _) if AstPattern::can_read(path) || !uses_ast(entry) => {
                    report.undecided.insert(entry.name(), why);
                }
                _ => {}
            }
        }
    }
}

/// Whether it does so where it cannot be evaluated. A scan has nobody to ask.
fn fails_the_scan(entry: &Entry) -> bool {
    entry.fails_closed() || (entry.fails_asking() && entry.rule.action.properties().is_final)
}

fn uses_ast(entry: &Entry) -> bool {
    entry.rule.when.leaves().iter().any(|leaf| matches!(leaf, Condition::Field(_, Test::Ast(_))))
}

/// The start of a rule's text, on one line. What a check or a plugin said is never cut.
fn message(text: &str) -> String {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.contains("</style-untrusted-event>") {
        return one_line(text);
    }
    let is_heading = |paragraph: &str| paragraph.starts_with('#') && !paragraph.contains('\n');
    let first = text.split("\n\n").find(|paragraph| !is_heading(paragraph)).unwrap_or(text);
    let line = one_line(head(first, 2 * MESSAGE_CHARS));
    match head(&line, MESSAGE_CHARS) {
        start if start.len() == line.len() => line,
        start => match start.rsplit_once(". ") {
            Some((sentences, _)) => format!("{sentences}."),
            None => format!("{}…", start.trim_end()),
        },
    }
}
