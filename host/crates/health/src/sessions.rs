//! Compares a harness's own records of its sessions with what the hook has heard.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use style_engine::Kind;
use style_install::Workspace;
use style_offline::replay;
use style_offline::replay::{Lines, ReplaySource, SourceContent, SourceFinder};
use style_store::checkouts::CheckoutFinder;
use style_store::markers::Marker;
use style_store::{CheckoutRecord, project, state_dir};
use style_sys::disk::open_regular;
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, head, printable};
use style_wasm::LoadedCodec;
use style_wasm::transcript::{TranscriptItem, TranscriptReader};

use super::history::{WINDOW, last_change};
use super::{Check, ago};

pub(crate) const TOPIC: &str = "sessions";
/// Far fewer than the marks that are kept.
const MAX_TRANSCRIPTS: usize = 200;
const CHUNK_BYTES: usize = 256 << 10;
/// A harness may record a call a little after its hook has answered.
const LAG: Duration = Duration::from_secs(5);

struct Session {
    dir: Option<PathBuf>,
    heard: Option<SystemTime>,
    /// Its last prompt or call that the hook did not hear.
    missed: Option<SystemTime>,
}

pub(crate) fn check(workspace: &Workspace, known: &LoadedCodec, record: &CheckoutRecord) -> Check {
    let unknown = |why: &str| Check::new(TOPIC, why, None);
    let state_dir = workspace.home.state_dir();
    let listening =
        Marker::watching_since(&state_dir, &workspace.scope(), &known.manifest.id).time();
    if !known.codec.reads_transcripts() {
        return unknown("not compared: its codec reads no records");
    }
    if state_dir::unwritable_path(&state_dir).is_some() {
        return unknown("not compared: the hook can keep no record");
    }
    let Some(listening) = listening else {
        return unknown("none yet");
    };
    let mut since = listening.max(SystemTime::now() - WINDOW);
    // The project may have reached this checkout later than the others.
    if let Some(root) = workspace.root().filter(|_| !record.is_synced) {
        let arrived = fs::metadata(project::path_in(root)).and_then(|file| file.modified());
        since = since.max(arrived.unwrap_or(since));
    }
    match sessions(workspace, known, since) {
        Ok(sessions) => report(workspace, known, &sessions),
        Err(error) => {
            let message = format!(
                "{}'s records of its sessions cannot be read: {error:#}",
                known.manifest.title
            );
            let finding = Diagnostic::warning(Code::HooksUnverified, message)
                .help("run `style doctor --live`");
            Check::new(TOPIC, "", [finding])
        }
    }
}

fn report(
    workspace: &Workspace,
    known: &LoadedCodec,
    sessions: &BTreeMap<String, Session>,
) -> Check {
    let (missed, heard): (Vec<_>, Vec<_>) =
        sessions.iter().partition(|(_, one)| one.missed.is_some());
    let last = missed.iter().filter_map(|(id, one)| Some((one.missed?, id, &one.dir))).max();
    let Some((time, id, dir)) = last else {
        return match heard.len() {
            0 => Check::new(TOPIC, "none yet", None),
            count => Check {
                is_evidence: true,
                ..Check::new(
                    TOPIC,
                    format!("{} lately, all heard", counted(count, "session")),
                    None,
                )
            },
        };
    };
    let place = dir.as_ref().map_or(String::new(), |dir| format!(" in {}", dir.display()));
    let message = format!(
        "{} of {} ran unguarded, as the hook was not called; the last is {}{place}, {}",
        counted(missed.len(), "session"),
        known.manifest.title,
        head(id, 128),
        ago(time)
    );
    // Whatever kept the hook out may have been mended since.
    let is_outdated =
        last_change(workspace) > time || heard.iter().any(|(_, one)| one.heard > Some(time));
    let fix = "mend what the other checks find, start a new session, and watch it with `style doctor --live`; `style doctor --reset-state` dismisses this";
    let finding = Diagnostic::error(Code::SessionUnguarded, printable(&message)).help(fix);
    Check::new(
        TOPIC,
        "",
        [if is_outdated { finding.with_severity(Severity::Warning) } else { finding }],
    )
}

/// Those in this scope that have been active since then, by id.
fn sessions(
    workspace: &Workspace,
    known: &LoadedCodec,
    since: SystemTime,
) -> Result<BTreeMap<String, Session>> {
    let here = replay::project_root(workspace)?;
    let mut survey = SourceFinder::new(workspace, &here, Some(since));
    match workspace.root() {
        Some(_) => survey.add_project(known)?,
        None => survey.add_everywhere(known)?,
    }
    let finder = CheckoutFinder::new(&workspace.home, &workspace.scope());
    let is_here = |source: &ReplaySource| {
        let checkout = dir_of(source).and_then(|dir| finder.nearest(&dir));
        workspace.root().is_none() || checkout.is_some_and(|one| one.place == workspace.place())
    };
    let mut sources: Vec<ReplaySource> = survey.sources.into_iter().filter(is_here).collect();
    sources.sort_by_cached_key(|source| std::cmp::Reverse(written(source)));
    let mut sessions: BTreeMap<String, Session> = BTreeMap::new();
    for source in sources.iter().take(MAX_TRANSCRIPTS) {
        let Some((id, session)) = read(source, workspace, known, since)? else { continue };
        // A subagent has a transcript of its own.
        let missed = session.missed;
        let all = sessions.entry(id).or_insert(session);
        all.missed = all.missed.max(missed);
    }
    sessions.retain(|_, one| one.missed.is_some() || one.heard.is_some());
    Ok(sessions)
}

fn read(
    source: &ReplaySource,
    workspace: &Workspace,
    known: &LoadedCodec,
    since: SystemTime,
) -> Result<Option<(String, Session)>> {
    let Ok(file) = open_regular(&source.path) else { return Ok(None) };
    let mut lines = Lines::new(file);
    let mut reader =
        TranscriptReader::new(&known.codec, &[Kind::PromptSubmitted, Kind::ToolPre], false);
    let (mut found, mut time): (Option<(String, Session)>, _) = (None, None);
    loop {
        let run = lines.next(CHUNK_BYTES)?;
        let is_last = run.is_empty();
        for moment in reader.read(run, is_last)?.items {
            let TranscriptItem::Event { event, time: stated, .. } = moment else { continue };
            time = stated.and_then(|text| humantime::parse_rfc3339(&text).ok()).or(time);
            let Some(id) = event.session_id else { continue };
            // A fork starts with a copy of another session.
            if found.as_ref().is_none_or(|(known, _)| *known != id) {
                let mark = Marker::session_seen(
                    &workspace.home.state_dir(),
                    &workspace.scope(),
                    &known.manifest.id,
                    &id,
                );
                found =
                    Some((id, Session { dir: dir_of(source), heard: mark.time(), missed: None }));
            }
            let Some((_, session)) = &mut found else { continue };
            let time = time.or(written(source)).filter(|time| *time >= since);
            let is_missed = match (event.kind, session.heard) {
                (Kind::ToolPre | Kind::PromptSubmitted, None) => true,
                (Kind::ToolPre, Some(heard)) => time > Some(heard + LAG),
                _ => false,
            };
            session.missed = session.missed.max(time.filter(|_| is_missed));
        }
        let heard = found.as_ref().and_then(|(_, session)| session.heard);
        if is_last || heard.is_some_and(|heard| Some(heard + LAG) >= written(source)) {
            return Ok(found);
        }
    }
}

fn written(source: &ReplaySource) -> Option<SystemTime> {
    fs::metadata(&source.path).and_then(|file| file.modified()).ok()
}

fn dir_of(source: &ReplaySource) -> Option<PathBuf> {
    match &source.content {
        SourceContent::Transcript { identity, .. } => identity.cwd.clone(),
        SourceContent::Trace { .. } => None,
    }
}
