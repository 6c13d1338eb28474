//! Answers one payload: decode, run the pipeline, encode. Every command that runs rules comes
//! through here, and they differ only in their [`Effects`].

mod assistant;
pub mod checks;
mod effects;
mod effort;
mod gated;
pub mod hook;
mod native;
pub mod plugins;
pub mod roots;
mod world;

use std::path::PathBuf;

use anyhow::Result;

use crate::engine::{
    self, Capabilities, Entry, Event, Roots, Seen, Session, Stage, Step, Subject, Trace, Verdict,
    World,
};
use crate::harness::Reply;
use crate::plugin::{Codec, DecodeFailure, Decoded};
use crate::store::{Home, Index, Scope};
pub use effects::{Checks, Effects, Facts, Rehearsal};
use world::EventWorld;

pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;

pub struct Runtime<'a> {
    pub home: &'a Home,
    pub scope: &'a Scope,
    pub codec: &'a Codec,
    pub index: &'a Index,
    pub effects: Effects,
}

/// What the rules made of an event.
pub struct Decided {
    pub traces: Vec<Trace>,
    pub verdict: Verdict,
    /// What went wrong without stopping the answer, and in which entry.
    pub problems: Vec<(Option<String>, String)>,
    /// What plugins logged or printed, which may quote the event.
    pub plugin_log: Vec<String>,
    /// What else the verdict depended on.
    pub seen: Seen,
}

/// The fields of [`Decided`], with what came before and after it.
pub struct Answer {
    pub event: Event,
    pub traces: Vec<Trace>,
    pub verdict: Verdict,
    pub reply: Reply,
    pub problems: Vec<(Option<String>, String)>,
    pub plugin_log: Vec<String>,
    pub seen: Seen,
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
    fn damaged(event: &Event, error: &anyhow::Error) -> Self {
        Self { index_is_damaged: true, ..Self::at(Some(&event.native), error) }
    }

    fn at(native: Option<&str>, error: &anyhow::Error) -> Self {
        Self {
            message: format!("{error:#}"),
            native: native.map(String::from),
            index_is_damaged: false,
        }
    }
}

impl From<DecodeFailure> for Failure {
    fn from(DecodeFailure { message, native, .. }: DecodeFailure) -> Self {
        Self { message, native, index_is_damaged: false }
    }
}

impl Runtime<'_> {
    pub fn answer(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Answer, Failure> {
        self.answer_with(payload, wired_for, |_, _, _| {})
    }

    /// `amend` has the last word on the verdict.
    pub fn answer_with(
        &self,
        payload: &[u8],
        wired_for: Option<&str>,
        amend: impl FnOnce(&Event, Capabilities, &mut Verdict),
    ) -> Result<Answer, Failure> {
        let Decoded { event, reply_hint } = self.decode(payload, wired_for)?;
        let Decided { traces, mut verdict, problems, plugin_log, seen } = self.decide(&event)?;
        amend(&event, self.capabilities(&event), &mut verdict);
        verdict.disarm();
        let reply = self.encode(&event, &reply_hint, &verdict);
        let reply = reply.map_err(|error| Failure::at(Some(&event.native), &error))?;
        Ok(Answer { event, traces, verdict, reply, problems, plugin_log, seen })
    }

    /// For an event that needs neither decoding nor a reply.
    pub fn decide(&self, event: &Event) -> Result<Decided, Failure> {
        let world = EventWorld::new(self, event);
        let explains = self.effects.rehearsed().is_some_and(|rehearsal| rehearsal.explains);
        let mut subject = Subject::new(event, &world, explains);
        subject.keeps_evidence = self.effects.rehearsed().is_some_and(|own| own.keeps_evidence);
        let entries = self.index.entries(event.kind, (!explains).then_some(&subject));
        self.run(&entries.map_err(|error| Failure::damaged(event, &error))?, &subject, &world)
    }

    /// Runs only these entries, and lets `look` see what was derived from the event.
    pub fn decide_among<T>(
        &self,
        entries: &[&Entry],
        event: &Event,
        look: impl FnOnce(&Subject, Decided) -> T,
    ) -> Result<T, Failure> {
        let world = EventWorld::new(self, event);
        let subject = Subject::new(event, &world, false);
        Ok(look(&subject, self.run(entries, &subject, &world)?))
    }

    /// The places that paths start from, at this event.
    pub fn roots(&self, event: &Event) -> Roots {
        EventWorld::new(self, event).roots().clone()
    }

    /// The same, for a project whose root is known.
    pub fn roots_of(&self, project: PathBuf) -> Roots {
        roots::all(project, self.home, &self.index.surroundings().unwrap_or_default())
    }

    fn capabilities(&self, event: &Event) -> Capabilities {
        let mut events = self.index.header.events.iter();
        let native = events.find(|(name, kind, _)| *name == event.native && *kind == event.kind);
        native.map_or(Capabilities::default(), |(.., capabilities)| *capabilities)
    }

    fn run(
        &self,
        entries: &[&Entry],
        subject: &Subject,
        world: &EventWorld,
    ) -> Result<Decided, Failure> {
        let (header, event) = (&self.index.header, subject.event);
        let capabilities = self.capabilities(event);
        let rules = |cap| engine::run(entries, subject, capabilities, cap, header.interests);
        let mut outcome = match (&self.effects, self.scope) {
            (Effects::Live, Scope::Project(_)) => gated::around(self, subject, capabilities, rules),
            _ => rules(header.traits.cap),
        };
        world.check_index().map_err(|error| Failure::damaged(event, &error))?;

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
        let plugin_log = world.plugins.take_log();
        Ok(Decided {
            traces: outcome.traces,
            verdict: outcome.verdict,
            problems,
            plugin_log,
            seen: world.witness.take(),
        })
    }

    /// A codec that remembers encodes under the session's lock, so that parallel calls cannot
    /// overwrite each other's memory. Without state it still gets to answer.
    fn encode(&self, event: &Event, hint: &str, verdict: &Verdict) -> Result<Reply> {
        let encode = |memory: Option<&str>| self.codec.encode(&event.native, hint, verdict, memory);
        let mut reply = None;
        if self.index.header.traits.remembers {
            let mut remember = |session: &mut Session| {
                reply = Some(encode(session.codec.as_deref()).map(|(reply, memory)| {
                    session.codec = memory.or(session.codec.take());
                    reply
                }));
            };
            EventWorld::new(self, event).with_session(&mut remember).ok();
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
        if let Some(Rehearsal { facts, .. }) = self.effects.rehearsed() {
            let event = &mut decoded.event;
            event.model = event.model.take().or_else(|| facts.model.clone());
            event.provider = event.provider.take().or_else(|| facts.provider.clone());
            event.thinking_effort =
                event.thinking_effort.take().or_else(|| facts.thinking_effort.clone());
        }
        Ok(decoded)
    }
}
