//! The rules that could not be evaluated. However many they are, each cause is told once.

use style_text::list;

use super::Resolver;
use crate::matching::{Failure, Match};
use crate::session::ClaimKey;
use crate::{Action, Entry, Fail, Stage, StageResult};

const MAX_NAMED_RULES: usize = 3;
const MAX_NAMED_CAUSES: usize = 5;

/// An entry that could not be evaluated.
struct Failed<'a> {
    /// The position of the entry, and of its trace.
    at: usize,
    entry: &'a Entry,
    failure: &'a Failure,
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn refuse_for_failures(&mut self) -> Option<String> {
        if self.event.kind.is_stop() { self.refuse_unchecked_stop() } else { self.fail_closed() }
    }

    fn fail_closed(&mut self) -> Option<String> {
        let mut failures = self.failures();
        failures.retain(|failed| failed.entry.fails_closed());
        let mut sentences = Vec::new();
        for cause in causes_of(&failures) {
            let (rules, why) = (cause.rules(), cause.why);
            let verb = if cause.has_one_rule() { "fails" } else { "fail" };
            sentences.push(format!("The {rules} could not be checked and {verb} closed: {why}."));
        }
        self.give_reason(&failures, &sentences)
    }

    fn refuse_unchecked_stop(&mut self) -> Option<String> {
        let mut failures = self.failures();
        failures.retain(|&Failed { at, entry, .. }| {
            entry.rule.action.is_guard()
                && entry.rule.fail != Fail::Open
                && !self.is_retry(entry, "")
                && self.may_refuse_stop(at, entry)
        });
        let mut sentences = could_not_check("stop", &failures);
        sentences.push(
            "Fix that before you finish. If you cannot, tell the user what was not checked.".into(),
        );
        self.give_reason(&failures, &sentences)
    }

    pub(super) fn ask_for_failures(&mut self) -> Option<String> {
        let call = self.event.tool.as_ref()?;
        let input = call.script.as_ref().map_or(&call.input, |script| &script.text);
        let can_ask = self.matches.capabilities.ask;
        let mut failures = self.failures();
        failures.retain(|failed| {
            failed.entry.fails_asking() && (can_ask || !self.is_retry(failed.entry, input))
        });
        let mut sentences = could_not_check("call", &failures);
        if failures.iter().any(|failed| failed.failure.is_of_call) {
            sentences.push("Correct the call, or split it into smaller, simpler ones.".into());
        }
        if let Some(failed) = failures.iter().find(|failed| !failed.failure.is_of_call) {
            sentences.push(format!(
                "Fix that and try again. To go on without the rule, the user can run `style mute {}`.",
                failed.entry.name()
            ));
        }
        self.give_reason(&failures, &sentences)
    }

    /// Tells the user of the rules that let the event go ahead, once a session.
    pub(super) fn report_failures(&mut self) {
        let mut failures = self.failures();
        failures
            .retain(|failed| !self.traces[failed.at].fired() && self.claim_report(failed.entry));
        for cause in causes_of(&failures) {
            let (rules, why) = (cause.rules(), cause.why);
            let verb = if cause.has_one_rule() { "was" } else { "were" };
            self.notices.push(format!("style: the {rules} {verb} not applied: {why}."));
        }
    }

    /// False if the user has already been told that this rule failed.
    fn claim_report(&mut self, entry: &Entry) -> bool {
        let Some(session) = self.session.as_deref_mut() else {
            return true;
        };
        let key = ClaimKey::new(None, &entry.name(), "\0failed");
        if session.has_claim(&key) {
            return false;
        }
        session.claim(&key, self.event, false);
        true
    }

    fn failures(&self) -> Vec<Failed<'a>> {
        let pairs = self.matches.entries.iter().zip(self.matches.results).enumerate();
        let failed = pairs.filter_map(|(at, (entry, result))| match result {
            Match::Failed(failure) => Some(Failed { at, entry, failure }),
            Match::No | Match::Yes(_) => None,
        });
        failed.collect()
    }

    /// An interrupt that fails is no stricter than one that matches: a retry gets through. A first
    /// try is noted.
    fn is_retry(&mut self, entry: &Entry, call: &str) -> bool {
        match entry.rule.action {
            Action::Interrupt => {}
            Action::Block
            | Action::Ask
            | Action::Inject
            | Action::Warn
            | Action::Allow
            | Action::Rewrite
            | Action::Redact
            | Action::Run => return false,
        }
        let Some(session) = self.session.as_deref_mut() else {
            return false;
        };
        let agent = self.event.agent_id.as_deref();
        let key = ClaimKey::new(agent, &entry.name(), &format!("\0failed on {call}"));
        if !session.is_due(&key, entry.rule.repeat, entry.rule.refresh, self.event) {
            return true;
        }
        session.claim(&key, self.event, false);
        false
    }

    /// `None` if there are no failures. The first one's trace gets the reason for all.
    fn give_reason(&mut self, failures: &[Failed], sentences: &[String]) -> Option<String> {
        let first = failures.first()?;
        for failed in failures {
            self.traces[failed.at].set(Stage::Block, StageResult::Blocked);
            self.traces[failed.at].set(Stage::Output, StageResult::Blocked);
        }
        let reason = sentences.join(" ");
        self.traces[first.at].said = Some(reason.clone());
        Some(reason)
    }
}

fn could_not_check(what: &str, failures: &[Failed]) -> Vec<String> {
    let sentences = causes_of(failures).into_iter().map(|cause| {
        format!("style could not check this {what} against the {}: {}.", cause.rules(), cause.why)
    });
    sentences.collect()
}

/// One reason, and the rules that failed for it.
struct Cause<'a> {
    why: &'a str,
    names: Vec<String>,
}

impl Cause<'_> {
    fn has_one_rule(&self) -> bool {
        self.names.len() == 1
    }

    /// As in "rules a, b, c and 2 more".
    fn rules(&self) -> String {
        match self.names.len() {
            1 => format!("rule {}", list(&self.names)),
            ..=MAX_NAMED_RULES => format!("rules {}", list(&self.names)),
            count => {
                let named = list(&self.names[..MAX_NAMED_RULES]);
                format!("rules {named} and {} more", count - MAX_NAMED_RULES)
            }
        }
    }
}

/// The first few causes, and one that stands for the rest.
fn causes_of<'a>(failures: &[Failed<'a>]) -> Vec<Cause<'a>> {
    let mut causes: Vec<Cause> = Vec::new();
    for failed in failures {
        let (why, name) = (failed.failure.why.as_str(), failed.entry.name());
        match causes.iter_mut().find(|cause| cause.why == why) {
            Some(cause) if cause.names.contains(&name) => {}
            Some(cause) => cause.names.push(name),
            None => causes.push(Cause { why, names: vec![name] }),
        }
    }
    if causes.len() > MAX_NAMED_CAUSES {
        let names = causes.drain(MAX_NAMED_CAUSES..).flat_map(|cause| cause.names).collect();
        causes.push(Cause { why: "`style log` has the causes", names });
    }
    causes
}
