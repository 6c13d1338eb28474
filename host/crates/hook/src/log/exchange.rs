//! A call as a recording keeps it.

use std::path::PathBuf;
use std::time::SystemTime;

use style_engine::harness::Reply;
use style_engine::{Action, Stage, StageResult};
use style_runtime::roots;
use style_store::Scope;
use style_store::recording::TraceFileError;
use style_store::trace::{Exchange, Payload};

use super::CallLog;
use crate::Output;
use crate::call::Call;

impl CallLog {
    /// Adds the call to the recording, if one of this scope is being made.
    pub(super) fn record(
        &self,
        call: &Call,
        scope: &Scope,
        output: &Output,
    ) -> Result<(), TraceFileError> {
        let Some(recording) = &self.recording else { return Ok(()) };
        if !recording.covers(scope) {
            return Ok(());
        }
        let recorded = self.evaluations.first().map(|logged| logged.recorded.clone());
        recording.append(&Exchange {
            time: SystemTime::now(),
            harness: call.loader.harness().into(),
            scope: scope.to_string(),
            event: call.request.event.clone(),
            native_hook: call.request.native_hook.clone(),
            project: self.project_root(call, scope).filter(|root| root.to_str().is_some()),
            payload: Payload::new(call.payload)?,
            reply: Reply {
                stdout: String::from_utf8_lossy(&output.stdout).into(),
                stderr: String::from_utf8_lossy(&output.stderr).into(),
                exit_code: output.exit_code,
            },
            recorded: recorded.unwrap_or_default(),
            unrepeatable: self.why_unrepeatable(call, output).map(String::from),
            plugin_log: self.plugin_log.clone(),
        })
    }

    fn project_root(&self, call: &Call, scope: &Scope) -> Option<PathBuf> {
        if let Some(location) = self.locations.first()
            && location.root.is_some()
        {
            return location.root.clone();
        }
        let index = &call.loader.last_loaded_rules()?.index;
        let cwd = self.event.as_ref().and_then(|event| event.cwd.as_deref());
        let scope_data = index.scope_data().ok()?;
        Some(roots::project_root(call.home(), scope, cwd, &index.header.settings, &scope_data))
    }

    /// Why a replay of this call would not give the same reply.
    fn why_unrepeatable(&self, call: &Call, output: &Output) -> Option<&'static str> {
        if self.is_waiting_for_sync {
            Some("the rules were waiting for `style sync`")
        } else if self.has_open_task {
            Some("a gated task was open")
        } else if self.has_any_failure() {
            Some("something failed")
        } else if self.locations.len() > 1 || self.locations.iter().any(|place| !place.has_session)
        {
            Some("the call reached into another checkout")
        } else if call.request.refusal_code.is_some() && output.refuses_by_exit_code() {
            Some("the refusal was given by exit code")
        } else if self.has_trace_with(Stage::Block, StageResult::Muted) {
            Some("a rule was muted")
        } else if self.has_amendment() {
            Some("the rules of all scopes had a say in approving or changing the call")
        } else {
            None
        }
    }

    fn has_amendment(&self) -> bool {
        let mut traces = self.evaluations.iter().flat_map(|logged| &logged.evaluation.traces);
        traces.any(|trace| {
            let was_weighed = trace.action == Action::Allow
                && trace.step(Stage::When) != StageResult::NotEvaluated;
            was_weighed || (trace.action.properties().amends && trace.fired())
        })
    }

    fn has_any_failure(&self) -> bool {
        !self.failures.is_empty()
            || self.has_trace_with(Stage::When, StageResult::Error)
            || self.evaluations.iter().any(|logged| logged.evaluation.state_failure.is_some())
    }

    fn has_trace_with(&self, stage: Stage, result: StageResult) -> bool {
        let mut traces = self.evaluations.iter().flat_map(|logged| &logged.evaluation.traces);
        traces.any(|trace| trace.step(stage) == result)
    }
}
