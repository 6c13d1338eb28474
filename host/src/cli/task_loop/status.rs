//! `style loop status` and `style loop history`.

use anstyle::Style;
use serde_json::{Value, json};
use style_install::Workspace;
use style_loop::{PLAN_FILE, Progress, TaskCheckout, TaskLoop, TaskState, messages};
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::inert_json;

use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

pub(super) fn run(
    checkout: &TaskCheckout,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let Some(task) = checkout.store.latest()? else {
        console.result = json!({"state": null, "step": null});
        console.say("No task. Begin one with: style loop start \"GOAL\"");
        return Ok(Ending::Done);
    };
    let task_loop = TaskLoop::new(&checkout.store, task)?;
    let progress = task_loop.in_effect();
    tracing::debug!(state = %progress.state, finished = progress.finished, "read the task");
    console.result = to_json(&task_loop);
    show_heading(&task_loop, &progress, console);
    show_steps(&task_loop, &progress, console);
    show_choices(&progress, console);
    if task_loop.task.progress.is_stale(&task_loop.plan_file) {
        let message = format!("{PLAN_FILE} has changed since you were shown it");
        let help = "your next approval only shows you the new plan, and the one after it counts";
        console.report_one(Diagnostic::warning(Code::PlanChanged, message).help(help));
    }
    if !progress.state.is_over()
        && let Ok(active) = workspace.active_rules()
        && active.harnesses().is_empty()
    {
        let unwired = style_loop::not_set_up("no hook is wired here, so nothing holds the gate");
        console.report_one(unwired.with_severity(Severity::Warning));
    }
    Ok(Ending::Done)
}

fn show_heading(task_loop: &TaskLoop, progress: &Progress, console: &Console) {
    console.say(format!("Goal: {}", paint(BOLD, &task_loop.task.goal)));
    for constraint in &task_loop.task.constraints {
        console.say(format!("Constraint: {}", paint(PLAIN, constraint)));
    }
    let mut state = paint(BOLD, progress.state);
    if let Some((number, _)) = progress.step()
        && progress.state != TaskState::Done
    {
        state += &format!(", step {number} of {}", progress.steps().len());
    }
    console.say(format!("State: {state}"));
    if let Some(note) = &progress.note {
        console.say(format!("Revising: {}", paint(PLAIN, note)));
    }
}

fn show_steps(task_loop: &TaskLoop, progress: &Progress, console: &Console) {
    // While the plan is being rewritten, only its finished steps still stand.
    let count = if progress.state == TaskState::Planning { progress.finished } else { usize::MAX };
    for (step, number) in progress.steps().iter().take(count).zip(1..) {
        let is_finished = number <= progress.finished;
        let is_open = progress.state == TaskState::Running && number == progress.finished + 1;
        let (mark, style) = if is_finished {
            (paint(GOOD, "[x]"), PLAIN)
        } else if is_open {
            (paint(CAUTION, "[>]"), BOLD)
        } else {
            ("[ ]".into(), PLAIN)
        };
        let gap = if number == 1 { "\n" } else { "" };
        let mut line = format!("{gap}  {mark} {number}. {}", paint(style, &step.action));
        if step.step_id != number.to_string() {
            line += &paint(DIM, format!(" ({})", step.step_id));
        }
        console.say(line);
        if !is_finished {
            show_detail(DIM, &messages::step_terms(step), console);
            show_detail(DIM, &format!("expected: {}", step.expected_output), console);
            show_detail(DIM, &format!("rollback: {}", step.rollback), console);
        }
        if is_open && let Some(failure) = task_loop.task.last_failure() {
            show_detail(BAD, &format!("last try: {failure}"), console);
        }
    }
}

fn show_detail(style: Style, text: &str, console: &Console) {
    console.say(format!("         {}", paint(style, text)));
}

fn show_choices(progress: &Progress, console: &Console) {
    let choices = messages::choices(progress);
    if choices.is_empty() {
        return console.say("\nBegin another task with: style loop start \"GOAL\"");
    }
    let mut table = Table::new(&["Type to the agent", "or run", "to"]);
    for messages::Choice { prompt, command, effect, .. } in choices {
        let cells = vec![(GOOD, prompt.into()), (PLAIN, command.into()), (PLAIN, effect)];
        table.row(cells, Vec::new());
    }
    console.say(format!("\n{}", table.render()));
}

pub(super) fn to_json(task_loop: &TaskLoop) -> Value {
    let progress = task_loop.in_effect();
    let mut steps = Vec::new();
    for (step, number) in progress.steps().iter().zip(1..) {
        let mut step = json!(step);
        step["finished"] = (number <= progress.finished).into();
        steps.push(step);
    }
    let next: Vec<_> = messages::choices(&progress).iter().map(|choice| choice.verb).collect();
    json!({
        "state": progress.state,
        "step": progress.step().map(|(number, _)| number),
        "step_id": progress.step().map(|(_, step)| &step.step_id),
        "goal": task_loop.task.goal,
        "constraints": task_loop.task.constraints,
        "plan_hash": progress.plan.as_ref().map(|plan| &plan.hash),
        "steps": steps,
        "next": next,
    })
}

pub(super) fn history(checkout: &TaskCheckout, console: &mut Console) -> CommandResult {
    let entries = checkout.store.latest()?.map(|task| task.history).unwrap_or_default();
    tracing::debug!(entries = entries.len(), "read the task's history");
    for entry in &entries {
        console.say(inert_json(&json!(entry), &[]));
    }
    console.result = json!({"entries": entries});
    Ok(Ending::Done)
}
