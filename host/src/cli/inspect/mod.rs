//! PLACEHOLDER

use anyhow::Result;

use crate::cli::console::{Console, Ending};
use crate::install::Workspace;

#[derive(clap::Subcommand)]
pub enum Command {
    Doctor,
}

pub fn run(_: &Command, _: &mut Workspace, _: &mut Console) -> Result<Ending> {
    todo!()
}
