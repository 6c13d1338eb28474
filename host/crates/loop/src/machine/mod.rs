//! The state machine: a pure function from where a task stands, the plan file and one input, to
//! where it stands next. What a transition takes, such as a snapshot, is the caller's work.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use style_text::{excerpt, vocabulary};

use super::plan::{Plan, PlanFile, PlanStep};
use super::user_command::{UserCommand, Verb};

/// How often in one turn a stop is refused. Not every harness ends such a loop itself.
pub const MAX_STOP_REFUSALS: u32 = 3;

vocabulary! {
    #[derive(Default)]
    pub enum TaskState {
        #[default]
        Planning = "planning",
        AwaitingPlan = "awaiting-plan",
        Running = "running",
        AwaitingNext = "awaiting-next",
        Done = "done",
        Cancelled = "cancelled",
    }
}

impl TaskState {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub state: TaskState,
    /// The one that the user was last shown.
    pub plan: Option<Plan>,
    /// How many of its steps are finished.
    pub finished: usize,
    /// Stops refused since the user last spoke.
    #[serde(rename = "sent_back")]
    pub refused_stops: u32,
    /// What the user asked to have revised.
    pub note: Option<String>,
    pub request: Option<CommandRequest>,
}

/// The agent's latest try at an unlocked command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CommandRequest {
    pub script: String,
    #[serde(rename = "standing")]
    pub status: RequestStatus,
}

vocabulary! {
    pub enum RequestStatus {
        /// The harness put the question, so the agent need not stop for the answer.
        Asked = "asked",
        Waiting = "waiting",
        Granted = "granted",
    }
}

#[derive(Debug, Clone)]
pub enum TaskInput {
    Prompt {
        from_user: bool,
        command: Option<UserCommand>,
    },
    Stop,
    /// The answer to [`Transition::Verify`].
    Verified {
        passed: bool,
    },
    /// The agent has tried an unlocked command.
    RequestsCommand(CommandRequest),
    /// The agent runs the command that it was granted.
    RunsCommand(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Transition {
    Nothing,
    /// This verb means nothing in this state.
    Misplaced(Verb),
    /// `replaces` says that the file changed behind a plan which the user had been shown.
    Presented {
        replaces: bool,
    },
    Rejected {
        problems: Vec<String>,
        refuses_stop: bool,
    },
    /// The next step is open.
    Started,
    /// The user wants the latest step reworked.
    Reopened,
    Replanning,
    Cancelled,
    /// The user has said yes to a command.
    Granted,
    /// The agent has used up that yes.
    Used,
    /// The agent stopped to get the user's yes to a command.
    Paused,
    /// The caller must verify the step, and answer with [`TaskInput::Verified`].
    Verify,
    Finished,
    Failed {
        refuses_stop: bool,
    },
}

pub(crate) fn advance(
    progress: &Progress,
    plan_file: &PlanFile,
    input: &TaskInput,
) -> (Progress, Transition) {
    let mut next = progress.clone();
    let transition = match input {
        _ if progress.state.is_over() => Transition::Nothing,
        TaskInput::Prompt { from_user: false, .. } => Transition::Nothing,
        TaskInput::Prompt { command, .. } => next.apply_prompt(command.as_ref(), plan_file),
        TaskInput::Stop => next.stop(plan_file),
        TaskInput::Verified { passed } => next.conclude(*passed && !progress.is_stale(plan_file)),
        TaskInput::RequestsCommand(request) if progress.state == TaskState::Running => {
            next.request =
                Some(request.clone()).filter(|request| request.status != RequestStatus::Granted);
            Transition::Nothing
        }
        TaskInput::RunsCommand(script)
            if progress.is_granted(script) && !progress.is_stale(plan_file) =>
        {
            next.request = None;
            Transition::Used
        }
        TaskInput::RequestsCommand(_) | TaskInput::RunsCommand(_) => Transition::Nothing,
    };
    (next, transition)
}

impl Progress {
    pub fn steps(&self) -> &[PlanStep] {
        match &self.plan {
            Some(plan) => &plan.steps,
            None => &[],
        }
    }

    /// The open step, or the one that has just been finished, and its number from 1.
    pub fn step(&self) -> Option<(usize, &PlanStep)> {
        let number = match self.state {
            TaskState::Running => self.finished + 1,
            TaskState::AwaitingNext | TaskState::Done => self.finished,
            TaskState::Planning | TaskState::AwaitingPlan | TaskState::Cancelled => return None,
        };
        Some((number, self.steps().get(number.checked_sub(1)?)?))
    }

    pub fn is_granted(&self, script: &str) -> bool {
        let Some(request) = &self.request else { return false };
        request.status == RequestStatus::Granted && request.script == script
    }

    /// The command to which the user could say yes.
    pub fn open_request(&self) -> Option<&CommandRequest> {
        self.request.as_ref().filter(|request| request.status != RequestStatus::Granted)
    }

    /// Whether the file is no longer the plan that the user was shown.
    pub fn is_stale(&self, plan_file: &PlanFile) -> bool {
        matches!(self.state, TaskState::AwaitingPlan | TaskState::Running | TaskState::AwaitingNext)
            && plan_file.as_ref().ok().map(|plan| &plan.hash)
                != self.plan.as_ref().map(|shown| &shown.hash)
    }

    /// Where the task stands in effect. This view is never stored, because a changed plan may be
    /// approved only after a transition has shown it to the user.
    pub fn in_effect(&self, plan_file: &PlanFile) -> Self {
        let mut view = self.clone();
        if self.is_stale(plan_file) {
            view.submit(plan_file, false);
        }
        view
    }

    /// Whether the two have the same plan, step and state.
    pub(crate) fn is_at_same_point(&self, other: &Self) -> bool {
        self.state == other.state && self.finished == other.finished && self.plan == other.plan
    }

    fn enter(&mut self, state: TaskState, note: Option<String>) {
        *self = Self { state, note, refused_stops: 0, request: None, ..std::mem::take(self) };
    }

    fn apply_prompt(&mut self, command: Option<&UserCommand>, plan_file: &PlanFile) -> Transition {
        self.refused_stops = 0;
        // Any other answer is a no.
        let request = self.request.take_if(|request| request.status != RequestStatus::Granted);
        let Some(UserCommand { verb, note }) = command else { return Transition::Nothing };
        let (state, transition) = match (verb, self.state) {
            (Verb::CancelTask, _) => (TaskState::Cancelled, Transition::Cancelled),
            (Verb::RevisePlan, _) => (TaskState::Planning, Transition::Replanning),
            _ if self.is_stale(plan_file) => return self.submit(plan_file, false),
            (Verb::ApprovePlan, TaskState::AwaitingPlan)
            | (Verb::ApproveNext, TaskState::AwaitingNext) => {
                (TaskState::Running, Transition::Started)
            }
            (Verb::ReviseStep, TaskState::Running) => (TaskState::Running, Transition::Reopened),
            (Verb::ReviseStep, TaskState::AwaitingNext) => {
                self.finished = self.finished.saturating_sub(1);
                (TaskState::Running, Transition::Reopened)
            }
            (Verb::ApproveCommand, _) if request.is_some() => {
                self.request = request
                    .map(|request| CommandRequest { status: RequestStatus::Granted, ..request });
                return Transition::Granted;
            }
            _ => {
                self.request = self.request.take().or(request);
                return Transition::Misplaced(*verb);
            }
        };
        self.enter(state, note.clone());
        transition
    }

    fn stop(&mut self, plan_file: &PlanFile) -> Transition {
        let is_waiting =
            matches!(self.request, Some(CommandRequest { status: RequestStatus::Waiting, .. }));
        match self.state {
            _ if self.is_stale(plan_file) => self.submit(plan_file, true),
            TaskState::Planning => self.submit(plan_file, true),
            TaskState::Running if is_waiting => Transition::Paused,
            TaskState::Running => Transition::Verify,
            _ => Transition::Nothing,
        }
    }

    fn submit(&mut self, plan_file: &PlanFile, is_stop: bool) -> Transition {
        let replaces = self.state != TaskState::Planning;
        if replaces {
            self.enter(TaskState::Planning, None);
        }
        match plan_file.clone().and_then(|plan| self.after_finished_steps(plan)) {
            Ok(plan) => {
                self.plan = Some(plan);
                self.enter(TaskState::AwaitingPlan, None);
                Transition::Presented { replaces }
            }
            Err(problems) => {
                Transition::Rejected { problems, refuses_stop: is_stop && self.refuse_stop() }
            }
        }
    }

    /// A revised plan may repeat the finished steps or leave them out, but not rewrite them.
    fn after_finished_steps(&self, revised: Plan) -> PlanFile {
        let finished: Vec<PlanStep> = self.steps().iter().take(self.finished).cloned().collect();
        let mut steps = finished.clone();
        let mut problems = Vec::new();
        for step in revised.steps {
            match finished.iter().find(|done| done.step_id == step.step_id) {
                None => steps.push(step),
                Some(done) if done.action == step.action => {}
                Some(done) => problems.push(format!(
                    "step {} is finished, so its `action` must stay {}; give new work a new `step_id`",
                    excerpt(&done.step_id),
                    excerpt(&done.action)
                )),
            }
        }
        if steps.len() == finished.len() && problems.is_empty() {
            problems.push("every step of it is finished already".into());
        }
        if problems.is_empty() { Ok(Plan { steps, ..revised }) } else { Err(problems) }
    }

    fn conclude(&mut self, passed: bool) -> Transition {
        if self.state != TaskState::Running {
            return Transition::Nothing;
        }
        if !passed {
            return Transition::Failed { refuses_stop: self.refuse_stop() };
        }
        self.finished += 1;
        if self.finished >= self.steps().len() {
            self.enter(TaskState::Done, None);
        } else {
            // With nobody there to ask, the user's yes can come only after the stop.
            let unanswered = self.open_request().cloned();
            self.enter(TaskState::AwaitingNext, None);
            self.request = unanswered;
        }
        Transition::Finished
    }

    fn refuse_stop(&mut self) -> bool {
        let may_refuse = self.refused_stops < MAX_STOP_REFUSALS;
        self.refused_stops += u32::from(may_refuse);
        may_refuse
    }
}
