//! What the model is told.

use style_engine::Variable;
use style_text::{list, shell_word};

use super::{bullets, clip, verified_by};
use crate::PLAN_FILE;
use crate::machine::{Progress, RequestStatus, TaskState, Transition};
use crate::plan::{MAX_STEPS, MIN_STEPS, PlanStep};
use crate::snapshot::Archive;
use crate::task::Task;
use crate::task_loop::{TaskLoop, TransitionReport};

/// No briefing is longer.
pub const BRIEFING_BYTES: usize = 4000;
/// How many failed targets have their output shown.
const MAX_OUTPUTS: usize = 3;

/// The state, the step and what the model may do.
pub fn status(progress: &Progress) -> String {
    let state = progress.state;
    let mut text = format!("The gated task is in state `{state}`.");
    if let Some((number, step)) = progress.step() {
        let total = progress.steps().len();
        let finished = if state == TaskState::Running { "" } else { " is finished" };
        let (id, action) = (clip(&step.step_id, 60), sentence(&step.action, 500));
        text += &format!(" Step {number} of {total} ({id}){finished}: {action}");
    }
    format!("{text} {}", what_is_allowed(progress))
}

fn what_is_allowed(progress: &Progress) -> String {
    match (progress.state, progress.step()) {
        (TaskState::Planning, _) => {
            format!("You may only read, and write the plan to {PLAN_FILE}; then stop.")
        }
        (TaskState::AwaitingPlan, _) => {
            "You may only read. Stop, and wait for the user to say APPROVE_PLAN.".into()
        }
        (TaskState::AwaitingNext, _) => {
            "You may only read. Stop, and wait for the user to say APPROVE_NEXT.".into()
        }
        (TaskState::Running, Some((_, step))) => {
            let files = file_limit(step);
            format!("You may do this step and no other{files}; then stop, and it is verified.")
        }
        _ => "The task is over, and the gate no longer limits you.".into(),
    }
}

fn file_limit(step: &PlanStep) -> String {
    match step.files.as_deref() {
        None => String::new(),
        Some([]) => ", writing no file".into(),
        Some(globs) => format!(", writing only {}", clip(&list(globs), 500)),
    }
}

/// All that a model needs in order to go on, even one that has lost its context.
pub fn briefing(task_loop: &TaskLoop) -> String {
    let (task, progress) = (&task_loop.task, task_loop.in_effect());
    let mut lines = vec![format!("style: {}", status(&progress))];
    if progress.state.is_over() {
        return lines.concat();
    }
    lines.push(format!("Goal: {}", clip(&task.goal, 700)));
    if !task.constraints.is_empty() {
        lines.push(format!("Constraints: {}", clip(&task.constraints.join("; "), 600)));
    }
    if let Some(note) = &progress.note {
        lines.push(format!("The user asks for this revision: {}", clip(note, 700)));
    }
    if let Some(entry) = task.history.last()
        && entry.verb == "rollback"
    {
        lines.push("The user has rolled the files back, so read them again.".into());
    }
    match (progress.state, progress.step()) {
        (TaskState::Planning, _) => lines.push(plan_format(task_loop, &progress)),
        (TaskState::Running, Some((_, step))) => {
            lines.push(format!(
                "Expected: {} It is verified by: {}.",
                sentence(&step.expected_output, 300),
                clip(&verified_by(step), 200)
            ));
        }
        _ => {}
    }
    if let Some(request) = &progress.request
        && request.status == RequestStatus::Granted
    {
        lines.push(format!(
            "The user lets you run exactly this, once: {}",
            clip(&request.script, 400)
        ));
    }
    let text = lines.join("\n");
    text[..text.floor_char_boundary(BRIEFING_BYTES)].into()
}

fn plan_format(task_loop: &TaskLoop, progress: &Progress) -> String {
    let finished = progress.steps().iter().take(progress.finished).map(|step| &step.step_id);
    let kept = match progress.finished {
        0 => String::new(),
        _ => format!(
            " These steps are finished, and must stay as they are: {}.",
            clip(&list(finished), 200)
        ),
    };
    format!(
        "The plan is a JSON object whose `steps` lists {MIN_STEPS} to {MAX_STEPS} steps. Each \
         has `step_id`, `action`, `verification` (a list of these targets: {}), `rollback` (how to \
         undo it), `risk_level` (low, medium or high), `expected_output`, and optionally `files` \
         (a list of globs for all that the step may write, with `//tmp/` if it needs scratch files).{kept}",
        clip(&list(task_loop.config.target_names()), 300)
    )
}

/// The reason with which a stop is refused, if this transition refuses it.
pub fn stop_refusal(task_loop: &TaskLoop, report: &TransitionReport) -> Option<String> {
    let faults = match &report.transition {
        Transition::Rejected { problems, refuses_stop: true } => {
            let problems = bullets(problems);
            format!("style: {PLAN_FILE} is not a valid plan. Fix it, and stop again.\n{problems}")
        }
        Transition::Failed { refuses_stop: true } => step_failure(&task_loop.task, report),
        _ => return None,
    };
    let progress = task_loop.in_effect();
    let mut lines = vec![faults, status(&progress)];
    if progress.state == TaskState::Planning {
        lines.push(plan_format(task_loop, &progress));
    }
    Some(lines.join("\n"))
}

fn step_failure(task: &Task, report: &TransitionReport) -> String {
    let mut lines = vec!["style: the step is not finished. Fix this, and stop again.".into()];
    lines.push(bullets(report.faults(task)));
    if !task.out_of_scope.is_empty()
        && let Some(snapshots) = task.step_snapshots.last()
    {
        let archive = Archive::of(&task.root).map(|archive| archive.dir).unwrap_or_default();
        lines.push(format!(
            "Put those files back: delete a new one, and restore another with \
             `git --git-dir {} show {}:PATH > PATH`.",
            shell_word(&archive.to_string_lossy()),
            snapshots.start
        ));
    }
    let with_output = report.failed_verifications().filter(|failed| !failed.output.is_empty());
    for failed in with_output.take(MAX_OUTPUTS) {
        let output = Variable::CheckOutput.present(&failed.output);
        lines.push(format!("{}: {output}", failed.target.name));
    }
    lines.join("\n")
}

/// The reason with which a stop is refused when the task could not even be locked or saved.
pub fn unrecorded_stop_refusal(task_loop: &TaskLoop, why: &str) -> String {
    format!(
        "style: the step is not finished, as its verification cannot be recorded.\n{}\nStop \
         again, and if this stays, tell the user. {}",
        bullets([why]),
        status(&task_loop.task.progress)
    )
}

fn sentence(text: &str, bytes: usize) -> String {
    format!("{}.", clip(text, bytes).trim_end_matches('.'))
}
