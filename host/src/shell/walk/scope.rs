//! The state of one shell process, and assignments to it.

use std::rc::Rc;

use super::Walker;
use crate::shell::Uncertainty;
use crate::shell::files::is_rooted;
use crate::shell::limits::Work;
use crate::shell::syntax::Language;
use crate::shell::variables::{Value, Variables};
use crate::shell::word::{Payload, Word, name_length, total_size};

/// Left unresolved, this stands for the directory that the script starts in.
pub const START: &str = "$PWD";

#[derive(Clone)]
pub struct Scope {
    pub variables: Variables,
    /// `$0`, where known.
    pub script_name: Option<Value>,
    /// `$1` and onwards, where known.
    pub positional: Option<Value>,
    pub directory: Rc<Word>,
    pub previous_directory: Option<Rc<Word>>,
    pub pushed_directories: Rc<Vec<Rc<Word>>>,
}

impl Scope {
    pub fn new() -> Self {
        Self {
            variables: Variables::default(),
            script_name: None,
            positional: None,
            directory: Rc::new(Word::unresolved(START)),
            previous_directory: None,
            pushed_directories: Rc::default(),
        }
    }
}

/// The name in `name`, `name=value`, `name+=value` or `name[key]=value`.
pub fn assigned_name(word: &Word) -> &str {
    &word.text()[..name_length(word.text())]
}

impl Walker {
    pub(super) fn set_variable(&mut self, name: &str, value: Value, certain: bool) {
        if self.may_change_variable(name) {
            self.scope.variables.set(name, value, certain);
        }
    }

    pub(super) fn export(&mut self, name: &str, exported: bool) {
        if self.may_change_variable(name) {
            self.scope.variables.set_exported(name, exported);
        }
    }

    /// A change copies the table of variables whenever a command holds a snapshot of it.
    pub(super) fn may_change_variable(&mut self, name: &str) -> bool {
        if !self.scope.variables.has_room_for(name) {
            self.report(Uncertainty::TooLarge);
        }
        let cost = self.scope.variables.len() * size_of::<usize>();
        !name.is_empty() && self.afford(Work::Values, cost)
    }

    /// Carries out `word`, if it is an assignment.
    pub(super) fn assign(&mut self, word: &Word, certain: bool) {
        let name = assigned_name(word);
        let Some((operator, _)) = word.text()[name.len()..].split_once('=') else {
            return;
        };
        let scalar = word.tail(name.len() + operator.len() + 1);
        let old = self.scope.variables.candidates(name).first().cloned();
        let old = old.filter(|old| operator == "+" && self.afford(Work::Values, total_size(old)));
        let old = old.as_deref().unwrap_or_default();
        let value = match (operator, word.payload.as_deref()) {
            ("" | "+", Some(Payload::Elements(elements))) => [old, elements].concat(),
            ("" | "+", _) => vec![Word::join(old.iter().take(1).chain([&scalar]), "")],
            _ => return self.set_variable(name, [scalar].into(), false),
        };
        self.set_variable(name, value.into(), certain);
    }

    pub(super) fn assign_to_environment(&mut self, word: &Word) {
        self.assign(word, true);
        self.export(assigned_name(word), true);
    }

    pub(super) fn positional_parameters(&mut self) -> Vec<Word> {
        match self.scope.positional.clone() {
            Some(words) if self.afford(Work::Values, total_size(&words)) => words.to_vec(),
            _ => vec![Word::unresolved("$@")],
        }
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
        let mut absolute = self.copy(&Rc::clone(&self.scope.directory));
        if !absolute.text().ends_with('/') {
            absolute.push_str("/");
        }
        absolute.push_word(&path);
        absolute
    }

    pub(super) fn change_directory(&mut self, path: &Word) {
        let directory = Rc::new(self.absolute(path));
        let previous = std::mem::replace(&mut self.scope.directory, directory);
        self.scope.previous_directory = Some(previous);
    }
}
