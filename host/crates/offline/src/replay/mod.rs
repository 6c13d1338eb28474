//! Runs rules over sessions that are past: the harnesses' transcripts, and our own traces.
//!
//! A [`SourceFinder`] collects the files, [`Replay::run`] plays them into a [`Tally`], and a
//! [`ReplayReport`] is made of that.

mod count;
mod error;
mod finder;
mod identify;
mod lines;
mod report;
mod settings;
mod simulation;
mod source;
mod subject;
mod tally;
mod trace;
mod transcript;

use std::cmp::Reverse;
use std::panic::resume_unwind;

pub use error::CurrentDirGone;
pub use finder::{SourceFinder, project_root};
pub use lines::{Lines, MAX_LINE_BYTES};
pub use report::{HarnessOutcome, ReplayReport, RuleOutcome};
pub use settings::{HarnessRules, Replay};
pub use source::{ReplaySource, SourceContent};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;
use style_wasm::Codec;
pub use tally::{Difference, Hit, Replies, RuleTally, Skipped, Tally};

use crate::workers;

/// Each holds a few megabytes of transcript at a time.
const MAX_WORKERS: usize = 8;

/// What one thread has to itself.
struct Worker {
    codecs: Vec<Codec>,
    tally: Tally,
    failures: Vec<Diagnostic>,
}

impl Replay<'_> {
    /// `codecs` are those of the harnesses in `rules`. A file that fails does not stop the others.
    pub fn run(&self, sources: &[ReplaySource], codecs: &[&Codec]) -> (Tally, Vec<Diagnostic>) {
        // Checks share one working tree.
        let max_workers = if self.runs_checks() { 1 } else { MAX_WORKERS };
        let mut workers = Vec::new();
        for _ in 0..workers::count_for(sources.len()).min(max_workers) {
            workers.push(Worker {
                codecs: codecs.iter().copied().cloned().collect(),
                tally: Tally::new(self.samples),
                failures: Vec::new(),
            });
        }
        // The largest first, so that the workers finish at about the same time.
        let mut queue: Vec<&ReplaySource> = sources.iter().collect();
        queue.sort_by_key(|source| Reverse(source.bytes));
        let workers = workers::run(workers, &queue, &|worker, source| worker.play(self, source))
            .unwrap_or_else(|panic| resume_unwind(panic));

        let mut tally = Tally::new(self.samples);
        let mut failures = Vec::new();
        for worker in workers {
            tally.merge(worker.tally);
            failures.extend(worker.failures);
        }
        failures.sort_by(|a, b| a.message.cmp(&b.message));
        (tally, failures)
    }
}

impl Worker {
    fn play(&mut self, replay: &Replay, source: &ReplaySource) {
        let Self { codecs, tally, failures } = self;
        let played = match &source.content {
            SourceContent::Transcript { harness, identity } => {
                transcript::play(replay, &source.path, harness, identity, codecs, tally)
            }
            SourceContent::Trace { scope, .. } => trace::play(replay, source, scope, codecs, tally),
        };
        tracing::debug!(path = ?source.path, ok = played.is_ok(), "replayed a file");
        if let Err(error) = played {
            let message =
                format!("cannot replay {}: {}", source.path.display(), error_chain(&error));
            failures.push(Diagnostic::error(Code::ReplayFailed, message));
        }
    }
}
