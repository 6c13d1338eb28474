//! `style plugin`.

mod author;
mod manage;

use anyhow::Result;
use style_install::Workspace;

use super::console::{Console, Ending};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Manage(manage::Command),
}

pub(super) fn run(
    command: &Command,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    match command {
        Command::Author(command) => author::run(command, workspace, console),
        Command::Manage(command) => manage::run(command, workspace, console),
    }
}
