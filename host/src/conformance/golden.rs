//! Replies: their stored form, and what they say.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use style_engine::harness::Reply;
use style_text::{counted, head, printable, shortened};

use super::report::{CheckResult, fail};

const FORMAT: u32 = 1;
/// How much of two replies is shown, around their first difference.
const SHOWN_CHARS: usize = 100;
const SHOWN_BEFORE: usize = 30;

/// One line of a scenario's `replies/HARNESS.jsonl`.
#[derive(Serialize, Deserialize)]
pub(super) struct GoldenReply {
    format: u32,
    /// The native event that is answered.
    pub event: String,
    #[serde(flatten)]
    pub reply: Reply,
}

impl GoldenReply {
    pub(super) fn new(event: &str, reply: Reply) -> Self {
        Self { format: FORMAT, event: event.into(), reply }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum GoldenFileError {
    #[error("line {line}")]
    Syntax { line: usize, source: serde_json::Error },
    #[error("line {line}: `format` must be {FORMAT}")]
    WrongFormat { line: usize },
}

pub(super) fn parse(file: &str) -> Result<Vec<GoldenReply>, GoldenFileError> {
    let mut replies = Vec::new();
    for (line, text) in (1..).zip(file.lines()) {
        if text.trim().is_empty() {
            continue;
        }
        let reply: GoldenReply = serde_json::from_str(text)
            .map_err(|source| GoldenFileError::Syntax { line, source })?;
        if reply.format != FORMAT {
            return Err(GoldenFileError::WrongFormat { line });
        }
        replies.push(reply);
    }
    Ok(replies)
}

pub(super) fn render(replies: &[GoldenReply]) -> serde_json::Result<String> {
    replies.iter().map(|golden| Ok(serde_json::to_string(golden)? + "\n")).collect()
}

pub(super) fn compare_all(expected: &[GoldenReply], found: &[GoldenReply]) -> CheckResult {
    for (number, (expected, found)) in (1..).zip(expected.iter().zip(found)) {
        let event = &found.event;
        if expected.event != *event {
            return fail(format!("reply {number} is to {event}, not to {}", expected.event));
        }
        compare(&expected.reply, &found.reply)
            .map_err(|fault| fault.at(&format!("reply {number}, to {event}")))?;
    }
    if expected.len() != found.len() {
        let lines = counted(expected.len(), "golden line");
        return fail(format!("there are {} replies for {lines}", found.len()));
    }
    Ok(())
}

pub(super) fn compare(expected: &Reply, found: &Reply) -> CheckResult {
    compare_stream("stdout", &expected.stdout, &found.stdout)?;
    compare_stream("stderr", &expected.stderr, &found.stderr)?;
    let (expected, found) = (expected.exit_code, found.exit_code);
    if expected != found {
        return fail(format!("the exit code should be {expected}, and is {found}"));
    }
    Ok(())
}

fn compare_stream(stream: &str, expected: &str, found: &str) -> CheckResult {
    if expected == found {
        return Ok(());
    }
    let pairs = expected.chars().zip(found.chars());
    let position = pairs.take_while(|(expected, found)| expected == found).count();
    let (expected, found) = (excerpt_around(expected, position), excerpt_around(found, position));
    fail(format!("{stream} should be {expected}, and is {found}"))
}

fn excerpt_around(text: &str, position: usize) -> String {
    let skipped = head(text, position.saturating_sub(SHOWN_BEFORE));
    let cut = if skipped.is_empty() { "" } else { "…" };
    format!("`{cut}{}`", printable(&shortened(&text[skipped.len()..], SHOWN_CHARS)))
}

/// Whether the text is in the reply: as it is, or in a string of its JSON.
pub(super) fn carries(reply: &Reply, text: &str) -> bool {
    [&reply.stdout, &reply.stderr].into_iter().any(|stream| match serde_json::from_str(stream) {
        Ok(json) => strings(&json).iter().any(|string| string.contains(text)),
        Err(_) => stream.contains(text),
    })
}

/// The string values at every depth.
pub(super) fn strings(json: &Value) -> Vec<&str> {
    match json {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_long_replies_are_shown_where_they_first_differ() {
        let (start, end) = ("a".repeat(200), "z".repeat(200));
        let fault = compare_stream("stdout", &format!("{start}1{end}"), &format!("{start}2"));
        let (before, after) = (&start[..30], &end[..69]);
        let message = format!("stdout should be `…{before}1{after}…`, and is `…{before}2`");
        assert_eq!(fault.unwrap_err().0, message);
    }
}
