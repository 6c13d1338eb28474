//! Answers one payload: decode, run the pipeline, encode. `hook` and `explain` both come through
//! here, and differ only in their [`Effects`].

mod checks;
mod effort;
pub mod hook;
mod native;
mod roots;
mod world;

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::engine::{
    self, Capabilities, Event, Session, Stage, Step, Subject, Trace, Verdict, World,
};
use crate::harness::Reply;
use crate::plugin::{Codec, DecodeFailure, Decoded};
use crate::store::{Home, Index, Scope};
use world::EventWorld;

pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;

pub struct Runtime<'a> {
    pub home: &'a Home,
    pub scope: &'a Scope,
    pub codec: &'a Codec,
    pub index: &'a Index,
    pub effects: Effects,
}

pub enum Effects {
    /// A real event: state is kept and checks run.
    Live,
    /// Nothing is written, and every entry is traced.
    Rehearsal {
        /// Where the starting state is read from; without one it is empty.
        state_dir: Option<PathBuf>,
        facts: Facts,
        run_checks: bool,
        project: Option<PathBuf>,
    },
}

/// What a payload lacks, supplied by the user.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    model: Option<String>,
    provider: Option<String>,
    thinking_effort: Option<String>,
    pub harness_version: Option<String>,
}

pub struct Answer {
    pub event: Event,
    pub traces: Vec<Trace>,
    pub verdict: Verdict,
    pub reply: Reply,
    /// What went wrong without stopping the answer, and in which entry.
    pub problems: Vec<(Option<String>, String)>,
}

/// Why there is no answer.
pub struct Failure {
    pub message: String,
    /// The event, if the payload showed that much.
    pub native: Option<String>,
    /// Making the index again may help.
    pub index_is_damaged: bool,
}

impl Failure {
    fn at(native: Option<&str>, error: &anyhow::Error) -> Self {
        Self {
            message: format!("{error:#}"),
            native: native.map(String::from),
            index_is_damaged: false,
        }
    }
}

impl From<DecodeFailure> for Failure {
    fn from(DecodeFailure { message, native }: DecodeFailure) -> Self {
        Self { message, native, index_is_damaged: false }
    }
}

impl Runtime<'_> {
    pub fn answer(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Answer, Failure> {
        let header = &self.index.header;
        let Decoded { event, reply_hint } = self.decode(payload, wired_for)?;
        let world = EventWorld::new(self, &event);
        let is_live = matches!(self.effects, Effects::Live);
        let subject = Subject::new(&event, &world, !is_live);
        let damaged =
            |error| Failure { index_is_damaged: true, ..Failure::at(Some(&event.native), &error) };
        let entries =
            self.index.entries(event.kind, is_live.then_some(&subject)).map_err(damaged)?;
        let native = header
            .events
            .iter()
            .find(|(name, kind, _)| *name == event.native && *kind == event.kind);
        let capabilities =
            native.map_or(Capabilities::default(), |(.., capabilities)| *capabilities);
        let mut outcome =
            engine::run(&entries, &subject, capabilities, header.traits.cap, header.interests);
        world.check_index().map_err(damaged)?;

        let failed = outcome.traces.iter().filter(|trace| trace.step(Stage::When) == Step::Error);
        let mut problems: Vec<_> = failed
            .map(|trace| (Some(trace.id.clone()), trace.why.clone().unwrap_or_default()))
            .collect();
        if let Some(why) = outcome.state_failure {
            let message = format!(
                "session state cannot be kept ({why}), so guidance may repeat, and interrupts and stop gates are off"
            );
            outcome.verdict.add_notice(&format!("style: {message}."));
            problems.push((None, message));
        }
        let reply = self.encode(&world, &event, &reply_hint, &outcome.verdict);
        let reply = reply.map_err(|error| Failure::at(Some(&event.native), &error))?;
        Ok(Answer { traces: outcome.traces, verdict: outcome.verdict, reply, problems, event })
    }

    /// A codec that remembers encodes under the session's lock, so that parallel calls cannot
    /// overwrite each other's memory. Without state it still gets to answer.
    fn encode(
        &self,
        world: &EventWorld,
        event: &Event,
        hint: &str,
        verdict: &Verdict,
    ) -> Result<Reply> {
        let encode = |memory: Option<&str>| self.codec.encode(&event.native, hint, verdict, memory);
        let mut reply = None;
        if self.index.header.traits.remembers {
            let mut remember = |session: &mut Session| {
                reply = Some(encode(session.codec.as_deref()).map(|(reply, memory)| {
                    session.codec = memory.or(session.codec.take());
                    reply
                }));
            };
            world.with_session(&mut remember).ok();
        }
        reply.unwrap_or_else(|| Ok(encode(None)?.0))
    }

    fn decode(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Decoded, Failure> {
        let mut decoded = self.codec.decode(payload, wired_for, None)?;
        // Only the decoded event says whose memory it is, so a codec that has one decodes twice.
        if self.index.header.traits.remembers {
            let mut memory = None;
            EventWorld::new(self, &decoded.event)
                .with_session(&mut |session| memory = session.codec.clone())
                .ok();
            if memory.is_some() {
                decoded = self.codec.decode(payload, wired_for, memory.as_deref())?;
            }
        }
        if let Effects::Rehearsal { facts, .. } = &self.effects {
            let event = &mut decoded.event;
            event.model = event.model.take().or_else(|| facts.model.clone());
            event.provider = event.provider.take().or_else(|| facts.provider.clone());
            event.thinking_effort =
                event.thinking_effort.take().or_else(|| facts.thinking_effort.clone());
        }
        Ok(decoded)
    }
}
