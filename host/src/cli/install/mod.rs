//! The commands that put packages in force, and take them out again.

mod diff;
mod list;
mod preview;
mod transaction;

use anyhow::Result;
use style_engine::harness::Catalog;
use style_install::{Choices, Recovery, Workspace};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::list as comma_list;
use transaction::Transaction;

use super::args;
use super::args::InstallCommand;
use super::console::{Console, Ending};

pub(super) fn run(
    command: &InstallCommand,
    recovery: &Recovery,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    match command {
        InstallCommand::Link(args::Link { source, terms }) => {
            let choices = terms.choices(&source.set, workspace)?;
            add(
                std::slice::from_ref(&source.source),
                &choices,
                &terms.transaction(),
                workspace,
                console,
            )
        }
        InstallCommand::Install(args::Install { sources, set, terms }) => {
            let choices = Choices { is_pinned: true, ..terms.choices(set, workspace)? };
            add(sources, &choices, &terms.transaction(), workspace, console)
        }
        InstallCommand::Sync(args) => sync(args, workspace, console),
        InstallCommand::Update(args::Update { which, reference, approval }) => {
            approval.transaction().run(workspace, console, |wanted, workspace| {
                wanted.update(workspace, &which.names, reference.as_deref())?;
                Ok(true)
            })
        }
        InstallCommand::Restore(approval) => restore(approval, workspace, console),
        InstallCommand::List => list::run(workspace, console),
        InstallCommand::Uninstall(args) => uninstall(args, recovery, workspace, console),
    }
}

/// Puts a built-in package in force, as `style link` would, so that it keeps up with the binary.
pub(super) fn builtin(
    name: &str,
    harnesses: &[String],
    yes: bool,
    trust: bool,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let choices = Choices { harnesses: workspace.harnesses(harnesses)?, ..Choices::default() };
    let transaction = Transaction { yes, trust, is_routine: false };
    add(&[format!("builtin:{name}")], &choices, &transaction, workspace, console)
}

fn add(
    sources: &[String],
    choices: &Choices,
    transaction: &Transaction,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    transaction.run(workspace, console, |wanted, workspace| {
        let is_added = wanted.add(workspace, sources, choices)?;
        if is_added && wanted.packages.iter().any(|member| member.installed.harnesses.is_empty()) {
            let none = Diagnostic::error(Code::NoHarness, "no harness was found on this machine");
            let known = comma_list(workspace.registry.ids());
            return Err(none.help(format!("name one with --harness: {known}")).into());
        }
        Ok(is_added)
    })
}

fn sync(args: &args::Sync, workspace: &mut Workspace, console: &mut Console) -> Result<Ending> {
    let choices = Choices {
        harnesses: workspace.harnesses(&args.harness)?,
        allow_replace: args.allow_replace,
        fails_closed: args.failure.choice(),
        ..Choices::default()
    };
    let transaction = Transaction { is_routine: true, ..args.approval.transaction() };
    transaction.run(workspace, console, |wanted, workspace| {
        wanted.sync(workspace, args.name.as_slice(), &choices)?;
        Ok(true)
    })
}

fn restore(
    approval: &args::Approval,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    workspace.recover_project_file();
    let ending = approval.transaction().run(workspace, console, |wanted, workspace| {
        wanted.restore(workspace);
        Ok(true)
    })?;
    let waiting = style_install::drift(&workspace.lock()?, workspace.root()).warnings().into_iter();
    console.report(waiting.filter(|warning| warning.code == Code::NotApproved));
    Ok(ending)
}

fn uninstall(
    args: &args::Uninstall,
    recovery: &Recovery,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let mut names = args.which.names.clone();
    // This may be the very command that was cut off, run again.
    names.retain(|name| !recovery.removed_packages.contains(name));
    let transaction = Transaction { yes: args.consent.yes, trust: false, is_routine: false };
    transaction.run(workspace, console, |wanted, workspace| {
        if args.which.all || !names.is_empty() {
            wanted.remove(workspace, &names)?;
        }
        Ok(true)
    })
}

impl args::Approval {
    fn transaction(&self) -> Transaction {
        Transaction { yes: self.consent.yes, trust: self.trust, is_routine: false }
    }
}

impl args::Terms {
    fn transaction(&self) -> Transaction {
        self.approval.transaction()
    }

    fn choices(&self, set: &args::Set, workspace: &Workspace) -> Result<Choices> {
        Ok(Choices {
            settings: set.settings(),
            harnesses: workspace.harnesses(&self.targets.harness)?,
            allow_replace: self.targets.allow_replace,
            fails_closed: self.failure.choice(),
            is_pinned: false,
        })
    }
}
