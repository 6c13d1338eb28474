//! The state of one shell process, and assignments to it.

use std::sync::Arc;

use super::Walker;
use crate::command::Via;
use crate::exposure::Origins;
use crate::launch::Mount;
use crate::limits::Work;
use crate::path::is_rooted;
use crate::proofs::StatusOptions;
use crate::syntax::{Language, tree};
use crate::variables::{Value, Variables};
use crate::word::{Payload, Word, name_length, total_size};
use crate::{Incomplete, variables};

/// Left unresolved, this stands for the directory that the script starts in.
pub(super) const START: &str = "$PWD";

#[derive(Clone)]
pub(super) struct Scope {
    pub variables: Variables,
    /// `$0`, where known.
    pub script_name: Option<Value>,
    /// What the variables were at each `break`, `continue` and `return` that is still under way.
    pub jumps: Option<Variables>,
    pub directory: Arc<Word>,
    pub previous_directory: Option<Arc<Word>>,
    pub pushed_directories: Arc<Vec<Arc<Word>>>,
    /// The script goes on even if its last `cd` has failed.
    pub is_cd_unchecked: bool,
    /// The files that were loaded into the environment.
    pub loaded: Origins,
    /// `set -x` is on.
    pub prints_commands: bool,
    pub options: StatusOptions,
    pub via: Option<Arc<Via>>,
    /// Those of the container that it runs in. Our side of each is absolute.
    pub mounts: Arc<Vec<Mount>>,
}

impl Scope {
    pub(super) fn new() -> Self {
        Self {
            variables: Variables::default(),
            script_name: None,
            jumps: None,
            directory: Arc::new(Word::unresolved(START)),
            previous_directory: None,
            pushed_directories: Arc::default(),
            is_cd_unchecked: false,
            loaded: Origins::default(),
            prints_commands: false,
            options: StatusOptions::default(),
            via: None,
            mounts: Arc::default(),
        }
    }
}

/// The name in `name`, `name=value`, `name+=value` or `name[key]=value`.
pub(super) fn assigned_name(word: &Word) -> &str {
    &word.text()[..name_length(word.text())]
}

impl Walker {
    pub(super) fn set_variable(&mut self, name: &str, values: impl IntoIterator<Item = Value>) {
        if self.may_change_variable(name) {
            self.scope.variables.set(name, values);
        }
    }

    /// Notes that `name` may have been given any value.
    pub(super) fn mark_uncertain(&mut self, name: &str) {
        if !self.scope.variables.candidates(name).is_empty() && self.may_change_variable(name) {
            self.scope.variables.mark_uncertain(name);
        }
    }

    pub(super) fn mark_all_uncertain<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        for name in names {
            self.mark_uncertain(name);
        }
    }

    /// Arithmetic may assign to any name in it.
    pub(super) fn mark_names_uncertain(&mut self, expressions: &[tree::RawWord]) {
        for part in expressions.iter().flat_map(|expression| &expression.parts) {
            if let tree::Part::Bare(text) | tree::Part::Quoted(text) = part
                && (text.contains('=') || text.contains("++") || text.contains("--"))
            {
                self.mark_all_uncertain(
                    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'),
                );
            }
        }
    }

    /// What `name` may hold, at the cost of a copy. Never empty.
    pub(super) fn values(&mut self, name: &str) -> Vec<Value> {
        let values = self.scope.variables.candidates(name).to_vec();
        let is_affordable = !values.is_empty()
            && self.afford(Work::Values, 1)
            && self.afford(Work::Values, values.iter().map(|value| total_size(value)).sum());
        if is_affordable { values } else { vec![variables::unknown()] }
    }

    pub(super) fn export(&mut self, name: &str, exported: bool) {
        if self.may_change_variable(name) {
            self.scope.variables.set_exported(name, exported);
        }
    }

    /// A change copies the table of variables whenever a command holds a snapshot of it.
    pub(super) fn may_change_variable(&mut self, name: &str) -> bool {
        if !self.scope.variables.has_room_for(name) {
            self.report(Incomplete::TooLarge);
        }
        let cost = self.scope.variables.len() * size_of::<usize>();
        !name.is_empty() && self.afford(Work::Values, cost)
    }

    /// Carries out `word`, if it is an assignment.
    pub(super) fn assign(&mut self, word: &Word) {
        let name = assigned_name(word);
        let Some((operator, _)) = word.text()[name.len()..].split_once('=') else {
            return;
        };
        let scalar = word.tail(name.len() + operator.len() + 1);
        let old_values = match operator {
            "" => vec![Value::default()],
            _ if self.scope.variables.candidates(name).is_empty() => {
                self.has_guessed = true;
                vec![Value::default()]
            }
            _ => self.values(name),
        };
        if old_values.len() > 1 && !self.afford(Work::Values, old_values.len() * word.size()) {
            return;
        }
        self.has_guessed |= operator.starts_with('[');
        let payload = word.payload.as_deref();
        self.set_variable(
            name,
            old_values.iter().map(|old| assigned(old, operator, &scalar, payload)),
        );
    }

    pub(super) fn assign_to_environment(&mut self, word: &Word) {
        self.assign(word);
        self.export(assigned_name(word), true);
    }

    /// `path` as seen from the current directory: absolute, or starting with a gap.
    pub(super) fn absolute(&mut self, path: &Word) -> Word {
        let path = match self.mode.language {
            Language::Bash => path.clone(),
            Language::PowerShell | Language::Cmd => path.replace("\\", &Word::literal("/")),
        };
        if path.leading_gap().is_some() || is_rooted(path.text()) {
            return path;
        }
        let mut absolute = self.copy(&Arc::clone(&self.scope.directory));
        if !absolute.text().ends_with('/') {
            absolute.push_str("/");
        }
        absolute.push_word(&path);
        absolute
    }

    pub(super) fn change_directory(&mut self, path: &Word) {
        let directory = Arc::new(self.absolute(path));
        let previous = std::mem::replace(&mut self.scope.directory, directory);
        self.scope.previous_directory = Some(previous);
    }
}

/// The value after an assignment. `operator` is what stands between the name and the `=`.
fn assigned(old: &[Word], operator: &str, scalar: &Word, payload: Option<&Payload>) -> Value {
    match (operator, payload) {
        ("" | "+", Some(Payload::Elements(elements))) => [old, elements].concat().into(),
        ("" | "+", _) => [Word::join(old.iter().take(1).chain([scalar]), "")].into(),
        _ => with_element(old, operator, scalar),
    }
}

/// The array after `name[key]=element`. A key that is no index into it appends.
fn with_element(array: &[Word], subscript: &str, element: &Word) -> Value {
    let mut array = array.to_vec();
    let index = subscript.trim_matches(['[', ']']).parse::<usize>().ok();
    match index.and_then(|index| array.get_mut(index)) {
        Some(old) => old.clone_from(element),
        None => array.push(element.clone()),
    }
    array.into()
}
