//! Arguments in, text or JSON out. Decisions are made elsewhere.

mod args;
mod console;
mod diagnostics;
mod explain;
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
mod task_loop;
mod test;
mod trace;

use std::ffi::OsString;
use std::iter::successors;
use std::path::Path;

use anyhow::Result;
use args::{Cli, Command, InstallCommand};
use clap::{CommandFactory, FromArgMatches};
use console::{Console, Ending};
use style_install::{Project, Recovery, Workspace, is_interrupted, recover};
use style_store::{Home, project};
use style_sys::git::Checkout;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::printable;

use crate::debug_log::UnknownLevel;

/// Returns the exit code.
pub(crate) fn run(arguments: Vec<OsString>, unknown_log_level: Option<UnknownLevel>) -> u8 {
    if let Some(code) = hook::run(&arguments) {
        return code;
    }
    if let Some(unknown) = unknown_log_level {
        console::notice(&unknown.to_string());
    }
    let matches = args::accepting_yes(Cli::command()).get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let names = successors(matches.subcommand(), |(_, inner)| inner.subcommand());
    let name = names.map(|(name, _)| name).collect::<Vec<_>>().join(" ");
    tracing::debug!(command = name, json = cli.json, "running a command");
    let mut console = Console::new(&name, cli.json);
    let ending = dispatch(&cli, &mut console);
    console.finish(ending)
}

fn dispatch(cli: &Cli, console: &mut Console) -> Result<Ending> {
    let home = Home::locate(cli.style_home.as_deref(), crate::BUILD)?;
    console.set_scope(&home, None);
    let locate = |dir: Option<&Path>| match Project::locate(dir) {
        _ if cli.user => Ok(None),
        // A broken project file is no reason not to work on a package.
        Err(_) if dir.is_none() && !cli.command.needs_scope() => Ok(None),
        located => located,
    };
    let is_uninstall = matches!(cli.command, Command::Install(InstallCommand::Uninstall(_)));
    let deleted = cli
        .project
        .as_deref()
        .filter(|_| is_uninstall)
        .and_then(|dir| Project::deleted(&home, dir));
    let mut project =
        deleted.map_or_else(|| locate(cli.project.as_deref()), |found| Ok(Some(found)))?;
    let mut recovery = Recovery::default();
    if is_interrupted(&home) && !matches!(cli.command, Command::Explain(_)) {
        recovery = recover(&home);
        console.report(recovery.diagnostics.clone());
        // That may have removed the project's file, which must not send this command to user scope.
        project =
            project.map_or_else(|| locate(None), |found| Project::locate(Some(&found.root)))?;
    }
    let looks = matches!(
        cli.command,
        Command::Install(InstallCommand::List) | Command::Inspect(_) | Command::Explain(_)
    );
    if !cli.user && (looks || (is_uninstall && project.is_some())) {
        project = without_file(project, &home, is_uninstall, console)?;
    }
    // Precompiled codecs are written when a change is applied, so that looking changes nothing.
    let dirs = home.plugin_dirs();
    let library = style_wasm::Library::new(&dirs, false).with_progress(progress::compiling);
    let mut workspace =
        Workspace { registry: style_wasm::Registry::with_library(&dirs, library), home, project };
    if looks || is_uninstall {
        workspace.recover_project_file();
    }
    console.set_scope(&workspace.home, workspace.project.as_ref());
    tracing::debug!(scope = %workspace.scope(), project = ?workspace.root(), "chose the scope");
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
        Command::Loop(command) => task_loop::run(command, &mut workspace, console),
        Command::Hook(_) => anyhow::bail!("`hook` was not recognised as a hook call"),
    }
}

/// A checkout has rules without a project file once that is gone, or as a worktree of another.
fn without_file(
    located: Option<Project>,
    home: &Home,
    is_uninstall: bool,
    console: &Console,
) -> Result<Option<Project>> {
    let dir = located
        .as_ref()
        .map_or_else(|| std::env::current_dir().unwrap_or_default(), |one| one.root.clone());
    if project::path_in(&dir).exists() {
        return Ok(located);
    }
    let Some(found) = Project::with_active_rules_at(home, &dir)? else { return Ok(located) };
    if !dir.starts_with(&found.root)
        || Checkout::around(&dir).is_some_and(|own| !found.root.starts_with(own.top))
    {
        let lender =
            format!("this worktree has the rules of the checkout at {}", found.root.display());
        if is_uninstall {
            return Err(Diagnostic::error(Code::NotInstalled, lender)
                .help("uninstall them there")
                .into());
        }
        console.aside(printable(&format!("With no project file, {lender}.")));
    } else if located.is_some() && dir != found.root {
        return Ok(located);
    }
    Ok(Some(found))
}
