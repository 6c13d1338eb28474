//! `{predicate: entropy}` holds when new text has a string that looks like a secret.

mod randomness;
mod search;

use serde::Deserialize;
use style_sdk::Fallible;
use style_sdk::predicate::{Answer, Predicate, Query};

struct Entropy;

style_sdk::export_predicate!(Entropy);

/// A shorter string says too little about its source, and its first characters say too much.
const SHORTEST: usize = 16;
const SHOWN_CHARACTERS: usize = 4;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Arguments {
    min_length: usize,
    /// A string that contains one of these is let off.
    ignore: Vec<String>,
}

impl Default for Arguments {
    fn default() -> Self {
        Self { min_length: 20, ignore: Vec::new() }
    }
}

impl Predicate for Entropy {
    type Arguments = Arguments;

    fn check(arguments: &Arguments) -> Fallible<()> {
        if arguments.min_length < SHORTEST {
            return Err(format!("`min_length` must be at least {SHORTEST}").into());
        }
        if arguments.ignore.iter().any(String::is_empty) {
            return Err("an empty string in `ignore` would let everything off".into());
        }
        Ok(())
    }

    fn evaluate(query: &Query, arguments: &Arguments) -> Fallible<Answer> {
        let Some(text) = new_text(query) else { return Ok(Answer::missing()) };
        let mut secrets = search::secrets(text, arguments.min_length);
        let found = secrets.find(|secret| !arguments.ignore.iter().any(|s| secret.contains(s)));
        Ok(found.map_or(Answer::new(false), |secret| {
            let (start, length) = (&secret[..SHOWN_CHARACTERS], secret.len());
            Answer::new(true).with_message(format!("{start}… ({length} characters)"))
        }))
    }
}

fn new_text(query: &Query) -> Option<&str> {
    if let Some(file) = &query.file {
        return file.added.as_deref();
    }
    let event = &query.event;
    let input = event.tool.as_ref().map(|tool| tool.input.as_str());
    event.script().or(input).or(event.prompt.as_ref().map(|prompt| prompt.text.as_str()))
}
