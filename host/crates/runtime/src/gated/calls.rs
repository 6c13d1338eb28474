//! The gate's answer to a tool call.

use std::collections::BTreeSet;

use style_engine::{Decision, Evaluation, EventContext, Verdict, normalize_path};
use style_loop::{
    AccessLevel, Call, Config, Gate, GateDecision, Input, Move, MoveReport, Request, Standing,
    State, words,
};

use super::{Found, Hook, before, tell};

impl Hook<'_, '_> {
    fn judge(
        &self,
        config: &Config,
        agents: &BTreeSet<String>,
        latitude: AccessLevel,
    ) -> GateDecision {
        let EventContext { event, world, .. } = *self.cx;
        let Some(tool) = &event.tool else { return GateDecision::Pass };
        let script = self.cx.script();
        let call = Call {
            tool,
            starts_skill: event.skill.is_some(),
            analysis: script.as_ref().map(|script| &script.analysis),
            touches: self.cx.touched_files(),
            cwd: &normalize_path(self.root(), event.cwd.as_deref().unwrap_or_default()),
            world,
            config,
            agents,
        };
        call.judge(latitude)
    }

    pub(super) fn before_call(
        &self,
        found: &mut Found,
        rules: impl FnOnce() -> Evaluation,
    ) -> Evaluation {
        match found {
            Found::Own(gate) => return self.before_own_call(gate, rules),
            Found::Others(gates) => {
                for Gate { task, config, .. } in gates.iter() {
                    let latitude = AccessLevel::Bystander(&task.root);
                    if let GateDecision::Refuse(why) = self.judge(config, &task.agents, latitude) {
                        let place = task.root.display();
                        return refusal(&why, &format!("A gated task is in progress in {place}."));
                    }
                }
            }
            Found::Damaged(_, damage) => {
                let ruling = self.judge(&Config::fallback(), &BTreeSet::new(), AccessLevel::Read);
                if let GateDecision::Refuse(why) = ruling {
                    let mut outcome = refusal(&why, &words::damaged(damage));
                    tell(&mut outcome.verdict, &words::damaged(damage));
                    return outcome;
                }
            }
        }
        rules()
    }

    fn before_own_call(&self, gate: &mut Gate, rules: impl FnOnce() -> Evaluation) -> Evaluation {
        let progress = gate.in_effect();
        let mut standing = words::standing(&progress);
        let tool = self.cx.event.tool.as_ref();
        let script = tool.and_then(|tool| tool.script.as_ref()).map_or("", |script| &script.text);
        let is_granted = progress.is_granted(script);
        let latitude = match (progress.state, progress.step()) {
            _ if self.root() != gate.task.root => {
                standing += &format!(" Its work must be done in {}.", gate.task.root.display());
                AccessLevel::Read
            }
            (State::Planning, _) => AccessLevel::Plan,
            (state, Some((_, step))) if state == State::Running || is_granted => {
                AccessLevel::Work { step, strays: &gate.task.strays }
            }
            _ => AccessLevel::Read,
        };
        match self.judge(&gate.config, &gate.task.agents, latitude) {
            GateDecision::Pass => rules(),
            GateDecision::Refuse(why) => refusal(&why, &standing),
            GateDecision::Confirm(_) if is_granted => {
                let outcome = rules();
                if outcome.verdict.decision == Decision::Deny {
                    return outcome;
                }
                match gate.take_in(&Input::Uses(script.into())) {
                    Ok(MoveReport { moved: Move::Used, .. }) => outcome,
                    Ok(_) => refusal("the user's yes was for one run", &standing),
                    Err(error) => refusal(&format!("{error:#}"), &standing),
                }
            }
            GateDecision::Confirm(command) => self.confirm(gate, script, &command, rules),
        }
    }

    fn confirm(
        &self,
        gate: &mut Gate,
        script: &str,
        command: &str,
        rules: impl FnOnce() -> Evaluation,
    ) -> Evaluation {
        let mut want = |standing| {
            gate.take_in(&Input::Wants(Request { script: script.into(), standing })).map(drop)
        };
        let question = format!("{command} needs the user's yes, each time");
        if !self.capabilities.ask {
            let why = match want(Standing::Waiting) {
                Ok(()) => format!(
                    "{question}. Stop, ask them to say APPROVE_COMMAND, and then make the same call again"
                ),
                Err(error) => format!("{question}, and they cannot be asked: {error:#}"),
            };
            return refusal(&why, &words::standing(&gate.task.progress));
        }
        let mut outcome = rules();
        let verdict = &mut outcome.verdict;
        if verdict.decision != Decision::Deny {
            // The record serves only APPROVE_COMMAND; the harness's question needs none.
            want(Standing::Asked).ok();
            let own = format!("style: {question}: here, or as the prompt APPROVE_COMMAND.");
            verdict.decision = Decision::Ask;
            verdict.reason = Some(before(own, "\n", verdict.reason.take()));
        }
        outcome
    }
}

pub(super) fn refusal(why: &str, standing: &str) -> Evaluation {
    let reason = Some(format!("style refused this: {why}. {standing}"));
    let verdict = Verdict { decision: Decision::Deny, reason, context: None, notice: None };
    Evaluation { verdict, traces: Vec::new(), state_failure: None }
}
