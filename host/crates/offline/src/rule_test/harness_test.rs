//! One rule on one harness.

use style_engine::Kind;
use style_package::{Expectation, Rule, TestCase};
use style_store::Index;
use style_text::{error_chain, list};
use style_wasm::{Library, LoadedCodec};

use super::error::CaseError;
use super::placement::TestPlacement;
use super::result::{CaseResult, CaseStatus, has_failed, last_stage};
use super::session::{HookCall, SessionOptions, TestSession};

pub(super) struct HarnessTest<'a> {
    pub harness: &'a LoadedCodec,
    pub library: &'a Library,
    pub rule: &'a Rule,
    pub options: SessionOptions,
    pub placement: TestPlacement,
}

impl HarnessTest<'_> {
    /// A harness that has no place for the rule is no fault of a case, as long as another has one.
    pub(super) fn run(
        &self,
        expected: Expectation,
        case: &TestCase,
        is_placed_somewhere: bool,
    ) -> CaseResult {
        match &self.placement {
            TestPlacement::Standing => {
                let status = CaseStatus::of(expected, true);
                CaseResult::at_placement(status, "it is a standing instruction")
            }
            TestPlacement::Nowhere { why, is_intended } => {
                let misses = expected == Expectation::Fires && !is_intended && !is_placed_somewhere;
                let status = if misses { CaseStatus::Miss } else { CaseStatus::Skipped };
                CaseResult::at_placement(status, why)
            }
            TestPlacement::Events { index, kinds } => {
                let live = self.play(index, kinds, expected, case, self.options);
                if live.status != CaseStatus::Miss || self.options.explains {
                    return live;
                }
                // A live event is prefiltered, and keeps no reasons. Those take a second run.
                let explaining = SessionOptions { explains: true, ..self.options };
                let explained = self.play(index, kinds, expected, case, explaining);
                if explained.status == CaseStatus::Miss { explained } else { live }
            }
        }
    }

    fn play(
        &self,
        index: &Index,
        kinds: &[Kind],
        expected: Expectation,
        case: &TestCase,
        options: SessionOptions,
    ) -> CaseResult {
        let mut session = TestSession::new(self.harness, self.library, index, options);
        let calls = match session.play(case, kinds) {
            Ok(calls) => calls,
            Err(error @ CaseError::Unplayable { .. }) => {
                return CaseResult::new(CaseStatus::Skipped, &error_chain(&error));
            }
            Err(error) => return CaseResult::new(CaseStatus::Error, &error_chain(&error)),
        };
        let traces = calls.iter().flat_map(|call| &call.answer.traces);
        let furthest =
            traces.max_by_key(|trace| (has_failed(trace), trace.fired(), last_stage(trace)));
        match furthest {
            Some(trace) if has_failed(trace) => {
                let log = calls.iter().flat_map(|call| &call.answer.plugin_log);
                CaseResult::at_last_stage(CaseStatus::Error, trace).with_log(&Vec::from_iter(log))
            }
            Some(trace) if trace.fired() => {
                CaseResult::at_last_stage(CaseStatus::of(expected, true), trace)
            }
            _ if session.has_skipped_a_check() => CaseResult::new(
                CaseStatus::Skipped,
                "it needs a check; add `given: {check_exit: N}`, or pass --run-checks",
            ),
            Some(trace) => CaseResult::at_last_stage(CaseStatus::of(expected, false), trace),
            None if expected == Expectation::Quiet => CaseResult::PASSED,
            None => self.miss_on_other_events(kinds, &calls),
        }
    }

    fn miss_on_other_events(&self, kinds: &[Kind], calls: &[HookCall]) -> CaseResult {
        let played = list(calls.iter().map(|call| call.answer.event.kind));
        let why = format!("`{}` sits on {}, and this is {played}", self.rule.id, list(kinds));
        CaseResult::at_placement(CaseStatus::Miss, &why)
    }
}
