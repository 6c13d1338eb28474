//! What the model has written since the last look: the new part of the transcript, and what the
//! payload has that the transcript does not have yet. Also what else only the transcript shows.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::de::IgnoredAny;
use style_engine::{AssistantText, Event, Kind, Session, TranscriptCursor, World};
use style_sys::disk::open_regular;
use style_wasm::Codec;
use style_wasm::transcript::{TranscriptItem, TranscriptReader};
use xxhash_rust::xxh3::xxh3_64;

use super::Runtime;

/// Of a longer unread part, only the end is read.
const MAX_UNREAD_BYTES: u64 = 8 << 20;
const MAX_CARRY_BYTES: usize = 64 << 10;
const POLL_EVERY: Duration = Duration::from_millis(5);
const LANDMARKS: [Kind; 4] = [Kind::PromptSubmitted, Kind::ToolPre, Kind::Stop, Kind::SubagentStop];

pub(crate) fn new_words(
    runtime: &Runtime,
    event: &Event,
    world: &dyn World,
) -> Result<AssistantText> {
    let codec = runtime.codec;
    let Some(path) = event.transcript_path.as_deref().filter(|_| codec.reads_transcripts()) else {
        return Ok(AssistantText::of(event));
    };
    let mut look = Look {
        codec,
        event,
        words: AssistantText::default(),
        last_text: None,
        has_caught_up: false,
    };
    let start = Instant::now();
    let mut reply_and_call = place_in_reply(event, path, world);
    let mut deadline = None;
    loop {
        // Under the session's lock, so that parallel calls do not move each other's place.
        let mut read = Ok(());
        let kept = world.with_session(&mut |session| {
            let bookmark = session.transcript_cursor(path);
            if let Some((reply, call)) = reply_and_call.take() {
                bookmark.begin_call(reply, call);
            }
            read = look.read_on(Path::new(path), bookmark);
        });
        match kept {
            Ok(()) => read?,
            Err(_) if event.assistant_text.is_some() => return Ok(AssistantText::of(event)),
            Err(why) => {
                return Err(anyhow!("the model's words cannot be followed without state: {why}"));
            }
        }
        if look.has_caught_up || runtime.effects.as_dry_run().is_some() {
            break;
        }
        let deadline = match deadline {
            Some(deadline) => deadline,
            None => *deadline.insert(start + codec.transcript_lag()?),
        };
        if Instant::now() >= deadline {
            break;
        }
        sleep(POLL_EVERY);
    }
    let mut unwritten = AssistantText::of(event);
    unwritten.text.take_if(|text| look.ends_with(text));
    unwritten.thinking.take_if(|_| look.words.thinking.is_some());
    if unwritten.text.is_some() || !look.has_caught_up {
        let mut note = |session: &mut Session| {
            let bookmark = session.transcript_cursor(path);
            bookmark.early = unwritten.text.as_deref().map(digest).or(bookmark.early);
            bookmark.is_missing = bookmark.offset == 0;
        };
        world.with_session(&mut note).ok();
    }
    look.words.extend(unwritten);
    Ok(look.words)
}

/// The digests of the call's reply and of the call itself.
fn place_in_reply(event: &Event, transcript: &str, world: &dyn World) -> Option<(u64, u64)> {
    let call = event.tool.as_ref()?;
    let mut is_missing = false;
    world
        .with_session(&mut |session| is_missing = session.transcript_cursor(transcript).is_missing)
        .ok();
    // A call that is shown again in another form has had its look.
    if is_missing || call.parent_id.is_some() {
        return None;
    }
    Some((digest(&world.reply_id()?), digest(call.id.as_ref().unwrap_or(&call.input))))
}

/// For a harness that tells only its transcript.
pub(crate) fn was_compacted(runtime: &Runtime, event: &Event, world: &dyn World) -> bool {
    let Some(path) = &event.transcript_path else {
        return false;
    };
    let Ok(length) = std::fs::metadata(path).map(|file| file.len()) else {
        return false;
    };
    let mut searched = length;
    let mut advance = |session: &mut Session| {
        searched = std::mem::replace(&mut session.transcript_cursor(path).searched, length);
    };
    if world.with_session(&mut advance).is_err() || searched >= length {
        return false;
    }
    let site = runtime.home.site(&runtime.index.header.settings, None);
    runtime.codec.has_compaction(path, searched, &site).unwrap_or(false)
}

/// A name for the reply in which the model made this call, once the transcript shows it.
pub(crate) fn reply(runtime: &Runtime, event: &Event) -> Option<String> {
    let (call, transcript) = (event.tool.as_ref()?, event.transcript_path.as_ref()?);
    let site = runtime.home.site(&runtime.index.header.settings, None);
    let deadline = Instant::now() + runtime.codec.transcript_lag().ok()?;
    loop {
        let reply = runtime.codec.reply_of(call, transcript, &site).ok()?;
        // Only an id can be waited for.
        let is_final = call.id.is_none() || runtime.effects.as_dry_run().is_some();
        if reply.is_some() || is_final || Instant::now() >= deadline {
            return reply;
        }
        sleep(POLL_EVERY);
    }
}

/// One event's look at the transcript.
struct Look<'a> {
    codec: &'a Codec,
    event: &'a Event,
    words: AssistantText,
    last_text: Option<String>,
    /// Whether the transcript has reached the event, or never will.
    has_caught_up: bool,
}

impl Look<'_> {
    fn read_on(&mut self, path: &Path, bookmark: &mut TranscriptCursor) -> Result<()> {
        let Ok(lines) = unread_lines(path, bookmark) else {
            // A transcript may be begun late, but a harness may also be told to keep none.
            self.has_caught_up = bookmark.is_missing;
            return Ok(());
        };
        if !lines.is_empty() {
            let mut reader = TranscriptReader::new(self.codec, &LANDMARKS, true);
            reader.carry = bookmark.carry.take();
            for moment in reader.read(lines, true)?.items {
                self.take_in(moment, bookmark);
            }
            bookmark.carry = reader.carry.filter(|carry| carry.len() <= MAX_CARRY_BYTES);
        }
        self.has_caught_up |= match (&self.event.tool, &self.event.assistant_text) {
            (Some(call), _) => {
                call.id.as_ref().is_none_or(|id| bookmark.calls.contains(&digest(id)))
            }
            (None, Some(text)) => self.ends_with(text),
            (None, None) => !self.event.kind.is_stop(),
        };
        Ok(())
    }

    fn take_in(&mut self, moment: TranscriptItem, bookmark: &mut TranscriptCursor) {
        match moment {
            TranscriptItem::AssistantText(mut words) => {
                words.text.take_if(|text| {
                    bookmark.early.take_if(|early| *early == digest(text)).is_some()
                });
                self.last_text = words.text.clone().or(self.last_text.take());
                self.words.extend(words);
            }
            // It is too late to answer what was written before the user spoke.
            TranscriptItem::Event { event, .. }
                if event.is_users_prompt() && self.is_behind(bookmark) =>
            {
                (self.words, self.last_text) = Default::default();
            }
            TranscriptItem::Event { event, .. } => {
                bookmark.note_call(event.tool.and_then(|call| call.id).as_deref().map(digest));
            }
        }
    }

    /// Whether the reading is still before the event's own call.
    fn is_behind(&self, bookmark: &TranscriptCursor) -> bool {
        let id = self.event.tool.as_ref().and_then(|call| call.id.as_deref());
        id.is_none_or(|id| !bookmark.calls.contains(&digest(id)))
    }

    /// Whether the payload's last words are those that were read last.
    fn ends_with(&self, payload_text: &str) -> bool {
        self.last_text.as_ref().is_some_and(|last| payload_text.trim_end().ends_with(last.trim()))
    }
}

fn digest(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

/// The whole lines after the bookmark, which moves past them.
fn unread_lines(path: &Path, bookmark: &mut TranscriptCursor) -> io::Result<String> {
    let mut file = open_regular(path)?;
    let length = file.metadata()?.len();
    if length < bookmark.offset {
        *bookmark = TranscriptCursor::default();
    }
    let start = bookmark.offset.max(length.saturating_sub(MAX_UNREAD_BYTES));
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(length - start).read_to_end(&mut bytes)?;
    let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1);
    if serde_json::from_slice::<IgnoredAny>(&bytes[whole..]).is_err() {
        bytes.truncate(whole);
    }
    bookmark.offset = start + bytes.len() as u64;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}
