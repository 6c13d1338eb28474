//! One rule on one harness.

use anyhow::Result;
use style_engine::{Condition, Entry, Kind, StageResult, Target, Trace};
use style_package::plan::Plan;
use style_package::{Expectation, Rule, TestCase, plan};
use style_store::{Index, ScopeData};
use style_text::{Vocabulary, list};
use style_wasm::{Library, LoadedCodec};

use super::{CaseError, CaseResult, CaseStatus, SessionOptions, TestRunner, TestSession, index_of};

const PLACEMENT: &str = "placement";

pub(super) struct Trial<'a> {
    known: &'a LoadedCodec,
    library: &'a Library,
    rule: &'a Rule,
    manner: SessionOptions,
    seat: TestPlacement,
}

enum TestPlacement {
    Events(Box<Index>, Vec<Kind>),
    /// The model always has its text.
    Standing,
    /// With the reason, and whether its author has chosen that.
    Nowhere {
        why: String,
        is_intended: bool,
    },
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        runner: &TestRunner<'a>,
        rule: &'a Rule,
        known: &'a LoadedCodec,
        plan: &Plan,
    ) -> Result<Self> {
        let when = &rule.behaviour.when;
        let run_checks = runner.options.run_checks && when.has_check();
        let is_predicate = |leaf| matches!(leaf, &Condition::Predicate(_));
        let manner = SessionOptions {
            run_checks,
            has_real_project: run_checks || when.leaves().into_iter().any(is_predicate),
            // A check must not be run a second time only to say why the case failed.
            explains: run_checks,
        };
        Ok(Self {
            known,
            library: &runner.registry.library,
            rule,
            manner,
            seat: seat(runner, rule, known, plan)?,
        })
    }

    pub(super) fn harness(&self) -> &str {
        &self.known.manifest.id
    }

    pub(super) fn is_placed(&self) -> bool {
        !matches!(self.seat, TestPlacement::Nowhere { .. })
    }

    /// A harness that has no place for the rule is no fault of a case, as long as another has one.
    pub(super) fn run(
        &self,
        expected: Expectation,
        case: &TestCase,
        is_placed_somewhere: bool,
    ) -> CaseResult {
        match &self.seat {
            TestPlacement::Standing => {
                at_placement(judge(expected, true), "it is a standing instruction")
            }
            TestPlacement::Nowhere { why, is_intended } => {
                let misses = expected == Expectation::Fires && !is_intended && !is_placed_somewhere;
                at_placement(if misses { CaseStatus::Miss } else { CaseStatus::Skipped }, why)
            }
            TestPlacement::Events(index, kinds) => {
                let play = |manner| self.play(index, kinds, expected, case, manner);
                // A live event is screened, and keeps no reasons. Those take a second look.
                let live = play(self.manner);
                if live.status != CaseStatus::Miss || self.manner.explains {
                    return live;
                }
                let explained = play(SessionOptions { explains: true, ..self.manner });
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
        manner: SessionOptions,
    ) -> CaseResult {
        let mut stage = TestSession::new(self.known, self.library, index, manner);
        let exchanges = match stage.play(case, kinds) {
            Ok(exchanges) => exchanges,
            Err(CaseError::Unplayable(why)) => return CaseResult::new(CaseStatus::Skipped, why),
            Err(CaseError::Failed(why)) => return CaseResult::new(CaseStatus::Error, why),
        };
        let traces = exchanges.iter().flat_map(|exchange| &exchange.answer.traces);
        let has_failed =
            |trace: &Trace| trace.step(style_engine::Stage::When) == StageResult::Error;
        let furthest =
            traces.max_by_key(|trace| (has_failed(trace), trace.fired(), last_stage(trace)));
        match furthest {
            Some(trace) if has_failed(trace) => at_stage(CaseStatus::Error, trace),
            Some(trace) if trace.fired() => at_stage(judge(expected, true), trace),
            _ if stage.has_skipped_a_check() => CaseResult::new(
                CaseStatus::Skipped,
                "it needs a check; add `given: {check_exit: N}`, or pass --run-checks",
            ),
            Some(trace) => at_stage(judge(expected, false), trace),
            None if expected == Expectation::Quiet => {
                CaseResult { status: CaseStatus::Passed, stage: None, step: None, why: None }
            }
            None => {
                let seen = list(exchanges.iter().map(|exchange| exchange.answer.event.kind));
                let (id, kinds) = (&self.rule.id, list(kinds));
                at_placement(
                    CaseStatus::Miss,
                    &format!("`{id}` sits on {kinds}, and this is {seen}"),
                )
            }
        }
    }
}

fn seat(
    runner: &TestRunner,
    rule: &Rule,
    known: &LoadedCodec,
    plan: &Plan,
) -> Result<TestPlacement> {
    let is_own = |entry: &&Entry| entry.rule_id == rule.id;
    let entries = Vec::from_iter(plan.entries.iter().filter(is_own).cloned());
    let row = plan.rows.iter().find(|row| row.id == rule.id);
    let why = row.and_then(|row| row.reason.clone()).unwrap_or_default();
    let status = row.map_or(plan::Status::Skipped, |row| row.status);
    // It has become a standing instruction, and no longer tells one call from another.
    let has_lost_its_target = status == plan::Status::Degraded
        && entries.iter().all(|entry| entry.rule.target == Target::System)
        && rule.behaviour.target != Target::System;
    Ok(match status {
        _ if has_lost_its_target => TestPlacement::Nowhere { why, is_intended: true },
        plan::Status::Skipped | plan::Status::NeverTrigger | plan::Status::InstallError => {
            let excludes =
                rule.harnesses.as_ref().is_some_and(|ids| !ids.contains(&known.manifest.id));
            TestPlacement::Nowhere { why, is_intended: excludes || !rule.enabled }
        }
        _ if entries.is_empty() => TestPlacement::Standing,
        _ => {
            let kinds = entries.iter().map(|entry| entry.kind).collect();
            let alone = Plan { entries, plugins: plan.plugins.clone(), ..Plan::default() };
            let sources = [(runner.package.header.name.clone(), runner.dir.clone())].into();
            let scope_data = ScopeData { sources, ..ScopeData::default() };
            TestPlacement::Events(
                index_of(&alone, scope_data, known, runner.registry)?.into(),
                kinds,
            )
        }
    })
}

fn judge(expected: Expectation, has_fired: bool) -> CaseStatus {
    match (expected, has_fired) {
        (Expectation::Fires, false) => CaseStatus::Miss,
        (Expectation::Quiet, true) => CaseStatus::FalseAlarm,
        _ => CaseStatus::Passed,
    }
}

fn last_stage(trace: &Trace) -> style_engine::Stage {
    if trace.step(style_engine::Stage::When) == StageResult::Error {
        return style_engine::Stage::When;
    }
    let reached = style_engine::Stage::ALL
        .iter()
        .rfind(|stage| trace.step(**stage) != StageResult::NotEvaluated);
    reached.copied().unwrap_or(style_engine::Stage::Selector)
}

fn at_stage(status: CaseStatus, trace: &Trace) -> CaseResult {
    let stage = last_stage(trace);
    let held =
        || format!("every condition held, at {}", trace.id.rsplit('@').next().unwrap_or_default());
    CaseResult {
        status,
        stage: Some(stage.to_string()),
        step: Some(trace.step(stage).to_string()),
        why: trace.why.clone().or_else(|| (status == CaseStatus::FalseAlarm).then(held)),
    }
}

fn at_placement(status: CaseStatus, why: &str) -> CaseResult {
    CaseResult { stage: Some(PLACEMENT.into()), ..CaseResult::new(status, why) }
}
