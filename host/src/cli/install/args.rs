//! The arguments of the commands that put packages in force.

use clap::{Args, Subcommand};

use crate::cli::args::{Consent, SettingArgs, SourceArgs, TargetArgs};

#[derive(Subcommand)]
pub(in crate::cli) enum Command {
    /// Put a package in force, by reference to its source
    Link(LinkArgs),
    /// Put pinned copies of packages in force
    Install(InstallArgs),
    /// Take in edited rules and a teammate's changes; repair the wiring
    Sync(SyncArgs),
    /// Upgrade packages from their sources, showing the difference
    Update(UpdateArgs),
    /// Rebuild the wiring, offline, from what was approved
    Restore(ApprovalArgs),
    /// Show the installed packages and the muted rules
    List,
    /// Remove packages, and put the harness files back as they were
    Uninstall(UninstallArgs),
}

#[derive(Args)]
pub(in crate::cli) struct LinkArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub add: AddArgs,
}

#[derive(Args)]
#[command(mut_arg("pairs", |set| set.value_name("[PACKAGE.]NAME=VALUE")
    .help("Give a setting a value, in one package or in all that have it")))]
pub(in crate::cli) struct InstallArgs {
    /// A directory, a *.style.md file, builtin:NAME, or git+URL[//SUBDIR][?ref=REF]
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<String>,
    #[command(flatten)]
    pub set: SettingArgs,
    #[command(flatten)]
    pub add: AddArgs,
}

#[derive(Args)]
pub(in crate::cli) struct SyncArgs {
    /// Only this package [default: all]
    pub name: Option<String>,
    /// Also install for these harnesses; repeat it or use commas
    #[arg(long, value_delimiter = ',')]
    pub harness: Vec<String>,
    /// Let `mode: replace` rules replace a harness's built-in instructions
    #[arg(long)]
    pub allow_replace: bool,
    /// Change nothing, and exit 1 if the project's wiring is not what its rules need
    #[arg(long, conflicts_with_all = ["name", "harness", "trust", "fail_closed", "no_fail_closed"])]
    pub check: bool,
    #[command(flatten)]
    pub failure: FailureArgs,
    #[command(flatten)]
    pub approval: ApprovalArgs,
}

#[derive(Args)]
pub(in crate::cli) struct UpdateArgs {
    #[command(flatten)]
    pub packages: PackageSelection,
    /// Move a git source to this branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,
    #[command(flatten)]
    pub approval: ApprovalArgs,
}

#[derive(Args)]
pub(in crate::cli) struct UninstallArgs {
    #[command(flatten)]
    pub packages: PackageSelection,
    /// Show each file's changes, line by line
    #[arg(long)]
    pub diff: bool,
    #[command(flatten)]
    pub consent: Consent,
}

// What `link` and `install` share.
#[derive(Args)]
pub(in crate::cli) struct AddArgs {
    #[command(flatten)]
    pub targets: TargetArgs,
    #[command(flatten)]
    pub failure: FailureArgs,
    #[command(flatten)]
    pub approval: ApprovalArgs,
}

#[derive(Args)]
pub(in crate::cli) struct ApprovalArgs {
    /// Record, in a harness that asks for it, that you trust these hooks and their project
    #[arg(long)]
    pub trust: bool,
    /// Show each file's changes, line by line
    #[arg(long)]
    pub diff: bool,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(Args)]
pub(in crate::cli) struct FailureArgs {
    /// Refuse tool calls while style itself is missing or broken
    #[arg(long)]
    fail_closed: bool,
    /// Undo an earlier --fail-closed
    #[arg(long, conflicts_with = "fail_closed")]
    no_fail_closed: bool,
}

impl FailureArgs {
    /// `None` keeps the earlier choice.
    pub(super) fn fails_closed(&self) -> Option<bool> {
        if self.fail_closed || self.no_fail_closed { Some(self.fail_closed) } else { None }
    }
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub(in crate::cli) struct PackageSelection {
    /// The packages, as `style list` names them
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Every package in this scope
    #[arg(long)]
    pub all: bool,
}
