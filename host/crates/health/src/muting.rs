//! `style mute` and `style unmute`: which rule is meant, and whether a mute can reach it.

use std::collections::BTreeSet;

use style_install::Workspace;
use style_store::log::LogEvent;
use style_store::mutes::{Mute, Mutes};
use style_store::{Home, Place, Scope, log};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{close_match, list, suggest};
use style_wasm::Registry;

use crate::error::HealthError;

/// A hint names no more rules than this.
const MAX_LISTED: usize = 20;

/// The rules of one scope, as `package/rule`, and its packages.
#[derive(Default)]
struct RuleNames {
    all: BTreeSet<String>,
    /// Those that the hook decides on.
    hooked: BTreeSet<String>,
    /// Those that some harness reads from a file, without asking the hook.
    standing: BTreeSet<String>,
}

impl RuleNames {
    fn of(workspace: &Workspace) -> Result<Self, Diagnostic> {
        let mut names = Self::default();
        for plan in style_install::plans(workspace)?.into_values() {
            names.all.extend(plan.rows.iter().map(|row| format!("{}/{}", row.package, row.id)));
            names.all.extend(plan.rows.iter().map(|row| row.package.clone()));
            names.hooked.extend(
                plan.entries.iter().flat_map(|entry| [entry.name(), entry.package.clone()]),
            );
            names.hooked.extend(plan.native_hooks.iter().map(|hook| hook.name()));
            let standing = plan.instructions.into_iter().chain(plan.replacement);
            names.standing.extend(standing.map(|standing| standing.name));
        }
        Ok(names)
    }

    /// Those of user scope, as seen from a project.
    fn of_user(workspace: &Workspace) -> Self {
        let home = workspace.home.clone();
        let library = workspace.registry.library.clone();
        let registry = Registry::with_library(&home.plugin_dirs(), library);
        Self::of(&Workspace { home, project: None, registry }).unwrap_or_default()
    }
}

/// Returns the scope in which the rule was found, and what the mute does not reach. In a project,
/// the user's own rules apply too, and so can be muted from there.
pub fn mute(workspace: &Workspace, mute: &Mute) -> Result<(Scope, Vec<Diagnostic>), HealthError> {
    let (home, rule) = (&workspace.home, &mute.rule);
    let mut places = vec![(workspace.place(), RuleNames::of(workspace)?)];
    if workspace.project.is_some() {
        places.push((Place::USER, RuleNames::of_user(workspace)));
    }
    let mut with_rule = places.iter().filter(|(_, names)| names.all.contains(rule));
    let Some((place, names)) = with_rule.next() else {
        let installed = places.iter().flat_map(|(_, names)| &names.all).cloned().collect();
        let message = format!("no installed rule is called `{rule}`");
        return Err(Diagnostic::error(Code::UnknownRule, message)
            .help(hint(rule, &installed))
            .into());
    };
    let mut warnings = Vec::new();
    if let Some(standing) = names.standing.iter().find(|name| mute.covers(name)) {
        let message = format!(
            "`{standing}` is a standing instruction, which a harness reads without asking style"
        );
        let fix = "switch it off with `enabled: false` under `overrides`";
        if !names.hooked.contains(rule) {
            let refusal = Diagnostic::error(Code::MuteIneffective, message);
            return Err(refusal.help(fix).about(rule).into());
        }
        warnings.push(Diagnostic::warning(Code::MuteIneffective, message).help(fix).about(rule));
    }
    if with_rule.next().is_some() {
        let message = format!("`{rule}` is also installed in user scope");
        let fix = "mute it there too, with --user";
        warnings.push(Diagnostic::warning(Code::MuteIneffective, message).help(fix));
    }
    // The mute is for this very checkout, so the home has to know it.
    if place.root.is_some() {
        let _exclusive = home.exclusive()?;
        workspace.installation()?.store(home)?;
    }
    Mutes::of(home, place).set(mute.clone())?;
    warnings.extend(log_or_warn(home, &place.scope, LogEvent::Mute(mute.clone())));
    Ok((place.scope.clone(), warnings))
}

/// Returns the scope in which the rule was muted, or `None` if it exists and was not.
pub fn unmute(
    workspace: &Workspace,
    rule: &str,
) -> Result<(Option<Scope>, Vec<Diagnostic>), HealthError> {
    let home = &workspace.home;
    for place in [workspace.place(), Place::USER] {
        let mutes = Mutes::of(home, &place);
        let mut found = mutes.list();
        if let Some(whole) = found.iter().find(|mute| mute.rule != rule && mute.covers(rule)) {
            let message = format!("`{rule}` is muted with all of its package");
            return Err(Diagnostic::error(Code::MuteIneffective, message)
                .help(format!("run `style unmute {}`", whole.rule))
                .into());
        }
        found.retain(|mute| {
            mute.rule == rule
                || mute.rule.split_once('/').is_some_and(|(package, _)| package == rule)
        });
        if !found.is_empty() {
            found.iter().try_for_each(|mute| mutes.remove(mute))?;
            let warning = log_or_warn(home, &place.scope, LogEvent::Unmute { rule: rule.into() });
            return Ok((Some(place.scope.clone()), Vec::from_iter(warning)));
        }
    }
    let mut known = RuleNames::of(workspace)?.all;
    known.extend(Mutes::of(home, &Place::USER).list().into_iter().map(|mute| mute.rule));
    if !known.contains(rule) {
        let message = format!("no rule called `{rule}` is muted");
        return Err(Diagnostic::error(Code::UnknownRule, message).help(hint(rule, &known)).into());
    }
    Ok((None, Vec::new()))
}

/// Returns a warning if the event could not be logged.
pub(crate) fn log_or_warn(home: &Home, scope: &Scope, event: LogEvent) -> Option<Diagnostic> {
    let error = log::append(&home.state_dir(), scope, [event]).err()?;
    let message = format!("this could not be logged: {error}");
    Some(Diagnostic::warning(Code::StateUnwritable, message).help("run `style doctor`"))
}

/// Helps with a name that is none of the `known` ones.
fn hint(rule: &str, known: &BTreeSet<String>) -> String {
    let mut with_package = Vec::new();
    for name in known {
        if matches!(name.split_once('/'), Some((_, id)) if id == rule) {
            with_package.push(format!("`{name}`"));
        }
    }
    if !with_package.is_empty() {
        return format!("did you mean {}?", list(with_package));
    }
    let known = Vec::from_iter(known.iter().map(String::as_str));
    if known.len() > MAX_LISTED && close_match(rule, &known).is_none() {
        return "`style stats` lists the rules".into();
    }
    suggest(rule, &known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_adds_the_package_and_lists_no_long_row_of_rules() {
        let known = (0..=MAX_LISTED).map(|number| format!("demo/rule-{number}")).collect();
        assert_eq!(hint("rule-1", &known), "did you mean `demo/rule-1`?");
        assert_eq!(hint("x", &known), "`style stats` lists the rules");
    }
}
