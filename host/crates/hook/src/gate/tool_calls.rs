//! The gate's answer to a tool call.

use std::collections::BTreeSet;

use style_engine::{Decision, Evaluation, EventContext, normalize_path};
use style_loop::{
    AccessLevel, CommandRequest, GateDecision, GatedCall, LoopConfig, LoopError, RequestStatus,
    TaskInput, TaskLoop, TaskState, Transition, messages,
};
use style_text::diagnostic::Diagnostic;
use style_text::error_chain;

use super::{GatedEvent, OpenTask, prepend, refusal, tell_user};

/// For a command that needs the user's yes each time.
pub(super) enum Confirmation {
    /// The user has said yes, and this run uses that up.
    Granted { script: String, status: String },
    /// The harness can put the question.
    ToAsk { script: String, question: String },
}

/// A refusal, or leave to go on to the rules.
type CallVerdict = Result<Option<Confirmation>, Box<Evaluation>>;

impl GatedEvent<'_, '_> {
    pub(super) fn judge_call(&self, task: &mut OpenTask) -> CallVerdict {
        match task {
            OpenTask::Own(task_loop) => self.judge_for_own_task(task_loop),
            OpenTask::OfOtherCheckouts(others) => self.judge_for_other_checkouts(others),
            OpenTask::Damaged(_, damage) => self.judge_for_damaged_task(damage),
        }
    }

    fn judge_for_own_task(&self, task_loop: &mut TaskLoop) -> CallVerdict {
        let progress = task_loop.in_effect();
        let mut status = messages::status(&progress);
        let script = self.script().unwrap_or_default().to_string();
        let is_granted = progress.is_granted(&script);
        let level = if self.root() != task_loop.task.root {
            status += &format!(" Its work must be done in {}.", task_loop.task.root.display());
            AccessLevel::Read
        } else if progress.state == TaskState::Planning {
            AccessLevel::Plan
        } else if let Some((_, step)) = progress.step()
            && (progress.state == TaskState::Running || is_granted)
        {
            AccessLevel::Work { step, out_of_scope: &task_loop.task.out_of_scope }
        } else {
            AccessLevel::Read
        };

        let command = match self.decide(&task_loop.config, &task_loop.task.agents, level) {
            GateDecision::Pass => return Ok(None),
            GateDecision::Refuse(why) => return Err(refusal(&why, &status).into()),
            GateDecision::Confirm(command) => command,
        };
        if is_granted {
            return Ok(Some(Confirmation::Granted { script, status }));
        }
        let question = format!("{command} needs the user's yes, each time");
        if self.capabilities.ask {
            return Ok(Some(Confirmation::ToAsk { script, question }));
        }
        let why = match request_command(task_loop, script, RequestStatus::Waiting) {
            Ok(()) => format!(
                "{question}. Stop, ask them to say APPROVE_COMMAND, and then make the same call again"
            ),
            Err(error) => format!("{question}, and they cannot be asked: {}", error_chain(&error)),
        };
        Err(refusal(&why, &messages::status(&task_loop.task.progress)).into())
    }

    fn judge_for_other_checkouts(&self, others: &[TaskLoop]) -> CallVerdict {
        for TaskLoop { task, config, .. } in others {
            let level = AccessLevel::OtherCheckout(&task.root);
            if let GateDecision::Refuse(why) = self.decide(config, &task.agents, level) {
                let status = format!("A gated task is in progress in {}.", task.root.display());
                return Err(refusal(&why, &status).into());
            }
        }
        Ok(None)
    }

    fn judge_for_damaged_task(&self, damage: &Diagnostic) -> CallVerdict {
        let decision = self.decide(&LoopConfig::fallback(), &BTreeSet::new(), AccessLevel::Read);
        let GateDecision::Refuse(why) = decision else { return Ok(None) };
        let news = messages::damaged(damage);
        let mut refusal = refusal(&why, &news);
        tell_user(&mut refusal.verdict, &news);
        Err(refusal.into())
    }

    fn decide(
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

    fn script(&self) -> Option<&str> {
        Some(&self.cx.event.tool.as_ref()?.script.as_ref()?.text)
    }
}

impl Confirmation {
    /// A call that the rules refuse neither uses up a yes nor asks for one.
    pub(super) fn complete(self, task_loop: &mut TaskLoop, mut rules: Evaluation) -> Evaluation {
        if rules.verdict.decision == Decision::Deny {
            return rules;
        }
        match self {
            Self::Granted { script, status } => {
                match task_loop.handle(&TaskInput::RunsCommand(script)) {
                    Ok(report) if matches!(report.transition, Transition::Used) => rules,
                    Ok(_) => refusal("the user's yes was for one run", &status),
                    Err(error) => refusal(&error_chain(&error), &status),
                }
            }
            Self::ToAsk { script, question } => {
                // The record serves only APPROVE_COMMAND. The harness's question needs none.
                request_command(task_loop, script, RequestStatus::Asked).ok();
                let reason = format!("style: {question}: here, or as the prompt APPROVE_COMMAND.");
                rules.verdict.decision = Decision::Ask;
                prepend(&mut rules.verdict.reason, reason, "\n");
                rules
            }
        }
    }
}

fn request_command(
    task_loop: &mut TaskLoop,
    script: String,
    status: RequestStatus,
) -> Result<(), LoopError> {
    task_loop.handle(&TaskInput::RequestsCommand(CommandRequest { script, status }))?;
    Ok(())
}
