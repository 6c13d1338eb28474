//! `style loop`: the gated loop, from the user's own terminal.

mod files;
mod setup;
mod status;
mod verbs;

use anyhow::Result;
use clap::Subcommand;
use style_install::Workspace;
use style_loop::TaskCheckout;

use super::args::Consent;
use super::console::{Console, Ending};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Wire this project's hooks, and write .style/loop.yaml
    Init(setup::Init),
    /// Begin a task; the agent then plans it, and you approve the plan and each step
    Start(setup::Start),
    /// Show where the task stands, and what you can say next
    Status,
    /// Approve the plan, or the next step
    Approve(verbs::Approve),
    /// Have the current step reworked, or the plan
    Revise(verbs::Revise),
    /// End the task, and leave the files as they are
    Cancel,
    /// Print what has happened in the task, as JSON Lines
    History,
    /// Show what a step changed, as a unified diff
    Diff {
        /// A step's id or number [default: the latest]
        step: Option<String>,
    },
    /// Run a verification target, without moving the task
    Verify {
        /// A name under `verify` in .style/loop.yaml, or `all`
        target: String,
    },
    /// Keep the files as they are now, to roll back to
    Snapshot {
        /// [default: snapshot-N]
        label: Option<String>,
    },
    /// Put the files back as they were; this can itself be undone
    Rollback {
        /// To the start of this step, or to this snapshot [default: the latest step]
        #[arg(value_name = "STEP|LABEL")]
        to: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
}

pub(super) fn run(
    command: &Command,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let checkout = |workspace: &Workspace| {
        let root =
            workspace.root().ok_or_else(|| style_loop::not_set_up("this is not in a project"));
        root.map(|root| TaskCheckout::new(&workspace.home, &workspace.scope(), root))
    };
    workspace.root().inspect(|root| style_loop::migrate_old_snapshots(root));
    let here = checkout(workspace);
    match command {
        Command::Init(args) => setup::init(args, workspace, console),
        Command::Start(args) => setup::start(args, &here?, workspace, console),
        Command::Status => status::run(&here?, workspace, console),
        Command::Approve(args) => verbs::approve(args, &here?, console),
        Command::Revise(args) => verbs::revise(args, &here?, console),
        Command::Cancel => verbs::cancel(&here?, console),
        Command::History => status::history(&here?, console),
        Command::Diff { step } => files::diff(step.as_deref(), &here?, console),
        Command::Verify { target } => files::verify(target, &here?, console),
        Command::Snapshot { label } => files::snapshot(label.as_deref(), &here?, console),
        Command::Rollback { to, consent } => {
            files::rollback(to.as_deref(), consent, &here?, workspace, console)
        }
    }
}
