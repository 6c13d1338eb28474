//! Puts one event before each set of rules that applies to it, and joins their verdicts.

mod amend;

use std::collections::BTreeSet;
use std::env;
use std::hash::Hash;

use style_engine::amend::judges_again;
use style_engine::{
    Cap, Decision, Entry, Evaluation, Event, EventContext, Target, TrackedState, Verdict,
};
use style_runtime::{LiveWorld, Runtime, Waivers};
use style_store::duplicate_hooks::{self, HookEntry};
use style_store::{HookScope, Index, Scope};
use style_wasm::{Codec, Decoded};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::call::Call;
use crate::error::HookError;
use crate::gate::Gate;
use crate::log::CallLog;
use crate::select::{LocatedRules, Progress, Selection, SessionFinder, TouchedDirs};
use crate::{Output, failure_reply, notices};

/// The verdict on one event, as it grows.
pub(crate) struct Judgement<'a> {
    call: &'a Call<'a>,
    codec: &'a Codec,
    decoded: Decoded,
    verdict: Verdict,
    /// The first of these keeps the codec's memory of the session.
    evaluated: Vec<LocatedRules>,
    /// The scopes that the other hook entry answers for.
    left_to_other_entry: BTreeSet<Scope>,
    touched_dirs: Option<TouchedDirs>,
    waivers: Waivers<'a>,
    /// Whether one of this hook's own rules could approve or change the call.
    may_amend: bool,
    /// Whether some guard could not be checked.
    is_in_doubt: bool,
    /// The event as the harness sent it, once its call has been rewritten.
    first_event: Option<Event>,
}

impl<'a> Judgement<'a> {
    pub(crate) fn new(call: &'a Call<'a>, codec: &'a Codec, decoded: Decoded) -> Self {
        Self {
            call,
            codec,
            decoded,
            verdict: Verdict::PASS,
            evaluated: Vec::new(),
            left_to_other_entry: BTreeSet::new(),
            touched_dirs: None,
            waivers: Waivers::new(call.home(), call.loader.harness(), call.judge(), call.payload),
            may_amend: false,
            is_in_doubt: false,
            first_event: None,
        }
    }

    pub(crate) fn take_progress(&mut self) -> Progress<'_> {
        Progress {
            event: &self.decoded.event,
            is_refused: self.verdict.decision == Decision::Deny,
            evaluated: &self.evaluated,
            left_to_other_entry: &self.left_to_other_entry,
            touched_dirs: self.touched_dirs.take(),
        }
    }

    /// Adds the verdict of one set of rules. One that fails must not take the others' refusals
    /// with it, so its failure becomes a verdict too.
    pub(crate) fn evaluate(
        &mut self,
        Selection { scope, located_rules }: Selection,
        log: &mut CallLog,
    ) -> Result<(), HookError> {
        let located_rules = match located_rules {
            Ok(located_rules) => located_rules,
            Err(error) => {
                let finder = SessionFinder::new(self.call, self.decoded.event.cwd.as_deref());
                let place = finder.likeliest_place(&scope);
                let index = place.and_then(|place| self.call.loader.stored_index(&place));
                self.add_failure(&scope, index.as_ref(), &error, log);
                return Ok(());
            }
        };
        if self.verdict.decision == Decision::Deny {
            return Ok(());
        }
        let is_rewritten = self.first_event.is_some();
        if !is_rewritten && !self.claim_event(&located_rules) {
            tracing::debug!(%scope, "the other hook entry judges this event");
            self.left_to_other_entry.insert(scope);
            return Ok(());
        }
        if !is_rewritten && self.evaluated.is_empty() {
            self.decode_with_memory(&located_rules)?;
        }
        if !is_rewritten {
            log.note_location(self.call, &located_rules.location);
        }
        match self.run_rules(&located_rules, log) {
            Ok(verdict) => self.verdict.join(verdict),
            Err(error) => self.add_failure(&scope, Some(&located_rules.rules.index), &error, log),
        }
        self.evaluated.push(located_rules);
        Ok(())
    }

    fn run_rules(
        &mut self,
        located_rules: &LocatedRules,
        log: &mut CallLog,
    ) -> Result<Verdict, HookError> {
        let LocatedRules { location, rules } = located_rules;
        let (runtime, event) = (self.call.runtime(self.codec, rules), &self.decoded.event);
        let mut world = LiveWorld::new(runtime, location, event, &self.waivers);
        if log.is_recording() {
            world.start_recording();
        }
        let cx = EventContext::new(event, &world, false);
        if location.checkout.is_some() && self.touched_dirs.is_none() {
            self.touched_dirs = Some(TouchedDirs::of(&cx));
        }

        // All that is needed of the index is read before the first side effect.
        let mut entries = self.entries(located_rules, &cx)?;
        if let Some(first) = &self.first_event {
            let first_world = LiveWorld::new(runtime, location, first, &self.waivers);
            let first_cx = EventContext::new(first, &first_world, false);
            entries.retain(|entry| judges_again(entry, &first_cx));
        }
        self.may_amend |= location.has_session
            && entries.iter().any(|entry| entry.rule.action.properties().amends);
        let mut evaluation = self.run_with_gate(runtime, located_rules, &entries, &cx);
        self.is_in_doubt |= !evaluation.may_be_approved();
        if self.first_event.is_none() && location.has_session && runtime.capabilities(event).notice
        {
            notices::add_due(self.call, located_rules, event, &mut evaluation.verdict, log);
        }

        let verdict = evaluation.verdict.clone();
        log.note_plugin_log(world.take_plugin_log());
        log.note_evaluation(located_rules.scope(), evaluation, world.take_recorded());
        Ok(verdict)
    }

    fn run_with_gate(
        &self,
        runtime: Runtime,
        LocatedRules { location, .. }: &LocatedRules,
        entries: &[&Entry],
        cx: &EventContext,
    ) -> Evaluation {
        let header = &runtime.index.header;
        // A checkout that a call only reaches into keeps no account of the session.
        let tracked_state =
            if location.has_session { &header.tracked_state } else { &TrackedState::default() };
        let cap = header.settings.cap;
        let Some(mut gate) = Gate::find(runtime, location, cx) else {
            return runtime.evaluate(entries, cx, self.room_left(cap), tracked_state);
        };
        if let Some(refusal) = gate.before_rules() {
            return refusal;
        }
        let cap = self.room_left(gate.room_for_rules(cap));
        gate.after_rules(runtime.evaluate(entries, cx, cap, tracked_state))
    }

    /// Takes off what other rules have put in the reply already.
    fn room_left(&self, cap: Cap) -> Cap {
        let Some(context) = &self.verdict.context else { return cap };
        let used = cap.measure(context) + Cap::SEPARATOR.len();
        Cap { limit: cap.limit.saturating_sub(used), ..cap }
    }

    /// The entries that could match the event. Where the session does not work, only file rules
    /// apply, and not those that its own checkout has applied to all files already.
    fn entries<'r>(
        &self,
        located_rules: &'r LocatedRules,
        cx: &EventContext,
    ) -> Result<Vec<&'r Entry>, HookError> {
        let mut entries = self.call.loader.entries(&located_rules.rules, cx)?;
        if located_rules.location.has_session {
            return Ok(entries);
        }
        let mut with_session = self.evaluated.iter().filter(|done| done.location.has_session);
        let applied = match with_session.find(|done| done.scope() == located_rules.scope()) {
            Some(done) => self.call.loader.entries(&done.rules, cx)?,
            None => Vec::new(),
        };
        entries.retain(|entry| match &entry.rule.target {
            Target::File { paths, .. } => paths.starts_in_project() || !applied.contains(entry),
            _ => false,
        });
        Ok(entries)
    }

    /// A harness may call both a project's own hook entry and the one for all projects. The first
    /// leaves a claim on the event. False if this is the second.
    fn claim_event(&self, located_rules: &LocatedRules) -> bool {
        let (scope, request) = (located_rules.scope(), self.call.request);
        if *scope == Scope::User || self.evaluated.iter().any(|done| done.scope() == scope) {
            return true;
        }
        if self.left_to_other_entry.contains(scope) {
            return false;
        }
        let entry = match request.scope {
            HookScope::One(_) => HookEntry::Project,
            HookScope::Projects => HookEntry::User,
        };
        let mut key = Xxh3Default::new();
        (xxh3_128(self.call.payload), &request.harness, env::current_dir().ok()).hash(&mut key);
        (scope.to_string(), located_rules.location.has_session, located_rules.rules.version())
            .hash(&mut key);
        duplicate_hooks::should_judge(&request.home.state_dir(), key.digest128(), entry)
    }

    fn decode_with_memory(&mut self, located_rules: &LocatedRules) -> Result<(), HookError> {
        let runtime = self.call.runtime(self.codec, &located_rules.rules);
        let world =
            LiveWorld::new(runtime, &located_rules.location, &self.decoded.event, &self.waivers);
        let wired_for = self.call.request.event.as_deref();
        if let Some(decoded) = runtime.decode_with_memory(self.call.payload, wired_for, &world)? {
            self.decoded = decoded;
        }
        Ok(())
    }

    fn add_failure(
        &mut self,
        scope: &Scope,
        index: Option<&Index>,
        error: &HookError,
        log: &mut CallLog,
    ) {
        log.note_error(scope, error);
        self.is_in_doubt = true;
        let native = &self.decoded.event.native;
        let verdict = failure_reply::verdict_for_scope(self.call, scope, index, error, native);
        self.verdict.join(verdict);
    }

    /// Fails with `NotApproved` if the hook entry is for one scope, and that has no rules here.
    pub(crate) fn encode(mut self, log: &mut CallLog) -> Result<Output, HookError> {
        let event = self.first_event.as_ref().unwrap_or(&self.decoded.event);
        if self.verdict.decision == Decision::Deny {
            self.waivers.settle_refusal(event, log.refusing_rules());
        } else {
            self.waivers.settle_pass(event);
        }
        self.verdict.escape_for_terminal();
        tracing::debug!(decision = %self.verdict.decision, "encoding the verdict");
        let Decoded { event, reply_hint } = &self.decoded;
        let encoded = if let Some(LocatedRules { location, rules }) = self.evaluated.first() {
            let runtime = self.call.runtime(self.codec, rules);
            runtime.encode(
                &self.decoded,
                &self.verdict,
                &LiveWorld::new(runtime, location, event, &self.waivers),
            )
        } else if self.verdict.notice.is_some() {
            let encoded = self.codec.encode(&event.native, reply_hint, &self.verdict, None);
            encoded.map(|(reply, _)| reply)
        } else if let HookScope::One(scope) = &self.call.request.scope
            && self.left_to_other_entry.is_empty()
        {
            return Err(self.call.not_approved(scope));
        } else {
            return Ok(Output::default());
        };
        let mut output = match encoded {
            Ok(reply) => Output::from(reply),
            Err(error) => return Err(HookError::Encode { native: event.native.clone(), error }),
        };
        output.refuses_call = event.kind.has_tool() && self.verdict.decision == Decision::Deny;
        if !output.refuses_by_exit_code() {
            for problem in log.problems_for_stderr() {
                output.add_to_stderr(&problem);
            }
        }
        log.note_event(self.decoded.event);
        Ok(output)
    }
}
