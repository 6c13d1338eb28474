//! What the engine can reach during a scan: real files, but no harness, model or session.

use style_engine::{
    CheckResult, CheckRun, Disk, Event, PredicateResult, PredicateRun, Roots, World, WorldError,
};
use style_runtime::RealDisk;
use style_runtime::checks::CheckRunner;
use style_runtime::plugins::{PluginCall, PluginRunner};

use super::request::ScanRequest;

pub(super) struct ScanWorld<'a> {
    request: &'a ScanRequest<'a>,
    roots: &'a Roots,
    event: &'a Event,
}

impl<'a> ScanWorld<'a> {
    pub(super) fn new(request: &'a ScanRequest, roots: &'a Roots, event: &'a Event) -> Self {
        Self { request, roots, event }
    }
}

impl World for ScanWorld<'_> {
    fn harness_name(&self) -> &str {
        "scan"
    }

    fn is_in_session(&self) -> bool {
        false
    }

    fn roots(&self) -> &Roots {
        self.roots
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.request.home.variable(name)
    }

    fn disk(&self) -> &dyn Disk {
        &RealDisk
    }

    fn check(&self, run: &CheckRun) -> CheckResult {
        if !self.request.runs_checks {
            return CheckResult::Skipped;
        }
        CheckRunner::starting_now().run(
            run,
            self.event,
            &self.roots.project[0],
            self.request.scope_data,
        )
    }

    fn predicate(&self, run: &PredicateRun) -> Result<PredicateResult, WorldError> {
        let call = PluginCall {
            library: self.request.library,
            scope_data: self.request.scope_data,
            package: run.package,
            id: &run.predicate.plugin,
            root: &self.roots.project[0],
        };
        PluginRunner::default().predicate(&call, run, self.event, self)
    }
}
