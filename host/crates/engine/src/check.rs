//! The two conditions that run code of a package: a check and a predicate.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A question for one of the package's plugins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predicate {
    pub plugin: String,
    /// `with`, as the text of a JSON object.
    pub arguments: String,
}

/// A `fails` or `succeeds` command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub holds_on_success: bool,
    pub timeout_seconds: u32,
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "predicate `{}`", self.plugin)
    }
}

impl Check {
    /// As the rule spells it.
    pub(crate) fn key(&self) -> &'static str {
        if self.holds_on_success { "succeeds" } else { "fails" }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.key(), self.command)
    }
}
