//! A scenario's `events.yaml`: test cases, each with what to expect of its replies.

use std::sync::Arc;

use style_engine::Decision;
use style_package::yaml::{Node, Value};
use style_package::{Report, TestCase, yaml};
use style_text::diagnostic::{Code, Diagnostic, SourceFile};

use crate::errors::failed;

const INVALID: Code = Code::InvalidScenario;

pub(in crate::conformance) struct ScenarioStep {
    pub case: TestCase,
    pub expected: ExpectedReplies,
}

#[derive(Default)]
pub(in crate::conformance) struct ExpectedReplies {
    pub decision: Option<Decision>,
    /// Texts that some reply to the case must carry.
    pub says: Vec<String>,
    /// Texts that no reply may carry.
    pub omits: Vec<String>,
}

pub(super) fn parse(file: &Arc<SourceFile>) -> Result<Vec<ScenarioStep>, Diagnostic> {
    let document = yaml::parse(file, file.text.len())?;
    let mut report = Report::default();
    let steps = read_steps(&document, &mut report);
    let diagnostics = report.into_diagnostics();
    match steps {
        Some(steps) if diagnostics.is_empty() => Ok(steps),
        _ => Err(first_error(diagnostics)),
    }
}

pub(super) fn first_error(diagnostics: Vec<Diagnostic>) -> Diagnostic {
    let first = diagnostics.into_iter().find(Diagnostic::is_error);
    first.unwrap_or_else(|| failed("the scenario is not valid"))
}

fn read_steps(document: &Node, report: &mut Report) -> Option<Vec<ScenarioStep>> {
    let keys = report.record(document, &["format", "events"])?;
    let format = report.required(INVALID, keys, "format", &document.span)?;
    if !matches!(format.value, Value::Number(1.0)) {
        report.error(INVALID, &format.span, "`format` must be the number 1");
        return None;
    }
    let events = report.required(INVALID, keys, "events", &document.span)?;
    Some(report.one_or_more(events, read_step))
}

fn read_step(report: &mut Report, node: &Node) -> Option<ScenarioStep> {
    let keys = report.map(node)?;
    let expected = match keys.get("expect") {
        Some(node) => read_expected(report, node),
        None => Some(ExpectedReplies::default()),
    };
    let value = Value::Map(keys.only(|key| key != "expect"));
    let case = TestCase::read(&Node { value, span: node.span.clone() }, report)?;
    Some(ScenarioStep { case, expected: expected? })
}

fn read_expected(report: &mut Report, node: &Node) -> Option<ExpectedReplies> {
    let keys = report.record(node, &["decision", "says", "omits"])?;
    let mut expected = ExpectedReplies::default();
    if let Some(node) = keys.get("says") {
        expected.says = report.names(node);
    }
    if let Some(node) = keys.get("omits") {
        expected.omits = report.names(node);
    }
    if let Some(node) = keys.get("decision") {
        expected.decision = report.word(node);
    }
    Some(expected)
}
