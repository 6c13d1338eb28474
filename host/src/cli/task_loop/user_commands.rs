//! `style loop approve`, `revise` and `cancel`: what the user could also type to the agent.

use clap::Args;
use serde_json::json;
use style_loop::{
    FileChange, PLAN_FILE, TaskCheckout, TaskInput, TaskLoop, TaskState, Transition, UserCommand,
    Verb, messages,
};
use style_text::diagnostic::{Code, Diagnostic};

use super::status;
use crate::cli::console::{CommandResult, Console, Ending};

#[derive(Args)]
pub(crate) struct ApproveArgs {
    /// Approve the unlocked command that the agent last tried [default: during a step]
    #[arg(long)]
    command: bool,
}

#[derive(Args)]
pub(crate) struct ReviseArgs {
    /// What should be different
    note: Vec<String>,
    /// Revise the plan [default: when no step is open or just finished]
    #[arg(long)]
    plan: bool,
}

pub(super) fn approve(
    args: &ApproveArgs,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> CommandResult {
    let task_loop = checkout.task_loop()?;
    let state = task_loop.task.progress.state;
    let verb = if args.command || state == TaskState::Running {
        Verb::ApproveCommand
    } else if state == TaskState::AwaitingNext {
        Verb::ApproveNext
    } else {
        Verb::ApprovePlan
    };
    apply(verb, "", task_loop, console)
}

pub(super) fn revise(
    args: &ReviseArgs,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> CommandResult {
    let task_loop = checkout.task_loop()?;
    let has_step = task_loop.in_effect().step().is_some();
    let verb = if has_step && !args.plan { Verb::ReviseStep } else { Verb::RevisePlan };
    apply(verb, &args.note.join(" "), task_loop, console)
}

pub(super) fn cancel(checkout: &TaskCheckout, console: &mut Console) -> CommandResult {
    if TaskLoop::open(&checkout.store).is_ok() {
        return apply(Verb::CancelTask, "", checkout.task_loop()?, console);
    }
    tracing::debug!("setting a damaged task aside");
    let place = checkout.store.set_aside()?;
    console.say(capitalised(messages::set_aside(place.as_deref())));
    console.result = json!({"state": TaskState::Cancelled, "step": null});
    Ok(Ending::Done)
}

fn apply(verb: Verb, note: &str, mut task_loop: TaskLoop, console: &mut Console) -> CommandResult {
    tracing::debug!(?verb, state = %task_loop.task.progress.state, "giving a command to the task");
    let command = Some(UserCommand::new(verb, note));
    let report = task_loop.handle(&TaskInput::Prompt { from_user: true, command })?;
    console.result = status::to_json(&task_loop);
    console.result["changed"] = report.changes.iter().map(FileChange::name).collect();
    if let Transition::Nothing | Transition::Misplaced(_) = report.transition {
        let message = format!("nothing awaits that in state `{}`", task_loop.task.progress.state);
        return Err(Diagnostic::error(Code::WrongState, message).help("see `style loop status`"));
    }
    if let Some(notice) = messages::notice(&task_loop, &report) {
        console.say(capitalised(notice));
    }
    match report.transition {
        Transition::Presented { .. } | Transition::Rejected { .. } => {
            let message =
                format!("{PLAN_FILE} has changed since you were shown it, so nothing was approved");
            return Err(Diagnostic::error(Code::PlanChanged, message));
        }
        Transition::Cancelled => {}
        _ => console.say("Tell the agent to go on; any prompt will do."),
    }
    Ok(Ending::Done)
}

/// A notice is worded to follow `style: `.
fn capitalised(mut notice: String) -> String {
    if let Some(first) = notice.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    notice
}
