//! Counts one event, and says what it was about.

use std::path::Path;

use style_engine::{Event, Evidence, Kind, OperationKind, Stage, StageResult, Trace};
use style_package::plan::estimate;
use style_runtime::Runtime;
use style_text::{head, list};
use xxhash_rust::xxh3::xxh3_64;

use super::{Hit, Replay, RuleTally, Tally};

const MAX_SUBJECT_CHARS: usize = 300;

/// An event, and where it was found.
pub(super) struct LocatedEvent<'a> {
    pub path: &'a Path,
    pub line: u64,
    pub time: Option<&'a str>,
    pub event: &'a Event,
}

impl Replay<'_> {
    pub(super) fn count(
        &self,
        runtime: &Runtime,
        occasion: &LocatedEvent,
        traces: &[Trace],
        tally: &mut Tally,
    ) {
        let (event, harness) = (occasion.event, &runtime.index.header.harness);
        let session = match &event.session_id {
            Some(id) => xxh3_64(id.as_bytes()),
            None => xxh3_64(occasion.path.as_os_str().as_encoded_bytes()),
        };
        let session = session ^ xxh3_64(harness.as_bytes());
        tally.sessions.insert(session);
        tally.prompts += u64::from(event.is_users_prompt());
        let is_call = event.tool.as_ref().is_some_and(|call| call.parent_id.is_none());
        tally.calls += u64::from(is_call && event.kind == Kind::ToolPre);
        occasion.time.inspect(|time| tally.cover(time));
        let samples = tally.samples;
        let fire = |rule: &mut RuleTally, said: Option<&str>, evidence: Evidence| {
            rule.fired += 1;
            rule.tokens += u64::from(said.map_or(0, estimate));
            rule.sessions.insert(session);
            let hit = Hit {
                time: occasion.time.map(String::from),
                path: occasion.path.to_string_lossy().into(),
                line: occasion.line,
                harness: harness.clone(),
                event: event.kind,
                subject: subject(event, runtime),
                evidence,
            };
            rule.sample(hit, samples);
        };
        // Standing instructions need no hook, but are read at each start.
        if event.kind == Kind::SessionStart && event.source.as_deref() != Some("resume") {
            for (name, text) in
                self.rules.get(harness).into_iter().flat_map(|rules| &rules.standing)
            {
                fire(tally.rules.entry(name.clone()).or_default(), Some(text), Evidence::default());
            }
        }
        for trace in traces.iter().filter(|trace| {
            !matches!(
                trace.step(Stage::When),
                StageResult::NotEvaluated | StageResult::PredicateFalse
            )
        }) {
            let rule = tally.rules.entry(trace.rule().into()).or_default();
            rule.count_steps(trace);
            if trace.fired() {
                fire(rule, trace.said.as_deref(), trace.evidence.clone());
            }
        }
    }
}

/// What an event is about, in a line.
pub(super) fn subject(event: &Event, runtime: &Runtime) -> String {
    let Some(call) = &event.tool else {
        let text =
            event.prompt.as_ref().map(|prompt| &prompt.text).or(event.assistant_text.as_ref());
        return text.map_or_else(|| event.kind.to_string(), |text| shortened(text));
    };
    if let Some(script) = &call.script {
        return shortened(&script.text);
    }
    let roots = runtime.effects.as_dry_run().and_then(|dry_run| dry_run.roots.as_ref());
    let shown =
        |path: &str| roots.map_or_else(|| path.into(), |roots| roots.display(Path::new(path)));
    let mut paths = Vec::new();
    for file in &call.files {
        match (file.kind, &file.text) {
            (OperationKind::Patch, Some(patch)) => {
                paths.extend(
                    style_shell::patch::parse(patch).files.iter().map(|file| shown(&file.path)),
                );
            }
            _ => paths.push(shown(&file.path)),
        }
    }
    paths.dedup();
    let about = if paths.is_empty() { shortened(&call.input) } else { list(paths) };
    shortened(&format!("{} {about}", call.name))
}

fn shortened(text: &str) -> String {
    let start = head(text.trim(), MAX_SUBJECT_CHARS);
    format!("{start}{}", if start.len() < text.trim().len() { "…" } else { "" })
}
