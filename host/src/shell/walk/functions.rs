//! Function definitions and calls.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Walker;
use super::scope::Scope;
use crate::shell::limits::Work;
use crate::shell::syntax::{Language, tree::Statement};
use crate::shell::word::Word;

/// Functions outlive the subshell that defines them, which can only add commands.
#[derive(Default)]
pub struct Functions {
    definitions: Vec<Definition>,
    latest: BTreeMap<String, usize>,
    /// The variables that the running functions have made local, outermost first.
    pub locals: Vec<String>,
}

struct Definition {
    body: Rc<Statement>,
    /// The scope that it was defined in, until its body has been walked.
    unwalked: Option<Scope>,
    running: bool,
}

impl Walker {
    pub(super) fn define_function(&mut self, name: &str, body: &Rc<Statement>) {
        let Functions {
            definitions,
            latest,
            ..
        } = &mut self.functions;
        latest.insert(name.into(), definitions.len());
        definitions.push(Definition {
            body: Rc::clone(body),
            unwalked: Some(self.scope.clone()),
            running: false,
        });
    }

    /// Walks the function that `words` calls, if there is one. Recursion is not followed.
    pub(super) fn call_function(&mut self, words: &[Word], stdin: &Word) -> Option<Word> {
        let (name, arguments) = words.split_first()?;
        let index = *self.functions.latest.get(name.text())?;
        let definition = &self.functions.definitions[index];
        let (body, repeated) = (Rc::clone(&definition.body), definition.unwalked.is_none());
        if definition.running
            || !self.may_descend()
            || (repeated && !self.afford(Work::Replay, body.size))
        {
            return None;
        }
        self.functions.definitions[index].unwalked = None;
        let outer = self.scope.positional.replace(arguments.into());
        let output = self.with_mode(
            |mode| mode.repeated |= repeated,
            |walker| walker.function_body(index, stdin),
        );
        self.scope.positional = outer;
        Some(output)
    }

    fn function_body(&mut self, index: usize, stdin: &Word) -> Word {
        let body = Rc::clone(&self.functions.definitions[index].body);
        self.functions.definitions[index].running = true;
        let (before, outer_locals) = (self.scope.variables.clone(), self.functions.locals.len());
        let output = self.statement(&body, stdin);
        for name in self.functions.locals.drain(outer_locals..) {
            self.scope.variables.restore(&name, &before);
        }
        self.functions.definitions[index].running = false;
        output
    }

    /// A function can be called in ways that the script does not show, or by a later script.
    pub(super) fn walk_uncalled_functions(&mut self) {
        self.mode.in_uncalled_function = true;
        self.mode.repeated = true;
        self.mode.language = Language::Bash;
        let mut index = 0;
        while let Some(definition) = self.functions.definitions.get_mut(index) {
            if let Some(scope) = definition.unwalked.take() {
                self.scope = scope;
                self.scope.positional = None;
                self.function_body(index, &Word::unknown());
            }
            index += 1;
        }
    }
}
