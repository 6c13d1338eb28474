//! `style log`.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use style_engine::Decision;
use style_install::Workspace;
use style_store::log::{LogEvent, LogReader, LogRecord};
use style_text::{inert_json, list};

use super::timestamp;
use crate::cli::console::{Console, Ending};
use crate::cli::table::{BAD, CAUTION, DIM, GOOD, PLAIN, paint};

/// How many records someone who is watching starts with.
const SCREENFUL: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep printing records as they are written; with --json, one object a line
    #[arg(long, short)]
    follow: bool,
    /// Only the last N records [default: 50 on a terminal or with --follow, else all]
    #[arg(long, short = 'n', value_name = "N")]
    lines: Option<usize>,
    /// Only what happened within this time, such as 2h
    #[arg(long, value_name = "TIME", value_parser = super::duration)]
    since: Option<Duration>,
    #[arg(from_global)]
    json: bool,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let mut log = LogReader::new(&workspace.home.state_dir(), &workspace.scope());
    let mut read = || log.read().context("cannot read the log");
    let mut records = read()?;
    let since = super::since(args.since);
    records.retain(|record| since.is_none_or(|since| record.time >= since));
    let most = args.lines.or((args.follow || console.is_terminal()).then_some(SCREENFUL));
    records.drain(..most.map_or(0, |most| records.len().saturating_sub(most)));
    if !args.follow {
        if records.is_empty() && console.is_terminal() {
            console.say("Nothing has been logged in this scope.");
        }
        records.iter().for_each(|record| console.say(line(record)));
        console.result = json!({"entries": records});
        return Ok(Ending::Done);
    }
    loop {
        for record in &records {
            let text = if args.json { inert_json(&json!(record), &[]) } else { line(record) };
            if writeln!(anstream::stdout(), "{text}").is_err() {
                return Ok(Ending::Done);
            }
        }
        std::thread::sleep(Duration::from_millis(100));
        records = read()?;
    }
}

fn line(record: &LogRecord) -> String {
    let (style, word, text) = match &record.event {
        LogEvent::Decision { harness, event, tool, decision, rules, .. } => {
            let style = match decision {
                Decision::Pass => GOOD,
                Decision::Ask => CAUTION,
                Decision::Deny => BAD,
            };
            let tool = tool.as_ref().map(|tool| format!(" {tool}")).unwrap_or_default();
            let outcomes = match rules.as_slice() {
                [] => "by the gated loop, or a rule that failed closed".into(),
                _ => list(rules.iter().map(|one| format!("{} {}", one.rule, one.outcome))),
            };
            (style, decision.to_string(), format!("{harness} {event}{tool}: {outcomes}"))
        }
        LogEvent::Failure { harness, rule, message, .. } => {
            let rule = rule.as_ref().map(|rule| format!(" {rule}")).unwrap_or_default();
            (BAD, "failure".into(), format!("{harness}{rule}: {message}"))
        }
        LogEvent::Mute(mute) => (CAUTION, "mute".into(), format!("{} {}", mute.rule, mute.term)),
        LogEvent::Unmute { rule } => (PLAIN, "unmute".into(), rule.clone()),
        LogEvent::Reset => (PLAIN, "reset".into(), "sessions were forgotten".into()),
    };
    format!(
        "{}  {}  {}",
        paint(DIM, timestamp(record.time)),
        paint(style, format!("{word:7}")),
        paint(PLAIN, text)
    )
}
