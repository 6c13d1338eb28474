//! What came of a test case.

use style_engine::{Stage, StageResult, Trace};
use style_package::{Expectation, TestCase};
use style_text::{Vocabulary, vocabulary};

const MAX_LOG_LINES: usize = 4;
const MAX_LOG_CHARS: usize = 300;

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

    pub(super) fn of(expected: Expectation, has_fired: bool) -> Self {
        match (expected, has_fired) {
            (Expectation::Fires, false) => Self::Miss,
            (Expectation::Quiet, true) => Self::FalseAlarm,
            _ => Self::Passed,
        }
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
    pub(super) const PASSED: Self =
        Self { status: CaseStatus::Passed, stage: None, step: None, why: None };

    pub(super) fn new(status: CaseStatus, why: &str) -> Self {
        Self { status, stage: None, step: None, why: Some(why.into()) }
    }

    /// For a rule that no event of the case has reached.
    pub(super) fn at_placement(status: CaseStatus, why: &str) -> Self {
        Self { stage: Some("placement".into()), ..Self::new(status, why) }
    }

    /// The end of what a plugin has logged, which is where a panic is told.
    pub(super) fn with_log(mut self, lines: &[&String]) -> Self {
        let last = lines[lines.len().saturating_sub(MAX_LOG_LINES)..].iter();
        let log = Vec::from_iter(last.map(|line| style_text::head(line.trim(), MAX_LOG_CHARS)));
        if let Some(why) = self.why.as_mut().filter(|_| !log.is_empty()) {
            *why += &format!("; its log ends: {}", log.join(" | "));
        }
        self
    }

    pub(super) fn at_last_stage(status: CaseStatus, trace: &Trace) -> Self {
        let mut why = trace.why.clone();
        if why.is_none() && status == CaseStatus::FalseAlarm {
            let event = trace.id.rsplit('@').next().unwrap_or_default();
            why = Some(format!("every condition held, at {event}"));
        }
        let stage = last_stage(trace);
        let step = trace.step(stage);
        Self { status, stage: Some(stage.to_string()), step: Some(step.to_string()), why }
    }
}

/// What came of one case on all harnesses.
pub struct CaseReport {
    pub expectation: Expectation,
    pub case: TestCase,
    /// How it was derived from the author's case.
    pub variant: Option<&'static str>,
    /// By harness.
    pub outcomes: Vec<(String, CaseResult)>,
}

impl CaseReport {
    /// A case passes if it passes wherever it can be played.
    pub fn status(&self) -> CaseStatus {
        self.outcomes.iter().map(|(_, outcome)| outcome.status).max().unwrap_or(CaseStatus::Skipped)
    }
}

pub(super) fn has_failed(trace: &Trace) -> bool {
    trace.step(Stage::When) == StageResult::Error
}

/// The stage at which the rule failed, stopped or spoke.
pub(super) fn last_stage(trace: &Trace) -> Stage {
    if has_failed(trace) {
        return Stage::When;
    }
    let reached = Stage::ALL.iter().rfind(|stage| trace.step(**stage) != StageResult::NotEvaluated);
    reached.copied().unwrap_or(Stage::Selector)
}
