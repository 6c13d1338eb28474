//! A call as a recording keeps it.

use std::time::SystemTime;

use anyhow::Result;
use style_engine::harness::Reply;
use style_engine::{Stage, StageResult, Trace};
use style_runtime::{Decided, roots};
use style_store::Scope;
use style_store::trace::{Exchange, Payload};

use super::CallLog;
use crate::{Call, Output, Request};

impl CallLog {
    pub(super) fn exchange(&self, scope: &Scope, call: &Call, output: &Output) -> Result<Exchange> {
        let Request { event, native_hook, .. } = call.request;
        let cwd = self.event.as_ref().and_then(|event| event.cwd.as_deref());
        let project = self.venues.first().and_then(|(_, root, _)| root.clone()).or_else(|| {
            let index = &call.parts.loaded().pop()?.index;
            Some(roots::project_root(
                &call.request.home,
                scope,
                cwd,
                &index.header.settings,
                &index.scope_data().ok()?,
            ))
        });
        Ok(Exchange {
            time: SystemTime::now(),
            harness: call.parts.harness().into(),
            scope: scope.to_string(),
            event: event.clone(),
            native_hook: native_hook.clone(),
            project: project.filter(|root| root.to_str().is_some()),
            payload: Payload::new(call.payload)?,
            reply: Reply {
                stdout: String::from_utf8_lossy(&output.stdout).into(),
                stderr: String::from_utf8_lossy(&output.stderr).into(),
                exit_code: output.exit_code,
            },
            recorded: self
                .decisions
                .first()
                .map(|(_, decided)| decided.seen.clone())
                .unwrap_or_default(),
            unrepeatable: self.why_unrepeatable(call, output).map(String::from),
            plugin_log: self.plugin_log.clone(),
        })
    }

    fn why_unrepeatable(&self, call: &Call, output: &Output) -> Option<&'static str> {
        let any =
            |test: fn(&Decided) -> bool| self.decisions.iter().any(|(_, decided)| test(decided));
        if self.reminded {
            Some("the rules were waiting for `style sync`")
        } else if self.is_gated {
            Some("a gated task was open")
        } else if !self.failures.is_empty() || any(|decided| !decided.problems.is_empty()) {
            Some("something failed")
        } else if self.venues.len() > 1 || self.venues.iter().any(|(.., is_session)| !is_session) {
            Some("the call reached into another checkout")
        } else if call.request.refusal_code.is_some() && output.exit_code != 0 {
            Some("the refusal was given by exit code")
        } else {
            any(|decided| decided.traces.iter().any(is_muted)).then_some("a rule was muted")
        }
    }
}

fn is_muted(trace: &Trace) -> bool {
    trace.step(Stage::Block) == StageResult::Muted
}
