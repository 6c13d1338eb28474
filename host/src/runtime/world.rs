//! The engine's surroundings during one event.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::{Effects, Runtime, checks, effort, roots};
use crate::disk::RealDisk;
use crate::engine::{CheckResult, CheckRun, Disk, Effort, Event, Roots, Session, World};
use crate::plugin::Question;
use crate::store::{SessionFile, Surroundings};

pub struct EventWorld<'a> {
    runtime: &'a Runtime<'a>,
    event: &'a Event,
    surroundings: OnceCell<Result<Surroundings, String>>,
    roots: OnceCell<Roots>,
    checks: checks::Runner,
    /// A rehearsal's own copy of the state.
    rehearsed: RefCell<Option<Session>>,
}

impl<'a> EventWorld<'a> {
    pub fn new(runtime: &'a Runtime<'a>, event: &'a Event) -> Self {
        Self {
            runtime,
            event,
            surroundings: OnceCell::new(),
            roots: OnceCell::new(),
            checks: checks::Runner::new(),
            rehearsed: RefCell::new(None),
        }
    }

    fn surroundings(&self) -> Option<&Surroundings> {
        let read = || self.runtime.index.surroundings().map_err(|error| format!("{error:#}"));
        self.surroundings.get_or_init(read).as_ref().ok()
    }

    /// Fails if the rules were run on a part of the index that turned out to be damaged.
    pub fn check_index(&self) -> Result<()> {
        match self.surroundings.get() {
            Some(Err(why)) => Err(anyhow!("{why}")),
            _ => Ok(()),
        }
    }

    /// What the payload says, else what the codec can find out.
    fn fact(&self, topic: &str, in_payload: &Option<String>) -> Result<Option<String>> {
        if in_payload.is_some() {
            return Ok(in_payload.clone());
        }
        self.runtime.codec.value_of(&Question {
            topic,
            site: &self.runtime.home.site(&self.runtime.index.header.traits, None),
            commands: &[],
            transcript_path: self.event.transcript_path.as_deref(),
            program: None,
        })
    }

    fn session_file(&self, state_dir: &Path) -> Result<SessionFile> {
        let id = self.event.session_id.as_ref().context("the payload has no session id")?;
        Ok(SessionFile::new(state_dir, self.runtime.scope, self.harness_name(), id))
    }

    fn update_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<()> {
        let Effects::Rehearsal { state_dir, .. } = &self.runtime.effects else {
            return self.session_file(&self.runtime.home.state_dir())?.update(update);
        };
        let mut session = match (self.rehearsed.take(), state_dir) {
            (Some(session), _) => session,
            (None, Some(dir)) => self.session_file(dir)?.peek()?,
            (None, None) => Session::default(),
        };
        update(&mut session);
        self.rehearsed.replace(Some(session));
        Ok(())
    }
}

impl World for EventWorld<'_> {
    fn harness_name(&self) -> &str {
        &self.runtime.index.header.harness
    }

    fn harness_version(&self) -> Option<String> {
        let given = match &self.runtime.effects {
            Effects::Rehearsal { facts, .. } => facts.harness_version.clone(),
            Effects::Live => None,
        };
        given.or_else(|| self.runtime.index.header.harness_version.clone())
    }

    fn model(&self) -> Result<Option<String>, String> {
        self.fact("model", &self.event.model).map_err(describe)
    }

    fn provider(&self) -> Result<Option<String>, String> {
        self.fact("provider", &self.event.provider).map_err(describe)
    }

    fn effort(&self) -> Result<Option<Effort>, String> {
        let raw = self.fact("thinking_effort", &self.event.thinking_effort).map_err(describe)?;
        let grade =
            |raw| effort::grade(raw, &self.runtime.index.header, &self.runtime.home.effort_file());
        raw.map(grade).transpose().map_err(describe)
    }

    fn roots(&self) -> &Roots {
        self.roots.get_or_init(|| {
            let Runtime { home, scope, index, effects, .. } = self.runtime;
            let none = Surroundings::default();
            let surroundings = self.surroundings().unwrap_or(&none);
            let project = match effects {
                Effects::Rehearsal { project: Some(root), .. } if surroundings.roots.is_empty() => {
                    root.clone()
                }
                _ => roots::project_root(
                    scope,
                    self.event.cwd.as_deref(),
                    &index.header.traits,
                    surroundings,
                ),
            };
            roots::all(project, home, surroundings)
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn disk(&self) -> &dyn Disk {
        &RealDisk
    }

    fn check(&self, run: &CheckRun) -> CheckResult {
        if matches!(self.runtime.effects, Effects::Rehearsal { run_checks: false, .. }) {
            return CheckResult::Skipped;
        }
        let (Some(surroundings), Some(root)) = (self.surroundings(), self.roots().project.first())
        else {
            return CheckResult::Broken("the index is damaged".into());
        };
        self.checks.run(run, self.event, root, surroundings)
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), String> {
        self.update_session(update).map_err(describe)
    }
}

fn describe(error: anyhow::Error) -> String {
    format!("{error:#}")
}
