//! The commands that put packages in force, and take them out again.

mod args;
mod check;
mod diff;
mod files;
mod list;
mod preview;
mod transaction;

pub(super) use list::describe_override;
use std::slice;

pub(super) use args::Command;
use args::{AddArgs, ApprovalArgs, InstallArgs, LinkArgs, SyncArgs, UninstallArgs, UpdateArgs};
use style_engine::harness::Catalog;
use style_install::{Choices, Recovery, Workspace};
use style_text::diagnostic::{Code, Diagnostic};
use transaction::Transaction;

use super::args::SettingArgs;
use super::console::{CommandResult, Console, Ending};
use super::plugin::add_pinned;

pub(super) fn run(
    command: &Command,
    recovery: &Recovery,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    match command {
        Command::Link(args) => link(args, workspace, console),
        Command::Install(args) => install(args, workspace, console),
        Command::Sync(args) if args.check => check::run(args.approval.diff, workspace, console),
        Command::Sync(args) => sync(args, workspace, console),
        Command::Update(args) => update(args, workspace, console),
        Command::Restore(approval) => restore(approval, workspace, console),
        Command::List => list::run(workspace, console),
        Command::Uninstall(args) => uninstall(args, recovery, workspace, console),
    }
}

fn link(args: &LinkArgs, workspace: &mut Workspace, console: &mut Console) -> CommandResult {
    let choices = choices_of(&args.add, &args.source.set, workspace)?;
    let sources = slice::from_ref(&args.source.source);
    add(sources, &choices, &transaction_of(&args.add.approval), workspace, console)
}

fn install(args: &InstallArgs, workspace: &mut Workspace, console: &mut Console) -> CommandResult {
    let choices = Choices { is_pinned: true, ..choices_of(&args.add, &args.set, workspace)? };
    add(&args.sources, &choices, &transaction_of(&args.add.approval), workspace, console)
}

/// Puts a built-in package in force, as `style link` would, so that it keeps up with the binary.
pub(super) fn link_builtin(
    name: &str,
    harnesses: &[String],
    yes: bool,
    trust: bool,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    let choices = Choices { harnesses: workspace.harnesses(harnesses)?, ..Choices::default() };
    let transaction = Transaction { yes, trust, diff: false, is_routine: false };
    add(&[format!("builtin:{name}")], &choices, &transaction, workspace, console)
}

fn add(
    sources: &[String],
    choices: &Choices,
    transaction: &Transaction,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    transaction.run(workspace, console, &|desired, workspace| {
        if !desired.add(workspace, sources, choices)? {
            return Ok(false);
        }
        if desired.packages.iter().any(|package| package.installed.harnesses.is_empty()) {
            let ids = style_text::list(workspace.registry.ids());
            return Err(Diagnostic::error(Code::NoHarness, "no harness was found on this machine")
                .help(format!("name one with --harness: {ids}")));
        }
        Ok(true)
    })
}

fn sync(args: &SyncArgs, workspace: &mut Workspace, console: &mut Console) -> CommandResult {
    let has_codecs = add_pinned(args.approval.consent.yes, workspace, console)?;
    let choices = Choices {
        harnesses: workspace.harnesses(&args.harness)?,
        allow_replace: args.allow_replace,
        fails_closed: args.failure.fails_closed(),
        ..Choices::default()
    };
    let transaction = Transaction { is_routine: true, ..transaction_of(&args.approval) };
    let ending = transaction.run(workspace, console, &|desired, workspace| {
        desired.sync(workspace, args.name.as_slice(), &choices)?;
        Ok(true)
    })?;
    Ok(if has_codecs { ending } else { Ending::Failed })
}

fn update(args: &UpdateArgs, workspace: &mut Workspace, console: &mut Console) -> CommandResult {
    transaction_of(&args.approval).run(workspace, console, &|desired, workspace| {
        desired.update(workspace, &args.packages.names, args.reference.as_deref())?;
        Ok(true)
    })
}

fn restore(
    approval: &ApprovalArgs,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    workspace.recover_project_file();
    let ending = transaction_of(approval).run(workspace, console, &|desired, workspace| {
        desired.restore(workspace);
        Ok(true)
    })?;
    let warnings = style_install::drift(&workspace.lock()?, workspace.root()).warnings();
    console.report(warnings.into_iter().filter(|warning| warning.code == Code::NotApproved));
    Ok(ending)
}

fn uninstall(
    args: &UninstallArgs,
    recovery: &Recovery,
    workspace: &mut Workspace,
    console: &mut Console,
) -> CommandResult {
    let mut names = args.packages.names.clone();
    // This may be the very command that was cut off, run again.
    names.retain(|name| !recovery.removed_packages.contains(name));
    let transaction =
        Transaction { yes: args.consent.yes, trust: false, diff: args.diff, is_routine: false };
    transaction.run(workspace, console, &|desired, workspace| {
        if args.packages.all || !names.is_empty() {
            desired.remove(workspace, &names)?;
        }
        Ok(true)
    })
}

fn transaction_of(approval: &ApprovalArgs) -> Transaction {
    Transaction {
        yes: approval.consent.yes,
        trust: approval.trust,
        diff: approval.diff,
        is_routine: false,
    }
}

fn choices_of(
    args: &AddArgs,
    set: &SettingArgs,
    workspace: &Workspace,
) -> Result<Choices, Diagnostic> {
    Ok(Choices {
        settings: set.settings(),
        harnesses: workspace.harnesses(&args.targets.harness)?,
        allow_replace: args.targets.allow_replace,
        fails_closed: args.failure.fails_closed(),
        is_pinned: false,
    })
}
