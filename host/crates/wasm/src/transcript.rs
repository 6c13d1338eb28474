//! A codec's reading of its harness's transcripts. `wit/codec.wit` documents the fields.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use style_engine::harness::Site;
use style_engine::{AssistantText, Event, Kind};
use style_text::{Vocabulary, head};

use super::bindings::transcripts;
use super::{Codec, convert};

const TRANSCRIPTS: &str = "style:plugin/transcripts@1.0.0";
const WORDS: &str = "words";
const MAX_LAG: Duration = Duration::from_secs(2);
const MAX_BLIND_SPOTS: usize = 8;
const MAX_PHRASE_CHARS: usize = 200;
/// A short record may make several events, each of which has many empty fields.
const EVENT_BYTES_PER_LINE: usize = 1024;
const MAX_GIVEN: usize = 32 << 20;

pub struct Place {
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
    pub moments: Vec<TranscriptItem>,
    pub malformed: u64,
    pub unknown: u64,
    pub unseen_calls: u64,
}

#[expect(clippy::large_enum_variant, reason = "most moments are events")]
pub enum TranscriptItem {
    Event { event: Event, line: u64, time: Option<String> },
    Words(AssistantText),
}

impl Codec {
    pub fn reads_transcripts(&self) -> bool {
        self.exports(TRANSCRIPTS)
    }

    pub fn transcript_places(&self, site: &Site) -> Result<Vec<Place>> {
        let places: Vec<transcripts::Place> =
            self.call(TRANSCRIPTS, "find", (convert::site(site),), 0)?;
        let place = |transcripts::Place { folder, prefix, suffix, .. }| {
            let folder = convert::path(folder);
            self.confine(&folder, site).map(|()| Place { folder, prefix, suffix })
        };
        places.into_iter().map(place).collect()
    }

    pub fn recognise(&self, first_lines: &str) -> Result<Option<SessionIdentity>> {
        let identity: Option<transcripts::Identity> =
            self.call(TRANSCRIPTS, "recognise", (first_lines,), 0)?;
        let phrase = |text: &String| head(text, MAX_PHRASE_CHARS).to_owned();
        Ok(identity.map(|identity| SessionIdentity {
            cwd: identity.cwd.map(PathBuf::from).filter(|cwd| cwd.is_absolute()),
            cwd_sha256: identity.cwd_sha256,
            harness_version: identity.harness_version,
            kinds: identity.kinds.iter().filter_map(|word| Kind::from_word(word)).collect(),
            blind_spots: identity.blind_spots.iter().take(MAX_BLIND_SPOTS).map(phrase).collect(),
        }))
    }

    /// How long the transcript may trail an event.
    pub fn transcript_lag(&self) -> Result<Duration> {
        Ok(Duration::from_millis(self.raw_manifest()?.transcript_lag_ms.into()).min(MAX_LAG))
    }
}

impl<'a> TranscriptReader<'a> {
    pub fn new(codec: &'a Codec, kinds: &[Kind], wants_words: bool) -> Self {
        let wanted = kinds.iter().map(|kind| kind.as_str()).chain(wants_words.then_some(WORDS));
        Self { codec, wanted: wanted.map(String::from).collect(), next_line: 1, carry: None }
    }

    /// Reads the next whole lines. `is_last` if there are no more for now.
    pub fn read(&mut self, lines: String, is_last: bool) -> Result<Batch> {
        let count = memchr::memchr_iter(b'\n', lines.as_bytes()).count();
        let carry = self.carry.take();
        let given =
            lines.len() + carry.as_ref().map_or(0, String::len) + count * EVENT_BYTES_PER_LINE;
        let chunk = transcripts::Chunk {
            lines,
            first_line: self.next_line,
            carry,
            is_last,
            wanted: self.wanted.clone(),
            extensions: Vec::new(),
        };
        let batch: transcripts::Batch =
            self.codec.call(TRANSCRIPTS, "read", (chunk,), given.min(MAX_GIVEN))?;
        self.next_line += count as u64;
        self.carry = batch.carry;
        Ok(Batch {
            moments: batch.entries.into_iter().map(moment).collect(),
            malformed: batch.malformed.into(),
            unknown: batch.unknown.into(),
            unseen_calls: batch.unseen_calls.into(),
        })
    }
}

fn moment(transcripts::Entry { line, time, event }: transcripts::Entry) -> TranscriptItem {
    if event.kind == WORDS {
        return TranscriptItem::Words(AssistantText {
            text: event.assistant_text,
            thinking: event.assistant_thinking,
        });
    }
    // A codec could otherwise have any file read, by calling it the transcript.
    let event = Event { transcript_path: None, ..convert::event::from_guest(event) };
    TranscriptItem::Event { event, line, time }
}
