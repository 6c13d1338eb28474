//! What the user is told.

use style_text::{excerpt, list, printable};

use super::{bullets, clip, first_lines, verified_by};
use crate::driver::{TaskLoop, TransitionReport};
use crate::machine::{MAX_STOP_REFUSALS, Progress, TaskState, Transition};
use crate::plan::{PLAN_FILE, PlanStep};
use crate::snapshot::FileChange;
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
    let has_step = matches!(state, TaskState::Running | TaskState::AwaitingNext);
    let approve = "style loop approve";
    let start = || format!("start step {next}");
    let run = |script| format!("let the agent run {} once", excerpt(script));
    let all = [
        (
            Verb::ApprovePlan,
            "APPROVE_PLAN",
            approve,
            (state == TaskState::AwaitingPlan).then(start),
        ),
        (
            Verb::ApproveNext,
            "APPROVE_NEXT",
            approve,
            (state == TaskState::AwaitingNext).then(start),
        ),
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
pub fn notice(task_loop: &TaskLoop, report: &TransitionReport) -> Option<String> {
    let progress = &task_loop.task.progress;
    let step = progress.step().map_or(String::new(), |(number, _)| {
        format!("step {number} of {}", progress.steps().len())
    });
    let next = what_next(progress);
    let lines = match &report.transition {
        Transition::Nothing | Transition::Verify | Transition::Used => return None,
        Transition::Rejected { refuses_stop: true, .. } => return None,
        Transition::Failed { refuses_stop: true } if report.tampered.is_empty() => return None,
        Transition::Misplaced(verb) => {
            vec![format!("{verb} means nothing in state `{}`.", progress.state), next]
        }
        Transition::Presented { replaces } => {
            let head = match replaces {
                true => "the plan has changed, so it needs your approval again.",
                false => "the plan awaits your approval.",
            };
            let steps = progress.steps().iter().zip(1..);
            let steps =
                steps.map(|(step, number)| plan_line(step, number, number <= progress.finished));
            [head.into()].into_iter().chain(steps).chain([next]).collect()
        }
        Transition::Rejected { problems, .. } => {
            vec![
                format!("{PLAN_FILE} is not a valid plan, so the task is in state `planning`."),
                bullets(problems),
                next,
            ]
        }
        Transition::Started | Transition::Reopened if report.changes.is_empty() => {
            vec![format!("{step} is running.")]
        }
        Transition::Started | Transition::Reopened => {
            vec![
                format!("{step} is running. These files changed while no step was open:"),
                summary(&report.changes),
            ]
        }
        Transition::Replanning => vec!["the plan is open for revision.".into()],
        Transition::Cancelled => {
            vec!["the task is cancelled. Your files are as the agent left them.".into()]
        }
        Transition::Granted => vec!["the agent may run that command once.".into()],
        Transition::Paused => vec![format!("{step} is waiting for you."), next],
        Transition::Finished => {
            let verified = list(report.verifications.iter().map(|one| &one.target.name));
            let how = if verified.is_empty() {
                "with no verification".into()
            } else {
                format!("and passed {}", printable(&verified))
            };
            let last =
                if progress.state == TaskState::Done { "The task is done.".into() } else { next };
            vec![format!("{step} is finished, {how}."), summary(&report.changes), last]
        }
        Transition::Failed { refuses_stop: true } => {
            vec![format!("{step} failed."), bullets(report.faults(&task_loop.task))]
        }
        Transition::Failed { refuses_stop: false } => vec![
            format!(
                "{step} stays open: it still fails after being sent back {MAX_STOP_REFUSALS} times."
            ),
            bullets(report.faults(&task_loop.task)),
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
        clip(&step_terms(step), 500)
    ))
}

/// What the user agrees to with a step, besides its action.
pub fn step_terms(step: &PlanStep) -> String {
    let files = match &step.files {
        None => "any file".into(),
        Some(globs) if globs.is_empty() => "no file".into(),
        Some(globs) => list(globs),
    };
    format!("{} risk; writes {files}; verified by {}", step.risk_level, verified_by(step))
}

fn change_line(change: &FileChange) -> String {
    let lines =
        change.lines.map_or("binary".into(), |(added, removed)| format!("+{added} -{removed}"));
    format!("  {:8} {} ({lines})", change.kind, printable(&change.name()))
}

fn summary(changes: &[FileChange]) -> String {
    match changes {
        [] => "  no file changed".into(),
        _ => first_lines(changes.iter().map(change_line).collect()),
    }
}
