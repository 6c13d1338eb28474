//! What the rules would have done, counted. Tallies merge to the same whole in any order.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use style_engine::harness::Reply;
use style_engine::{Evidence, Kind, Stage, StageResult, Trace};

const MAX_DIFFERENCES: usize = 100;

#[derive(Default)]
pub struct Tally {
    /// How many hits are kept for each rule.
    max_samples: usize,
    /// By `package/rule`.
    pub rules: BTreeMap<String, RuleTally>,
    /// A hash for each session.
    pub sessions: BTreeSet<u64>,
    pub prompts: u64,
    pub calls: u64,
    /// The times of the first and the last event.
    pub span: Option<(String, String)>,
    pub skipped: Skipped,
    pub replies: Replies,
}

/// What the files hold that could not be played.
#[derive(Default, Serialize)]
pub struct Skipped {
    /// Lines that are no record, as when one was cut.
    pub malformed: u64,
    pub unknown: u64,
    pub too_long: u64,
    pub unseen_calls: u64,
}

/// How the replies that traces have recorded compare with today's.
#[derive(Default, Serialize)]
pub struct Replies {
    pub compared: u64,
    pub differing: u64,
    /// How many, by the reason.
    pub not_compared: BTreeMap<String, u64>,
    /// The first few.
    pub differences: Vec<Difference>,
}

/// A recorded reply that would not be given today.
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
    #[serde(serialize_with = "serialize_size")]
    pub sessions: BTreeSet<u64>,
    /// The latest first, and no two alike.
    pub samples: Vec<Hit>,
}

fn serialize_size<S: serde::Serializer>(
    set: &BTreeSet<u64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    set.len().serialize(serializer)
}

/// An event at which a rule fired. Hits are ordered by time.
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

impl Hit {
    fn is_like(&self, other: &Self) -> bool {
        self.subject == other.subject && self.evidence == other.evidence
    }
}

impl RuleTally {
    pub(super) fn count_steps(&mut self, trace: &Trace) {
        self.blocked += u64::from(trace.step(Stage::Output) == StageResult::Blocked);
        self.deduplicated += u64::from(trace.step(Stage::Repeat) == StageResult::RepeatSeen);
        self.outranked += u64::from(trace.step(Stage::Block) == StageResult::BlockPrecedence);
        self.dropped += u64::from(trace.step(Stage::Output) == StageResult::CapDrop);
        self.undecided += u64::from(trace.step(Stage::When) == StageResult::MissingData);
        self.failed += u64::from(trace.step(Stage::When) == StageResult::Error);
        if trace.step(Stage::When) != StageResult::Pass {
            self.note_trouble(trace.why.as_ref());
        }
    }

    /// Keeps the greatest reason, so that the order of events does not matter.
    fn note_trouble(&mut self, why: Option<&String>) {
        if why > self.trouble.as_ref() {
            self.trouble = why.cloned();
        }
    }

    pub(super) fn add_sample(&mut self, hit: Hit, max_samples: usize) {
        if let Some(position) = self.samples.iter().position(|known| known.is_like(&hit)) {
            if self.samples[position] > hit {
                return;
            }
            self.samples.remove(position);
        }
        self.samples.insert(self.samples.partition_point(|known| *known > hit), hit);
        self.samples.truncate(max_samples);
    }

    fn merge(&mut self, other: Self, max_samples: usize) {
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
        for hit in other.samples {
            self.add_sample(hit, max_samples);
        }
    }
}

impl Tally {
    pub(super) fn new(max_samples: usize) -> Self {
        Self { max_samples, ..Self::default() }
    }

    pub(super) fn extend_span(&mut self, time: &str) {
        let (first, last) = self.span.get_or_insert_with(|| (time.into(), time.into()));
        if time < first.as_str() {
            time.clone_into(first);
        } else if time > last.as_str() {
            time.clone_into(last);
        }
    }

    pub(super) fn count_not_compared(&mut self, why: String) {
        *self.replies.not_compared.entry(why).or_default() += 1;
    }

    pub(super) fn add_difference(&mut self, difference: Difference) {
        self.replies.differing += 1;
        self.keep_first_differences(vec![difference]);
    }

    fn keep_first_differences(&mut self, differences: Vec<Difference>) {
        let kept = &mut self.replies.differences;
        kept.extend(differences);
        kept.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        kept.truncate(MAX_DIFFERENCES);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (name, rule) in other.rules {
            self.rules.entry(name).or_default().merge(rule, self.max_samples);
        }
        self.sessions.extend(other.sessions);
        self.prompts += other.prompts;
        self.calls += other.calls;
        if let Some((first, last)) = &other.span {
            self.extend_span(first);
            self.extend_span(last);
        }
        self.skipped.malformed += other.skipped.malformed;
        self.skipped.unknown += other.skipped.unknown;
        self.skipped.too_long += other.skipped.too_long;
        self.skipped.unseen_calls += other.skipped.unseen_calls;
        self.replies.compared += other.replies.compared;
        self.replies.differing += other.replies.differing;
        for (why, count) in other.replies.not_compared {
            *self.replies.not_compared.entry(why).or_default() += count;
        }
        self.keep_first_differences(other.replies.differences);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally_of(time: &str, subject: &str) -> Tally {
        let hit = Hit {
            time: Some(time.into()),
            path: "file".into(),
            line: 1,
            harness: "toy".into(),
            event: Kind::ToolPre,
            subject: subject.into(),
            evidence: Evidence::default(),
        };
        let mut tally = Tally::new(2);
        tally.extend_span(time);
        let rule = RuleTally { fired: 1, samples: vec![hit], ..RuleTally::default() };
        tally.rules.insert("demo/rule".into(), rule);
        tally
    }

    #[test]
    fn in_any_order_a_merge_keeps_the_latest_hits_that_differ() {
        let mut hits = [("1", "a"), ("2", "b"), ("3", "c"), ("4", "c")];
        for _ in 0..hits.len() {
            hits.rotate_left(1);
            let mut total = Tally::new(2);
            for (time, subject) in hits {
                total.merge(tally_of(time, subject));
            }
            let rule = &total.rules["demo/rule"];
            let times = Vec::from_iter(rule.samples.iter().map(|hit| hit.time.as_deref()));
            assert_eq!((rule.fired, times), (4, vec![Some("4"), Some("2")]));
            assert_eq!(total.span, Some(("1".into(), "4".into())));
        }
    }
}
