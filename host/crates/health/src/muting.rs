//! `style mute` and `style unmute`: which rule is meant, and whether a mute can reach it.

use std::collections::BTreeSet;

use anyhow::Result;
use style_install::Workspace;
use style_store::log::LogEvent;
use style_store::mutes::{Mute, Mutes};
use style_store::{Place, Scope, log};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{list, suggest};

/// The rules of one scope, as `package/rule`.
#[derive(Default)]
struct Rules {
    all: BTreeSet<String>,
    /// Those that the hook decides on.
    hooked: BTreeSet<String>,
    /// Those that some harness reads from a file, without asking the hook.
    standing: BTreeSet<String>,
}

impl Rules {
    fn of(workspace: &Workspace) -> Result<Self> {
        let mut rules = Self::default();
        for plan in style_install::plans(workspace)?.into_values() {
            rules.all.extend(plan.rows.iter().map(|row| format!("{}/{}", row.package, row.id)));
            rules.hooked.extend(plan.entries.iter().map(|entry| entry.name()));
            rules.hooked.extend(plan.native_hooks.iter().map(|hook| hook.name()));
            let standing = plan.instructions.into_iter().chain(plan.replacement);
            rules.standing.extend(standing.map(|standing| standing.name));
        }
        Ok(rules)
    }
}

/// Returns the scope in which the rule was found, and what the mute does not reach. In a project,
/// the user's own rules apply too, and so can be muted from there.
pub fn mute(workspace: &Workspace, mute: &Mute) -> Result<(Scope, Vec<Diagnostic>)> {
    let (home, rule) = (&workspace.home, &mute.rule);
    let mut scopes = vec![(workspace.place(), Rules::of(workspace)?)];
    if workspace.project.is_some() {
        let user = Workspace {
            home: home.clone(),
            project: None,
            registry: style_wasm::Registry::with_library(
                &home.plugin_dirs(),
                workspace.registry.library.clone(),
            ),
        };
        scopes.push((Place::USER, Rules::of(&user).unwrap_or_default()));
    }
    let mut having = scopes.iter().filter(|(_, rules)| rules.all.contains(rule));
    let Some((place, rules)) = having.next() else {
        let known = scopes.iter().flat_map(|(_, rules)| &rules.all).map(String::as_str);
        let unknown =
            Diagnostic::error(Code::UnknownRule, format!("no installed rule is called `{rule}`"));
        return Err(unknown.help(hint(rule, known.collect())).into());
    };
    let mut limits = Vec::new();
    if rules.standing.contains(rule) {
        let message = format!(
            "`{rule}` is a standing instruction, which a harness reads without asking style"
        );
        let fix = "switch it off with `enabled: false` under `overrides`";
        if !rules.hooked.contains(rule) {
            return Err(Diagnostic::error(Code::MuteIneffective, message)
                .help(fix)
                .about(rule)
                .into());
        }
        limits.push(Diagnostic::warning(Code::MuteIneffective, message).help(fix).about(rule));
    }
    limits.extend(having.next().map(|_| {
        Diagnostic::warning(
            Code::MuteIneffective,
            format!("`{rule}` is also installed in user scope"),
        )
        .help("mute it there too, with --user")
    }));
    // The mute is for this very checkout, so the home has to know it.
    if place.root.is_some() {
        let _exclusive = home.exclusive()?;
        workspace.installation()?.store(home)?;
    }
    Mutes::of(home, place).set(mute.clone())?;
    record(workspace, &place.scope, LogEvent::Mute(mute.clone()), &mut limits);
    Ok((place.scope.clone(), limits))
}

/// Returns the scope in which the rule was muted, or `None` if it exists and was not.
pub fn unmute(workspace: &Workspace, rule: &str) -> Result<(Option<Scope>, Vec<Diagnostic>)> {
    let mut warnings = Vec::new();
    let places = [workspace.place(), Place::USER];
    let mutes_in = |place| Mutes::of(&workspace.home, place);
    if let Some(place) = places.iter().find(|place| mutes_in(place).get(rule).is_some()) {
        mutes_in(place).remove(rule)?;
        record(workspace, &place.scope, LogEvent::Unmute { rule: rule.into() }, &mut warnings);
        return Ok((Some(place.scope.clone()), warnings));
    }
    let mut known = Rules::of(workspace)?.all;
    known.extend(mutes_in(&Place::USER).list().into_iter().map(|mute| mute.rule));
    if !known.contains(rule) {
        let unknown =
            Diagnostic::error(Code::UnknownRule, format!("no rule called `{rule}` is muted"));
        return Err(unknown.help(hint(rule, known.iter().map(String::as_str).collect())).into());
    }
    Ok((None, warnings))
}

fn record(workspace: &Workspace, scope: &Scope, what: LogEvent, warnings: &mut Vec<Diagnostic>) {
    if let Err(error) = log::append(&workspace.home.state_dir(), scope, [what]) {
        let unlogged = Diagnostic::warning(
            Code::StateUnwritable,
            format!("this could not be logged: {error}"),
        );
        warnings.push(unlogged.help("run `style doctor`"));
    }
}

fn hint(rule: &str, known: BTreeSet<&str>) -> String {
    const MOST_LISTED: usize = 20;
    let without_package = |name: &&&str| name.split_once('/').is_some_and(|(_, id)| id == rule);
    let meant: Vec<_> =
        known.iter().filter(without_package).map(|name| format!("`{name}`")).collect();
    if !meant.is_empty() {
        return format!("did you mean {}?", list(meant));
    }
    let hint = suggest(rule, &Vec::from_iter(known.iter().copied()));
    match known.len() > MOST_LISTED && !hint.ends_with('?') {
        true => "`style stats` lists the rules".into(),
        false => hint,
    }
}
