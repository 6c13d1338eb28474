//! Conditions on an event's content, in a logic where a value can also be missing.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::paths::fold;
use super::touch::Touch;
use super::{CheckResult, CheckRun, CommandTest, Field, PathSet, Pattern, Subject};
use crate::shell::Uncertainty;
use crate::text::excerpt;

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

impl Condition {
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(inner) => inner.leaves(),
            leaf => vec![leaf],
        }
    }

    pub fn runs_a_check(&self) -> bool {
        self.leaves()
            .iter()
            .any(|leaf| matches!(leaf, Self::Check(_)))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Truth {
    True,
    /// With the reason, when someone is there to read it.
    False(String),
    /// With the name of what the event lacks.
    Missing(String),
    Error(String),
}

impl Truth {
    /// The first of the two that is not true.
    pub fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::True { next() } else { self }
    }

    /// True if one is; otherwise the most doubtful.
    pub fn any(truths: impl Iterator<Item = Self>) -> Self {
        let doubt = |truth: &Self| match truth {
            Self::Error(_) => 2,
            Self::Missing(_) => 1,
            _ => 0,
        };
        let mut result = None;
        for truth in truths {
            result = Some(match (result, truth) {
                (_, Self::True) => return Self::True,
                (Some(Self::False(first)), Self::False(next)) if !next.is_empty() => {
                    Self::False(both_reasons(&first, &next))
                }
                (Some(earlier), truth) if doubt(&earlier) >= doubt(&truth) => earlier,
                (_, truth) => truth,
            });
        }
        result.unwrap_or(Self::False(String::new()))
    }
}

/// Names the value that was seen only once, if it is the same.
fn both_reasons(first: &str, next: &str) -> String {
    match (first.rsplit_once(": saw "), next.rsplit_once(": saw ")) {
        (Some((tested, seen)), Some((also, same))) if seen == same && tested.ends_with(also) => {
            first.into()
        }
        (Some((tested, seen)), Some((_, same))) if seen == same => format!("{tested}, or {next}"),
        _ => format!("{first}; {next}"),
    }
}

/// Why part of a call could not be looked at.
#[derive(Debug, Clone)]
pub(super) struct Doubt {
    pub why: String,
    /// The shell rejects bad syntax itself, but it runs what is merely beyond our limits.
    pub is_limit: bool,
}

impl From<Uncertainty> for Doubt {
    fn from(uncertainty: Uncertainty) -> Self {
        Self {
            why: uncertainty.to_string(),
            is_limit: matches!(uncertainty, Uncertainty::TooDeep | Uncertainty::TooLarge),
        }
    }
}

/// Evaluates one rule's conditions, on one file at a time for a file rule.
pub(super) struct Judge<'a, 'event> {
    pub subject: &'a Subject<'event>,
    pub package: &'a str,
    pub file: Option<&'a Touch>,
    /// Set when a condition failed on a script that was not read in full.
    pub uncertain: &'a OnceCell<Doubt>,
    pub check_output: RefCell<Option<String>>,
}

impl Judge<'_, '_> {
    pub fn holds(&self, holds: bool, why_not: impl FnOnce() -> String) -> Truth {
        match holds {
            true => Truth::True,
            false if self.subject.explains => Truth::False(why_not()),
            false => Truth::False(String::new()),
        }
    }

    /// The first condition that does not hold decides, so nothing after it is run.
    pub fn every(&self, conditions: &[Condition]) -> Truth {
        (conditions.iter()).fold(Truth::True, |so_far, next| {
            so_far.and(|| self.evaluate(next))
        })
    }

    fn evaluate(&self, condition: &Condition) -> Truth {
        match condition {
            Condition::Field(field, test) => self.field(field, test),
            Condition::Command(test) => self.command(test),
            Condition::Check(check) => self.check(check),
            Condition::All(parts) => self.every(parts),
            Condition::Any(parts) => Truth::any(parts.iter().map(|part| self.evaluate(part))),
            Condition::Not(inner) => match self.evaluate(inner) {
                Truth::True => self.holds(false, || format!("not: {inner} holds")),
                Truth::False(_) => Truth::True,
                doubtful => doubtful,
            },
        }
    }

    fn field(&self, field: &Field, test: &Test) -> Truth {
        let values = match self.subject.values(field, self.file) {
            Ok(Some(values)) => values,
            Ok(None) => return Truth::Missing(field.to_string()),
            Err(why) => return Truth::Error(why),
        };
        for value in &values {
            match self.passes(test, value) {
                Ok(true) => return Truth::True,
                Ok(false) => {}
                Err(why) => return Truth::Error(why),
            }
        }
        self.holds(false, || {
            format!("{field} {test}: saw {}", excerpt(&values.join("\n")))
        })
    }

    fn passes(&self, test: &Test, value: &str) -> Result<bool, String> {
        Ok(match test {
            Test::Equals(text) => value == text,
            Test::Contains(text) => value.contains(text),
            Test::NotContains(text) => !value.contains(text),
            Test::StartsWith(text) => value.starts_with(text),
            Test::EndsWith(text) => value.ends_with(text),
            Test::Regex(pattern) => pattern.is_match(value)?,
            Test::ShellRegex(pattern) => {
                let script = self.subject.read_script(value);
                for line in script.lines() {
                    if pattern.is_match(line)? {
                        return Ok(true);
                    }
                }
                self.doubt(script.analysis.uncertain);
                false
            }
            Test::Glob(paths) => {
                let roots = self.subject.world.roots();
                (roots.project.first())
                    .is_some_and(|root| paths.contains(&fold(root, value), false, roots))
            }
        })
    }

    fn command(&self, test: &CommandTest) -> Truth {
        let Some(script) = self.subject.script() else {
            return Truth::Missing("a shell command".into());
        };
        for command in &script.analysis.commands {
            match test.matches(command) {
                Ok(true) => return Truth::True,
                Ok(false) => {}
                Err(why) => return Truth::Error(why),
            }
        }
        self.doubt(script.analysis.uncertain);
        self.holds(false, || {
            let is_run = |name: &String| {
                script
                    .analysis
                    .commands
                    .iter()
                    .any(|command| command.program() == name)
            };
            let tested = if test.programs().any(is_run) {
                test.to_string()
            } else {
                test.names()
            };
            format!("{tested}: saw {}", excerpt(&script.lines().join("; ")))
        })
    }

    fn check(&self, check: &Check) -> Truth {
        let run = CheckRun {
            check,
            package: self.package,
            file: self.file.map(|file| file.path.as_path()),
        };
        match self.subject.world.check(&run) {
            CheckResult::Skipped => {
                Truth::Missing(format!("the result of {check}; add --run-checks"))
            }
            CheckResult::Broken(why) => Truth::Error(format!("{check}: {why}")),
            CheckResult::Finished { succeeded, output } => {
                self.check_output.replace(Some(output));
                let ending = if succeeded { "succeeded" } else { "failed" };
                self.holds(succeeded == check.holds_on_success, || {
                    format!("{check}: it {ending}")
                })
            }
        }
    }

    fn doubt(&self, uncertain: Option<Uncertainty>) {
        if let Some(uncertain) = uncertain {
            self.uncertain.get_or_init(|| uncertain.into());
        }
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
        let key = if self.holds_on_success {
            "succeeds"
        } else {
            "fails"
        };
        write!(f, "{key} `{}`", self.command)
    }
}
