//! The levels, and what came of each check.

use std::error::Error;

use style_text::{Vocabulary, error_chain, vocabulary};

/// A series of checks ends after so many failures, as each may have taken the whole time limit.
const MAX_FAILURES: usize = 3;

vocabulary! {
    pub enum Level {
        Loads = "L0",
        Callable = "L1",
        Golden = "L2",
        Replays = "L3",
        Survives = "L4",
    }
}

impl Level {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Loads => "loads and describes itself",
            Self::Callable => "every event is callable",
            Self::Golden => "replies match golden bytes",
            Self::Replays => "scenarios and traces replay",
            Self::Survives => "survives bad input",
        }
    }
}

vocabulary! {
    /// From the least to the most telling, so that the greatest stands for many.
    pub enum CheckStatus {
        Skipped = "skipped",
        Passed = "passed",
        Failed = "failed",
    }
}

/// Why a plugin fails a check, in the words of the report. `?` makes one of any error.
#[derive(Debug)]
pub(super) struct Fault(pub String);

pub(super) type CheckResult<T = ()> = Result<T, Fault>;

impl Fault {
    /// Puts the place of the fault in front of it.
    pub(super) fn at(self, place: &str) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

impl<E: Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(error_chain(&error))
    }
}

pub(super) fn fail<T>(why: impl Into<String>) -> CheckResult<T> {
    Err(Fault(why.into()))
}

#[derive(serde::Serialize)]
pub(crate) struct KitCheck {
    pub level: Level,
    pub name: String,
    pub status: CheckStatus,
    pub why: Option<String>,
}

#[derive(Default)]
pub(crate) struct KitReport {
    checks: Vec<KitCheck>,
}

impl KitReport {
    pub(crate) fn checks_at(&self, level: Level) -> impl Iterator<Item = &KitCheck> {
        self.checks.iter().filter(move |check| check.level == level)
    }

    /// A level at which nothing could be checked has not been passed.
    pub(crate) fn status(&self, level: Level) -> CheckStatus {
        self.checks_at(level).map(|check| check.status).max().unwrap_or(CheckStatus::Skipped)
    }

    pub(crate) fn first_failure(&self) -> Option<Level> {
        Level::ALL.iter().copied().find(|level| self.status(*level) == CheckStatus::Failed)
    }

    /// Gives the value of a check that has passed.
    pub(super) fn record<T>(
        &mut self,
        level: Level,
        name: &str,
        result: CheckResult<T>,
    ) -> Option<T> {
        match result {
            Ok(value) => {
                self.add(level, name, CheckStatus::Passed, None);
                Some(value)
            }
            Err(fault) => {
                self.fail(level, name, fault);
                None
            }
        }
    }

    pub(super) fn fail(&mut self, level: Level, name: &str, Fault(why): Fault) {
        self.add(level, name, CheckStatus::Failed, Some(why));
    }

    pub(super) fn skip(&mut self, level: Level, name: &str, why: &str) {
        self.add(level, name, CheckStatus::Skipped, Some(why.into()));
    }

    fn add(&mut self, level: Level, name: &str, status: CheckStatus, why: Option<String>) {
        tracing::debug!(%level, check = name, %status, "made a conformance check");
        self.checks.push(KitCheck { level, name: name.into(), status, why });
    }

    pub(super) fn series(&mut self, level: Level) -> CheckSeries<'_> {
        CheckSeries { report: self, level, failures: 0 }
    }
}

/// Checks of one level that are run until a few have failed.
pub(super) struct CheckSeries<'a> {
    report: &'a mut KitReport,
    level: Level,
    failures: usize,
}

impl CheckSeries<'_> {
    pub(super) fn is_over(&self) -> bool {
        self.failures >= MAX_FAILURES
    }

    pub(super) fn run(&mut self, name: &str, check: impl FnOnce() -> CheckResult) {
        if !self.is_over() && self.report.record(self.level, name, check()).is_none() {
            self.failures += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_ends_after_three_failures() {
        let mut report = KitReport::default();
        let mut series = report.series(Level::Survives);
        for passes in [false, true, false, false] {
            series.run("early", || if passes { Ok(()) } else { fail("no") });
        }
        series.run("late", || panic!("the series is over"));
        assert_eq!(report.checks_at(Level::Survives).count(), 4);
        assert_eq!(report.first_failure(), Some(Level::Survives));
    }

    #[test]
    fn a_level_passes_only_if_a_check_did() {
        let mut report = KitReport::default();
        assert_eq!(report.status(Level::Golden), CheckStatus::Skipped);
        report.skip(Level::Golden, "first", "it cannot be played");
        report.record(Level::Golden, "second", Ok(()));
        assert_eq!(report.status(Level::Golden), CheckStatus::Passed);
    }
}
