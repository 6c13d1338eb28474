//! What the user is told.

use style_text::{excerpt, list, printable};

use super::{bullets, clip, first_lines, verified_by};
use crate::driver::{Gate, MoveReport};
use crate::machine::{MOST_SEND_BACKS, Move, Progress, State};
use crate::plan::{PLAN_FILE, PlanStep};
use crate::snapshot::Change;
use crate::verb::Verb;

/// Something that the user can say now.
pub struct Choice {
    pub verb: Verb,
    pub prompt: &'static str,
    pub command: &'static str,
    pub effect: String,
}

pub fn choices(progress: &Progress) -> Vec<Choice> {
    let (next, current) = (progress.finished + 1, progress.step().map_or(0, |(number, _)| number));
    let state = progress.state;
    let has_step = matches!(state, State::Running | State::AwaitingNext);
    let approve = "style loop approve";
    let start = || format!("start step {next}");
    let run = |script| format!("let the agent run {} once", excerpt(script));
    let all = [
        (Verb::ApprovePlan, "APPROVE_PLAN", approve, (state == State::AwaitingPlan).then(start)),
        (Verb::ApproveNext, "APPROVE_NEXT", approve, (state == State::AwaitingNext).then(start)),
        (
            Verb::ApproveCommand,
            "APPROVE_COMMAND",
            "style loop approve --command",
            progress.open_request().map(|it| run(&it.script)),
        ),
        (
            Verb::ReviseStep,
            "REVISE_STEP note",
            "style loop revise NOTE",
            has_step.then(|| format!("have step {current} reworked")),
        ),
        (
            Verb::RevisePlan,
            "REVISE_PLAN note",
            "style loop revise --plan NOTE",
            Some("have the plan rewritten".into()),
        ),
        (Verb::CancelTask, "CANCEL_TASK", "style loop cancel", Some("end the task".into())),
    ];
    let open = all.into_iter().filter(|_| !state.is_over());
    open.filter_map(|(verb, prompt, command, effect)| {
        Some(Choice { verb, prompt, command, effect: effect? })
    })
    .collect()
}

fn what_next(progress: &Progress) -> String {
    let said = |choice: Choice| format!("{} to {}", choice.prompt, choice.effect);
    format!("Type {}.", choices(progress).into_iter().map(said).collect::<Vec<_>>().join("; "))
}

/// What the user should know of a move. Each line is safe to print.
pub fn news(gate: &Gate, report: &MoveReport) -> Option<String> {
    let progress = &gate.task.progress;
    let step = progress.step().map_or(String::new(), |(number, _)| {
        format!("step {number} of {}", progress.steps().len())
    });
    let next = what_next(progress);
    let lines = match &report.moved {
        Move::Nothing | Move::Verify | Move::Used => return None,
        Move::Rejected { sends_back: true, .. } => return None,
        Move::Failed { sends_back: true } if report.disturbed.is_empty() => return None,
        Move::Misplaced(verb) => {
            vec![format!("{verb} means nothing in state `{}`.", progress.state), next]
        }
        Move::Presented { replaces } => {
            let head = match replaces {
                true => "the plan has changed, so it needs your approval again.",
                false => "the plan awaits your approval.",
            };
            let steps = progress.steps().iter().zip(1..);
            let steps =
                steps.map(|(step, number)| plan_line(step, number, number <= progress.finished));
            [head.into()].into_iter().chain(steps).chain([next]).collect()
        }
        Move::Rejected { problems, .. } => {
            vec![
                format!("{PLAN_FILE} is not a valid plan, so the task is in state `planning`."),
                bullets(problems),
                next,
            ]
        }
        Move::Started | Move::Reopened if report.changes.is_empty() => {
            vec![format!("{step} is running.")]
        }
        Move::Started | Move::Reopened => {
            vec![
                format!("{step} is running. These files changed while no step was open:"),
                summary(&report.changes),
            ]
        }
        Move::Replanning => vec!["the plan is open for revision.".into()],
        Move::Cancelled => {
            vec!["the task is cancelled. Your files are as the agent left them.".into()]
        }
        Move::Granted => vec!["the agent may run that command once.".into()],
        Move::Paused => vec![format!("{step} is waiting for you."), next],
        Move::Finished => {
            let verified = list(report.outcomes.iter().map(|one| &one.target.name));
            let how = if verified.is_empty() {
                "with no verification".into()
            } else {
                format!("and passed {}", printable(&verified))
            };
            let last =
                if progress.state == State::Done { "The task is done.".into() } else { next };
            vec![format!("{step} is finished, {how}."), summary(&report.changes), last]
        }
        Move::Failed { sends_back: true } => {
            vec![format!("{step} failed."), bullets(report.faults(&gate.task))]
        }
        Move::Failed { sends_back: false } => vec![
            format!(
                "{step} stays open: it still fails after being sent back {MOST_SEND_BACKS} times."
            ),
            bullets(report.faults(&gate.task)),
            next,
        ],
    };
    Some(lines.join("\n"))
}

fn plan_line(step: &PlanStep, number: usize, is_finished: bool) -> String {
    let mark = if is_finished { 'x' } else { ' ' };
    printable(&format!(
        "  [{mark}] {number}. {} ({})",
        clip(&step.action, 300),
        clip(&terms(step), 500)
    ))
}

/// What the user agrees to with a step, besides its action.
pub fn terms(step: &PlanStep) -> String {
    let files = match &step.files {
        None => "any file".into(),
        Some(globs) if globs.is_empty() => "no file".into(),
        Some(globs) => list(globs),
    };
    format!("{} risk; writes {files}; verified by {}", step.risk_level, verified_by(step))
}

fn change_line(change: &Change) -> String {
    let lines =
        change.lines.map_or("binary".into(), |(added, removed)| format!("+{added} -{removed}"));
    format!("  {:8} {} ({lines})", change.how, printable(&change.name()))
}

fn summary(changes: &[Change]) -> String {
    match changes {
        [] => "  no file changed".into(),
        _ => first_lines(changes.iter().map(change_line).collect()),
    }
}
