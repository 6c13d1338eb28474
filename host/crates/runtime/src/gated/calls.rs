//! The gate's answer to a tool call.

use std::collections::BTreeSet;

use style_engine::{Decision, Evaluation, EventContext, Verdict, normalize_path};
use style_loop::{
    AccessLevel, CommandRequest, GateDecision, GatedCall, LoopConfig, RequestStatus, TaskInput,
    TaskLoop, TaskState, Transition, TransitionReport, messages,
};

use super::{Found, Hook, before, tell};

impl Hook<'_, '_> {
    fn judge(
        &self,
        config: &LoopConfig,
        agents: &BTreeSet<String>,
        level: AccessLevel,
    ) -> GateDecision {
        let EventContext { event, world, .. } = *self.cx;
        let Some(tool) = &event.tool else { return GateDecision::Pass };
        let script = self.cx.script();
        let call = GatedCall {
            tool,
            starts_skill: event.skill.is_some(),
            analysis: script.as_ref().map(|script| &script.analysis),
            touches: self.cx.touched_files(),
            cwd: &normalize_path(self.root(), event.cwd.as_deref().unwrap_or_default()),
            world,
            config,
            agents,
        };
        call.judge(level)
    }

    pub(super) fn before_call(
        &self,
        found: &mut Found,
        rules: impl FnOnce() -> Evaluation,
    ) -> Evaluation {
        match found {
            Found::Own(task_loop) => return self.before_own_call(task_loop, rules),
            Found::Others(gates) => {
                for TaskLoop { task, config, .. } in gates.iter() {
                    let level = AccessLevel::OtherCheckout(&task.root);
                    if let GateDecision::Refuse(why) = self.judge(config, &task.agents, level) {
                        let place = task.root.display();
                        return refusal(&why, &format!("A gated task is in progress in {place}."));
                    }
                }
            }
            Found::Damaged(_, damage) => {
                let ruling =
                    self.judge(&LoopConfig::fallback(), &BTreeSet::new(), AccessLevel::Read);
                if let GateDecision::Refuse(why) = ruling {
                    let mut outcome = refusal(&why, &messages::damaged(damage));
                    tell(&mut outcome.verdict, &messages::damaged(damage));
                    return outcome;
                }
            }
        }
        rules()
    }

    fn before_own_call(
        &self,
        task_loop: &mut TaskLoop,
        rules: impl FnOnce() -> Evaluation,
    ) -> Evaluation {
        let progress = task_loop.in_effect();
        let mut status = messages::status(&progress);
        let tool = self.cx.event.tool.as_ref();
        let script = tool.and_then(|tool| tool.script.as_ref()).map_or("", |script| &script.text);
        let is_granted = progress.is_granted(script);
        let level = match (progress.state, progress.step()) {
            _ if self.root() != task_loop.task.root => {
                status += &format!(" Its work must be done in {}.", task_loop.task.root.display());
                AccessLevel::Read
            }
            (TaskState::Planning, _) => AccessLevel::Plan,
            (state, Some((_, step))) if state == TaskState::Running || is_granted => {
                AccessLevel::Work { step, out_of_scope: &task_loop.task.out_of_scope }
            }
            _ => AccessLevel::Read,
        };
        match self.judge(&task_loop.config, &task_loop.task.agents, level) {
            GateDecision::Pass => rules(),
            GateDecision::Refuse(why) => refusal(&why, &status),
            GateDecision::Confirm(_) if is_granted => {
                let outcome = rules();
                if outcome.verdict.decision == Decision::Deny {
                    return outcome;
                }
                match task_loop.handle(&TaskInput::RunsCommand(script.into())) {
                    Ok(TransitionReport { transition: Transition::Used, .. }) => outcome,
                    Ok(_) => refusal("the user's yes was for one run", &status),
                    Err(error) => refusal(&format!("{error:#}"), &status),
                }
            }
            GateDecision::Confirm(command) => self.confirm(task_loop, script, &command, rules),
        }
    }

    fn confirm(
        &self,
        task_loop: &mut TaskLoop,
        script: &str,
        command: &str,
        rules: impl FnOnce() -> Evaluation,
    ) -> Evaluation {
        let mut want = |status| {
            task_loop
                .handle(&TaskInput::RequestsCommand(CommandRequest {
                    script: script.into(),
                    status,
                }))
                .map(drop)
        };
        let question = format!("{command} needs the user's yes, each time");
        if !self.capabilities.ask {
            let why = match want(RequestStatus::Waiting) {
                Ok(()) => format!(
                    "{question}. Stop, ask them to say APPROVE_COMMAND, and then make the same call again"
                ),
                Err(error) => format!("{question}, and they cannot be asked: {error:#}"),
            };
            return refusal(&why, &messages::status(&task_loop.task.progress));
        }
        let mut outcome = rules();
        let verdict = &mut outcome.verdict;
        if verdict.decision != Decision::Deny {
            // The record serves only APPROVE_COMMAND; the harness's question needs none.
            want(RequestStatus::Asked).ok();
            let own = format!("style: {question}: here, or as the prompt APPROVE_COMMAND.");
            verdict.decision = Decision::Ask;
            verdict.reason = Some(before(own, "\n", verdict.reason.take()));
        }
        outcome
    }
}

pub(super) fn refusal(why: &str, status: &str) -> Evaluation {
    let reason = Some(format!("style refused this: {why}. {status}"));
    let verdict = Verdict { decision: Decision::Deny, reason, context: None, notice: None };
    Evaluation { verdict, traces: Vec::new(), state_failure: None }
}
