//! Makes the machine's moves real: it takes the snapshots, runs the verification and keeps the
//! record. Nothing is stored until all of a move has worked, so a crash leaves the task as it was.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use style_engine::Roots;
use style_text::diagnostic::Diagnostic;
use style_text::head;

use super::config::{CONFIG_FILE, LoopConfig};
use super::machine::{Progress, TaskInput, Transition};
use super::plan::{PlanFile, PlanStep};
use super::seal::TamperCheck;
use super::snapshot::{FileChange, Repository, SnapshotId};
use super::store::TaskStore;
use super::task::{Actor, FAILED, StepSnapshots, Task};
use super::verify::Verification;
use super::{machine, plan, verify};

/// A task, with its settings and the plan file as it is now.
pub struct TaskLoop {
    pub store: TaskStore,
    pub task: Task,
    pub config: LoopConfig,
    pub plan_file: PlanFile,
}

/// A move, and what was found in making it.
pub struct TransitionReport {
    pub transition: Transition,
    /// At an approval, what changed since work paused; at a stop, what the step changed.
    pub changes: Vec<FileChange>,
    pub verifications: Vec<Verification>,
    /// The files of ours that the verification changed.
    pub tampered: BTreeSet<PathBuf>,
    /// Why the step could not be verified at all.
    pub obstacle: Option<String>,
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
    pub fn faults(&self, task: &Task) -> Vec<String> {
        let failed = self.verifications.iter().filter(|one| !one.passed());
        let failed = failed
            .map(|one| format!("{} (`{}`) {}", one.target.name, one.target.command, one.summary()));
        let tampered = self.tampered.iter();
        let tampered = tampered
            .map(|path| format!("the verification changed style's own state: {}", path.display()));
        let out_of_scope = task
            .out_of_scope
            .iter()
            .map(|name| format!("{name} changed, and is not among the step's `files`"));
        let obstacle = self.obstacle.iter().map(|why| format!("it cannot be verified: {why}"));
        obstacle.chain(tampered).chain(out_of_scope).chain(failed).collect()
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
    pub fn handle(&mut self, input: &TaskInput) -> Result<TransitionReport> {
        self.transact(input, |task_loop, transition, from| {
            let mut report = TransitionReport::of(transition);
            if matches!(report.transition, Transition::Started | Transition::Reopened) {
                report.changes = task_loop.open_step(&report.transition, from)?;
            }
            if let TaskInput::Prompt { command: Some(command), .. } = input
                && !matches!(report.transition, Transition::Nothing | Transition::Misplaced(_))
            {
                let is_void = matches!(
                    report.transition,
                    Transition::Presented { .. } | Transition::Rejected { .. }
                );
                let verb = if is_void { "plan-changed".into() } else { command.verb.to_string() };
                let entry = task_loop.task.record(Actor::User, verb, Some(from.state));
                entry.with_files(report.changes.iter().map(FileChange::name)).note =
                    command.note.clone();
            }
            Ok(report)
        })
    }

    /// `seal` covers our state, just before the project's code gets to run.
    pub fn stop(&mut self, seal: impl FnOnce() -> TamperCheck) -> Result<TransitionReport> {
        self.transact(&TaskInput::Stop, |task_loop, transition, from| {
            let verb = match &transition {
                Transition::Verify => return task_loop.verify_step(seal),
                Transition::Presented { replaces: true } => "plan-changed",
                Transition::Presented { replaces: false } => "plan",
                Transition::Rejected { .. } => "plan-rejected",
                _ => return Ok(TransitionReport::of(transition)),
            };
            task_loop.task.record(Actor::Agent, verb, Some(from.state));
            Ok(TransitionReport::of(transition))
        })
    }

    /// Whether a stop now would have a step verified.
    pub fn awaits_verification(&self) -> bool {
        machine::advance(&self.task.progress, &self.plan_file, &TaskInput::Stop).1
            == Transition::Verify
    }

    /// Remembers that this session takes part.
    pub fn add_session(&self, session: &str) -> Result<()> {
        if self.task.sessions.contains(session) {
            return Ok(());
        }
        self.store.lock()?.amend(|task| task.sessions.extend([session.into()]))
    }

    /// `carry_out` gets the gate after the move, the move, and the progress before it.
    fn transact(
        &mut self,
        input: &TaskInput,
        carry_out: impl FnOnce(&mut Self, Transition, &Progress) -> Result<TransitionReport>,
    ) -> Result<TransitionReport> {
        // Most prompts change nothing, and must not wait for another session's verification.
        let (progress, transition) = machine::advance(&self.task.progress, &self.plan_file, input);
        if progress == self.task.progress
            && !matches!(transition, Transition::Verify | Transition::Reopened)
        {
            return Ok(TransitionReport::of(transition));
        }
        let store = self.store.clone();
        let locked = store.lock()?;
        let Some(mut task_loop) = Self::open(&store)? else {
            return Ok(TransitionReport::of(Transition::Nothing));
        };
        let before = task_loop.task.progress.clone();
        let is_overtaken = before.state != self.task.progress.state
            || before.finished != self.task.progress.finished
            || before.plan != self.task.progress.plan;
        let report = match input {
            // It was meant for where the task stood, and must not count for the next step too.
            _ if is_overtaken
                && transition != Transition::Cancelled
                && transition != Transition::Replanning =>
            {
                TransitionReport::of(Transition::Nothing)
            }
            input => {
                let transition = task_loop.advance(input);
                let report = carry_out(&mut task_loop, transition, &before)?;
                locked.save(&task_loop.task)?;
                report
            }
        };
        *self = task_loop;
        Ok(report)
    }

    fn advance(&mut self, input: &TaskInput) -> Transition {
        let (progress, transition) = machine::advance(&self.task.progress, &self.plan_file, input);
        self.task.progress = progress;
        transition
    }

    /// Returns what has changed while no step was open.
    fn open_step(&mut self, transition: &Transition, from: &Progress) -> Result<Vec<FileChange>> {
        let task = &mut self.task;
        if from.state == task.progress.state {
            return Ok(Vec::new());
        }
        let repository = Repository::open(&self.store)?;
        let now = repository.take()?;
        repository.keep(&now)?;
        let between = repository.changes(&task.paused_at, &now)?;
        if *transition == Transition::Started {
            task.step_snapshots.truncate(task.progress.finished);
            task.step_snapshots.push(StepSnapshots { start: now.clone(), end: None });
            task.exempt.clear();
            task.out_of_scope.clear();
        } else if let Some(mark) = task.step_snapshots.last_mut() {
            mark.end = None;
            task.exempt.extend(between.iter().map(FileChange::name));
        }
        task.paused_at = now;
        Ok(between)
    }

    fn verify_step(&mut self, seal: impl FnOnce() -> TamperCheck) -> Result<TransitionReport> {
        let from = self.task.progress.state;
        let mut report = TransitionReport::of(Transition::Verify);
        let end = self.examine_step(seal, &mut report);
        // A diagnostic's help is for the user, and the agent must not act on it.
        report.obstacle = end.as_ref().err().map(|error| match error.downcast_ref() {
            Some(Diagnostic { message, .. }) => message.clone(),
            None => format!("{error:#}"),
        });
        let faults = report.faults(&self.task);
        report.transition = self.advance(&TaskInput::Verified { passed: faults.is_empty() });
        if let (Transition::Finished, Some(mark), Ok(end)) =
            (&report.transition, self.task.step_snapshots.last_mut(), end)
        {
            mark.end = Some(end.clone());
            self.task.paused_at = end;
        }
        let verb = if report.transition == Transition::Finished { "step-passed" } else { FAILED };
        let entry = self.task.record(Actor::Agent, verb, Some(from));
        entry.with_files(report.changes.iter().map(FileChange::name));
        entry.exit_codes = verify::exit_codes(&report.verifications);
        entry.note = (!faults.is_empty()).then(|| head(&faults.join("; "), 500).into());
        Ok(report)
    }

    /// Fills in the report, and returns the files as they are at the end.
    fn examine_step(
        &mut self,
        seal: impl FnOnce() -> TamperCheck,
        report: &mut TransitionReport,
    ) -> Result<SnapshotId> {
        let (number, mark) = self.task.started_step(None)?;
        let (start, step) =
            (mark.start.clone(), self.task.progress.steps().get(number - 1).cloned());
        let step = step.ok_or_else(|| anyhow::anyhow!("the plan has no step {number}"))?;
        let mut repository = Repository::open(&self.store)?;
        let mut end = repository.take()?;
        report.changes = repository.changes(&start, &end)?;
        self.task.out_of_scope = self.out_of_scope(&step, &report.changes)?;

        if self.task.out_of_scope.is_empty() && !step.verification.is_empty() {
            let seal = seal();
            report.verifications =
                verify::run(&step.verification, &self.config, &self.task.root, &self.store);
            report.tampered = seal.broken();
            self.plan_file = plan::read(&self.task.root, &self.config);
            // Git's time starts afresh.
            repository = Repository::open(&self.store)?;
            end = self.exempt_byproducts(&repository, &end)?;
            report.changes = repository.changes(&start, &end)?;
        }
        if report.faults(&self.task).is_empty() {
            repository.keep(&end)?;
        }
        Ok(end)
    }

    /// What a test run leaves behind must not fail the agent's next try. Returns the files as they
    /// are now.
    fn exempt_byproducts(
        &mut self,
        repository: &Repository,
        before: &SnapshotId,
    ) -> Result<SnapshotId> {
        let after = repository.take()?;
        self.task.exempt.extend(repository.changes(before, &after)?.iter().map(FileChange::name));
        Ok(after)
    }

    fn out_of_scope(&self, step: &PlanStep, changes: &[FileChange]) -> Result<BTreeSet<String>> {
        let Some(outside) = step.out_of_bounds().map_err(anyhow::Error::msg)? else {
            return Ok(BTreeSet::new());
        };
        let root = &self.task.root;
        let roots = Roots { project: vec![root.clone()], ..Roots::default() };
        let is_outside =
            |change: &&FileChange| outside.contains(&root.join(&change.path), false, &roots);
        // The task has its own copy of the settings, so the user is free to edit them.
        let is_stray = |name: &String| name != CONFIG_FILE && !self.task.exempt.contains(name);
        Ok(changes.iter().filter(is_outside).map(FileChange::name).filter(is_stray).collect())
    }
}
