//! What a project's file asks of the user's own rules, and has yet to be approved.

use style_package::Override;
use style_store::{Approvals, Lock, Scope};
use style_text::diagnostic::{Code, Diagnostic};

use crate::approved;
use crate::workspace::Workspace;

/// Each exception by `package/rule`.
pub(crate) type Exceptions = Vec<(String, Override)>;

pub(crate) fn user_lock(workspace: &Workspace) -> Lock {
    Lock::read(&workspace.home.lock_file(&Scope::User)).unwrap_or_default()
}

pub(crate) fn unapproved(workspace: &Workspace) -> Exceptions {
    let Some(project) = &workspace.project else { return Vec::new() };
    let (lock, approvals) =
        (user_lock(workspace), Approvals::read(&workspace.home, &Scope::User, &[]));
    let waiting = project.file.overrides.exceptions().filter(|(rule, changes)| {
        is_of(&lock, rule) && !approvals.has_exception(&project.root, rule, changes)
    });
    waiting.map(|(rule, changes)| (rule, changes.clone())).collect()
}

fn is_of(lock: &Lock, rule: &str) -> bool {
    rule.split_once('/').is_some_and(|(package, _)| lock.package(package).is_some())
}

/// An error for each that names no rule of the user's, or cannot narrow the one that it names.
pub(crate) fn problems(exceptions: &Exceptions, workspace: &Workspace) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for installed in user_lock(workspace).packages {
        let prefix = format!("{}/", installed.name);
        for (name, changes) in exceptions {
            let Some(id) = name.strip_prefix(&prefix).filter(|id| *id != Override::ALL_RULES)
            else {
                continue;
            };
            let (Ok(package), Some(exception)) =
                (approved::load(&installed, &workspace.registry), changes.exception())
            else {
                continue;
            };
            let problem = match package.rules.into_iter().find(|rule| rule.id == id) {
                None => format!("`{}` has no rule `{id}`", installed.name),
                Some(rule) if rule.behaviour.clone().add_exception(&exception) => continue,
                Some(_) => format!("the exception has no effect on `{name}`"),
            };
            errors.push(
                Diagnostic::error(Code::UnknownOverride, problem)
                    .help(format!("`style show {}` prints its rules", installed.name)),
            );
        }
    }
    errors
}
