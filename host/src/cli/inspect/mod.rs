//! The commands that show what is in force and what it has done, and the small tools beside them.

mod allow_once;
mod doctor;
mod log;
mod mute;
mod record;
mod show;
mod stats;
mod tools;
mod wording;

use style_install::Workspace;

use super::console::{CommandResult, Console};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a rule or a package as it is in force
    Show(show::Args),
    /// Let the last refused call through, once
    AllowOnce(allow_once::Args),
    /// Silence a rule or a package: once, for a while, or until unmuted
    Mute(mute::Args),
    /// Put a muted rule back in force
    Unmute(mute::RuleName),
    /// Check that the rules are in force, and say how to mend faults
    Doctor(doctor::Args),
    /// Show how often each rule has fired, and what it has cost
    Stats(stats::Args),
    /// Show recent decisions and failures
    Log(log::Args),
    /// Keep a trace of payloads and replies, for `replay`
    Record(record::Args),
    /// Estimate the tokens in a file
    Count(tools::CountArgs),
    /// Print the JSON Schema of STYLE.yaml
    Schema,
    /// Print a shell's completion script
    Completions(tools::CompletionsArgs),
    /// Write a man page for each command into a directory
    Man(tools::ManArgs),
}

impl Command {
    pub(super) fn needs_scope(&self) -> bool {
        !matches!(self, Self::Count(_) | Self::Schema | Self::Completions(_) | Self::Man(_))
    }
}

/// `command_line` builds the parser of all commands, for `completions` and `man`.
pub(super) fn run(
    command: &Command,
    command_line: fn() -> clap::Command,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    match command {
        Command::Show(args) => show::run(args, workspace, console),
        Command::AllowOnce(args) => allow_once::run(args, workspace, console),
        Command::Mute(args) => mute::mute(args, workspace, console),
        Command::Unmute(rule) => mute::unmute(rule, workspace, console),
        Command::Doctor(args) => doctor::run(args, workspace, console),
        Command::Stats(args) => stats::run(args, workspace, console),
        Command::Log(args) => log::run(args, workspace, console),
        Command::Record(args) => record::run(args, workspace, console),
        Command::Count(args) => tools::count(args, console),
        Command::Schema => tools::schema(console),
        Command::Completions(args) => tools::completions(args, command_line(), console),
        Command::Man(args) => tools::man(args, command_line(), console),
    }
}
