//! Places every rule and native hook of some packages, and puts them in order.

use std::collections::HashMap;

use style_engine::harness::{Catalog, Manifest};
use style_engine::{Entry, Part};
use style_text::diagnostic::{Code, Diagnostic, Span};

use super::place::{place_hook, place_rule};
use super::placement::{Delivery, Placement, PlannedRule};
use super::requires::{UnknownVersion, Unmet};
use super::{Plan, PlannedHook, Row, Setup, Standing, Status, lints, standing, tokens};
use crate::{NativeHook, Package, Rule};

/// `packages` are in install order.
pub fn plan(packages: &[&Package], setup: &Setup) -> Plan {
    Planner::run(packages, setup, UnknownVersion::MeetsNone)
}

/// For a dry run: the package is the only one, and is allowed everything. A harness whose version
/// nobody gave meets every requirement.
pub fn alone(
    package: &Package,
    manifest: &Manifest,
    catalog: &dyn Catalog,
    version: Option<&str>,
) -> Plan {
    let setup = Setup { version, ..Setup::permitting(package, manifest, catalog) };
    Planner::run(&[package], &setup, UnknownVersion::MeetsAll)
}

struct Planner<'a> {
    setup: &'a Setup<'a>,
    plan: Plan,
    rules: Vec<PlannedRule<'a>>,
    /// Each with its priority.
    hooks: Vec<(f64, PlannedHook)>,
}

impl<'a> Planner<'a> {
    fn run(packages: &[&'a Package], setup: &'a Setup, unknown: UnknownVersion) -> Plan {
        let plan = Plan { skips_harness: true, ..Plan::default() };
        let mut planner = Self { setup, plan, rules: Vec::new(), hooks: Vec::new() };
        for package in packages {
            let name = &package.header.name;
            let plugins = package.plugins.iter().map(|plugin| (name.clone(), plugin.clone()));
            planner.plan.plugins.extend(plugins);
            match Unmet::find(&package.header, setup, unknown) {
                Some(unmet) => planner.leave_out(package, unmet),
                None => planner.add_package(package),
            }
        }
        planner.finish(packages)
    }

    fn leave_out(&mut self, package: &Package, unmet: Unmet) {
        let rule_ids = package.rules.iter().map(|rule| &rule.id);
        for id in rule_ids.chain(package.native_hooks.iter().map(|hook| &hook.id)) {
            self.add_row(package, id, &unmet.placement(), 0);
        }
        self.plan.diagnostics.push(unmet.diagnostic);
    }

    fn add_package(&mut self, package: &'a Package) {
        self.plan.skips_harness = false;
        for rule in &package.rules {
            self.add_rule(package, rule);
        }
        for hook in &package.native_hooks {
            self.add_hook(package, hook);
        }
    }

    fn add_rule(&mut self, package: &'a Package, rule: &'a Rule) {
        let placement = place_rule(rule, package, self.setup);
        let tokens = if placement.places.is_empty() { 0 } else { tokens::of_rule(&rule.behaviour) };
        self.add_row(package, &rule.id, &placement, tokens);
        self.report_install_error(&placement, &rule.id, &rule.span);
        self.rules.push(PlannedRule { package, rule, delivery: placement.delivery });
    }

    fn add_hook(&mut self, package: &Package, hook: &NativeHook) {
        let (placement, mapping) = place_hook(hook, self.setup.manifest);
        self.add_row(package, &hook.id, &placement, 0);
        self.report_install_error(&placement, &hook.id, &hook.span);
        if let Some(mapping) = mapping {
            let planned = PlannedHook {
                package: package.header.name.clone(),
                id: hook.id.clone(),
                mapping: mapping.clone(),
            };
            self.hooks.push((hook.priority, planned));
        }
    }

    fn add_row(&mut self, package: &Package, id: &str, placement: &Placement, tokens: u32) {
        self.plan.rows.push(Row {
            id: id.into(),
            package: package.header.name.clone(),
            status: placement.status,
            placement: placement.places.clone(),
            reason: placement.reason.clone(),
            tokens,
        });
    }

    fn report_install_error(&mut self, placement: &Placement, id: &str, span: &Span) {
        if let (Status::InstallError, Some(why)) = (placement.status, &placement.reason) {
            let harness = &self.setup.manifest.title;
            let message = format!("`{id}` cannot be installed for {harness}: {why}");
            let error = Diagnostic::error(Code::InstallError, message);
            self.plan.diagnostics.push(error.at(span).about(id));
        }
    }

    fn finish(self, packages: &[&Package]) -> Plan {
        let Self { setup, mut plan, mut rules, mut hooks } = self;
        // The sorts are stable, which keeps install order and position as tie-breakers.
        rules.sort_by(|a, b| a.rule.priority.total_cmp(&b.rule.priority));
        hooks.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        drop_duplicates(&mut rules);
        plan.diagnostics.extend(lints::lint_totals(packages, &rules, setup.manifest));
        for rule in rules {
            deliver(rule, &mut plan);
        }
        plan.native_hooks = hooks.into_iter().map(|(_, hook)| hook).collect();
        plan
    }
}

/// Rules of different packages that say and do the same are emitted once. A check or a plugin
/// can differ by the package it runs in, so a rule with one always stays.
fn drop_duplicates(rules: &mut Vec<PlannedRule>) {
    let mut by_text: HashMap<String, Vec<(&Package, Delivery)>> = HashMap::new();
    rules.retain(|PlannedRule { package, rule, delivery }| {
        let earlier = by_text.entry(literal_text(rule)).or_default();
        let is_duplicate = earlier.iter().any(|(other_package, other_delivery)| {
            other_package.header.name != package.header.name && other_delivery == delivery
        });
        earlier.push((package, delivery.clone()));
        !is_duplicate || rule.behaviour.needs_approval()
    });
}

fn literal_text(rule: &Rule) -> String {
    let texts = rule.behaviour.body.0.iter().filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::Variable { .. } => None,
    });
    texts.collect()
}

fn deliver(PlannedRule { package, rule, delivery }: PlannedRule, plan: &mut Plan) {
    let name = package.qualified(&rule.id);
    match delivery {
        Delivery::Instructions(text) => {
            plan.instructions.push(Standing { name, text: standing::inert(text) });
        }
        Delivery::Replacement(text) => plan.replacement.push(Standing { name, text }),
        Delivery::Events(rules) => plan.entries.extend(rules.into_iter().map(|placed| Entry {
            package: package.header.name.clone(),
            rule_id: rule.id.clone(),
            kind: placed.kind,
            capabilities: placed.capabilities,
            rule: placed.rule,
        })),
    }
}
