//! A codec's reading of its harness's transcripts. `wit/codec.wit` documents the fields.

use std::path::PathBuf;
use std::time::Duration;

use style_engine::harness::Site;
use style_engine::{AssistantText, Event, Kind};
use style_text::{Vocabulary, head};

use super::{Codec, CodecError};
use crate::bindings::transcripts;
use crate::convert;

const TRANSCRIPTS: &str = "style:plugin/transcripts@1.0.0";
/// The kind of an entry that holds what the model wrote, not an event.
const ASSISTANT_TEXT: &str = "words";
const MAX_LAG: Duration = Duration::from_secs(2);
const MAX_BLIND_SPOTS: usize = 8;
const MAX_PHRASE_CHARS: usize = 200;
/// A short record may make several events, each of which has many empty fields.
const EVENT_BYTES_PER_LINE: usize = 1024;
const MAX_GIVEN_BYTES: usize = 32 << 20;

/// Where transcripts are kept, and how their names start and end.
pub struct TranscriptFolder {
    pub folder: PathBuf,
    pub prefix: String,
    pub suffix: String,
}

pub struct SessionIdentity {
    pub cwd: Option<PathBuf>,
    pub cwd_sha256: Option<String>,
    pub harness_version: Option<String>,
    pub kinds: Vec<Kind>,
    pub blind_spots: Vec<String>,
}

/// How far a transcript has been read.
pub struct TranscriptReader<'a> {
    codec: &'a Codec,
    wanted: Vec<String>,
    next_line: u64,
    pub carry: Option<String>,
}

pub struct Batch {
    pub items: Vec<TranscriptItem>,
    pub malformed: u64,
    pub unknown: u64,
    pub unseen_calls: u64,
}

#[expect(clippy::large_enum_variant, reason = "most items are events")]
pub enum TranscriptItem {
    Event { event: Event, line: u64, time: Option<String> },
    AssistantText(AssistantText),
}

impl Codec {
    pub fn reads_transcripts(&self) -> bool {
        self.exports(TRANSCRIPTS)
    }

    pub fn transcript_folders(&self, site: &Site) -> Result<Vec<TranscriptFolder>, CodecError> {
        let places: Vec<transcripts::Place> =
            self.call(TRANSCRIPTS, "find", (convert::site(site),), 0)?;
        let mut folders = Vec::new();
        for transcripts::Place { folder, prefix, suffix, .. } in places {
            let folder = convert::path(folder);
            self.require_declared(&folder, site)?;
            folders.push(TranscriptFolder { folder, prefix, suffix });
        }
        Ok(folders)
    }

    pub fn recognise(&self, first_lines: &str) -> Result<Option<SessionIdentity>, CodecError> {
        let identity: Option<transcripts::Identity> =
            self.call(TRANSCRIPTS, "recognise", (first_lines,), 0)?;
        Ok(identity.map(session_identity))
    }

    /// How long the transcript may trail an event.
    pub fn transcript_lag(&self) -> Result<Duration, CodecError> {
        Ok(Duration::from_millis(self.raw_manifest()?.transcript_lag_ms.into()).min(MAX_LAG))
    }
}

impl<'a> TranscriptReader<'a> {
    pub fn new(codec: &'a Codec, kinds: &[Kind], wants_assistant_text: bool) -> Self {
        let mut wanted: Vec<String> = kinds.iter().map(|kind| kind.as_str().into()).collect();
        if wants_assistant_text {
            wanted.push(ASSISTANT_TEXT.into());
        }
        Self { codec, wanted, next_line: 1, carry: None }
    }

    /// Reads the next whole lines. `is_last` if there are no more for now.
    pub fn read(&mut self, lines: String, is_last: bool) -> Result<Batch, CodecError> {
        let count = memchr::memchr_iter(b'\n', lines.as_bytes()).count();
        let carry = self.carry.take();
        let carry_bytes = carry.as_deref().unwrap_or_default().len();
        let given_bytes = lines.len() + carry_bytes + count * EVENT_BYTES_PER_LINE;
        let chunk = transcripts::Chunk {
            lines,
            first_line: self.next_line,
            carry,
            is_last,
            wanted: self.wanted.clone(),
            extensions: Vec::new(),
        };
        let batch: transcripts::Batch =
            self.codec.call(TRANSCRIPTS, "read", (chunk,), given_bytes.min(MAX_GIVEN_BYTES))?;
        self.next_line += count as u64;
        self.carry = batch.carry;
        Ok(Batch {
            items: batch.entries.into_iter().map(item).collect(),
            malformed: batch.malformed.into(),
            unknown: batch.unknown.into(),
            unseen_calls: batch.unseen_calls.into(),
        })
    }
}

fn session_identity(identity: transcripts::Identity) -> SessionIdentity {
    let blind_spots = identity.blind_spots.iter().take(MAX_BLIND_SPOTS);
    SessionIdentity {
        cwd: identity.cwd.map(PathBuf::from).filter(|cwd| cwd.is_absolute()),
        cwd_sha256: identity.cwd_sha256,
        harness_version: identity.harness_version,
        kinds: identity.kinds.iter().filter_map(|word| Kind::from_word(word)).collect(),
        blind_spots: blind_spots.map(|phrase| head(phrase, MAX_PHRASE_CHARS).into()).collect(),
    }
}

fn item(transcripts::Entry { line, time, event }: transcripts::Entry) -> TranscriptItem {
    if event.kind == ASSISTANT_TEXT {
        return TranscriptItem::AssistantText(AssistantText {
            text: event.assistant_text,
            thinking: event.assistant_thinking,
        });
    }
    // A codec could otherwise have any file read, by calling it the transcript.
    let event = Event { transcript_path: None, ..convert::event::from_guest(event) };
    TranscriptItem::Event { event, line, time }
}
