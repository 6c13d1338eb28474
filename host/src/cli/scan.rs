//! PLACEHOLDER

use anyhow::Result;

use crate::cli::console::{Console, Ending};
use crate::install::Workspace;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Workspace, _: &mut Console) -> Result<Ending> {
    todo!()
}
