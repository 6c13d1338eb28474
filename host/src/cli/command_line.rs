//! The whole command line, as clap reads it.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::args::SourceArgs;
use super::{
    explain, help, import, init, inspect, install, plan, plugin, replay, scan, task_loop, test,
};

const COMMON: &str = "Common options";

/// Rules for coding agents: write one once, prove it offline, and it holds in every harness.
#[derive(Parser)]
#[command(name = "style", version, max_term_width = 100)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Work in this project [default: the one around the current directory, else user scope]
    #[arg(long, global = true, value_name = "DIR", help_heading = COMMON)]
    pub project: Option<PathBuf>,
    /// Work in user scope, even inside a project
    #[arg(long, global = true, conflicts_with = "project", help_heading = COMMON)]
    pub user: bool,
    /// Where style keeps its files [default: $STYLE_HOME, else ~/.style]
    #[arg(long, global = true, value_name = "DIR", help_heading = COMMON)]
    pub style_home: Option<PathBuf>,
    /// Print one JSON object instead of text
    #[arg(long, global = true, help_heading = COMMON)]
    pub json: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Make a working package to start from
    Init(init::Args),
    /// Check a package, and report every problem
    Validate(SourceArgs),
    /// Show what each harness can do with each rule, and its cost
    Plan(plan::Args),
    /// Show what the rules would do with one command or edit, and why
    Explain(explain::Args),
    /// Run each rule's own tests on every harness
    Test(test::Args),
    /// Run the file rules over existing files
    Scan(scan::Args),
    /// Show what the rules would have done in past sessions
    Replay(replay::Args),
    /// Convert another tool's rule files into a package
    Import(import::Args),
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Inspect(inspect::Command),
    /// Make, check and add plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Steer a long task: approve its plan, then each step
    #[command(subcommand)]
    Loop(task_loop::Command),
    /// Answer one event on stdin (harnesses run this)
    Hook(HookArgs),
}

impl Command {
    pub(super) fn needs_scope(&self) -> bool {
        match self {
            Self::Plugin(plugin::Command::Add(args)) => args.pin,
            Self::Test(args) => args.may_mean_project(),
            Self::Init(_) | Self::Validate(_) | Self::Import(_) | Self::Plugin(_) => false,
            Self::Inspect(command) => command.needs_scope(),
            _ => true,
        }
    }

    /// Whether it is about the rules that are in force, wherever they were installed.
    pub(super) fn inspects(&self) -> bool {
        matches!(self, Self::Install(install::Command::List) | Self::Inspect(_) | Self::Explain(_))
    }

    pub(super) fn is_uninstall(&self) -> bool {
        matches!(self, Self::Install(install::Command::Uninstall(_)))
    }
}

/// For `--help` only: `cli::hook` reads these itself.
#[derive(clap::Args)]
pub(super) struct HookArgs {
    /// The harness that is calling
    #[arg(long)]
    harness: String,
    /// Whose rules answer: user, project:ID, or projects for every approved one [default: as for other commands]
    #[arg(long)]
    scope: Option<String>,
    /// The harness's own name for the event, for a payload that cannot be read
    #[arg(long, value_name = "NATIVE")]
    event: Option<String>,
    /// Run this approved native hook instead of the rules
    #[arg(long, value_name = "PACKAGE/ID")]
    native: Option<String>,
    /// Allow a refusal by exit code, and end with this one in place of 2
    #[arg(long, value_name = "CODE")]
    refusal_code: Option<u8>,
    /// Only say, by exit code 0 or 1, whether the event could be answered
    #[arg(long)]
    fail_closed: bool,
    /// Mark a line that its codec has put inside another command; it changes nothing
    #[arg(long)]
    wrapped: bool,
}

/// Also gives the command's full name, such as `plugin add`.
pub(super) fn parse_or_exit(arguments: Vec<OsString>) -> (Cli, String) {
    let matches = accepting_yes(help::grouped(Cli::command())).get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut names = Vec::new();
    let mut outer = &matches;
    while let Some((name, inner)) = outer.subcommand() {
        names.push(name);
        outer = inner;
    }
    (cli, names.join(" "))
}

/// A script may pass `--yes` to every command, so those that ask nothing ignore it.
fn accepting_yes(command: clap::Command) -> clap::Command {
    if command.has_subcommands() {
        return command.mut_subcommands(accepting_yes);
    }
    if command.get_arguments().any(|argument| argument.get_long() == Some("yes")) {
        return command;
    }
    command.arg(Arg::new("yes").long("yes").short('y').action(ArgAction::SetTrue).hide(true))
}
