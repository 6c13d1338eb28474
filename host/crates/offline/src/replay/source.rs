//! A file that can be replayed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use style_wasm::transcript::SessionIdentity;

pub struct ReplaySource {
    pub path: PathBuf,
    pub bytes: u64,
    pub content: SourceContent,
}

pub enum SourceContent {
    Transcript {
        harness: String,
        identity: SessionIdentity,
    },
    /// A trace may hold the calls of several scopes, but the rules are those of one.
    Trace {
        harnesses: BTreeSet<String>,
        scope: String,
    },
}

impl ReplaySource {
    /// The ids of the harnesses whose events it holds.
    pub fn harnesses(&self) -> Vec<&str> {
        match &self.content {
            SourceContent::Transcript { harness, .. } => vec![harness],
            SourceContent::Trace { harnesses, .. } => {
                harnesses.iter().map(String::as_str).collect()
            }
        }
    }
}
