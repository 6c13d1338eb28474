//! What only the session's transcript shows: the model's text, which reply a call belongs to, and,
//! on some harnesses, a compaction.

mod reading;

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use reading::{Reading, digest};
use style_engine::{AssistantText, Event, World, WorldError};

use crate::Runtime;
use crate::event_services::topic;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Debug, thiserror::Error)]
#[error("the model's words cannot be followed without state: {0}")]
struct NoState(WorldError);

/// The transcript of one event's session.
pub(crate) struct Transcript<'a> {
    pub runtime: Runtime<'a>,
    pub event: &'a Event,
    /// Whether to give the transcript time to catch up with the event.
    pub may_wait: bool,
}

impl Transcript<'_> {
    /// What the model has written since this was last asked: the new part of the transcript, and
    /// what the payload has that the transcript does not have yet.
    pub(crate) fn new_assistant_text(
        &self,
        world: &dyn World,
    ) -> Result<AssistantText, WorldError> {
        let (codec, event) = (self.runtime.codec, self.event);
        let path = match &event.transcript_path {
            Some(path) if codec.reads_transcripts() => path,
            _ => return Ok(AssistantText::of(event)),
        };
        let start = Instant::now();
        let mut reading = Reading::new(codec, event);
        let mut place_in_reply = self.place_in_reply(path, world);
        loop {
            // Under the session's lock, so that parallel calls do not move each other's cursor.
            let mut read = Ok(());
            let kept = world.with_session(&mut |session| {
                let cursor = session.transcript_cursor(path);
                if let Some((reply, call)) = place_in_reply.take() {
                    cursor.begin_call(reply, call);
                }
                read = reading.read_new_lines(Path::new(path), cursor);
            });
            match kept {
                Ok(()) => read?,
                Err(_) if event.assistant_text.is_some() => return Ok(AssistantText::of(event)),
                Err(error) => return Err(WorldError::new(NoState(error))),
            }
            if reading.has_caught_up
                || !self.may_wait
                || start.elapsed() >= codec.transcript_lag()?
            {
                break;
            }
            sleep(POLL_INTERVAL);
        }

        let only_in_payload = reading.text_only_in_payload();
        if only_in_payload.text.is_some() || !reading.has_caught_up {
            _ = world.with_session(&mut |session| {
                let cursor = session.transcript_cursor(path);
                cursor.early = only_in_payload.text.as_deref().map(digest).or(cursor.early);
                cursor.is_missing = cursor.offset == 0;
            });
        }
        reading.text.extend(only_in_payload);
        Ok(reading.text)
    }

    /// The digests of the call's reply and of the call itself.
    fn place_in_reply(&self, path: &str, world: &dyn World) -> Option<(u64, u64)> {
        let call = self.event.tool.as_ref()?;
        let mut is_missing = false;
        _ = world.with_session(&mut |session| {
            is_missing = session.transcript_cursor(path).is_missing;
        });
        // A call that is shown again in another form has been given its text already.
        if is_missing || call.parent_id.is_some() {
            return None;
        }
        Some((digest(&world.reply_id()?), digest(call.id.as_ref().unwrap_or(&call.input))))
    }

    /// Whether the part that has not been searched yet shows a compaction.
    pub(crate) fn shows_new_compaction(&self, world: &dyn World) -> bool {
        let Some(path) = &self.event.transcript_path else { return false };
        let Ok(file) = fs::metadata(path) else { return false };
        let mut searched = file.len();
        let kept = world.with_session(&mut |session| {
            searched = std::mem::replace(&mut session.transcript_cursor(path).searched, file.len());
        });
        if kept.is_err() || searched >= file.len() {
            return false;
        }
        self.runtime.codec.has_compaction(path, searched, &self.runtime.site()).unwrap_or(false)
    }

    /// A name for the reply in which the model made this call, once the transcript shows it.
    pub(crate) fn reply_id(&self) -> Option<String> {
        self.ask_about_call(topic::REPLY, self.may_wait)
    }

    /// Of a shell call that has ended. A harness writes it down before it calls the hook.
    pub(crate) fn exit_code(&self) -> Option<i32> {
        let in_payload = self.event.tool.as_ref()?.exit_code;
        in_payload.or_else(|| self.ask_about_call(topic::EXIT_CODE, false)?.parse().ok())
    }

    fn ask_about_call(&self, topic: &str, may_wait: bool) -> Option<String> {
        let (call, path) = (self.event.tool.as_ref()?, self.event.transcript_path.as_ref()?);
        let (codec, site) = (self.runtime.codec, self.runtime.site());
        let deadline = Instant::now() + codec.transcript_lag().ok()?;
        // Only an id can be waited for.
        let may_wait = may_wait && call.id.is_some();
        loop {
            let answer = codec.ask_about_call(topic, call, path, &site).ok()?;
            if answer.is_some() || !may_wait || Instant::now() >= deadline {
                return answer;
            }
            sleep(POLL_INTERVAL);
        }
    }
}
