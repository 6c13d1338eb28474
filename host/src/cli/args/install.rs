//! The commands that put packages in force.

use clap::{Args, Subcommand};

use super::{Consent, Set, Source, Targets};

#[derive(Subcommand)]
pub(crate) enum InstallCommand {
    /// Put a package in force, by reference to its source
    Link(Link),
    /// Put pinned copies of packages in force
    Install(Install),
    /// Take in edits to linked packages and to the project's file, and repair the wiring
    Sync(Sync),
    /// Upgrade packages from their sources, showing the difference
    Update(Update),
    /// Rebuild the wiring and the indexes, offline, from what was approved
    Restore(Approval),
    /// Show the installed packages and the muted rules
    List,
    /// Remove packages; after the last one, the harness files are as they were
    Uninstall(Uninstall),
}

#[derive(Args)]
pub(crate) struct Approval {
    /// Record, in a harness that asks for it, that you trust these hooks and their project
    #[arg(long)]
    pub trust: bool,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(Args)]
pub(crate) struct Failure {
    /// Refuse tool calls while style itself is missing or broken
    #[arg(long)]
    fail_closed: bool,
    /// Undo an earlier --fail-closed
    #[arg(long, conflicts_with = "fail_closed")]
    no_fail_closed: bool,
}

impl Failure {
    pub(crate) fn choice(&self) -> Option<bool> {
        (self.fail_closed || self.no_fail_closed).then_some(self.fail_closed)
    }
}

// What `link` and `install` share.
#[derive(Args)]
pub(crate) struct Terms {
    #[command(flatten)]
    pub targets: Targets,
    #[command(flatten)]
    pub failure: Failure,
    #[command(flatten)]
    pub approval: Approval,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Which {
    /// The packages, as `style list` names them
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Every package in this scope
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub(crate) struct Link {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub terms: Terms,
}

#[derive(Args)]
#[command(mut_arg("pairs", |set| set.value_name("[PACKAGE.]NAME=VALUE")
    .help("Give a setting a value, in one package or in all that have it")))]
pub(crate) struct Install {
    /// A directory, a *.style.md file, builtin:NAME, or git+URL[//SUBDIR][?ref=REF]
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<String>,
    #[command(flatten)]
    pub set: Set,
    #[command(flatten)]
    pub terms: Terms,
}

#[derive(Args)]
pub(crate) struct Sync {
    /// Only this package [default: all]
    pub name: Option<String>,
    /// Also install for these harnesses; repeat it or use commas
    #[arg(long, value_delimiter = ',')]
    pub harness: Vec<String>,
    /// Let `mode: replace` rules replace a harness's built-in instructions
    #[arg(long)]
    pub allow_replace: bool,
    #[command(flatten)]
    pub failure: Failure,
    #[command(flatten)]
    pub approval: Approval,
}

#[derive(Args)]
pub(crate) struct Update {
    #[command(flatten)]
    pub which: Which,
    /// Move a git source to this branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,
    #[command(flatten)]
    pub approval: Approval,
}

#[derive(Args)]
pub(crate) struct Uninstall {
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub consent: Consent,
}
