//! The gate at the end of a turn: it verifies the step, and refuses the stop if that fails.

use style_engine::{Decision, Verdict};
use style_loop::{LoopError, MAX_STOP_REFUSALS, OWN_FILES, TamperCheck, TaskLoop, messages};
use style_store::markers::Marker;
use style_text::error_chain;

use super::{GatedEvent, tell_user};

impl GatedEvent<'_, '_> {
    pub(super) fn verify_stop(
        &self,
        task_loop: &mut TaskLoop,
        verdict: &mut Verdict,
    ) -> Result<(), LoopError> {
        let (home, place) = (self.runtime.home, &self.location.place);
        let mut protected = self.cx.world.roots().harness_config.clone();
        protected.extend(OWN_FILES.map(|file| task_loop.task.root.join(file)));
        let store = task_loop.store.clone();
        let report = match task_loop.stop(|| TamperCheck::new(home, place, &store, protected)) {
            Ok(report) => report,
            Err(error) => {
                if task_loop.awaits_verification()
                    && self.capabilities.deny
                    && self.count_unrecorded_refusal(task_loop)
                {
                    let reason = messages::unrecorded_stop_refusal(task_loop, &error_chain(&error));
                    (verdict.decision, verdict.reason) = (Decision::Deny, Some(reason));
                }
                return Err(error);
            }
        };
        if let Some(news) = messages::notice(task_loop, &report) {
            tell_user(verdict, &news);
        }
        if self.capabilities.deny
            && let Some(reason) = messages::stop_refusal(task_loop, &report)
        {
            (verdict.decision, verdict.reason) = (Decision::Deny, Some(reason));
        }
        Ok(())
    }

    /// Where the task's record cannot be written, empty files keep the count. False once the
    /// refusals are used up, or if nothing could count them.
    fn count_unrecorded_refusal(&self, task_loop: &TaskLoop) -> bool {
        let state_dir = self.runtime.home.state_dir();
        let turn = self.cx.event.turn_id.as_deref().unwrap_or_default();
        let entries = task_loop.task.history.len();
        for count in task_loop.task.progress.refused_stops..MAX_STOP_REFUSALS {
            let topic = format!("unrecorded stop {turn} {entries} {count}");
            let marker = Marker::user_told(&state_dir, self.runtime.scope, &self.session(), &topic);
            if marker.set().unwrap_or(false) {
                return true;
            }
        }
        false
    }
}
