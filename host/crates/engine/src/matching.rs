//! The stages that look at one entry alone: selector, sources, when and render.

mod distinct;
mod render;
mod unread;

use std::ops::ControlFlow;

pub(crate) use render::Rendered;
use style_text::{Vocabulary, excerpt, list};

use crate::evaluator::{Evaluator, MatchResult, SharedResults};
use crate::file_search::FileQuery;
use crate::{
    Access, Action, Entry, Event, EventContext, Evidence, IncompleteCall, Kind, PathSet, Repeat,
    Rule, SessionStartReason, Stage, StageResult, Target, Trace,
};

pub(crate) const MUTED: &str = "the user has muted it";
pub(crate) const LET_THROUGH: &str = "the user has let this call through";
const MAX_EXPLAINED_FILES: usize = 20;
const MAX_DESCRIBED_FILES: usize = 5;
/// With `repeat: match`, any more of one event count as one.
const MAX_DISTINCT_MATCHES: usize = 128;

pub(crate) enum Match {
    No,
    /// One, or with `repeat: match` one for each file and matched text.
    Yes(Vec<Rendered>),
    /// The rule could not be evaluated.
    Failed(Failure),
}

pub(crate) struct Failure {
    pub why: String,
    /// The call could not be read. Otherwise something of the rule's did not work.
    pub is_of_call: bool,
}

/// Mutes and a project's exceptions are looked up only where that matters: before running
/// something, and before firing.
pub(crate) fn match_entry(entry: &Entry, cx: &EventContext, trace: &mut Trace) -> Match {
    let runs_code = entry.rule.when.runs_code();
    if runs_code && cx.world.is_muted(&entry.name(), false) {
        return muted(trace, MUTED);
    }
    let early = if runs_code { with_exceptions(entry, cx) } else { None };
    let mut found = Matcher::new(early.as_ref().unwrap_or(entry), cx).run(trace);
    if matches!(found, Match::No) {
        return found;
    }
    if !runs_code && let Some(narrower) = with_exceptions(entry, cx) {
        *trace = Trace::new(entry);
        found = Matcher::new(&narrower, cx).run(trace);
    }
    match found {
        Match::No => found,
        _ if entry.rule.action.is_guard() && cx.world.is_let_through() => muted(trace, LET_THROUGH),
        _ if cx.world.is_muted(&entry.name(), true) => muted(trace, MUTED),
        Match::Yes(_) | Match::Failed(_) => found,
    }
}

/// Whether the entry matches, as far as that can be told with no side effect. `None` if a check or a
/// plugin would have to run.
pub fn matches_quietly(entry: &Entry, cx: &EventContext) -> Option<bool> {
    if entry.rule.when.runs_code() {
        return None;
    }
    let narrower = with_exceptions(entry, cx);
    let found = Matcher::new(narrower.as_ref().unwrap_or(entry), cx).run(&mut Trace::new(entry));
    Some(!matches!(found, Match::No))
}

/// `None` if the project makes none.
pub(crate) fn with_exceptions(entry: &Entry, cx: &EventContext) -> Option<Entry> {
    let exceptions = cx.world.exceptions(&entry.name());
    if exceptions.is_empty() {
        return None;
    }
    let mut narrower = entry.clone();
    for exception in &exceptions {
        narrower.rule.add_exception(exception);
    }
    Some(narrower)
}

pub(crate) fn muted(trace: &mut Trace, why: &str) -> Match {
    trace.stop(Stage::Block, StageResult::Muted, why);
    Match::No
}

/// Tries a rule's `when` on the event, or on one file after another.
struct Matcher<'a, 'event> {
    entry: &'a Entry,
    cx: &'a EventContext<'event>,
    /// What came of each try.
    results: Vec<MatchResult>,
    matches: Vec<Rendered>,
    /// From the first try that met the rule.
    evidence: Evidence,
    history: Vec<String>,
    incomplete: Option<IncompleteCall>,
}

impl<'a, 'event> Matcher<'a, 'event> {
    fn new(entry: &'a Entry, cx: &'a EventContext<'event>) -> Self {
        Self {
            entry,
            cx,
            results: Vec::new(),
            matches: Vec::new(),
            evidence: Evidence::default(),
            history: Vec::new(),
            incomplete: None,
        }
    }

    fn run(mut self, trace: &mut Trace) -> Match {
        let found = self.run_stages(trace);
        let (Match::No, Some(reason)) = (&found, self.incomplete) else {
            return found;
        };
        // Nothing matched in what was read, but not all was.
        trace.uncertain = Some(reason.why.clone());
        if !unread::counts_as_failure(self.entry, self.cx, &reason) {
            return Match::No;
        }
        trace.set(Stage::Selector, StageResult::Pass);
        trace.set(Stage::Sources, StageResult::Pass);
        trace.stop(Stage::When, StageResult::Error, reason.why.clone());
        trace.failure_summary = Some(reason.why.clone());
        Match::Failed(Failure { why: reason.why, is_of_call: true })
    }

    fn run_stages(&mut self, trace: &mut Trace) -> Match {
        let (rule, cx) = (&self.entry.rule, self.cx);
        if rule.excepts_call(cx) {
            trace.stop(
                Stage::Selector,
                StageResult::TargetMismatch,
                "an override excepts the command",
            );
            return Match::No;
        }
        if !self.select() {
            let why = cx.explanation(|| what_was_seen(&rule.target, cx));
            trace.stop(Stage::Selector, StageResult::TargetMismatch, why);
            return Match::No;
        }
        trace.set(Stage::Selector, StageResult::Pass);

        if let Some(source) = unlisted_source(rule, cx.event) {
            let why = format!("sources: saw {}", excerpt(source));
            trace.stop(Stage::Sources, StageResult::SourceMismatch, why);
            return Match::No;
        }
        trace.set(Stage::Sources, StageResult::Pass);

        if !matches!(rule.target, Target::File { .. }) {
            _ = self.try_on(Evaluator::new(cx, self.entry, None));
        }
        trace.history = std::mem::take(&mut self.history);
        match MatchResult::any(self.results.drain(..)) {
            MatchResult::True => trace.set(Stage::When, StageResult::Pass),
            MatchResult::False(why) => trace.stop(Stage::When, StageResult::PredicateFalse, why),
            MatchResult::Missing(what) => {
                trace.stop(Stage::When, StageResult::MissingData, format!("missing: {what}"))
            }
            MatchResult::Error(error) => {
                trace.stop(Stage::When, StageResult::Error, &error.message);
                trace.failure_summary = Some(error.summary);
                return Match::Failed(Failure { why: error.message, is_of_call: false });
            }
        }

        let Some(rendered) = self.matches.first() else {
            return Match::No;
        };
        let text = rendered.to_user.as_ref().or(rendered.to_model.as_ref());
        if text.is_none() && !rule.action.properties().has_optional_text {
            trace.stop(Stage::Render, StageResult::EmptyRender, "its text came out empty");
            return Match::No;
        }
        trace.set(Stage::Render, StageResult::Pass);
        trace.rendered = text.cloned();
        trace.evidence = std::mem::take(&mut self.evidence);
        Match::Yes(std::mem::take(&mut self.matches))
    }

    /// Whether the event is about the rule's target. Files are tried as they are found, so that
    /// the search can end at the first match.
    fn select(&mut self) -> bool {
        let target = &self.entry.rule.target;
        if !target.selects(self.cx) {
            return false;
        }
        let Target::File { paths, access } = target else {
            return true;
        };
        self.try_on_files(paths, access);
        !self.results.is_empty()
    }

    fn try_on_files(&mut self, paths: &PathSet, access: &[Access]) {
        let (entry, cx) = (self.entry, self.cx);
        let shared = SharedResults::default();
        let query = FileQuery {
            paths,
            access,
            when: &entry.rule.when,
            world: cx.world,
            may_hold_a_match: &|directory| {
                Evaluator::new(cx, entry, Some(directory)).sharing(&shared).conditions_could_hold()
            },
        };
        let files = if entry.rule.is_about_exposure() {
            &cx.exposed_files().touched
        } else {
            cx.touched_files()
        };
        let incomplete = files.search(&query, &mut |file| {
            self.try_on(Evaluator::new(cx, entry, Some(file)).sharing(&shared))
        });
        if let Some(reason) = incomplete {
            reason.add_to(&mut self.incomplete);
        }
    }

    /// Says whether another file is worth trying.
    fn try_on(&mut self, evaluator: Evaluator) -> ControlFlow<()> {
        let facts = evaluator.facts();
        if facts != MatchResult::True {
            self.results.push(facts);
            return ControlFlow::Break(());
        }
        let result = evaluator.conditions();
        if let Some(reason) = evaluator.incomplete.take() {
            reason.add_to(&mut self.incomplete);
        }
        for finding in evaluator.history.take() {
            if !self.history.contains(&finding) {
                self.history.push(finding);
            }
        }
        let wants_each =
            self.entry.rule.repeat == Repeat::Match || self.entry.rule.action == Action::Run;
        if result == MatchResult::True && (wants_each || self.matches.is_empty()) {
            self.add_match(&evaluator);
        }
        // Only the first few misses are worth explaining.
        if self.results.len() < MAX_EXPLAINED_FILES || !matches!(result, MatchResult::False(_)) {
            self.results.push(result);
        }
        // A check may be there for its effect, such as formatting, so it runs on every file.
        if !self.matches.is_empty() && !wants_each && !self.entry.rule.when.has_check() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn add_match(&mut self, evaluator: &Evaluator) {
        if self.cx.keeps_evidence && self.matches.is_empty() {
            self.evidence = Evidence::of(evaluator);
        }
        let rendered = Rendered::of(evaluator);
        if self.entry.rule.repeat != Repeat::Match || self.entry.rule.action == Action::Run {
            return self.matches.push(rendered);
        }
        let file = evaluator.file.map(|file| file.real.to_string_lossy()).unwrap_or_default();
        let mut texts = distinct::matched_texts(evaluator);
        if texts.is_empty() {
            texts.insert(String::new());
        }
        for text in texts {
            let dedup_key = format!("{file}\0{text}");
            match self.matches.get_mut(MAX_DISTINCT_MATCHES) {
                Some(rest) => rest.dedup_key.push_str(&dedup_key),
                None => self.matches.push(Rendered { dedup_key, ..rendered.clone() }),
            }
        }
    }
}

/// Why the session started, if it did and the rule is not for such a start.
fn unlisted_source<'e>(rule: &Rule, event: &'e Event) -> Option<&'e str> {
    let source = event.source.as_deref().unwrap_or("startup");
    if event.kind != Kind::SessionStart
        || rule.sources.iter().any(|listed| listed.as_str() == source)
        || (event.context_lost && rule.sources.contains(&SessionStartReason::Startup))
    {
        return None;
    }
    Some(source)
}

/// What the event is about instead of the target.
fn what_was_seen(target: &Target, cx: &EventContext) -> String {
    match (target, cx.call(), &cx.event.skill) {
        (Target::File { .. }, ..) => describe_touched_files(cx),
        (Target::Skill(_), _, Some(skill)) => format!("saw the skill {}", excerpt(skill)),
        (_, Some(call), _) => {
            format!("saw the tool {} ({})", excerpt(&call.name), list(&call.categories))
        }
        _ => String::new(),
    }
}

fn describe_touched_files(cx: &EventContext) -> String {
    let files = &cx.touched_files().files;
    if files.is_empty() {
        return "the call touches no file".into();
    }
    let roots = cx.world.roots();
    let described = files
        .iter()
        .take(MAX_DESCRIBED_FILES)
        .map(|file| format!("{} {}", list(&file.access), excerpt(&roots.display(&file.path))));
    format!("saw {}", list(described))
}
