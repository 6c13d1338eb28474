//! What Codex writes in its transcript and leaves out of its payloads.

use style_sdk::Payload;
use style_sdk::codec::{Answer, Question, Step};

use crate::config;

/// A turn's settings precede its output, so look further back until they turn up.
const LOOK_BACK: [u32; 3] = [1 << 16, 1 << 20, 1 << 24];

/// The provider that the session was started with, else the configured one.
pub fn provider(question: &Question, answers: &[Answer]) -> Step {
    let mut answers = answers.iter().map(|answer| answer.as_deref().unwrap_or(""));
    if let Some(transcript) = &question.transcript_path {
        let Some(head) = answers.next() else {
            return Step::read(transcript, 0, 1 << 18);
        };
        let session = last_record(head, "session_meta");
        if let Some(provider) = session.and_then(|session| session.name("model_provider")) {
            return Step::value(Some(&provider));
        }
    }
    match answers.next() {
        Some(toml) => Step::value(config::value(toml, "model_provider")),
        None => config::read_user_file(&question.site),
    }
}

pub fn effort(question: &Question, answers: &[Answer]) -> Step {
    match answers.last() {
        Some(Err(_)) => return Step::value(None),
        Some(Ok(tail)) => {
            if let Some(turn) = last_record(tail, "turn_context") {
                return Step::value(turn.name("effort").as_deref());
            }
        }
        None => {}
    }
    match (&question.transcript_path, LOOK_BACK.get(answers.len())) {
        (Some(transcript), Some(&bytes)) => Step::read(transcript, -i64::from(bytes), bytes),
        _ => Step::value(None),
    }
}

fn last_record<'a>(transcript: &'a str, kind: &str) -> Option<Payload<'a>> {
    let lines = transcript.lines().rev().filter(|line| line.contains(kind));
    let mut records = lines.flat_map(Payload::parse);
    let record = records.find(|record| record.text("type").as_deref() == Some(kind))?;
    Some(record.object("payload"))
}
