//! The state machine: a pure function from where a task stands, the plan file and one input, to
//! where it stands next. What a move takes, such as a snapshot, is the caller's work.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use style_text::{excerpt, vocabulary};

use super::plan::{Draft, Plan, PlanStep};
use super::verb::{UserCommand, Verb};

/// How often in one turn a stop is refused. Not every harness ends such a loop itself.
pub const MOST_SEND_BACKS: u32 = 3;

vocabulary! {
    #[derive(Default)]
    pub enum State {
        #[default]
        Planning = "planning",
        AwaitingPlan = "awaiting-plan",
        Running = "running",
        AwaitingNext = "awaiting-next",
        Done = "done",
        Cancelled = "cancelled",
    }
}

impl State {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub state: State,
    /// The one that the user was last shown.
    pub plan: Option<Plan>,
    /// How many of its steps are finished.
    pub finished: usize,
    /// Stops refused since the user last spoke.
    pub sent_back: u32,
    /// What the user asked to have revised.
    pub note: Option<String>,
    pub request: Option<Request>,
}

/// The agent's latest try at an unlocked command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub script: String,
    pub standing: Standing,
}

vocabulary! {
    pub enum Standing {
        /// The harness put the question, so the agent need not stop for the answer.
        Asked = "asked",
        Waiting = "waiting",
        Granted = "granted",
    }
}

#[derive(Debug, Clone)]
pub enum Input {
    Prompt {
        from_user: bool,
        order: Option<UserCommand>,
    },
    Stop,
    /// The answer to [`Move::Verify`].
    Verified {
        passed: bool,
    },
    Wants(Request),
    /// The agent runs the command that it was granted.
    Uses(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Move {
    Nothing,
    /// This verb means nothing in this state.
    Misplaced(Verb),
    /// `replaces` says that the file changed behind a plan which the user had been shown.
    Presented {
        replaces: bool,
    },
    Rejected {
        problems: Vec<String>,
        sends_back: bool,
    },
    Started,
    Reopened,
    Replanning,
    Cancelled,
    Granted,
    Used,
    /// The agent stopped to get the user's yes to a command.
    Paused,
    Verify,
    Finished,
    Failed {
        sends_back: bool,
    },
}

pub(crate) fn advance(progress: &Progress, draft: &Draft, input: &Input) -> (Progress, Move) {
    let mut next = progress.clone();
    let moved = match input {
        _ if progress.state.is_over() => Move::Nothing,
        Input::Prompt { from_user: false, .. } => Move::Nothing,
        Input::Prompt { order, .. } => next.hear(order.as_ref(), draft),
        Input::Stop => next.stop(draft),
        Input::Verified { passed } => next.conclude(*passed && !progress.is_stale(draft)),
        Input::Wants(request) if progress.state == State::Running => {
            next.request = Some(request.clone()).filter(|one| one.standing != Standing::Granted);
            Move::Nothing
        }
        Input::Uses(script) if progress.is_granted(script) && !progress.is_stale(draft) => {
            next.request = None;
            Move::Used
        }
        Input::Wants(_) | Input::Uses(_) => Move::Nothing,
    };
    (next, moved)
}

impl Progress {
    pub fn steps(&self) -> &[PlanStep] {
        self.plan.as_ref().map_or(&[], |plan| &plan.steps)
    }

    /// The open step, or the one that has just been finished, and its number from 1.
    pub fn step(&self) -> Option<(usize, &PlanStep)> {
        let number = match self.state {
            State::Running => self.finished + 1,
            State::AwaitingNext | State::Done => self.finished,
            State::Planning | State::AwaitingPlan | State::Cancelled => return None,
        };
        Some((number, self.steps().get(number.checked_sub(1)?)?))
    }

    pub fn is_granted(&self, script: &str) -> bool {
        let request = self.request.as_ref();
        request.is_some_and(|one| one.standing == Standing::Granted && one.script == script)
    }

    /// The command to which the user could say yes.
    pub fn open_request(&self) -> Option<&Request> {
        self.request.as_ref().filter(|one| one.standing != Standing::Granted)
    }

    /// Whether the file is no longer the plan that the user was shown.
    pub fn is_stale(&self, draft: &Draft) -> bool {
        matches!(self.state, State::AwaitingPlan | State::Running | State::AwaitingNext)
            && draft.as_ref().ok().map(|plan| &plan.hash) != self.plan.as_ref().map(|p| &p.hash)
    }

    /// Where the task stands in effect. This view is never stored, because a changed plan may be
    /// approved only after a move has shown it to the user.
    pub fn in_effect(&self, draft: &Draft) -> Self {
        let mut view = self.clone();
        if self.is_stale(draft) {
            view.submit(draft, false);
        }
        view
    }

    fn enter(&mut self, state: State, note: Option<String>) {
        *self = Self { state, note, sent_back: 0, request: None, ..std::mem::take(self) };
    }

    fn hear(&mut self, order: Option<&UserCommand>, draft: &Draft) -> Move {
        self.sent_back = 0;
        // Any other answer is a no.
        let request = self.request.take_if(|one| one.standing != Standing::Granted);
        let Some(UserCommand { verb, note }) = order else { return Move::Nothing };
        let (state, moved) = match (verb, self.state) {
            (Verb::CancelTask, _) => (State::Cancelled, Move::Cancelled),
            (Verb::RevisePlan, _) => (State::Planning, Move::Replanning),
            _ if self.is_stale(draft) => return self.submit(draft, false),
            (Verb::ApprovePlan, State::AwaitingPlan) | (Verb::ApproveNext, State::AwaitingNext) => {
                (State::Running, Move::Started)
            }
            (Verb::ReviseStep, State::Running) => (State::Running, Move::Reopened),
            (Verb::ReviseStep, State::AwaitingNext) => {
                self.finished = self.finished.saturating_sub(1);
                (State::Running, Move::Reopened)
            }
            (Verb::ApproveCommand, _) if request.is_some() => {
                self.request = request.map(|one| Request { standing: Standing::Granted, ..one });
                return Move::Granted;
            }
            _ => {
                self.request = self.request.take().or(request);
                return Move::Misplaced(*verb);
            }
        };
        self.enter(state, note.clone());
        moved
    }

    fn stop(&mut self, draft: &Draft) -> Move {
        let is_waiting = self.request.as_ref().is_some_and(|one| one.standing == Standing::Waiting);
        match self.state {
            _ if self.is_stale(draft) => self.submit(draft, true),
            State::Planning => self.submit(draft, true),
            State::Running if is_waiting => Move::Paused,
            State::Running => Move::Verify,
            _ => Move::Nothing,
        }
    }

    fn submit(&mut self, draft: &Draft, is_stop: bool) -> Move {
        let replaces = self.state != State::Planning;
        if replaces {
            self.enter(State::Planning, None);
        }
        match draft.clone().and_then(|plan| self.after_finished_steps(plan)) {
            Ok(plan) => {
                self.plan = Some(plan);
                self.enter(State::AwaitingPlan, None);
                Move::Presented { replaces }
            }
            Err(problems) => Move::Rejected { problems, sends_back: is_stop && self.send_back() },
        }
    }

    /// A revised plan may repeat the finished steps or leave them out, but not rewrite them.
    fn after_finished_steps(&self, revised: Plan) -> Draft {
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

    fn conclude(&mut self, passed: bool) -> Move {
        if self.state != State::Running {
            return Move::Nothing;
        }
        if !passed {
            return Move::Failed { sends_back: self.send_back() };
        }
        self.finished += 1;
        if self.finished >= self.steps().len() {
            self.enter(State::Done, None);
        } else {
            // With nobody there to ask, the user's yes can come only after the stop.
            let unanswered = self.open_request().cloned();
            self.enter(State::AwaitingNext, None);
            self.request = unanswered;
        }
        Move::Finished
    }

    fn send_back(&mut self) -> bool {
        let may = self.sent_back < MOST_SEND_BACKS;
        self.sent_back += u32::from(may);
        may
    }
}
