//! Arguments in, text or JSON out. Decisions are made elsewhere.

mod args;
mod console;
mod diagnostics;
mod explain;
mod hook;
mod init;
mod install;
mod list;
mod plan;
mod preview;
mod table;
mod trace;

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

use crate::install::{Project, Workspace};
use crate::store::Home;
use args::{Cli, Command};
use console::{Console, Ending};

/// Returns the exit code.
pub fn run(arguments: Vec<OsString>) -> u8 {
    if let Some(code) = hook::run(&arguments) {
        return code;
    }
    let matches = Cli::command().get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut console = Console::new(matches.subcommand_name().unwrap_or_default(), cli.json);
    let ending = dispatch(&cli, &mut console);
    console.finish(ending)
}

fn dispatch(cli: &Cli, console: &mut Console) -> Result<Ending> {
    let home = Home::locate(cli.style_home.as_deref())?;
    console.set_scope(&home, None);
    let project = match Project::locate(cli.project.as_deref()) {
        _ if cli.user => None,
        // A broken project file is no reason not to work on a package.
        Err(_)
            if cli.project.is_none()
                && matches!(cli.command, Command::Init(_) | Command::Validate(_)) =>
        {
            None
        }
        located => located?,
    };
    console.set_scope(&home, project.as_ref());
    // Precompiled codecs are written when a change is applied, so that looking changes nothing.
    let mut workspace = Workspace { registry: home.registry(false), home, project };
    match &cli.command {
        Command::Init(args) => init::run(args, console),
        Command::Validate(args) => plan::validate(args, &workspace, console),
        Command::Plan(args) => plan::run(args, &workspace, console),
        Command::Explain(args) => explain::run(args, &workspace, console),
        Command::Link(args) => install::link(args, &mut workspace, console),
        Command::Sync(args) => install::sync(args, &mut workspace, console),
        Command::Uninstall(args) => install::uninstall(args, &mut workspace, console),
        Command::List => list::run(&workspace, console),
        Command::Hook(_) => anyhow::bail!("`hook` was not recognised as a hook call"),
    }
}
