//! The gate at the start of a session, a subagent or a turn: it acts on the user's command, and
//! briefs the model.

use style_engine::{Cap, Verdict};
use style_loop::{LoopError, TaskInput, TaskLoop, TaskStore, UserCommand, Verb, messages};
use style_text::diagnostic::Diagnostic;
use style_wasm::Question;

use super::{GatedEvent, prepend, tell_user};

impl GatedEvent<'_, '_> {
    pub(super) fn brief(
        &self,
        task_loop: &mut TaskLoop,
        verdict: &mut Verdict,
    ) -> Result<(), LoopError> {
        // Without the record, the session is still gated wherever the task's checkout is.
        task_loop.add_session(&self.session()).ok();
        let applied = self.apply_prompt(task_loop, verdict);
        if self.capabilities.context {
            prepend(&mut verdict.context, messages::briefing(task_loop), Cap::SEPARATOR);
        }
        applied
    }

    fn apply_prompt(
        &self,
        task_loop: &mut TaskLoop,
        verdict: &mut Verdict,
    ) -> Result<(), LoopError> {
        let Some(prompt) = &self.cx.event.prompt else { return Ok(()) };
        let command = UserCommand::parse(&prompt.text);
        let from_user = self.is_typed_by_user(command.as_ref());
        let first_word = prompt.text.split_whitespace().next().unwrap_or_default();
        if from_user
            && command.is_none()
            && let Some(verb) = Verb::mentioned_in(&first_word.to_uppercase())
        {
            let hint = "counts only as the whole prompt, in capitals, so nothing has moved.";
            tell_user(verdict, &format!("{verb} {hint}"));
        }
        let report = task_loop.handle(&TaskInput::Prompt { from_user, command })?;
        if let Some(news) = messages::notice(task_loop, &report) {
            tell_user(verdict, &news);
        }
        Ok(())
    }

    /// Tells of a task that cannot be read. The user can still cancel it.
    pub(super) fn report_damage(
        &self,
        store: &TaskStore,
        damage: &Diagnostic,
        verdict: &mut Verdict,
    ) -> Result<(), LoopError> {
        let news = if self.is_users_cancel() {
            messages::set_aside(store.set_aside()?.as_deref())
        } else {
            messages::damaged(damage)
        };
        tell_user(verdict, &news);
        if self.capabilities.context {
            prepend(&mut verdict.context, format!("style: {news}"), Cap::SEPARATOR);
        }
        Ok(())
    }

    fn is_users_cancel(&self) -> bool {
        let Some(prompt) = &self.cx.event.prompt else { return false };
        let Some(command) = UserCommand::parse(&prompt.text) else { return false };
        command.verb == Verb::CancelTask && self.is_typed_by_user(Some(&command))
    }

    fn is_typed_by_user(&self, command: Option<&UserCommand>) -> bool {
        let event = self.cx.event;
        if !event.is_users_prompt() || event.agent_id.is_some() {
            return false;
        }
        command.is_none() || self.scheduled_command().as_ref() != command
    }

    /// A prompt that was scheduled before the task began looks typed, but for the transcript.
    fn scheduled_command(&self) -> Option<UserCommand> {
        let question = Question {
            topic: "scheduled_prompt",
            site: &self.runtime.site(),
            commands: &[],
            transcript_path: self.cx.event.transcript_path.as_deref(),
            program: None,
        };
        UserCommand::parse(&self.runtime.codec.value_of(&question).ok()??)
    }
}
