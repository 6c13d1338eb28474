//! A file rule's conditions on the script, which are worked out once for all of its files.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{Evaluator, MatchResult};
use crate::{Condition, IncompleteCall, Test};

/// By the place of one rule's condition, and whether it was asked hypothetically.
#[derive(Default)]
pub(crate) struct SharedResults(RefCell<HashMap<(*const Condition, bool), SharedResult>>);

type SharedResult = (MatchResult, Option<IncompleteCall>);

pub(super) fn is_same_for_every_file(condition: &Condition) -> bool {
    match condition {
        Condition::Command(_) => true,
        Condition::Field(field, test) => {
            field.is_of_script()
                || (matches!(test, Test::ShellRegex(_))
                    && !field.is_of_file()
                    && !field.is_of_turn())
        }
        _ => false,
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(crate) fn sharing(self, results: &'a SharedResults) -> Self {
        Self { shared: Some(results), ..self }
    }

    pub(super) fn evaluate_once(
        &self,
        condition: &Condition,
        shared: &SharedResults,
    ) -> MatchResult {
        let mut results = shared.0.borrow_mut();
        let (result, incomplete) =
            results.entry((condition, self.is_hypothetical)).or_insert_with(|| {
                let earlier = self.incomplete.take();
                let result = self.evaluate_anew(condition);
                (result, self.incomplete.replace(earlier))
            });
        if let Some(reason) = incomplete {
            self.note_incomplete(reason.clone());
        }
        result.clone()
    }
}
