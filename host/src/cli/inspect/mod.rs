//! The commands that show what is in force and what it has done, and the small tools beside them.

mod doctor;
mod log;
mod mute;
mod record;
mod stats;
mod tools;

use std::time::{Duration, SystemTime};

use anyhow::Result;
use style_install::Workspace;
use style_store::Scope;

use super::console::{Console, Ending};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Silence one rule: once, for a while, or until it is unmuted
    Mute(mute::Args),
    /// Put a muted rule back in force
    Unmute(mute::Rule),
    /// Check that the rules are really in force, and say how to mend what is not
    Doctor(doctor::Args),
    /// Show how often each rule has fired, and what it has cost
    Stats(stats::Args),
    /// Show recent decisions and failures
    Log(log::Args),
    /// Keep a trace of payloads and replies, for `replay`
    Record(record::Args),
    /// Estimate the tokens in a file
    Count(tools::Count),
    /// Print the JSON Schema of STYLE.yaml
    Schema,
    /// Print a shell's completion script
    Completions(tools::Completions),
}

impl Command {
    pub(super) fn needs_scope(&self) -> bool {
        !matches!(self, Self::Count(_) | Self::Schema | Self::Completions(_))
    }
}

pub(super) fn run(
    command: &Command,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    match command {
        Command::Mute(args) => mute::mute(args, workspace, console),
        Command::Unmute(rule) => mute::unmute(rule, workspace, console),
        Command::Doctor(args) => doctor::run(args, workspace, console),
        Command::Stats(args) => stats::run(args, workspace, console),
        Command::Log(args) => log::run(args, workspace, console),
        Command::Record(args) => record::run(args, workspace, console),
        Command::Count(args) => tools::count(args, console),
        Command::Schema => tools::schema(console),
        Command::Completions(args) => tools::completions(args, console),
    }
}

fn mention_user_scope(command: &str, workspace: &Workspace, console: &Console) {
    if workspace.project.is_some() && workspace.home.lock_file(&Scope::User).exists() {
        console.say(format!("\nYour own rules apply here too: see `style {command} --user`."));
    }
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    let positive = humantime::parse_duration(text).ok().filter(|length| !length.is_zero());
    positive.ok_or("expected a length of time, such as 30m, 12h or 7d")
}

/// The time that lies so far back, as `--since` means it.
pub(super) fn since(length: Option<Duration>) -> Option<SystemTime> {
    SystemTime::now().checked_sub(length?)
}

fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}
