//! `style stats`.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};
use style_health::{Stats, Tally, ago};
use style_install::Workspace;

use super::timestamp;
use crate::cli::console::{Console, Ending};
use crate::cli::table::{BOLD, DIM, PLAIN, Table, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What each row counts
    #[arg(long, value_enum, default_value = "rule")]
    by: By,
    /// Only what happened within this time, such as 7d [default: all that the log holds]
    #[arg(long, value_name = "TIME", value_parser = super::duration)]
    since: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Rule,
    Session,
}

type Column = (&'static str, fn(&Tally) -> u64);

const USUAL: [Column; 5] = [
    ("fired", |tally| tally.fired),
    ("blocked", |tally| tally.blocked),
    ("deduplicated", |tally| tally.deduplicated),
    ("dropped", |tally| tally.dropped),
    ("tokens", |tally| tally.tokens),
];
/// Shown only where they are not all zero.
const RARE: [Column; 4] = [
    ("asked", |tally| tally.asked),
    ("outranked", |tally| tally.outranked),
    ("muted", |tally| tally.muted),
    ("failed", |tally| tally.failed),
];

struct Row<'a> {
    id: &'a str,
    harness: Option<&'a str>,
    tally: &'a Tally,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let stats = Stats::gather(workspace, super::since(args.since))?;
    let (noun, mut rows): (_, Vec<_>) = match args.by {
        By::Rule => (
            "rule",
            stats.rules.iter().map(|(id, tally)| Row { id, harness: None, tally }).collect(),
        ),
        By::Session => {
            let sessions = stats.sessions.iter();
            (
                "session",
                sessions
                    .map(|((id, harness), tally)| Row { id, harness: Some(harness), tally })
                    .collect(),
            )
        }
    };
    match args.by {
        By::Rule => rows.sort_by_key(|row| Reverse((row.tally.fired, row.tally.tokens))),
        By::Session => rows.sort_by_key(|row| Reverse(row.tally.last_fired)),
    }
    console.say(match (table(noun, &rows, &stats.total), stats.start) {
        (Some(table), Some(start)) => format!("Since {}:\n\n{table}", timestamp(start)),
        _ if args.since.is_some() => "No rule has matched in that time.".into(),
        _ => "No rule has matched yet.".into(),
    });
    for (title, names) in [
        ("Never fired", &stats.never_fired),
        ("Standing instructions, not counted", &stats.standing),
    ] {
        if !names.is_empty() {
            console.say(format!("\n{}", paint(BOLD, format!("{title}:"))));
            names.iter().for_each(|name| console.say(format!("  {}", paint(PLAIN, name))));
        }
    }
    super::mention_user_scope("stats", workspace, console);
    console.result = json!({
        "since": stats.start.map(timestamp),
        "total": stats.total,
        format!("{noun}s"): rows.iter().map(to_json).collect::<Value>(),
        "never_fired": stats.never_fired,
        "standing": stats.standing,
    });
    Ok(Ending::Done)
}

/// Without the rows that would be all zeros; `None` if that leaves none.
fn table(noun: &str, rows: &[Row], total: &Tally) -> Option<String> {
    let rare = RARE.into_iter().filter(|(_, count)| count(total) > 0);
    let columns: Vec<Column> = USUAL.into_iter().chain(rare).collect();
    let headings = columns.iter().map(|(heading, _)| *heading);
    let mut table =
        Table::new(&Vec::from_iter([noun].into_iter().chain(headings).chain(["last fired"])));
    let has_counts = |tally: &Tally| columns.iter().any(|(_, count)| count(tally) > 0);
    let mut add = |style, name: String, tally: &Tally| {
        let counts = columns.iter().map(|(heading, count)| {
            let width = heading.len().max(count(total).to_string().len());
            (if count(tally) == 0 { DIM } else { style }, format!("{:>width$}", count(tally)))
        });
        let last = (style, tally.last_fired.map(ago).unwrap_or_default());
        table.row([(style, name)].into_iter().chain(counts).chain([last]).collect(), None);
    };
    for Row { id, harness, tally } in rows.iter().filter(|row| has_counts(row.tally)) {
        add(PLAIN, harness.map_or((*id).into(), |harness| format!("{id} ({harness})")), tally);
    }
    add(BOLD, "total".into(), total);
    has_counts(total).then(|| table.render())
}

fn to_json(Row { id, harness, tally }: &Row) -> Value {
    let mut object = serde_json::Map::from_iter([("id".into(), json!(id))]);
    object.extend(harness.map(|harness| ("harness".into(), json!(harness))));
    object.extend(json!(tally).as_object().cloned().unwrap_or_default());
    object.insert("last_fired".into(), json!(tally.last_fired.map(timestamp)));
    object.into()
}
