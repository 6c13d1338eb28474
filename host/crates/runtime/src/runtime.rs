//! The steps that every command takes with an event: decode, evaluate, encode.

use std::path::PathBuf;
use std::sync::Arc;

use style_engine::amend::RuleSet;
use style_engine::harness::{Reply, Site};
use style_engine::{
    Cap, Capabilities, Checkouts, Entry, Evaluation, Event, EventContext, Roots, TrackedState,
    Verdict, World,
};
use style_store::checkouts::CheckoutFinder;
use style_store::{Home, Index, Scope};
use style_wasm::{Codec, CodecError, DecodeFailure, Decoded, Library};

use crate::checkouts::AllCheckouts;
use crate::roots;

/// One harness's rules in one scope, and what it takes to run them.
#[derive(Clone, Copy)]
pub struct Runtime<'a> {
    pub home: &'a Home,
    pub scope: &'a Scope,
    pub codec: &'a Codec,
    /// For a package that is not installed, the one that inspected its plugins.
    pub library: &'a Library,
    pub index: &'a Index,
}

impl Runtime<'_> {
    /// Decodes the payload a second time, if the codec remembers something of this session. Only
    /// the first decoding, which `world` is about, tells whose session it is.
    pub fn decode_with_memory(
        &self,
        payload: &[u8],
        wired_for: Option<&str>,
        world: &dyn World,
    ) -> Result<Option<Decoded>, DecodeFailure> {
        if !self.index.header.settings.remembers {
            return Ok(None);
        }
        let mut memory = None;
        world.with_session(&mut |session| memory = session.codec.clone()).ok();
        let Some(memory) = memory else { return Ok(None) };
        self.codec.decode(payload, wired_for, Some(&memory)).map(Some)
    }

    /// Runs the engine on these entries. `cap` is the room that is left in the reply.
    pub fn evaluate(
        &self,
        entries: &[&Entry],
        cx: &EventContext,
        cap: Cap,
        tracked_state: &TrackedState,
    ) -> Evaluation {
        let capabilities = self.capabilities(cx.event);
        let mut evaluation = style_engine::run(entries, cx, capabilities, cap, tracked_state);
        if let Some(why) = &evaluation.state_failure {
            evaluation.verdict.add_notice(&format!("style: {}.", describe_state_failure(why)));
        }
        evaluation
    }

    /// These entries, for the actions that all scopes settle together.
    pub fn rule_set<'s, 'event>(
        &'s self,
        entries: &'s [&'s Entry],
        cx: &'s EventContext<'event>,
    ) -> RuleSet<'s, 'event> {
        RuleSet {
            entries,
            cx,
            tracked_state: &self.index.header.tracked_state,
            capabilities: self.capabilities(cx.event),
        }
    }

    /// A codec that remembers encodes under the session's lock, so that parallel calls cannot
    /// overwrite each other's memory. Without state it still gets to answer.
    pub fn encode(
        &self,
        Decoded { event, reply_hint }: &Decoded,
        verdict: &Verdict,
        world: &dyn World,
    ) -> Result<Reply, CodecError> {
        let mut encoded = None;
        if self.index.header.settings.remembers {
            _ = world.with_session(&mut |session| {
                let memory = session.codec.as_deref();
                let result = self.codec.encode(&event.native, reply_hint, verdict, memory);
                if let Ok((_, Some(new_memory))) = &result {
                    session.codec = Some(new_memory.clone());
                }
                encoded = Some(result);
            });
        }
        let (reply, _) = match encoded {
            Some(result) => result?,
            None => self.codec.encode(&event.native, reply_hint, verdict, None)?,
        };
        Ok(reply)
    }

    /// What a reply to this event can carry.
    pub fn capabilities(&self, event: &Event) -> Capabilities {
        for (native, kind, capabilities) in &self.index.header.events {
            if *native == event.native && *kind == event.kind {
                return *capabilities;
            }
        }
        Capabilities::default()
    }

    /// The places that paths start from, in a project whose root is known.
    pub fn roots_of(&self, project: PathBuf) -> Roots {
        let roots = roots::all(project, self.home, &self.index.scope_data().unwrap_or_default());
        Roots { checkouts: Some(self.all_checkouts(&roots)), ..roots }
    }

    /// Where the codec may look for the harness's own files.
    pub fn site(&self) -> Site {
        self.home.site(&self.index.header.settings, None)
    }

    pub(crate) fn all_checkouts(&self, roots: &Roots) -> Arc<dyn Checkouts> {
        let finder = match self.scope {
            Scope::User => None,
            Scope::Project(_) => Some(CheckoutFinder::new(self.home, self.scope)),
        };
        Arc::new(AllCheckouts::new(roots.project.clone(), self.home, finder))
    }
}

/// Words an [`Evaluation::state_failure`].
pub fn describe_state_failure(why: &str) -> String {
    format!("session state was lost or cannot be kept ({why}), so guidance may repeat")
}
