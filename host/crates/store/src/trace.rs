//! Traces: JSON Lines of what the hook was asked and what it answered.

use std::io::BufRead;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use style_engine::RecordedInputs;
use style_engine::harness::Reply;
use style_text::Diagnose;

use crate::{ReadError, from_json, timestamp};

const FORMAT: u32 = 1;

/// Why a line of a trace cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error("it is not UTF-8 text")]
    NotText,
    #[error(transparent)]
    Unreadable(#[from] ReadError),
}

impl Diagnose for LineError {}

impl LineError {
    /// Whether the line is JSON, but no exchange.
    pub fn is_other_json(&self) -> bool {
        matches!(self, Self::Unreadable(ReadError::Json(error)) if error.is_data())
    }
}

/// One call of the hook.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    #[serde(with = "timestamp")]
    pub time: SystemTime,
    pub harness: String,
    /// `user` or `project:ID`.
    pub scope: String,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    /// `package/id`, if a native hook answered in place of the rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native_hook: Option<String>,
    /// The root that file rules took their paths against.
    pub project: Option<PathBuf>,
    pub payload: Payload,
    pub reply: Reply,
    /// What rules looked up besides the payload.
    #[serde(default, skip_serializing_if = "RecordedInputs::is_empty", rename = "seen")]
    pub recorded: RecordedInputs,
    /// Why the rules alone would not give this reply again, such as a mute or a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrepeatable: Option<String>,
    /// What plugins wrote to their log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugin_log: Vec<String>,
}

impl Exchange {
    pub(crate) fn to_line(&self) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Line<'a> {
            format: u32,
            #[serde(flatten)]
            exchange: &'a Exchange,
        }
        let mut line = serde_json::to_vec(&Line { format: FORMAT, exchange: self })?;
        line.push(b'\n');
        Ok(line)
    }
}

/// A JSON object as it came, so that `jq` can look inside; anything else as a string.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Payload(Box<RawValue>);

impl Payload {
    pub fn new(bytes: &[u8]) -> serde_json::Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        Ok(Self(match serde_json::from_str::<&RawValue>(&text) {
            // In valid JSON a line break can only be white space.
            Ok(json) if json.get().starts_with('{') => {
                RawValue::from_string(json.get().replace(['\n', '\r'], " "))?
            }
            _ => serde_json::value::to_raw_value(&text)?,
        }))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::from_str(self.0.get()).unwrap_or_else(|_| self.0.get().to_owned()).into_bytes()
    }
}

/// Whether a file that starts with this line is a trace, even one that this version cannot read.
pub fn is_trace(first_line: &[u8]) -> bool {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "the keys only have to be there")]
    struct Keys {
        format: u32,
        payload: serde::de::IgnoredAny,
        reply: serde::de::IgnoredAny,
    }
    serde_json::from_slice::<Keys>(without_bom(first_line)).is_ok()
}

/// Each exchange with its line's number, from 1. Blank lines are skipped.
pub fn read(trace: impl BufRead) -> impl Iterator<Item = (usize, Result<Exchange, LineError>)> {
    let mut is_readable = true;
    // A reader that has failed once would fail for ever.
    let lines = trace
        .split(b'\n')
        .take_while(move |line| std::mem::replace(&mut is_readable, line.is_ok()));
    (1..).zip(lines).filter_map(|(number, line)| match line {
        Ok(line) if without_bom(&line).trim_ascii().is_empty() => None,
        Ok(line) => Some((number, parse(without_bom(&line)))),
        Err(error) => Some((number, Err(ReadError::Io(error).into()))),
    })
}

fn parse(line: &[u8]) -> Result<Exchange, LineError> {
    if line.contains(&0) {
        return Err(LineError::NotText);
    }
    Ok(from_json(line, FORMAT)?)
}

fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As version 0.3.0 wrote it.
    const SAMPLE: &str = include_str!("../samples/trace.jsonl");

    #[test]
    fn a_released_exchange_is_written_back_byte_for_byte() {
        assert!(is_trace(SAMPLE.as_bytes()));
        assert_eq!(parse(SAMPLE.as_bytes()).unwrap().to_line().unwrap(), SAMPLE.as_bytes());
    }

    #[test]
    fn each_line_stands_for_itself() {
        let trace = format!("\u{feff}{SAMPLE}\n{{}}\n{{\n\0\n{SAMPLE}");
        let lines = read(trace.as_bytes())
            .map(|(number, line)| (number, line.err().map(|error| error.is_other_json())));
        assert_eq!(
            Vec::from_iter(lines),
            [(1, None), (3, Some(true)), (4, Some(false)), (5, Some(false)), (6, None)]
        );
    }

    #[test]
    fn any_payload_fits_on_one_line() {
        for (given, kept) in
            [("{\"a\":\n1}", "{\"a\": 1}"), ("not\njson", "not\njson"), ("[1]", "[1]")]
        {
            let payload = Payload::new(given.as_bytes()).unwrap();
            assert!(!payload.0.get().contains('\n'));
            assert_eq!(payload.to_bytes(), kept.as_bytes());
        }
    }
}
