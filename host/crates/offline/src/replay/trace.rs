//! Plays one of our own traces, payload by payload, and compares the replies.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Result;
use style_engine::Roots;
use style_runtime::Runtime;
use style_store::trace;
use style_store::trace::Exchange;
use style_sys::disk::open_regular;
use style_wasm::Codec;

use super::occasion::{LocatedEvent, subject};
use super::{Difference, Replay, ReplaySource, Tally};

/// One harness's state, and the roots of the checkouts that it has worked in.
struct Stage<'a> {
    runtime: Runtime<'a>,
    roots: BTreeMap<PathBuf, Roots>,
}

impl Replay<'_> {
    pub(super) fn trace(
        &self,
        source: &ReplaySource,
        scope: &str,
        codecs: &[Codec],
        tally: &mut Tally,
    ) -> Result<()> {
        let stage = |harness| {
            Some((
                harness,
                Stage { runtime: self.runtime(harness, codecs)?, roots: BTreeMap::new() },
            ))
        };
        let mut stages: BTreeMap<&str, Stage> =
            source.harnesses().into_iter().filter_map(stage).collect();
        for (line, exchange) in trace::read(BufReader::new(open_regular(&source.path)?)) {
            let exchange = match exchange {
                Ok(exchange) => exchange,
                Err(error) => {
                    let is_json = error.is_other_json();
                    tally.skipped.unknown += u64::from(is_json);
                    tally.skipped.malformed += u64::from(!is_json);
                    continue;
                }
            };
            let is_counted = self.counts(exchange.time);
            let left_out = match stages.get_mut(exchange.harness.as_str()) {
                _ if exchange.native_hook.is_some() => Some("a native hook answered".into()),
                _ if exchange.scope != scope => Some("another scope's rules answered".into()),
                None => Some(format!("no rules were run for {}", exchange.harness)),
                Some(stage) => self.exchange(stage, source, line as u64, exchange, tally),
            };
            if let Some(why) = left_out.filter(|_| is_counted) {
                *tally.replies.not_compared.entry(why).or_default() += 1;
            }
        }
        (self.progress)(source.bytes);
        Ok(())
    }

    /// Returns why the replies cannot be compared, if they cannot.
    fn exchange(
        &self,
        stage: &mut Stage,
        source: &ReplaySource,
        line: u64,
        exchange: Exchange,
        tally: &mut Tally,
    ) -> Option<String> {
        let Stage { runtime, roots } = stage;
        let roots = exchange.project.map(|root| {
            roots.entry(root).or_insert_with_key(|root| runtime.roots_of(root.clone())).clone()
        });
        if let Some(dry_run) = runtime.effects.as_dry_run_mut() {
            dry_run.roots = roots;
            dry_run.recalled = Some(exchange.recorded);
            dry_run.skipped_a_check.set(false);
        }
        let answer = runtime.answer(&exchange.payload.to_bytes(), exchange.event.as_deref());
        if !self.counts(exchange.time) {
            return None;
        }
        if let Ok(answer) = &answer {
            let time = humantime::format_rfc3339_millis(exchange.time).to_string();
            let occasion =
                LocatedEvent { path: &source.path, line, time: Some(&time), event: &answer.event };
            self.count(runtime, &occasion, &answer.traces, tally);
        }
        if exchange.unrepeatable.is_some() {
            return exchange.unrepeatable;
        }
        if runtime.effects.as_dry_run().is_some_and(|dry_run| dry_run.skipped_a_check.get()) {
            return Some("a check that the trace has no result for needs --run-checks".into());
        }
        tally.replies.compared += 1;
        if !answer.as_ref().is_ok_and(|answer| answer.reply == exchange.reply) {
            let event = answer.as_ref().ok().map(|answer| &answer.event);
            tally.differs(Difference {
                path: source.path.to_string_lossy().into(),
                line,
                harness: exchange.harness,
                event: event.map(|event| event.native.clone()).or(exchange.event),
                subject: event.map(|event| subject(event, runtime)).unwrap_or_default(),
                recorded: exchange.reply,
                failure: answer.as_ref().err().map(|failure| failure.message.clone()),
                replayed: answer.ok().map(|answer| answer.reply),
            });
        }
        None
    }
}
