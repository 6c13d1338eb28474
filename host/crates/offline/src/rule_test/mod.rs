//! Runs the tests beside a package's rules, on every harness, by the road of a live event.

mod files;
mod stage;
mod trial;
mod variants;

use anyhow::Result;
pub use stage::{CaseError, HookCall, SessionOptions, TestSession, index_of};
use style_package::plan::Plan;
use style_package::{Expectation, Input, Package, Rule, TestCase, plan};
use style_store::PackageDir;
use style_text::vocabulary;
use style_wasm::{LoadedCodec, Registry};
use trial::Trial;

vocabulary! {
    /// From the least to the most telling, so that the greatest stands for many.
    pub enum CaseStatus {
        Skipped = "skipped",
        Passed = "passed",
        Miss = "miss",
        FalseAlarm = "false-alarm",
        Error = "error",
    }
}

impl CaseStatus {
    pub fn is_failure(self) -> bool {
        self > Self::Passed
    }
}

/// What came of one case on one harness.
#[derive(PartialEq)]
pub struct CaseResult {
    pub status: CaseStatus,
    /// Where the rule stopped or spoke, and how.
    pub stage: Option<String>,
    pub step: Option<String>,
    pub why: Option<String>,
}

impl CaseResult {
    fn new(status: CaseStatus, why: impl Into<String>) -> Self {
        Self { status, stage: None, step: None, why: Some(why.into()) }
    }
}

pub struct PackageResults {
    pub expectation: Expectation,
    pub case: TestCase,
    /// How it was derived from the author's case.
    pub variant: Option<&'static str>,
    /// By harness.
    pub outcomes: Vec<(String, CaseResult)>,
}

impl PackageResults {
    /// A case passes if it passes wherever it can be played.
    pub fn status(&self) -> CaseStatus {
        self.outcomes.iter().map(|(_, outcome)| outcome.status).max().unwrap_or(CaseStatus::Skipped)
    }
}

pub struct TestOptions {
    pub variants: bool,
    pub run_checks: bool,
}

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
        let plans = harnesses
            .iter()
            .map(|known| (*known, plan::alone(package, &known.manifest, registry, None)));
        Self { package, dir, registry, plans: plans.collect(), options }
    }

    /// Each rule is tried alone, so that no other can answer in its place.
    pub fn prove(&self, rule: &Rule) -> Result<Vec<PackageResults>> {
        if rule.tests.is_empty() {
            return Ok(Vec::new());
        }
        let trials = self.plans.iter().map(|(known, plan)| Trial::new(self, rule, known, plan));
        let trials = trials.collect::<Result<Vec<_>>>()?;
        let mut all = Vec::new();
        for (expectation, case) in &rule.tests {
            let proved = self.try_case(&trials, *expectation, case.clone(), None);
            let has_variants = self.options.variants
                && *expectation == Expectation::Fires
                && proved.status() == CaseStatus::Passed;
            all.push(proved);
            for variant in variants::of(case).into_iter().filter(|_| has_variants) {
                let is_fair = variant.control.is_none_or(|control| {
                    !self.try_case(&trials, Expectation::Quiet, control, None).status().is_failure()
                });
                if is_fair {
                    let name = Some(variant.name);
                    all.push(self.try_case(&trials, variant.expectation, variant.case, name));
                }
            }
        }
        Ok(all)
    }

    fn try_case(
        &self,
        trials: &[Trial],
        expectation: Expectation,
        case: TestCase,
        variant: Option<&'static str>,
    ) -> PackageResults {
        let mut outcomes = Vec::new();
        let mut trials = Vec::from_iter(trials);
        if let Input::Payload { harness, .. } = &case.input {
            let id = self.registry.get(harness).ok().map(|known| known.manifest.id.as_str());
            trials.retain(|trial| Some(trial.harness()) == id);
            if trials.is_empty() {
                let why = id.map_or("there is no codec for it", |_| "--harness leaves it out");
                outcomes.push((harness.clone(), CaseResult::new(CaseStatus::Skipped, why)));
            }
        }
        let is_placed_somewhere = trials.iter().any(|trial| trial.is_placed());
        outcomes.extend(trials.iter().map(|trial| {
            (trial.harness().into(), trial.run(expectation, &case, is_placed_somewhere))
        }));
        PackageResults { expectation, case, variant, outcomes }
    }
}
