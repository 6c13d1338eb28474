//! What a call leaves behind: a sign of life, lines in the log, and its part of a recording.

mod exchange;
mod lines;

use std::path::PathBuf;

use lines::LogLines;
use style_engine::{Evaluation, Event, Kind, RecordedInputs, Stage, StageResult};
use style_runtime::{RuleLocation, describe_state_failure};
use style_store::markers::Marker;
use style_store::recording::Recording;
use style_store::{Scope, log, state_dir};
use style_text::error_chain;

use crate::Output;
use crate::call::Call;
use crate::error::HookError;

/// Gathers what happens during a call. Nothing is written until the answer is known.
#[derive(Default)]
pub(crate) struct CallLog {
    recording: Option<Recording>,
    /// Known once the event has been answered.
    event: Option<Event>,
    locations: Vec<LoggedLocation>,
    evaluations: Vec<LoggedEvaluation>,
    failures: Vec<LoggedFailure>,
    /// Only looked up for a recording.
    has_open_task: bool,
    is_waiting_for_sync: bool,
    /// It may quote the event, so it goes only into a recording.
    plugin_log: Vec<String>,
}

struct LoggedLocation {
    scope: Scope,
    root: Option<PathBuf>,
    has_session: bool,
}

struct LoggedEvaluation {
    scope: Scope,
    evaluation: Evaluation,
    recorded: RecordedInputs,
}

struct LoggedFailure {
    scope: Scope,
    /// For stderr. It may quote the event.
    message: String,
    /// For the log.
    summary: String,
}

impl CallLog {
    pub(crate) fn open(call: &Call) -> Self {
        Self { recording: Recording::current(call.home()), ..Self::default() }
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Only for a place that this hook answers for.
    pub(crate) fn note_location(&mut self, call: &Call, location: &RuleLocation) {
        let scope = location.place.scope.clone();
        self.has_open_task |= self.is_recording() && style_loop::has_open_task(call.home(), &scope);
        let root = location.project_checkout().map(|checkout| checkout.root.clone());
        self.locations.push(LoggedLocation { scope, root, has_session: location.has_session });
    }

    pub(crate) fn note_evaluation(
        &mut self,
        scope: &Scope,
        evaluation: Evaluation,
        recorded: RecordedInputs,
    ) {
        for trace in &evaluation.traces {
            tracing::debug!(
                rule = trace.id,
                selector = %trace.step(Stage::Selector),
                when = %trace.step(Stage::When),
                output = %trace.step(Stage::Output),
                failure = trace.failure_summary,
                "evaluated a rule"
            );
        }
        tracing::debug!(%scope, decision = %evaluation.verdict.decision, "evaluated the rules");
        self.evaluations.push(LoggedEvaluation { scope: scope.clone(), evaluation, recorded });
    }

    /// Each as `package/rule`.
    pub(crate) fn refusing_rules(&self) -> Vec<String> {
        let traces = self.evaluations.iter().flat_map(|logged| &logged.evaluation.traces);
        traces
            .filter(|trace| trace.step(Stage::Output) == StageResult::Blocked)
            .map(|trace| trace.rule().into())
            .collect()
    }

    pub(crate) fn note_event(&mut self, event: Event) {
        self.event = Some(event);
    }

    pub(crate) fn note_plugin_log(&mut self, lines: Vec<String>) {
        self.plugin_log.extend(lines);
    }

    pub(crate) fn note_error(&mut self, scope: &Scope, error: &HookError) {
        let (message, summary) = (error_chain(error), error.summary());
        if !matches!(error, HookError::OutOfMemory) {
            tracing::debug!(%scope, cause = summary, "the rules could not be applied");
        }
        self.failures.push(LoggedFailure { scope: scope.clone(), message, summary });
    }

    /// For a message that holds no text from the event.
    pub(crate) fn note_problem(&mut self, scope: &Scope, message: &str) {
        let (message, summary) = (message.into(), message.into());
        self.failures.push(LoggedFailure { scope: scope.clone(), message, summary });
    }

    pub(crate) fn note_waiting_for_sync(&mut self) {
        self.is_waiting_for_sync = true;
    }

    /// A rule's own failure is not among them: the engine tells of that, once a session.
    pub(crate) fn problems_for_stderr(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for logged in &self.evaluations {
            problems.extend(logged.evaluation.state_failure.as_deref().map(describe_state_failure));
        }
        problems.extend(self.failures.iter().map(|failure| failure.message.clone()));
        problems
    }

    /// Nothing here is worth failing an event for, and `style doctor` finds a state directory that
    /// cannot be written.
    pub(crate) fn write(&self, call: &Call, output: &Output) {
        let home = call.home();
        let of_locations = self.locations.iter().map(|location| &location.scope);
        let of_failures = self.failures.iter().map(|failure| &failure.scope);
        let mut scopes = Vec::from_iter(of_locations.chain(of_failures));
        let Some(&first_scope) = scopes.first() else { return };
        let own = scopes.clone();
        scopes.extend(self.evaluations.iter().map(|logged| &logged.scope));
        // A home that is not there is not ours to make.
        if self.evaluations.is_empty() && !home.root.is_dir() {
            return;
        }
        scopes.sort();
        scopes.dedup();
        for scope in scopes {
            if own.contains(&scope) {
                self.mark_signs_of_life(call, scope);
            }
            let mut lines = self.lines(call, scope);
            if scope == first_scope
                && let Err(error) = self.record(call, scope, output)
            {
                Recording::stop(home).ok();
                lines.add_recording_stopped(&error_chain(&error));
            }
            log::append(&home.state_dir(), scope, lines.into_events()).ok();
        }
        if self.event.as_ref().is_none_or(|event| event.kind == Kind::SessionStart) {
            state_dir::expire_if_due(home, style_wasm::is_current_cache_file);
        }
    }

    /// `style doctor` compares these with the harness's own list of sessions.
    fn mark_signs_of_life(&self, call: &Call, scope: &Scope) {
        let (state_dir, harness) = (call.home().state_dir(), call.loader.harness());
        Marker::hook_called(&state_dir, scope, harness).renew().ok();
        let Some(session) = self.session_id() else { return };
        if !self.locations.iter().any(|place| place.scope == *scope && place.has_session) {
            return;
        }
        let is_new = Marker::session_seen(&state_dir, scope, harness, session).renew();
        if is_new.unwrap_or(false) {
            Marker::watching_since(&state_dir, scope, harness).set().ok();
        }
    }

    fn lines(&self, call: &Call, scope: &Scope) -> LogLines {
        let mut lines = LogLines::new(call.loader.harness(), self.session_id());
        for failure in self.failures.iter().filter(|failure| failure.scope == *scope) {
            lines.add_failure(call.request.native_hook.as_deref(), &failure.summary);
        }
        if let Some(event) = &self.event {
            for logged in self.evaluations.iter().filter(|logged| logged.scope == *scope) {
                lines.add_evaluation(event, &logged.evaluation);
            }
        }
        lines
    }

    fn session_id(&self) -> Option<&str> {
        self.event.as_ref()?.session_id.as_deref()
    }
}
