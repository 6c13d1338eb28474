//! One harness's rules in one place, laid out so that a hook reads only what its event needs.
//!
//! An index is derived from the lock, and is made again whenever it is missing, damaged, from
//! another build or made from other rules.

mod layout;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

pub use read::Index;
use serde::{Deserialize, Serialize};
use style_engine::harness::{HarnessSettings, Reply};
use style_engine::plugin::Plugin;
use style_engine::{Capabilities, Entry, Kind, TrackedState};
use style_package::plan::PlannedHook;
use style_text::Diagnose;

use crate::PackageDir;

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("the index is damaged")]
    Damaged,
    #[error("the index is cut short")]
    CutShort,
    #[error("the index has another format")]
    OtherFormat,
    /// Or it was made with another codec.
    #[error("the index is from another build")]
    OtherBuild,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Encoding(#[from] postcard::Error),
}

impl Diagnose for IndexError {}

/// What every hook call reads.
#[derive(Serialize, Deserialize)]
pub struct IndexHeader {
    /// The build that made this index. It comes first, so that any other build can read it.
    pub build: String,
    pub codec_key: String,
    /// Names the rules that it was made from.
    pub revision: String,
    pub harness: String,
    pub harness_version: Option<String>,
    pub settings: HarnessSettings,
    /// The native events that rules can be placed on.
    pub events: Vec<(String, Kind, Capabilities)>,
    pub tracked_state: TrackedState,
    /// Those that the packages declare.
    pub wrappers: Vec<Vec<String>>,
    /// The kinds on which a `fail: closed` rule is placed.
    pub closed_kinds: BTreeSet<Kind>,
    /// Whether some rule asks about a call that it cannot be evaluated on.
    pub fails_asking: bool,
}

/// What only file rules, checks, plugins and native hooks need.
#[derive(Default, Serialize, Deserialize)]
pub struct ScopeData {
    pub roots: BTreeSet<PathBuf>,
    pub sources: BTreeMap<String, PackageDir>,
    /// Absolute, or from the project's root.
    pub harness_config: Vec<PathBuf>,
    pub native_hooks: Vec<PlannedHook>,
    /// Each with the name of its package.
    pub plugins: Vec<(String, Plugin)>,
}

/// The codec's own bytes for one event, for when the codec cannot run.
#[derive(Serialize, Deserialize)]
pub struct FallbackReplies {
    pub native: String,
    pub notice: Reply,
    pub refusal: Option<Reply>,
}

/// All that an index is written from.
pub struct IndexContents<'a> {
    pub header: IndexHeader,
    pub scope_data: ScopeData,
    pub fallbacks: Vec<FallbackReplies>,
    pub entries: &'a [Entry],
}
