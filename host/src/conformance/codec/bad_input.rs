//! L4: any answer will do, and so will the codec's own error. A trap or a limit will not.

use style_engine::{Decision, Kind, Verdict};
use style_offline::rule_test::TestSession;
use style_text::Vocabulary;
use style_wasm::transcript::TranscriptReader;
use style_wasm::{Case, Codec, DecodeFailure, HookSpec, LoadedCodec, MakePayloadError, Question};

use super::events;
use crate::conformance::hostile;
use crate::conformance::report::{CheckResult, KitReport, Level};

pub(super) fn check(harness: &LoadedCodec, report: &mut KitReport) {
    let LoadedCodec { codec, manifest, .. } = harness;
    let (native, sample) = match manifest.event_of(Kind::ToolPre).or(manifest.events.first()) {
        Some(event) => (event.name.as_str(), events::sample_payload(codec, event).ok()),
        None => ("", None),
    };
    let sample = sample.as_deref();
    let mut series = report.series(Level::Survives);
    for (name, payloads) in hostile::payloads(sample) {
        series.run(name, || odd_payloads(codec, native, &payloads));
    }
    series.run("memory and hints that are not its own", || odd_memory(codec, native, sample));
    series.run("odd verdicts", || odd_verdicts(harness));
    series.run("odd hooks and questions", || odd_setup(harness, native));
    if codec.has_cases() {
        series.run("odd cases", || odd_cases(codec));
    }
    if codec.reads_transcripts() {
        series.run("odd transcripts", || odd_transcripts(harness));
    }
}

fn odd_payloads(codec: &Codec, native: &str, payloads: &[Vec<u8>]) -> CheckResult {
    for payload in payloads {
        decode_without_crash(codec, payload, None, None)?;
        decode_without_crash(codec, payload, Some(native), None)?;
    }
    Ok(())
}

fn odd_memory(codec: &Codec, native: &str, sample: Option<&str>) -> CheckResult {
    let payload = sample.unwrap_or("{}").as_bytes();
    for text in hostile::texts() {
        let text = &text[..text.floor_char_boundary(1000)];
        decode_without_crash(codec, payload, Some(native), Some(text))?;
        codec.encode(native, text, &Verdict::notice(""), Some(text))?;
    }
    Ok(())
}

fn decode_without_crash(
    codec: &Codec,
    payload: &[u8],
    native: Option<&str>,
    memory: Option<&str>,
) -> CheckResult {
    match codec.decode(payload, native, memory) {
        Err(DecodeFailure::Crashed(error)) => Err(error.into()),
        _ => Ok(()),
    }
}

/// The host asks for a notice even on an event that it could not name.
fn odd_verdicts(LoadedCodec { codec, manifest, .. }: &LoadedCodec) -> CheckResult {
    let declared = manifest.events.iter().map(|event| (&*event.name, event.capabilities.deny));
    for (native, can_deny) in declared.chain([("", false), ("no such event", false)]) {
        for text in hostile::texts() {
            let mut verdict = Verdict::notice(&text);
            codec.encode(native, "", &verdict, None)?;
            if can_deny {
                verdict.decision = Decision::Deny;
                verdict.reason = Some(text);
                codec.encode(native, "", &verdict, None)?;
            }
        }
    }
    Ok(())
}

fn odd_setup(LoadedCodec { codec, manifest, .. }: &LoadedCodec, native: &str) -> CheckResult {
    let site = TestSession::home().site(&manifest.settings, None);
    for text in hostile::texts() {
        let hook = HookSpec { native, matcher: Some(&text), command: &text, timeout_seconds: 1 };
        codec.hook_entry(&hook)?;
    }
    // Every file that it asks for is missing there, and nothing may be run.
    for topic in ["version", "model", "provider", "thinking_effort", "health", "no such topic"] {
        let question =
            Question { topic, site: &site, commands: &[], transcript_path: None, program: None };
        codec.inquire(&question)?;
    }
    Ok(())
}

fn odd_cases(codec: &Codec) -> CheckResult {
    for kind in ["shell", "read", "write", "edit", "mcp", "prompt", "event", "no such kind"] {
        for subject in hostile::texts() {
            let case = Case { kind, text: Some(subject.clone()), subject, ..Case::default() };
            match codec.make_payload(case) {
                Ok(_) | Err(MakePayloadError::NoSuchPayload(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    Ok(())
}

fn odd_transcripts(LoadedCodec { codec, manifest, .. }: &LoadedCodec) -> CheckResult {
    codec.transcript_folders(&TestSession::home().site(&manifest.settings, None))?;
    let mut reader = TranscriptReader::new(codec, Kind::ALL, true);
    for payload in hostile::payloads(None).into_iter().flat_map(|(_, payloads)| payloads) {
        let line = String::from_utf8_lossy(&payload).replace('\n', " ") + "\n";
        codec.recognise(&line)?;
        reader.read(line, false)?;
    }
    reader.read(String::new(), true)?;
    Ok(())
}
