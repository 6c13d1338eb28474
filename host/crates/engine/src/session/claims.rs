//! What has been said in a session. Every hook call that has guidance reads all of it, so it is
//! kept as numbers, and a rule whose text keeps changing can crowd out only itself.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MAX_CLAIMS: usize = 4096;
const MAX_CLAIMS_OF_A_RULE: usize = 512;

/// Identifies one text of one rule for one agent: the digests of the agent, of the rule, and of the
/// rule with its text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ClaimKey(Digest, Digest, u64);

/// Enough to tell apart the few agents, rules or turns of one session.
pub(super) type Digest = u32;

/// A record that something was said.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub(super) struct Claim {
    pub key: ClaimKey,
    /// The turn and the prompt count at which it was last said.
    pub turn: Digest,
    pub prompts: u64,
    pub times_in_turn: u32,
    pub lost_in_compaction: bool,
}

/// How a claim is stored.
type Row = (ClaimKey, Digest, u64, u32, bool);

/// The latest is last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Claims(Vec<Claim>);

pub(super) fn digest(text: &str) -> Digest {
    xxh3_64(text.as_bytes()) as Digest
}

/// The main agent has no id.
fn agent_digest(agent: Option<&str>) -> Digest {
    agent.map_or(0, digest)
}

impl ClaimKey {
    pub(crate) fn new(agent: Option<&str>, rule: &str, text: &str) -> Self {
        let whole = xxh3_64([rule, text].join("\0").as_bytes());
        Self(agent_digest(agent), digest(rule), whole)
    }

    fn has_same_agent_and_rule(&self, other: &Self) -> bool {
        (self.0, self.1) == (other.0, other.1)
    }
}

impl Claims {
    pub(super) fn get(&self, key: &ClaimKey) -> Option<&Claim> {
        self.0.iter().find(|claim| claim.key == *key)
    }

    pub(super) fn put(&mut self, new: Claim) {
        self.0.retain(|claim| claim.key != new.key);
        if let Some(oldest) = self.position_to_evict(&new.key) {
            self.0.remove(oldest);
        }
        self.0.push(new);
    }

    /// The oldest claim of the same rule if that has too many, else the oldest of all if there is no
    /// room.
    fn position_to_evict(&self, key: &ClaimKey) -> Option<usize> {
        let mut of_rule =
            (0..self.0.len()).filter(|at| self.0[*at].key.has_same_agent_and_rule(key));
        if of_rule.clone().count() >= MAX_CLAIMS_OF_A_RULE {
            of_rule.next()
        } else if self.0.len() >= MAX_CLAIMS {
            Some(0)
        } else {
            None
        }
    }

    /// Forgets those of this agent's claims that are lost.
    pub(super) fn forget(&mut self, agent: Option<&str>, is_lost: impl Fn(&Claim) -> bool) {
        let agent = agent_digest(agent);
        self.0.retain(|claim| claim.key.0 != agent || !is_lost(claim));
    }
}

impl From<Row> for Claim {
    fn from((key, turn, prompts, times_in_turn, lost_in_compaction): Row) -> Self {
        Self { key, turn, prompts, times_in_turn, lost_in_compaction }
    }
}

impl From<Claim> for Row {
    fn from(claim: Claim) -> Self {
        (claim.key, claim.turn, claim.prompts, claim.times_in_turn, claim.lost_in_compaction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(rule: &str, text: usize) -> Claim {
        (ClaimKey::new(None, rule, &text.to_string()), 0, 0, 1, false).into()
    }

    #[test]
    fn a_rule_that_keeps_talking_forgets_only_its_own_oldest() {
        let mut claims = Claims::default();
        claims.put(claim("quiet", 0));
        (0..=MAX_CLAIMS_OF_A_RULE).for_each(|text| claims.put(claim("chatty", text)));
        let is_kept = |rule, text| claims.get(&claim(rule, text).key).is_some();
        assert_eq!(
            [is_kept("quiet", 0), is_kept("chatty", 0), is_kept("chatty", 1)],
            [true, false, true]
        );
    }
}
