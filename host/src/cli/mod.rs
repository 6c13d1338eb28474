//! Arguments in, text or JSON out. Decisions are made elsewhere.

mod args;
mod console;
mod diagnostics;
mod explain;
mod gate;
mod hook;
mod import;
mod init;
mod inspect;
mod install;
mod plan;
mod plugin;
mod progress;
mod replay;
mod rules;
mod scan;
mod table;
mod test;
mod trace;

use std::ffi::OsString;
use std::iter::successors;
use std::path::Path;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

use crate::install::{Project, Recovery, Workspace, is_interrupted, recover};
use crate::store::Home;
use args::{Cli, Command};
use console::{Console, Ending};

/// Returns the exit code.
pub fn run(arguments: Vec<OsString>) -> u8 {
    crate::disk::survive_size_limits();
    if let Some(code) = hook::run(&arguments) {
        return code;
    }
    let matches = args::accepting_yes(Cli::command()).get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let names = successors(matches.subcommand(), |(_, inner)| inner.subcommand());
    let name = names.map(|(name, _)| name).collect::<Vec<_>>().join(" ");
    let mut console = Console::new(&name, cli.json);
    crate::plugin::watch_long_compiles(progress::compiling);
    let ending = dispatch(&cli, &mut console);
    console.finish(ending)
}

fn dispatch(cli: &Cli, console: &mut Console) -> Result<Ending> {
    let home = Home::locate(cli.style_home.as_deref())?;
    console.set_scope(&home, None);
    let locate = |dir: Option<&Path>| match Project::locate(dir) {
        _ if cli.user => Ok(None),
        // A broken project file is no reason not to work on a package.
        Err(_) if dir.is_none() && !cli.command.needs_scope() => Ok(None),
        located => located,
    };
    let mut project = locate(cli.project.as_deref())?;
    let mut recovery = Recovery::default();
    if is_interrupted(&home) && !matches!(cli.command, Command::Explain(_)) {
        recovery = recover(&home);
        console.report(recovery.diagnostics.clone());
        // That may have removed the project's file, which must not send this command to user scope.
        project =
            project.map_or_else(|| locate(None), |found| Project::locate(Some(&found.root)))?;
    }
    console.set_scope(&home, project.as_ref());
    // Precompiled codecs are written when a change is applied, so that looking changes nothing.
    let mut workspace = Workspace { registry: home.registry(false), home, project };
    // A checkout keeps its rules while its project file is gone.
    if !matches!(cli.command, Command::Install(_)) {
        workspace.recall_project();
    }
    match &cli.command {
        Command::Init(args) => init::run(args, console),
        Command::Validate(args) => plan::validate(args, &workspace, console),
        Command::Plan(args) => plan::run(args, &workspace, console),
        Command::Explain(args) => explain::run(args, &workspace, console),
        Command::Test(args) => test::run(args, &workspace, console),
        Command::Scan(args) => scan::run(args, &workspace, console),
        Command::Replay(args) => replay::run(args, &workspace, console),
        Command::Import(args) => import::run(args, &workspace, console),
        Command::Install(command) => install::run(command, &recovery, &mut workspace, console),
        Command::Inspect(command) => inspect::run(command, &workspace, console),
        Command::Plugin(command) => plugin::run(command, &mut workspace, console),
        Command::Loop(command) => gate::run(command, &mut workspace, console),
        Command::Hook(_) => anyhow::bail!("`hook` was not recognised as a hook call"),
    }
}
