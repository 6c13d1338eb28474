//! The commands that put packages in force.

use clap::{ArgGroup, Args, Subcommand};

use super::{Consent, Source, Targets};

#[derive(Subcommand)]
pub enum InstallCommand {
    /// Put a package in force, by reference to its source
    Link(Link),
    /// Take in edits to linked packages, and repair the wiring
    Sync(Sync),
    /// Show the installed packages
    List,
    /// Remove a package; after the last one, the harness files are as they were
    Uninstall(Uninstall),
}

#[derive(Args)]
pub struct Trust {
    /// Record in Codex that you trust these hooks, and the project that they are in
    #[arg(long)]
    pub trust: bool,
}

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub targets: Targets,
    #[command(flatten)]
    pub trust: Trust,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(Args)]
pub struct Sync {
    /// Only this package [default: all]
    pub name: Option<String>,
    /// Also install for these harnesses; repeat it or use commas
    #[arg(long, value_delimiter = ',')]
    pub harness: Vec<String>,
    /// Let `mode: replace` rules replace a harness's built-in instructions
    #[arg(long)]
    pub allow_replace: bool,
    #[command(flatten)]
    pub trust: Trust,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true).args(["name", "all"]))]
pub struct Uninstall {
    /// The package, as `style list` names it
    pub name: Option<String>,
    /// Every package in this scope
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub consent: Consent,
}
