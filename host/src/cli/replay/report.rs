//! A replay's outcome, to be read at a glance.

use anstyle::Style;
use style_engine::Action;
use style_engine::harness::Reply;
use style_offline::replay::{Difference, Hit, MAX_LINE_BYTES, ReplayReport, RuleOutcome};
use style_text::{head, list, printable, shortened, tail};

use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint, width_of};

const BAR_CELLS: u64 = 24;
const SUBJECT_CHARS: usize = 72;
const PATH_CHARS: usize = 30;
const PATH_END_CHARS: usize = 18;
const LINE_CHARS: usize = 100;
const SHOWN_DIFFERENCES: usize = 10;

pub(super) fn render(outcome: &ReplayReport, verifies: bool) -> String {
    let mut sections =
        vec![heading(outcome), fired_rules(outcome), silent_rules(outcome), gaps(outcome)];
    if verifies {
        sections.push(verification(outcome));
    }
    let sections = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    sections.collect::<Vec<_>>().join("\n\n")
}

fn heading(outcome: &ReplayReport) -> Vec<String> {
    let harnesses = list(outcome.harnesses.iter().map(|harness| &harness.id));
    let days = match (outcome.first.as_deref().map(day), outcome.last.as_deref().map(day)) {
        (Some(first), Some(last)) if first != last => format!(", {first} to {last}"),
        (Some(only), _) => format!(", {only}"),
        (None, _) => String::new(),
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

fn fired_rules(outcome: &ReplayReport) -> Vec<String> {
    let rules: Vec<_> = outcome.rules.iter().filter(|rule| rule.tally.fired > 0).collect();
    let Some(most) = rules.first().map(|rule| rule.tally.fired) else {
        return Vec::new();
    };
    let mut table = Table::new(&["rule", "action", "fired", "", "sessions", "tokens"]);
    let fired_width = with_commas(most).len().max("fired".len());
    for rule in rules {
        let RuleOutcome { action, tally, .. } = rule;
        let cells = vec![
            (BOLD, full_name(rule)),
            (colour(*action), action.to_string()),
            (BOLD, right_aligned(tally.fired, fired_width)),
            (colour(*action), bar(tally.fired, most)),
            (PLAIN, right_aligned(tally.sessions.len() as u64, "sessions".len())),
            (PLAIN, right_aligned(tally.tokens, "tokens".len())),
        ];
        table.row(cells, notes(rule));
    }
    vec![table.render()]
}

fn full_name(rule: &RuleOutcome) -> String {
    format!("{}/{}", rule.package, rule.id)
}

fn colour(action: Action) -> Style {
    match action {
        Action::Block => BAD,
        Action::Ask | Action::Interrupt | Action::Warn => CAUTION,
        Action::Inject | Action::Allow | Action::Rewrite | Action::Redact | Action::Run => GOOD,
    }
}

/// In eighths of a cell, and never empty.
fn bar(value: u64, most: u64) -> String {
    let eighths = (value * BAR_CELLS * 8).div_ceil(most) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// The samples of a rule's hits, and then its matches that did not fire.
fn notes(rule: &RuleOutcome) -> Vec<String> {
    let samples = &rule.tally.samples;
    let width = samples.iter().map(|hit| width_of(&one_line(&hit.subject))).max().unwrap_or(0);
    let mut notes = Vec::new();
    for hit in samples {
        notes.push(sample(hit, width));
        notes.extend(evidence(hit));
    }
    notes.extend(matches_that_did_not_fire(rule));
    notes
}

fn sample(hit: &Hit, subject_width: usize) -> String {
    let subject = one_line(&hit.subject);
    let padding = " ".repeat(subject_width - width_of(&subject));
    let day = hit.time.as_deref().map(|time| format!("{} ", day(time))).unwrap_or_default();
    format!("{subject}{padding}  {day}{}:{}", short_path(&hit.path), hit.line)
}

/// What the rule matched, unless the hit's own line shows it.
fn evidence(Hit { subject, evidence, .. }: &Hit) -> Option<String> {
    let shown = one_line(subject);
    let parts = evidence.file.iter().chain(&evidence.matched).map(|part| one_line(part));
    let parts: Vec<_> = parts.filter(|part| !shown.contains(part)).collect();
    if parts.is_empty() { None } else { Some(format!("  ↳ {}", parts.join(": "))) }
}

/// A harness's own transcripts have long paths, but the session's id at the end tells them apart.
fn short_path(path: &str) -> String {
    if path.chars().count() <= PATH_CHARS {
        return path.into();
    }
    let end = tail(path, PATH_END_CHARS);
    format!("…{}", &end[end.rfind('/').unwrap_or(0)..])
}

fn one_line(subject: &str) -> String {
    let line = printable(&subject.split_whitespace().collect::<Vec<_>>().join(" "));
    if line.chars().count() <= SUBJECT_CHARS { line } else { shortened(&line, SUBJECT_CHARS - 1) }
}

fn matches_that_did_not_fire(RuleOutcome { tally, .. }: &RuleOutcome) -> Option<String> {
    let failed = format!("failed ({})", tally.trouble.as_deref().unwrap_or_default());
    let mut parts = Vec::new();
    for (count, reason) in [
        (tally.deduplicated, "already said"),
        (tally.outranked, "refused by another rule first"),
        (tally.dropped, "with no room in the reply"),
        (tally.failed, &failed),
    ] {
        if count > 0 {
            parts.push(format!("{} {reason}", with_commas(count)));
        }
    }
    if parts.is_empty() { None } else { Some(format!("+ {}", list(parts))) }
}

/// The names fill lines, but a rule whose silence has a known reason gets a line of its own.
fn silent_rules(outcome: &ReplayReport) -> Vec<String> {
    let (mut lines, mut explained) = (Vec::<String>::new(), Vec::new());
    for rule in outcome.rules.iter().filter(|rule| rule.tally.fired == 0) {
        let name = format!("  {}", printable(&full_name(rule)));
        if let Some(why) = &rule.silence {
            explained.push(format!("{name}: {}", paint(CAUTION, why)));
        } else if let Some(line) = lines.last_mut()
            && line.len() + name.len() <= LINE_CHARS
        {
            line.push_str(&name);
        } else {
            lines.push(name);
        }
    }
    lines.extend(explained);
    under_heading("Never fired", lines)
}

fn gaps(outcome: &ReplayReport) -> Vec<String> {
    let skipped = &outcome.skipped;
    let too_long = format!("longer than {} MiB, skipped", MAX_LINE_BYTES >> 20);
    let mut lines = Vec::new();
    for (count, noun, reason) in [
        (skipped.malformed, "line", "cut or damaged, skipped"),
        (skipped.unknown, "record", "of an unknown type, skipped"),
        (skipped.too_long, "line", &too_long),
        (skipped.unseen_calls, "call", "refused at the time, and not recorded"),
    ] {
        if count > 0 {
            lines.push(format!("  {} {reason}", amount(count, noun)));
        }
    }
    if outcome.transcripts > 0 {
        let general = "the files as they were, or how the agent would have taken a refusal";
        lines.push(paint(DIM, format!("  any transcript: {general}")));
    }
    for harness in outcome.harnesses.iter().filter(|harness| !harness.blind_spots.is_empty()) {
        let spots: Vec<_> = harness.blind_spots.iter().map(String::as_str).collect();
        lines.push(paint(DIM, format!("  {}: {}", harness.id, spots.join("; "))));
    }
    under_heading("Not shown by these files", lines)
}

/// No lines get no heading.
fn under_heading(heading: &str, mut lines: Vec<String>) -> Vec<String> {
    if !lines.is_empty() {
        lines.insert(0, paint(BOLD, heading));
    }
    lines
}

fn verification(ReplayReport { replies, .. }: &ReplayReport) -> Vec<String> {
    let (compared, differing) = (replies.compared, replies.differing);
    let heading = if compared == 0 {
        paint(BAD, "Not verified")
    } else if differing == 0 {
        paint(GOOD, format!("Verified: {compared} of {compared} replies are as recorded"))
    } else {
        paint(BAD, format!("Different: {differing} of {compared} replies"))
    };
    let mut lines = vec![heading];
    lines.extend(replies.differences.iter().take(SHOWN_DIFFERENCES).flat_map(describe_difference));
    if differing > SHOWN_DIFFERENCES as u64 {
        lines.push(format!("  and {} more", differing - SHOWN_DIFFERENCES as u64));
    }
    for (why, count) in &replies.not_compared {
        lines.push(paint(CAUTION, format!("  {count} not compared: {why}")));
    }
    lines
}

fn describe_difference(difference: &Difference) -> [String; 3] {
    let Difference { path, line, harness, event, subject, recorded, replayed, failure } =
        difference;
    let event = event.as_deref().unwrap_or_default();
    let now = match replayed {
        Some(reply) => describe_reply(reply),
        None => failure.clone().unwrap_or_default(),
    };
    [
        printable(&format!("  {path}:{line}  {harness} {event}  {}", one_line(subject))),
        paint(BAD, format!("    - recorded  {}", describe_reply(recorded))),
        paint(GOOD, format!("    + now       {now}")),
    ]
}

fn describe_reply(Reply { stdout, stderr, exit_code }: &Reply) -> String {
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
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

fn right_aligned(number: u64, width: usize) -> String {
    format!("{:>width$}", with_commas(number))
}

/// `1,234,567`.
fn with_commas(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_commas_and_bars_are_never_empty() {
        assert_eq!([999, 1000, 12_003_040].map(with_commas), ["999", "1,000", "12,003,040"]);
        assert_eq!([bar(1, 1_000_000), bar(5, 5)], ["▏".into(), "█".repeat(24)]);
    }

    #[test]
    fn subjects_keep_their_start_and_paths_their_end() {
        assert_eq!(one_line("a \n\t b"), "a b");
        assert_eq!(one_line(&"é".repeat(72)), "é".repeat(72));
        assert_eq!(one_line(&"é".repeat(73)), "é".repeat(71) + "…");
        assert_eq!(short_path("/a/very/long/way/down/to/the/end.jsonl"), "…/end.jsonl");
    }
}
