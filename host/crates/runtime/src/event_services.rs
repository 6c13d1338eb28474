//! What the live and the simulated world do alike during one event.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use style_engine::{
    CheckResult, CheckRun, Effort, Event, Exception, PredicateResult, PredicateRun, Roots, World,
    WorldError,
};
use style_store::{
    IndexError, Scope, ScopeData, SessionError, SessionFile, project, user_exceptions,
};
use style_sys::disk::real_path;
use style_text::error_chain;
use style_wasm::Question;

use crate::checks::CheckRunner;
use crate::plugins::{PluginCall, PluginRunner};
use crate::real_git::RealGit;
use crate::transcript::Transcript;
use crate::{Runtime, effort, roots};

/// The topics of the facts that are asked of a codec, or kept in a recording.
pub(crate) mod topic {
    pub(crate) const MODEL: &str = "model";
    pub(crate) const PROVIDER: &str = "provider";
    pub(crate) const EFFORT: &str = "thinking_effort";
    pub(crate) const REPLY: &str = "reply";
    pub(crate) const EXIT_CODE: &str = "exit_code";
    pub(crate) const COMPACTION: &str = "compaction";
}

#[derive(Debug, thiserror::Error)]
#[error("the payload has no session id")]
struct NoSessionId;

/// Its causes quote nothing, so all of them go into the summary.
pub(crate) fn session_error(error: SessionError) -> WorldError {
    let summary = error_chain(&error);
    WorldError::new(error).with_summary(summary)
}

pub(crate) struct EventServices<'a> {
    pub runtime: Runtime<'a>,
    pub event: &'a Event,
    pub plugins: PluginRunner,
    pub git: RealGit,
    checks: CheckRunner,
    /// `None` if it cannot be read.
    scope_data: OnceCell<Option<ScopeData>>,
    reply_id: OnceCell<Option<String>>,
    /// Each by the name of its override.
    exceptions: OnceCell<Vec<(String, Exception)>>,
    /// Whether to give a transcript time to catch up with the event.
    waits_for_transcript: bool,
}

impl<'a> EventServices<'a> {
    pub(crate) fn new(runtime: Runtime<'a>, event: &'a Event, waits_for_transcript: bool) -> Self {
        Self {
            runtime,
            event,
            plugins: PluginRunner::default(),
            git: RealGit::default(),
            checks: CheckRunner::starting_now(),
            scope_data: OnceCell::new(),
            reply_id: OnceCell::new(),
            exceptions: OnceCell::new(),
            waits_for_transcript,
        }
    }

    pub(crate) fn scope_data(&self) -> Option<&ScopeData> {
        self.scope_data.get_or_init(|| self.runtime.index.scope_data().ok()).as_ref()
    }

    /// The root of the project that the event belongs to.
    pub(crate) fn find_project(&self, scope_data: &ScopeData) -> PathBuf {
        let Runtime { home, scope, index, .. } = self.runtime;
        let cwd = self.event.cwd.as_deref();
        roots::project_root(home, scope, cwd, &index.header.settings, scope_data)
    }

    pub(crate) fn session_file(&self, state_dir: &Path) -> Result<SessionFile, WorldError> {
        let Some(id) = &self.event.session_id else { return Err(WorldError::new(NoSessionId)) };
        Ok(SessionFile::new(state_dir, self.runtime.scope, &self.runtime.index.header.harness, id))
    }

    pub(crate) fn ask_codec(&self, topic: &str) -> Result<Option<String>, WorldError> {
        let question = Question {
            topic,
            site: &self.runtime.site(),
            commands: &[],
            transcript_path: self.event.transcript_path.as_deref(),
            program: None,
        };
        self.runtime.codec.value_of(&question).map_err(WorldError::from)
    }

    pub(crate) fn grade_effort(&self, word: Option<String>) -> Result<Option<Effort>, WorldError> {
        let Some(word) = word else { return Ok(None) };
        let Runtime { home, index, .. } = self.runtime;
        effort::grade(word, &index.header, home).map(Some).map_err(WorldError::new)
    }

    pub(crate) fn transcript(&self) -> Transcript<'a> {
        Transcript { runtime: self.runtime, event: self.event, may_wait: self.waits_for_transcript }
    }

    pub(crate) fn reply_id(&self) -> Option<String> {
        self.reply_id.get_or_init(|| self.transcript().reply_id()).clone()
    }

    /// Those that the project around the event makes to a rule of the user's.
    pub(crate) fn exceptions(&self, rule: &str) -> Vec<Exception> {
        let all = self.exceptions.get_or_init(|| self.read_exceptions().unwrap_or_default());
        let about = all.iter().filter(|(name, _)| user_exceptions::is_about(name, rule));
        about.map(|(_, exception)| exception.clone()).collect()
    }

    fn read_exceptions(&self) -> Option<Vec<(String, Exception)>> {
        let cwd = self.event.cwd.as_ref().filter(|_| *self.runtime.scope == Scope::User)?;
        let root = project::enclosing(Path::new(cwd))?;
        let spellings = [root.to_owned(), real_path(root)];
        let in_force = user_exceptions::in_force(self.runtime.home, root).into_iter();
        Some(
            in_force
                .filter_map(|(name, changes)| {
                    Some((name, changes.exception()?.bound_to(&spellings)))
                })
                .collect(),
        )
    }

    pub(crate) fn run_check(&self, run: &CheckRun, roots: &Roots) -> CheckResult {
        match (self.scope_data(), roots.project.first()) {
            (Some(scope_data), Some(root)) => self.checks.run(run, self.event, root, scope_data),
            _ => CheckResult::Broken(IndexError::Damaged.to_string()),
        }
    }

    pub(crate) fn run_predicate(
        &self,
        run: &PredicateRun,
        world: &dyn World,
    ) -> Result<PredicateResult, WorldError> {
        let (Some(scope_data), Some(root)) = (self.scope_data(), world.roots().project.first())
        else {
            return Err(WorldError::new(IndexError::Damaged));
        };
        let call = PluginCall {
            library: self.runtime.library,
            scope_data,
            package: run.package,
            id: &run.predicate.plugin,
            root,
        };
        self.plugins.predicate(&call, run, self.event, world)
    }
}
