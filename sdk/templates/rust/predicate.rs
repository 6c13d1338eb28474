//! Holds when a shell call runs more than `most` commands.

use serde::Deserialize;
use style_sdk::Fallible;
use style_sdk::predicate::{Answer, Predicate, Query};

struct Plugin;

style_sdk::export_predicate!(Plugin);

/// The condition's `with`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Arguments {
    most: usize,
}

impl Default for Arguments {
    fn default() -> Self {
        Self { most: 3 }
    }
}

impl Predicate for Plugin {
    type Arguments = Arguments;

    fn check(arguments: &Arguments) -> Fallible<()> {
        if arguments.most == 0 {
            return Err("`most` must be at least 1".into());
        }
        Ok(())
    }

    fn evaluate(query: &Query, arguments: &Arguments) -> Fallible<Answer> {
        if query.event.script().is_none() {
            return Ok(Answer::missing());
        }
        let count = query.commands.len();
        let message = format!("{count} commands");
        Ok(Answer::new(count > arguments.most).with_message(message))
    }
}
