//! Replies: their stored form, and what they say.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use style_engine::harness::Reply;
use style_text::{counted, head, printable};

const FORMAT: u32 = 1;
/// How much of two replies is shown, around where they part.
const SHOWN_CHARS: usize = 100;
const SHOWN_BEFORE: usize = 30;

/// One line of a scenario's `replies/HARNESS.jsonl`.
#[derive(Serialize, Deserialize)]
pub(super) struct Golden {
    format: u32,
    /// The native event that is answered.
    pub event: String,
    #[serde(flatten)]
    pub reply: Reply,
}

impl Golden {
    pub(super) fn new(event: &str, reply: Reply) -> Self {
        Self { format: FORMAT, event: event.into(), reply }
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Golden>> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |line| {
        let golden: Golden = serde_json::from_str(line)?;
        ensure!(golden.format == FORMAT, "`format` must be {FORMAT}");
        Ok(golden)
    };
    lines.map(|(number, line)| parse(line).with_context(|| format!("line {number}"))).collect()
}

pub(super) fn render(replies: &[Golden]) -> Result<String> {
    replies.iter().map(|golden| Ok(serde_json::to_string(golden)? + "\n")).collect()
}

pub(super) fn compare_all(expected: &[Golden], found: &[Golden]) -> Result<()> {
    for (number, (expected, found)) in (1..).zip(expected.iter().zip(found)) {
        let event = &found.event;
        ensure!(
            expected.event == *event,
            "reply {number} is to {event}, not to {}",
            expected.event
        );
        compare(&expected.reply, &found.reply)
            .with_context(|| format!("reply {number}, to {event}"))?;
    }
    let lines = counted(expected.len(), "golden line");
    ensure!(expected.len() == found.len(), "there are {} replies for {lines}", found.len());
    Ok(())
}

pub(super) fn compare(expected: &Reply, found: &Reply) -> Result<()> {
    for (stream, expected, found) in
        [("stdout", &expected.stdout, &found.stdout), ("stderr", &expected.stderr, &found.stderr)]
    {
        let same = expected.chars().zip(found.chars()).take_while(|(a, b)| a == b).count();
        let shown = |text: &str| {
            let skipped = head(text, same.saturating_sub(SHOWN_BEFORE));
            let cut = if skipped.is_empty() { "" } else { "…" };
            let part = head(&text[skipped.len()..], SHOWN_CHARS);
            let more = if skipped.len() + part.len() < text.len() { "…" } else { "" };
            format!("`{cut}{}{more}`", printable(part))
        };
        ensure!(
            expected == found,
            "{stream} should be {}, and is {}",
            shown(expected),
            shown(found)
        );
    }
    let (expected, found) = (expected.exit_code, found.exit_code);
    ensure!(expected == found, "the exit code should be {expected}, and is {found}");
    Ok(())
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
