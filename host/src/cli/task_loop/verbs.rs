//! `style loop approve`, `revise` and `cancel`: the verbs, from the terminal.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use style_loop::{
    FileChange, PLAN_FILE, TaskCheckout, TaskInput, TaskLoop, TaskState, Transition, UserCommand,
    Verb, messages,
};
use style_text::diagnostic::{Code, Diagnostic};

use super::status;
use crate::cli::console::{Console, Ending};

#[derive(Args)]
pub(crate) struct Approve {
    /// Approve the unlocked command that the agent last tried [default: during a step]
    #[arg(long)]
    command: bool,
}

#[derive(Args)]
pub(crate) struct Revise {
    /// What should be different
    note: Vec<String>,
    /// Revise the plan [default: when no step is open or just finished]
    #[arg(long)]
    plan: bool,
}

pub(super) fn approve(
    args: &Approve,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> Result<Ending> {
    let task_loop = checkout.task_loop()?;
    let verb = match task_loop.task.progress.state {
        _ if args.command => Verb::ApproveCommand,
        TaskState::Running => Verb::ApproveCommand,
        TaskState::AwaitingNext => Verb::ApproveNext,
        _ => Verb::ApprovePlan,
    };
    give(UserCommand::new(verb, ""), task_loop, console)
}

pub(super) fn revise(
    args: &Revise,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> Result<Ending> {
    let task_loop = checkout.task_loop()?;
    let has_step = task_loop.in_effect().step().is_some();
    let verb = if has_step && !args.plan { Verb::ReviseStep } else { Verb::RevisePlan };
    give(UserCommand::new(verb, &args.note.join(" ")), task_loop, console)
}

pub(super) fn cancel(checkout: &TaskCheckout, console: &mut Console) -> Result<Ending> {
    if TaskLoop::open(&checkout.store).is_ok() {
        return give(UserCommand::new(Verb::CancelTask, ""), checkout.task_loop()?, console);
    }
    let place = checkout.store.set_aside()?;
    console.say(capitalised(&messages::set_aside(place.as_deref())));
    console.result = json!({"state": TaskState::Cancelled, "step": null});
    Ok(Ending::Done)
}

fn give(command: UserCommand, mut task_loop: TaskLoop, console: &mut Console) -> Result<Ending> {
    let report =
        task_loop.handle(&TaskInput::Prompt { from_user: true, command: Some(command) })?;
    console.result = status::to_json(&task_loop);
    console.result["changed"] = report.changes.iter().map(FileChange::name).collect();
    if let Transition::Nothing | Transition::Misplaced(_) = report.transition {
        let message = format!("nothing awaits that in state `{}`", task_loop.task.progress.state);
        return Err(Diagnostic::error(Code::WrongState, message)
            .help("see `style loop status`")
            .into());
    }
    messages::notice(&task_loop, &report).inspect(|news| console.say(capitalised(news)));
    match report.transition {
        Transition::Presented { .. } | Transition::Rejected { .. } => {
            let message =
                format!("{PLAN_FILE} has changed since you were shown it, so nothing was approved");
            return Err(Diagnostic::error(Code::PlanChanged, message).into());
        }
        Transition::Cancelled => {}
        _ => console.say("Tell the agent to go on; any prompt will do."),
    }
    Ok(Ending::Done)
}

/// The news is worded to follow `style: `.
fn capitalised(news: &str) -> String {
    let mut text = news.to_owned();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}
