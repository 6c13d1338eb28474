//! Whether one version of a rule refuses all that another does. When in doubt it does not, and both
//! stay in force.

use style_engine::{Entry, Template};
use style_package::{Package, Rule};
use style_store::InstalledPackage;

/// A package, with the terms on which it is installed.
pub(super) type Version<'a> = (&'a InstalledPackage, &'a Package);

pub(super) fn entry_covers(new: &Entry, old: &Entry) -> bool {
    (&new.package, &new.rule_id, new.kind) == (&old.package, &old.rule_id, old.kind)
        && behaviour_covers(&new.rule, &old.rule)
}

/// The text may differ, but must need nothing more: a rule whose text lacks a value is silent.
fn behaviour_covers(new: &style_engine::Rule, old: &style_engine::Rule) -> bool {
    let without_text = |rule: &style_engine::Rule| style_engine::Rule {
        body: Template::default(),
        model_text: None,
        ..rule.clone()
    };
    let is_new_variable = |part: &&style_engine::Part| {
        matches!(part, style_engine::Part::Variable { .. }) && !old.body.0.contains(part)
    };
    without_text(new) == without_text(old) && !new.body.0.iter().any(|part| is_new_variable(&part))
}

/// The rules of `old` that stand in the way of something which no version in `others` does.
fn uncovered<'a>(old: Version<'a>, others: &[Version]) -> Vec<&'a Rule> {
    let guards = old.1.rules.iter().filter(|rule| rule.enabled && rule.behaviour.action.is_guard());
    let heirs: Vec<&Package> =
        others.iter().filter(|new| reaches_as_far(**new, old)).map(|new| new.1).collect();
    let mut rules = Vec::new();
    for guard in guards {
        if !heirs.iter().flat_map(|heir| &heir.rules).any(|new| rule_covers(new, guard)) {
            rules.push(guard);
        }
    }
    rules
}

/// The names of those among them that can be in force: one with a check or a plugin only if it `may_run`.
pub(crate) fn kept(old: Version, may_run: bool, others: &[Version]) -> Vec<String> {
    let rules = uncovered(old, others)
        .into_iter()
        .filter(|rule| may_run || !rule.behaviour.when.runs_code());
    rules.map(|rule| format!("{}/{}", old.0.name, rule.id)).collect()
}

fn reaches_as_far((new, new_package): Version, (old, old_package): Version) -> bool {
    let runtime = |package: &Package| package.header.runtime.as_ref().map(|(it, _)| it.clone());
    new.name == old.name
        && new.harnesses.is_superset(&old.harnesses)
        && new_package.header.harness_versions == old_package.header.harness_versions
        && runtime(new_package) == runtime(old_package)
}

pub(super) fn rule_covers(new: &Rule, old: &Rule) -> bool {
    new.enabled
        && (&new.id, &new.events, &new.harnesses, new.fallback)
            == (&old.id, &old.events, &old.harnesses, old.fallback)
        && behaviour_covers(&new.behaviour, &old.behaviour)
}
