//! Rewrites, approves or redacts the call, by the rules of the user and of the project together.
//!
//! Each of the two has its own hook, and both run at once. So a hook that has such a rule reads the
//! other's rules too. Of two that could rewrite or approve, only the first does.

use std::env;
use std::hash::Hash;

use style_engine::amend::{self, Amendment, RuleSet};
use style_engine::{Action, Decision, Evaluation, EventContext, Verdict, matches_quietly};
use style_runtime::LiveWorld;
use style_store::duplicate_hooks::{self, HookEntry};
use style_store::refusals::Judge;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::Judgement;
use crate::error::HookError;
use crate::log::CallLog;
use crate::select::{LocatedRules, Selection, Selector};

const UNTRUSTED: &str = "<style-untrusted-event";
const NOT_AMENDED: &str = "style: some rules could not be loaded, so this call is neither rewritten nor approved. Run `style doctor`.";

impl Judgement<'_> {
    pub(crate) fn amend(
        &mut self,
        selector: &mut Selector,
        log: &mut CallLog,
    ) -> Result<(), HookError> {
        let is_after_call = self.decoded.event.kind.is_after_call();
        // Another scope's rule may hide what this one's text quotes.
        let quotes_output = is_after_call
            && self.verdict.context.as_ref().is_some_and(|text| text.contains(UNTRUSTED));
        if !(self.may_amend || quotes_output) || self.verdict.decision == Decision::Deny {
            return Ok(());
        }
        let (scopes, is_complete) = selector.of_all_scopes(&self.decoded.event, &self.evaluated);
        if is_after_call {
            let (payload, mut so_far) = (self.call.payload, self.verdict.clone());
            let redaction =
                self.settle(&scopes, log, |sets| amend::redact(sets, payload, &mut so_far))?;
            self.verdict = so_far;
            self.verdict.join(redaction);
        } else if !is_complete {
            self.verdict.add_notice(NOT_AMENDED);
        } else if self.claim_amendment(&scopes)? {
            self.rewrite(&scopes, selector, log)?;
            self.approve(&scopes, log)?;
        }
        Ok(())
    }

    /// The new call is judged by every scope, since no other hook will see it.
    fn rewrite(
        &mut self,
        scopes: &[LocatedRules],
        selector: &mut Selector,
        log: &mut CallLog,
    ) -> Result<(), HookError> {
        let rewriting = self.settle(scopes, log, amend::rewrite)?;
        let Some(rewritten) = rewriting.rewritten.clone() else {
            self.verdict.join(rewriting);
            return Ok(());
        };
        self.waivers.call_digest(&self.decoded.event);
        let new_event = self.decoded.event.with_call(&rewritten);
        self.first_event = Some(std::mem::replace(&mut self.decoded.event, new_event));
        // This hook's own scope stays the first, which keeps the codec's memory.
        let (own, others): (Vec<_>, Vec<_>) =
            scopes.iter().cloned().partition(|rules| self.is_own(rules));
        (self.evaluated, self.touched_dirs) = (Vec::new(), None);
        for rules in own.into_iter().chain(others) {
            self.evaluate(
                Selection { scope: rules.scope().clone(), located_rules: Ok(rules) },
                log,
            )?;
        }
        for selection in selector.for_touched_files(self.take_progress()) {
            self.evaluate(selection, log)?;
        }
        if self.verdict.decision == Decision::Deny {
            let script = style_text::excerpt(&rewritten.script);
            self.verdict.reason = Some(format!(
                "A rule makes this call {script}, and that is refused. {}",
                self.verdict.reason.take().unwrap_or_default()
            ));
            return Ok(());
        }
        // The word about the rewrite comes first, so that no limit cuts it off.
        let guidance = std::mem::replace(&mut self.verdict, rewriting);
        self.verdict.join(guidance);
        Ok(())
    }

    fn approve(&mut self, scopes: &[LocatedRules], log: &mut CallLog) -> Result<(), HookError> {
        if self.is_in_doubt || self.verdict.decision.stops() {
            return Ok(());
        }
        let others = Vec::from_iter(scopes.iter().map(|rules| !self.is_own(rules)));
        let approval = self.settle(scopes, log, |sets| {
            // The harness would let that hook's refusal win, but not every harness has loaded it.
            let is_stopped =
                sets.iter().zip(others).any(|(set, is_other)| is_other && has_a_refusal(set));
            amend::approve(if is_stopped { &[] } else { sets })
        })?;
        self.verdict.join(approval);
        Ok(())
    }

    fn is_own(&self, rules: &LocatedRules) -> bool {
        self.evaluated.iter().any(|own| own.location.has_session && own.scope() == rules.scope())
    }

    /// Gives `decide` each scope's entries for the event, and logs what it makes of them.
    fn settle(
        &self,
        scopes: &[LocatedRules],
        log: &mut CallLog,
        decide: impl FnOnce(&[RuleSet]) -> Amendment,
    ) -> Result<Verdict, HookError> {
        let event = &self.decoded.event;
        let runtimes =
            Vec::from_iter(scopes.iter().map(|scope| self.call.runtime(self.codec, &scope.rules)));
        let mut worlds = Vec::from_iter(scopes.iter().zip(&runtimes).map(|(scope, runtime)| {
            LiveWorld::new(*runtime, &scope.location, event, &self.waivers)
        }));
        if log.is_recording() {
            worlds.iter_mut().for_each(LiveWorld::start_recording);
        }
        let contexts =
            Vec::from_iter(worlds.iter().map(|world| EventContext::new(event, world, false)));
        let entries = scopes
            .iter()
            .zip(&contexts)
            .map(|(scope, cx)| self.call.loader.entries(&scope.rules, cx));
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let sets = Vec::from_iter(
            runtimes
                .iter()
                .zip(&entries)
                .zip(&contexts)
                .map(|((runtime, entries), cx)| runtime.rule_set(entries, cx)),
        );

        let Amendment { verdict, traces } = decide(&sets);
        for ((scope, world), traces) in
            scopes.iter().zip(&worlds).zip(traces).filter(|(_, traces)| !traces.is_empty())
        {
            let decision = if traces.iter().any(|trace| trace.fired()) {
                verdict.decision
            } else {
                Decision::Pass
            };
            let evaluation = Evaluation {
                verdict: Verdict { decision, ..Verdict::PASS },
                traces,
                state_failure: None,
            };
            log.note_plugin_log(world.take_plugin_log());
            log.note_evaluation(scope.scope(), evaluation, world.take_recorded());
        }
        Ok(verdict)
    }

    /// False if the other hook has come first.
    fn claim_amendment(&self, scopes: &[LocatedRules]) -> Result<bool, HookError> {
        let event = &self.decoded.event;
        let mut has_a_rival = false;
        for other in scopes.iter().filter(|rules| !self.is_own(rules)) {
            let world = LiveWorld::new(
                self.call.runtime(self.codec, &other.rules),
                &other.location,
                event,
                &self.waivers,
            );
            let entries =
                self.call.loader.entries(&other.rules, &EventContext::new(event, &world, false))?;
            has_a_rival |= entries.iter().any(|entry| entry.rule.action.properties().amends);
        }
        if !has_a_rival {
            return Ok(true);
        }
        let mut key = Xxh3Default::new();
        ("amend", xxh3_128(self.call.payload), &self.call.request.harness, env::current_dir().ok())
            .hash(&mut key);
        let entry =
            if self.call.judge() == Judge::User { HookEntry::User } else { HookEntry::Project };
        Ok(duplicate_hooks::should_judge(&self.call.home().state_dir(), key.digest128(), entry))
    }
}

/// As far as that can be told without running anything.
fn has_a_refusal(set: &RuleSet) -> bool {
    let mut guards =
        set.entries.iter().filter(|entry| matches!(entry.rule.action, Action::Block | Action::Ask));
    guards.any(|entry| {
        matches_quietly(entry, set.cx) == Some(true) && !set.cx.world.is_muted(&entry.name(), false)
    })
}
