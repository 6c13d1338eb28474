//! Runs rules over sessions that are past: the harnesses' transcripts, and our own traces.

mod lines;
mod occasion;
mod outcome;
mod sources;
mod tally;
mod trace;
mod transcript;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::SystemTime;

use anyhow::Context;
pub use lines::{Lines, MAX_LINE_BYTES};
pub use outcome::{ReplayedEvent, RuleOutcome};
pub use sources::{Content, ReplaySource, Survey, project_root};
use style_runtime::{Checks, DryRun, Effects, Runtime};
use style_store::{Home, Index, Scope};
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{Codec, Library};
pub use tally::{Difference, Hit, RuleTally, Tally};

/// Each holds a few megabytes of transcript at a time.
const MAX_WORKERS: usize = 8;

pub struct Replay<'a> {
    pub home: &'a Home,
    pub library: &'a Library,
    pub scope: Scope,
    /// The root of the project that the command was run in.
    pub here: &'a Path,
    /// By harness.
    pub rules: BTreeMap<String, HarnessRules>,
    /// Earlier events are run, for what they leave in the session's state, but not counted.
    pub since: Option<SystemTime>,
    pub checks: Checks,
    /// How many hits to keep for each rule.
    pub samples: usize,
    /// Told how many more bytes have been read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

pub struct HarnessRules {
    pub index: Index,
    /// The rules in a file of standing instructions, by `package/rule`, with their text.
    pub standing: Vec<(String, String)>,
}

impl Replay<'_> {
    /// `codecs` are those of the harnesses in `rules`. A file that fails does not stop the others.
    pub fn run(&self, sources: &[ReplaySource], codecs: &[&Codec]) -> (Tally, Vec<Diagnostic>) {
        let processors = thread::available_parallelism().map_or(1, NonZero::get);
        // Checks share one working tree.
        let most = if matches!(self.checks, Checks::Run) { 1 } else { MAX_WORKERS };
        let mut queue: Vec<&ReplaySource> = sources.iter().collect();
        queue.sort_by_key(|source| std::cmp::Reverse(source.bytes));
        let taken = AtomicUsize::new(0);
        let work = |codecs: Vec<Codec>| {
            let (mut tally, mut failures) = (Tally::new(self.samples), Vec::new());
            while let Some(source) = queue.get(taken.fetch_add(1, Ordering::Relaxed)) {
                let played = match &source.content {
                    Content::Transcript { harness, identity } => {
                        self.transcript(source, harness, identity, &codecs, &mut tally)
                    }
                    Content::Trace { scope, .. } => self.trace(source, scope, &codecs, &mut tally),
                };
                let played =
                    played.with_context(|| format!("cannot replay {}", source.path.display()));
                failures.extend(
                    played
                        .err()
                        .map(|error| Diagnostic::error(Code::ReplayFailed, format!("{error:#}"))),
                );
            }
            (tally, failures)
        };
        thread::scope(|threads| {
            let start = |_| {
                let codecs = codecs.iter().copied().cloned().collect();
                threads.spawn(|| work(codecs))
            };
            let workers: Vec<_> = (0..processors.min(most).min(sources.len())).map(start).collect();
            let (mut total, mut failures) = (Tally::new(self.samples), Vec::new());
            for worker in workers {
                let (tally, failed) =
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                total.merge(tally);
                failures.extend(failed);
            }
            failures.sort_by(|a, b| a.message.cmp(&b.message));
            (total, failures)
        })
    }

    /// With empty state, and nothing of today's disk or settings.
    fn runtime<'a>(&'a self, harness: &str, codecs: &'a [Codec]) -> Option<Runtime<'a>> {
        Some(Runtime {
            home: self.home,
            library: self.library,
            scope: &self.scope,
            codec: codecs.iter().find(|codec| codec.id() == harness)?,
            index: &self.rules.get(harness)?.index,
            venue: None,
            effects: Effects::dry_run(DryRun {
                checks: self.checks,
                keeps_evidence: self.samples > 0,
                recalled: Some(Default::default()),
                ..DryRun::default()
            }),
        })
    }

    fn counts(&self, time: SystemTime) -> bool {
        self.since.is_none_or(|since| time >= since)
    }
}
