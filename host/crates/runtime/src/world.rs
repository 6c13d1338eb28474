//! The engine's surroundings during one event.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use style_engine::{
    AssistantText, CheckResult, CheckRun, Checkouts, Disk, Effort, Event, PredicateResult,
    PredicateRun, RecordedInputs, RecordingDisk, Roots, Session, World, WorldError,
};
use style_store::mutes::{MuteTerm, Mutes};
use style_store::{Place, Scope, ScopeData, SessionFile};
use style_wasm::Question;

use super::{Checks, DryRun, Runtime, assistant, checks, effort, plugins, roots};
use crate::RealDisk;

pub(crate) struct EventWorld<'a> {
    runtime: &'a Runtime<'a>,
    event: &'a Event,
    scope_data: OnceCell<Option<ScopeData>>,
    roots: OnceCell<Roots>,
    /// The rules that a mute has silenced at this event.
    passed: RefCell<BTreeSet<String>>,
    checks: checks::Runner,
    reply: OnceCell<Option<String>>,
    pub plugins: plugins::Runner,
    pub witness: RecordingDisk<RealDisk>,
}

impl<'a> EventWorld<'a> {
    pub(crate) fn new(runtime: &'a Runtime<'a>, event: &'a Event) -> Self {
        Self {
            runtime,
            event,
            scope_data: OnceCell::new(),
            roots: OnceCell::new(),
            passed: RefCell::default(),
            checks: checks::Runner::starting_now(),
            reply: OnceCell::new(),
            plugins: plugins::Runner::default(),
            witness: RecordingDisk::new(RealDisk),
        }
    }

    fn scope_data(&self) -> Option<&ScopeData> {
        self.scope_data.get_or_init(|| self.runtime.index.scope_data().ok()).as_ref()
    }

    /// What the payload says, else what the codec can find out.
    fn fact(&self, topic: &str, in_payload: &Option<String>) -> Result<Option<String>> {
        if in_payload.is_some() {
            return Ok(in_payload.clone());
        }
        if let Some(recalled) = self.recalled() {
            return Ok(recalled.fact(topic));
        }
        let value = self.runtime.codec.value_of(&Question {
            topic,
            site: &self.runtime.home.site(&self.runtime.index.header.settings, None),
            commands: &[],
            transcript_path: self.event.transcript_path.as_deref(),
            program: None,
        })?;
        self.witness.record_fact(topic, value.as_deref());
        Ok(value)
    }

    fn recalled(&self) -> Option<&RecordedInputs> {
        self.dry_run()?.recalled.as_ref()
    }

    fn session_file(&self, state_dir: &Path) -> Result<SessionFile> {
        let id = self.event.session_id.as_ref().context("the payload has no session id")?;
        Ok(SessionFile::new(state_dir, self.runtime.scope, self.harness_name(), id))
    }

    fn update_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<()> {
        let Some(DryRun { state_dir, sessions, .. }) = self.dry_run() else {
            return Ok(self.session_file(&self.runtime.home.state_dir())?.update(update)?);
        };
        let id = self.event.session_id.clone().unwrap_or_default();
        let known = sessions.borrow_mut().remove(&id);
        let mut session = match (known, state_dir) {
            (Some(session), _) => session,
            (None, Some(dir)) => self.session_file(dir)?.peek()?,
            (None, None) => Session::default(),
        };
        update(&mut session);
        sessions.borrow_mut().insert(id, session);
        Ok(())
    }

    fn dry_run(&self) -> Option<&DryRun> {
        self.runtime.effects.as_dry_run()
    }

    /// What it takes to run something of a package's: its surroundings, and the project's root.
    fn workplace(&self) -> Result<(&ScopeData, &Path), String> {
        let root = self.roots().project.first().map(|root| root.as_path());
        self.scope_data().zip(root).ok_or_else(|| "the index is damaged".into())
    }
}

impl World for EventWorld<'_> {
    fn harness_name(&self) -> &str {
        &self.runtime.index.header.harness
    }

    fn harness_version(&self) -> Option<String> {
        let given = self.dry_run().and_then(|dry_run| dry_run.facts.harness_version.clone());
        given.or_else(|| self.runtime.index.header.harness_version.clone())
    }

    fn model(&self) -> Result<Option<String>, WorldError> {
        self.fact("model", &self.event.model).map_err(WorldError::new)
    }

    fn provider(&self) -> Result<Option<String>, WorldError> {
        self.fact("provider", &self.event.provider).map_err(WorldError::new)
    }

    fn effort(&self) -> Result<Option<Effort>, WorldError> {
        let raw =
            self.fact("thinking_effort", &self.event.thinking_effort).map_err(WorldError::new)?;
        let grade =
            |raw| effort::grade(raw, &self.runtime.index.header, &self.runtime.home.effort_file());
        raw.map(grade).transpose().map_err(WorldError::new)
    }

    fn roots(&self) -> &Roots {
        if let Some(DryRun { roots: Some(roots), .. }) = self.dry_run() {
            return roots;
        }
        self.roots.get_or_init(|| {
            let Runtime { home, scope, index, venue, .. } = self.runtime;
            let none = ScopeData::default();
            let scope_data = self.scope_data().unwrap_or(&none);
            if let Some((own, checkouts)) = venue.and_then(|venue| venue.checkout.as_ref()) {
                let checkouts = Some(Arc::clone(checkouts) as Arc<dyn Checkouts>);
                return Roots { checkouts, ..roots::all(own.root.clone(), home, scope_data) };
            }
            let project = match self.dry_run() {
                Some(DryRun { project: Some(root), .. }) if scope_data.roots.is_empty() => {
                    root.clone()
                }
                _ => roots::project_root(
                    home,
                    scope,
                    self.event.cwd.as_deref(),
                    &index.header.settings,
                    scope_data,
                ),
            };
            let mut roots = roots::all(project, home, scope_data);
            // Made-up files lie in no other checkout.
            if self.dry_run().is_none_or(|dry_run| dry_run.disk.is_none()) {
                roots.checkouts = Some(self.runtime.checkouts_alike(&roots));
            }
            roots
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.runtime.home.variable(name)
    }

    fn disk(&self) -> &dyn Disk {
        match self.dry_run() {
            Some(DryRun { disk: Some(disk), .. }) => disk.as_ref(),
            Some(DryRun { recalled: Some(seen), .. }) => seen,
            _ => &self.witness,
        }
    }

    fn check(&self, run: &CheckRun) -> CheckResult {
        match self.dry_run().map_or(Checks::Run, |dry_run| dry_run.checks) {
            Checks::Skip => self.recalled().and_then(|seen| seen.check(run)).unwrap_or_else(|| {
                self.dry_run().inspect(|dry_run| dry_run.skipped_a_check.set(true));
                CheckResult::Skipped
            }),
            Checks::Exit(code) => checks::ended_with(Some(code), b""),
            Checks::Run => {
                self.workplace().map_or_else(CheckResult::Broken, |(scope_data, root)| {
                    let result = self.checks.run(run, self.event, root, scope_data);
                    self.witness.record_check(run, &result);
                    result
                })
            }
        }
    }

    fn predicate(&self, run: &PredicateRun) -> Result<PredicateResult, WorldError> {
        let (scope_data, root) = self.workplace().map_err(WorldError::new)?;
        let call = plugins::Call {
            library: self.runtime.library,
            scope_data,
            package: run.package,
            id: &run.predicate.plugin,
            root,
        };
        self.plugins.predicate(&call, run, self.event, self).map_err(WorldError::new)
    }

    fn new_assistant_text(&self) -> Result<AssistantText, WorldError> {
        let words = match (self.dry_run().and_then(|dry_run| dry_run.words.take()), self.recalled())
        {
            (Some(given), _) => return Ok(given),
            (None, Some(seen)) => {
                return Ok(seen.assistant_text().unwrap_or_else(|| AssistantText::of(self.event)));
            }
            (None, None) => {
                assistant::new_words(self.runtime, self.event, self).map_err(WorldError::new)?
            }
        };
        self.witness.record_assistant_text(&words);
        Ok(words)
    }

    fn reply_id(&self) -> Option<String> {
        if let Some(recalled) = self.recalled() {
            return recalled.fact("reply");
        }
        let reply = self.reply.get_or_init(|| assistant::reply(self.runtime, self.event));
        self.witness.record_fact("reply", reply.as_deref());
        reply.clone()
    }

    fn was_compacted(&self) -> bool {
        if let Some(recalled) = self.recalled() {
            return recalled.fact("compaction").is_some();
        }
        let was_compacted = assistant::was_compacted(self.runtime, self.event, self);
        self.witness.record_fact("compaction", was_compacted.then_some("true"));
        was_compacted
    }

    fn is_muted(&self, rule: &str, would_speak: bool) -> bool {
        let Runtime { home, scope, venue, .. } = self.runtime;
        let mutes = match (venue, scope) {
            (Some(venue), _) => Mutes::of(home, &venue.place),
            (None, Scope::User) => Mutes::of(home, &Place::USER),
            (None, _) => {
                let root = self.scope_data().and_then(|all| all.roots.first().cloned());
                Mutes::of(home, &Place { scope: (*scope).clone(), root })
            }
        };
        match self.dry_run() {
            Some(dry_run) if !dry_run.heeds_mutes => false,
            None if would_speak => {
                // Two versions of one rule may be in force, and a single pass is for both.
                let mut passed = self.passed.borrow_mut();
                passed.contains(rule) || (mutes.consume(rule) && passed.insert(rule.into()))
            }
            _ => mutes.get(rule).is_some_and(|mute| would_speak || mute.term != MuteTerm::Once),
        }
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), WorldError> {
        self.update_session(update).map_err(WorldError::new)
    }
}
