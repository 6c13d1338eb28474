//! Names each rule that a change adds, changes or drops.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use style_engine::harness::Catalog;
use style_package::{NativeHook, Package, Rule};

use super::in_force::kept;
use super::{Change, compile};

/// Each name is `package/rule`. Native hooks count as rules.
#[derive(Default, Serialize)]
pub struct RuleChanges {
    pub added: BTreeSet<String>,
    pub changed: BTreeSet<String>,
    pub dropped: BTreeSet<String>,
}

enum Item<'a> {
    Rule(&'a Rule),
    Hook(&'a NativeHook),
}

impl Change {
    /// Since the last sync, whether or not a commit had put it in force already.
    pub fn rule_changes(&self, catalog: &dyn Catalog) -> RuleChanges {
        let touched = self.before.packages.iter().filter(|one| !self.after.packages.contains(one));
        let earlier: Vec<Package> =
            touched.filter_map(|one| compile::approved(one, catalog).ok()).collect();
        let pairs = self.after.packages.iter().zip(&self.packages);
        let old = items(earlier.iter());
        let new = items(
            pairs
                .filter(|(one, _)| !self.before.packages.contains(one))
                .map(|(_, package)| package),
        );
        let mut changes = RuleChanges::default();
        for (name, item) in &new {
            let names = match old.get(name) {
                None => &mut changes.added,
                Some(earlier) if !is_same(earlier, item) => &mut changes.changed,
                Some(_) => continue,
            };
            names.insert(name.clone());
        }
        changes.dropped.extend(old.into_keys().filter(|name| !new.contains_key(name)));
        let all = items(self.packages.iter());
        for name in self.released_refusals(catalog) {
            if !all.contains_key(&name) {
                changes.dropped.insert(name);
            } else if !changes.added.contains(&name) {
                changes.changed.insert(name);
            }
        }
        changes
    }

    /// The refusals that only a commit had put in force, and that end with this change.
    pub(super) fn released_refusals(&self, catalog: &dyn Catalog) -> Vec<String> {
        let heirs: Vec<_> = self.after.packages.iter().zip(&self.packages).collect();
        let mut names = Vec::new();
        for held in self.stored.record.held.iter().filter(|held| !self.record.held.contains(held)) {
            let Ok(package) = compile::approved(&held.package, catalog) else { continue };
            names.extend(kept((&held.package, &package), held.may_run, &heirs));
        }
        names
    }
}

fn items<'a>(packages: impl Iterator<Item = &'a Package>) -> BTreeMap<String, Item<'a>> {
    let mut items = BTreeMap::new();
    for package in packages {
        let name = &package.header.name;
        for rule in package.rules.iter().filter(|rule| rule.enabled) {
            items.insert(format!("{name}/{}", rule.id), Item::Rule(rule));
        }
        for hook in package.native_hooks.iter().filter(|hook| hook.enabled) {
            items.insert(format!("{name}/{}", hook.id), Item::Hook(hook));
        }
    }
    items
}

fn is_same(old: &Item, new: &Item) -> bool {
    match (old, new) {
        (Item::Rule(old), Item::Rule(new)) => {
            (&old.behaviour, &old.events, &old.harnesses)
                == (&new.behaviour, &new.events, &new.harnesses)
                && (old.fallback, old.replaces, old.priority)
                    == (new.fallback, new.replaces, new.priority)
        }
        (Item::Hook(old), Item::Hook(new)) => old.mappings == new.mappings,
        _ => false,
    }
}
