//! The course of every change: compute, show, ask, apply.

use serde_json::{Value, json};
use style_install::{Change, DesiredState, RuleChanges, Workspace};
use style_text::counted;
use style_text::diagnostic::{Code, Diagnostic, Severity};

use super::check::shared_files;
use super::{list, preview};
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::rules::warn_of_stale_plugins;
use crate::errors::failed;

/// How often a command starts over because another one got in between.
const MAX_ATTEMPTS: usize = 10;

/// Turns what is installed into what the command wants. It returns false to change nothing and fail.
type Request<'a> = dyn Fn(&mut DesiredState, &Workspace) -> Result<bool, Diagnostic> + 'a;

pub(super) struct Transaction {
    pub yes: bool,
    pub trust: bool,
    /// Whether every edit is shown byte for byte.
    pub diff: bool,
    /// Whether edits to ordinary rules go through unasked.
    pub is_routine: bool,
}

impl Transaction {
    pub(super) fn run(
        &self,
        workspace: &mut Workspace,
        console: &mut Console,
        request: &Request,
    ) -> CommandResult {
        for attempt in 1..=MAX_ATTEMPTS {
            tracing::debug!(attempt, "computing a change");
            if let Some(ending) = self.attempt(workspace, console, request)? {
                return Ok(ending);
            }
            let recovery = style_install::recover(&workspace.home);
            console.report(recovery.diagnostics);
            if recovery.is_stuck {
                return Err(failed("nothing was changed"));
            }
            console
                .preview("Something changed these files meanwhile, so here is the change again.");
            workspace.refresh()?;
        }
        Err(failed("other commands kept changing the same files; nothing was changed"))
    }

    /// `None` if the files changed between the preview and the writing, so that nothing was written.
    fn attempt(
        &self,
        workspace: &mut Workspace,
        console: &mut Console,
        request: &Request,
    ) -> Result<Option<Ending>, Diagnostic> {
        let mut desired = DesiredState::current(workspace)?;
        desired.renews_trust = self.trust;
        let may_go_on = request(&mut desired, workspace);
        let has_bad_source = console.report(desired.diagnostics.clone());
        if !may_go_on? {
            return Ok(Some(Ending::Failed));
        }

        let mut change = Change::new(workspace, desired)?;
        let (blockers, warnings): (Vec<_>, Vec<_>) =
            change.diagnostics.iter().cloned().partition(Diagnostic::is_error);
        if console.report(blockers) {
            console.report(warnings);
            return Ok(Some(Ending::Blocked));
        }
        if self.trust {
            change.request_trust(workspace)?;
        }

        let must_ask = change.needs_approval() || !(self.is_routine || change.is_empty());
        tracing::debug!(edits = change.edits().len(), must_ask, "showing the change");
        let rules = change.rule_changes(&workspace.registry);
        preview::show(&change, &rules, must_ask, self, workspace, console);
        console.report(warnings);
        for package in &change.packages {
            if let Some(source) = change.sources.get(&package.header.name) {
                warn_of_stale_plugins(package, source, console);
            }
        }
        if must_ask && !self.yes {
            console.confirm("Go ahead?")?;
        }

        let headline =
            if has_bad_source { "Not all could be done" } else { headline(&change, workspace) };
        if !change.apply(workspace)? {
            return Ok(None);
        }
        tracing::debug!("applied the change");
        if let Some(root) = workspace.root() {
            style_loop::migrate_old_snapshots(root);
        }
        show_result(headline, &change, &rules, workspace, console);
        // A clone follows the project's file, which knows only the harnesses of whoever wrote it.
        if self.is_routine && change.before.packages.is_empty() && !change.after.packages.is_empty()
        {
            warn_of_unused_harnesses(&change, workspace, console)?;
        }
        let is_sound = self.check_hooks(&change, workspace, console)?;
        console.report(style_health::after_change(workspace, &change));
        Ok(Some(if is_sound && !has_bad_source { Ending::Done } else { Ending::Failed }))
    }

    /// False if the user asked for trust, and the hooks will still not run.
    fn check_hooks(
        &self,
        change: &Change,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<bool, Diagnostic> {
        let problems = change.check_hooks(workspace, self.trust)?;
        tracing::debug!(problems = problems.len(), "checked that the hooks will run");
        if !self.trust {
            console.report(problems);
            return Ok(true);
        }
        let is_trusted = problems.is_empty();
        if is_trusted && !change.harnesses.is_empty() {
            let project = if workspace.project.is_some() { " and this project" } else { "" };
            console
                .say(format!("Trusted: these hooks{project}, wherever a harness asks for that."));
        }
        for problem in problems {
            console.report_one(problem.with_severity(Severity::Error));
        }
        Ok(is_trusted)
    }
}

/// What will have happened. It must be asked before the change is applied.
fn headline(change: &Change, workspace: &Workspace) -> &'static str {
    if !change.is_empty() {
        "Done"
    } else if change.rebuilds_index(workspace) {
        "Rebuilt the index"
    } else {
        "Nothing to change"
    }
}

fn show_result(
    headline: &str,
    change: &Change,
    rules: &RuleChanges,
    workspace: &Workspace,
    console: &mut Console,
) {
    console.set_scope(&workspace.home, workspace.project.as_ref());
    let files: Value = change.edits().iter().map(|edit| edit.path.to_string_lossy()).collect();
    console.result = json!({
        "changed": !change.is_empty(),
        "files": files,
        "packages": list::to_json(&change.after),
        "rules": rules,
    });
    let packages = counted(change.after.packages.len(), "package");
    let installed = if change.after.packages.is_empty() {
        "no package is installed".into()
    } else if change.harnesses.is_empty() {
        format!("{packages} installed, but for no harness,")
    } else {
        format!("{packages} installed for {}", style_text::list(change.harnesses.keys()))
    };
    let scope = if workspace.project.is_some() { "this project" } else { "user scope" };
    console.say(format!("{headline}: {installed} in {scope}."));
    let shared = workspace.root().map(|root| shared_files(root, change)).unwrap_or_default();
    if change.edits().iter().any(|edit| shared.contains(&edit.path)) {
        console.say("Commit the project's changed files, for your team to get this too.");
    }
}

fn warn_of_unused_harnesses(
    change: &Change,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    for id in workspace.harnesses(&["auto".into()])? {
        if !change.after.harnesses().contains(id.as_str()) {
            let message = format!("{id} is on this machine, and gets none of these rules");
            let help = format!("run `style sync --harness {id}`");
            console.report_one(Diagnostic::warning(Code::HarnessUnused, message).help(help));
        }
    }
    Ok(())
}
