//! Plays one transcript. One thread has the codec read it while another runs the rules.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::{mem, thread};

use style_engine::{AssistantText, Entry, Event, Kind, Roots, Target, Trace, normalize_path};
use style_sys::disk::open_regular;
use style_sys::git::Checkout;
use style_wasm::Codec;
use style_wasm::transcript::{Batch, SessionIdentity, TranscriptItem, TranscriptReader};

use super::count::LocatedEvent;
use super::error::PlayError;
use super::lines::Lines;
use super::settings::Replay;
use super::simulation::Simulation;
use super::tally::Tally;

const CHUNK_BYTES: usize = 256 << 10;
const MAX_REFUSED_CALLS: usize = 64;

struct TranscriptPlayer<'a> {
    replay: &'a Replay<'a>,
    simulation: Simulation<'a>,
    path: &'a Path,
    start_dir: PathBuf,
    /// Of the last event that had one.
    time: Option<String>,
    /// What the model has written since its last call or stop.
    assistant_text: AssistantText,
    /// The ids of calls that a rule would have blocked, and whose results would not have come.
    refused_calls: Vec<Option<String>>,
}

pub(super) fn play(
    replay: &Replay,
    path: &Path,
    harness: &str,
    identity: &SessionIdentity,
    codecs: &[Codec],
    tally: &mut Tally,
) -> Result<(), PlayError> {
    let mut simulation = Simulation::new(replay, harness, codecs).ok_or(PlayError::NoRules)?;
    let start_dir = identity.cwd.as_deref().unwrap_or(replay.here).to_owned();
    simulation.set_roots(Some(session_roots(replay, &simulation, &start_dir)));
    simulation.set_harness_version(identity.harness_version.clone());
    let entries = simulation.entries()?;
    let wants_assistant_text = can_read_assistant_text(&entries);
    let kinds = needed_kinds(&entries);
    let codec = simulation.codec().clone();
    let mut player = TranscriptPlayer {
        replay,
        simulation,
        path,
        start_dir,
        time: None,
        assistant_text: AssistantText::default(),
        refused_calls: Vec::new(),
    };
    thread::scope(|scope| {
        let (sender, batches) = sync_channel(1);
        let reading = scope.spawn(move || {
            let reader = TranscriptReader::new(&codec, &kinds, wants_assistant_text);
            read_batches(replay, path, reader, &sender)
        });
        for batch in batches {
            player.play_batch(batch, tally)?;
        }
        tally.skipped.too_long += reading.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok(())
    })
}

/// Returns how many lines were too long.
fn read_batches(
    replay: &Replay,
    path: &Path,
    mut reader: TranscriptReader,
    batches: &SyncSender<Batch>,
) -> Result<u64, PlayError> {
    let mut lines = Lines::new(open_regular(path)?);
    loop {
        let chunk = lines.next(CHUNK_BYTES)?;
        let is_last = chunk.is_empty();
        (replay.progress)(chunk.len() as u64);
        let batch = reader.read(chunk, is_last)?;
        if batches.send(batch).is_err() || is_last {
            return Ok(lines.too_long);
        }
    }
}

/// A session that began outside this project was in a project of its own.
fn session_roots(replay: &Replay, simulation: &Simulation, start_dir: &Path) -> Roots {
    let mut roots = simulation.roots_at(start_dir);
    if roots.in_project(start_dir).is_none() {
        roots = simulation.roots_of_project(match Checkout::around(start_dir) {
            Some(checkout) => checkout.top,
            None => start_dir.into(),
        });
    }
    // Checks run in the first root, which must exist.
    let is_gone = matches!(roots.project.first(), Some(root) if !root.is_dir());
    if replay.runs_checks() && is_gone && !start_dir.starts_with(replay.here) {
        roots.project.insert(0, replay.here.into());
    }
    roots
}

fn can_read_assistant_text(entries: &[&Entry]) -> bool {
    entries.iter().any(|entry| matches!(entry.rule.target, Target::Assistant | Target::Event(_)))
}

/// The kinds of event that are counted, and those that these entries run on or depend on.
fn needed_kinds(entries: &[&Entry]) -> Vec<Kind> {
    let mut kinds = vec![Kind::SessionStart, Kind::PromptSubmitted, Kind::ToolPre];
    kinds.extend(entries.iter().map(|entry| entry.kind));
    if entries.iter().any(|entry| entry.rule.reads_history()) {
        kinds.extend([Kind::ToolPost, Kind::ToolError]);
    }
    if can_read_assistant_text(entries) {
        kinds.push(Kind::Stop);
    }
    kinds.sort();
    kinds.dedup();
    kinds
}

impl TranscriptPlayer<'_> {
    fn play_batch(&mut self, batch: Batch, tally: &mut Tally) -> Result<(), PlayError> {
        tally.skipped.malformed += batch.malformed;
        tally.skipped.unknown += batch.unknown;
        tally.skipped.unseen_calls += batch.unseen_calls;
        for item in batch.items {
            match item {
                TranscriptItem::AssistantText(text) => self.assistant_text.extend(text),
                TranscriptItem::Event { event, line, time } => {
                    if time.is_some() {
                        self.time = time;
                    }
                    self.play_event(event, line, tally)?;
                }
            }
        }
        Ok(())
    }

    fn play_event(
        &mut self,
        mut event: Event,
        line: u64,
        tally: &mut Tally,
    ) -> Result<(), PlayError> {
        if self.take_refusal(&event) && event.kind.is_after_call() {
            return Ok(());
        }
        let cwd = event.cwd.as_deref().unwrap_or_default();
        if !cwd.starts_with('/') {
            event.cwd = Some(normalize_path(&self.start_dir, cwd).to_string_lossy().into());
        }
        let text = self.take_text_for(&event);
        let traces = self.simulation.decide(&event, text)?;
        if let Some(call) = &event.tool
            && traces.iter().any(is_refusal)
        {
            self.refused_calls.insert(0, call.id.clone());
            self.refused_calls.truncate(MAX_REFUSED_CALLS);
        }
        if self.is_counting() {
            let time = self.time.as_deref();
            let located = LocatedEvent { path: self.path, line, time, event: &event };
            located.count(&traces, self.replay, &self.simulation, tally);
        }
        Ok(())
    }

    /// Whether the event's call was refused, which is then forgotten. Without an id, a result is
    /// that of the call before it.
    fn take_refusal(&mut self, event: &Event) -> bool {
        let Some(call) = &event.tool else { return false };
        let Some(position) = self.refused_calls.iter().position(|id| *id == call.id) else {
            return false;
        };
        self.refused_calls.remove(position);
        true
    }

    /// The model's text goes to its next call or stop, unless the user speaks first.
    fn take_text_for(&mut self, event: &Event) -> AssistantText {
        if event.is_users_prompt() {
            self.assistant_text = AssistantText::default();
        }
        if event.kind == Kind::ToolPre || event.kind.is_stop() {
            return mem::take(&mut self.assistant_text);
        }
        AssistantText::default()
    }

    /// An event whose time is not known is counted.
    fn is_counting(&self) -> bool {
        if self.replay.since.is_some()
            && let Some(time) = &self.time
            && let Ok(time) = humantime::parse_rfc3339_weak(time)
        {
            return self.replay.counts(time);
        }
        true
    }
}

fn is_refusal(trace: &Trace) -> bool {
    trace.fired() && trace.action.properties().is_final
}
