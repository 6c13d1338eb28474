//! The world of a dry run: state stays in memory, and the caller may stand in for any input.

use std::cell::{Cell, OnceCell};
use std::path::Path;

use style_engine::git::{Git, GitQuery};
use style_engine::{
    AssistantText, CheckResult, CheckRun, Disk, Effort, Event, Exception, PredicateResult,
    PredicateRun, RecordedInputs, Roots, Session, World, WorldError,
};
use style_store::mutes::{MuteTerm, Mutes};
use style_store::{Place, Scope, ScopeData};

use super::{Checks, DryRun, Inputs, ProjectRoot};
use crate::event_services::{EventServices, session_error, topic};
use crate::{RealDisk, checks, roots};

pub(super) struct SimulatedWorld<'a> {
    dry_run: &'a DryRun<'a>,
    services: EventServices<'a>,
    roots: OnceCell<Roots>,
    skipped_a_check: Cell<bool>,
}

impl<'a> SimulatedWorld<'a> {
    pub(super) fn new(dry_run: &'a DryRun<'a>, event: &'a Event) -> Self {
        Self {
            dry_run,
            services: EventServices::new(dry_run.runtime, event, false),
            roots: OnceCell::new(),
            skipped_a_check: Cell::new(false),
        }
    }

    pub(super) fn take_plugin_log(&self) -> Vec<String> {
        self.services.plugins.take_log()
    }

    pub(super) fn skipped_a_check(&self) -> bool {
        self.skipped_a_check.get()
    }

    fn recorded(&self) -> Option<&RecordedInputs> {
        match &self.dry_run.inputs {
            Inputs::Recorded(recorded) => Some(recorded),
            Inputs::Real | Inputs::MadeUpFiles(..) => None,
        }
    }

    /// What the payload says, else what was recorded or the codec can find out.
    fn fact(&self, topic: &str, in_payload: &Option<String>) -> Result<Option<String>, WorldError> {
        if in_payload.is_some() {
            return Ok(in_payload.clone());
        }
        match self.recorded() {
            Some(recorded) => Ok(recorded.fact(topic)),
            None => self.services.ask_codec(topic),
        }
    }

    fn find_roots(&self) -> Roots {
        let runtime = self.dry_run.runtime;
        let no_data = ScopeData::default();
        let scope_data = self.services.scope_data().unwrap_or(&no_data);
        let project = match &self.dry_run.project {
            ProjectRoot::Default(root) if scope_data.roots.is_empty() => root.clone(),
            _ => self.services.find_project(scope_data),
        };
        let mut roots = roots::all(project, runtime.home, scope_data);
        // Made-up files lie in no other checkout.
        if !matches!(self.dry_run.inputs, Inputs::MadeUpFiles(..)) {
            roots.checkouts = Some(runtime.all_checkouts(&roots));
        }
        roots
    }

    fn skip_check(&self, run: &CheckRun) -> CheckResult {
        if let Some(recorded) = self.recorded()
            && let Some(result) = recorded.check(run)
        {
            return result;
        }
        self.skipped_a_check.set(true);
        CheckResult::Skipped
    }

    /// The place whose mutes count.
    fn place(&self) -> Place {
        let scope = self.dry_run.runtime.scope;
        let root = match (scope, self.services.scope_data()) {
            (Scope::Project(_), Some(scope_data)) => scope_data.roots.first().cloned(),
            _ => None,
        };
        Place { scope: scope.clone(), root }
    }
}

impl World for SimulatedWorld<'_> {
    fn roots(&self) -> &Roots {
        match &self.dry_run.project {
            ProjectRoot::Known(roots) => roots,
            ProjectRoot::OfEvent | ProjectRoot::Default(_) => {
                self.roots.get_or_init(|| self.find_roots())
            }
        }
    }

    fn disk(&self) -> &dyn Disk {
        match &self.dry_run.inputs {
            Inputs::Real => &RealDisk,
            Inputs::MadeUpFiles(disk, _) => disk.as_ref(),
            Inputs::Recorded(recorded) => recorded,
        }
    }

    fn git(&self, dir: &Path, query: GitQuery) -> Result<Vec<String>, WorldError> {
        match &self.dry_run.inputs {
            Inputs::Real => self.services.git.ask(dir, query),
            Inputs::MadeUpFiles(_, git) => git.ask(dir, query),
            Inputs::Recorded(recorded) => recorded.ask(dir, query),
        }
    }

    fn exit_code(&self) -> Option<i32> {
        let Some(recorded) = self.recorded() else { return self.services.transcript().exit_code() };
        let in_event = self.services.event.tool.as_ref()?.exit_code;
        in_event.or_else(|| recorded.fact(topic::EXIT_CODE)?.parse().ok())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.dry_run.runtime.home.variable(name)
    }

    fn wrappers(&self) -> &[Vec<String>] {
        &self.dry_run.runtime.index.header.wrappers
    }

    fn harness_name(&self) -> &str {
        &self.dry_run.runtime.index.header.harness
    }

    fn harness_version(&self) -> Option<String> {
        let installed = &self.dry_run.runtime.index.header.harness_version;
        self.dry_run.facts.harness_version.as_ref().or(installed.as_ref()).cloned()
    }

    fn model(&self) -> Result<Option<String>, WorldError> {
        self.fact(topic::MODEL, &self.services.event.model)
    }

    fn provider(&self) -> Result<Option<String>, WorldError> {
        self.fact(topic::PROVIDER, &self.services.event.provider)
    }

    fn effort(&self) -> Result<Option<Effort>, WorldError> {
        let word = self.fact(topic::EFFORT, &self.services.event.thinking_effort)?;
        self.services.grade_effort(word)
    }

    fn check(&self, run: &CheckRun) -> CheckResult {
        match self.dry_run.checks {
            Checks::Skip => self.skip_check(run),
            Checks::Exit(code) => checks::exited_with(code),
            Checks::Run => self.services.run_check(run, self.roots()),
        }
    }

    fn predicate(&self, run: &PredicateRun) -> Result<PredicateResult, WorldError> {
        self.services.run_predicate(run, self)
    }

    fn new_assistant_text(&self) -> Result<AssistantText, WorldError> {
        if let Some(given) = &self.dry_run.assistant_text {
            return Ok(given.clone());
        }
        let Some(recorded) = self.recorded() else {
            return self.services.transcript().new_assistant_text(self);
        };
        Ok(recorded.assistant_text().unwrap_or_else(|| AssistantText::of(self.services.event)))
    }

    fn reply_id(&self) -> Option<String> {
        match self.recorded() {
            Some(recorded) => recorded.fact(topic::REPLY),
            None => self.services.reply_id(),
        }
    }

    fn was_compacted(&self) -> bool {
        match self.recorded() {
            Some(recorded) => recorded.fact(topic::COMPACTION).is_some(),
            None => self.services.transcript().shows_new_compaction(self),
        }
    }

    fn is_muted(&self, rule: &str, would_fire: bool) -> bool {
        if !self.dry_run.heeds_mutes {
            return false;
        }
        match Mutes::of(self.dry_run.runtime.home, &self.place())
            .covering(rule, self.services.event.session_id.as_deref())
        {
            Some(mute) => would_fire || mute.term != MuteTerm::Once,
            None => false,
        }
    }

    fn exceptions(&self, rule: &str) -> Vec<Exception> {
        if self.dry_run.heeds_mutes { self.services.exceptions(rule) } else { Vec::new() }
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), WorldError> {
        let DryRun { sessions, state_dir, .. } = self.dry_run;
        let id = self.services.event.session_id.clone().unwrap_or_default();
        let so_far = sessions.borrow_mut().remove(&id);
        let mut session = match (so_far, state_dir) {
            (Some(session), _) => session,
            (None, Some(dir)) => self.services.session_file(dir)?.peek().map_err(session_error)?,
            (None, None) => Session::default(),
        };
        update(&mut session);
        sessions.borrow_mut().insert(id, session);
        Ok(())
    }
}
