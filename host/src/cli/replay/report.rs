//! A replay's outcome, to be read at a glance.

use anstyle::Style;
use style_engine::Action;
use style_engine::harness::Reply;
use style_offline::replay::{Difference, Hit, MAX_LINE_BYTES, ReplayReport, RuleOutcome};
use style_text::{head, list, printable, tail};

use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

const BAR_CELLS: u64 = 24;
const SUBJECT_CHARS: usize = 72;
const PATH_CHARS: usize = 30;
const PATH_END_CHARS: usize = 18;
const LINE_CHARS: usize = 100;
const SHOWN_DIFFERENCES: usize = 10;

pub(super) fn render(outcome: &ReplayReport, verifies: bool) -> String {
    let sections = [
        heading(outcome),
        fired(outcome),
        silent(outcome),
        gaps(outcome),
        if verifies { replies(outcome) } else { Vec::new() },
    ];
    let sections = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    sections.collect::<Vec<_>>().join("\n\n")
}

fn heading(outcome: &ReplayReport) -> Vec<String> {
    let harnesses = list(outcome.harnesses.iter().map(|harness| &harness.id));
    let days = match [&outcome.first, &outcome.last].map(|time| time.as_deref().map(day)) {
        [Some(first), Some(last)] if first != last => format!(", {first} to {last}"),
        [Some(only), _] => format!(", {only}"),
        _ => String::new(),
    };
    let sessions = paint(BOLD, format!("Replayed {}", amount(outcome.sessions as u64, "session")));
    let fired = outcome.rules.iter().filter(|rule| rule.tally.fired > 0).count();
    let cost = match outcome.tokens {
        0 => String::new(),
        tokens => format!(", at a cost of about {}", amount(tokens, "token")),
    };
    vec![
        format!(
            "{sessions} of {}: {}, {}",
            printable(&(harnesses + &days)),
            amount(outcome.prompts, "prompt"),
            amount(outcome.calls, "tool call")
        ),
        format!("{fired} of {} would have fired{cost}", amount(outcome.rules.len() as u64, "rule")),
    ]
}

fn fired(outcome: &ReplayReport) -> Vec<String> {
    let rules: Vec<_> = outcome.rules.iter().filter(|rule| rule.tally.fired > 0).collect();
    let Some(most) = rules.first().map(|rule| rule.tally.fired) else {
        return Vec::new();
    };
    let mut table = Table::new(&["rule", "action", "fired", "", "sessions", "tokens"]);
    let right = |number: u64, heading: &str| format!("{:>1$}", grouped(number), heading.len());
    let fired_width = grouped(most).len().max("fired".len());
    for rule in rules {
        let RuleOutcome { action, tally, .. } = rule;
        let cells = vec![
            (BOLD, name(rule)),
            (colour(*action), action.to_string()),
            (BOLD, format!("{:>fired_width$}", grouped(tally.fired))),
            (colour(*action), bar(tally.fired, most)),
            (PLAIN, right(tally.sessions.len() as u64, "sessions")),
            (PLAIN, right(tally.tokens, "tokens")),
        ];
        let width = tally.samples.iter().map(|hit| one_line(&hit.subject).chars().count()).max();
        let lines = |hit| [sample(hit, width.unwrap_or(0))].into_iter().chain(evidence(hit));
        let samples = tally.samples.iter().flat_map(lines);
        table.row(cells, samples.chain(besides(rule)));
    }
    vec![table.render()]
}

fn name(rule: &RuleOutcome) -> String {
    format!("{}/{}", rule.package, rule.id)
}

fn colour(action: Action) -> Style {
    match action {
        Action::Block => BAD,
        Action::Ask | Action::Interrupt | Action::Warn => CAUTION,
        Action::Inject => GOOD,
    }
}

/// In eighths of a cell, and never empty.
fn bar(value: u64, most: u64) -> String {
    let eighths = (value * BAR_CELLS * 8).div_ceil(most) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn sample(hit: &Hit, width: usize) -> String {
    let day = hit.time.as_deref().map(|time| format!("{} ", day(time))).unwrap_or_default();
    format!("{:<width$}  {day}{}:{}", one_line(&hit.subject), short_path(&hit.path), hit.line)
}

/// What the rule matched, unless the hit's own line shows it.
fn evidence(Hit { subject, evidence, .. }: &Hit) -> Option<String> {
    let shown = one_line(subject);
    let parts = [&evidence.file, &evidence.matched].into_iter().flatten();
    let parts: Vec<_> =
        parts.map(|part| one_line(part)).filter(|part| !shown.contains(part)).collect();
    (!parts.is_empty()).then(|| format!("  ↳ {}", parts.join(": ")))
}

/// A harness's own transcripts have long paths, but the session's id at the end tells them apart.
fn short_path(path: &str) -> String {
    if path.chars().count() <= PATH_CHARS {
        return path.into();
    }
    let end = tail(path, PATH_END_CHARS);
    format!("…{}", end.rfind('/').map_or(end, |name| &end[name..]))
}

fn one_line(subject: &str) -> String {
    let line = printable(&subject.split_whitespace().collect::<Vec<_>>().join(" "));
    match head(&line, SUBJECT_CHARS) {
        whole if whole.len() == line.len() => line,
        start => format!("{}…", head(start, SUBJECT_CHARS - 1)),
    }
}

fn besides(RuleOutcome { tally, .. }: &RuleOutcome) -> Option<String> {
    let failed = format!("failed ({})", tally.trouble.as_deref().unwrap_or_default());
    let counts = [
        (tally.deduplicated, "already said"),
        (tally.outranked, "refused by another rule first"),
        (tally.dropped, "with no room in the reply"),
        (tally.failed, &failed),
    ];
    let parts = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = parts.map(|(count, what)| format!("{} {what}", grouped(*count))).collect();
    (!parts.is_empty()).then(|| format!("+ {}", list(parts)))
}

fn silent(outcome: &ReplayReport) -> Vec<String> {
    let rules: Vec<_> = outcome.rules.iter().filter(|rule| rule.tally.fired == 0).collect();
    if rules.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![paint(BOLD, "Never fired")];
    for rule in rules.iter().filter(|rule| rule.silence.is_none()) {
        let name = printable(&name(rule));
        match lines.get_mut(1..).and_then(<[String]>::last_mut) {
            Some(line) if line.len() + name.len() + 2 <= LINE_CHARS => line.extend(["  ", &name]),
            _ => lines.push(format!("  {name}")),
        }
    }
    for rule in rules {
        let why = rule.silence.as_ref().map(|why| paint(CAUTION, why));
        lines.extend(why.map(|why| format!("  {}: {why}", printable(&name(rule)))));
    }
    lines
}

fn gaps(outcome: &ReplayReport) -> Vec<String> {
    let skipped = &outcome.skipped;
    let too_long = format!("longer than {} MiB, skipped", MAX_LINE_BYTES >> 20);
    let counts = [
        (skipped.malformed, "line", "cut or damaged, skipped"),
        (skipped.unknown, "record", "of an unknown type, skipped"),
        (skipped.too_long, "line", &too_long),
        (skipped.unseen_calls, "call", "refused at the time, and not recorded"),
    ];
    let counts = counts.iter().filter(|(count, ..)| *count > 0);
    let mut lines: Vec<_> =
        counts.map(|(count, noun, what)| format!("  {} {what}", amount(*count, noun))).collect();
    if outcome.transcripts > 0 {
        let general = "the files as they were, or how the agent would have taken a refusal";
        lines.push(paint(DIM, format!("  any transcript: {general}")));
    }
    for harness in outcome.harnesses.iter().filter(|harness| !harness.blind_spots.is_empty()) {
        let spots: Vec<_> = harness.blind_spots.iter().map(String::as_str).collect();
        lines.push(paint(DIM, format!("  {}: {}", harness.id, spots.join("; "))));
    }
    if !lines.is_empty() {
        lines.insert(0, paint(BOLD, "Not shown by these files"));
    }
    lines
}

fn replies(ReplayReport { replies, .. }: &ReplayReport) -> Vec<String> {
    let mut lines = vec![match (replies.compared, replies.differing) {
        (0, _) => paint(BAD, "Not verified"),
        (compared, 0) => {
            paint(GOOD, format!("Verified: {compared} of {compared} replies are as recorded"))
        }
        (compared, differing) => {
            paint(BAD, format!("Different: {differing} of {compared} replies"))
        }
    }];
    lines.extend(replies.differences.iter().take(SHOWN_DIFFERENCES).flat_map(difference));
    if let Some(more @ 1..) = replies.differing.checked_sub(SHOWN_DIFFERENCES as u64) {
        lines.push(format!("  and {more} more"));
    }
    let left_out = replies.not_compared.iter();
    lines.extend(
        left_out.map(|(why, count)| paint(CAUTION, format!("  {count} not compared: {why}"))),
    );
    lines
}

fn difference(difference: &Difference) -> [String; 3] {
    let Difference { path, line, harness, event, subject, recorded, replayed, failure } =
        difference;
    let event = event.as_deref().unwrap_or_default();
    let now = replayed.as_ref().map(reply).or(failure.clone()).unwrap_or_default();
    [
        printable(&format!("  {path}:{line}  {harness} {event}  {}", one_line(subject))),
        paint(BAD, format!("    - recorded  {}", reply(recorded))),
        paint(GOOD, format!("    + now       {now}")),
    ]
}

fn reply(Reply { stdout, stderr, exit_code }: &Reply) -> String {
    let mut text = if stdout.is_empty() { "(nothing)".into() } else { stdout.clone() };
    if !stderr.is_empty() || *exit_code != 0 {
        text += &format!(", exit code {exit_code}, stderr {stderr:?}");
    }
    text
}

fn day(time: &str) -> &str {
    head(time, "2000-01-01".len())
}

fn amount(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `1,234,567`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
