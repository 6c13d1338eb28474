//! L2 and L3: scenarios and traces are played, and the replies compared.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use style_engine::harness::Reply;
use style_engine::plugin::Binary;
use style_engine::{Decision, Kind};
use style_offline::rule_test;
use style_offline::rule_test::{CaseError, HookCall, SessionOptions, TestSession};
use style_package::plan::Plan;
use style_package::{Handler, Input, Package, plan};
use style_store::{Index, ScopeData, trace};
use style_text::excerpt;
use style_wasm::{LoadedCodec, Permissions, Registry};

use super::golden::{Golden, carries};
use super::scenario::{Expect, Scenario, Step};
use super::{Level, Options, Report, golden};

pub(super) struct Player<'a> {
    pub registry: &'a Registry,
    pub harnesses: &'a [&'a LoadedCodec],
    /// The predicate or hook under test.
    pub plugin: Option<&'a Binary>,
    pub options: &'a Options<'a>,
}

/// A scenario's package on one harness.
struct Venue<'a> {
    player: &'a Player<'a>,
    known: &'a LoadedCodec,
    plan: Plan,
    index: Index,
    name: String,
}

/// What each hook plugin has kept, by its id.
type States = BTreeMap<String, BTreeMap<String, String>>;

impl Player<'_> {
    pub(super) fn play(&self, scenario: &Scenario, report: &mut Report) -> Result<()> {
        let (package, steps) = (scenario.package(self.plugin, self.registry)?, scenario.steps()?);
        for known in self.harnesses {
            let name = match self.plugin {
                Some(_) => format!("{} on {}", scenario.name, known.manifest.id),
                None => scenario.name.clone(),
            };
            let venue = match self.venue(&package, known, &name) {
                Ok(venue) => venue,
                Err(error) => {
                    report.note::<()>(Level::Replays, name, Err(error));
                    continue;
                }
            };
            let mut rows = venue.plan.rows.iter();
            let is_whole =
                |status| matches!(status, plan::Status::Native | plan::Status::NativeHook);
            if let Some(row) = rows.find(|row| !is_whole(row.status)) {
                report.skip(Level::Replays, name, row.reason.clone().unwrap_or_default());
                continue;
            }
            venue.play_events(scenario, &steps, report)?;
            scenario
                .traces()
                .try_for_each(|(path, bytes)| venue.play_trace(path, bytes, report))?;
        }
        Ok(())
    }

    fn venue<'a>(
        &'a self,
        package: &Package,
        known: &'a LoadedCodec,
        name: &str,
    ) -> Result<Venue<'a>> {
        let plan = style_package::plan::alone(package, &known.manifest, self.registry, None);
        let index = rule_test::index_of(&plan, ScopeData::default(), known, self.registry)?;
        Ok(Venue { player: self, known, plan, index, name: name.into() })
    }
}

impl Venue<'_> {
    fn stage(&self) -> TestSession<'_> {
        let manner = SessionOptions {
            has_real_project: !self.plan.plugins.is_empty(),
            ..SessionOptions::default()
        };
        TestSession::new(self.known, &self.player.registry.library, &self.index, manner)
    }

    fn play_events(&self, scenario: &Scenario, steps: &[Step], report: &mut Report) -> Result<()> {
        let (id, name) = (&self.known.manifest.id, self.name.as_str());
        let is_foreign = |step: &&Step| matches!(&step.case.input, Input::Payload { harness, .. } if harness != id);
        let steps = Vec::from_iter(steps.iter().filter(|step| !is_foreign(step)));
        if steps.is_empty() {
            return Ok(());
        }
        let (mut stage, mut states) = (self.stage(), States::new());
        let (mut replies, mut verdict) = (Vec::new(), Ok(()));
        for step in steps {
            let at = || format!("line {}, {}", step.case.span.line, step.case.input);
            let played = match stage.play(&step.case, &[Kind::ToolPost]) {
                Err(error @ CaseError::Unplayable { .. }) if verdict.is_ok() => {
                    report.skip(Level::Replays, name, error.to_string());
                    return Ok(());
                }
                played => played.map_err(anyhow::Error::from),
            };
            let played = played.and_then(|exchanges| {
                let each = exchanges.iter().map(|one| self.replies_to(one, &stage, &mut states));
                let own = each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
                Ok((exchanges, own))
            });
            let (exchanges, own): (_, Vec<Golden>) = match played {
                Ok(played) => played,
                Err(error) => {
                    report.note::<()>(Level::Replays, name, verdict.and(Err(error.context(at()))));
                    return Ok(());
                }
            };
            verdict = verdict.and_then(|()| meets(&step.expect, &exchanges, &own).with_context(at));
            replies.extend(own);
        }
        let is_sound = report.note(Level::Replays, name, verdict).is_some();
        if self.player.options.bless && is_sound {
            scenario.bless(id, &replies)?;
            report.skip(Level::Golden, name, "its replies have been written as the golden ones");
        } else if let Some(expected) = scenario.golden(id)? {
            report.note(Level::Golden, name, golden::compare_all(&expected, &replies));
        } else {
            report.skip(Level::Golden, name, "there are no golden replies; --bless writes them");
        }
        Ok(())
    }

    /// That of the rules, if there are any, and that of each hook plugin on the event.
    fn replies_to(
        &self,
        exchange: &HookCall,
        stage: &TestSession,
        states: &mut States,
    ) -> Result<Vec<Golden>> {
        let native = &exchange.answer.event.native;
        let of_rules = (!self.plan.entries.is_empty()).then(|| exchange.answer.reply.clone());
        let mut replies = Vec::from_iter(of_rules);
        for hook in self.plan.native_hooks.iter().filter(|hook| hook.mapping.event == *native) {
            if let Handler::Plugin(id) = &hook.mapping.handler {
                let reply = self.call_hook(id, exchange, stage, states);
                replies.push(reply.with_context(|| format!("the plugin `{id}` failed"))?);
            }
        }
        Ok(replies.into_iter().map(|reply| Golden::new(native, reply)).collect())
    }

    fn call_hook(
        &self,
        id: &str,
        exchange: &HookCall,
        stage: &TestSession,
        states: &mut States,
    ) -> Result<Reply> {
        let declared = self.plan.plugins.iter().find(|(_, plugin)| plugin.id == id);
        let (_, plugin) = declared.context("it is not declared")?;
        let mut permissions = Permissions::new(stage.project(), &plugin.grants.read);
        permissions.state = plugin.grants.state.then(|| states.remove(id).unwrap_or_default());
        let (harness, native) = (&self.known.manifest.id, &exchange.answer.event.native);
        let guest = self.player.registry.library.load(&plugin.code)?;
        let reply =
            guest.handle(harness, native, &exchange.payload, &mut permissions, &mut Vec::new())?;
        states.extend(permissions.state.map(|state| (id.into(), state)));
        Ok(reply)
    }

    fn play_trace(&self, path: &str, bytes: &[u8], report: &mut Report) -> Result<()> {
        let name = format!("{}, {path}", self.name);
        let mut recorded = Vec::new();
        for (line, exchange) in trace::read(bytes) {
            let exchange =
                exchange.with_context(|| format!("cannot read line {line} of {name}"))?;
            if exchange.harness == self.known.manifest.id && exchange.native_hook.is_none() {
                recorded.push((line, exchange));
            }
        }
        let mut stage = self.stage();
        let mut replay = |exchange: &trace::Exchange| {
            exchange.project.iter().for_each(|project| stage.move_to(project.clone()));
            let sent = stage.send(exchange.payload.to_bytes(), exchange.event.as_deref());
            if exchange.unrepeatable.is_some() {
                return Ok(());
            }
            golden::compare(&exchange.reply, &sent?.answer.reply)
        };
        if !recorded.is_empty() {
            let mut each = recorded.iter();
            let outcome = each
                .try_for_each(|(line, one)| replay(one).with_context(|| format!("line {line}")));
            report.note(Level::Replays, name, outcome);
        }
        Ok(())
    }
}

fn meets(expect: &Expect, exchanges: &[HookCall], replies: &[Golden]) -> Result<()> {
    let mut answers = exchanges.iter().map(|exchange| &exchange.answer);
    if let Some(problem) = answers.clone().find_map(|answer| answer.first_problem()) {
        return Err(anyhow!("{problem}"));
    }
    let refusal = answers.find(|answer| answer.verdict.decision != Decision::Pass);
    let found = refusal.map_or(Decision::Pass, |answer| answer.verdict.decision);
    if let Some(expected) = expect.decision {
        ensure!(found == expected, "the decision should be {expected}, and is {found}");
    }
    let is_said = |text: &str| replies.iter().any(|golden| carries(&golden.reply, text));
    for text in &expect.says {
        ensure!(is_said(text), "no reply says {}", excerpt(text));
    }
    for text in &expect.omits {
        ensure!(!is_said(text), "a reply says {}", excerpt(text));
    }
    Ok(())
}
