//! What the user does to one checkout from their own terminal.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use style_store::{Home, Scope};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use super::config::LoopConfig;
use super::driver::TaskLoop;
use super::machine::Progress;
use super::plan::PLAN_FILE;
use super::snapshot::{FileChange, Repository, Restoration, SnapshotId};
use super::store::TaskStore;
use super::task::{Actor, HistoryEntry, Task};
use super::tasks::Tasks;
use super::verify::Verification;
use super::{plan, verify};

const MAX_LABEL_BYTES: usize = 64;

pub struct TaskCheckout {
    pub root: PathBuf,
    pub store: TaskStore,
}

pub struct NewTask {
    pub goal: String,
    pub constraints: Vec<String>,
    pub agents: BTreeSet<String>,
}

fn no_task() -> Diagnostic {
    Diagnostic::error(Code::NoTask, "no task is in progress here")
        .help("begin one with `style loop start GOAL`")
}

impl TaskCheckout {
    pub fn new(home: &Home, scope: &Scope, root: &Path) -> Self {
        let store = TaskStore { git_time: None, ..Tasks::of(home, scope).store_at(root) };
        Self { root: store.owner.root.clone(), store }
    }

    pub fn repository(&self) -> Result<Repository> {
        Repository::open(&self.store)
    }

    /// The task in progress.
    pub fn task_loop(&self) -> Result<TaskLoop, Diagnostic> {
        TaskLoop::open(&self.store)?.ok_or_else(no_task)
    }

    /// The task in progress, else the last one.
    pub fn latest(&self) -> Result<Task, Diagnostic> {
        self.store.latest()?.ok_or_else(no_task)
    }

    pub fn start(&self, brief: NewTask, config: &LoopConfig) -> Result<TaskLoop> {
        let repository = self.repository()?;
        let locked = self.store.lock()?;
        let earlier = self.store.latest()?;
        if let Some(task) = earlier.as_ref().filter(|task| !task.progress.state.is_over()) {
            let message = format!("a task is in progress here, in state `{}`", task.progress.state);
            let open = Diagnostic::error(Code::TaskInProgress, message);
            return Err(open.help("finish it, or end it with `style loop cancel`").into());
        }
        let paused_at = repository.take()?;
        repository.keep(&paused_at)?;
        // The last task's plan must not be offered as this one's. Its record has the steps.
        let left = plan::read(&self.root, config).ok().map(|plan| plan.hash);
        if earlier.and_then(|task| task.progress.plan).is_some_and(|plan| Some(plan.hash) == left) {
            fs::remove_file(self.root.join(PLAN_FILE)).context("cannot remove the last plan")?;
        }
        let mut task = Task {
            root: self.root.clone(),
            goal: brief.goal,
            constraints: brief.constraints,
            config: config.text.clone(),
            agents: brief.agents,
            sessions: BTreeSet::new(),
            progress: Progress::default(),
            step_snapshots: Vec::new(),
            paused_at,
            exempt: BTreeSet::new(),
            out_of_scope: BTreeSet::new(),
            history: Vec::new(),
        };
        task.record(Actor::User, "start", None);
        locked.save(&task)?;
        self.let_go_of_earlier_tasks(&repository);
        Ok(TaskLoop::new(&self.store, task)?)
    }

    /// Failing to do so only costs space.
    fn let_go_of_earlier_tasks(&self, repository: &Repository) {
        let tasks = &self.store.tasks;
        tasks.expire();
        // A task that was inherited shares its snapshots with the original.
        let keys = tasks.open_keys().unwrap_or_default();
        let stores = keys.iter().filter_map(|key| TaskStore::known(tasks, key));
        let open = Vec::from_iter(stores.filter_map(|store| store.open().ok()?));
        if !open.is_empty() {
            repository.keep_only(&open.iter().flat_map(Task::trees).collect()).ok();
        }
    }

    /// The step's changes: so far, if it is still open.
    pub fn step_span(
        &self,
        repository: &Repository,
        step: Option<&str>,
    ) -> Result<(SnapshotId, SnapshotId)> {
        let task = self.latest()?;
        let (_, mark) = task.started_step(step)?;
        Ok((mark.start.clone(), mark.end.clone().map_or_else(|| repository.take(), Ok)?))
    }

    /// Runs one target, or `all`. It moves nothing.
    pub fn verify(&self, name: &str, config: &LoopConfig) -> Result<Vec<Verification>> {
        let known = config.target_names();
        let unknown =
            Diagnostic::error(Code::UnknownTarget, format!("there is no target `{name}`"));
        ensure!(known.contains(&name), unknown.help(suggest(name, &known)));
        let verifications = verify::run(&[name.into()], config, &self.root, &self.store);
        // The agent may run this too, from a sandbox in which our state cannot be written.
        if let Ok(Some(_)) = self.store.open()
            && let Ok(locked) = self.store.lock()
        {
            let note = |task: &mut Task| {
                record(task, "verify").exit_codes = verify::exit_codes(&verifications);
            };
            locked.amend(note).ok();
        }
        Ok(verifications)
    }

    /// Returns the label, which by default is a new one, and the tree.
    pub fn snapshot(&self, label: Option<&str>) -> Result<(String, SnapshotId)> {
        let repository = self.repository()?;
        let locked = self.store.lock()?;
        let label = label.map_or_else(|| repository.fresh_label("snapshot"), |it| Ok(it.into()))?;
        self.check_label(&label, &repository)?;
        let tree = repository.take()?;
        repository.label(&label, &tree)?;
        self.store.save_owner()?;
        locked.amend(|task| record(task, "snapshot").note = Some(label.clone()))?;
        Ok((label, tree))
    }

    fn check_label(&self, label: &str, repository: &Repository) -> Result<()> {
        let task = self.store.latest().ok().flatten();
        let is_id = task.is_some_and(|it| it.progress.steps().iter().any(|it| it.step_id == label));
        let why = match () {
            () if label.trim().is_empty() => "it is empty".into(),
            () if label.len() > MAX_LABEL_BYTES => {
                format!("it is over {MAX_LABEL_BYTES} bytes long")
            }
            () if is_id || label.parse::<usize>().is_ok() => "it would name a step".into(),
            () if repository.labels()?.contains_key(label) => "a snapshot already has it".into(),
            () => return Ok(()),
        };
        Err(Diagnostic::error(Code::BadLabel, format!("`{label}` cannot be the label: {why}"))
            .into())
    }

    /// The snapshot with this label, else the start of this step, and how to speak of it.
    pub fn find(
        &self,
        repository: &Repository,
        name: Option<&str>,
    ) -> Result<(String, SnapshotId)> {
        let mut labels = repository.labels()?;
        if let Some((label, tree)) = name.and_then(|name| labels.remove_entry(name)) {
            return Ok((format!("the snapshot `{label}`"), tree));
        }
        let task = self.store.latest()?;
        if let Some((number, mark)) = task.as_ref().and_then(|task| task.started_step(name).ok()) {
            return Ok((format!("the start of step {number}"), mark.start.clone()));
        }
        let steps =
            (1..=task.map_or(0, |task| task.step_snapshots.len())).map(|number| number.to_string());
        let known = Vec::from_iter(steps.chain(labels.into_keys()));
        let known = Vec::from_iter(known.iter().map(String::as_str));
        let message = name.map_or("no step has started".into(), |name| {
            format!("`{name}` is neither a step that has started nor a label")
        });
        let hint = suggest(name.unwrap_or_default(), &known);
        Err(Diagnostic::error(Code::UnknownSnapshot, message).help(hint).into())
    }

    /// Returns the label of the snapshot that undoes it.
    pub fn roll_back(
        &self,
        repository: &Repository,
        previewed: &Restoration,
        to: &str,
    ) -> Result<String> {
        let locked = self.store.lock()?;
        let restoration = repository.restoration(&previewed.target)?;
        ensure!(
            restoration.current == previewed.current,
            "files have changed since the preview, so nothing was rolled back; run this again"
        );
        let undo = repository.fresh_label("undo")?;
        repository.label(&undo, &restoration.current)?;
        let names = || restoration.changes.iter().map(FileChange::name);
        locked.amend(|task| {
            task.exempt.extend(names());
            record(task, "rollback").with_files(names()).note =
                Some(format!("to {to}; `{undo}` undoes it"));
        })?;
        let partly =
            || format!("the rollback is incomplete; `style loop rollback {undo}` undoes it");
        repository.restore(&restoration).with_context(partly)?;
        Ok(undo)
    }
}

/// Something that the user did, which left the state as it was.
fn record<'a>(task: &'a mut Task, verb: &str) -> &'a mut HistoryEntry {
    let state = task.progress.state;
    task.record(Actor::User, verb, Some(state))
}
