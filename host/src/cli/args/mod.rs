//! The command line, as clap reads it.

mod install;

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgGroup, Args, Parser, Subcommand};
pub(super) use install::*;
use style_package::Settings;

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

const INPUTS: [&str; 5] = ["payload", "shell", "write", "read", "prompt"];
const COMMON: &str = "Common options";

#[derive(Subcommand)]
pub(super) enum Command {
    /// Make a working package to start from
    Init(Init),
    /// Check a package, and report every problem
    Validate(Source),
    /// Show where each rule would sit on each harness, and what it costs
    Plan(Plan),
    /// Show what the rules would do with one event, and why; nothing is written
    Explain(Explain),
    /// Run each rule's own tests on every harness
    Test(super::test::Args),
    /// Run the file rules over existing files
    Scan(super::scan::Args),
    /// Show what the rules would have done in past sessions
    Replay(super::replay::Args),
    /// Convert another tool's rule files into a package
    Import(super::import::Args),
    #[command(flatten)]
    Install(InstallCommand),
    #[command(flatten)]
    Inspect(super::inspect::Command),
    /// Make, check and add plugins
    #[command(subcommand)]
    Plugin(super::plugin::Command),
    /// Steer a long task: approve its plan, then each step
    #[command(subcommand)]
    Loop(super::task_loop::Command),
    /// Answer one event on stdin (harnesses run this)
    Hook(Hook),
}

impl Command {
    pub(super) fn needs_scope(&self) -> bool {
        match self {
            Self::Init(_)
            | Self::Validate(_)
            | Self::Test(_)
            | Self::Import(_)
            | Self::Plugin(_) => false,
            Self::Inspect(command) => command.needs_scope(),
            _ => true,
        }
    }
}

/// A script may pass `--yes` to every command, so those that ask nothing ignore it.
pub(super) fn accepting_yes(command: clap::Command) -> clap::Command {
    if command.has_subcommands() {
        return command.mut_subcommands(accepting_yes);
    }
    if command.get_arguments().any(|own| own.get_long() == Some("yes")) {
        return command;
    }
    command.arg(Arg::new("yes").long("yes").short('y').action(ArgAction::SetTrue).hide(true))
}

#[derive(Args)]
pub(super) struct Init {
    /// The package's name, and its new directory [default: the current directory]
    pub name: Option<String>,
    /// Make one NAME.style.md file instead of a directory
    #[arg(long)]
    pub single: bool,
}

#[derive(Args)]
pub(super) struct Source {
    /// A directory, a *.style.md file, builtin:NAME, or git+URL[//SUBDIR][?ref=REF]
    #[arg(default_value = ".")]
    pub source: String,
    #[command(flatten)]
    pub set: Set,
}

#[derive(Args)]
pub(super) struct Set {
    /// Give one of the package's settings a value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pairs: Vec<(String, String)>,
}

impl Set {
    pub(super) fn settings(&self) -> Settings {
        self.pairs.iter().cloned().collect()
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

#[derive(Args)]
pub(super) struct Targets {
    /// A harness from `style plugin list`, such as claude-code or codex, or auto for those found on
    /// this machine; repeat it or use commas
    #[arg(long, value_delimiter = ',', default_value = "auto")]
    pub harness: Vec<String>,
    /// Let `mode: replace` rules replace a harness's built-in instructions
    #[arg(long)]
    pub allow_replace: bool,
}

#[derive(Args)]
pub(super) struct Plan {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub targets: Targets,
}

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(INPUTS))]
#[command(group = ArgGroup::new("subject").required(true).multiple(true).args(INPUTS).arg("event"))]
#[command(group = ArgGroup::new("settings").arg("pairs").requires("package"))]
pub(super) struct Explain {
    /// Whose payload and reply to use: a harness from `style plugin list`, such as claude-code or
    /// codex
    #[arg(long)]
    pub harness: String,
    /// A hook payload as the harness sends it; - for stdin
    #[arg(long, value_name = "FILE")]
    pub payload: Option<PathBuf>,
    /// A shell command; it is never run
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    pub shell: Option<String>,
    /// A write of --text to this file
    #[arg(long, value_name = "PATH", requires = "text")]
    pub write: Option<String>,
    /// What --write writes
    #[arg(long, requires = "write", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A read of this file
    #[arg(long, value_name = "PATH")]
    pub read: Option<String>,
    /// A prompt from the user
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// The event, as the harness or `plan` names it [default: the first that would see the input]
    #[arg(long, value_name = "NATIVE")]
    pub event: Option<String>,
    /// Use this package instead of the installed rules
    #[arg(long, value_name = "SOURCE")]
    pub package: Option<String>,
    #[command(flatten)]
    pub set: Set,
    /// Start from the session state in this directory (the home's `state`, or a copy)
    #[arg(long, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// A JSON object with any of model, provider, thinking_effort and harness_version
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
    /// Really run the commands of `fails` and `succeeds` conditions
    #[arg(long)]
    pub run_checks: bool,
}

#[derive(Args)]
pub(super) struct Consent {
    /// Do not ask for confirmation
    #[arg(long, short)]
    pub yes: bool,
}

/// For `--help` only: `cli::hook` reads these itself.
#[derive(Args)]
pub(super) struct Hook {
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
}
