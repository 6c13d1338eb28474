//! What would happen, in a few plain lines, for a person.

use style_engine::{Action, Decision, Stage, StageResult, Trace, Verdict};
use style_runtime::Answer;
use style_text::{Vocabulary, counted, list};

use crate::cli::table::{BAD, CAUTION, DIM, GOOD, PLAIN, wrapped};

/// With so few rules, someone is at work on them, and wants to know why each has missed.
const MAX_EXPLAINED_MISSES: usize = 3;

/// `answers` are those to an event and, for a call that goes ahead, to its end.
pub(super) fn of(answers: &[&Answer], harness: &str, is_verbose: bool) -> String {
    let mut lines = Vec::new();
    for (position, answer) in answers.iter().enumerate() {
        if position == 0 {
            lines.push(headline(answer));
        }
        let fired = Vec::from_iter(answer.traces.iter().filter(|trace| trace.fired()));
        // The headline has named a rule that decides alone.
        let is_named =
            position == 0 && fired.len() == 1 && answer.verdict.decision != Decision::Pass;
        lines.extend(fired.into_iter().flat_map(|trace| findings(trace, is_named)));
        lines.extend(texts(&answer.verdict, if position == 0 { "" } else { " after the call" }));
    }
    let traces = Vec::from_iter(answers.iter().flat_map(|answer| &answer.traces));
    let mut missed =
        Vec::from_iter(traces.iter().copied().filter(|trace| {
            !traces.iter().any(|other| other.fired() && other.rule() == trace.rule())
        }));
    missed.sort_by_key(|trace| trace.rule());
    missed.dedup_by_key(|trace| trace.rule());
    let is_quiet = traces.iter().all(|trace| !trace.fired());
    if !is_verbose {
        let explains_all = is_quiet && missed.len() <= MAX_EXPLAINED_MISSES;
        let may_prompt = answers[0].verdict.decision == Decision::Pass;
        let approvals = missed.iter().filter(|trace| is_missed_approval(trace));
        let explains_approvals = may_prompt && approvals.count() <= MAX_EXPLAINED_MISSES;
        let told = missed.iter().filter(|trace| {
            explains_all || is_in_doubt(trace) || (explains_approvals && is_missed_approval(trace))
        });
        lines.extend(told.map(|trace| why_missed(trace)));
    }
    if answers.iter().any(|answer| answer.skipped_a_check) {
        let line = "A check was not run, and might change this; --run-checks runs it.";
        lines.push(wrapped(CAUTION, "  ", line));
    }
    if let Some(why) = traces.iter().find_map(|trace| trace.uncertain.as_ref()) {
        lines.push(wrapped(CAUTION, "  ", &format!("Part of the call could not be read: {why}")));
    }
    let mut ending = format!("On {harness}.");
    if !missed.is_empty() && !is_verbose {
        let rules = counted(missed.len(), if is_quiet { "rule" } else { "other rule" });
        ending += &format!(" {rules} did not fire; --verbose shows each stage.");
    }
    lines.push(wrapped(DIM, "", &ending));
    lines.join("\n")
}

fn headline(Answer { verdict, traces, .. }: &Answer) -> String {
    let by = |actions: &[Action]| {
        let deciding =
            traces.iter().filter(|trace| trace.fired() && actions.contains(&trace.action));
        let rules = list(deciding.map(Trace::rule));
        if rules.is_empty() { rules } else { format!(" by {rules}") }
    };
    let refusing = [Action::Block, Action::Interrupt, Action::Ask, Action::Rewrite];
    let (style, text) = match verdict.decision {
        Decision::Deny => (BAD, format!("Refused{}", by(&refusing))),
        Decision::Ask => (CAUTION, format!("The user is asked{}", by(&refusing))),
        _ if verdict.rewritten.is_some() => {
            (CAUTION, format!("Rewritten{}", by(&[Action::Rewrite])))
        }
        Decision::Allow => {
            (GOOD, format!("Approved{}, so the user is not asked", by(&[Action::Allow])))
        }
        Decision::Pass => (GOOD, "Goes ahead: no rule refuses it".into()),
    };
    wrapped(style.bold(), "", &text)
}

/// What made a rule fire.
fn findings(trace: &Trace, is_named: bool) -> Vec<String> {
    let (rule, evidence) = (if is_named { "It" } else { trace.rule() }, &trace.evidence);
    let first = match (trace.step(Stage::When), list(evidence.file.iter().chain(&evidence.matched)))
    {
        (StageResult::Error, _) => Some(format!(
            "{rule} could not be checked: {}",
            trace.why.as_deref().unwrap_or_default()
        )),
        (_, matched) if matched.is_empty() => (!is_named).then(|| format!("{rule} fired")),
        (_, matched) => Some(format!("{rule} matched: {matched}")),
    };
    first.iter().chain(&trace.history).map(|line| wrapped(PLAIN, "  ", line)).collect()
}

fn texts(verdict: &Verdict, when: &str) -> Vec<String> {
    let reader = if verdict.decision == Decision::Ask { "user" } else { "model" };
    let mut lines = Vec::new();
    for (label, text) in [
        (format!("The {reader} is told"), verdict.reason.as_ref()),
        ("This runs instead".into(), verdict.rewritten.as_ref().map(|call| &call.script)),
        ("The model reads instead".into(), verdict.redacted.as_ref().map(|new| &new.output)),
        (format!("The model is given{when}"), verdict.context.as_ref()),
        (format!("The user is shown{when}"), verdict.notice.as_ref()),
    ] {
        for (position, line) in text.iter().flat_map(|text| text.lines()).enumerate() {
            lines.push(match position {
                0 => wrapped(PLAIN, "  ", &format!("{label}: {line}")),
                _ => wrapped(PLAIN, "    ", line),
            });
        }
    }
    lines
}

/// Whether it might have fired, but for something other than the event.
fn is_in_doubt(trace: &Trace) -> bool {
    let results = [StageResult::Error, StageResult::Muted, StageResult::CapDrop];
    Stage::ALL.iter().any(|stage| results.contains(&trace.step(*stage)))
}

/// It is why the harness may still ask.
fn is_missed_approval(trace: &Trace) -> bool {
    trace.action == Action::Allow && trace.step(Stage::When) == StageResult::PredicateFalse
}

fn why_missed(trace: &Trace) -> String {
    let why = trace.why.as_deref().unwrap_or("it is about something else");
    wrapped(PLAIN, "  ", &format!("{} did not fire: {why}", trace.rule()))
}
