//! What the rules have done, added up from the log.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::Serialize;
use style_install::Workspace;
use style_package::plan::Status;
use style_store::log::{LogEvent, LogReader, LogRecord, MatchedRule, RuleEffect};

#[derive(Default, Clone, Serialize)]
pub struct Tally {
    /// How often a rule spoke, refusals and questions included.
    pub fired: u64,
    pub blocked: u64,
    pub asked: u64,
    pub deduplicated: u64,
    pub dropped: u64,
    pub outranked: u64,
    pub muted: u64,
    pub failed: u64,
    pub tokens: u64,
    #[serde(skip)]
    pub last_fired: Option<SystemTime>,
}

impl Tally {
    fn add(&mut self, matched: &MatchedRule, time: SystemTime) {
        use RuleEffect::*;
        match matched.outcome {
            Injected | Warned => {}
            Blocked => self.blocked += 1,
            Asked => self.asked += 1,
            Deduplicated => self.deduplicated += 1,
            Dropped => self.dropped += 1,
            Outranked => self.outranked += 1,
            Muted => self.muted += 1,
        }
        if matches!(matched.outcome, Injected | Warned | Blocked | Asked) {
            self.fired += 1;
            self.last_fired = Some(time);
        }
        self.tokens += u64::from(matched.tokens);
    }
}

#[derive(Default)]
pub struct Stats {
    /// The time of the first record that was counted.
    pub start: Option<SystemTime>,
    pub total: Tally,
    /// Every rule that matched or could have, by `package/rule`.
    pub rules: BTreeMap<String, Tally>,
    /// By id and harness.
    pub sessions: BTreeMap<(String, String), Tally>,
    /// The installed rules that could have fired and did not.
    pub never_fired: BTreeSet<String>,
    /// The rules that a harness reads from a file, of which the hook sees nothing.
    pub standing: BTreeSet<String>,
}

impl Stats {
    pub fn gather(workspace: &Workspace, since: Option<SystemTime>) -> Result<Self> {
        let mut stats = Self::default();
        let mut log = LogReader::new(&workspace.home.state_dir(), &workspace.scope());
        for record in log.read().context("cannot read the log")? {
            if since.is_none_or(|since| record.time >= since) {
                stats.count(record);
            }
        }
        for plan in style_install::plans(workspace)?.into_values() {
            let unreachable = plan.rows.iter().filter(|row| row.status == Status::NeverTrigger);
            let names = unreachable.map(|row| format!("{}/{}", row.package, row.id));
            for name in names.chain(plan.entries.iter().map(|entry| entry.name())) {
                if stats.rules.entry(name.clone()).or_default().fired == 0 {
                    stats.never_fired.insert(name);
                }
            }
            let standing = plan.instructions.into_iter().chain(plan.replacement);
            stats.standing.extend(standing.map(|standing| standing.name));
        }
        stats.never_fired.retain(|name| !stats.standing.contains(name));
        Ok(stats)
    }

    fn count(&mut self, LogRecord { time, event: what, .. }: LogRecord) {
        self.start.get_or_insert(time);
        match what {
            LogEvent::Decision { harness, session, rules, .. } => {
                for matched in &rules {
                    let tallies = self.tallies(&matched.rule, &harness, session.as_deref());
                    tallies.into_iter().for_each(|tally| tally.add(matched, time));
                }
            }
            LogEvent::Failure { harness, session, rule: Some(rule), .. } => {
                let tallies = self.tallies(&rule, &harness, session.as_deref());
                tallies.into_iter().for_each(|tally| tally.failed += 1);
            }
            _ => {}
        }
    }

    fn tallies(&mut self, rule: &str, harness: &str, session: Option<&str>) -> [&mut Tally; 3] {
        let session = (session.unwrap_or("unknown").into(), harness.into());
        [
            &mut self.total,
            self.rules.entry(rule.into()).or_default(),
            self.sessions.entry(session).or_default(),
        ]
    }
}
