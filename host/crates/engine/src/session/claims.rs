//! What has been said in a session. Every hook call that has guidance reads all of it, so it is
//! kept as numbers, and a rule whose text keeps changing can crowd out only itself.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MAX_CLAIMS: usize = 4096;
const MAX_CLAIMS_OF_A_RULE: usize = 512;

/// Identifies one text of one rule for one agent.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Key(Digest, Digest, u64);

/// Enough to tell apart the few agents, rules or turns of one session.
pub(super) type Digest = u32;

/// A record that something was said.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub struct Claim {
    pub key: Key,
    /// The turn and the prompt count at which it was last said.
    pub turn: Digest,
    pub prompts: u64,
    pub times_in_turn: u32,
    pub lost_in_compaction: bool,
}

type Row = (Key, Digest, u64, u32, bool);

/// The latest is last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Claims(Vec<Claim>);

pub(super) fn digest(text: &str) -> Digest {
    xxh3_64(text.as_bytes()) as Digest
}

impl Key {
    pub fn new(agent: Option<&str>, rule: &str, text: &str) -> Self {
        let whole = xxh3_64([rule, text].join("\0").as_bytes());
        Self(agent.map_or(0, digest), digest(rule), whole)
    }
}

impl Claims {
    pub(super) fn get(&self, key: &Key) -> Option<&Claim> {
        self.0.iter().find(|claim| claim.key == *key)
    }

    pub(super) fn put(&mut self, new: Claim) {
        self.0.retain(|claim| claim.key != new.key);
        let is_sibling = |claim: &Claim| (claim.key.0, claim.key.1) == (new.key.0, new.key.1);
        let is_crowded =
            self.0.iter().filter(|claim| is_sibling(claim)).count() >= MAX_CLAIMS_OF_A_RULE;
        let is_full = self.0.len() >= MAX_CLAIMS;
        let oldest =
            self.0.iter().position(|claim| if is_crowded { is_sibling(claim) } else { is_full });
        if let Some(oldest) = oldest {
            self.0.remove(oldest);
        }
        self.0.push(new);
    }

    /// Forgets those of this agent's claims that are lost.
    pub(super) fn forget(&mut self, agent: Option<&str>, is_lost: impl Fn(&Claim) -> bool) {
        let agent = agent.map_or(0, digest);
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
        (Key::new(None, rule, &text.to_string()), 0, 0, 1, false).into()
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
