//! The cases of one rule, and their variants, on every harness.

use style_package::plan::{self, Plan};
use style_package::{Expectation, Input, Package, Rule, TestCase};
use style_store::{PackageDir, ScopeData};
use style_wasm::{LoadedCodec, Registry};

use super::error::IndexBuildError;
use super::harness_test::HarnessTest;
use super::placement::TestPlacement;
use super::result::{CaseReport, CaseResult, CaseStatus};
use super::session::SessionOptions;
use super::variants;

pub struct TestOptions {
    /// Whether a shell command that fires is also tried wrapped, and merely mentioned.
    pub variants: bool,
    pub run_checks: bool,
}

/// Tests the rules of one package.
pub struct TestRunner<'a> {
    package: &'a Package,
    dir: PackageDir,
    registry: &'a Registry,
    plans: Vec<(&'a LoadedCodec, Plan)>,
    options: TestOptions,
}

impl<'a> TestRunner<'a> {
    pub fn new(
        package: &'a Package,
        dir: PackageDir,
        harnesses: &[&'a LoadedCodec],
        registry: &'a Registry,
        options: TestOptions,
    ) -> Self {
        let mut plans = Vec::new();
        for &harness in harnesses {
            plans.push((harness, plan::alone(package, &harness.manifest, registry, None)));
        }
        Self { package, dir, registry, plans, options }
    }

    /// Each rule is tried alone, so that no other can answer in its place.
    pub fn test_rule(&self, rule: &Rule) -> Result<Vec<CaseReport>, IndexBuildError> {
        if rule.tests.is_empty() {
            return Ok(Vec::new());
        }
        tracing::debug!(rule = rule.id, cases = rule.tests.len(), "testing a rule");
        let tests = self.place_on_each_harness(rule)?;
        let mut reports = Vec::new();
        for (expectation, case) in &rule.tests {
            let report = self.run_case(&tests, *expectation, case.clone());
            let has_fired =
                *expectation == Expectation::Fires && report.status() == CaseStatus::Passed;
            reports.push(report);
            // A wrapped command is rightly not approved, and not always rewritten or redacted alike.
            if self.options.variants && has_fired && !rule.behaviour.action.properties().amends {
                reports.extend(self.run_variants(&tests, case));
            }
        }
        Ok(reports)
    }

    fn place_on_each_harness<'r>(
        &'r self,
        rule: &'r Rule,
    ) -> Result<Vec<HarnessTest<'r>>, IndexBuildError> {
        let mut tests = Vec::new();
        for (harness, plan) in &self.plans {
            let sources = [(self.package.header.name.clone(), self.dir.clone())].into();
            let scope_data = ScopeData { sources, ..ScopeData::default() };
            tests.push(HarnessTest {
                harness,
                library: &self.registry.library,
                rule,
                options: SessionOptions::for_rule(rule, self.options.run_checks),
                placement: TestPlacement::of(rule, plan, scope_data, harness, self.registry)?,
            });
        }
        Ok(tests)
    }

    fn run_variants(&self, tests: &[HarnessTest], case: &TestCase) -> Vec<CaseReport> {
        let mut reports = Vec::new();
        for variant in variants::of(case) {
            if let Some(control) = variant.control
                && self.run_case(tests, Expectation::Quiet, control).status().is_failure()
            {
                continue;
            }
            let report = self.run_case(tests, variant.expectation, variant.case);
            reports.push(CaseReport { variant: Some(variant.name), ..report });
        }
        reports
    }

    fn run_case(
        &self,
        tests: &[HarnessTest],
        expectation: Expectation,
        case: TestCase,
    ) -> CaseReport {
        let mut outcomes = Vec::new();
        let mut tests = Vec::from_iter(tests);
        // A raw payload means something to one harness only.
        if let Input::Payload { harness: name, .. } = &case.input {
            let why_not_run = match self.registry.get(name) {
                Ok(harness) => {
                    tests.retain(|test| test.harness.manifest.id == harness.manifest.id);
                    "--harness leaves it out"
                }
                Err(_) => {
                    tests.clear();
                    "there is no codec for it"
                }
            };
            if tests.is_empty() {
                outcomes.push((name.clone(), CaseResult::new(CaseStatus::Skipped, why_not_run)));
            }
        }
        let is_placed_somewhere = tests.iter().any(|test| test.placement.is_somewhere());
        for test in tests {
            let result = test.run(expectation, &case, is_placed_somewhere);
            outcomes.push((test.harness.manifest.id.clone(), result));
        }
        CaseReport { expectation, case, variant: None, outcomes }
    }
}
