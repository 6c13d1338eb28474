//! The stages that look at one entry alone: selector, sources, when and render.

use std::cell::OnceCell;

use super::judge::{Doubt, Judge, Truth};
use super::touch::Touch;
use super::{
    Action, Entry, Evidence, Kind, Source, Stage, Step, Subject, Target, Template, Trace, Variable,
};
use crate::text::{excerpt, list};
use crate::vocabulary::Vocabulary;

pub(super) enum Match {
    No,
    Yes(Speech),
    /// The rule could not be evaluated.
    Failed(String),
}

/// A matching rule's rendered text.
pub(super) struct Speech {
    /// Context, or the reason for a refusal.
    pub to_model: Option<String>,
    pub to_user: Option<String>,
    /// What must differ for this to count as something new.
    pub gist: String,
}

pub(super) fn examine(entry: &Entry, subject: &Subject, trace: &mut Trace) -> Match {
    // Mutes are looked up only where that matters: before running something, and before speaking.
    let is_muted = |would_speak| subject.world.is_muted(&entry.name(), would_speak);
    if !(entry.rule.when.runs_code() && is_muted(false)) {
        let found = find_match(entry, subject, trace);
        if matches!(found, Match::No) || !is_muted(true) {
            return found;
        }
    }
    trace.stop(Stage::Block, Step::Muted, "the user has muted it");
    Match::No
}

fn find_match(entry: &Entry, subject: &Subject, trace: &mut Trace) -> Match {
    let uncertain = OnceCell::new();
    let found = stages(entry, subject, trace, &uncertain);
    let (Match::No, Some(doubt)) = (&found, uncertain.get()) else {
        return found;
    };
    trace.uncertain = Some(doubt.why.clone());
    let is_concerned = || {
        !matches!(
            entry.rule.when.admits(&Judge::new(subject, entry, None, &uncertain)),
            Truth::False(_) | Truth::Missing(_)
        )
    };
    if (entry.fails_closed() || doubt.is_limit) && is_concerned() {
        trace.set(Stage::Selector, Step::Pass);
        trace.set(Stage::Sources, Step::Pass);
        trace.stop(Stage::When, Step::Error, doubt.why.clone());
        return Match::Failed(doubt.why.clone());
    }
    Match::No
}

fn stages(
    entry: &Entry,
    subject: &Subject,
    trace: &mut Trace,
    uncertain: &OnceCell<Doubt>,
) -> Match {
    let (rule, event) = (&entry.rule, subject.event);
    let files = match &rule.target {
        Target::File { paths, access } => {
            let selection = subject.touches().select(paths, access, &rule.when, subject.world);
            if let Some(doubt) = selection.uncertain {
                uncertain.get_or_init(|| doubt);
            }
            Some(selection.files)
        }
        _ => None,
    };
    if !rule.target.selects(event) || files.as_ref().is_some_and(Vec::is_empty) {
        let why = subject.explains.then(|| what_was_seen(&rule.target, subject));
        trace.stop(Stage::Selector, Step::TargetMismatch, why.unwrap_or_default());
        return Match::No;
    }
    trace.set(Stage::Selector, Step::Pass);

    let source = event.source.as_deref().unwrap_or("startup");
    let admits = |listed: &Source| {
        listed.as_str() == source || (event.context_lost && *listed == Source::Startup)
    };
    if event.kind == Kind::SessionStart && !rule.sources.iter().any(admits) {
        let why = format!("sources: saw {}", excerpt(source));
        trace.stop(Stage::Sources, Step::SourceMismatch, why);
        return Match::No;
    }
    trace.set(Stage::Sources, Step::Pass);

    let judge_of = |file| Judge::new(subject, entry, file, uncertain);
    let candidates: Vec<Option<&Touch>> = match &files {
        Some(files) => files.iter().map(Some).collect(),
        None => vec![None],
    };
    let mut winner = None;
    let truth = rule.when.admits(&judge_of(None)).and(|| {
        let truths = candidates.iter().map(|file| {
            let judge = judge_of(*file);
            let truth = judge.every(&rule.when.conditions);
            if truth == Truth::True && winner.is_none() {
                winner = Some(judge);
            }
            truth
        });
        // A check may be there for its effect, such as formatting, so it runs on every file.
        if rule.when.has_check() {
            return Truth::any(truths.collect::<Vec<_>>().into_iter());
        }
        Truth::any(truths)
    });
    match truth {
        Truth::True => trace.set(Stage::When, Step::Pass),
        Truth::False(why) => trace.stop(Stage::When, Step::PredicateFalse, why),
        Truth::Missing(what) => {
            trace.stop(Stage::When, Step::MissingData, format!("missing: {what}"))
        }
        Truth::Error(why) => {
            trace.stop(Stage::When, Step::Error, &why);
            return Match::Failed(why);
        }
    }
    let Some(judge) = winner else {
        return Match::No;
    };

    let speech = speak(entry, &judge);
    if speech.to_model.is_none() && speech.to_user.is_none() {
        trace.stop(Stage::Render, Step::EmptyRender, "its text came out empty");
        return Match::No;
    }
    trace.set(Stage::Render, Step::Pass);
    trace.rendered = speech.to_user.clone().or_else(|| speech.to_model.clone());
    if subject.keeps_evidence {
        trace.evidence = Evidence::of(&rule.when.conditions, &judge);
    }
    Match::Yes(speech)
}

fn speak(entry: &Entry, judge: &Judge) -> Speech {
    let value_of = |variable: &Variable| match variable {
        Variable::Fact(fact) => judge.subject.fact(*fact).ok()?,
        Variable::Event(field) => judge.subject.value(field, judge.file).ok()?.map(String::from),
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

fn what_was_seen(target: &Target, subject: &Subject) -> String {
    let event = subject.event;
    match (target, &event.tool, &event.skill) {
        (Target::File { .. }, ..) => match subject.touches().files.as_slice() {
            [] => "the call touches no file".into(),
            files => {
                let roots = subject.world.roots();
                let describe = |file: &Touch| {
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
