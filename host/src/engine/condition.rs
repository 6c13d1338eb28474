//! Conditions on an event's content.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CommandTest, Field, PathSet, Pattern};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    Field(Field, Test),
    Command(Box<CommandTest>),
    Check(Check),
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Test {
    Equals(String),
    Contains(String),
    NotContains(String),
    StartsWith(String),
    EndsWith(String),
    Regex(Pattern),
    ShellRegex(Pattern),
    Glob(PathSet),
}

/// A `fails` or `succeeds` command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub holds_on_success: bool,
    pub timeout_seconds: u32,
}

impl Test {
    pub(super) fn looks_at_the_end(&self) -> bool {
        match self {
            Self::Regex(pattern) => pattern.source().contains('$'),
            _ => matches!(self, Self::Equals(_) | Self::EndsWith(_)),
        }
    }
}

impl Condition {
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(inner) => inner.leaves(),
            leaf => vec![leaf],
        }
    }

    pub fn runs_a_check(&self) -> bool {
        self.leaves().iter().any(|leaf| matches!(leaf, Self::Check(_)))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field, test) => write!(f, "{field} {test}"),
            Self::Command(test) => test.fmt(f),
            Self::Check(check) => check.fmt(f),
            Self::Any(parts) => write!(f, "any({})", crate::text::list(parts)),
            Self::All(parts) => write!(f, "all({})", crate::text::list(parts)),
            Self::Not(inner) => write!(f, "not({inner})"),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equals(text) => write!(f, "equals `{text}`"),
            Self::Contains(text) => write!(f, "contains `{text}`"),
            Self::NotContains(text) => write!(f, "not_contains `{text}`"),
            Self::StartsWith(text) => write!(f, "starts_with `{text}`"),
            Self::EndsWith(text) => write!(f, "ends_with `{text}`"),
            Self::Regex(pattern) => write!(f, "regex {pattern}"),
            Self::ShellRegex(pattern) => write!(f, "shell_regex {pattern}"),
            Self::Glob(paths) => write!(f, "glob `{}`", crate::text::list(paths.sources())),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = if self.holds_on_success { "succeeds" } else { "fails" };
        write!(f, "{key} `{}`", self.command)
    }
}
