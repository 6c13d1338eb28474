//! Plays one of our own traces, payload by payload, and compares the replies.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use style_engine::Roots;
use style_runtime::Answer;
use style_store::trace::{self, Exchange};
use style_sys::disk::open_regular;
use style_text::error_chain;
use style_wasm::Codec;

use super::count::LocatedEvent;
use super::error::PlayError;
use super::settings::Replay;
use super::simulation::Simulation;
use super::source::ReplaySource;
use super::subject;
use super::tally::{Difference, Tally};

/// Plays the calls of one harness.
struct TracePlayer<'a> {
    replay: &'a Replay<'a>,
    simulation: Simulation<'a>,
    path: &'a Path,
    /// Of each checkout that the harness has worked in.
    roots: BTreeMap<PathBuf, Roots>,
}

/// Only the calls of `scope` are played.
pub(super) fn play(
    replay: &Replay,
    source: &ReplaySource,
    scope: &str,
    codecs: &[Codec],
    tally: &mut Tally,
) -> Result<(), PlayError> {
    let path = &source.path;
    let mut players = BTreeMap::new();
    for harness in source.harnesses() {
        if let Some(simulation) = Simulation::new(replay, harness, codecs) {
            let player = TracePlayer { replay, simulation, path, roots: BTreeMap::new() };
            players.insert(harness, player);
        }
    }
    for (line, exchange) in trace::read(BufReader::new(open_regular(path)?)) {
        let exchange = match exchange {
            Ok(exchange) => exchange,
            Err(error) if error.is_other_json() => {
                tally.skipped.unknown += 1;
                continue;
            }
            Err(_) => {
                tally.skipped.malformed += 1;
                continue;
            }
        };
        let why_not_played = if exchange.native_hook.is_some() {
            "a native hook answered".into()
        } else if exchange.scope != scope {
            "another scope's rules answered".into()
        } else if let Some(player) = players.get_mut(exchange.harness.as_str()) {
            player.play(line as u64, exchange, tally);
            continue;
        } else {
            format!("no rules were run for {}", exchange.harness)
        };
        if replay.counts(exchange.time) {
            tally.count_not_compared(why_not_played);
        }
    }
    (replay.progress)(source.bytes);
    Ok(())
}

impl TracePlayer<'_> {
    fn play(&mut self, line: u64, mut exchange: Exchange, tally: &mut Tally) {
        let roots = exchange.project.take().map(|project| self.roots_of(project));
        self.simulation.set_roots(roots);
        let replayed = self.simulation.answer(
            &exchange.payload.to_bytes(),
            exchange.event.as_deref(),
            std::mem::take(&mut exchange.recorded),
        );
        if !self.replay.counts(exchange.time) {
            return;
        }
        if let Ok(Answer { event, traces, .. }) = &replayed {
            let time = humantime::format_rfc3339_millis(exchange.time).to_string();
            let located = LocatedEvent { path: self.path, line, time: Some(&time), event };
            located.count(traces, self.replay, &self.simulation, tally);
        }
        if let Some(why) = exchange.unrepeatable {
            tally.count_not_compared(why);
        } else if matches!(&replayed, Ok(answer) if answer.skipped_a_check) {
            let why = "a check that the trace has no result for needs --run-checks";
            tally.count_not_compared(why.into());
        } else {
            self.compare(line, exchange, replayed, tally);
        }
    }

    fn roots_of(&mut self, project: PathBuf) -> Roots {
        let roots = self.roots.entry(project);
        roots.or_insert_with_key(|root| self.simulation.roots_of_project(root.clone())).clone()
    }

    fn compare(
        &self,
        line: u64,
        exchange: Exchange,
        replayed: Result<Answer, PlayError>,
        tally: &mut Tally,
    ) {
        tally.replies.compared += 1;
        if matches!(&replayed, Ok(call) if call.reply == exchange.reply) {
            return;
        }
        let mut difference = Difference {
            path: self.path.to_string_lossy().into(),
            line,
            harness: exchange.harness,
            event: exchange.event,
            subject: String::new(),
            recorded: exchange.reply,
            replayed: None,
            failure: None,
        };
        match replayed {
            Ok(call) => {
                difference.subject = subject::of(&call.event, self.simulation.roots());
                difference.event = Some(call.event.native);
                difference.replayed = Some(call.reply);
            }
            Err(error) => difference.failure = Some(error_chain(&error)),
        }
        tally.add_difference(difference);
    }
}
