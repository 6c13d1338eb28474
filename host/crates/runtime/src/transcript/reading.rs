//! Reads the lines that a transcript has gained, and gathers the model's text from them.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::IgnoredAny;
use style_engine::{AssistantText, Event, Kind, TranscriptCursor};
use style_sys::disk::open_regular;
use style_text::without_bom;
use style_wasm::transcript::{TranscriptItem, TranscriptReader};
use style_wasm::{Codec, CodecError};
use xxhash_rust::xxh3::xxh3_64;

/// Of a longer unread part, only the end is read.
const MAX_UNREAD_BYTES: u64 = 8 << 20;
const MAX_CARRY_BYTES: usize = 64 << 10;
/// The events that tell how far the transcript has got.
const POSITION_EVENTS: [Kind; 4] =
    [Kind::PromptSubmitted, Kind::ToolPre, Kind::Stop, Kind::SubagentStop];

/// One event's reading of the transcript.
pub(super) struct Reading<'a> {
    codec: &'a Codec,
    event: &'a Event,
    pub text: AssistantText,
    last_paragraph: Option<String>,
    /// Whether the transcript has reached the event, or never will.
    pub has_caught_up: bool,
}

impl<'a> Reading<'a> {
    pub(super) fn new(codec: &'a Codec, event: &'a Event) -> Self {
        let text = AssistantText::default();
        Self { codec, event, text, last_paragraph: None, has_caught_up: false }
    }

    pub(super) fn read_new_lines(
        &mut self,
        path: &Path,
        cursor: &mut TranscriptCursor,
    ) -> Result<(), CodecError> {
        let Ok(lines) = unread_lines(path, cursor) else {
            // A transcript may be begun late, but a harness may also be told to keep none.
            self.has_caught_up = cursor.is_missing;
            return Ok(());
        };
        if !lines.is_empty() {
            let mut reader = TranscriptReader::new(self.codec, &POSITION_EVENTS, true);
            reader.carry = cursor.carry.take();
            for item in reader.read(lines, true)?.items {
                self.add(item, cursor);
            }
            cursor.carry = reader.carry.filter(|carry| carry.len() <= MAX_CARRY_BYTES);
        }
        self.has_caught_up |= match (&self.event.tool, &self.event.assistant_text) {
            (Some(call), _) => call.id.is_none() || self.has_read_own_call(cursor),
            (None, Some(text)) => self.has_just_read(text),
            (None, None) => !self.event.kind.is_stop(),
        };
        Ok(())
    }

    pub(super) fn text_only_in_payload(&self) -> AssistantText {
        let mut in_payload = AssistantText::of(self.event);
        in_payload.text.take_if(|text| self.has_just_read(text));
        if self.text.thinking.is_some() {
            in_payload.thinking = None;
        }
        in_payload
    }

    fn add(&mut self, item: TranscriptItem, cursor: &mut TranscriptCursor) {
        match item {
            TranscriptItem::AssistantText(mut written) => {
                if let Some(text) = &written.text {
                    if cursor.early == Some(digest(text)) {
                        // A payload has shown it before.
                        (cursor.early, written.text) = (None, None);
                    } else {
                        self.last_paragraph = Some(text.clone());
                    }
                }
                self.text.extend(written);
            }
            // It is too late to answer what was written before the user spoke.
            TranscriptItem::Event { event, .. }
                if event.is_users_prompt() && !self.has_read_own_call(cursor) =>
            {
                (self.text, self.last_paragraph) = Default::default();
            }
            TranscriptItem::Event { event, .. } => cursor.note_call(call_digest(&event)),
        }
    }

    fn has_read_own_call(&self, cursor: &TranscriptCursor) -> bool {
        matches!(call_digest(self.event), Some(call) if cursor.calls.contains(&call))
    }

    /// Whether the payload's text ends with the paragraph that was read last.
    fn has_just_read(&self, payload_text: &str) -> bool {
        let Some(last) = &self.last_paragraph else { return false };
        payload_text.trim_end().ends_with(last.trim())
    }
}

pub(super) fn digest(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

fn call_digest(event: &Event) -> Option<u64> {
    Some(digest(event.tool.as_ref()?.id.as_ref()?))
}

/// The whole lines after the cursor, which moves past them.
fn unread_lines(path: &Path, cursor: &mut TranscriptCursor) -> io::Result<String> {
    let mut file = open_regular(path)?;
    let length = file.metadata()?.len();
    if length < cursor.offset {
        *cursor = TranscriptCursor::default();
    }
    let start = cursor.offset.max(length.saturating_sub(MAX_UNREAD_BYTES));
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(length - start).read_to_end(&mut bytes)?;
    let last_line_start = match memchr::memrchr(b'\n', &bytes) {
        Some(line_feed) => line_feed + 1,
        None => 0,
    };
    if serde_json::from_slice::<IgnoredAny>(&bytes[last_line_start..]).is_err() {
        bytes.truncate(last_line_start);
    }
    cursor.offset = start + bytes.len() as u64;
    Ok(without_bom(&String::from_utf8_lossy(&bytes)).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_written_line_waits_and_a_shorter_file_is_read_from_its_start() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut cursor = TranscriptCursor::default();
        for (content, unread) in [
            ("{\"a\":1}\n{\"b\"", "{\"a\":1}\n"),
            ("{\"a\":1}\n{\"b\":2}", "{\"b\":2}"),
            ("{\"a\":1}\n{\"b\":2}", ""),
            ("\u{feff}{}\n", "{}\n"),
        ] {
            std::fs::write(file.path(), content).unwrap();
            assert_eq!(unread_lines(file.path(), &mut cursor).unwrap(), unread);
        }
    }
}
