//! What a predicate gets to look at.

use serde_json::{Value, json};
use style_engine::{Event, PredicateRun, TouchedFile, World};
use style_shell::{Command, Word};

use crate::bindings::condition;

pub(crate) fn to_guest(event: &Event, run: &PredicateRun, world: &dyn World) -> condition::Query {
    condition::Query {
        event: super::event::to_guest(event.clone()),
        file: run.file.map(|file| touched_file(file, world)),
        commands: run.commands.iter().map(words).collect(),
        arguments: run.predicate.arguments.clone(),
        extensions: vec![("commands".into(), readings(run).to_string())],
    }
}

/// What the built-in keys know of each command.
fn readings(run: &PredicateRun) -> Value {
    let each = run.commands.iter().map(|command| {
        let directory =
            run.paths.zip(command.directory()).map(|(paths, path)| paths.resolve(&path));
        let unknown = command.words().iter().enumerate().filter(|(_, word)| !word.is_literal());
        let via = command.wrappers().map(|words| Value::from_iter(words.iter().map(Word::text)));
        json!({
            "words": words(command),
            "program": command.program(),
            "directory": directory.map(|path| path.to_string_lossy().into_owned()),
            "via": Value::from_iter(via),
            "unknown": Value::from_iter(unknown.map(|(at, _)| at)),
            "runs": command.is_run(),
        })
    });
    each.collect()
}

fn words(command: &Command) -> Vec<String> {
    command.words().iter().map(|word| word.text().into()).collect()
}

fn touched_file(file: &TouchedFile, world: &dyn World) -> condition::TouchedFile {
    condition::TouchedFile {
        path: world.roots().display(&file.path),
        in_project: file.is_in_project(world.roots()),
        access: file.access.iter().map(ToString::to_string).collect(),
        added: file.added(world.disk()).map(String::from),
        removed: file.removed(world.disk()).map(String::from),
        extensions: Vec::new(),
    }
}
