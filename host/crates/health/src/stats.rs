//! What the rules have done, added up from the log.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde::Serialize;
use style_install::Workspace;
use style_package::plan::{Plan, Status};
use style_store::log::{LogEvent, LogReader, LogRecord, MatchedRule, RuleEffect};

use crate::error::HealthError;

/// What became of the matches of one rule, of one session, or of all.
#[derive(Default, Clone, Serialize)]
pub struct Tally {
    /// How often a rule spoke or acted, refusals and questions included.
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
        match matched.outcome {
            RuleEffect::Injected
            | RuleEffect::Warned
            | RuleEffect::Allowed
            | RuleEffect::Rewrote
            | RuleEffect::Redacted
            | RuleEffect::Ran => self.add_firing(time),
            RuleEffect::Blocked => {
                self.add_firing(time);
                self.blocked += 1;
            }
            RuleEffect::Asked => {
                self.add_firing(time);
                self.asked += 1;
            }
            RuleEffect::Deduplicated => self.deduplicated += 1,
            RuleEffect::Dropped => self.dropped += 1,
            RuleEffect::Outranked => self.outranked += 1,
            RuleEffect::Muted => self.muted += 1,
        }
        self.tokens += u64::from(matched.tokens);
    }

    fn add_firing(&mut self, time: SystemTime) {
        self.fired += 1;
        self.last_fired = Some(time);
    }
}

/// What `style stats` shows.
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
    /// From the scope's log, or the part of it from `since` on.
    pub fn gather(workspace: &Workspace, since: Option<SystemTime>) -> Result<Self, HealthError> {
        let mut stats = Self::default();
        let mut log = LogReader::new(&workspace.home.state_dir(), &workspace.scope());
        for record in log.read().map_err(HealthError::ReadLog)? {
            if since.is_none_or(|since| record.time >= since) {
                stats.count(record);
            }
        }
        for plan in style_install::plans(workspace)?.into_values() {
            stats.add_installed_rules(plan);
        }
        stats.never_fired.retain(|name| !stats.standing.contains(name));
        Ok(stats)
    }

    fn count(&mut self, LogRecord { time, event, .. }: LogRecord) {
        self.start.get_or_insert(time);
        match event {
            LogEvent::Decision { harness, session, rules, .. } => {
                for matched in &rules {
                    for tally in self.tallies(&matched.rule, &harness, session.as_deref()) {
                        tally.add(matched, time);
                    }
                }
            }
            LogEvent::Failure { harness, session, rule: Some(rule), .. } => {
                for tally in self.tallies(&rule, &harness, session.as_deref()) {
                    tally.failed += 1;
                }
            }
            _ => {}
        }
    }

    fn add_installed_rules(&mut self, plan: Plan) {
        let unreachable = plan.rows.iter().filter(|row| row.status == Status::NeverTrigger);
        let names = unreachable.map(|row| format!("{}/{}", row.package, row.id));
        for name in names.chain(plan.entries.iter().map(|entry| entry.name())) {
            if self.rules.entry(name.clone()).or_default().fired == 0 {
                self.never_fired.insert(name);
            }
        }
        let standing = plan.instructions.into_iter().chain(plan.replacement);
        self.standing.extend(standing.map(|standing| standing.name));
    }

    /// Those that one match counts in.
    fn tallies(&mut self, rule: &str, harness: &str, session: Option<&str>) -> [&mut Tally; 3] {
        let session = (session.unwrap_or("unknown").into(), harness.into());
        [
            &mut self.total,
            self.rules.entry(rule.into()).or_default(),
            self.sessions.entry(session).or_default(),
        ]
    }
}
