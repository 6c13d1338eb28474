//! The levels of a codec.

mod events;
mod manifest;

use anyhow::{Result, bail};
use style_engine::{Decision, Kind, Verdict};
use style_offline::rule_test::TestSession;
use style_text::Vocabulary;
use style_wasm::transcript::TranscriptReader;
use style_wasm::{
    Case, ComponentFile, DecodeFailure, HookSpec, LoadedCodec, MakePayloadError, Question, Registry,
};

use super::replay::Player;
use super::scenario::Scenario;
use super::{Level, Options, Report, hostile};

pub(super) fn check(
    candidate: &ComponentFile,
    registry: &Registry,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let scenarios = Scenario::all(true, options)?;
    let loaded = candidate.load_codec(registry).map_err(Into::into);
    let Some(known) = report.note(Level::Loads, "describes itself", loaded) else {
        return Ok(());
    };
    let id = known.manifest.id.clone();
    let registry = registry.with(known);
    let known = registry.get(&id)?;
    manifest::check(known, &registry, report);
    if report.first_failure().is_some() {
        return Ok(());
    }
    events::check(known, report);
    let player = Player { registry: &registry, harnesses: &[known], plugin: None, options };
    scenarios.iter().try_for_each(|scenario| player.play(scenario, report))?;
    survive(known, report);
    Ok(())
}

type Attempt<'a> = (String, Box<dyn Fn() -> Result<()> + 'a>);

/// Any answer will do, and so will the codec's own error. A trap or a limit will not.
fn survive(known: &LoadedCodec, report: &mut Report) {
    let LoadedCodec { codec, manifest, .. } = known;
    let event = manifest.event_of(Kind::ToolPre).or(manifest.events.first());
    let native = event.map_or("", |event| &event.name);
    let sample = event.and_then(|event| events::payload(known, event).ok());
    let decode = |payload: &[u8], native, memory| match codec.decode(payload, native, memory) {
        Err(DecodeFailure::Crashed(error)) => bail!(error),
        _ => Ok(()),
    };
    let mut attempts: Vec<Attempt> = Vec::new();
    for (name, payloads) in hostile::payloads(sample.as_deref()) {
        let both_ways = move |payload: &Vec<u8>| {
            decode(payload, None, None).and_then(|()| decode(payload, Some(native), None))
        };
        attempts.push((name.into(), Box::new(move || payloads.iter().try_for_each(both_ways))));
    }
    let odd_memory = || {
        let payload = sample.as_deref().unwrap_or("{}").as_bytes();
        hostile::texts().iter().map(|text| &text[..text.floor_char_boundary(1000)]).try_for_each(
            |odd| match codec.decode(payload, Some(native), Some(odd)) {
                Err(DecodeFailure::Crashed(error)) => bail!(error),
                _ => Ok(codec.encode(native, odd, &Verdict::notice(""), Some(odd)).map(drop)?),
            },
        )
    };
    attempts.push(("memory and hints that are not its own".into(), Box::new(odd_memory)));
    attempts.push(("odd verdicts".into(), Box::new(|| odd_verdicts(known))));
    attempts.push(("odd hooks and questions".into(), Box::new(|| odd_setup(known, native))));
    if known.codec.has_cases() {
        attempts.push(("odd cases".into(), Box::new(|| odd_cases(known))));
    }
    if codec.reads_transcripts() {
        attempts.push(("odd transcripts".into(), Box::new(|| odd_transcripts(known))));
    }
    report
        .note_each(Level::Survives, attempts.into_iter().map(|(name, attempt)| (name, attempt())));
}

/// The host asks for a notice even on an event that it could not name.
fn odd_verdicts(known: &LoadedCodec) -> Result<()> {
    let declared =
        known.manifest.events.iter().map(|event| (&*event.name, event.capabilities.deny));
    for (native, can_deny) in declared.chain([("", false), ("no such event", false)]) {
        for text in hostile::texts() {
            let mut verdict = Verdict::notice(&text);
            known.codec.encode(native, "", &verdict, None)?;
            if can_deny {
                (verdict.decision, verdict.reason) = (Decision::Deny, Some(text));
                known.codec.encode(native, "", &verdict, None)?;
            }
        }
    }
    Ok(())
}

fn odd_setup(known: &LoadedCodec, native: &str) -> Result<()> {
    let site = TestSession::home().site(&known.manifest.settings, None);
    for text in hostile::texts() {
        known.codec.hook_entry(&HookSpec {
            native,
            matcher: Some(&text),
            command: &text,
            timeout_seconds: 1,
        })?;
    }
    // Every file that it asks for is missing there, and nothing may be run.
    for topic in ["version", "model", "provider", "thinking_effort", "health", "no such topic"] {
        let question =
            Question { topic, site: &site, commands: &[], transcript_path: None, program: None };
        known.codec.inquire(&question)?;
    }
    Ok(())
}

fn odd_transcripts(known: &LoadedCodec) -> Result<()> {
    let LoadedCodec { codec, manifest, .. } = known;
    codec.transcript_folders(&TestSession::home().site(&manifest.settings, None))?;
    let mut reader = TranscriptReader::new(codec, Kind::ALL, true);
    for line in hostile::payloads(None).into_iter().flat_map(|(_, payloads)| payloads) {
        let line = String::from_utf8_lossy(&line).replace('\n', " ") + "\n";
        codec.recognise(&line)?;
        reader.read(line, false)?;
    }
    reader.read(String::new(), true)?;
    Ok(())
}

fn odd_cases(known: &LoadedCodec) -> Result<()> {
    for kind in ["shell", "read", "write", "edit", "mcp", "prompt", "event", "no such kind"] {
        for subject in hostile::texts() {
            let case = Case { kind, text: Some(subject.clone()), subject, ..Case::default() };
            match known.codec.make_payload(case) {
                Ok(_) | Err(MakePayloadError::NoSuchPayload(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    Ok(())
}
