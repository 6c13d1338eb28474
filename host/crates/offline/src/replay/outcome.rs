//! A replay's result: every rule with what it did or why it did nothing, and what was replayed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use style_engine::{Action, Kind};
use style_package::plan::{Plan, Row, Status};
use style_text::list;

use super::tally::{Replies, Skipped};
use super::{Content, ReplaySource, RuleTally, Tally};

/// `--json` prints this, so its keys are public API.
#[derive(Serialize)]
pub struct ReplayedEvent {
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

impl ReplayedEvent {
    /// `plans` are by harness.
    pub fn new(sources: &[ReplaySource], plans: &BTreeMap<String, Plan>, mut tally: Tally) -> Self {
        let is_trace = |source: &&ReplaySource| matches!(source.content, Content::Trace { .. });
        let traces = sources.iter().filter(is_trace).count();
        let mut rules: Vec<RuleOutcome> = Vec::new();
        let mut listed = BTreeSet::new();
        let rows = plans.values().flat_map(|plan| &plan.rows);
        for row in rows.filter(|row| row.status != Status::NativeHook) {
            let name = format!("{}/{}", row.package, row.id);
            if listed.insert(name.clone()) {
                let tally = tally.rules.remove(&name).unwrap_or_default();
                rules.push(RuleOutcome::new(row, tally, sources, plans));
            }
        }
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.tally.fired));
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
    fn new(id: &str, sources: &[ReplaySource]) -> Option<Self> {
        let own: Vec<_> =
            sources.iter().filter(|source| source.harnesses().contains(&id)).collect();
        let blind_spots = own.iter().flat_map(|source| match &source.content {
            Content::Transcript { identity, .. } => identity.blind_spots.clone(),
            Content::Trace { .. } => Vec::new(),
        });
        let blind_spots = blind_spots.collect();
        (!own.is_empty()).then(|| Self { id: id.into(), files: own.len(), blind_spots })
    }
}

impl RuleOutcome {
    fn new(
        row: &Row,
        tally: RuleTally,
        sources: &[ReplaySource],
        plans: &BTreeMap<String, Plan>,
    ) -> Self {
        let seats: Vec<_> = (plans.iter())
            .flat_map(|(harness, plan)| {
                plan.entries.iter().map(move |entry| (harness.as_str(), entry))
            })
            .filter(|(_, entry)| entry.package == row.package && entry.rule_id == row.id)
            .collect();
        let is_shown = seats.iter().any(|(harness, entry)| shows(sources, harness, entry.kind));
        let times = |count| if count == 1 { "once".into() } else { format!("{count} times") };
        let trouble = tally.trouble.as_deref().unwrap_or_default();
        let silence = match tally {
            RuleTally { fired: 1.., .. } => None,
            RuleTally { failed: 1.., .. } => Some(format!("it failed {}", times(tally.failed))),
            RuleTally { outranked: 1.., .. } => Some(format!(
                "it matched {}, but another rule refused first",
                times(tally.outranked)
            )),
            RuleTally { dropped: 1.., .. } => {
                Some("it matched, but the reply had no room for it".into())
            }
            RuleTally { undecided: 1.., .. } => {
                Some(format!("undecided {}; {trouble}", times(tally.undecided)))
            }
            _ if seats.is_empty() => row.reason.clone(),
            _ if !is_shown && !sources.is_empty() => {
                let kinds: BTreeSet<Kind> = seats.iter().map(|(_, entry)| entry.kind).collect();
                Some(format!("these transcripts do not show {}", list(kinds)))
            }
            _ => None,
        };
        let action = seats.first().map_or(Action::Inject, |(_, entry)| entry.rule.action);
        Self { id: row.id.clone(), package: row.package.clone(), action, tally, silence }
    }
}

fn shows(sources: &[ReplaySource], harness: &str, kind: Kind) -> bool {
    sources.iter().any(|source| match &source.content {
        Content::Transcript { harness: own, identity } => {
            own == harness && identity.kinds.contains(&kind)
        }
        Content::Trace { harnesses, .. } => harnesses.contains(harness),
    })
}
