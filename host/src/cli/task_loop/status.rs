//! `style loop status` and `style loop history`.

use anyhow::Result;
use serde_json::{Value, json};
use style_install::Workspace;
use style_loop::{PLAN_FILE, Progress, TaskCheckout, TaskLoop, TaskState, messages};
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::inert_json;

use crate::cli::console::{Console, Ending};
use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

pub(super) fn run(
    checkout: &TaskCheckout,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let Some(task) = checkout.store.latest()? else {
        console.result = json!({"state": null, "step": null});
        console.say("No task. Begin one with: style loop start \"GOAL\"");
        return Ok(Ending::Done);
    };
    let task_loop = TaskLoop::new(&checkout.store, task)?;
    let progress = task_loop.in_effect();
    console.result = to_json(&task_loop);
    console.say(format!("Goal: {}", paint(BOLD, &task_loop.task.goal)));
    for constraint in &task_loop.task.constraints {
        console.say(format!("Constraint: {}", paint(PLAIN, constraint)));
    }
    let step = progress.step().filter(|_| progress.state != TaskState::Done);
    let place = step.map(|(number, _)| format!(", step {number} of {}", progress.steps().len()));
    console.say(format!("State: {}{}", paint(BOLD, progress.state), place.unwrap_or_default()));
    progress.note.iter().for_each(|note| console.say(format!("Revising: {}", paint(PLAIN, note))));
    checklist(&task_loop, &progress, console);
    choices(&progress, console);
    if task_loop.task.progress.is_stale(&task_loop.plan_file) {
        let message = format!("{PLAN_FILE} has changed since you were shown it");
        let help = "your next approval only shows you the new plan, and the one after it counts";
        console.report([Diagnostic::warning(Code::PlanChanged, message).help(help)]);
    }
    if !progress.state.is_over()
        && workspace.active_rules().is_ok_and(|it| it.harnesses().is_empty())
    {
        let unwired = style_loop::not_set_up("no hook is wired here, so nothing holds the gate");
        console.report([unwired.with_severity(Severity::Warning)]);
    }
    Ok(Ending::Done)
}

fn checklist(task_loop: &TaskLoop, progress: &Progress, console: &Console) {
    // While the plan is being rewritten, only its finished steps still stand.
    let count = if progress.state == TaskState::Planning { progress.finished } else { usize::MAX };
    for (step, number) in progress.steps().iter().take(count).zip(1..) {
        let is_open = progress.state == TaskState::Running && number == progress.finished + 1;
        let (mark, style) = match () {
            () if number <= progress.finished => (paint(GOOD, "[x]"), PLAIN),
            () if is_open => (paint(CAUTION, "[>]"), BOLD),
            () => ("[ ]".into(), PLAIN),
        };
        let gap = if number == 1 { "\n" } else { "" };
        let id = (step.step_id != number.to_string()).then(|| format!(" ({})", step.step_id));
        let id = id.map(|id| paint(DIM, id)).unwrap_or_default();
        console.say(format!("{gap}  {mark} {number}. {}{id}", paint(style, &step.action)));
        let detail = |style, text: String| console.say(format!("         {}", paint(style, text)));
        if number > progress.finished {
            detail(DIM, messages::step_terms(step));
            detail(DIM, format!("expected: {}", step.expected_output));
            detail(DIM, format!("rollback: {}", step.rollback));
        }
        if let Some(failure) = task_loop.task.last_failure().filter(|_| is_open) {
            detail(BAD, format!("last try: {failure}"));
        }
    }
}

fn choices(progress: &Progress, console: &Console) {
    let choices = messages::choices(progress);
    if choices.is_empty() {
        return console.say("\nBegin another task with: style loop start \"GOAL\"");
    }
    let mut table = Table::new(&["Type to the agent", "or run", "to"]);
    for messages::Choice { prompt, command, effect, .. } in choices {
        table.row(vec![(GOOD, prompt.into()), (PLAIN, command.into()), (PLAIN, effect)], []);
    }
    console.say(format!("\n{}", table.render()));
}

pub(super) fn to_json(task_loop: &TaskLoop) -> Value {
    let progress = task_loop.in_effect();
    let steps = progress.steps().iter().zip(1..).map(|(step, number)| {
        let mut step = json!(step);
        step["finished"] = (number <= progress.finished).into();
        step
    });
    json!({
        "state": progress.state,
        "step": progress.step().map(|(number, _)| number),
        "step_id": progress.step().map(|(_, step)| &step.step_id),
        "goal": task_loop.task.goal,
        "constraints": task_loop.task.constraints,
        "plan_hash": progress.plan.as_ref().map(|plan| &plan.hash),
        "steps": steps.collect::<Value>(),
        "next": Vec::from_iter(messages::choices(&progress).iter().map(|choice| choice.verb)),
    })
}

pub(super) fn history(checkout: &TaskCheckout, console: &mut Console) -> Result<Ending> {
    let entries = checkout.store.latest()?.map(|task| task.history).unwrap_or_default();
    entries.iter().for_each(|entry| console.say(inert_json(&json!(entry), &[])));
    console.result = json!({"entries": entries});
    Ok(Ending::Done)
}
