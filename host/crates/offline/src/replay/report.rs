//! A replay's result: every rule with what it did or why it did nothing, and what was replayed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use style_engine::{Action, Entry, Kind};
use style_package::plan::{Plan, Row, Status};
use style_text::list;

use super::source::{ReplaySource, SourceContent};
use super::tally::{Replies, RuleTally, Skipped, Tally};

/// `--json` prints this, so its keys are public API.
#[derive(Serialize)]
pub struct ReplayReport {
    pub transcripts: usize,
    pub traces: usize,
    pub bytes: u64,
    pub sessions: usize,
    pub prompts: u64,
    pub calls: u64,
    pub first: Option<String>,
    pub last: Option<String>,
    pub tokens: u64,
    pub harnesses: Vec<HarnessOutcome>,
    /// Those that fired most come first.
    pub rules: Vec<RuleOutcome>,
    pub skipped: Skipped,
    pub replies: Replies,
}

#[derive(Serialize)]
pub struct HarnessOutcome {
    pub id: String,
    pub files: usize,
    /// What its transcripts leave out.
    pub blind_spots: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct RuleOutcome {
    pub id: String,
    pub package: String,
    pub action: Action,
    #[serde(flatten)]
    pub tally: RuleTally,
    /// Why it never fired, if there is more to say than that nothing matched.
    pub silence: Option<String>,
}

impl ReplayReport {
    /// `plans` are by harness.
    pub fn new(sources: &[ReplaySource], plans: &BTreeMap<String, Plan>, mut tally: Tally) -> Self {
        let traces = sources
            .iter()
            .filter(|source| matches!(source.content, SourceContent::Trace { .. }))
            .count();
        let mut rules = Vec::new();
        let mut listed = BTreeSet::new();
        for row in plans.values().flat_map(|plan| &plan.rows) {
            let name = format!("{}/{}", row.package, row.id);
            if row.status != Status::NativeHook && listed.insert(name.clone()) {
                let rule_tally = tally.rules.remove(&name).unwrap_or_default();
                rules.push(RuleOutcome::new(row, rule_tally, sources, plans));
            }
        }
        rules.sort_by_key(|rule| Reverse(rule.tally.fired));
        let (first, last) = tally.span.unzip();
        Self {
            transcripts: sources.len() - traces,
            traces,
            bytes: sources.iter().map(|source| source.bytes).sum(),
            sessions: tally.sessions.len(),
            prompts: tally.prompts,
            calls: tally.calls,
            first,
            last,
            tokens: rules.iter().map(|rule| rule.tally.tokens).sum(),
            harnesses: plans.keys().filter_map(|id| HarnessOutcome::new(id, sources)).collect(),
            rules,
            skipped: tally.skipped,
            replies: tally.replies,
        }
    }
}

impl HarnessOutcome {
    /// `None` if no file is of this harness.
    fn new(id: &str, sources: &[ReplaySource]) -> Option<Self> {
        let mut outcome = Self { id: id.into(), files: 0, blind_spots: BTreeSet::new() };
        for source in sources.iter().filter(|source| source.harnesses().contains(&id)) {
            outcome.files += 1;
            if let SourceContent::Transcript { identity, .. } = &source.content {
                outcome.blind_spots.extend(identity.blind_spots.iter().cloned());
            }
        }
        if outcome.files == 0 { None } else { Some(outcome) }
    }
}

impl RuleOutcome {
    fn new(
        row: &Row,
        tally: RuleTally,
        sources: &[ReplaySource],
        plans: &BTreeMap<String, Plan>,
    ) -> Self {
        let entries = entries_of(row, plans);
        let silence = if tally.fired > 0 {
            None
        } else if let Some(why) = why_held_back(&tally) {
            Some(why)
        } else if entries.is_empty() {
            row.reason.clone()
        } else {
            why_never_run(&entries, sources)
        };
        let action = match entries.first() {
            Some((_, entry)) => entry.rule.action,
            None => Action::Inject,
        };
        Self { id: row.id.clone(), package: row.package.clone(), action, tally, silence }
    }
}

/// Each entry of the row's rule, with its harness.
fn entries_of<'a>(row: &Row, plans: &'a BTreeMap<String, Plan>) -> Vec<(&'a str, &'a Entry)> {
    let mut entries = Vec::new();
    for (harness, plan) in plans {
        for entry in &plan.entries {
            if entry.package == row.package && entry.rule_id == row.id {
                entries.push((harness.as_str(), entry));
            }
        }
    }
    entries
}

/// What kept a rule silent at events that it may have been about.
fn why_held_back(tally: &RuleTally) -> Option<String> {
    if tally.failed > 0 {
        Some(format!("it failed {}", times(tally.failed)))
    } else if tally.outranked > 0 {
        Some(format!("it matched {}, but another rule refused first", times(tally.outranked)))
    } else if tally.dropped > 0 {
        Some("it matched, but the reply had no room for it".into())
    } else if tally.undecided > 0 {
        let trouble = tally.trouble.as_deref().unwrap_or_default();
        Some(format!("undecided {}; {trouble}", times(tally.undecided)))
    } else {
        None
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

/// Says so if no file can show an event that these entries run on.
fn why_never_run(entries: &[(&str, &Entry)], sources: &[ReplaySource]) -> Option<String> {
    if sources.is_empty() {
        return None;
    }
    let mut kinds = BTreeSet::new();
    for (harness, entry) in entries {
        if sources.iter().any(|source| can_show(source, harness, entry.kind)) {
            return None;
        }
        kinds.insert(entry.kind);
    }
    Some(format!("these transcripts do not show {}", list(kinds)))
}

fn can_show(source: &ReplaySource, harness_id: &str, kind: Kind) -> bool {
    match &source.content {
        SourceContent::Transcript { harness, identity } => {
            harness == harness_id && identity.kinds.contains(&kind)
        }
        SourceContent::Trace { harnesses, .. } => harnesses.contains(harness_id),
    }
}
