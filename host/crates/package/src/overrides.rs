//! A user's changes to the rules of someone else's package.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use style_engine::Action;

/// By rule id.
pub type Overrides = BTreeMap<String, Override>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub enabled: Option<bool>,
    pub action: Option<Action>,
    pub paths: Option<Vec<String>>,
    /// As it is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub except: Option<serde_json::Value>,
}

impl Override {
    /// In place of a rule's id.
    pub const ALL_RULES: &str = "*";
}
