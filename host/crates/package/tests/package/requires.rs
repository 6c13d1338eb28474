//! `requires`: the versions of the runtime and of each harness.

use crate::support::{ONE_RULE, assert_cases, load, plan_for, summary};

const MET: &str = "native ";
const SKIPPED: &str = "skipped warning harness-version";

/// The rule's status and the diagnostics, on version 2.10.3 of the harness.
fn outcome(requires: &str) -> String {
    let package = load(&format!("requires: {{{requires}}}\n{ONE_RULE}"));
    let plan = plan_for("full", Some("2.10.3"), &package);
    format!("{} {}", plan.rows[0].status, summary(&plan.diagnostics))
}

#[test]
fn an_unmet_runtime_version_refuses_the_package() {
    const REFUSED: &str = "install-error runtime-version";
    let cases = [
        (env!("CARGO_PKG_VERSION"), MET),
        (">=0.3.0", MET),
        ("0.2.0", REFUSED),
        (">= 99.0.0", REFUSED),
    ];
    assert_cases(&cases, |wanted| outcome(&format!("runtime: '{wanted}'")));
}

#[test]
fn every_operator_is_held_against_the_harnesss_version() {
    let cases = [
        ("2.10.3", MET),
        ("2.10.2", SKIPPED),
        ("=2.10.3", MET),
        (">=2.9.0", MET),
        (">2.10.3", SKIPPED),
        ("<=2.10.3", MET),
        ("<2.10.3", SKIPPED),
        ("^2.1.0", MET),
        ("^1.0.0", SKIPPED),
        ("~2.10.0", MET),
        ("~2.9.0", SKIPPED),
    ];
    assert_cases(&cases, |wanted| {
        let requires = format!("harness: {{full: '{wanted}'}}");
        outcome(&requires)
    });
}
