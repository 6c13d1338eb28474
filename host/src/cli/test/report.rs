//! The results of `style test`, as text and as JSON.

use std::collections::BTreeSet;
use std::fmt;

use anstyle::Style;
use serde_json::{Value, json};
use style_offline::rule_test::{CaseReport, CaseResult, CaseStatus};
use style_package::Rule;
use style_text::list;

use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

pub(super) struct RuleResults<'a> {
    pub rule: &'a Rule,
    pub cases: Vec<CaseReport>,
}

impl RuleResults<'_> {
    pub(super) fn counts(&self) -> CaseCounts {
        CaseCounts::of(self.cases.iter())
    }
}

#[derive(Default)]
pub(super) struct CaseCounts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl CaseCounts {
    pub(super) fn of<'a>(cases: impl Iterator<Item = &'a CaseReport>) -> Self {
        let mut counts = Self::default();
        for case in cases {
            match case.status() {
                CaseStatus::Passed => counts.passed += 1,
                CaseStatus::Skipped => counts.skipped += 1,
                CaseStatus::Miss | CaseStatus::FalseAlarm | CaseStatus::Error => counts.failed += 1,
            }
        }
        counts
    }

    /// One word for a rule with these counts, and its colour.
    fn status(&self) -> (Style, &'static str) {
        match self {
            Self { failed: 1.., .. } => (BAD, "failed"),
            Self { passed: 0, skipped: 0, .. } => (CAUTION, "untested"),
            Self { passed: 0, .. } => (CAUTION, "skipped"),
            Self { skipped: 0, .. } => (GOOD, "passed"),
            _ => (CAUTION, "partial"),
        }
    }
}

/// Such as `5 passed, 1 skipped`.
impl fmt::Display for CaseCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.passed, "passed"), (self.failed, "failed"), (self.skipped, "skipped")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        f.write_str(&list(counts.map(|(count, word)| format!("{count} {word}"))))
    }
}

pub(super) fn table(results: &[RuleResults]) -> String {
    let mut table = Table::new(&["rule", "cases"]);
    for result in results.iter().filter(|result| !result.cases.is_empty()) {
        let counts = result.counts();
        let (colour, _) = counts.status();
        let cells = vec![(PLAIN, result.rule.id.clone()), (colour, counts.to_string())];
        table.row(cells, skipped_harnesses(&result.cases));
    }
    table.render()
}

/// A note for each harness on which a case that passed elsewhere could not be played.
fn skipped_harnesses(cases: &[CaseReport]) -> Vec<String> {
    let mut notes = BTreeSet::new();
    for case in cases.iter().filter(|case| case.status() == CaseStatus::Passed) {
        for (harness, result) in &case.outcomes {
            if result.status == CaseStatus::Skipped {
                let why = result.why.as_deref().unwrap_or_default();
                notes.insert(format!("skipped on {harness}: {why}"));
            }
        }
    }
    notes.into_iter().collect()
}

/// A paragraph for each.
pub(super) fn cases_that_did_not_pass(results: &[RuleResults]) -> Vec<String> {
    let mut paragraphs = Vec::new();
    for RuleResults { rule, cases } in results {
        for case in cases.iter().filter(|case| case.status() != CaseStatus::Passed) {
            paragraphs.push(describe_case(rule, case));
        }
    }
    paragraphs
}

fn describe_case(rule: &Rule, tested: &CaseReport) -> String {
    let (status, span) = (tested.status(), &tested.case.span);
    let colour = if status.is_failure() { BAD } else { CAUTION };
    let variant = tested.variant.map(|name| format!(" ({name} variant)")).unwrap_or_default();
    let mut lines = vec![
        format!(
            "{} in {} {}",
            paint(colour.bold(), status.to_string().replace('-', " ")),
            paint(BOLD, &rule.id),
            paint(DIM, format!("at {}:{}:{}", span.file.path, span.line, span.column)),
        ),
        paint(PLAIN, format!("  {}{variant}: {}", tested.expectation, tested.case.input)),
    ];
    for (harnesses, CaseResult { stage, step, why, .. }) in harnesses_by_result(tested) {
        let stage: Vec<&str> = stage.iter().chain(step).map(String::as_str).collect();
        let mut parts = vec![list(harnesses), stage.join("="), why.clone().unwrap_or_default()];
        parts.retain(|part| !part.is_empty());
        lines.push(paint(PLAIN, format!("  {}", parts.join(": "))));
    }
    lines.join("\n")
}

/// Each result that is no pass, with all the harnesses that gave it.
fn harnesses_by_result(tested: &CaseReport) -> Vec<(Vec<&str>, &CaseResult)> {
    let mut groups: Vec<(Vec<&str>, &CaseResult)> = Vec::new();
    for (harness, result) in &tested.outcomes {
        if result.status == CaseStatus::Passed {
            continue;
        }
        match groups.iter_mut().find(|(_, shared)| *shared == result) {
            Some((harnesses, _)) => harnesses.push(harness),
            None => groups.push((vec![harness], result)),
        }
    }
    groups
}

pub(super) fn rule_to_json(result: &RuleResults) -> Value {
    let (_, status) = result.counts().status();
    let cases: Value = result.cases.iter().map(case_to_json).collect();
    json!({"id": result.rule.id, "status": status, "cases": cases})
}

fn case_to_json(tested: &CaseReport) -> Value {
    let mut harnesses = Vec::new();
    for (id, CaseResult { status, stage, step, why }) in &tested.outcomes {
        harnesses
            .push(json!({"id": id, "status": status, "stage": stage, "step": step, "why": why}));
    }
    json!({
        "expect": tested.expectation,
        "case": tested.case.input.to_string(),
        "variant": tested.variant,
        "path": tested.case.span.file.path,
        "line": tested.case.span.line,
        "status": tested.status(),
        "harnesses": harnesses,
    })
}
