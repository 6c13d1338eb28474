//! Names each rule that a change adds, changes or drops.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use style_engine::harness::Catalog;
use style_package::{NativeHook, Package, Rule};

use super::Change;
use crate::active_rules::refusals::PackageVersion;
use crate::approved;

/// Each name is `package/rule`. Native hooks count as rules.
#[derive(Default, Serialize)]
pub struct RuleChanges {
    pub added: BTreeSet<String>,
    pub changed: BTreeSet<String>,
    pub dropped: BTreeSet<String>,
}

enum RuleOrHook<'a> {
    Rule(&'a Rule),
    NativeHook(&'a NativeHook),
}

impl Change {
    /// Since the last sync, whether or not a commit had put it in force already.
    pub fn rule_changes(&self, catalog: &dyn Catalog) -> RuleChanges {
        let mut old_packages = Vec::new();
        for installed in &self.before.packages {
            if !self.after.packages.contains(installed) {
                old_packages.extend(approved::load(installed, catalog).ok());
            }
        }
        let mut new_packages = Vec::new();
        for PackageVersion { installed, package } in self.versions_after() {
            if !self.before.packages.contains(installed) {
                new_packages.push(package);
            }
        }
        let mut changes = RuleChanges::between(&Vec::from_iter(&old_packages), &new_packages);

        let remaining = enabled_by_name(&Vec::from_iter(&self.packages));
        for name in self.released_refusals(catalog) {
            if !remaining.contains_key(&name) {
                changes.dropped.insert(name);
            } else if !changes.added.contains(&name) {
                changes.changed.insert(name);
            }
        }
        changes
    }

    /// The refusals that only a commit had put in force, and that end with this change.
    pub(super) fn released_refusals(&self, catalog: &dyn Catalog) -> Vec<String> {
        let successors = self.versions_after();
        let mut names = Vec::new();
        for held in self.stored.record.held.iter().filter(|held| !self.record.held.contains(held)) {
            let Ok(package) = approved::load(&held.package, catalog) else { continue };
            let released = PackageVersion { installed: &held.package, package: &package };
            names.extend(released.uncovered_refusals(held.may_run, &successors));
        }
        names
    }

    fn versions_after(&self) -> Vec<PackageVersion<'_>> {
        let pairs = self.after.packages.iter().zip(&self.packages);
        pairs.map(|(installed, package)| PackageVersion { installed, package }).collect()
    }
}

impl RuleChanges {
    fn between(old_packages: &[&Package], new_packages: &[&Package]) -> Self {
        let mut old_rules = enabled_by_name(old_packages);
        let mut changes = Self::default();
        for (name, new) in enabled_by_name(new_packages) {
            match old_rules.remove(&name) {
                None => changes.added.insert(name),
                Some(old) if !is_same(&old, &new) => changes.changed.insert(name),
                Some(_) => continue,
            };
        }
        changes.dropped = old_rules.into_keys().collect();
        changes
    }
}

fn enabled_by_name<'a>(packages: &[&'a Package]) -> BTreeMap<String, RuleOrHook<'a>> {
    let mut by_name = BTreeMap::new();
    for package in packages {
        let name = &package.header.name;
        for rule in package.rules.iter().filter(|rule| rule.enabled) {
            by_name.insert(format!("{name}/{}", rule.id), RuleOrHook::Rule(rule));
        }
        for hook in package.native_hooks.iter().filter(|hook| hook.enabled) {
            by_name.insert(format!("{name}/{}", hook.id), RuleOrHook::NativeHook(hook));
        }
    }
    by_name
}

/// Where a rule is written down does not count.
fn is_same(old: &RuleOrHook, new: &RuleOrHook) -> bool {
    match (old, new) {
        (RuleOrHook::Rule(old), RuleOrHook::Rule(new)) => {
            (&old.behaviour, &old.events, &old.harnesses)
                == (&new.behaviour, &new.events, &new.harnesses)
                && (old.fallback, old.replaces, old.priority)
                    == (new.fallback, new.replaces, new.priority)
        }
        (RuleOrHook::NativeHook(old), RuleOrHook::NativeHook(new)) => old.mappings == new.mappings,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::test_support::package_with;

    #[test]
    fn a_rule_that_has_only_moved_is_not_named_and_a_disabled_one_is_dropped() {
        let (_, old) = package_with(
            "{id: moved, target: system, text: A.}, {id: edited, target: system, text: B.}, \
             {id: disabled, target: system, text: C.}, {id: deleted, target: system, text: D.}",
        );
        let (_, new) = package_with(
            "{id: new, target: system, text: E.}, {id: edited, target: system, text: F.}, \
             {id: disabled, target: system, text: C., enabled: false}, \
             {id: moved, target: system, text: A.}",
        );
        assert_eq!(
            json!(RuleChanges::between(&[&old], &[&new])),
            json!({
                "added": ["demo/new"],
                "changed": ["demo/edited"],
                "dropped": ["demo/deleted", "demo/disabled"],
            })
        );
    }
}
