//! `style allow-once` and `style mute --session`: which refused call, or which session, is meant.

use std::path::Path;

use style_install::Workspace;
use style_store::log::{LogEvent, LogReader};
use style_store::refusals::Refusal;
use style_store::{Installation, PackageSource, Scope};
use style_text::diagnostic::{Code, Diagnostic};

use crate::error::HealthError;
use crate::muting::log_or_warn;

/// The newest in this folder or project, or else the newest of all.
pub fn last_refusal(workspace: &Workspace, session: Option<&str>) -> Option<Refusal> {
    let mut recent = Refusal::recent(&workspace.home);
    recent.retain(|refusal| session.is_none_or(|id| refusal.session == id));
    let here =
        workspace.root().map(Path::to_owned).or(std::env::current_dir().ok()).unwrap_or_default();
    let nearby = recent.iter().position(|refusal| {
        refusal.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(&here))
    });
    recent.into_iter().nth(nearby.unwrap_or(0))
}

/// The one that was last refused something, or else the one that a rule last matched in.
pub fn last_session(workspace: &Workspace) -> Option<String> {
    if let Some(refusal) = last_refusal(workspace, None) {
        return Some(refusal.session);
    }
    [workspace.scope(), Scope::User].iter().find_map(|scope| {
        let records = LogReader::new(&workspace.home.state_dir(), scope).read().ok()?;
        records.into_iter().rev().find_map(|record| match record.event {
            LogEvent::Decision { session, .. } => session,
            _ => None,
        })
    })
}

/// Returns a warning if it could not be logged.
pub fn allow_once(
    workspace: &Workspace,
    refusal: &Refusal,
) -> Result<Option<Diagnostic>, HealthError> {
    let home = &workspace.home;
    refusal.give_pass(home)?;
    let event =
        LogEvent::AllowOnce { session: refusal.session.clone(), rules: refusal.rules.clone() };
    Ok(log_or_warn(home, &workspace.scope(), event))
}

/// An installed pack stays as it was approved. One from before this command would let the agent run it.
pub fn check_self_protection(workspace: &Workspace) -> Result<(), Diagnostic> {
    let home = &workspace.home;
    let mut places = Installation::all(home);
    places.retain(Installation::is_in_use);
    places.push(Installation::of_user(home)?);
    for place in places {
        let is_outdated = place.lock.packages.iter().any(|package| {
            matches!(&package.source, PackageSource::Builtin(name) if name == "self-protect")
                && !package.snapshot.texts().values().any(|text| text.contains("allow-once"))
        });
        if is_outdated {
            let scope = place.place.root.map_or("--user".into(), |root| {
                format!("--project {}", style_text::shell_word(&root.to_string_lossy()))
            });
            let message = "the installed `self-protect` is older than this command, and would let an agent run it";
            return Err(Diagnostic::error(Code::NotApproved, message)
                .help(format!("run `style update self-protect {scope}`")));
        }
    }
    Ok(())
}
