//! The world of a real event: state is kept, checks run, and a mute for one time is used up.

use std::cell::OnceCell;
use std::path::Path;

use style_engine::git::{Git, GitQuery};
use style_engine::{
    AssistantText, CheckResult, CheckRun, Disk, Effort, Event, Exception, PredicateResult,
    PredicateRun, RecordedInputs, RecordingDisk, Roots, Session, World, WorldError,
};
use style_store::ScopeData;

use crate::event_services::{EventServices, session_error, topic};
use crate::{RealDisk, RuleLocation, Runtime, Waivers, roots};

pub struct LiveWorld<'a> {
    services: EventServices<'a>,
    location: &'a RuleLocation,
    roots: OnceCell<Roots>,
    disk: RecordingDisk<RealDisk>,
    waivers: &'a Waivers<'a>,
}

impl<'a> LiveWorld<'a> {
    pub fn new(
        runtime: Runtime<'a>,
        location: &'a RuleLocation,
        event: &'a Event,
        waivers: &'a Waivers<'a>,
    ) -> Self {
        Self {
            services: EventServices::new(runtime, event, true),
            location,
            roots: OnceCell::new(),
            disk: RecordingDisk::off(RealDisk),
            waivers,
        }
    }

    /// From now on, keeps a copy of all that the rules read.
    pub fn start_recording(&mut self) {
        self.disk = RecordingDisk::new(RealDisk);
    }

    pub fn take_recorded(&self) -> RecordedInputs {
        self.disk.take()
    }

    /// What plugins have logged or printed, which may quote the event.
    pub fn take_plugin_log(&self) -> Vec<String> {
        self.services.plugins.take_log()
    }

    /// What the payload says, else what the codec can find out.
    fn fact(&self, topic: &str, in_payload: &Option<String>) -> Result<Option<String>, WorldError> {
        if in_payload.is_some() {
            return Ok(in_payload.clone());
        }
        let value = self.services.ask_codec(topic)?;
        self.disk.record_fact(topic, value.as_deref());
        Ok(value)
    }

    fn find_roots(&self) -> Roots {
        let runtime = self.services.runtime;
        let no_data = ScopeData::default();
        let scope_data = self.services.scope_data().unwrap_or(&no_data);
        if let Some(roots) = self.location.roots(runtime.home, scope_data) {
            return roots;
        }
        let roots = roots::all(self.services.find_project(scope_data), runtime.home, scope_data);
        Roots { checkouts: Some(runtime.all_checkouts(&roots)), ..roots }
    }
}

impl World for LiveWorld<'_> {
    fn roots(&self) -> &Roots {
        self.roots.get_or_init(|| self.find_roots())
    }

    fn disk(&self) -> &dyn Disk {
        &self.disk
    }

    fn unrecorded_disk(&self) -> &dyn Disk {
        &RealDisk
    }

    fn git(&self, dir: &Path, query: GitQuery) -> Result<Vec<String>, WorldError> {
        let answer = self.services.git.ask(dir, query)?;
        self.disk.record_git(dir, query, &answer);
        Ok(answer)
    }

    fn exit_code(&self) -> Option<i32> {
        let code = self.services.transcript().exit_code()?;
        self.disk.record_fact(topic::EXIT_CODE, Some(&code.to_string()));
        Some(code)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.services.runtime.home.variable(name)
    }

    fn wrappers(&self) -> &[Vec<String>] {
        &self.services.runtime.index.header.wrappers
    }

    fn harness_name(&self) -> &str {
        &self.services.runtime.index.header.harness
    }

    fn harness_version(&self) -> Option<String> {
        self.services.runtime.index.header.harness_version.clone()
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
        let result = self.services.run_check(run, self.roots());
        self.disk.record_check(run, &result);
        result
    }

    fn predicate(&self, run: &PredicateRun) -> Result<PredicateResult, WorldError> {
        self.services.run_predicate(run, self)
    }

    fn new_assistant_text(&self) -> Result<AssistantText, WorldError> {
        let text = self.services.transcript().new_assistant_text(self)?;
        self.disk.record_assistant_text(&text);
        Ok(text)
    }

    fn reply_id(&self) -> Option<String> {
        let id = self.services.reply_id();
        self.disk.record_fact(topic::REPLY, id.as_deref());
        id
    }

    fn was_compacted(&self) -> bool {
        let was_compacted = self.services.transcript().shows_new_compaction(self);
        if was_compacted {
            self.disk.record_fact(topic::COMPACTION, Some("true"));
        }
        was_compacted
    }

    fn is_muted(&self, rule: &str, would_fire: bool) -> bool {
        self.waivers.is_muted(&self.location.place, self.services.event, rule, would_fire)
    }

    fn is_let_through(&self) -> bool {
        self.waivers.has_pass(self.services.event)
    }

    fn exceptions(&self, rule: &str) -> Vec<Exception> {
        self.services.exceptions(rule)
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), WorldError> {
        let file = self.services.session_file(&self.services.runtime.home.state_dir())?;
        file.update(update).map_err(session_error)
    }
}
