//! A custom condition: `{predicate: ID, with: {...}}`.

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::bindings::predicate::exports::style::plugin::condition;
use crate::{Fallible, Payload, log};

pub use condition::{Answer, Query, TouchedFile};

pub trait Predicate {
    /// The condition's `with`. Derive it with `#[serde(deny_unknown_fields)]`, so that
    /// `style validate` catches a misspelt key.
    type Arguments: DeserializeOwned;

    /// Refuses arguments that have the right types and still make no sense. Nothing is granted
    /// while this runs.
    fn check(_arguments: &Self::Arguments) -> Fallible<()> {
        Ok(())
    }

    /// An error is a failure of the rule, which the rule's `fail` decides on.
    fn evaluate(query: &Query, arguments: &Self::Arguments) -> Fallible<Answer>;
}

impl<T: Predicate> condition::Guest for T {
    fn check(arguments: String) -> Result<(), String> {
        log::record_panics();
        <T as Predicate>::check(&parse(&arguments)?).map_err(|error| error.to_string())
    }

    fn evaluate(query: Query) -> Result<Answer, String> {
        log::record_panics();
        let arguments = parse(&query.arguments)?;
        <T as Predicate>::evaluate(&query, &arguments).map_err(|error| error.to_string())
    }
}

/// The rule's author wrote YAML, so a position in our JSON would mislead.
fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        let position = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().trim_end_matches(&position).into()
    })
}

/// One of `query.commands`, as a `command` condition reads it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Command {
    pub words: Vec<String>,
    /// The base name: `git` for `/usr/bin/git`.
    pub program: String,
    /// Where it works, unless that is in a container or on another machine.
    pub directory: Option<String>,
    /// The first words of each wrapper, from the innermost outwards.
    pub via: Vec<Vec<String>>,
    /// The positions of the words that hold an expansion whose value is not known.
    pub unknown: Vec<usize>,
    /// False for a guess, and for the written form of a command whose resolved form follows.
    pub runs: bool,
}

impl Query {
    /// Fails on a host that is too old to say.
    pub fn command_details(&self) -> Fallible<Vec<Command>> {
        let found = self.extensions.iter().find(|(name, _)| name == "commands");
        let (_, json) = found.ok_or("this version of style gives no details of commands")?;
        let commands: Vec<&RawValue> = serde_json::from_str(json)?;
        let read =
            commands.iter().map(|command| Command::read(&Payload::parse(command.get()).ok()?));
        Ok(read.collect::<Option<_>>().ok_or("the details of a command cannot be read")?)
    }
}

impl Command {
    fn read(json: &Payload) -> Option<Self> {
        Some(Self {
            words: json.get("words")?,
            program: json.text("program")?,
            directory: json.text("directory"),
            via: json.get("via")?,
            unknown: json.get("unknown")?,
            runs: json.flag("runs"),
        })
    }
}

impl Answer {
    pub fn new(holds: bool) -> Self {
        Self { holds: Some(holds), ..Self::missing() }
    }

    /// The event lacks what it takes to tell. The rule does not fire, even under `not`.
    pub fn missing() -> Self {
        Self { holds: None, message: None, extensions: Vec::new() }
    }

    /// Sets `{{predicate.message}}`.
    pub fn with_message(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }
}
