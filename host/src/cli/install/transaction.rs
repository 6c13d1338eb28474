//! The course of every change: compute, show, ask, apply.

use anyhow::{Result, bail, ensure};
use serde_json::json;
use style_install::{Change, DesiredState, RuleChanges, Workspace};
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_text::{counted, list as comma_list};

use super::{list, preview};
use crate::cli::console::{Console, Ending};

/// How often a command starts over because another one got in between.
const MAX_ATTEMPTS: usize = 10;

pub(super) struct Transaction {
    pub yes: bool,
    pub trust: bool,
    /// Whether edits to ordinary rules go through unasked.
    pub is_routine: bool,
}

impl Transaction {
    /// `want` starts from what is installed, and returns false to change nothing and fail.
    pub(super) fn run(
        &self,
        workspace: &mut Workspace,
        console: &mut Console,
        want: impl Fn(&mut DesiredState, &Workspace) -> Result<bool>,
    ) -> Result<Ending> {
        for _ in 0..MAX_ATTEMPTS {
            let mut wanted = DesiredState::current(workspace)?;
            wanted.renews_trust = self.trust;
            let goes_on = want(&mut wanted, workspace);
            let has_bad_source = console.report(wanted.diagnostics.clone());
            if !goes_on? {
                return Ok(Ending::Failed);
            }
            let mut change = Change::new(workspace, wanted)?;
            let (blockers, warnings): (Vec<_>, Vec<_>) =
                change.diagnostics.iter().cloned().partition(Diagnostic::is_error);
            if console.report(blockers) {
                console.report(warnings);
                return Ok(Ending::Blocked);
            }
            if self.trust {
                change.request_trust(workspace)?;
            }
            let must_ask = change.needs_approval() || !(self.is_routine || change.is_empty());
            let rules = change.rule_changes(&workspace.registry);
            preview::show(&change, &rules, must_ask, workspace, console);
            console.report(warnings);
            if must_ask && !self.yes {
                console.confirm("Go ahead?")?;
            }
            let outcome = match change.is_empty() {
                false => "Done",
                true if change.rebuilds_index(workspace) => "Rebuilt the index",
                true => "Nothing to change",
            };
            if change.apply(workspace)? {
                let is_sound = self.conclude(outcome, &change, &rules, workspace, console)?;
                return Ok(if is_sound && !has_bad_source { Ending::Done } else { Ending::Failed });
            }
            let recovery = style_install::recover(&workspace.home);
            console.report(recovery.diagnostics);
            ensure!(!recovery.is_stuck, "nothing was changed");
            console
                .preview("Something changed these files meanwhile, so here is the change again.");
            workspace.refresh()?;
        }
        bail!("other commands kept changing the same files; nothing was changed")
    }

    /// False if the user asked for trust, and the hooks will still not run.
    fn conclude(
        &self,
        outcome: &str,
        change: &Change,
        rules: &RuleChanges,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<bool> {
        workspace.root().inspect(|root| style_loop::migrate_old_snapshots(root));
        console.set_scope(&workspace.home, workspace.project.as_ref());
        let files = change.edits().iter().map(|edit| edit.path.to_string_lossy());
        console.result = json!({
            "changed": !change.is_empty(),
            "files": files.collect::<Vec<_>>(),
            "packages": list::to_json(&change.after),
            "rules": rules,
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
        console.say(format!("{outcome}: {installed} in {scope}."));
        // A clone follows the project's file, which knows only the harnesses of whoever wrote it.
        if self.is_routine && change.before.packages.is_empty() && !change.after.packages.is_empty()
        {
            let found = workspace.harnesses(&["auto".into()])?;
            for id in found.iter().filter(|id| !change.after.harnesses().contains(id.as_str())) {
                let unused = Diagnostic::warning(
                    Code::HarnessUnused,
                    format!("{id} is on this machine, and gets none of these rules"),
                );
                console.report([unused.help(format!("run `style sync --harness {id}`"))]);
            }
        }
        let problems = change.check_hooks(workspace, self.trust)?;
        let failed = self.trust && !problems.is_empty();
        if self.trust && !failed && !change.harnesses.is_empty() {
            let project = if workspace.project.is_some() { " and this project" } else { "" };
            console
                .say(format!("Trusted: these hooks{project}, wherever a harness asks for that."));
        }
        console.report(problems.into_iter().map(|problem| match failed {
            true => problem.with_severity(Severity::Error),
            false => problem,
        }));
        console.report(style_health::after_change(workspace, change));
        Ok(!failed)
    }
}
