//! `style loop approve`, `revise` and `cancel`: the verbs, from the terminal.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use style_loop::{Change, Checkout, Gate, Input, Move, PLAN_FILE, State, UserCommand, Verb, words};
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
    checkout: &Checkout,
    console: &mut Console,
) -> Result<Ending> {
    let gate = checkout.gate()?;
    let verb = match gate.task.progress.state {
        _ if args.command => Verb::ApproveCommand,
        State::Running => Verb::ApproveCommand,
        State::AwaitingNext => Verb::ApproveNext,
        _ => Verb::ApprovePlan,
    };
    give(UserCommand::new(verb, ""), gate, console)
}

pub(super) fn revise(args: &Revise, checkout: &Checkout, console: &mut Console) -> Result<Ending> {
    let gate = checkout.gate()?;
    let has_step = gate.in_effect().step().is_some();
    let verb = if has_step && !args.plan { Verb::ReviseStep } else { Verb::RevisePlan };
    give(UserCommand::new(verb, &args.note.join(" ")), gate, console)
}

pub(super) fn cancel(checkout: &Checkout, console: &mut Console) -> Result<Ending> {
    if Gate::open(&checkout.store).is_ok() {
        return give(UserCommand::new(Verb::CancelTask, ""), checkout.gate()?, console);
    }
    let place = checkout.store.set_aside()?;
    console.say(capitalised(&words::set_aside(place.as_deref())));
    console.result = json!({"state": State::Cancelled, "step": null});
    Ok(Ending::Done)
}

fn give(order: UserCommand, mut gate: Gate, console: &mut Console) -> Result<Ending> {
    let report = gate.take_in(&Input::Prompt { from_user: true, order: Some(order) })?;
    console.result = status::to_json(&gate);
    console.result["changed"] = report.changes.iter().map(Change::name).collect();
    if let Move::Nothing | Move::Misplaced(_) = report.moved {
        let message = format!("nothing awaits that in state `{}`", gate.task.progress.state);
        return Err(Diagnostic::error(Code::WrongState, message)
            .help("see `style loop status`")
            .into());
    }
    words::news(&gate, &report).inspect(|news| console.say(capitalised(news)));
    match report.moved {
        Move::Presented { .. } | Move::Rejected { .. } => {
            let message =
                format!("{PLAN_FILE} has changed since you were shown it, so nothing was approved");
            return Err(Diagnostic::error(Code::PlanChanged, message).into());
        }
        Move::Cancelled => {}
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
