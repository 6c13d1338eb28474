//! Compares a harness's own records of its sessions with what the hook has heard.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use style_engine::Kind;
use style_install::Workspace;
use style_offline::replay::{self, Lines, ReplaySource, SourceContent, SourceFinder};
use style_store::checkouts::CheckoutFinder;
use style_store::markers::Marker;
use style_store::{CheckoutRecord, project, state_dir};
use style_sys::disk::open_regular;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, error_chain, head, printable};
use style_wasm::LoadedCodec;
use style_wasm::transcript::{TranscriptItem, TranscriptReader};

use crate::check::Check;
use crate::elapsed::ago;
use crate::error::HealthError;
use crate::failures::{LOOKBACK, last_rule_change};

const TOPIC: &str = "sessions";
/// Far fewer than the markers that are kept.
const MAX_TRANSCRIPTS: usize = 200;
const CHUNK_BYTES: usize = 256 << 10;
/// A harness may record a call a little after its hook has answered.
const LAG: Duration = Duration::from_secs(5);

struct Session {
    id: String,
    dir: Option<PathBuf>,
    /// When the hook was last called in it.
    last_heard: Option<SystemTime>,
    /// Its last prompt or call that the hook did not hear.
    last_missed: Option<SystemTime>,
}

impl Session {
    /// Takes note of a prompt or a call that the harness has recorded.
    fn note(&mut self, kind: Kind, time: SystemTime) {
        let is_missed = match (kind, self.last_heard) {
            (Kind::ToolPre | Kind::PromptSubmitted, None) => true,
            (Kind::ToolPre, Some(last_heard)) => time > last_heard + LAG,
            _ => false,
        };
        if is_missed {
            self.last_missed = self.last_missed.max(Some(time));
        }
    }
}

pub(crate) fn check(
    workspace: &Workspace,
    harness: &LoadedCodec,
    record: &CheckoutRecord,
) -> Check {
    let state_dir = workspace.home.state_dir();
    if !harness.codec.reads_transcripts() {
        return Check::without_finding(TOPIC, "not compared: its codec reads no records");
    }
    if state_dir::unwritable_path(&state_dir).is_some() {
        return Check::without_finding(TOPIC, "not compared: the hook can keep no record");
    }
    let watching = Marker::watching_since(&state_dir, &workspace.scope(), &harness.manifest.id);
    let Some(watching_since) = watching.time() else {
        return Check::without_finding(TOPIC, "none yet");
    };
    let mut since = watching_since.max(SystemTime::now() - LOOKBACK);
    // The project may have reached this checkout later than the others.
    if !record.is_synced
        && let Some(root) = workspace.root()
        && let Some(arrived) = modified(&project::path_in(root))
    {
        since = since.max(arrived);
    }
    match active_sessions(workspace, harness, since) {
        Ok(sessions) => report(workspace, harness, &sessions),
        Err(error) => {
            let (title, why) = (&harness.manifest.title, error_chain(&error));
            let message = format!("{title}'s records of its sessions cannot be read: {why}");
            let finding = Diagnostic::warning(Code::HooksUnverified, message);
            Check::with_finding(TOPIC, finding.help("run `style doctor --live`"))
        }
    }
}

fn report(workspace: &Workspace, harness: &LoadedCodec, sessions: &[Session]) -> Check {
    if sessions.is_empty() {
        return Check::without_finding(TOPIC, "none yet");
    }
    let (missed, heard): (Vec<&Session>, Vec<&Session>) =
        sessions.iter().partition(|session| session.last_missed.is_some());
    let last = missed.iter().max_by_key(|session| (session.last_missed, &session.id));
    let Some(Session { id, dir, last_missed: Some(time), .. }) = last else {
        let detail = format!("{} lately, all heard", counted(heard.len(), "session"));
        return Check { is_evidence: true, ..Check::without_finding(TOPIC, &detail) };
    };
    let place = dir.as_ref().map(|dir| format!(" in {}", dir.display())).unwrap_or_default();
    let message = format!(
        "{} of {} ran unguarded, as the hook was not called; the last is {}{place}, {}",
        counted(missed.len(), "session"),
        harness.manifest.title,
        head(id, 128),
        ago(*time)
    );
    let fix = "mend what the other checks find, start a new session, and watch it with `style doctor --live`; `style doctor --reset-state` dismisses this";
    let mut finding = Diagnostic::error(Code::SessionUnguarded, printable(&message)).help(fix);
    // Whatever kept the hook out may have been repaired since.
    if last_rule_change(workspace) > *time
        || heard.iter().any(|session| session.last_heard > Some(*time))
    {
        finding.severity = Severity::Warning;
    }
    Check::with_finding(TOPIC, finding)
}

/// Those in this scope that have been active since then.
fn active_sessions(
    workspace: &Workspace,
    harness: &LoadedCodec,
    since: SystemTime,
) -> Result<Vec<Session>, HealthError> {
    let mut by_id: BTreeMap<String, Session> = BTreeMap::new();
    for transcript in latest_transcripts(workspace, harness, since)? {
        let Some(session) = read_session(&transcript, workspace, harness, since)? else { continue };
        // A subagent has a transcript of its own.
        let last_missed = session.last_missed;
        let merged = by_id.entry(session.id.clone()).or_insert(session);
        merged.last_missed = merged.last_missed.max(last_missed);
    }
    by_id.retain(|_, session| session.last_missed.is_some() || session.last_heard.is_some());
    Ok(by_id.into_values().collect())
}

/// The newest first.
fn latest_transcripts(
    workspace: &Workspace,
    harness: &LoadedCodec,
    since: SystemTime,
) -> Result<Vec<ReplaySource>, HealthError> {
    let here = replay::project_root(workspace)?;
    let mut found = SourceFinder::new(workspace, &here, Some(since));
    if workspace.project.is_some() {
        found.add_project(harness)?;
        let finder = CheckoutFinder::new(&workspace.home, &workspace.scope());
        found.sources.retain(|source| {
            let Some(dir) = start_dir(source) else { return false };
            finder.nearest(&dir).is_some_and(|checkout| checkout.place == workspace.place())
        });
    } else {
        found.add_everywhere(harness)?;
    }
    let mut transcripts = found.sources;
    transcripts.sort_by_cached_key(|source| std::cmp::Reverse(modified(&source.path)));
    transcripts.truncate(MAX_TRANSCRIPTS);
    tracing::debug!(harness = harness.manifest.id, count = transcripts.len(), "found transcripts");
    Ok(transcripts)
}

fn read_session(
    transcript: &ReplaySource,
    workspace: &Workspace,
    harness: &LoadedCodec,
    since: SystemTime,
) -> Result<Option<Session>, HealthError> {
    let Ok(file) = open_regular(&transcript.path) else { return Ok(None) };
    let mut lines = Lines::new(file);
    let mut reader =
        TranscriptReader::new(&harness.codec, &[Kind::PromptSubmitted, Kind::ToolPre], false);
    let mut current: Option<Session> = None;
    let mut last_stated_time = None;
    loop {
        let chunk = lines.next(CHUNK_BYTES)?;
        let is_last = chunk.is_empty();
        for item in reader.read(chunk, is_last)?.items {
            let TranscriptItem::Event { event, time, .. } = item else { continue };
            if let Some(Ok(time)) = time.as_deref().map(humantime::parse_rfc3339) {
                last_stated_time = Some(time);
            }
            let Some(id) = event.session_id else { continue };
            // A fork starts with a copy of another session.
            let mut session = match current.take() {
                Some(session) if session.id == id => session,
                _ => session_as_heard(id, transcript, workspace, harness),
            };
            if let Some(time) = last_stated_time.or(modified(&transcript.path))
                && time >= since
            {
                session.note(event.kind, time);
            }
            current = Some(session);
        }
        // If the hook has heard the session to its end, the rest need not be read.
        if let Some(Session { last_heard: Some(last_heard), .. }) = &current
            && Some(*last_heard + LAG) >= modified(&transcript.path)
        {
            return Ok(current);
        }
        if is_last {
            return Ok(current);
        }
    }
}

fn session_as_heard(
    id: String,
    transcript: &ReplaySource,
    workspace: &Workspace,
    harness: &LoadedCodec,
) -> Session {
    let (state_dir, scope) = (workspace.home.state_dir(), workspace.scope());
    let last_heard = Marker::session_seen(&state_dir, &scope, &harness.manifest.id, &id).time();
    Session { id, dir: start_dir(transcript), last_heard, last_missed: None }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

/// Where the session began.
fn start_dir(source: &ReplaySource) -> Option<PathBuf> {
    match &source.content {
        SourceContent::Transcript { identity, .. } => identity.cwd.clone(),
        SourceContent::Trace { .. } => None,
    }
}
