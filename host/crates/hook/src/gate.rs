//! The part that an open task of `style loop` takes in an event, before and after the rules.
//!
//! The gate refuses a tool call before the rules see it, so that no guidance is spent on it. In all
//! else the rules go first: a prompt that they refuse approves nothing, and a stop that they refuse
//! is not verified.

mod prompts;
mod stops;
mod tool_calls;

use std::collections::BTreeSet;
use std::path::Path;

use style_engine::{Cap, Capabilities, Decision, Evaluation, EventContext, Kind, Verdict};
use style_loop::{CONFIG_FILE, TaskLoop, TaskStore, Tasks, messages};
use style_runtime::{RuleLocation, Runtime};
use style_store::Scope;
use style_text::diagnostic::Diagnostic;
use style_text::{error_chain, printable};
use tool_calls::Confirmation;

pub(crate) struct Gate<'a, 'event> {
    event: GatedEvent<'a, 'event>,
    task: OpenTask,
    /// What is left to do about a tool call once the rules have not refused it.
    confirmation: Option<Confirmation>,
}

enum OpenTask {
    /// The task that this session takes part in.
    Own(Box<TaskLoop>),
    /// The tasks of the project's other checkouts.
    OfOtherCheckouts(Vec<TaskLoop>),
    Damaged(Box<TaskStore>, Diagnostic),
}

/// An event in a project's checkout.
struct GatedEvent<'a, 'event> {
    runtime: Runtime<'a>,
    location: &'a RuleLocation,
    cx: &'a EventContext<'event>,
    capabilities: Capabilities,
}

impl<'a, 'event> Gate<'a, 'event> {
    /// `None` unless a task is open that this event concerns.
    pub(crate) fn find(
        runtime: Runtime<'a>,
        location: &'a RuleLocation,
        cx: &'a EventContext<'event>,
    ) -> Option<Self> {
        let kind = cx.event.kind;
        let concerns_tasks = gets_briefing(kind) || matches!(kind, Kind::ToolPre | Kind::Stop);
        if *runtime.scope == Scope::User || !location.has_session || !concerns_tasks {
            return None;
        }
        let capabilities = runtime.capabilities(cx.event);
        let event = GatedEvent { runtime, location, cx, capabilities };
        let task = event.find_task()?;
        tracing::debug!("a gated task is open");
        Some(Self { event, task, confirmation: None })
    }

    /// The refusal, if the event is not to reach the rules.
    pub(crate) fn before_rules(&mut self) -> Option<Evaluation> {
        // Without it the gate would not know the harness's own files.
        if self.event.runtime.index.scope_data().is_err() {
            return Some(refusal("its index is damaged", "The user can run `style sync`."));
        }
        if self.event.cx.event.kind != Kind::ToolPre {
            return None;
        }
        match self.event.judge_call(&mut self.task) {
            Ok(confirmation) => self.confirmation = confirmation,
            Err(refusal) => return Some(*refusal),
        }
        None
    }

    /// Keeps room in the reply for the task's briefing.
    pub(crate) fn room_for_rules(&self, mut cap: Cap) -> Cap {
        if gets_briefing(self.event.cx.event.kind) && matches!(self.task, OpenTask::Own(_)) {
            cap.limit -= (messages::BRIEFING_BYTES + Cap::SEPARATOR.len()).min(cap.limit / 2);
        }
        cap
    }

    pub(crate) fn after_rules(self, mut evaluation: Evaluation) -> Evaluation {
        let Self { event, mut task, confirmation } = self;
        let kind = event.cx.event.kind;
        if let (Some(confirmation), OpenTask::Own(task_loop)) = (confirmation, &mut task) {
            return confirmation.complete(task_loop, evaluation);
        }
        let verdict = &mut evaluation.verdict;
        if kind == Kind::ToolPre || verdict.decision != Decision::Pass {
            return evaluation;
        }
        let moved = match &mut task {
            OpenTask::Own(task_loop) if gets_briefing(kind) => event.brief(task_loop, verdict),
            OpenTask::Own(task_loop) => event.verify_stop(task_loop, verdict),
            OpenTask::Damaged(store, damage) => event.report_damage(store, damage, verdict),
            OpenTask::OfOtherCheckouts(_) => Ok(()),
        };
        if let Err(error) = moved {
            let notice = format!("the gated task has not moved: {}.", error_chain(&error));
            tell_user(verdict, &printable(&notice));
        }
        evaluation
    }
}

impl GatedEvent<'_, '_> {
    fn find_task(&self) -> Option<OpenTask> {
        let tasks = Tasks::of(self.runtime.home, self.runtime.scope);
        if self.cx.event.kind == Kind::SessionStart && tasks.exist() {
            style_loop::migrate_old_snapshots(self.root());
        }
        let open_keys = tasks.open_keys();
        if open_keys.as_ref().is_ok_and(BTreeSet::is_empty) {
            return None;
        }
        let store = tasks.store_at(self.root());
        match TaskLoop::open(&store) {
            Ok(Some(task_loop)) => return Some(OpenTask::Own(task_loop.into())),
            // Where the state cannot even be listed, only a project with the loop can have a task.
            Err(damage) if open_keys.is_ok() || self.root().join(CONFIG_FILE).exists() => {
                return Some(OpenTask::Damaged(store.into(), damage));
            }
            Ok(None) | Err(_) => {}
        }
        let mut others = Vec::new();
        for store in tasks.in_progress() {
            let Ok(Some(task_loop)) = TaskLoop::open(&store) else { continue };
            if task_loop.task.sessions.contains(&self.session()) {
                return Some(OpenTask::Own(task_loop.into()));
            }
            if task_loop.task.root.is_dir() {
                others.push(task_loop);
            }
        }
        if others.is_empty() { None } else { Some(OpenTask::OfOtherCheckouts(others)) }
    }

    /// The checkout's root, with symlinks followed.
    fn root(&self) -> &Path {
        match self.cx.world.roots().project.last() {
            Some(root) => root,
            None => Path::new("/"),
        }
    }

    /// The session, as a task records it.
    fn session(&self) -> String {
        let id = self.cx.event.session_id.as_deref().unwrap_or_default();
        format!("{}/{id}", self.runtime.index.header.harness)
    }
}

/// The model is told the state of its task at the start of a session, a subagent or a turn.
fn gets_briefing(kind: Kind) -> bool {
    matches!(kind, Kind::SessionStart | Kind::SubagentStart | Kind::PromptSubmitted)
}

fn refusal(why: &str, status: &str) -> Evaluation {
    let reason = Some(format!("style refused this: {why}. {status}"));
    let verdict = Verdict { decision: Decision::Deny, reason, ..Verdict::PASS };
    Evaluation { verdict, traces: Vec::new(), state_failure: None }
}

fn tell_user(verdict: &mut Verdict, news: &str) {
    verdict.add_notice(&format!("style: {news}"));
}

/// The gate's text comes before that of the rules.
fn prepend(text: &mut Option<String>, mut first: String, separator: &str) {
    if let Some(rest) = text {
        first.extend([separator, rest]);
    }
    *text = Some(first);
}
