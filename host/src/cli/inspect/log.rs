//! `style log`.

use std::io::Write;
use std::time::Duration;

use anstyle::Style;
use serde_json::json;
use style_engine::Decision;
use style_install::Workspace;
use style_store::log::{LogEvent, LogReader, LogRecord};
use style_text::diagnostic::Diagnostic;
use style_text::{inert_json, list};

use super::wording::timestamp;
use crate::cli::args::{parse_duration, since};
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, CAUTION, DIM, GOOD, PLAIN, paint};
use crate::errors::failed_because;

/// How many records someone who is watching starts with.
const SCREENFUL: usize = 50;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep printing records as they are written; with --json, one object a line
    #[arg(long, short)]
    follow: bool,
    /// Only the last N records [default: 50 on a terminal or with --follow, else all]
    #[arg(long, short = 'n', value_name = "N")]
    lines: Option<usize>,
    /// Only what happened within this time, such as 2h
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    since: Option<Duration>,
    #[arg(from_global)]
    json: bool,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let mut log = LogReader::new(&workspace.home.state_dir(), &workspace.scope());
    let mut records = read_new(&mut log)?;
    tracing::debug!(records = records.len(), "read the log");
    if let Some(start) = since(args.since) {
        records.retain(|record| record.time >= start);
    }
    let default_limit = if args.follow || console.is_terminal() { SCREENFUL } else { usize::MAX };
    records.drain(..records.len().saturating_sub(args.lines.unwrap_or(default_limit)));
    if args.follow {
        return follow(&mut log, records, args.json);
    }
    if records.is_empty() && console.is_terminal() {
        console.say("Nothing has been logged in this scope.");
    }
    for record in &records {
        console.say(line(record));
    }
    console.result = json!({"entries": records});
    Ok(Ending::Done)
}

/// Prints `records`, and then each new one, until stdout is closed.
fn follow(log: &mut LogReader, mut records: Vec<LogRecord>, as_json: bool) -> CommandResult {
    loop {
        for record in &records {
            let text = if as_json { inert_json(&json!(record), &[]) } else { line(record) };
            if writeln!(anstream::stdout(), "{text}").is_err() {
                return Ok(Ending::Done);
            }
        }
        std::thread::sleep(POLL_INTERVAL);
        records = read_new(log)?;
    }
}

fn read_new(log: &mut LogReader) -> Result<Vec<LogRecord>, Diagnostic> {
    log.read().map_err(|error| failed_because("cannot read the log", &error))
}

fn line(record: &LogRecord) -> String {
    let (colour, word, text) = describe(&record.event);
    let time = paint(DIM, timestamp(record.time));
    format!("{time}  {}  {}", paint(colour, format!("{word:7}")), paint(PLAIN, text))
}

/// A colour, one word for the kind of event, and the rest.
fn describe(event: &LogEvent) -> (Style, String, String) {
    match event {
        LogEvent::Decision { harness, event, tool, decision, rules, .. } => {
            let colour = match decision {
                Decision::Pass | Decision::Allow => GOOD,
                Decision::Ask => CAUTION,
                Decision::Deny => BAD,
            };
            let outcomes = if rules.is_empty() {
                "by the gated loop, or a rule that failed closed".into()
            } else {
                list(rules.iter().map(|logged| format!("{} {}", logged.rule, logged.outcome)))
            };
            let tool = after_a_space(tool.as_deref());
            (colour, decision.to_string(), format!("{harness} {event}{tool}: {outcomes}"))
        }
        LogEvent::Failure { harness, rule, message, .. } => {
            let rule = after_a_space(rule.as_deref());
            (BAD, "failure".into(), format!("{harness}{rule}: {message}"))
        }
        LogEvent::Mute(mute) => {
            (CAUTION, "mute".into(), format!("{} {}", mute.rule, mute.extent()))
        }
        LogEvent::AllowOnce { session, rules } => (
            CAUTION,
            "once".into(),
            format!("one call of the session {session} may pass {}", list(rules)),
        ),
        LogEvent::Unmute { rule } => (PLAIN, "unmute".into(), rule.clone()),
        LogEvent::Reset => (PLAIN, "reset".into(), "sessions were forgotten".into()),
    }
}

fn after_a_space(word: Option<&str>) -> String {
    word.map(|word| format!(" {word}")).unwrap_or_default()
}
