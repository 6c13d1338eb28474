//! What the user does to one checkout from their own terminal.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use style_store::{Home, Scope};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use crate::PLAN_FILE;
use crate::config::LoopConfig;
use crate::machine::Progress;
use crate::snapshot::{FileChange, Repository, Restoration, SnapshotId};
use crate::task::{Actor, HistoryEntry, Task};
use crate::task_loop::TaskLoop;
use crate::task_store::TaskStore;
use crate::tasks::Tasks;
use crate::verification::Verification;
use crate::{LoopError, plan, verification};

const MAX_LABEL_BYTES: usize = 64;

pub struct TaskCheckout {
    pub root: PathBuf,
    pub store: TaskStore,
    tasks: Tasks,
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
        let tasks = Tasks::of(home, scope);
        let mut store = tasks.store_at(root);
        store.git_time = None;
        Self { root: store.owner.root.clone(), store, tasks }
    }

    pub fn repository(&self) -> Result<Repository, Diagnostic> {
        self.store.repository()
    }

    /// The task in progress.
    pub fn task_loop(&self) -> Result<TaskLoop, Diagnostic> {
        TaskLoop::open(&self.store)?.ok_or_else(no_task)
    }

    pub fn start(&self, new: NewTask, config: &LoopConfig) -> Result<TaskLoop, LoopError> {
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
        if let Some(task) = earlier
            && let Some(last) = task.progress.plan
            && let Ok(on_disk) = plan::read(&self.root, config)
            && on_disk.hash == last.hash
        {
            fs::remove_file(self.root.join(PLAN_FILE)).map_err(LoopError::RemovePlan)?;
        }
        let mut task = Task {
            root: self.root.clone(),
            goal: new.goal,
            constraints: new.constraints,
            config: config.text.clone(),
            agents: new.agents,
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
        self.prune_earlier_tasks(&repository);
        Ok(TaskLoop::new(&self.store, task)?)
    }

    /// Failing to do so only costs space.
    fn prune_earlier_tasks(&self, repository: &Repository) {
        self.tasks.expire();
        // A task that was inherited shares its snapshots with the original.
        let open: Vec<Task> =
            self.tasks.open_stores().iter().filter_map(|store| store.open().ok()?).collect();
        if !open.is_empty() {
            repository.keep_only(&open.iter().flat_map(Task::snapshots).collect()).ok();
        }
    }

    /// The step's changes: so far, if it is still open.
    pub fn step_span(
        &self,
        repository: &Repository,
        step: Option<&str>,
    ) -> Result<(SnapshotId, SnapshotId), LoopError> {
        let task = self.store.latest()?.ok_or_else(no_task)?;
        let (_, snapshots) = task.started_step(step)?;
        let end = match &snapshots.end {
            Some(end) => end.clone(),
            None => repository.take()?,
        };
        Ok((snapshots.start.clone(), end))
    }

    /// Runs one target, or `all`. It moves nothing.
    pub fn verify(&self, name: &str, config: &LoopConfig) -> Result<Vec<Verification>, Diagnostic> {
        let known = config.target_names();
        if !known.contains(&name) {
            let unknown =
                Diagnostic::error(Code::UnknownTarget, format!("there is no target `{name}`"));
            return Err(unknown.help(suggest(name, &known)));
        }
        let verifications = verification::run(&[name.into()], config, &self.store);
        // The agent may run this too, from a sandbox in which our state cannot be written.
        if let Ok(Some(_)) = self.store.open()
            && let Ok(locked) = self.store.lock()
        {
            let exit_codes = verification::exit_codes(&verifications);
            locked.amend(|task| record(task, "verify").exit_codes = exit_codes).ok();
        }
        Ok(verifications)
    }

    /// Returns the label, which by default is a new one, and the snapshot.
    pub fn snapshot(&self, label: Option<&str>) -> Result<(String, SnapshotId), LoopError> {
        let repository = self.repository()?;
        let locked = self.store.lock()?;
        let label = match label {
            Some(label) => label.into(),
            None => repository.fresh_label("snapshot")?,
        };
        self.check_label(&label, &repository)?;
        let snapshot = repository.take()?;
        repository.label(&label, &snapshot)?;
        self.store.save_owner()?;
        locked.amend(|task| record(task, "snapshot").note = Some(label.clone()))?;
        Ok((label, snapshot))
    }

    fn check_label(&self, label: &str, repository: &Repository) -> Result<(), LoopError> {
        let why = if label.trim().is_empty() {
            "it is empty".into()
        } else if label.len() > MAX_LABEL_BYTES {
            format!("it is over {MAX_LABEL_BYTES} bytes long")
        } else if self.could_name_step(label) {
            "it would name a step".into()
        } else if repository.labels()?.contains_key(label) {
            "a snapshot already has it".into()
        } else {
            return Ok(());
        };
        let message = format!("`{label}` cannot be the label: {why}");
        Err(Diagnostic::error(Code::BadLabel, message).into())
    }

    fn could_name_step(&self, name: &str) -> bool {
        if name.parse::<usize>().is_ok() {
            return true;
        }
        let Ok(Some(task)) = self.store.latest() else { return false };
        task.progress.steps().iter().any(|step| step.step_id == name)
    }

    /// The snapshot with this label, else the start of this step, and how to speak of it.
    pub fn find(
        &self,
        repository: &Repository,
        name: Option<&str>,
    ) -> Result<(String, SnapshotId), LoopError> {
        let mut labels = repository.labels()?;
        if let Some(name) = name
            && let Some((label, snapshot)) = labels.remove_entry(name)
        {
            return Ok((format!("the snapshot `{label}`"), snapshot));
        }
        let mut started = 0;
        if let Some(task) = self.store.latest()? {
            if let Ok((number, snapshots)) = task.started_step(name) {
                return Ok((format!("the start of step {number}"), snapshots.start.clone()));
            }
            started = task.step_snapshots.len();
        }
        let steps = (1..=started).map(|number| number.to_string());
        let known = Vec::from_iter(steps.chain(labels.into_keys()));
        let known = Vec::from_iter(known.iter().map(String::as_str));
        let message = match name {
            Some(name) => format!("`{name}` is neither a step that has started nor a label"),
            None => "no step has started".into(),
        };
        let hint = suggest(name.unwrap_or_default(), &known);
        Err(Diagnostic::error(Code::UnknownSnapshot, message).help(hint).into())
    }

    /// Returns the label of the snapshot that undoes it.
    pub fn roll_back(
        &self,
        repository: &Repository,
        previewed: &Restoration,
        to: &str,
    ) -> Result<String, LoopError> {
        let locked = self.store.lock()?;
        let restoration = repository.restoration(&previewed.target)?;
        if restoration.current != previewed.current {
            return Err(LoopError::ChangedSincePreview);
        }
        let undo = repository.fresh_label("undo")?;
        repository.label(&undo, &restoration.current)?;
        locked.amend(|task| {
            task.exempt.extend(restoration.changes.iter().map(FileChange::name));
            let entry = record(task, "rollback");
            entry.set_files(&restoration.changes);
            entry.note = Some(format!("to {to}; `{undo}` undoes it"));
        })?;
        match repository.restore(&restoration) {
            Ok(()) => Ok(undo),
            Err(source) => Err(LoopError::IncompleteRollback { undo_label: undo, source }),
        }
    }
}

/// Something that the user did, which left the state as it was.
fn record<'a>(task: &'a mut Task, verb: &str) -> &'a mut HistoryEntry {
    let state = task.progress.state;
    task.record(Actor::User, verb, Some(state))
}
