//! What the model is told.

use style_engine::Variable;
use style_text::{list, shell_word};

use super::{bullets, clip, verified_by};
use crate::driver::{TaskLoop, TransitionReport};
use crate::machine::{Progress, TaskState, Transition};
use crate::plan::{MAX_STEPS, MIN_STEPS, PLAN_FILE};
use crate::snapshot::Archive;
use crate::verify::Verification;

/// No briefing is longer.
pub const BRIEFING_BYTES: usize = 4000;
/// How many failed targets have their output shown.
const MAX_OUTPUTS: usize = 3;

/// The state, the step and what the model may do.
pub fn status(progress: &Progress) -> String {
    let (state, total) = (progress.state, progress.steps().len());
    let place = progress.step().map_or(String::new(), |(number, step)| {
        let finished = if state == TaskState::Running { "" } else { " is finished" };
        format!(
            " Step {number} of {total} ({}){finished}: {}",
            clip(&step.step_id, 60),
            sentence(&step.action, 500)
        )
    });
    let may = match (state, progress.step()) {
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
            let files = step.files.as_ref().map(|globs| match globs.is_empty() {
                true => ", writing no file".into(),
                false => format!(", writing only {}", clip(&list(globs), 500)),
            });
            format!(
                "You may do this step and no other{}; then stop, and it is verified.",
                files.unwrap_or_default()
            )
        }
        _ => "The task is over, and the gate no longer limits you.".into(),
    };
    format!("The gated task is in state `{state}`.{place} {may}")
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
    lines.extend(
        progress
            .note
            .iter()
            .map(|note| format!("The user asks for this revision: {}", clip(note, 700))),
    );
    if task.history.last().is_some_and(|entry| entry.verb == "rollback") {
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
    if let Some(request) = progress.request.iter().find(|it| progress.is_granted(&it.script)) {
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

/// The reason with which a stop is refused, if this move refuses it.
pub fn stop_refusal(task_loop: &TaskLoop, report: &TransitionReport) -> Option<String> {
    let faults = match &report.transition {
        Transition::Rejected { problems, refuses_stop: true } => {
            format!(
                "style: {PLAN_FILE} is not a valid plan. Fix it, and stop again.\n{}",
                bullets(problems)
            )
        }
        Transition::Failed { refuses_stop: true } => {
            let mut lines =
                vec!["style: the step is not finished. Fix this, and stop again.".into()];
            lines.push(bullets(report.faults(&task_loop.task)));
            if let (false, Some(mark)) =
                (task_loop.task.out_of_scope.is_empty(), task_loop.task.step_snapshots.last())
            {
                let archive =
                    Archive::of(&task_loop.task.root).map(|it| it.dir).unwrap_or_default();
                lines.push(format!(
                    "Put those files back: delete a new one, and restore another with \
                     `git --git-dir {} show {}:PATH > PATH`.",
                    shell_word(&archive.to_string_lossy()),
                    mark.start
                ));
            }
            let failed =
                report.verifications.iter().filter(|one| !one.passed() && !one.output.is_empty());
            let output = |one: &Verification| {
                format!("{}: {}", one.target.name, Variable::CheckOutput.present(&one.output))
            };
            lines.extend(failed.take(MAX_OUTPUTS).map(output));
            lines.join("\n")
        }
        _ => return None,
    };
    let progress = task_loop.in_effect();
    let format = (progress.state == TaskState::Planning)
        .then(|| format!("\n{}", plan_format(task_loop, &progress)));
    Some(format!("{faults}\n{}{}", status(&progress), format.unwrap_or_default()))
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
