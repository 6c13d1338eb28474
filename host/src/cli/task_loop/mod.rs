//! `style loop`: the gated loop, from the user's own terminal.

mod setup;
mod snapshots;
mod status;
mod user_commands;
mod verify;

use clap::Subcommand;
use style_install::Workspace;
use style_loop::TaskCheckout;
use style_text::diagnostic::Diagnostic;

use super::args::Consent;
use super::console::{CommandResult, Console};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Wire this project's hooks, and write .style/loop.yaml
    Init(setup::InitArgs),
    /// Begin a task; the agent then plans it, and you approve the plan and each step
    Start(setup::StartArgs),
    /// Show where the task stands, and what you can say next
    Status,
    /// Approve the plan, or the next step
    Approve(user_commands::ApproveArgs),
    /// Have the current step reworked, or the plan
    Revise(user_commands::ReviseArgs),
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
) -> CommandResult {
    if let Some(root) = workspace.root() {
        style_loop::migrate_old_snapshots(root);
    }
    // Only `init` can do without a project.
    let checkout = checkout_of(workspace);
    match command {
        Command::Init(args) => setup::init(args, workspace, console),
        Command::Start(args) => setup::start(args, &checkout?, workspace, console),
        Command::Status => status::run(&checkout?, workspace, console),
        Command::Approve(args) => user_commands::approve(args, &checkout?, console),
        Command::Revise(args) => user_commands::revise(args, &checkout?, console),
        Command::Cancel => user_commands::cancel(&checkout?, console),
        Command::History => status::history(&checkout?, console),
        Command::Diff { step } => snapshots::diff(step.as_deref(), &checkout?, console),
        Command::Verify { target } => verify::run(target, &checkout?, console),
        Command::Snapshot { label } => snapshots::take(label.as_deref(), &checkout?, console),
        Command::Rollback { to, consent } => {
            snapshots::roll_back(to.as_deref(), consent, &checkout?, workspace, console)
        }
    }
}

fn checkout_of(workspace: &Workspace) -> Result<TaskCheckout, Diagnostic> {
    let Some(root) = workspace.root() else {
        return Err(style_loop::not_set_up("this is not in a project"));
    };
    Ok(TaskCheckout::new(&workspace.home, &workspace.scope(), root))
}
