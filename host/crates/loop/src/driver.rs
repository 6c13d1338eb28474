//! Makes the machine's moves real: it takes the snapshots, runs the verification and keeps the
//! record. Nothing is stored until all of a move has worked, so a crash leaves the task as it was.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use style_engine::Roots;
use style_text::diagnostic::Diagnostic;
use style_text::head;

use super::config::{CONFIG_FILE, Config};
use super::machine::{Input, Move, Progress};
use super::plan::{Draft, PlanStep};
use super::seal::TamperCheck;
use super::snapshot::{Change, Repository, Tree};
use super::store::TaskStore;
use super::task::{Actor, FAILED, Mark, Task};
use super::verify::Verification;
use super::{machine, plan, verify};

/// A task, with its settings and the plan file as it is now.
pub struct Gate {
    pub store: TaskStore,
    pub task: Task,
    pub config: Config,
    pub draft: Draft,
}

/// A move, and what was found in making it.
pub struct MoveReport {
    pub moved: Move,
    /// At an approval, what changed since work paused; at a stop, what the step changed.
    pub changes: Vec<Change>,
    pub outcomes: Vec<Verification>,
    /// The files of ours that the verification changed.
    pub disturbed: BTreeSet<PathBuf>,
    /// Why the step could not be verified at all.
    pub obstacle: Option<String>,
}

impl MoveReport {
    fn of(moved: Move) -> Self {
        Self {
            moved,
            changes: Vec::new(),
            outcomes: Vec::new(),
            disturbed: BTreeSet::new(),
            obstacle: None,
        }
    }

    /// Why the step is not finished.
    pub fn faults(&self, task: &Task) -> Vec<String> {
        let failed = self.outcomes.iter().filter(|one| !one.passed());
        let failed = failed
            .map(|one| format!("{} (`{}`) {}", one.target.name, one.target.command, one.verdict()));
        let disturbed = self.disturbed.iter();
        let disturbed = disturbed
            .map(|path| format!("the verification changed style's own state: {}", path.display()));
        let strays = task
            .strays
            .iter()
            .map(|name| format!("{name} changed, and is not among the step's `files`"));
        let obstacle = self.obstacle.iter().map(|why| format!("it cannot be verified: {why}"));
        obstacle.chain(disturbed).chain(strays).chain(failed).collect()
    }
}

impl Gate {
    pub fn new(store: &TaskStore, task: Task) -> Result<Self, Diagnostic> {
        let config = Config::of_task(&task.config)?;
        Ok(Self { store: store.clone(), draft: plan::read(&task.root, &config), config, task })
    }

    /// The task in progress, if there is one.
    pub fn open(store: &TaskStore) -> Result<Option<Self>, Diagnostic> {
        store.open()?.map(|task| Self::new(store, task)).transpose()
    }

    pub fn in_effect(&self) -> Progress {
        self.task.progress.in_effect(&self.draft)
    }

    /// For a prompt, or the agent's use of an unlocked command.
    pub fn take_in(&mut self, input: &Input) -> Result<MoveReport> {
        self.transact(input, |gate, moved, from| {
            let mut report = MoveReport::of(moved);
            if matches!(report.moved, Move::Started | Move::Reopened) {
                report.changes = gate.open_step(&report.moved, from)?;
            }
            if let Input::Prompt { order: Some(order), .. } = input
                && !matches!(report.moved, Move::Nothing | Move::Misplaced(_))
            {
                let is_void =
                    matches!(report.moved, Move::Presented { .. } | Move::Rejected { .. });
                let verb = if is_void { "plan-changed".into() } else { order.verb.to_string() };
                let entry = gate.task.record(Actor::User, verb, Some(from.state));
                entry.with_files(report.changes.iter().map(Change::name)).note = order.note.clone();
            }
            Ok(report)
        })
    }

    /// `seal` covers our state, just before the project's code gets to run.
    pub fn stop(&mut self, seal: impl FnOnce() -> TamperCheck) -> Result<MoveReport> {
        self.transact(&Input::Stop, |gate, moved, from| {
            let verb = match &moved {
                Move::Verify => return gate.verify_step(seal),
                Move::Presented { replaces: true } => "plan-changed",
                Move::Presented { replaces: false } => "plan",
                Move::Rejected { .. } => "plan-rejected",
                _ => return Ok(MoveReport::of(moved)),
            };
            gate.task.record(Actor::Agent, verb, Some(from.state));
            Ok(MoveReport::of(moved))
        })
    }

    /// Whether a stop now would have a step verified.
    pub fn awaits_verification(&self) -> bool {
        machine::advance(&self.task.progress, &self.draft, &Input::Stop).1 == Move::Verify
    }

    /// Remembers that this session takes part.
    pub fn admit(&self, session: &str) -> Result<()> {
        if self.task.sessions.contains(session) {
            return Ok(());
        }
        self.store.lock()?.amend(|task| task.sessions.extend([session.into()]))
    }

    /// `carry_out` gets the gate after the move, the move, and the progress before it.
    fn transact(
        &mut self,
        input: &Input,
        carry_out: impl FnOnce(&mut Self, Move, &Progress) -> Result<MoveReport>,
    ) -> Result<MoveReport> {
        // Most prompts change nothing, and must not wait for another session's verification.
        let (progress, moved) = machine::advance(&self.task.progress, &self.draft, input);
        if progress == self.task.progress && !matches!(moved, Move::Verify | Move::Reopened) {
            return Ok(MoveReport::of(moved));
        }
        let store = self.store.clone();
        let locked = store.lock()?;
        let Some(mut gate) = Self::open(&store)? else { return Ok(MoveReport::of(Move::Nothing)) };
        let before = gate.task.progress.clone();
        let is_overtaken = before.state != self.task.progress.state
            || before.finished != self.task.progress.finished
            || before.plan != self.task.progress.plan;
        let report = match input {
            // It was meant for where the task stood, and must not count for the next step too.
            _ if is_overtaken && moved != Move::Cancelled && moved != Move::Replanning => {
                MoveReport::of(Move::Nothing)
            }
            input => {
                let moved = gate.advance(input);
                let report = carry_out(&mut gate, moved, &before)?;
                locked.save(&gate.task)?;
                report
            }
        };
        *self = gate;
        Ok(report)
    }

    fn advance(&mut self, input: &Input) -> Move {
        let (progress, moved) = machine::advance(&self.task.progress, &self.draft, input);
        self.task.progress = progress;
        moved
    }

    /// Returns what has changed while no step was open.
    fn open_step(&mut self, moved: &Move, from: &Progress) -> Result<Vec<Change>> {
        let task = &mut self.task;
        if from.state == task.progress.state {
            return Ok(Vec::new());
        }
        let repository = Repository::open(&self.store)?;
        let now = repository.take()?;
        repository.keep(&now)?;
        let between = repository.changes(&task.at_rest, &now)?;
        if *moved == Move::Started {
            task.marks.truncate(task.progress.finished);
            task.marks.push(Mark { start: now.clone(), end: None });
            task.excused.clear();
            task.strays.clear();
        } else if let Some(mark) = task.marks.last_mut() {
            mark.end = None;
            task.excused.extend(between.iter().map(Change::name));
        }
        task.at_rest = now;
        Ok(between)
    }

    fn verify_step(&mut self, seal: impl FnOnce() -> TamperCheck) -> Result<MoveReport> {
        let from = self.task.progress.state;
        let mut report = MoveReport::of(Move::Verify);
        let end = self.examine_step(seal, &mut report);
        // A diagnostic's help is for the user, and the agent must not act on it.
        report.obstacle = end.as_ref().err().map(|error| match error.downcast_ref() {
            Some(Diagnostic { message, .. }) => message.clone(),
            None => format!("{error:#}"),
        });
        let faults = report.faults(&self.task);
        report.moved = self.advance(&Input::Verified { passed: faults.is_empty() });
        if let (Move::Finished, Some(mark), Ok(end)) =
            (&report.moved, self.task.marks.last_mut(), end)
        {
            mark.end = Some(end.clone());
            self.task.at_rest = end;
        }
        let verb = if report.moved == Move::Finished { "step-passed" } else { FAILED };
        let entry = self.task.record(Actor::Agent, verb, Some(from));
        entry.with_files(report.changes.iter().map(Change::name));
        entry.exit_codes = verify::exit_codes(&report.outcomes);
        entry.note = (!faults.is_empty()).then(|| head(&faults.join("; "), 500).into());
        Ok(report)
    }

    /// Fills in the report, and returns the files as they are at the end.
    fn examine_step(
        &mut self,
        seal: impl FnOnce() -> TamperCheck,
        report: &mut MoveReport,
    ) -> Result<Tree> {
        let (number, mark) = self.task.started_step(None)?;
        let (start, step) =
            (mark.start.clone(), self.task.progress.steps().get(number - 1).cloned());
        let step = step.ok_or_else(|| anyhow::anyhow!("the plan has no step {number}"))?;
        let mut repository = Repository::open(&self.store)?;
        let mut end = repository.take()?;
        report.changes = repository.changes(&start, &end)?;
        self.task.strays = self.strays(&step, &report.changes)?;

        if self.task.strays.is_empty() && !step.verification.is_empty() {
            let seal = seal();
            report.outcomes =
                verify::run(&step.verification, &self.config, &self.task.root, &self.store);
            report.disturbed = seal.broken();
            self.draft = plan::read(&self.task.root, &self.config);
            // Git's time starts afresh.
            repository = Repository::open(&self.store)?;
            end = self.excuse_byproducts(&repository, &end)?;
            report.changes = repository.changes(&start, &end)?;
        }
        if report.faults(&self.task).is_empty() {
            repository.keep(&end)?;
        }
        Ok(end)
    }

    /// What a test run leaves behind must not fail the agent's next try. Returns the files as they
    /// are now.
    fn excuse_byproducts(&mut self, repository: &Repository, before: &Tree) -> Result<Tree> {
        let after = repository.take()?;
        self.task.excused.extend(repository.changes(before, &after)?.iter().map(Change::name));
        Ok(after)
    }

    fn strays(&self, step: &PlanStep, changes: &[Change]) -> Result<BTreeSet<String>> {
        let Some(outside) = step.out_of_bounds().map_err(anyhow::Error::msg)? else {
            return Ok(BTreeSet::new());
        };
        let root = &self.task.root;
        let roots = Roots { project: vec![root.clone()], ..Roots::default() };
        let is_outside =
            |change: &&Change| outside.contains(&root.join(&change.path), false, &roots);
        // The task has its own copy of the settings, so the user is free to edit them.
        let is_stray = |name: &String| name != CONFIG_FILE && !self.task.excused.contains(name);
        Ok(changes.iter().filter(is_outside).map(Change::name).filter(is_stray).collect())
    }
}
