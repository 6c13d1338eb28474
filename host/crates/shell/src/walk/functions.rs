//! Code that is defined in one place and runs in another: functions and traps.
//!
//! Which definition a name stands for is kept as a variable, `name()`, so that it follows branches,
//! subshells and exports by the same rules.

use std::rc::Rc;

use super::Walker;
use super::scope::Scope;
use crate::Incomplete;
use crate::limits::{MAX_LATE_DEFINITIONS, Work};
use crate::proofs::{Proved, Status};
use crate::syntax::Language;
use crate::syntax::tree::Statement;
use crate::variables::{POSITIONAL, Value, Variables};
use crate::word::Word;

#[derive(Default)]
pub(super) struct Functions {
    definitions: Vec<Definition>,
    /// The variables that the running functions have made local, outermost first.
    pub locals: Vec<String>,
    /// The script may call a function in a way that cannot be followed.
    pub has_unseen_calls: bool,
    /// The traps of the shells being walked.
    pub traps: Vec<Trap>,
}

pub(super) struct Trap {
    pub script: Word,
    /// As they were when it was set.
    pub variables: Variables,
}

struct Definition {
    body: Rc<Statement>,
    /// The scope that it was defined in, until its body has been walked.
    unwalked: Option<Scope>,
    running: bool,
}

/// What the first word of a command may call.
#[derive(Default)]
pub(super) struct Callees {
    /// The indexes of the definitions that it may stand for.
    pub definitions: Vec<usize>,
    /// It is sure to be one of them, and so no program.
    pub is_function: bool,
}

impl Callees {
    /// Each definition, and then `None` if a builtin or a program may run instead.
    pub(super) fn ways(&self) -> Vec<Option<usize>> {
        let mut ways = Vec::from_iter(self.definitions.iter().copied().map(Some));
        if !self.is_function {
            ways.push(None);
        }
        ways
    }
}

pub(super) fn variable_for(function: &str) -> String {
    format!("{function}()")
}

fn definition_index(value: &Value) -> Option<usize> {
    value.first()?.text().parse().ok()
}

impl Walker {
    pub(super) fn define_function(&mut self, name: &str, body: &Rc<Statement>) {
        let index = Word::literal(self.functions.definitions.len().to_string());
        self.set_variable(&variable_for(name), [[index].into()]);
        self.functions.has_unseen_calls |= name.starts_with("command_not_found_handle");
        self.functions.definitions.push(Definition {
            body: Rc::clone(body),
            unwalked: Some(self.scope.clone()),
            running: false,
        });
    }

    /// Recursion is not followed.
    pub(super) fn callees(&mut self, name: &Word) -> Callees {
        let is_unknown = !name.is_literal() || name.is_glob() && name.text() != "[";
        self.functions.has_unseen_calls |= is_unknown && !name.text().contains('/');
        let definitions = &self.functions.definitions;
        if definitions.is_empty() {
            return Callees::default();
        }
        let candidates = self.scope.variables.candidates(&variable_for(name.text()));
        let indexes = candidates.iter().filter_map(definition_index);
        let callees = Vec::from_iter(indexes.filter(|&index| !definitions[index].running));
        let is_function = !callees.is_empty() && callees.len() == candidates.len();
        Callees { definitions: callees, is_function }
    }

    pub(super) fn call_function(&mut self, index: usize, arguments: &[Word], stdin: &Word) -> Word {
        let definition = &self.functions.definitions[index];
        let (size, repeated) = (definition.body.size, definition.unwalked.is_none());
        if !self.may_descend() || (repeated && !self.afford(Work::Replay, size)) {
            return Word::unknown();
        }
        self.functions.definitions[index].unwalked = None;
        let outer = self.scope.variables.clone();
        self.set_variable(POSITIONAL, [arguments.into()]);
        let output = self.with_mode(
            |mode| mode.repeated |= repeated,
            |walker| walker.function_body(index, stdin),
        );
        self.scope.variables.restore(POSITIONAL, &outer);
        output
    }

    fn function_body(&mut self, index: usize, stdin: &Word) -> Word {
        let body = Rc::clone(&self.functions.definitions[index].body);
        self.functions.definitions[index].running = true;
        let (before, outer_locals) = (self.scope.variables.clone(), self.functions.locals.len());
        let outer_jumps = self.scope.jumps.take();
        let outer_returns = self.statuses.returns.replace(Status::UNREACHABLE);
        let output = self.with_jump_target(|walker| walker.statement(&body, stdin));
        self.join_status(self.statuses.returns.unwrap_or_default());
        self.statuses.returns = outer_returns;
        self.scope.jumps = outer_jumps;
        for name in self.functions.locals.drain(outer_locals..) {
            self.scope.variables.restore(&name, &before);
        }
        self.functions.definitions[index].running = false;
        output
    }

    /// Walks the traps from index `first` on, as the shell that set them ends. By then the script
    /// has defined the functions and variables that they use.
    pub(super) fn walk_traps(&mut self, first: usize) {
        for Trap { script, variables } in self.functions.traps.split_off(first) {
            let status = self.statuses.last;
            self.depth += 1;
            self.in_subshell(|walker| {
                walker.merge(&variables);
                let output = walker.evaluated_script(&script, &Word::unknown());
                walker.show(&output.origins);
            });
            self.depth -= 1;
            let may_set_status = script.text().contains("exit");
            self.statuses.last =
                if may_set_status { Status::unknown(Some(Proved::default())) } else { status };
        }
    }

    /// A function that nothing calls runs nothing, so this waits for a sign that something may.
    pub(super) fn walk_uncalled_functions(&mut self) {
        if !self.functions.has_unseen_calls && self.analysis.incomplete.is_none() {
            return;
        }
        self.mode.repeated = true;
        self.mode.language = Language::Bash;
        self.has_guessed = true;
        // A body may define more functions, and in `f() { g() { f; }; }` that never ends.
        let first_late = self.functions.definitions.len();
        let mut late_walks = 0;
        let mut index = 0;
        while let Some(definition) = self.functions.definitions.get_mut(index) {
            if let Some(scope) = definition.unwalked.take() {
                late_walks += usize::from(index >= first_late);
                if late_walks > MAX_LATE_DEFINITIONS {
                    return self.report(Incomplete::TooLarge);
                }
                self.scope = scope;
                self.statuses.last = Status::UNREACHABLE;
                self.scope.variables.unset(POSITIONAL);
                let output =
                    self.in_subshell(|walker| walker.function_body(index, &Word::unknown()));
                self.show(&output.origins);
            }
            index += 1;
        }
    }
}
