//! Plays one transcript. One thread has the codec read it while another runs the rules.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use anyhow::{Context, Result, anyhow};
use style_engine::{AssistantText, Entry, Event, Kind, Roots, Target, normalize_path};
use style_runtime::{Checks, Runtime};
use style_sys::disk::open_regular;
use style_sys::git::Checkout;
use style_wasm::Codec;
use style_wasm::transcript::{Batch, SessionIdentity, TranscriptItem, TranscriptReader};

use super::lines::Lines;
use super::occasion::LocatedEvent;
use super::{Replay, ReplaySource, Tally};

const CHUNK_BYTES: usize = 256 << 10;
const MAX_REFUSED_CALLS: usize = 64;

struct Player<'a> {
    replay: &'a Replay<'a>,
    runtime: Runtime<'a>,
    path: &'a Path,
    start_dir: PathBuf,
    /// Of the last event that had one.
    time: Option<String>,
    /// What the model has written since its last call or stop.
    words: AssistantText,
    /// The ids of calls that a rule would have blocked, and whose results would not have come.
    refused: Vec<Option<String>>,
}

impl Replay<'_> {
    pub(super) fn transcript(
        &self,
        source: &ReplaySource,
        harness: &str,
        identity: &SessionIdentity,
        codecs: &[Codec],
        tally: &mut Tally,
    ) -> Result<()> {
        let mut runtime = self.runtime(harness, codecs).context("its harness has no rules")?;
        let start_dir = identity.cwd.clone().unwrap_or_else(|| self.here.into());
        let roots = self.roots(&runtime, &start_dir);
        if let Some(dry_run) = runtime.effects.as_dry_run_mut() {
            dry_run.roots = Some(roots);
            dry_run.facts.harness_version = identity.harness_version.clone();
        }
        let (kinds, wants_words) = needs(&runtime.index.all_entries()?);
        let codec = runtime.codec.clone();
        let mut player = Player {
            replay: self,
            runtime,
            path: &source.path,
            start_dir,
            time: None,
            words: AssistantText::default(),
            refused: Vec::new(),
        };
        thread::scope(|threads| {
            let (sender, batches) = sync_channel(1);
            let reading = threads.spawn(move || {
                self.read(source, TranscriptReader::new(&codec, &kinds, wants_words), &sender)
            });
            for batch in batches {
                tally.skipped.malformed += batch.malformed;
                tally.skipped.unknown += batch.unknown;
                tally.skipped.unseen_calls += batch.unseen_calls;
                batch.items.into_iter().try_for_each(|moment| player.play(moment, tally))?;
            }
            tally.skipped.too_long +=
                reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(())
        })
    }

    /// Returns how many lines were too long.
    fn read(
        &self,
        source: &ReplaySource,
        mut reader: TranscriptReader,
        batches: &SyncSender<Batch>,
    ) -> Result<u64> {
        let mut lines = Lines::new(open_regular(&source.path)?);
        loop {
            let run = lines.next(CHUNK_BYTES)?;
            let is_last = run.is_empty();
            (self.progress)(run.len() as u64);
            if batches.send(reader.read(run, is_last)?).is_err() || is_last {
                return Ok(lines.too_long);
            }
        }
    }

    /// A session that began outside this project was in a project of its own.
    fn roots(&self, runtime: &Runtime, start_dir: &Path) -> Roots {
        let cwd = Some(start_dir.to_string_lossy().into());
        let mut roots = runtime.roots(&Event { cwd, ..Event::new(Kind::Other, "") });
        if roots.in_project(start_dir).is_none() {
            let top = Checkout::around(start_dir).map(|checkout| checkout.top);
            roots = runtime.roots_of(top.unwrap_or_else(|| start_dir.into()));
        }
        // Checks run in the first root, which must exist.
        let is_gone = roots.project.first().is_some_and(|root| !root.is_dir());
        if matches!(self.checks, Checks::Run) && is_gone && !start_dir.starts_with(self.here) {
            roots.project.insert(0, self.here.into());
        }
        roots
    }
}

/// The kinds of event that these entries sit on or depend on, and whether any can read words.
fn needs(entries: &[&Entry]) -> (Vec<Kind>, bool) {
    let mut kinds = vec![Kind::SessionStart, Kind::PromptSubmitted, Kind::ToolPre];
    kinds.extend(entries.iter().map(|entry| entry.kind));
    if entries.iter().any(|entry| entry.rule.reads_turn()) {
        kinds.extend([Kind::ToolPost, Kind::ToolError]);
    }
    let reads_words =
        |entry: &&Entry| matches!(entry.rule.target, Target::Assistant | Target::Event(_));
    let wants_words = entries.iter().any(reads_words);
    kinds.extend(wants_words.then_some(Kind::Stop));
    kinds.sort();
    kinds.dedup();
    (kinds, wants_words)
}

impl Player<'_> {
    fn play(&mut self, moment: TranscriptItem, tally: &mut Tally) -> Result<()> {
        let (mut event, line, time) = match moment {
            TranscriptItem::Event { event, line, time } => (event, line, time),
            TranscriptItem::AssistantText(words) => {
                self.words.extend(words);
                return Ok(());
            }
        };
        self.time = time.or(self.time.take());
        if self.would_not_have_happened(&event) {
            return Ok(());
        }
        if !event.cwd.as_ref().is_some_and(|cwd| cwd.starts_with('/')) {
            let cwd = normalize_path(&self.start_dir, event.cwd.as_deref().unwrap_or_default());
            event.cwd = Some(cwd.to_string_lossy().into());
        }
        let takes_words = event.kind == Kind::ToolPre || event.kind.is_stop();
        if event.is_users_prompt() {
            self.words = AssistantText::default();
        }
        let words =
            if takes_words { std::mem::take(&mut self.words) } else { AssistantText::default() };
        if let Some(dry_run) = self.runtime.effects.as_dry_run() {
            dry_run.words.replace(Some(words));
        }
        let decided = self.runtime.decide(&event).map_err(|failure| anyhow!(failure.message))?;
        if decided.traces.iter().any(|trace| trace.fired() && trace.action.properties().is_final)
            && let Some(call) = &event.tool
        {
            self.refused.insert(0, call.id.clone());
            self.refused.truncate(MAX_REFUSED_CALLS);
        }
        let time = self.time.as_deref();
        let when = self.replay.since.and(time).map(humantime::parse_rfc3339_weak);
        if when.and_then(Result::ok).is_none_or(|time| self.replay.counts(time)) {
            let occasion = LocatedEvent { path: self.path, line, time, event: &event };
            self.replay.count(&self.runtime, &occasion, &decided.traces, tally);
        }
        Ok(())
    }

    /// Without an id, a result is that of the call before it.
    fn would_not_have_happened(&mut self, event: &Event) -> bool {
        let id = event.tool.as_ref().map(|call| &call.id);
        let at = self.refused.iter().position(|refused| Some(refused) == id);
        at.map(|at| self.refused.remove(at)).is_some() && event.kind.is_after_call()
    }
}
