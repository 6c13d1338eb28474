//! Arguments in, text or JSON out. Decisions are made elsewhere.
//!
//! Each command's module holds its arguments and its `run`. `command_line` gathers the arguments,
//! `scope` opens the workspace, and `console` is where every word goes.

mod args;
mod command_line;
mod console;
mod diagnostics;
mod explain;
mod help;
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
mod scope;
mod table;
mod task_loop;
mod test;
mod validate;

use std::ffi::OsString;

use clap::CommandFactory;
use command_line::{Cli, Command};
use console::{CommandResult, Console};

use crate::debug_log::UnknownLevel;
use crate::errors::failed;

/// Returns the exit code.
pub(crate) fn run(arguments: Vec<OsString>, unknown_log_level: Option<UnknownLevel>) -> u8 {
    if let Some(code) = hook::run(&arguments) {
        return code;
    }
    if let Some(unknown) = unknown_log_level {
        console::notice(&unknown.to_string());
    }
    let (cli, name) = command_line::parse_or_exit(arguments);
    tracing::debug!(command = name, json = cli.json, "running a command");
    let mut console = Console::new(&name, cli.json);
    let result = dispatch(&cli, &mut console);
    console.finish(result)
}

fn dispatch(cli: &Cli, console: &mut Console) -> CommandResult {
    let (mut workspace, recovery) = scope::open_workspace(cli, console)?;
    match &cli.command {
        Command::Init(args) => init::run(args, console),
        Command::Validate(args) => validate::run(args, &workspace, console),
        Command::Plan(args) => plan::run(args, &workspace, console),
        Command::Explain(args) => explain::run(args, &workspace, console),
        Command::Test(args) => test::run(args, &workspace, console),
        Command::Scan(args) => scan::run(args, &workspace, console),
        Command::Replay(args) => replay::run(args, &workspace, console),
        Command::Import(args) => import::run(args, &workspace, console),
        Command::Install(command) => install::run(command, &recovery, &mut workspace, console),
        Command::Inspect(command) => inspect::run(command, Cli::command, &workspace, console),
        Command::Plugin(command) => plugin::run(command, &workspace, console),
        Command::Loop(command) => task_loop::run(command, &mut workspace, console),
        Command::Hook(_) => Err(failed("`hook` was not recognised as a hook call")),
    }
}
