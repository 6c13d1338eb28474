//! Runs the rules on an event without writing anything.

mod world;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use style_engine::amend::{self, Amendment};
use style_engine::git::Git;
use style_engine::harness::Reply;
use style_engine::{
    AssistantText, Decision, Disk, Entry, Evaluation, Event, EventContext, RecordedInputs, Roots,
    Session, Trace, Verdict, World,
};
use style_store::IndexError;
use style_text::Diagnose;
use style_wasm::{CodecError, DecodeFailure, Decoded};
use world::SimulatedWorld;

use crate::{Runtime, describe_state_failure};

/// By default, state starts empty, files are the real ones, and no check runs.
pub struct DryRun<'a> {
    pub runtime: Runtime<'a>,
    pub inputs: Inputs,
    pub project: ProjectRoot,
    pub facts: Facts,
    /// Stands in for what the model has written before the next event.
    pub assistant_text: Option<AssistantText>,
    pub checks: Checks,
    pub detail: Detail,
    pub heeds_mutes: bool,
    /// Where a session's starting state is read from.
    pub state_dir: Option<PathBuf>,
    /// The state so far by session id, which carries over from one event to the next.
    pub sessions: RefCell<HashMap<String, Session>>,
}

/// Where the rules get what the payload does not hold.
pub enum Inputs {
    Real,
    /// These stand in for the file system and for git.
    MadeUpFiles(Box<dyn Disk>, Box<dyn Git>),
    /// What was read when the event happened. It stands in for the file system, the transcript,
    /// the codec's inquiries and the checks that are skipped.
    Recorded(RecordedInputs),
}

pub enum ProjectRoot {
    /// Found from each event, as the hook does.
    OfEvent,
    /// This one, unless the rules are bound to a project.
    Default(PathBuf),
    /// Known already, which spares every event the search.
    Known(Roots),
}

#[derive(Clone, Copy, Default)]
pub enum Checks {
    #[default]
    Skip,
    Run,
    /// Every check is taken to end with this exit code.
    Exit(i32),
}

/// What the traces hold beyond how far each rule got.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    None,
    /// What each rule matched.
    Evidence,
    /// Every entry on the event, with what it matched or the reason for its miss.
    Reasons,
}

/// What a payload lacks, supplied by the user.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    pub model: Option<String>,
    pub provider: Option<String>,
    pub thinking_effort: Option<String>,
    pub harness_version: Option<String>,
}

/// What the hook would reply to a payload, and why.
pub struct Answer {
    pub event: Event,
    pub traces: Vec<Trace>,
    pub verdict: Verdict,
    pub reply: Reply,
    /// What plugins logged or printed, which may quote the event.
    pub plugin_log: Vec<String>,
    /// Whether some rule came to a check that was not run.
    pub skipped_a_check: bool,
    state_failure: Option<String>,
}

impl Answer {
    /// The first thing that went wrong without stopping the answer.
    pub fn first_problem(&self) -> Option<String> {
        match self.traces.iter().find(|trace| trace.failure_summary.is_some()) {
            Some(failed) => failed.why.clone(),
            None => self.state_failure.as_deref().map(describe_state_failure),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DryRunError {
    #[error(transparent)]
    Decode(#[from] DecodeFailure),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Encode(#[from] CodecError),
}

impl Diagnose for DryRunError {}

impl<'a> DryRun<'a> {
    pub fn new(runtime: Runtime<'a>) -> Self {
        Self {
            runtime,
            inputs: Inputs::Real,
            project: ProjectRoot::OfEvent,
            facts: Facts::default(),
            assistant_text: None,
            checks: Checks::Skip,
            detail: Detail::None,
            heeds_mutes: false,
            state_dir: None,
            sessions: RefCell::default(),
        }
    }

    /// Takes the hook's steps: decode, select, evaluate, encode.
    pub fn answer(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Answer, DryRunError> {
        let decoded = self.decode(payload, wired_for)?;
        let world = SimulatedWorld::new(self, &decoded.event);
        let Evaluation { mut verdict, traces, state_failure } =
            self.evaluate_in(&world, &decoded.event, payload)?;
        verdict.escape_for_terminal();
        let reply = self.runtime.encode(&decoded, &verdict, &world)?;
        let (plugin_log, skipped_a_check) = (world.take_plugin_log(), world.skipped_a_check());
        Ok(Answer {
            event: decoded.event,
            traces,
            verdict,
            reply,
            plugin_log,
            skipped_a_check,
            state_failure,
        })
    }

    /// For an event that needs neither decoding nor a reply.
    pub fn evaluate(&self, event: &Event) -> Result<Evaluation, IndexError> {
        self.evaluate_in(&SimulatedWorld::new(self, event), event, &[])
    }

    /// For a caller that takes the steps itself.
    pub fn world<'e>(&'e self, event: &'e Event) -> impl World + 'e {
        SimulatedWorld::new(self, event)
    }

    /// Evaluates only these entries.
    pub fn evaluate_entries(&self, entries: &[&Entry], cx: &EventContext) -> Evaluation {
        let header = &self.runtime.index.header;
        self.runtime.evaluate(entries, cx, header.settings.cap, &header.tracked_state)
    }

    fn decode(&self, payload: &[u8], wired_for: Option<&str>) -> Result<Decoded, DecodeFailure> {
        let first = self.runtime.codec.decode(payload, wired_for, None)?;
        let second =
            self.runtime.decode_with_memory(payload, wired_for, &self.world(&first.event))?;
        let mut decoded = second.unwrap_or(first);
        let (event, facts) = (&mut decoded.event, self.facts.clone());
        event.model = event.model.take().or(facts.model);
        event.provider = event.provider.take().or(facts.provider);
        event.thinking_effort = event.thinking_effort.take().or(facts.thinking_effort);
        Ok(decoded)
    }

    fn evaluate_in(
        &self,
        world: &dyn World,
        event: &Event,
        payload: &[u8],
    ) -> Result<Evaluation, IndexError> {
        let (cx, entries) = self.select(world, event)?;
        let mut evaluation = self.evaluate_entries(&entries, &cx);
        if evaluation.verdict.decision == Decision::Deny
            || !entries.iter().any(|entry| entry.rule.action.properties().amends)
        {
            return Ok(evaluation);
        }
        let sets = [self.runtime.rule_set(&entries, &cx)];
        let redaction = amend::redact(&sets, payload, &mut evaluation.verdict);
        for Amendment { verdict, traces } in [redaction, amend::rewrite(&sets)] {
            evaluation.add(verdict, traces.concat());
        }
        let Some(rewritten) = &evaluation.verdict.rewritten else {
            self.approve(&entries, &cx, &mut evaluation);
            return Ok(evaluation);
        };
        let new_event = event.with_call(rewritten);
        let new_world = SimulatedWorld::new(self, &new_event);
        let (new_cx, mut new_entries) = self.select(&new_world, &new_event)?;
        new_entries.retain(|entry| amend::judges_again(entry, &cx));
        let Evaluation { verdict, mut traces, .. } = self.evaluate_entries(&new_entries, &new_cx);
        traces.retain(|trace| !trace.action.properties().amends);
        evaluation.add(verdict, traces);
        self.approve(&new_entries, &new_cx, &mut evaluation);
        Ok(evaluation)
    }

    fn select<'e>(
        &self,
        world: &'e dyn World,
        event: &'e Event,
    ) -> Result<(EventContext<'e>, Vec<&Entry>), IndexError> {
        let explains = self.detail == Detail::Reasons;
        let mut cx = EventContext::new(event, world, explains);
        cx.keeps_evidence = self.detail != Detail::None;
        let entries =
            self.runtime.index.entries(event.kind, if explains { None } else { Some(&cx) })?;
        Ok((cx, entries))
    }

    fn approve(&self, entries: &[&Entry], cx: &EventContext, evaluation: &mut Evaluation) {
        if evaluation.may_be_approved() {
            let Amendment { verdict, traces } =
                amend::approve(&[self.runtime.rule_set(entries, cx)]);
            evaluation.add(verdict, traces.concat());
        }
    }
}
