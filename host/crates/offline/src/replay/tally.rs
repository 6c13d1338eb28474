//! What the rules would have done, counted. Tallies merge to the same whole in any order.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use style_engine::harness::Reply;
use style_engine::{Evidence, Kind, Stage, StageResult, Trace};

const MAX_DIFFERENCES: usize = 100;

#[derive(Default)]
pub struct Tally {
    pub(super) samples: usize,
    /// By `package/rule`.
    pub rules: BTreeMap<String, RuleTally>,
    pub sessions: BTreeSet<u64>,
    pub prompts: u64,
    pub calls: u64,
    /// The times of the first and the last event.
    pub span: Option<(String, String)>,
    pub skipped: Skipped,
    pub replies: Replies,
}

#[derive(Default, Serialize)]
pub struct Skipped {
    /// Lines that are no record, as when one was cut.
    pub malformed: u64,
    pub unknown: u64,
    pub too_long: u64,
    pub unseen_calls: u64,
}

#[derive(Default, Serialize)]
pub struct Replies {
    pub compared: u64,
    pub differing: u64,
    /// How many, by the reason.
    pub not_compared: BTreeMap<String, u64>,
    /// The first few.
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Difference {
    pub path: String,
    pub line: u64,
    pub harness: String,
    pub event: Option<String>,
    pub subject: String,
    pub recorded: Reply,
    pub replayed: Option<Reply>,
    /// Why there is no reply now.
    pub failure: Option<String>,
}

#[derive(Default, Clone, Serialize)]
pub struct RuleTally {
    pub fired: u64,
    /// Of those, how often it refused the event or asked about it.
    pub blocked: u64,
    pub tokens: u64,
    /// How often it matched and stayed silent: it had been said, another rule refused the event, or
    /// the reply had no room.
    pub deduplicated: u64,
    pub outranked: u64,
    pub dropped: u64,
    /// How often something that it needs was missing, and how often it failed.
    pub undecided: u64,
    pub failed: u64,
    /// One reason for either.
    pub trouble: Option<String>,
    #[serde(serialize_with = "size")]
    pub sessions: BTreeSet<u64>,
    /// The latest first, and no two alike.
    pub samples: Vec<Hit>,
}

fn size<S: serde::Serializer>(set: &BTreeSet<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    set.len().serialize(serializer)
}

/// Ordered by time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Hit {
    pub time: Option<String>,
    pub path: String,
    pub line: u64,
    pub harness: String,
    pub event: Kind,
    pub subject: String,
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl RuleTally {
    pub(super) fn count_steps(&mut self, trace: &Trace) {
        let is = |stage, step| u64::from(trace.step(stage) == step);
        self.blocked += is(Stage::Output, StageResult::Blocked);
        self.deduplicated += is(Stage::Repeat, StageResult::RepeatSeen);
        self.outranked += is(Stage::Block, StageResult::BlockPrecedence);
        self.dropped += is(Stage::Output, StageResult::CapDrop);
        self.undecided += is(Stage::When, StageResult::MissingData);
        self.failed += is(Stage::When, StageResult::Error);
        if trace.step(Stage::When) != StageResult::Pass {
            self.note_trouble(trace.why.as_ref());
        }
    }

    fn note_trouble(&mut self, why: Option<&String>) {
        if why > self.trouble.as_ref() {
            self.trouble = why.cloned();
        }
    }

    pub(super) fn sample(&mut self, hit: Hit, most: usize) {
        let is_alike = |known: &Hit| known.subject == hit.subject && known.evidence == hit.evidence;
        if let Some(at) = self.samples.iter().position(is_alike) {
            if self.samples[at] > hit {
                return;
            }
            self.samples.remove(at);
        }
        self.samples.insert(self.samples.partition_point(|known| *known > hit), hit);
        self.samples.truncate(most);
    }

    fn merge(&mut self, other: Self, samples: usize) {
        self.fired += other.fired;
        self.blocked += other.blocked;
        self.tokens += other.tokens;
        self.deduplicated += other.deduplicated;
        self.outranked += other.outranked;
        self.dropped += other.dropped;
        self.undecided += other.undecided;
        self.failed += other.failed;
        self.note_trouble(other.trouble.as_ref());
        self.sessions.extend(other.sessions);
        other.samples.into_iter().for_each(|hit| self.sample(hit, samples));
    }
}

impl Tally {
    pub(super) fn new(samples: usize) -> Self {
        Self { samples, ..Self::default() }
    }

    pub(super) fn cover(&mut self, time: &str) {
        let (first, last) = self.span.get_or_insert_with(|| (time.into(), time.into()));
        if time < first.as_str() {
            time.clone_into(first);
        } else if time > last.as_str() {
            time.clone_into(last);
        }
    }

    pub(super) fn differs(&mut self, difference: Difference) {
        self.replies.differing += 1;
        self.keep([difference]);
    }

    fn keep(&mut self, differences: impl IntoIterator<Item = Difference>) {
        let kept = &mut self.replies.differences;
        kept.extend(differences);
        kept.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        kept.truncate(MAX_DIFFERENCES);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (name, rule) in other.rules {
            self.rules.entry(name).or_default().merge(rule, self.samples);
        }
        self.sessions.extend(other.sessions);
        self.prompts += other.prompts;
        self.calls += other.calls;
        other.span.iter().flat_map(|(first, last)| [first, last]).for_each(|time| self.cover(time));
        self.skipped.malformed += other.skipped.malformed;
        self.skipped.unknown += other.skipped.unknown;
        self.skipped.too_long += other.skipped.too_long;
        self.skipped.unseen_calls += other.skipped.unseen_calls;
        self.replies.compared += other.replies.compared;
        self.replies.differing += other.replies.differing;
        for (why, count) in other.replies.not_compared {
            *self.replies.not_compared.entry(why).or_default() += count;
        }
        self.keep(other.replies.differences);
    }
}
