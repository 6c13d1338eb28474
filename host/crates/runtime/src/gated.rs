//! Puts the gated loop around the rules, for a live event in a project.
//!
//! The gate refuses a call before the rules see it, so that no guidance is spent on it. In all else
//! the rules go first: a prompt that they refuse approves nothing, and a stop that they refuse is
//! not verified.

mod calls;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use style_engine::{Cap, Capabilities, Decision, Evaluation, EventContext, Kind, Verdict};
use style_loop::{
    CONFIG_FILE, MAX_STOP_REFUSALS, OWN_FILES, TamperCheck, TaskInput, TaskLoop, TaskStore, Tasks,
    UserCommand, Verb, messages,
};
use style_store::Place;
use style_store::markers::Marker;
use style_text::diagnostic::Diagnostic;
use style_text::printable;
use style_wasm::Question;

use super::Runtime;

pub(crate) fn around(
    runtime: &Runtime,
    cx: &EventContext,
    capabilities: Capabilities,
    rules: impl FnOnce(Cap) -> Evaluation,
) -> Evaluation {
    let mut cap = runtime.index.header.settings.cap;
    let hook = Hook { runtime, cx, capabilities };
    let kind = cx.event.kind;
    let briefs = matches!(kind, Kind::SessionStart | Kind::SubagentStart | Kind::PromptSubmitted);
    let is_of_interest = briefs || matches!(kind, Kind::ToolPre | Kind::Stop);
    let Some(mut found) = is_of_interest.then(|| hook.find()).flatten() else {
        return rules(cap);
    };
    if runtime.index.scope_data().is_err() {
        // The event is judged again once the index is mended, so nothing may move now.
        return calls::refusal("its index is damaged", "The user can run `style sync`.");
    }
    if kind == Kind::ToolPre {
        return hook.before_call(&mut found, || rules(cap));
    }
    if briefs && matches!(found, Found::Own(_)) {
        cap.limit -= (messages::BRIEFING_BYTES + Cap::SEPARATOR.len()).min(cap.limit / 2);
    }
    let mut outcome = rules(cap);
    let verdict = &mut outcome.verdict;
    if verdict.decision == Decision::Pass {
        let answered = match &mut found {
            Found::Own(task_loop) if briefs => hook.brief(task_loop, verdict),
            Found::Own(task_loop) => hook.stop(task_loop, verdict),
            Found::Damaged(store, why) => hook.despite_damage(store, why, verdict),
            Found::Others(_) => Ok(()),
        };
        if let Err(error) = answered {
            tell(verdict, &printable(&format!("the gated task has not moved: {error:#}.")));
        }
    }
    outcome
}

enum Found {
    /// The task that this session takes part in.
    Own(Box<TaskLoop>),
    /// The tasks of the project's other checkouts.
    Others(Vec<TaskLoop>),
    Damaged(Box<TaskStore>, Diagnostic),
}

struct Hook<'a, 'event> {
    runtime: &'a Runtime<'a>,
    cx: &'a EventContext<'event>,
    capabilities: Capabilities,
}

impl Hook<'_, '_> {
    fn find(&self) -> Option<Found> {
        let Runtime { home, scope, .. } = self.runtime;
        let tasks = Tasks::of(home, scope);
        if self.cx.event.kind == Kind::SessionStart && tasks.exist() {
            style_loop::migrate_old_snapshots(self.root());
        }
        let open = tasks.open_keys();
        if open.as_ref().is_ok_and(BTreeSet::is_empty) {
            return None;
        }
        let own = tasks.store_at(self.root());
        match TaskLoop::open(&own) {
            Ok(Some(task_loop)) => return Some(Found::Own(task_loop.into())),
            // Where the state cannot even be listed, only a project with the loop can have a task.
            Err(why) if open.is_ok() || self.root().join(CONFIG_FILE).exists() => {
                return Some(Found::Damaged(own.into(), why));
            }
            _ => {}
        }
        let mut others =
            Vec::from_iter(tasks.in_progress().iter().filter_map(|it| TaskLoop::open(it).ok()?));
        if let Some(at) =
            others.iter().position(|task_loop| task_loop.task.sessions.contains(&self.session()))
        {
            return Some(Found::Own(others.swap_remove(at).into()));
        }
        others.retain(|task_loop| task_loop.task.root.is_dir());
        (!others.is_empty()).then_some(Found::Others(others))
    }

    fn root(&self) -> &Path {
        self.cx.world.roots().project.last().map_or(Path::new("/"), |root| root)
    }

    fn session(&self) -> String {
        let id = self.cx.event.session_id.as_deref().unwrap_or_default();
        format!("{}/{id}", self.runtime.index.header.harness)
    }

    /// At the start of a session, a subagent or a turn.
    fn brief(&self, task_loop: &mut TaskLoop, verdict: &mut Verdict) -> Result<()> {
        // Without the record, the session is still gated wherever the task's checkout is.
        task_loop.add_session(&self.session()).ok();
        let heard = self.apply_prompt(task_loop, verdict);
        if self.capabilities.context {
            let briefing = messages::briefing(task_loop);
            verdict.context = Some(before(briefing, Cap::SEPARATOR, verdict.context.take()));
        }
        heard
    }

    fn apply_prompt(&self, task_loop: &mut TaskLoop, verdict: &mut Verdict) -> Result<()> {
        let Some(prompt) = &self.cx.event.prompt else { return Ok(()) };
        let command = UserCommand::parse(&prompt.text);
        let from_user = self.is_users(command.as_ref());
        let start = prompt.text.split_whitespace().next().unwrap_or_default().to_uppercase();
        if let (true, None, Some(verb)) = (from_user, &command, Verb::mentioned_in(&start)) {
            tell(
                verdict,
                &format!(
                    "{verb} counts only as the whole prompt, in capitals, so nothing has moved."
                ),
            );
        }
        let report = task_loop.handle(&TaskInput::Prompt { from_user, command })?;
        messages::notice(task_loop, &report).inspect(|news| tell(verdict, news));
        Ok(())
    }

    /// A prompt that was scheduled before the task began looks typed, but for the transcript.
    fn is_users(&self, command: Option<&UserCommand>) -> bool {
        let (event, Runtime { home, codec, index, .. }) = (self.cx.event, self.runtime);
        let is_scheduled = || {
            let scheduled = codec.value_of(&Question {
                topic: "scheduled_prompt",
                site: &home.site(&index.header.settings, None),
                commands: &[],
                transcript_path: event.transcript_path.as_deref(),
                program: None,
            });
            scheduled
                .ok()
                .flatten()
                .is_some_and(|text| UserCommand::parse(&text).as_ref() == command)
        };
        event.is_users_prompt()
            && event.agent_id.is_none()
            && !(command.is_some() && is_scheduled())
    }

    fn stop(&self, task_loop: &mut TaskLoop, verdict: &mut Verdict) -> Result<()> {
        let Runtime { home, scope, venue, .. } = self.runtime;
        let place =
            venue.map_or_else(|| Place::checkout(scope, self.root()), |one| one.place.clone());
        let mut files = self.cx.world.roots().harness_config.clone();
        files.extend(OWN_FILES.map(|file| task_loop.task.root.join(file)));
        let store = task_loop.store.clone();
        let report = match task_loop.stop(|| TamperCheck::new(home, &place, &store, files)) {
            Ok(report) => report,
            Err(error) => {
                if task_loop.awaits_verification()
                    && self.capabilities.deny
                    && self.count_refusal(task_loop)
                {
                    let reason = messages::unrecorded_stop_refusal(
                        task_loop,
                        &style_text::error_chain(&error),
                    );
                    (verdict.decision, verdict.reason) = (Decision::Deny, Some(reason));
                }
                return Err(error.into());
            }
        };
        messages::notice(task_loop, &report).inspect(|news| tell(verdict, news));
        if let Some(reason) =
            messages::stop_refusal(task_loop, &report).filter(|_| self.capabilities.deny)
        {
            (verdict.decision, verdict.reason) = (Decision::Deny, Some(reason));
        }
        Ok(())
    }

    /// Where the task's record cannot be written, empty files keep the count. False once the stops
    /// are used up, or if nothing could count them.
    fn count_refusal(&self, task_loop: &TaskLoop) -> bool {
        let Runtime { home, scope, .. } = self.runtime;
        let turn = self.cx.event.turn_id.as_deref().unwrap_or_default();
        let entries = task_loop.task.history.len();
        (task_loop.task.progress.refused_stops..MAX_STOP_REFUSALS).any(|count| {
            let topic = format!("unrecorded stop {turn} {entries} {count}");
            Marker::user_told(&home.state_dir(), scope, &self.session(), &topic)
                .set()
                .unwrap_or(false)
        })
    }

    fn despite_damage(
        &self,
        store: &TaskStore,
        why: &Diagnostic,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let event = self.cx.event;
        let command = event.prompt.as_ref().and_then(|prompt| UserCommand::parse(&prompt.text));
        let cancels = command.as_ref().is_some_and(|command| command.verb == Verb::CancelTask);
        let news = match cancels && self.is_users(command.as_ref()) {
            true => messages::set_aside(store.set_aside()?.as_deref()),
            false => messages::damaged(why),
        };
        tell(verdict, &news);
        if self.capabilities.context {
            let own = format!("style: {news}");
            verdict.context = Some(before(own, Cap::SEPARATOR, verdict.context.take()));
        }
        Ok(())
    }
}

fn tell(verdict: &mut Verdict, news: &str) {
    verdict.add_notice(&format!("style: {news}"));
}

fn before(own: String, separator: &str, rest: Option<String>) -> String {
    rest.into_iter().fold(own, |own, rest| own + separator + &rest)
}
