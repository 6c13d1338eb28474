//! L2 and L3: scenarios and traces are played, and the replies compared.

use std::collections::BTreeMap;

use style_engine::harness::Reply;
use style_engine::plugin::Binary;
use style_engine::{Decision, Kind};
use style_offline::rule_test;
use style_offline::rule_test::{CaseError, HookCall, SessionOptions, TestSession};
use style_package::plan::{Plan, Status};
use style_package::{Handler, Input, plan};
use style_store::trace::Exchange;
use style_store::{Index, ScopeData, trace};
use style_text::diagnostic::Diagnostic;
use style_text::excerpt;
use style_wasm::{LoadedCodec, Permissions, Registry};

use super::golden;
use super::golden::GoldenReply;
use super::report::{CheckResult, Fault, KitReport, Level, fail};
use super::scenario::{ExpectedReplies, Scenario, ScenarioStep};
use crate::errors::failed_because;

pub(super) struct Player<'a> {
    pub registry: &'a Registry,
    pub harnesses: &'a [&'a LoadedCodec],
    /// The predicate or hook under test.
    pub plugin: Option<&'a Binary>,
    /// Whether the replies are written as the golden ones.
    pub bless: bool,
}

impl Player<'_> {
    pub(super) fn play(
        &self,
        scenario: &Scenario,
        report: &mut KitReport,
    ) -> Result<(), Diagnostic> {
        let registry = self.registry;
        let package = scenario.package(self.plugin, registry)?;
        let steps = scenario.steps()?;
        for harness in self.harnesses {
            let name = match self.plugin {
                Some(_) => format!("{} on {}", scenario.name, harness.manifest.id),
                None => scenario.name.clone(),
            };
            let plan = plan::alone(&package, &harness.manifest, registry, None);
            let index = match rule_test::index_of(&plan, ScopeData::default(), harness, registry) {
                Ok(index) => index,
                Err(error) => {
                    report.fail(Level::Replays, &name, error.into());
                    continue;
                }
            };
            if let Some(reason) = why_unsupported(&plan) {
                report.skip(Level::Replays, &name, reason);
                continue;
            }
            let run = ScenarioRun { registry, harness, plan, index, name };
            if let Some(played) = run.play_steps(&steps, report) {
                run.bless_or_compare(scenario, &played, self.bless, report)?;
            }
            for (path, bytes) in scenario.traces() {
                run.play_trace(path, bytes, report)?;
            }
        }
        Ok(())
    }
}

/// The reason of the first rule that the harness does not support in full.
fn why_unsupported(plan: &Plan) -> Option<&str> {
    let mut rows = plan.rows.iter();
    let row = rows.find(|row| !matches!(row.status, Status::Native | Status::NativeHook))?;
    Some(row.reason.as_deref().unwrap_or_default())
}

/// A scenario's package on one harness.
struct ScenarioRun<'a> {
    registry: &'a Registry,
    harness: &'a LoadedCodec,
    plan: Plan,
    index: Index,
    /// The name of its checks.
    name: String,
}

/// What came of playing every step.
struct PlayedSteps {
    replies: Vec<GoldenReply>,
    is_as_expected: bool,
}

/// What each hook plugin has kept, by its id.
type PluginStates = BTreeMap<String, BTreeMap<String, String>>;

impl ScenarioRun<'_> {
    fn new_session(&self) -> TestSession<'_> {
        let has_real_project = !self.plan.plugins.is_empty();
        let options = SessionOptions { has_real_project, ..SessionOptions::default() };
        TestSession::new(self.harness, &self.registry.library, &self.index, options)
    }

    /// L3. `None` if no step is for this harness, or if a step could not be played.
    fn play_steps(&self, steps: &[ScenarioStep], report: &mut KitReport) -> Option<PlayedSteps> {
        let steps: Vec<_> = steps.iter().filter(|step| self.is_for_this_harness(step)).collect();
        if steps.is_empty() {
            return None;
        }
        let mut session = self.new_session();
        let mut states = PluginStates::new();
        let mut all_replies = Vec::new();
        let mut first_fault = None;
        for step in steps {
            let played = match session.play(&step.case, &[Kind::ToolPost]) {
                Err(error @ CaseError::Unplayable { .. }) if first_fault.is_none() => {
                    report.skip(Level::Replays, &self.name, &error.to_string());
                    return None;
                }
                Err(error) => Err(error.into()),
                Ok(calls) => self.with_replies(calls, &session, &mut states),
            };
            let (calls, replies) = match played {
                Ok(played) => played,
                Err(fault) => {
                    let fault = first_fault.unwrap_or(at_step(fault, step));
                    report.fail(Level::Replays, &self.name, fault);
                    return None;
                }
            };
            if let Err(fault) = check_expected(&step.expected, &calls, &replies) {
                first_fault.get_or_insert(at_step(fault, step));
            }
            all_replies.extend(replies);
        }
        let is_as_expected = first_fault.is_none();
        report.record(Level::Replays, &self.name, first_fault.map_or(Ok(()), Err));
        Some(PlayedSteps { replies: all_replies, is_as_expected })
    }

    fn is_for_this_harness(&self, step: &ScenarioStep) -> bool {
        match &step.case.input {
            Input::Payload { harness, .. } => *harness == self.harness.manifest.id,
            _ => true,
        }
    }

    fn with_replies(
        &self,
        calls: Vec<HookCall>,
        session: &TestSession,
        states: &mut PluginStates,
    ) -> CheckResult<(Vec<HookCall>, Vec<GoldenReply>)> {
        let mut replies = Vec::new();
        for call in &calls {
            replies.extend(self.replies_to(call, session, states)?);
        }
        Ok((calls, replies))
    }

    /// The reply of the rules, if there are any, and that of each hook plugin on the event.
    fn replies_to(
        &self,
        call: &HookCall,
        session: &TestSession,
        states: &mut PluginStates,
    ) -> CheckResult<Vec<GoldenReply>> {
        let native = &call.answer.event.native;
        let mut replies = Vec::new();
        if !self.plan.entries.is_empty() {
            replies.push(GoldenReply::new(native, call.answer.reply.clone()));
        }
        for hook in self.plan.native_hooks.iter().filter(|hook| hook.mapping.event == *native) {
            if let Handler::Plugin(id) = &hook.mapping.handler {
                let reply = self
                    .call_plugin(id, call, session, states)
                    .map_err(|fault| fault.at(&format!("the plugin `{id}` failed")))?;
                replies.push(GoldenReply::new(native, reply));
            }
        }
        Ok(replies)
    }

    fn call_plugin(
        &self,
        id: &str,
        call: &HookCall,
        session: &TestSession,
        states: &mut PluginStates,
    ) -> CheckResult<Reply> {
        let Some((_, plugin)) = self.plan.plugins.iter().find(|(_, plugin)| plugin.id == id) else {
            return fail("it is not declared");
        };
        let mut permissions = Permissions::new(session.project(), &plugin.grants.read);
        if plugin.grants.state {
            permissions.state = Some(states.remove(id).unwrap_or_default());
        }
        let (harness, native) = (&self.harness.manifest.id, &call.answer.event.native);
        let guest = self.registry.library.load(&plugin.code)?;
        let reply =
            guest.handle(harness, native, &call.payload, &mut permissions, &mut Vec::new())?;
        if let Some(state) = permissions.state {
            states.insert(id.into(), state);
        }
        Ok(reply)
    }

    /// L2. Replies that are not as the steps expect are never blessed.
    fn bless_or_compare(
        &self,
        scenario: &Scenario,
        played: &PlayedSteps,
        bless: bool,
        report: &mut KitReport,
    ) -> Result<(), Diagnostic> {
        let (harness, name) = (&self.harness.manifest.id, &self.name);
        if bless && played.is_as_expected {
            scenario.bless(harness, &played.replies)?;
            report.skip(Level::Golden, name, "its replies have been written as the golden ones");
        } else if let Some(expected) = scenario.golden(harness)? {
            report.record(Level::Golden, name, golden::compare_all(&expected, &played.replies));
        } else {
            report.skip(Level::Golden, name, "there are no golden replies; --bless writes them");
        }
        Ok(())
    }

    fn play_trace(
        &self,
        path: &str,
        bytes: &[u8],
        report: &mut KitReport,
    ) -> Result<(), Diagnostic> {
        let name = format!("{}, {path}", self.name);
        let mut exchanges = Vec::new();
        for (line, exchange) in trace::read(bytes) {
            let exchange = exchange.map_err(|error| {
                failed_because(&format!("cannot read line {line} of {name}"), &error)
            })?;
            if exchange.harness == self.harness.manifest.id && exchange.native_hook.is_none() {
                exchanges.push((line, exchange));
            }
        }
        if exchanges.is_empty() {
            return Ok(());
        }
        let mut session = self.new_session();
        let result = exchanges.iter().try_for_each(|(line, exchange)| {
            replay(exchange, &mut session).map_err(|fault| fault.at(&format!("line {line}")))
        });
        report.record(Level::Replays, &name, result);
        Ok(())
    }
}

fn replay(exchange: &Exchange, session: &mut TestSession) -> CheckResult {
    if let Some(project) = &exchange.project {
        session.move_to(project.clone());
    }
    // It is sent in any case, for what it does to the session.
    let call = session.send(exchange.payload.to_bytes(), exchange.event.as_deref());
    if exchange.unrepeatable.is_some() {
        return Ok(());
    }
    golden::compare(&exchange.reply, &call?.answer.reply)
}

fn at_step(fault: Fault, ScenarioStep { case, .. }: &ScenarioStep) -> Fault {
    fault.at(&format!("line {}, {}", case.span.line, case.input))
}

fn check_expected(
    expected: &ExpectedReplies,
    calls: &[HookCall],
    replies: &[GoldenReply],
) -> CheckResult {
    if let Some(problem) = calls.iter().find_map(|call| call.answer.first_problem()) {
        return fail(problem);
    }
    let mut decisions = calls.iter().map(|call| call.answer.verdict.decision);
    let found = decisions.find(|decision| *decision != Decision::Pass).unwrap_or(Decision::Pass);
    if let Some(decision) = expected.decision
        && found != decision
    {
        return fail(format!("the decision should be {decision}, and is {found}"));
    }
    if let Some(text) = expected.says.iter().find(|text| !is_said(text, replies)) {
        return fail(format!("no reply says {}", excerpt(text)));
    }
    if let Some(text) = expected.omits.iter().find(|text| is_said(text, replies)) {
        return fail(format!("a reply says {}", excerpt(text)));
    }
    Ok(())
}

fn is_said(text: &str, replies: &[GoldenReply]) -> bool {
    replies.iter().any(|golden| golden::carries(&golden.reply, text))
}
