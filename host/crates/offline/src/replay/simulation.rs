//! One harness's rules in one past session. This is all that a replay asks of the runtime.

use std::path::{Path, PathBuf};

use style_engine::{AssistantText, Entry, Event, Kind, RecordedInputs, Roots, Trace, World};
use style_runtime::{Answer, Detail, DryRun, Inputs, ProjectRoot, Runtime};
use style_wasm::Codec;

use super::error::PlayError;
use super::settings::Replay;

pub(super) struct Simulation<'a> {
    dry_run: DryRun<'a>,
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
        };
        let dry_run = DryRun {
            inputs: Inputs::Recorded(RecordedInputs::default()),
            checks: replay.checks,
            detail: if replay.samples > 0 { Detail::Evidence } else { Detail::None },
            ..DryRun::new(runtime)
        };
        Some(Self { dry_run })
    }

    pub(super) fn harness(&self) -> &str {
        &self.dry_run.runtime.index.header.harness
    }

    pub(super) fn codec(&self) -> &Codec {
        self.dry_run.runtime.codec
    }

    pub(super) fn entries(&self) -> Result<Vec<&Entry>, PlayError> {
        Ok(self.dry_run.runtime.index.all_entries()?)
    }

    /// The roots that a hook would find for an event in this directory.
    pub(super) fn roots_at(&self, dir: &Path) -> Roots {
        let cwd = Some(dir.to_string_lossy().into());
        self.dry_run.world(&Event { cwd, ..Event::new(Kind::Other, "") }).roots().clone()
    }

    pub(super) fn roots_of_project(&self, root: PathBuf) -> Roots {
        self.dry_run.runtime.roots_of(root)
    }

    /// Those that were last set.
    pub(super) fn roots(&self) -> Option<&Roots> {
        match &self.dry_run.project {
            ProjectRoot::Known(roots) => Some(roots),
            ProjectRoot::OfEvent | ProjectRoot::Default(_) => None,
        }
    }

    /// With `None`, each event searches for its own.
    pub(super) fn set_roots(&mut self, roots: Option<Roots>) {
        self.dry_run.project = roots.map_or(ProjectRoot::OfEvent, ProjectRoot::Known);
    }

    pub(super) fn set_harness_version(&mut self, version: Option<String>) {
        self.dry_run.facts.harness_version = version;
    }

    /// Runs the rules on an event of a transcript, before which the model has written `text`.
    pub(super) fn decide(
        &mut self,
        event: &Event,
        text: AssistantText,
    ) -> Result<Vec<Trace>, PlayError> {
        self.dry_run.assistant_text = Some(text);
        Ok(self.dry_run.evaluate(event)?.traces)
    }

    /// Answers a payload of a trace, with what the rules looked up when it was recorded.
    pub(super) fn answer(
        &mut self,
        payload: &[u8],
        native: Option<&str>,
        recorded: RecordedInputs,
    ) -> Result<Answer, PlayError> {
        self.dry_run.inputs = Inputs::Recorded(recorded);
        Ok(self.dry_run.answer(payload, native)?)
    }
}
