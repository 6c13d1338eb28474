//! Whether one version of a rule refuses all that another does: whether it "covers" that one. When
//! in doubt it does not, and both stay in force.

use style_engine::{Entry, Part, Rule as Behaviour, Template};
use style_package::{Package, Rule};
use style_store::InstalledPackage;

/// One version of a package: the terms on which it is installed, and its rules.
#[derive(Clone, Copy)]
pub(crate) struct PackageVersion<'a> {
    pub installed: &'a InstalledPackage,
    pub package: &'a Package,
}

impl PackageVersion<'_> {
    /// The rules, as `package/rule`, that refuse something which no version in `others` does. A
    /// rule with a check or a plugin only counts if this version `may_run` them.
    pub(crate) fn uncovered_refusals(
        self,
        may_run: bool,
        others: &[PackageVersion],
    ) -> Vec<String> {
        let successors = others.iter().filter(|other| other.applies_wherever(self));
        let new_rules: Vec<&Rule> = successors.flat_map(|other| &other.package.rules).collect();
        let mut names = Vec::new();
        for rule in &self.package.rules {
            if rule.enabled
                && rule.behaviour.action.properties().protects
                && (may_run || !rule.behaviour.when.runs_code())
                && !new_rules.iter().any(|new| rule_covers(new, rule))
            {
                names.push(format!("{}/{}", self.installed.name, rule.id));
            }
        }
        names
    }

    /// Whether `other` refuses all that this version does.
    pub(crate) fn is_covered_by(self, may_run: bool, other: PackageVersion) -> bool {
        self.uncovered_refusals(may_run, &[other]).is_empty()
    }

    fn applies_wherever(self, old: PackageVersion) -> bool {
        let (new_header, old_header) = (&self.package.header, &old.package.header);
        self.installed.name == old.installed.name
            && self.installed.harnesses.is_superset(&old.installed.harnesses)
            && new_header.harness_versions == old_header.harness_versions
            && new_header.runtime.as_ref().map(|(required, _)| required)
                == old_header.runtime.as_ref().map(|(required, _)| required)
    }
}

pub(super) fn rule_covers(new: &Rule, old: &Rule) -> bool {
    new.enabled
        && (&new.id, &new.events, &new.harnesses, new.fallback)
            == (&old.id, &old.events, &old.harnesses, old.fallback)
        && behaviour_covers(&new.behaviour, &old.behaviour)
}

pub(super) fn entry_covers(new: &Entry, old: &Entry) -> bool {
    (&new.package, &new.rule_id, new.kind) == (&old.package, &old.rule_id, old.kind)
        && behaviour_covers(&new.rule, &old.rule)
}

/// The text may differ, but must need nothing more: a rule whose text lacks a value is silent.
fn behaviour_covers(new: &Behaviour, old: &Behaviour) -> bool {
    let mut variables = new.body.0.iter().filter(|part| matches!(part, Part::Variable { .. }));
    without_text(new) == without_text(old) && variables.all(|part| old.body.0.contains(part))
}

fn without_text(behaviour: &Behaviour) -> Behaviour {
    Behaviour { body: Template::default(), model_text: None, cites: false, ..behaviour.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::package_with;

    const GUARD: &str = "{id: rm, target: tool, tool: shell, action: block, text: No., \
        when: {conditions: [{command: rm}]}}";

    fn uncovered(old: &str, may_run: bool, new: &str) -> Vec<String> {
        let ((old_terms, old), (new_terms, new)) = (package_with(old), package_with(new));
        let new = PackageVersion { installed: &new_terms, package: &new };
        PackageVersion { installed: &old_terms, package: &old }.uncovered_refusals(may_run, &[new])
    }

    #[test]
    fn only_other_words_leave_a_refusal_covered() {
        assert!(uncovered(GUARD, true, &GUARD.replace("No.", "Never.")).is_empty());
        for (from, to) in [
            ("id: rm", "id: other"),
            ("id: rm", "id: rm, enabled: false"),
            ("block", "warn"),
            ("command: rm", "command: rmdir"),
            ("No.", "'Not in {{harness.cwd}}.'"),
        ] {
            assert_eq!(uncovered(GUARD, true, &GUARD.replace(from, to)), ["demo/rm"], "{to}");
        }
    }

    #[test]
    fn a_rule_that_refuses_nothing_needs_no_cover() {
        for old in [GUARD.replace("block", "warn"), GUARD.replace("No.", "No., enabled: false")] {
            assert!(uncovered(&old, true, &GUARD.replace("rm", "ls")).is_empty(), "{old}");
        }
    }

    #[test]
    fn a_version_for_fewer_harnesses_covers_nothing() {
        let (for_both, package) = package_with(GUARD);
        let mut for_one = for_both.clone();
        for_one.harnesses.pop_first();
        let [wide, narrow] =
            [&for_both, &for_one].map(|installed| PackageVersion { installed, package: &package });
        assert!(narrow.is_covered_by(true, wide) && !wide.is_covered_by(true, narrow));
    }
}
