//! The rules that could not be evaluated. However many they are, each cause is told once.

use style_text::list;

use super::Settlement;
use crate::matching::{Failure, Match};
use crate::session::Key;
use crate::{Action, Entry, Fail, Stage, StageResult};

const MAX_NAMED_RULES: usize = 3;
const MAX_NAMED_CAUSES: usize = 5;

/// An entry's position, the entry, and why it failed.
type Failed<'a> = (usize, &'a Entry, &'a Failure);

impl<'a> Settlement<'a> {
    /// For rules that fail closed, and for stop gates.
    pub(super) fn refuse_for_failures(&mut self) -> Option<String> {
        let mut failures = self.failures();
        if !self.event.kind.is_stop() {
            failures.retain(|(_, entry, _)| entry.fails_closed());
            let causes = by_cause(&failures, |rules, is_one, why| {
                let verb = if is_one { "fails" } else { "fail" };
                format!("The {rules} could not be checked and {verb} closed: {why}.")
            });
            return self.give_reason(&failures, causes);
        }
        failures.retain(|failed @ &(at, entry, _)| {
            entry.rule.action.is_guard()
                && entry.rule.fail != Fail::Open
                && !self.has_interrupted(failed, "")
                && self.may_refuse_stop(at, entry)
        });
        let mut causes = by_cause(&failures, |rules, _, why| {
            format!("style could not check this stop against the {rules}: {why}.")
        });
        causes.push(
            "Fix that before you finish. If you cannot, tell the user what was not checked.".into(),
        );
        self.give_reason(&failures, causes)
    }

    pub(super) fn ask_for_failures(&mut self) -> Option<String> {
        let call = self.event.tool.as_ref()?;
        let input = call.script.as_ref().map_or(&call.input, |script| &script.text);
        let mut failures = self.failures();
        failures.retain(|failed @ (_, entry, _)| {
            entry.fails_asking() && (self.capabilities.ask || !self.has_interrupted(failed, input))
        });
        let mut causes = by_cause(&failures, |rules, _, why| {
            format!("style could not check this call against the {rules}: {why}.")
        });
        if failures.iter().any(|(.., failure)| failure.is_of_call) {
            causes.push("Correct the call, or split it into smaller, simpler ones.".into());
        }
        if let Some((_, entry, _)) = failures.iter().find(|(.., failure)| !failure.is_of_call) {
            causes.push(format!(
                "Fix that and try again. To go on without the rule, the user can run `style mute {}`.",
                entry.name()
            ));
        }
        self.give_reason(&failures, causes)
    }

    /// Tells the user of the rules that let the event go ahead, once a session.
    pub(super) fn report_failures(&mut self) {
        let mut failures = self.failures();
        failures.retain(|(at, entry, _)| {
            if self.traces[*at].fired() {
                return false;
            }
            let key = Key::new(None, &entry.name(), "\0failed");
            match self.session.as_deref_mut() {
                Some(session) if session.has_claim(&key) => return false,
                Some(session) => session.claim(&key, self.event, false),
                None => {}
            }
            true
        });
        self.notices.extend(by_cause(&failures, |rules, is_one, why| {
            format!(
                "style: the {rules} {} not applied: {why}.",
                if is_one { "was" } else { "were" }
            )
        }));
    }

    fn failures(&self) -> Vec<Failed<'a>> {
        let all = self.entries.iter().copied().zip(self.matches).enumerate();
        let failed = all.filter_map(|(at, (entry, found))| match found {
            Match::Failed(failure) => Some((at, entry, failure)),
            _ => None,
        });
        failed.collect()
    }

    /// An interrupt that fails is no stricter than one that matches: a retry gets through.
    fn has_interrupted(&mut self, (_, entry, _): &Failed, call: &str) -> bool {
        let session = self.session.as_deref_mut();
        let Some(session) = session.filter(|_| entry.rule.action == Action::Interrupt) else {
            return false;
        };
        let key =
            Key::new(self.event.agent_id.as_deref(), &entry.name(), &format!("\0failed on {call}"));
        if !session.is_due(&key, &entry.rule, self.event) {
            return true;
        }
        session.claim(&key, self.event, false);
        false
    }

    fn give_reason(&mut self, failures: &[Failed], sentences: Vec<String>) -> Option<String> {
        for (at, ..) in failures {
            self.traces[*at].set(Stage::Block, StageResult::Blocked);
            self.traces[*at].set(Stage::Output, StageResult::Blocked);
        }
        let (first, ..) = failures.first()?;
        self.traces[*first].said = Some(sentences.join(" "));
        self.traces[*first].said.clone()
    }
}

/// A sentence for each cause, which `word` makes of its rules, whether that is just one, and it.
fn by_cause(failures: &[Failed], word: impl Fn(&str, bool, &str) -> String) -> Vec<String> {
    let mut causes: Vec<(&str, Vec<String>)> = Vec::new();
    for (_, entry, Failure { why, .. }) in failures {
        match causes.iter_mut().find(|(known, _)| known == why) {
            Some((_, names)) if names.contains(&entry.name()) => {}
            Some((_, names)) => names.push(entry.name()),
            None => causes.push((why, vec![entry.name()])),
        }
    }
    let (named, others) = causes.split_at(causes.len().min(MAX_NAMED_CAUSES));
    let mut sentences =
        Vec::from_iter(named.iter().map(|(why, names)| word(&rules(names), names.len() == 1, why)));
    if !others.is_empty() {
        let names = Vec::from_iter(others.iter().flat_map(|(_, names)| names.clone()));
        sentences.push(word(&rules(&names), names.len() == 1, "`style log` has the causes"));
    }
    sentences
}

fn rules(names: &[String]) -> String {
    match names.len() {
        1 => format!("rule {}", list(names)),
        ..=MAX_NAMED_RULES => format!("rules {}", list(names)),
        count => format!(
            "rules {} and {} more",
            list(&names[..MAX_NAMED_RULES]),
            count - MAX_NAMED_RULES
        ),
    }
}
