//! What a predicate gets to look at.

use style_engine::{Event, PredicateRun, TouchedFile, World};
use style_shell::Command;

use crate::bindings::condition;

pub(crate) fn to_guest(event: &Event, run: &PredicateRun, world: &dyn World) -> condition::Query {
    condition::Query {
        event: super::event::to_guest(event.clone()),
        file: run.file.map(|file| touched_file(file, world)),
        commands: run.commands.iter().map(words).collect(),
        arguments: run.predicate.arguments.clone(),
        extensions: Vec::new(),
    }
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
