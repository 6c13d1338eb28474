//! What is valid but unwise: text that costs too much, and rules that cannot fire as meant.

mod cost;
mod impossible;
mod suspect;
mod totals;

pub use cost::lint_rules;
use style_engine::harness::{Catalog, Manifest};
use style_text::diagnostic::{Code, Diagnostic};
use suspect::Suspicion;
pub(super) use totals::lint_totals;

use super::place::place_rule;
use super::{Setup, Status};
use crate::{Package, Rule};

/// Warnings of rules that can never fire on any harness, or not as their author meant.
pub fn never_firing(package: &Package, catalog: &dyn Catalog) -> Vec<Diagnostic> {
    let manifests: Vec<_> = catalog.ids().into_iter().filter_map(|id| catalog.find(id)).collect();
    let mut lints = Vec::new();
    for rule in package.enabled_rules() {
        let id = &rule.id;
        let obstacle = impossible::why_never(&rule.behaviour)
            .or_else(|| why_unplaceable(rule, package, &manifests, catalog));
        if let Some(why) = obstacle {
            let message = format!("`{id}` can never fire: {why}");
            lints.push(about(rule, Diagnostic::warning(Code::NeverFires, message)));
        }
        for Suspicion { problem, help } in suspect::patterns(&rule.behaviour, &manifests) {
            let message = format!("in `{id}`, {problem}");
            lints.push(about(rule, Diagnostic::warning(Code::SuspectPattern, message).help(help)));
        }
    }
    lints
}

/// Each harness's reason, if none has a working place for the rule.
fn why_unplaceable(
    rule: &Rule,
    package: &Package,
    manifests: &[&Manifest],
    catalog: &dyn Catalog,
) -> Option<String> {
    let mut reasons = Vec::new();
    for manifest in manifests {
        let placement = place_rule(rule, package, &Setup::permitting(package, manifest, catalog));
        if matches!(placement.status, Status::Native | Status::Partial | Status::Degraded) {
            return None;
        }
        reasons.extend(placement.reason);
    }
    reasons.dedup();
    if reasons.is_empty() { None } else { Some(reasons.join("; ")) }
}

fn about(rule: &Rule, lint: Diagnostic) -> Diagnostic {
    lint.at(&rule.span).about(&rule.id)
}
