//! One harness's rules in one past session. This is all that a replay asks of the runtime.

use std::path::{Path, PathBuf};

use style_engine::harness::Reply;
use style_engine::{AssistantText, Entry, Event, Kind, RecordedInputs, Roots, Trace};
use style_runtime::{DryRun, Effects, Runtime};
use style_wasm::Codec;

use super::error::PlayError;
use super::settings::Replay;

pub(super) struct Simulation<'a> {
    runtime: Runtime<'a>,
}

/// What the rules make of a recorded payload today.
pub(super) struct ReplayedCall {
    pub event: Event,
    pub traces: Vec<Trace>,
    pub reply: Reply,
}

impl<'a> Simulation<'a> {
    /// With empty state, and nothing of today's disk or settings. `None` if no rules are run for
    /// this harness.
    pub(super) fn new(replay: &'a Replay, harness: &str, codecs: &'a [Codec]) -> Option<Self> {
        let runtime = Runtime {
            home: replay.home,
            library: replay.library,
            scope: &replay.scope,
            codec: codecs.iter().find(|codec| codec.id() == harness)?,
            index: &replay.rules.get(harness)?.index,
            venue: None,
            effects: Effects::dry_run(DryRun {
                checks: replay.checks,
                keeps_evidence: replay.samples > 0,
                recalled: Some(RecordedInputs::default()),
                ..DryRun::default()
            }),
        };
        Some(Self { runtime })
    }

    pub(super) fn harness(&self) -> &str {
        &self.runtime.index.header.harness
    }

    pub(super) fn codec(&self) -> &Codec {
        self.runtime.codec
    }

    pub(super) fn entries(&self) -> Result<Vec<&Entry>, PlayError> {
        Ok(self.runtime.index.all_entries()?)
    }

    /// The roots that a hook would find for an event in this directory.
    pub(super) fn roots_at(&self, dir: &Path) -> Roots {
        let cwd = Some(dir.to_string_lossy().into());
        self.runtime.roots(&Event { cwd, ..Event::new(Kind::Other, "") })
    }

    pub(super) fn roots_of_project(&self, root: PathBuf) -> Roots {
        self.runtime.roots_of(root)
    }

    /// Those that were last set.
    pub(super) fn roots(&self) -> Option<&Roots> {
        self.runtime.effects.as_dry_run()?.roots.as_ref()
    }

    /// With `None`, each event searches for its own.
    pub(super) fn set_roots(&mut self, roots: Option<Roots>) {
        if let Some(dry_run) = self.runtime.effects.as_dry_run_mut() {
            dry_run.roots = roots;
        }
    }

    pub(super) fn set_harness_version(&mut self, version: Option<String>) {
        if let Some(dry_run) = self.runtime.effects.as_dry_run_mut() {
            dry_run.facts.harness_version = version;
        }
    }

    /// Runs the rules on an event of a transcript, before which the model has written `text`.
    pub(super) fn decide(
        &mut self,
        event: &Event,
        text: AssistantText,
    ) -> Result<Vec<Trace>, PlayError> {
        if let Some(dry_run) = self.runtime.effects.as_dry_run() {
            dry_run.words.replace(Some(text));
        }
        match self.runtime.decide(event) {
            Ok(decided) => Ok(decided.traces),
            Err(failure) => Err(PlayError::Unanswered(failure.message)),
        }
    }

    /// Answers a payload of a trace, with what the rules looked up when it was recorded.
    pub(super) fn answer(
        &mut self,
        payload: &[u8],
        native: Option<&str>,
        recorded: RecordedInputs,
    ) -> Result<ReplayedCall, PlayError> {
        if let Some(dry_run) = self.runtime.effects.as_dry_run_mut() {
            dry_run.recalled = Some(recorded);
            dry_run.skipped_a_check.set(false);
        }
        let answer = self
            .runtime
            .answer(payload, native)
            .map_err(|failure| PlayError::Unanswered(failure.message))?;
        Ok(ReplayedCall { event: answer.event, traces: answer.traces, reply: answer.reply })
    }

    /// Whether the last answer came to a check that was neither recorded nor run.
    pub(super) fn has_skipped_a_check(&self) -> bool {
        matches!(self.runtime.effects.as_dry_run(), Some(dry_run) if dry_run.skipped_a_check.get())
    }
}
