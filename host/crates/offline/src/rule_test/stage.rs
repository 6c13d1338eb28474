//! A made-up session. A codec dresses each case as its harness's payloads, and the runtime answers
//! them in a project and a home that hold nothing of the user's.

mod script;

use std::collections::HashMap;
use std::fs;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use style_engine::{AssistantText, Event, EventContext, Session, normalize_path};
use style_package::Given;
use style_package::plan::Plan;
use style_runtime::{Answer, Checks, DryRun, Effects, Facts, Failure, Runtime};
use style_store::{Home, Index, Scope, ScopeData};
use style_wasm::{Library, LoadedCodec, Registry};
use tempfile::TempDir;

use super::files::Files;

/// Neither is in a temporary directory, about which rules often make exceptions.
const PROJECT: &str = "/srv/style-test/project";
const USER_HOME: &str = "/home/style-test";

#[derive(Clone, Copy, Default)]
pub struct SessionOptions {
    pub run_checks: bool,
    /// Whether the project is a real, temporary directory, for checks and plugins to look into.
    pub has_real_project: bool,
    pub explains: bool,
}

pub struct TestSession<'a> {
    known: &'a LoadedCodec,
    library: &'a Library,
    index: &'a Index,
    manner: SessionOptions,
    home: Home,
    project: PathBuf,
    files: Files,
    scratch: Option<TempDir>,
    given: Given,
    words: Option<AssistantText>,
    sessions: HashMap<String, Session>,
    has_skipped_a_check: bool,
}

/// One call of the hook.
pub struct HookCall {
    pub payload: Vec<u8>,
    pub answer: Answer,
}

/// Why a case was not played to its end.
pub enum CaseError {
    /// The harness has no such event or call.
    Unplayable(String),
    Failed(String),
}

impl From<anyhow::Error> for CaseError {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

impl From<Failure> for CaseError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.message)
    }
}

/// The index that `link` would write for this plan, in a stage's home.
pub fn index_of(
    plan: &Plan,
    scope_data: ScopeData,
    known: &LoadedCodec,
    registry: &Registry,
) -> Result<Index> {
    let bytes =
        style_install::index_of(plan, scope_data.into(), known, registry, &TestSession::home())?;
    Ok(Index::from_bytes(bytes)?)
}

impl<'a> TestSession<'a> {
    pub fn new(
        known: &'a LoadedCodec,
        library: &'a Library,
        index: &'a Index,
        manner: SessionOptions,
    ) -> Self {
        Self {
            known,
            library,
            index,
            manner,
            home: Self::home(),
            project: PROJECT.into(),
            files: Files::default(),
            scratch: None,
            given: Given::default(),
            words: None,
            sessions: HashMap::new(),
            has_skipped_a_check: false,
        }
    }

    pub fn home() -> Home {
        Home::stand_in(Home::default_root(Path::new(USER_HOME)), USER_HOME.into())
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    /// For payloads that come with a project of their own.
    pub fn move_to(&mut self, project: PathBuf) {
        self.project = project;
    }

    pub fn has_skipped_a_check(&self) -> bool {
        self.has_skipped_a_check
    }

    pub fn send(&mut self, payload: Vec<u8>, native: Option<&str>) -> Result<HookCall, Failure> {
        self.enter_turn(&payload, native)?;
        let answer = self.with_runtime(|runtime| runtime.answer(&payload, native))?;
        Ok(HookCall { payload, answer })
    }

    /// Shows `look` what the engine makes of an event.
    pub fn examine<T>(
        &mut self,
        event: &Event,
        look: impl FnOnce(&EventContext) -> T,
    ) -> Result<T, Failure> {
        self.with_runtime(|runtime| runtime.decide_among(&[], event, |cx, _| look(cx)))
    }

    fn with_runtime<T>(&mut self, work: impl FnOnce(&Runtime) -> T) -> T {
        let Given { check_exit, model, provider, thinking_effort, .. } = self.given.clone();
        let unless_given = if self.manner.run_checks { Checks::Run } else { Checks::Skip };
        let runtime = Runtime {
            home: &self.home,
            scope: &Scope::User,
            codec: &self.known.codec,
            library: self.library,
            index: self.index,
            venue: None,
            effects: Effects::dry_run(DryRun {
                sessions: take(&mut self.sessions).into(),
                facts: Facts { model, provider, thinking_effort, harness_version: None },
                checks: check_exit.map_or(unless_given, |code| Checks::Exit(code as i32)),
                project: Some(self.project.clone()),
                disk: Some(Box::new(self.files.clone())),
                words: self.words.take().into(),
                explains: self.manner.explains,
                ..DryRun::default()
            }),
        };
        let result = work(&runtime);
        if let Some(dry_run) = runtime.effects.as_dry_run() {
            self.sessions = dry_run.sessions.take();
            self.has_skipped_a_check |= dry_run.skipped_a_check.get();
        }
        result
    }

    /// Makes the given turn that of the payload's session.
    fn enter_turn(&mut self, payload: &[u8], native: Option<&str>) -> Result<(), Failure> {
        let Given { turn_files, turn_commands, .. } = &self.given;
        if turn_files.is_empty() && turn_commands.is_empty() {
            return Ok(());
        }
        let files = turn_files.iter().map(|file| {
            let path = self.resolve(file);
            path.strip_prefix(&self.project).unwrap_or(&path).to_string_lossy().into_owned()
        });
        let commands =
            turn_commands.iter().flat_map(|script| style_shell::analyze(script).commands);
        let turn = Session::with_turn(files.collect(), commands.map(|one| one.render()).collect());
        let event = self.known.codec.decode(payload, native, None)?.event;
        self.sessions.insert(event.session_id.unwrap_or_default(), turn);
        Ok(())
    }

    fn resolve(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(rest) => normalize_path(&self.home.user_home, rest),
            None => normalize_path(&self.project, path),
        }
    }

    /// A real directory that goes when the stage does.
    fn scratch(&mut self) -> Result<PathBuf> {
        let made = self.scratch.take().map_or_else(|| TempDir::with_prefix("style-test-"), Ok);
        let dir = self.scratch.insert(made.context("cannot make a temporary directory")?);
        Ok(dir.path().canonicalize()?)
    }

    fn make_project(&mut self) -> Result<()> {
        self.project = self.scratch()?.join("project");
        Ok(fs::create_dir_all(&self.project)?)
    }

    /// Only a file of the temporary project is ever really written.
    fn put(&mut self, path: &str, text: &str) -> Result<()> {
        let path = self.resolve(path);
        if self.manner.has_real_project && path.starts_with(self.scratch()?.join("project")) {
            let made = path.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::write(&path, text))
                .with_context(|| format!("cannot make {}", path.display()))?;
        }
        self.files.put(path, text.into());
        Ok(())
    }
}
