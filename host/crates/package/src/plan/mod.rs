//! Decides where each rule sits on a harness, from what its codec says the harness can do.

mod fit;
mod lints;
mod place;
mod standing;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;

pub use lints::{of_rules as lint_rules, *};
use place::{Placement, Seating};
use style_engine::harness::{Catalog, Manifest};
use style_engine::plugin::Plugin;
use style_engine::{Entry, Part};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::vocabulary;
pub use tokens::estimate;

use crate::{Fallback, NativeHook, NativeMapping, Package, Rule};

vocabulary! {
    pub enum Status {
        Native = "native",
        Partial = "partial",
        Degraded = "degraded",
        Skipped = "skipped",
        NeverTrigger = "never-trigger",
        NativeHook = "native-hook",
        InstallError = "install-error",
    }
}

/// A harness, and the user's choices about it.
pub struct Setup<'a> {
    pub manifest: &'a Manifest,
    pub catalog: &'a dyn Catalog,
    /// The installed version, if it was asked for and found.
    pub version: Option<&'a str>,
    /// The packages that may replace the harness's built-in instructions.
    pub may_replace: &'a [String],
}

/// Everything that one harness gets from a list of packages. Each list is in output order.
#[derive(Debug, Default)]
pub struct Plan {
    pub rows: Vec<Row>,
    pub entries: Vec<Entry>,
    pub instructions: Vec<Standing>,
    pub replacement: Vec<Standing>,
    pub native_hooks: Vec<PlannedHook>,
    /// Each with the name of its package.
    pub plugins: Vec<(String, Plugin)>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether every package's `requires` rules this harness out.
    pub skips_harness: bool,
}

/// What became of one rule or native hook.
#[derive(Debug, serde::Serialize)]
pub struct Row {
    pub id: String,
    pub package: String,
    pub status: Status,
    pub placement: Vec<String>,
    pub reason: Option<String>,
    pub tokens: u32,
}

#[derive(Debug, PartialEq)]
pub struct Standing {
    /// `package/rule`.
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct PlannedHook {
    pub package: String,
    pub id: String,
    pub mapping: NativeMapping,
}

impl PlannedHook {
    pub fn name(&self) -> String {
        format!("{}/{}", self.package, self.id)
    }
}

/// `packages` are in install order.
pub fn plan(packages: &[&Package], setup: &Setup) -> Plan {
    plan_all(packages, setup, true)
}

/// For a rehearsal: the package is the only one, and is allowed everything. A harness whose version
/// nobody gave meets every requirement.
pub fn alone(
    package: &Package,
    manifest: &Manifest,
    catalog: &dyn Catalog,
    version: Option<&str>,
) -> Plan {
    let may_replace = std::slice::from_ref(&package.header.name);
    plan_all(&[package], &Setup { manifest, catalog, version, may_replace }, false)
}

fn plan_all(packages: &[&Package], setup: &Setup, needs_version: bool) -> Plan {
    let mut plan = Plan { skips_harness: true, ..Plan::default() };
    let mut placed = Vec::new();
    let mut hooks = Vec::new();
    for &package in packages {
        let unmet = unmet_requirement(package, setup, needs_version, &mut plan.diagnostics);
        let name = &package.header.name;
        plan.plugins.extend(package.plugins.iter().map(|plugin| (name.clone(), plugin.clone())));
        plan.skips_harness &= unmet.is_some();
        for rule in &package.rules {
            let placement = match &unmet {
                Some((status, why)) => Placement::nowhere(*status, why.clone()),
                None => place::place(rule, package, setup),
            };
            plan.add_row(package, &rule.id, &placement, tokens::of_rule(&rule.behaviour));
            if unmet.is_none() {
                plan.report_refusal(&placement, &rule.id, &rule.span, setup);
            }
            placed.push((package, rule, placement.seating));
        }
        for hook in &package.native_hooks {
            let (placement, mapping) = match &unmet {
                Some((status, why)) => (Placement::nowhere(*status, why.clone()), None),
                None => place_hook(hook, setup.manifest),
            };
            plan.add_row(package, &hook.id, &placement, 0);
            if unmet.is_none() {
                plan.report_refusal(&placement, &hook.id, &hook.span, setup);
            }
            hooks.extend(mapping.map(|mapping| (package, hook, mapping)));
        }
    }
    // The sorts are stable, which keeps install order and position as tie-breakers.
    placed.sort_by(|a, b| a.1.priority.total_cmp(&b.1.priority));
    hooks.sort_by(|a, b| a.1.priority.total_cmp(&b.1.priority));
    drop_twins(&mut placed);
    plan.diagnostics.extend(lints::of_totals(packages, &placed, setup.manifest));
    for (package, rule, seating) in placed {
        plan.seat(package, rule, seating);
    }
    let planned = |(package, hook, mapping): (&Package, &NativeHook, &NativeMapping)| PlannedHook {
        package: package.header.name.clone(),
        id: hook.id.clone(),
        mapping: mapping.clone(),
    };
    plan.native_hooks = hooks.into_iter().map(planned).collect();
    plan
}

type Placed<'a> = (&'a Package, &'a Rule, Seating);

/// Rules of different packages that say and do the same are emitted once. A check or a plugin
/// can differ by the package it runs in, so a rule with one has no twin.
fn drop_twins(placed: &mut Vec<Placed>) {
    let mut by_text: HashMap<String, Vec<(&Package, Seating)>> = HashMap::new();
    placed.retain(|(package, rule, seating)| {
        let texts = rule.behaviour.body.0.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::Variable { .. } => None,
        });
        let alike = by_text.entry(texts.collect()).or_default();
        let has_twin = alike
            .iter()
            .any(|(other, same)| other.header.name != package.header.name && same == seating);
        alike.push((package, seating.clone()));
        !has_twin || rule.behaviour.when.runs_code()
    });
}

impl Plan {
    fn add_row(&mut self, package: &Package, id: &str, placement: &Placement, tokens: u32) {
        self.rows.push(Row {
            id: id.into(),
            package: package.header.name.clone(),
            status: placement.status,
            placement: placement.places.clone(),
            reason: placement.reason.clone(),
            tokens: if placement.places.is_empty() { 0 } else { tokens },
        });
    }

    fn report_refusal(
        &mut self,
        placement: &Placement,
        id: &str,
        span: &style_text::diagnostic::Span,
        setup: &Setup,
    ) {
        if let (Status::InstallError, Some(why)) = (placement.status, &placement.reason) {
            let message = format!("`{id}` cannot be installed for {}: {why}", setup.manifest.title);
            self.diagnostics
                .push(Diagnostic::error(Code::InstallError, message).at(span).about(id));
        }
    }

    fn seat(&mut self, package: &Package, rule: &Rule, seating: Seating) {
        let package = &package.header.name;
        let name = format!("{package}/{}", rule.id);
        match seating {
            Seating::Instructions(text) => {
                self.instructions.push(Standing { name, text: standing::inert(text) })
            }
            Seating::Replacement(text) => self.replacement.push(Standing { name, text }),
            Seating::Events(seats) => self.entries.extend(seats.into_iter().map(|seat| Entry {
                package: package.clone(),
                rule_id: rule.id.clone(),
                kind: seat.kind,
                capabilities: seat.capabilities,
                rule: seat.rule,
            })),
        }
    }
}

fn place_hook<'a>(
    hook: &'a NativeHook,
    manifest: &Manifest,
) -> (Placement, Option<&'a NativeMapping>) {
    let unmapped = format!("it has no mapping for {}", manifest.id);
    match hook.mappings.get(&manifest.id) {
        _ if !hook.enabled => (Placement::nowhere(Status::Skipped, "it is disabled"), None),
        None if hook.fallback == Fallback::Error => {
            (Placement::nowhere(Status::InstallError, unmapped), None)
        }
        None => (Placement::nowhere(Status::Skipped, unmapped), None),
        Some(mapping) => {
            let placement = Placement {
                status: Status::NativeHook,
                reason: None,
                places: vec![mapping.event.clone()],
                seating: Seating::Events(Vec::new()),
            };
            (placement, Some(mapping))
        }
    }
}

/// The status of all of a package's rules if its `requires` does not hold, and why.
fn unmet_requirement(
    package: &Package,
    setup: &Setup,
    needs_version: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(Status, String)> {
    let header = &package.header;
    let meets = |wanted: &semver::Comparator, version: &str| {
        let parsed = semver::Version::parse(version);
        parsed.is_ok_and(|v| {
            wanted.matches(&v) || wanted.matches(&semver::Version::new(v.major, v.minor, v.patch))
        })
    };
    let runtime = env!("CARGO_PKG_VERSION");
    if let Some((wanted, span)) =
        header.runtime.as_ref().filter(|(wanted, _)| !meets(wanted, runtime))
    {
        let why = format!("{} needs style {wanted}, and this is {runtime}", header.name);
        diagnostics.push(Diagnostic::error(Code::RuntimeVersion, &why).at(span));
        return Some((Status::InstallError, why));
    }
    let wanted = header.harness_versions.get(&setup.manifest.id)?;
    let found = match setup.version {
        Some(version) if meets(wanted, version) => return None,
        Some(version) => format!("this is {version}"),
        None if !needs_version => return None,
        None => "its version could not be detected".into(),
    };
    let why = format!("{} needs {} {wanted}, and {found}", header.name, setup.manifest.title);
    diagnostics.push(
        Diagnostic::warning(Code::HarnessVersion, format!("{why}, so that harness is skipped"))
            .at(&header.span),
    );
    Some((Status::Skipped, why))
}
