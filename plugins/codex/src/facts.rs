//! What Codex writes in its transcript and leaves out of its payloads.

use hook_dialect::inquiry::search_transcript;
use style_sdk::Payload;
use style_sdk::codec::{Answer, Question, Step};

use crate::{config, wire};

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

/// A reply has no id before its end, so it goes by the last thing that the model was given.
pub fn reply(question: &Question, answers: &[Answer]) -> Step {
    match hook_dialect::extension(&question.extensions, "call-id") {
        Some(id) => search_transcript(question, answers, |tail| input_before(id, tail)),
        None => Step::value(None),
    }
}

pub fn exit_code(question: &Question, answers: &[Answer]) -> Step {
    match hook_dialect::extension(&question.extensions, "call-id") {
        Some(id) => search_transcript(question, answers, |tail| exit_code_of(id, tail)),
        None => Step::value(None),
    }
}

fn exit_code_of(call_id: &str, tail: &str) -> Option<String> {
    let records = tail.lines().rev().filter(|line| line.contains(call_id)).flat_map(Payload::skim);
    let messages = records.map(|record| record.object("payload"));
    let completed = messages.filter(|message| message.word("type") == "item_completed");
    let item =
        completed.map(|message| message.object("item")).find(|item| item.word("id") == call_id)?;
    Some(item.raw("exit_code")?.into())
}

fn input_before(call_id: &str, tail: &str) -> Option<String> {
    // A script's calls are not recorded. They belong to the reply that last started or awaited one.
    let is_the_call = |item: &Payload| match wire::is_scripted(call_id) {
        true => matches!(item.word("name"), "exec" | "wait"),
        false => item.word("call_id") == call_id && item.raw("name").is_some(),
    };
    let is_input =
        |item: &Payload| item.word("type").ends_with("_output") || item.word("role") == "user";
    let records = tail.lines().rev().flat_map(Payload::skim);
    let mut records = records.filter(|record| record.word("type") == "response_item");
    records.find(|record| is_the_call(&record.object("payload")))?;
    let input = records.find(|record| is_input(&record.object("payload")))?;
    let item = input.object("payload");
    Some([input.word("timestamp"), item.word("id"), item.word("call_id")].join(" "))
}

fn last_record<'a>(transcript: &'a str, kind: &str) -> Option<Payload<'a>> {
    let lines = transcript.lines().rev().filter(|line| line.contains(kind));
    let mut records = lines.flat_map(Payload::parse);
    let record = records.find(|record| record.text("type").as_deref() == Some(kind))?;
    Some(record.object("payload"))
}
