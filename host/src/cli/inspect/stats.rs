//! `style stats`.

use std::cmp::Reverse;
use std::time::Duration;

use anstyle::Style;
use clap::ValueEnum;
use serde_json::{Map, Value, json};
use style_health::{Stats, Tally, ago};
use style_install::Workspace;

use super::wording::{mention_user_scope, timestamp};
use crate::cli::args::{parse_duration, since};
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BOLD, Cell, DIM, PLAIN, Table, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What each row counts
    #[arg(long, value_enum, default_value = "rule")]
    by: Grouping,
    /// Only what happened within this time, such as 7d [default: all that the log holds]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    since: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Grouping {
    Rule,
    Session,
}

/// A heading, and the count that goes under it.
type Column = (&'static str, fn(&Tally) -> u64);

const USUAL_COLUMNS: [Column; 5] = [
    ("fired", |tally| tally.fired),
    ("blocked", |tally| tally.blocked),
    ("deduplicated", |tally| tally.deduplicated),
    ("dropped", |tally| tally.dropped),
    ("tokens", |tally| tally.tokens),
];
/// Shown only where they are not all zero.
const RARE_COLUMNS: [Column; 4] = [
    ("asked", |tally| tally.asked),
    ("outranked", |tally| tally.outranked),
    ("muted", |tally| tally.muted),
    ("failed", |tally| tally.failed),
];

struct StatsRow<'a> {
    id: &'a str,
    harness: Option<&'a str>,
    tally: &'a Tally,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let stats = Stats::gather(workspace, since(args.since))?;
    tracing::debug!(rules = stats.rules.len(), sessions = stats.sessions.len(), "counted the log");
    let (noun, rows) = match args.by {
        Grouping::Rule => ("rule", rows_by_rule(&stats)),
        Grouping::Session => ("session", rows_by_session(&stats)),
    };
    console.say(match (table(noun, &rows, &stats.total), stats.start) {
        (Some(table), Some(start)) => format!("Since {}:\n\n{table}", timestamp(start)),
        _ if args.since.is_some() => "No rule has matched in that time.".into(),
        _ => "No rule has matched yet.".into(),
    });
    for (title, names) in [
        ("Never fired:", &stats.never_fired),
        ("Standing instructions, not counted:", &stats.standing),
    ] {
        if !names.is_empty() {
            console.say(format!("\n{}", paint(BOLD, title)));
        }
        for name in names {
            console.say(format!("  {}", paint(PLAIN, name)));
        }
    }
    mention_user_scope("stats", workspace, console);
    console.result = json!({
        "since": stats.start.map(timestamp),
        "total": stats.total,
        format!("{noun}s"): rows.iter().map(to_json).collect::<Value>(),
        "never_fired": stats.never_fired,
        "standing": stats.standing,
    });
    Ok(Ending::Done)
}

fn rows_by_rule(stats: &Stats) -> Vec<StatsRow<'_>> {
    let mut rows = Vec::new();
    for (id, tally) in &stats.rules {
        rows.push(StatsRow { id, harness: None, tally });
    }
    rows.sort_by_key(|row| Reverse((row.tally.fired, row.tally.tokens)));
    rows
}

fn rows_by_session(stats: &Stats) -> Vec<StatsRow<'_>> {
    let mut rows = Vec::new();
    for ((id, harness), tally) in &stats.sessions {
        rows.push(StatsRow { id, harness: Some(harness), tally });
    }
    rows.sort_by_key(|row| Reverse(row.tally.last_fired));
    rows
}

/// Without the rows that would be all zeros; `None` if that leaves none.
fn table(noun: &str, rows: &[StatsRow], total: &Tally) -> Option<String> {
    let mut columns = USUAL_COLUMNS.to_vec();
    columns.extend(RARE_COLUMNS.into_iter().filter(|(_, count)| count(total) > 0));
    if !has_counts(total, &columns) {
        return None;
    }
    let mut headings = vec![noun];
    headings.extend(columns.iter().map(|(heading, _)| *heading));
    headings.push("last fired");
    let mut table = Table::new(&headings);
    for row in rows.iter().filter(|row| has_counts(row.tally, &columns)) {
        let name = match row.harness {
            Some(harness) => format!("{} ({harness})", row.id),
            None => row.id.into(),
        };
        table.row(cells(PLAIN, name, row.tally, &columns, total), Vec::new());
    }
    table.row(cells(BOLD, "total".into(), total, &columns, total), Vec::new());
    Some(table.render())
}

fn has_counts(tally: &Tally, columns: &[Column]) -> bool {
    columns.iter().any(|(_, count)| count(tally) > 0)
}

/// The counts are aligned to the right, as wide as the total is.
fn cells(
    style: Style,
    name: String,
    tally: &Tally,
    columns: &[Column],
    total: &Tally,
) -> Vec<Cell> {
    let mut cells = vec![(style, name)];
    for (heading, count_of) in columns {
        let width = heading.len().max(count_of(total).to_string().len());
        let count = count_of(tally);
        cells.push((if count == 0 { DIM } else { style }, format!("{count:>width$}")));
    }
    cells.push((style, tally.last_fired.map(ago).unwrap_or_default()));
    cells
}

fn to_json(StatsRow { id, harness, tally }: &StatsRow) -> Value {
    let mut object = Map::new();
    object.insert("id".into(), json!(id));
    if let Some(harness) = harness {
        object.insert("harness".into(), json!(harness));
    }
    if let Value::Object(counts) = json!(tally) {
        object.extend(counts);
    }
    object.insert("last_fired".into(), json!(tally.last_fired.map(timestamp)));
    object.into()
}
