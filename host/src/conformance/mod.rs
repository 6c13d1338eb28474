//! The conformance kit: checks of a plugin, in five levels.

mod codec;
mod golden;
mod guest;
mod hostile;
mod replay;
mod scenario;

use std::path::Path;

use anyhow::Result;
use style_engine::plugin::Binary;
use style_text::{Vocabulary, vocabulary};
use style_wasm::{ComponentFile, Registry};

vocabulary! {
    pub enum Level {
        Loads = "L0",
        Callable = "L1",
        Golden = "L2",
        Replays = "L3",
        Survives = "L4",
    }
}

impl Level {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Loads => "loads and describes itself",
            Self::Callable => "every event is callable",
            Self::Golden => "replies match golden bytes",
            Self::Replays => "scenarios and traces replay",
            Self::Survives => "survives bad input",
        }
    }
}

vocabulary! {
    /// From the least to the most telling, so that the greatest stands for many.
    pub enum Status {
        Skipped = "skipped",
        Passed = "passed",
        Failed = "failed",
    }
}

#[derive(serde::Serialize)]
pub(crate) struct Check {
    pub level: Level,
    pub name: String,
    pub status: Status,
    pub why: Option<String>,
}

pub(crate) struct Options<'a> {
    /// A scenario, or a directory of them.
    pub fixtures: Option<&'a Path>,
    /// Whether the replies are written to `fixtures` as the golden ones.
    pub bless: bool,
    /// The `with` of a predicate, as JSON.
    pub arguments: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct Report {
    pub checks: Vec<Check>,
}

impl Report {
    pub(crate) fn at(&self, level: Level) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(move |check| check.level == level)
    }

    /// A level at which nothing could be checked has not been passed.
    pub(crate) fn status(&self, level: Level) -> Status {
        self.at(level).map(|check| check.status).max().unwrap_or(Status::Skipped)
    }

    pub(crate) fn first_failure(&self) -> Option<Level> {
        Level::ALL.iter().copied().find(|level| self.status(*level) == Status::Failed)
    }

    fn note<T>(&mut self, level: Level, name: impl Into<String>, outcome: Result<T>) -> Option<T> {
        let why = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let status = if why.is_some() { Status::Failed } else { Status::Passed };
        self.checks.push(Check { level, name: name.into(), status, why });
        outcome.ok()
    }

    fn skip(&mut self, level: Level, name: impl Into<String>, why: impl Into<String>) {
        let (name, why) = (name.into(), Some(why.into()));
        self.checks.push(Check { level, name, status: Status::Skipped, why });
    }

    /// Runs the checks until a few have failed, as each failure may have taken the whole time limit.
    fn note_each(&mut self, level: Level, checks: impl Iterator<Item = (String, Result<()>)>) {
        let outcomes = checks.map(|(name, outcome)| self.note(level, name, outcome));
        outcomes.filter(Option::is_none).take(MAX_FAILURES).for_each(drop);
    }
}

const MAX_FAILURES: usize = 3;

/// An error is a fault of the fixtures or of this machine, and not of the plugin.
pub(crate) fn run(binary: Binary, registry: &Registry, options: &Options) -> Result<Report> {
    let mut report = Report::default();
    let candidate = ComponentFile::new(binary).map_err(Into::into);
    match report.note(Level::Loads, "is a plugin", candidate) {
        Some(candidate) if candidate.is_codec() => {
            codec::check(&candidate, registry, options, &mut report)?;
        }
        Some(candidate) => guest::check(&candidate, registry, options, &mut report)?,
        None => {}
    }
    Ok(report)
}
