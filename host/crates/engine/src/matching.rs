//! The stages that look at one entry alone: selector, sources, when and render.

use std::ops::ControlFlow;

use style_text::{Vocabulary, excerpt, list};

use super::judge::{Evaluator, IncompleteCall, MatchResult};
use super::touch::{Search, TouchedFile};
use super::{
    Access, Action, Entry, EventContext, Evidence, Field, Kind, SessionStartReason, Stage,
    StageResult, Target, Template, Trace, Variable, skills,
};

const MAX_EXPLAINED_FILES: usize = 20;

pub(super) enum Match {
    No,
    Yes(Speech),
    /// The rule could not be evaluated.
    Failed(Failure),
}

pub(super) struct Failure {
    pub why: String,
    /// The call could not be read. Otherwise something of the rule's did not work.
    pub is_of_call: bool,
}

/// A matching rule's rendered text.
pub(super) struct Speech {
    /// Context, or the reason for a refusal.
    pub to_model: Option<String>,
    pub to_user: Option<String>,
    /// What must differ for this to count as something new.
    pub gist: String,
}

pub(super) fn examine(entry: &Entry, cx: &EventContext, trace: &mut Trace) -> Match {
    // Mutes are looked up only where that matters: before running something, and before speaking.
    let is_muted = |would_speak| cx.world.is_muted(&entry.name(), would_speak);
    if !(entry.rule.when.runs_code() && is_muted(false)) {
        let found = find_match(entry, cx, trace);
        if matches!(found, Match::No) || !is_muted(true) {
            return found;
        }
    }
    trace.stop(Stage::Block, StageResult::Muted, "the user has muted it");
    Match::No
}

fn find_match(entry: &Entry, cx: &EventContext, trace: &mut Trace) -> Match {
    let mut incomplete = None;
    let found = stages(entry, cx, trace, &mut incomplete);
    let (Match::No, Some(doubt)) = (&found, incomplete) else {
        return found;
    };
    trace.uncertain = Some(doubt.why.clone());
    let counts = entry.fails_closed() || entry.fails_asking() || doubt.is_limit;
    if !(counts && could_apply(entry, cx, &doubt)) {
        return Match::No;
    }
    trace.set(Stage::Selector, StageResult::Pass);
    trace.set(Stage::Sources, StageResult::Pass);
    trace.stop(Stage::When, StageResult::Error, doubt.why.clone());
    Match::Failed(Failure { why: doubt.why, is_of_call: true })
}

/// Whether the rule could have matched, had all of the call been read.
fn could_apply(entry: &Entry, cx: &EventContext, doubt: &IncompleteCall) -> bool {
    let (rule, judge) = (&entry.rule, Evaluator::new(cx, entry, None));
    if !(rule.when.admits(&judge).is_possible() && judge.suppose().is_possible()) {
        return false;
    }
    match &rule.target {
        Target::File { .. } if entry.fails_closed() => true,
        Target::File { access, .. } if doubt.hides_only_writes => *access != [Access::Read],
        Target::File { paths, access } => doubt.is_limit || cx.may_hide_files(paths, access),
        _ => true,
    }
}

fn stages(
    entry: &Entry,
    cx: &EventContext,
    trace: &mut Trace,
    incomplete: &mut Option<IncompleteCall>,
) -> Match {
    let (rule, event) = (&entry.rule, cx.event);
    let mut inquiry = Inquiry { entry, cx, truths: Vec::new(), winner: None, incomplete };
    let is_about_files = matches!(rule.target, Target::File { .. });
    let is_selected = rule.target.selects(cx) && (!is_about_files || inquiry.try_files());
    if !is_selected {
        let why = cx.explains.then(|| what_was_seen(&rule.target, cx));
        trace.stop(Stage::Selector, StageResult::TargetMismatch, why.unwrap_or_default());
        return Match::No;
    }
    trace.set(Stage::Selector, StageResult::Pass);

    let source = event.source.as_deref().unwrap_or("startup");
    let admits = |listed: &SessionStartReason| {
        listed.as_str() == source || (event.context_lost && *listed == SessionStartReason::Startup)
    };
    if event.kind == Kind::SessionStart && !rule.sources.iter().any(admits) {
        let why = format!("sources: saw {}", excerpt(source));
        trace.stop(Stage::Sources, StageResult::SourceMismatch, why);
        return Match::No;
    }
    trace.set(Stage::Sources, StageResult::Pass);

    if !is_about_files {
        _ = inquiry.try_one(None);
    }
    match MatchResult::any(inquiry.truths.into_iter()) {
        MatchResult::True => trace.set(Stage::When, StageResult::Pass),
        MatchResult::False(why) => trace.stop(Stage::When, StageResult::PredicateFalse, why),
        MatchResult::Missing(what) => {
            trace.stop(Stage::When, StageResult::MissingData, format!("missing: {what}"))
        }
        MatchResult::Error(why) => {
            trace.stop(Stage::When, StageResult::Error, &why);
            return Match::Failed(Failure { why, is_of_call: false });
        }
    }
    let Some((speech, evidence)) = inquiry.winner else {
        return Match::No;
    };
    if speech.to_model.is_none() && speech.to_user.is_none() {
        trace.stop(Stage::Render, StageResult::EmptyRender, "its text came out empty");
        return Match::No;
    }
    trace.set(Stage::Render, StageResult::Pass);
    trace.rendered = speech.to_user.clone().or_else(|| speech.to_model.clone());
    trace.evidence = evidence;
    Match::Yes(speech)
}

/// A rule's `when`, tried on the event or on one file after another.
struct Inquiry<'a, 'event> {
    entry: &'a Entry,
    cx: &'a EventContext<'event>,
    truths: Vec<MatchResult>,
    /// What the rule says of the first file that meets it.
    winner: Option<(Speech, Evidence)>,
    incomplete: &'a mut Option<IncompleteCall>,
}

impl Inquiry<'_, '_> {
    /// Says whether the call touches any file that the rule is about.
    fn try_files(&mut self) -> bool {
        let (entry, cx) = (self.entry, self.cx);
        let Target::File { paths, access } = &entry.rule.target else {
            return false;
        };
        let may_hold_a_match = |directory: &TouchedFile| {
            Evaluator::new(cx, entry, Some(directory)).suppose().is_possible()
        };
        let when = &entry.rule.when;
        let search =
            Search { paths, access, when, world: cx.world, may_hold_a_match: &may_hold_a_match };
        let doubt = cx.touched_files().search(&search, &mut |file| self.try_one(Some(file)));
        if let Some(doubt) = doubt {
            doubt.add_to(self.incomplete);
        }
        !self.truths.is_empty()
    }

    fn try_one(&mut self, file: Option<&TouchedFile>) -> ControlFlow<()> {
        let when = &self.entry.rule.when;
        let judge = Evaluator::new(self.cx, self.entry, file);
        let admission = when.admits(&judge);
        if admission != MatchResult::True {
            self.truths.push(admission);
            return ControlFlow::Break(());
        }
        let truth = judge.every(&when.conditions);
        if let Some(doubt) = judge.incomplete.take() {
            doubt.add_to(self.incomplete);
        }
        if truth == MatchResult::True && self.winner.is_none() {
            let evidence = match self.cx.keeps_evidence {
                true => Evidence::of(&when.conditions, &judge),
                false => Evidence::default(),
            };
            self.winner = Some((speak(self.entry, &judge), evidence));
        }
        // Only the first few misses are worth explaining.
        if self.truths.len() < MAX_EXPLAINED_FILES || !matches!(truth, MatchResult::False(_)) {
            self.truths.push(truth);
        }
        // A check may be there for its effect, such as formatting, so it runs on every file.
        match self.winner.is_some() && !when.has_check() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

fn speak(entry: &Entry, judge: &Evaluator) -> Speech {
    let value_of = |variable: &Variable| match variable {
        Variable::Fact(fact) => judge.cx.fact(*fact).ok()?,
        Variable::Event(Field::SkillName) => skills::selected(&entry.rule.target, judge.cx),
        Variable::Event(field) => judge.cx.value(field, judge.file).ok()?.map(String::from),
        Variable::CheckOutput => judge.check_output.borrow().clone(),
        Variable::PredicateMessage => judge.predicate_message.borrow().clone(),
    };
    let render =
        |template: &Template| Some(template.render(value_of)).filter(|text| !text.is_empty());
    let (rule, can) = (&entry.rule, entry.capabilities);
    let (to_model, to_user) = match rule.action {
        Action::Inject => (render(&rule.body), None),
        Action::Warn => {
            let to_model = match &rule.model_text {
                Some(model_text) => render(model_text),
                None => render(&rule.body.first_sentence()),
            };
            (to_model.filter(|_| can.context), render(&rule.body).filter(|_| can.notice))
        }
        // A guard that matched holds even when it has no words.
        _ => (render(&rule.body).or_else(|| Some(format!("Refused by {}.", entry.name()))), None),
    };
    let gist = match rule.action {
        // What a check or a plugin says may differ at every run, and a retry must still get through.
        Action::Interrupt => rule.body.render(|variable| {
            value_of(variable)
                .filter(|_| matches!(variable, Variable::Fact(_) | Variable::Event(_)))
        }),
        _ => [&to_model, &to_user].map(|text| text.as_deref().unwrap_or_default()).join("\0"),
    };
    Speech { to_model, to_user, gist }
}

fn what_was_seen(target: &Target, cx: &EventContext) -> String {
    let event = cx.event;
    match (target, &event.tool, &event.skill) {
        (Target::File { .. }, ..) => match cx.touched_files().files.as_slice() {
            [] => "the call touches no file".into(),
            files => {
                let roots = cx.world.roots();
                let describe = |file: &TouchedFile| {
                    format!("{} {}", list(&file.access), excerpt(&roots.display(&file.path)))
                };
                format!("saw {}", list(files.iter().take(5).map(describe)))
            }
        },
        (Target::Skill(_), _, Some(skill)) => format!("saw the skill {}", excerpt(skill)),
        (_, Some(call), _) => {
            format!("saw the tool {} ({})", excerpt(&call.name), list(&call.categories))
        }
        _ => String::new(),
    }
}
