//! Conditions on an event's content.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::literals::{most_selective, union};
use crate::{
    AstPattern, Changed, Check, CommandTest, Earlier, Field, PathSet, Pattern, PatternError,
    Predicate,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    Field(Field, Test),
    Command(Box<CommandTest>),
    Earlier(Box<Earlier>),
    Changed(Changed),
    /// With the files that hold secrets.
    ReadOnly(Vec<PathSet>),
    Predicate(Predicate),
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
    SecretRegex(Pattern),
    ShellRegex(Pattern),
    Glob(PathSet),
    Ast(AstPattern),
    Greater(f64),
    Less(f64),
}

impl Test {
    /// Patterns whose outcomes decide this test.
    pub(crate) fn patterns(&self) -> Result<Vec<Pattern>, PatternError> {
        Ok(vec![match self {
            Self::Equals(text) => Pattern::literal("^", text, "$")?,
            Self::Contains(text) | Self::NotContains(text) => Pattern::literal("", text, "")?,
            Self::StartsWith(text) => Pattern::literal("^", text, "")?,
            Self::EndsWith(text) => Pattern::literal("", text, "$")?,
            Self::Regex(pattern) | Self::SecretRegex(pattern) | Self::ShellRegex(pattern) => {
                pattern.clone()
            }
            Self::Glob(paths) => return Ok(paths.patterns().cloned().collect()),
            Self::Ast(_) | Self::Greater(_) | Self::Less(_) => return Ok(Vec::new()),
        }])
    }

    /// Texts of which a value that passes must contain one; for `shell_regex`, one of its commands.
    pub fn required_literals(&self) -> Option<Vec<String>> {
        match self {
            Self::Equals(text)
            | Self::Contains(text)
            | Self::StartsWith(text)
            | Self::EndsWith(text) => Some(vec![text.clone()]),
            Self::Regex(pattern) | Self::SecretRegex(pattern) | Self::ShellRegex(pattern) => {
                pattern.required_literals().map(Vec::from)
            }
            Self::NotContains(_)
            | Self::Glob(_)
            | Self::Ast(_)
            | Self::Greater(_)
            | Self::Less(_) => None,
        }
    }

    pub(crate) fn looks_at_the_end(&self) -> bool {
        match self {
            Self::Regex(pattern) | Self::SecretRegex(pattern) => pattern.source().contains('$'),
            Self::Equals(_) | Self::EndsWith(_) => true,
            Self::Contains(_)
            | Self::NotContains(_)
            | Self::StartsWith(_)
            | Self::ShellRegex(_)
            | Self::Glob(_)
            | Self::Ast(_)
            | Self::Greater(_)
            | Self::Less(_) => false,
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

    /// Its `command` conditions that are under no `not`.
    pub fn required_commands(&self) -> Vec<&CommandTest> {
        match self {
            Self::Any(parts) | Self::All(parts) => {
                parts.iter().flat_map(Self::required_commands).collect()
            }
            Self::Command(test) => vec![test],
            _ => Vec::new(),
        }
    }

    /// Grows with what the condition may have to do, so that cheap ones can go first.
    pub fn cost(&self) -> u8 {
        match self {
            Self::Check(_) => 4,
            Self::Predicate(_) => 3,
            Self::Earlier(_) | Self::Changed(_) | Self::ReadOnly(_) => 2,
            Self::Field(_, Test::Ast(_)) => 1,
            Self::Field(..) | Self::Command(_) => 0,
            Self::Any(parts) | Self::All(parts) => parts.iter().map(Self::cost).max().unwrap_or(0),
            Self::Not(inner) => inner.cost(),
        }
    }

    /// Whether a check or a plugin has a say.
    pub fn runs_code(&self) -> bool {
        self.leaves().iter().any(|leaf| matches!(leaf, Self::Check(_) | Self::Predicate(_)))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field, test) => write!(f, "{field} {test}"),
            Self::Command(test) => test.fmt(f),
            Self::Earlier(earlier) => earlier.fmt(f),
            Self::Changed(changed) => changed.fmt(f),
            Self::ReadOnly(_) => f.write_str("read_only"),
            Self::Predicate(predicate) => predicate.fmt(f),
            Self::Check(check) => check.fmt(f),
            Self::Any(parts) => write!(f, "any({})", style_text::list(parts)),
            Self::All(parts) => write!(f, "all({})", style_text::list(parts)),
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
            Self::SecretRegex(pattern) => write!(f, "secret_regex {pattern}"),
            Self::ShellRegex(pattern) => write!(f, "shell_regex {pattern}"),
            Self::Ast(pattern) => pattern.fmt(f),
            Self::Greater(number) => write!(f, "gt {number}"),
            Self::Less(number) => write!(f, "lt {number}"),
            Self::Glob(paths) => write!(f, "glob `{}`", style_text::list(paths.sources())),
        }
    }
}

/// For conditions that must all hold. `of_leaf` gives the literals of a condition that is no `all`
/// or `any`, or `None` if it requires none of the text in question.
pub fn literals_required_by(
    conditions: &[Condition],
    of_leaf: fn(&Condition) -> Option<Vec<String>>,
) -> Option<Vec<String>> {
    most_selective(conditions.iter().map(|condition| literals_of(condition, of_leaf)))
}

fn literals_of(
    condition: &Condition,
    of_leaf: fn(&Condition) -> Option<Vec<String>>,
) -> Option<Vec<String>> {
    match condition {
        Condition::All(parts) => literals_required_by(parts, of_leaf),
        Condition::Any(parts) => union(parts.iter().map(|part| literals_of(part, of_leaf))),
        leaf => of_leaf(leaf),
    }
}
