//! Answers one payload: decode, run the pipeline, encode. Every command that runs rules comes
//! through here, and they differ only in their [`Effects`].

mod assistant;
pub mod bystander;
mod checkouts;
pub mod checks;
mod effects;
mod effort;
mod gated;
pub mod native;
mod output;
pub mod plugins;
mod real_disk;
pub mod roots;
mod world;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use checkouts::{Alike, OneOfSeveral};
pub use effects::{Checks, DryRun, Effects, Facts};
pub use output::{MAX_CAUSE_CHARS, Output};
pub use real_disk::RealDisk;
use style_engine::harness::Reply;
use style_engine::{
    Cap, Capabilities, Checkouts, Entry, Event, EventContext, RecordedInputs, Roots, Session,
    Stage, StageResult, Trace, TrackedState, Verdict, World,
};
use style_store::checkouts::{CheckoutFinder, ProjectCheckout};
use style_store::{Home, Index, Place, Scope};
use style_wasm::{Codec, DecodeFailure, Decoded, Library};
use world::EventWorld;

pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;

pub struct Runtime<'a> {
    pub home: &'a Home,
    pub scope: &'a Scope,
    pub codec: &'a Codec,
    /// For a package that is not installed, the one that inspected its plugins.
    pub library: &'a Library,
    pub index: &'a Index,
    /// Only the hook has one.
    pub venue: Option<&'a RuleSite>,
    pub effects: Effects,
}

/// Where the hook runs one set of rules.
pub struct RuleSite {
    pub place: Place,
    /// Whether the session works there. If not, its call only touches files there.
    pub is_session: bool,
    pub checkout: Option<(ProjectCheckout, Arc<OneOfSeveral>)>,
}

impl RuleSite {
    pub const USER: Self = Self { place: Place::USER, is_session: true, checkout: None };

    pub fn in_checkout(home: &Home, own: ProjectCheckout, is_session: bool) -> Self {
        let checkouts = Arc::new(OneOfSeveral::new(home, &own, is_session));
        Self { place: own.place.clone(), is_session, checkout: Some((own, checkouts)) }
    }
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
    pub seen: RecordedInputs,
}

/// The fields of [`Decided`], with what came before and after it.
pub struct Answer {
    pub event: Event,
    pub traces: Vec<Trace>,
    pub verdict: Verdict,
    pub reply: Reply,
    pub problems: Vec<(Option<String>, String)>,
    pub plugin_log: Vec<String>,
}

/// Why there is no answer.
pub struct Failure {
    pub message: String,
    /// The event, if the payload showed that much.
    pub native: Option<String>,
}

impl Failure {
    pub fn at(native: Option<&str>, error: &anyhow::Error) -> Self {
        Self { message: format!("{error:#}"), native: native.map(String::from) }
    }
}

impl From<DecodeFailure> for Failure {
    fn from(failure: DecodeFailure) -> Self {
        let native = failure.native().map(String::from);
        Self { message: style_text::error_chain(&failure), native }
    }
}

impl Runtime<'_> {
    pub fn answer(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Answer, Failure> {
        let Decoded { event, reply_hint } = self.decode(payload, wired_for)?;
        let Decided { traces, mut verdict, problems, plugin_log, .. } = self.decide(&event)?;
        verdict.escape_for_terminal();
        let reply = self.encode(&event, &reply_hint, &verdict);
        let reply = reply.map_err(|error| Failure::at(Some(&event.native), &error))?;
        Ok(Answer { event, traces, verdict, reply, problems, plugin_log })
    }

    /// For an event that needs neither decoding nor a reply.
    pub fn decide(&self, event: &Event) -> Result<Decided, Failure> {
        let explains = self.effects.as_dry_run().is_some_and(|dry_run| dry_run.explains);
        self.decide_with(event, 0, |cx| {
            Ok(self.index.entries(event.kind, (!explains).then_some(cx))?)
        })
    }

    /// `context_used` is what other rules have put in the reply already.
    pub fn decide_with<'e>(
        &self,
        event: &Event,
        context_used: usize,
        select: impl FnOnce(&EventContext) -> Result<Vec<&'e Entry>>,
    ) -> Result<Decided, Failure> {
        let world = EventWorld::new(self, event);
        let explains = self.effects.as_dry_run().is_some_and(|dry_run| dry_run.explains);
        let mut cx = EventContext::new(event, &world, explains);
        cx.keeps_evidence = self.effects.as_dry_run().is_some_and(|own| own.keeps_evidence);
        let entries = select(&cx).map_err(|error| Failure::at(Some(&event.native), &error))?;
        Ok(self.run(&entries, &cx, &world, context_used))
    }

    /// Runs only these entries, and lets `look` see what was derived from the event.
    pub fn decide_among<T>(
        &self,
        entries: &[&Entry],
        event: &Event,
        look: impl FnOnce(&EventContext, Decided) -> T,
    ) -> Result<T, Failure> {
        let world = EventWorld::new(self, event);
        let cx = EventContext::new(event, &world, false);
        Ok(look(&cx, self.run(entries, &cx, &world, 0)))
    }

    /// The places that paths start from, at this event.
    pub fn roots(&self, event: &Event) -> Roots {
        EventWorld::new(self, event).roots().clone()
    }

    /// The same, for a project whose root is known.
    pub fn roots_of(&self, project: PathBuf) -> Roots {
        let roots = roots::all(project, self.home, &self.index.scope_data().unwrap_or_default());
        Roots { checkouts: Some(self.checkouts_alike(&roots)), ..roots }
    }

    fn checkouts_alike(&self, roots: &Roots) -> Arc<dyn Checkouts> {
        let project =
            (*self.scope != Scope::User).then(|| CheckoutFinder::new(self.home, self.scope));
        Arc::new(Alike::new(roots.project.clone(), self.home, project))
    }

    pub fn capabilities(&self, event: &Event) -> Capabilities {
        let mut events = self.index.header.events.iter();
        let native = events.find(|(name, kind, _)| *name == event.native && *kind == event.kind);
        native.map_or(Capabilities::default(), |(.., capabilities)| *capabilities)
    }

    fn run(
        &self,
        entries: &[&Entry],
        cx: &EventContext,
        world: &EventWorld,
        context_used: usize,
    ) -> Decided {
        let (header, event) = (&self.index.header, cx.event);
        let capabilities = self.capabilities(event);
        // A checkout that a call only reaches into keeps no account of the session.
        let is_session = self.venue.is_none_or(|venue| venue.is_session);
        let tracked_state = if is_session { header.tracked_state } else { TrackedState::of(&[]) };
        let rules = |cap: Cap| {
            let cap = Cap { limit: cap.limit.saturating_sub(context_used), ..cap };
            style_engine::run(entries, cx, capabilities, cap, tracked_state)
        };
        let mut outcome = match (&self.effects, self.scope) {
            (Effects::Live, Scope::Project(_)) if is_session => {
                gated::around(self, cx, capabilities, rules)
            }
            _ => rules(header.settings.cap),
        };

        let failed =
            outcome.traces.iter().filter(|trace| trace.step(Stage::When) == StageResult::Error);
        let mut problems: Vec<_> = failed
            .map(|trace| (Some(trace.id.clone()), trace.why.clone().unwrap_or_default()))
            .collect();
        if let Some(why) = outcome.state_failure {
            let message =
                format!("session state was lost or cannot be kept ({why}), so guidance may repeat");
            outcome.verdict.add_notice(&format!("style: {message}."));
            problems.push((None, message));
        }
        let plugin_log = world.plugins.take_log();
        Decided {
            traces: outcome.traces,
            verdict: outcome.verdict,
            problems,
            plugin_log,
            seen: world.witness.take(),
        }
    }

    /// A codec that remembers encodes under the session's lock, so that parallel calls cannot
    /// overwrite each other's memory. Without state it still gets to answer.
    pub fn encode(&self, event: &Event, hint: &str, verdict: &Verdict) -> Result<Reply> {
        let encode = |memory: Option<&str>| self.codec.encode(&event.native, hint, verdict, memory);
        let mut reply = None;
        if self.index.header.settings.remembers {
            let mut remember = |session: &mut Session| {
                reply = Some(encode(session.codec.as_deref()).map(|(reply, memory)| {
                    session.codec = memory.or(session.codec.take());
                    reply
                }));
            };
            EventWorld::new(self, event).with_session(&mut remember).ok();
        }
        Ok(reply.unwrap_or_else(|| Ok(encode(None)?.0))?)
    }

    fn decode(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Decoded, Failure> {
        let mut decoded = self.codec.decode(payload, wired_for, None)?;
        if let Some(again) = self.decode_again(payload, wired_for, &decoded.event)? {
            decoded = again;
        }
        if let Some(DryRun { facts, .. }) = self.effects.as_dry_run() {
            let event = &mut decoded.event;
            event.model = event.model.take().or_else(|| facts.model.clone());
            event.provider = event.provider.take().or_else(|| facts.provider.clone());
            event.thinking_effort =
                event.thinking_effort.take().or_else(|| facts.thinking_effort.clone());
        }
        Ok(decoded)
    }

    /// Only the decoded event says whose memory it is, so a codec that has one decodes twice.
    pub fn decode_again(
        &self,
        payload: &[u8],
        wired_for: Option<&str>,
        event: &Event,
    ) -> Result<Option<Decoded>, Failure> {
        let mut memory = None;
        if self.index.header.settings.remembers {
            let world = EventWorld::new(self, event);
            world.with_session(&mut |session| memory = session.codec.clone()).ok();
        }
        let decode = |memory: String| self.codec.decode(payload, wired_for, Some(&memory));
        Ok(memory.map(decode).transpose()?)
    }
}
