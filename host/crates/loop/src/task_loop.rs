//! Carries out the machine's transitions: takes the snapshots, runs the verification and keeps the
//! record. Nothing is stored until all of that has worked, so a crash leaves the task as it was.

use std::collections::BTreeSet;
use std::path::PathBuf;

use style_engine::Roots;
use style_text::diagnostic::Diagnostic;
use style_text::{Vocabulary, head};

use crate::config::{CONFIG_FILE, LoopConfig};
use crate::machine::{self, Progress, TaskInput, TaskState, Transition};
use crate::plan::{self, PlanFile, PlanStep};
use crate::snapshot::{FileChange, SnapshotId};
use crate::task::{Actor, FAILED, StepSnapshots, Task};
use crate::verification::{self, Verification};
use crate::{LoopError, TamperCheck, TaskStore};

/// A task, with its settings and the plan file as it is now.
pub struct TaskLoop {
    pub store: TaskStore,
    pub task: Task,
    pub config: LoopConfig,
    pub plan_file: PlanFile,
}

/// A transition, and what was found in carrying it out.
pub struct TransitionReport {
    pub transition: Transition,
    /// At an approval, what changed since work paused; at a stop, what the step changed.
    pub changes: Vec<FileChange>,
    pub(crate) verifications: Vec<Verification>,
    /// The files of ours that the verification changed.
    pub(crate) tampered: BTreeSet<PathBuf>,
    /// Why the step could not be verified at all.
    obstacle: Option<String>,
}

impl TransitionReport {
    fn of(transition: Transition) -> Self {
        Self {
            transition,
            changes: Vec::new(),
            verifications: Vec::new(),
            tampered: BTreeSet::new(),
            obstacle: None,
        }
    }

    /// Why the step is not finished.
    pub(crate) fn faults(&self, task: &Task) -> Vec<String> {
        let mut faults = Vec::new();
        if let Some(why) = &self.obstacle {
            faults.push(format!("it cannot be verified: {why}"));
        }
        for path in &self.tampered {
            faults.push(format!("the verification changed style's own state: {}", path.display()));
        }
        for name in &task.out_of_scope {
            faults.push(format!("{name} changed, and is not among the step's `files`"));
        }
        for failed in self.failed_verifications() {
            let target = &failed.target;
            faults.push(format!("{} (`{}`) {}", target.name, target.command, failed.summary()));
        }
        faults
    }

    pub(crate) fn failed_verifications(&self) -> impl Iterator<Item = &Verification> {
        self.verifications.iter().filter(|run| !run.passed())
    }
}

impl TaskLoop {
    pub fn new(store: &TaskStore, task: Task) -> Result<Self, Diagnostic> {
        let config = LoopConfig::of_task(&task.config)?;
        Ok(Self { store: store.clone(), plan_file: plan::read(&task.root, &config), config, task })
    }

    /// The task in progress, if there is one.
    pub fn open(store: &TaskStore) -> Result<Option<Self>, Diagnostic> {
        store.open()?.map(|task| Self::new(store, task)).transpose()
    }

    pub fn in_effect(&self) -> Progress {
        self.task.progress.in_effect(&self.plan_file)
    }

    /// For a prompt, or the agent's use of an unlocked command.
    pub fn handle(&mut self, input: &TaskInput) -> Result<TransitionReport, LoopError> {
        self.transact(input, |task_loop, transition, from| {
            task_loop.carry_out_input(input, transition, from)
        })
    }

    /// `watch` is called just before the project's code gets to run.
    pub fn stop(
        &mut self,
        watch: impl FnOnce() -> TamperCheck,
    ) -> Result<TransitionReport, LoopError> {
        self.transact(&TaskInput::Stop, |task_loop, transition, from| {
            Ok(task_loop.carry_out_stop(watch, transition, from))
        })
    }

    /// Whether a stop now would have a step verified.
    pub fn awaits_verification(&self) -> bool {
        let (_, transition) =
            machine::advance(&self.task.progress, &self.plan_file, &TaskInput::Stop);
        transition == Transition::Verify
    }

    /// Remembers that this session takes part.
    pub fn add_session(&self, session: &str) -> Result<(), LoopError> {
        if self.task.sessions.contains(session) {
            return Ok(());
        }
        self.store.lock()?.amend(|task| task.sessions.extend([session.into()]))
    }

    /// Advances the stored task under its lock, and saves it. In between, `carry_out` gets the task
    /// after the transition, the transition, and the state before it.
    fn transact(
        &mut self,
        input: &TaskInput,
        carry_out: impl FnOnce(&mut Self, Transition, TaskState) -> Result<TransitionReport, LoopError>,
    ) -> Result<TransitionReport, LoopError> {
        // Most prompts change nothing, and must not wait for another session's verification.
        let (progress, expected) = machine::advance(&self.task.progress, &self.plan_file, input);
        if progress == self.task.progress
            && !matches!(expected, Transition::Verify | Transition::Reopened)
        {
            return Ok(TransitionReport::of(expected));
        }
        let store = self.store.clone();
        let locked = store.lock()?;
        let Some(mut latest) = Self::open(&store)? else {
            return Ok(TransitionReport::of(Transition::Nothing));
        };
        // The input was meant for where the task stood, and must not count for the next step too.
        if !latest.task.progress.is_at_same_point(&self.task.progress)
            && !matches!(expected, Transition::Cancelled | Transition::Replanning)
        {
            tracing::debug!("another process has moved the task meanwhile");
            *self = latest;
            return Ok(TransitionReport::of(Transition::Nothing));
        }
        let from = latest.task.progress.state;
        let transition = latest.advance(input);
        let report = carry_out(&mut latest, transition, from)?;
        locked.save(&latest.task)?;
        tracing::debug!(%from, to = %latest.task.progress.state, "advanced the task");
        *self = latest;
        Ok(report)
    }

    fn advance(&mut self, input: &TaskInput) -> Transition {
        let (progress, transition) = machine::advance(&self.task.progress, &self.plan_file, input);
        self.task.progress = progress;
        transition
    }

    fn carry_out_input(
        &mut self,
        input: &TaskInput,
        transition: Transition,
        from: TaskState,
    ) -> Result<TransitionReport, LoopError> {
        let mut report = TransitionReport::of(transition);
        if matches!(report.transition, Transition::Started | Transition::Reopened)
            && from != self.task.progress.state
        {
            report.changes = self.open_step(&report.transition)?;
        }
        let TaskInput::Prompt { command: Some(command), .. } = input else { return Ok(report) };
        let verb = match report.transition {
            Transition::Nothing | Transition::Misplaced(_) => return Ok(report),
            Transition::Presented { .. } | Transition::Rejected { .. } => "plan-changed",
            _ => command.verb.as_str(),
        };
        let entry = self.task.record(Actor::User, verb, Some(from));
        entry.set_files(&report.changes);
        entry.note = command.note.clone();
        Ok(report)
    }

    fn carry_out_stop(
        &mut self,
        watch: impl FnOnce() -> TamperCheck,
        transition: Transition,
        from: TaskState,
    ) -> TransitionReport {
        let verb = match &transition {
            Transition::Verify => return self.verify_step(watch),
            Transition::Presented { replaces: true } => "plan-changed",
            Transition::Presented { replaces: false } => "plan",
            Transition::Rejected { .. } => "plan-rejected",
            _ => return TransitionReport::of(transition),
        };
        self.task.record(Actor::Agent, verb, Some(from));
        TransitionReport::of(transition)
    }

    /// Returns what has changed while no step was open.
    fn open_step(&mut self, transition: &Transition) -> Result<Vec<FileChange>, LoopError> {
        let task = &mut self.task;
        let repository = self.store.repository()?;
        let now = repository.take()?;
        repository.keep(&now)?;
        let between = repository.changes(&task.paused_at, &now)?;
        if *transition == Transition::Started {
            task.step_snapshots.truncate(task.progress.finished);
            task.step_snapshots.push(StepSnapshots { start: now.clone(), end: None });
            task.exempt.clear();
            task.out_of_scope.clear();
        } else if let Some(snapshots) = task.step_snapshots.last_mut() {
            snapshots.end = None;
            task.exempt.extend(between.iter().map(FileChange::name));
        }
        task.paused_at = now;
        Ok(between)
    }

    fn verify_step(&mut self, watch: impl FnOnce() -> TamperCheck) -> TransitionReport {
        let from = self.task.progress.state;
        let mut report = TransitionReport::of(Transition::Verify);
        let mut end = None;
        match self.examine_step(watch, &mut report) {
            Ok(snapshot) => end = Some(snapshot),
            // A diagnostic's help is for the user, and the agent must not act on it.
            Err(error) => report.obstacle = Some(Diagnostic::from(error).message),
        }
        let faults = report.faults(&self.task);
        report.transition = self.advance(&TaskInput::Verified { passed: faults.is_empty() });
        let is_finished = report.transition == Transition::Finished;
        if is_finished
            && let Some(end) = end
            && let Some(snapshots) = self.task.step_snapshots.last_mut()
        {
            snapshots.end = Some(end.clone());
            self.task.paused_at = end;
        }
        let verb = if is_finished { "step-passed" } else { FAILED };
        let entry = self.task.record(Actor::Agent, verb, Some(from));
        entry.set_files(&report.changes);
        entry.exit_codes = verification::exit_codes(&report.verifications);
        if !faults.is_empty() {
            entry.note = Some(head(&faults.join("; "), 500).into());
        }
        report
    }

    /// Fills in the report, and returns the files as they are at the end.
    fn examine_step(
        &mut self,
        watch: impl FnOnce() -> TamperCheck,
        report: &mut TransitionReport,
    ) -> Result<SnapshotId, LoopError> {
        let (number, snapshots) = self.task.started_step(None)?;
        let start = snapshots.start.clone();
        let step = self
            .task
            .progress
            .steps()
            .get(number - 1)
            .cloned()
            .ok_or(LoopError::NoSuchStep(number))?;
        let mut repository = self.store.repository()?;
        let mut end = repository.take()?;
        report.changes = repository.changes(&start, &end)?;
        self.task.out_of_scope = self.out_of_scope(&step, &report.changes)?;

        if self.task.out_of_scope.is_empty() && !step.verification.is_empty() {
            let tamper_check = watch();
            report.verifications = verification::run(&step.verification, &self.config, &self.store);
            report.tampered = tamper_check.changed_files();
            self.plan_file = plan::read(&self.task.root, &self.config);
            // Git's time starts afresh.
            repository = self.store.repository()?;
            let before = std::mem::replace(&mut end, repository.take()?);
            // What a test run leaves behind must not fail the agent's next try.
            self.task
                .exempt
                .extend(repository.changes(&before, &end)?.iter().map(FileChange::name));
            report.changes = repository.changes(&start, &end)?;
        }
        if report.faults(&self.task).is_empty() {
            repository.keep(&end)?;
        }
        Ok(end)
    }

    fn out_of_scope(
        &self,
        step: &PlanStep,
        changes: &[FileChange],
    ) -> Result<BTreeSet<String>, LoopError> {
        let mut names = BTreeSet::new();
        let Some(outside) = step.paths_out_of_scope()? else { return Ok(names) };
        let root = &self.task.root;
        let roots = Roots { project: vec![root.clone()], ..Roots::default() };
        for change in changes {
            let name = change.name();
            // The task has its own copy of the settings, so the user is free to edit them.
            let is_exempt = name == CONFIG_FILE || self.task.exempt.contains(&name);
            if !is_exempt && outside.contains(&root.join(&change.path), false, &roots) {
                names.insert(name);
            }
        }
        Ok(names)
    }
}
