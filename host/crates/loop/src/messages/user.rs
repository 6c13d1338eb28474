//! What the user is told.

use style_text::{excerpt, list, printable};

use super::{bullets, clip, first_lines, verified_by};
use crate::PLAN_FILE;
use crate::machine::{MAX_STOP_REFUSALS, Progress, TaskState, Transition};
use crate::plan::PlanStep;
use crate::snapshot::FileChange;
use crate::task_loop::{TaskLoop, TransitionReport};
use crate::user_command::Verb;

/// Something that the user can say now.
pub struct Choice {
    pub verb: Verb,
    pub prompt: &'static str,
    pub command: &'static str,
    pub effect: String,
}

impl Choice {
    fn new(verb: Verb, effect: impl Into<String>) -> Self {
        let (prompt, command) = match verb {
            Verb::ApprovePlan => ("APPROVE_PLAN", "style loop approve"),
            Verb::ApproveNext => ("APPROVE_NEXT", "style loop approve"),
            Verb::ApproveCommand => ("APPROVE_COMMAND", "style loop approve --command"),
            Verb::ReviseStep => ("REVISE_STEP note", "style loop revise NOTE"),
            Verb::RevisePlan => ("REVISE_PLAN note", "style loop revise --plan NOTE"),
            Verb::CancelTask => ("CANCEL_TASK", "style loop cancel"),
        };
        Self { verb, prompt, command, effect: effect.into() }
    }
}

pub fn choices(progress: &Progress) -> Vec<Choice> {
    let mut choices = Vec::new();
    let start_next = format!("start step {}", progress.finished + 1);
    match progress.state {
        TaskState::Done | TaskState::Cancelled => return choices,
        TaskState::AwaitingPlan => choices.push(Choice::new(Verb::ApprovePlan, start_next)),
        TaskState::AwaitingNext => choices.push(Choice::new(Verb::ApproveNext, start_next)),
        TaskState::Planning | TaskState::Running => {}
    }
    if let Some(request) = progress.open_request() {
        let effect = format!("let the agent run {} once", excerpt(&request.script));
        choices.push(Choice::new(Verb::ApproveCommand, effect));
    }
    if let Some((number, _)) = progress.step() {
        choices.push(Choice::new(Verb::ReviseStep, format!("have step {number} reworked")));
    }
    choices.push(Choice::new(Verb::RevisePlan, "have the plan rewritten"));
    choices.push(Choice::new(Verb::CancelTask, "end the task"));
    choices
}

fn what_next(progress: &Progress) -> String {
    let choices = choices(progress)
        .into_iter()
        .map(|choice| format!("{} to {}", choice.prompt, choice.effect));
    format!("Type {}.", Vec::from_iter(choices).join("; "))
}

/// What the user should know of a transition. Each line is safe to print.
pub fn notice(task_loop: &TaskLoop, report: &TransitionReport) -> Option<String> {
    let progress = &task_loop.task.progress;
    let step = match progress.step() {
        Some((number, _)) => format!("step {number} of {}", progress.steps().len()),
        None => String::new(),
    };
    let next = what_next(progress);
    let lines = match &report.transition {
        Transition::Nothing | Transition::Verify | Transition::Used => return None,
        Transition::Rejected { refuses_stop: true, .. } => return None,
        Transition::Failed { refuses_stop: true } if report.tampered.is_empty() => return None,
        Transition::Misplaced(verb) => {
            vec![format!("{verb} means nothing in state `{}`.", progress.state), next]
        }
        Transition::Presented { replaces } => vec![presented_plan(progress, *replaces), next],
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
            let how = how_verified(report);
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

fn presented_plan(progress: &Progress, replaces: bool) -> String {
    let heading = if replaces {
        "the plan has changed, so it needs your approval again."
    } else {
        "the plan awaits your approval."
    };
    let mut lines = vec![heading.into()];
    for (step, number) in progress.steps().iter().zip(1..) {
        lines.push(plan_line(step, number, number <= progress.finished));
    }
    lines.join("\n")
}

fn how_verified(report: &TransitionReport) -> String {
    let names = list(report.verifications.iter().map(|run| &run.target.name));
    if names.is_empty() {
        "with no verification".into()
    } else {
        format!("and passed {}", printable(&names))
    }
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
    let lines = match change.lines {
        Some((added, removed)) => format!("+{added} -{removed}"),
        None => "binary".into(),
    };
    format!("  {:8} {} ({lines})", change.kind, printable(&change.name()))
}

fn summary(changes: &[FileChange]) -> String {
    match changes {
        [] => "  no file changed".into(),
        _ => first_lines(changes.iter().map(change_line).collect()),
    }
}
