//! `style link`, `style sync` and `style uninstall`: compute, show, ask, apply.

use anyhow::{Result, bail};
use serde_json::json;

use super::console::{Console, Ending};
use super::{args, list, preview};
use crate::diagnostic::Diagnostic;
use crate::harness::Catalog;
use crate::install::{Change, LinkOptions, Wanted, Workspace};
use crate::text::{counted, list as comma_list};

/// How often a command starts over because another one got in between.
const MAX_ATTEMPTS: usize = 10;

struct Transaction {
    yes: bool,
    trust: bool,
    /// Whether edits to ordinary rules go through unasked.
    is_routine: bool,
}

pub fn run(
    command: &args::InstallCommand,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    match command {
        args::InstallCommand::Link(args) => link(args, workspace, console),
        args::InstallCommand::Sync(args) => sync(args, workspace, console),
        args::InstallCommand::List => list::run(workspace, console),
        args::InstallCommand::Uninstall(args) => uninstall(args, workspace, console),
    }
}

pub fn link(args: &args::Link, workspace: &mut Workspace, console: &mut Console) -> Result<Ending> {
    let options = LinkOptions {
        settings: args.source.set.settings(),
        harnesses: workspace.harnesses(&args.targets.harness)?,
        allow_replace: args.targets.allow_replace,
    };
    let transaction =
        Transaction { yes: args.consent.yes, trust: args.trust.trust, is_routine: false };
    transaction.run(workspace, console, |workspace, console| {
        let mut wanted = Wanted::current(workspace)?;
        let name = wanted.link(workspace, &args.source.source, options.clone())?;
        let Some((installed, package)) =
            wanted.packages.iter().find(|(installed, _)| Some(&installed.name) == name.as_ref())
        else {
            console.report(wanted.diagnostics);
            return Ok(None);
        };
        if installed.harnesses.is_empty() {
            let none = Diagnostic::error("no-harness", "no harness was found on this machine");
            return Err(none
                .help(format!("name one with --harness: {}", comma_list(workspace.registry.ids())))
                .into());
        }
        preview::recommendations(installed, package, console);
        Ok(Some(wanted))
    })
}

pub fn sync(args: &args::Sync, workspace: &mut Workspace, console: &mut Console) -> Result<Ending> {
    let options = LinkOptions {
        settings: Default::default(),
        harnesses: workspace.harnesses(&args.harness)?,
        allow_replace: args.allow_replace,
    };
    let transaction =
        Transaction { yes: args.consent.yes, trust: args.trust.trust, is_routine: true };
    transaction.run(workspace, console, |workspace, _| {
        let mut wanted = Wanted::current(workspace)?;
        wanted.sync(workspace, args.name.as_deref(), &options)?;
        Ok(Some(wanted))
    })
}

pub fn uninstall(
    args: &args::Uninstall,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let transaction = Transaction { yes: args.consent.yes, trust: false, is_routine: false };
    transaction.run(workspace, console, |workspace, _| {
        Wanted::after_removing(workspace, args.name.as_deref()).map(Some)
    })
}

impl Transaction {
    fn run(
        &self,
        workspace: &mut Workspace,
        console: &mut Console,
        want: impl Fn(&Workspace, &mut Console) -> Result<Option<Wanted>>,
    ) -> Result<Ending> {
        for _ in 0..MAX_ATTEMPTS {
            let Some(wanted) = want(workspace, console)? else {
                return Ok(Ending::Failed);
            };
            let has_bad_source = console.report(wanted.diagnostics.clone());
            let change = Change::new(workspace, wanted)?;
            let (blockers, warnings): (Vec<_>, Vec<_>) =
                change.diagnostics.iter().cloned().partition(Diagnostic::is_error);
            if console.report(blockers) {
                console.report(warnings);
                return Ok(Ending::Blocked);
            }
            preview::show(&change, workspace, console);
            console.report(warnings);
            let must_ask =
                if self.is_routine { change.needs_approval() } else { !change.is_empty() };
            if must_ask && !self.yes {
                console.confirm("Go ahead?")?;
            }
            if change.apply(workspace)? {
                let is_trusted = self.conclude(&change, workspace, console)?;
                return Ok(if has_bad_source || !is_trusted {
                    Ending::Failed
                } else {
                    Ending::Done
                });
            }
            console
                .preview("Something changed these files meanwhile, so here is the change again.");
            workspace.refresh()?;
        }
        bail!("other commands kept changing the same files; nothing was changed")
    }

    /// False if the user asked for trust, and the hooks will still not run.
    fn conclude(
        &self,
        change: &Change,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<bool> {
        console.set_scope(&workspace.home, workspace.project.as_ref());
        let files = change.edits().iter().map(|edit| edit.path.to_string_lossy());
        console.result = json!({
            "changed": !change.is_empty(),
            "files": files.collect::<Vec<_>>(),
            "packages": list::to_json(&change.after),
        });
        let installed = match change.after.packages.len() {
            0 => "no package is installed".into(),
            count if change.harnesses.is_empty() => {
                format!("{} installed, but for no harness,", counted(count, "package"))
            }
            count => format!(
                "{} installed for {}",
                counted(count, "package"),
                comma_list(change.harnesses.keys())
            ),
        };
        let scope = if workspace.project.is_some() { "this project" } else { "user scope" };
        console.say(format!(
            "{}: {installed} in {scope}.",
            if change.is_empty() { "Nothing to change" } else { "Done" }
        ));
        // A clone follows the project's file, which knows only the harnesses of whoever wrote it.
        if self.is_routine && change.before.packages.is_empty() && !change.after.packages.is_empty()
        {
            let found = workspace.harnesses(&["auto".into()])?;
            for id in found.iter().filter(|id| !change.after.harnesses().contains(id.as_str())) {
                let unused = Diagnostic::warning(
                    "harness-unused",
                    format!("{id} is on this machine, and gets none of these rules"),
                );
                console.report([unused.help(format!("run `style sync --harness {id}`"))]);
            }
        }
        let problems = change.health(workspace, self.trust)?;
        let failed = self.trust && !problems.is_empty();
        if self.trust && !failed && !change.harnesses.is_empty() {
            let project = if workspace.project.is_some() { " and this project" } else { "" };
            console
                .say(format!("Trusted: these hooks{project}, wherever a harness asks for that."));
        }
        console.report(problems.into_iter().map(|problem| match failed {
            true => problem.with_severity(crate::diagnostic::Severity::Error),
            false => problem,
        }));
        Ok(!failed)
    }
}
