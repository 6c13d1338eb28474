//! `style plugin add`, `remove`, `list`, `inspect` and `test`.

mod codecs;
mod inspect;
mod test;

use std::path::PathBuf;

use anyhow::Result;
use style_install::Workspace;

use crate::cli::args::Consent;
use crate::cli::console::{Console, Ending};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add a codec to this home, for another harness or in place of a bundled one
    Add {
        /// The component
        file: PathBuf,
        #[command(flatten)]
        consent: Consent,
    },
    /// Remove a codec that was added
    Remove {
        /// The codec, as `style plugin list` names it
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Show the codecs of this home
    List,
    /// Show what a plugin is, and what it asks for
    Inspect {
        /// The component
        file: PathBuf,
    },
    /// Check a plugin's conformance, in levels L0 to L4
    Test(test::Args),
}

pub(super) fn run(
    command: &Command,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    match command {
        Command::Add { file, consent } => codecs::add(file, consent, workspace, console),
        Command::Remove { id, consent } => codecs::remove(id, consent, workspace, console),
        Command::List => codecs::list(workspace, console),
        Command::Inspect { file } => inspect::run(file, workspace, console),
        Command::Test(args) => test::run(args, workspace, console),
    }
}
