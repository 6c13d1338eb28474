//! A made-up session, whose payloads the runtime answers in a project and a home that hold nothing
//! of the user's. This is all that a test asks of the runtime.

use std::collections::HashMap;
use std::fs;
use std::mem::take;
use std::path::{Path, PathBuf};

use style_engine::git::{Staging, branch_after};
use style_engine::{AssistantText, Condition, Disk, Event, EventContext, Session, normalize_path};
use style_package::{Given, Input, Rule, TestCase};
use style_runtime::{
    Answer, Checks, Detail, DryRun, DryRunError, Facts, Inputs, ProjectRoot, Runtime,
};
use style_store::{Home, Index, Scope};
use style_wasm::{Library, LoadedCodec};
use tempfile::TempDir;

use super::error::SetupError;
use super::files::MemoryDisk;
use super::left_files::{LeftFile, files_left_by};
use super::repository::MemoryRepository;

/// Neither is in a temporary directory, about which rules often make exceptions.
const PROJECT: &str = "/srv/style-test/project";
const USER_HOME: &str = "/home/style-test";

#[derive(Clone, Copy, Default)]
pub struct SessionOptions {
    pub run_checks: bool,
    /// Whether the project is a real, temporary directory, for checks and plugins to look into.
    pub has_real_project: bool,
    /// Whether every entry is traced, with the reason for each miss.
    pub explains: bool,
}

impl SessionOptions {
    pub(super) fn for_rule(rule: &Rule, may_run_checks: bool) -> Self {
        let when = &rule.behaviour.when;
        let run_checks = may_run_checks && rule.behaviour.shell_commands().next().is_some();
        let has_plugin = when.leaves().iter().any(|leaf| matches!(leaf, Condition::Predicate(_)));
        Self {
            run_checks,
            has_real_project: run_checks || has_plugin,
            // A check must not be run a second time only to say why the case failed.
            explains: run_checks,
        }
    }
}

/// One call of the hook.
pub struct HookCall {
    pub payload: Vec<u8>,
    pub answer: Answer,
}

/// One harness, with the files and the state that the calls so far have left.
pub struct TestSession<'a> {
    pub(super) harness: &'a LoadedCodec,
    library: &'a Library,
    index: &'a Index,
    options: SessionOptions,
    home: Home,
    project: PathBuf,
    disk: MemoryDisk,
    repository: MemoryRepository,
    temp_dir: Option<TempDir>,
    given: Given,
    /// What the model has written before the next call.
    pub(super) assistant_text: Option<AssistantText>,
    sessions: HashMap<String, Session>,
    has_skipped_a_check: bool,
}

impl<'a> TestSession<'a> {
    pub fn new(
        harness: &'a LoadedCodec,
        library: &'a Library,
        index: &'a Index,
        options: SessionOptions,
    ) -> Self {
        Self {
            harness,
            library,
            index,
            options,
            home: Self::home(),
            project: PROJECT.into(),
            disk: MemoryDisk::default(),
            repository: MemoryRepository::default(),
            temp_dir: None,
            given: Given::default(),
            assistant_text: None,
            sessions: HashMap::new(),
            has_skipped_a_check: false,
        }
    }

    /// The home of every test, which does not exist.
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

    /// Answers a payload as a hook that is wired for the event `native` would.
    pub fn send(
        &mut self,
        payload: Vec<u8>,
        native: Option<&str>,
    ) -> Result<HookCall, DryRunError> {
        self.enter_given_turn(&payload, native)?;
        let answer = self.with_dry_run(|dry_run| dry_run.answer(&payload, native))?;
        self.has_skipped_a_check |= answer.skipped_a_check;
        Ok(HookCall { payload, answer })
    }

    /// Shows `look` what the engine makes of an event.
    pub fn examine<T>(&mut self, event: &Event, look: impl FnOnce(&EventContext) -> T) -> T {
        self.with_dry_run(|dry_run| look(&EventContext::new(event, &dry_run.world(event), false)))
    }

    /// Makes the project and the files that the case takes as given.
    pub(super) fn set_up(&mut self, case: &TestCase) -> Result<(), SetupError> {
        if self.options.has_real_project {
            self.project = self.real_project()?;
            fs::create_dir_all(&self.project).map_err(SetupError::Directory)?;
        } else if let Input::Payload { text, .. } = &case.input
            && let Ok(decoded) = self.harness.codec.decode(text.as_bytes(), None, None)
            && let Some(cwd) = decoded.event.cwd
        {
            self.project = self.resolve(&cwd);
        }
        self.given = case.given.clone();
        let stages_itself = case.given.earlier.iter().chain([case]).any(runs_git_add);
        self.repository =
            MemoryRepository::new(&self.project, case.given.branch.as_deref(), !stages_itself);
        for (path, text) in &case.given.files {
            self.write_file(path, text)?;
        }
        Ok(())
    }

    /// Leaves in the repository what this call would, and `with_files` also on the disk.
    pub(super) fn carry_out(&mut self, before: &Event, with_files: bool) -> Result<(), SetupError> {
        let repository = self.repository.clone();
        let (staging, branch, files) = self.examine(before, |cx| {
            let files = if with_files { files_left_by(cx, &repository) } else { Vec::new() };
            (Staging::after_call(cx), branch_after(cx), files)
        });
        repository.update(staging.unwrap_or_default(), branch.unwrap_or_default());
        for LeftFile { path, text, is_as_committed } in files {
            if is_as_committed {
                repository.forget_change(&path);
            }
            match text {
                Some(text) => self.write_file(&path.to_string_lossy(), &text)?,
                None => self.disk.remove(&path),
            }
        }
        Ok(())
    }

    /// What came before a case is not what it is about.
    pub(super) fn forget_skipped_checks(&mut self) {
        self.has_skipped_a_check = false;
    }

    /// A case's path, which starts from the project or with `~/`, as an absolute one.
    pub(super) fn resolve(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(rest) => normalize_path(&self.home.user_home, rest),
            None => normalize_path(&self.project, path),
        }
    }

    pub(super) fn read_file(&self, path: &str) -> Option<String> {
        self.disk.read(&self.resolve(path))
    }

    /// Only a file of the temporary project is ever really written.
    pub(super) fn write_file(&mut self, path: &str, text: &str) -> Result<(), SetupError> {
        let path = self.resolve(path);
        if self.options.has_real_project
            && path.starts_with(self.real_project()?)
            && let Err(source) = write_with_parents(&path, text)
        {
            return Err(SetupError::File { path, source });
        }
        self.disk.write(path, text.into());
        Ok(())
    }

    /// A real directory that is removed when the session is dropped.
    pub(super) fn temp_dir(&mut self) -> Result<PathBuf, SetupError> {
        let dir = match self.temp_dir.take() {
            Some(dir) => dir,
            None => TempDir::with_prefix("style-test-").map_err(SetupError::TempDir)?,
        };
        self.temp_dir.insert(dir).path().canonicalize().map_err(SetupError::Directory)
    }

    fn real_project(&mut self) -> Result<PathBuf, SetupError> {
        Ok(self.temp_dir()?.join("project"))
    }

    /// Makes the given turn that of the payload's session.
    fn enter_given_turn(
        &mut self,
        payload: &[u8],
        native: Option<&str>,
    ) -> Result<(), DryRunError> {
        let Given { turn_files, turn_commands, .. } = &self.given;
        if (turn_files.is_empty() && turn_commands.is_empty()) || !self.sessions.is_empty() {
            return Ok(());
        }
        let files = turn_files.iter().map(|file| self.relative_to_project(file));
        let commands =
            turn_commands.iter().flat_map(|script| style_shell::analyze(script).commands);
        let commands = commands.map(|command| command.render());
        let session = Session::with_turn(files.collect(), commands.collect());
        let event = self.harness.codec.decode(payload, native, None)?.event;
        self.sessions.insert(event.session_id.unwrap_or_default(), session);
        Ok(())
    }

    fn relative_to_project(&self, path: &str) -> String {
        let path = self.resolve(path);
        path.strip_prefix(&self.project).unwrap_or(&path).to_string_lossy().into_owned()
    }

    fn checks(&self) -> Checks {
        match self.given.check_exit {
            Some(code) => Checks::Exit(code as i32),
            None if self.options.run_checks => Checks::Run,
            None => Checks::Skip,
        }
    }

    /// Lends the session's state to a dry run for one event, and takes it back.
    fn with_dry_run<T>(&mut self, work: impl FnOnce(&DryRun) -> T) -> T {
        let Given { model, provider, thinking_effort, .. } = self.given.clone();
        let runtime = Runtime {
            home: &self.home,
            scope: &Scope::User,
            codec: &self.harness.codec,
            library: self.library,
            index: self.index,
        };
        let dry_run = DryRun {
            inputs: Inputs::MadeUpFiles(
                Box::new(self.disk.clone()),
                Box::new(self.repository.clone()),
            ),
            project: ProjectRoot::Default(self.project.clone()),
            facts: Facts { model, provider, thinking_effort, harness_version: None },
            assistant_text: self.assistant_text.take(),
            checks: self.checks(),
            detail: if self.options.explains { Detail::Reasons } else { Detail::None },
            sessions: take(&mut self.sessions).into(),
            ..DryRun::new(runtime)
        };
        let result = work(&dry_run);
        self.sessions = dry_run.sessions.take();
        result
    }
}

fn write_with_parents(path: &Path, text: &str) -> std::io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    fs::write(path, text)
}

fn runs_git_add(case: &TestCase) -> bool {
    let Input::Shell(script) = &case.input else { return false };
    let add = ["git".into(), "add".into()];
    style_shell::analyze(script)
        .commands
        .iter()
        .any(|command| command.invocation(&add, &[]).is_some())
}
