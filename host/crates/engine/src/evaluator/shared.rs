//! A file rule's conditions on the script, which are worked out once for all of its files.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{Evaluator, MatchResult};
use crate::{Condition, IncompleteCall, Test};

/// By the address of one rule's condition, whether it was asked hypothetically, and where in the
/// script, if that matters to it.
#[derive(Default)]
pub(crate) struct SharedResults(RefCell<HashMap<(*const Condition, bool, usize), SharedResult>>);

type SharedResult = (MatchResult, Option<IncompleteCall>);

pub(super) fn is_same_for_every_file(condition: &Condition) -> bool {
    match condition {
        Condition::Command(_)
        | Condition::Earlier(_)
        | Condition::Changed(_)
        | Condition::ReadOnly(_) => true,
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
        let place = match condition {
            Condition::Earlier(_) | Condition::Changed(_) => self.place_of_file(),
            _ => 0,
        };
        let (result, incomplete) =
            results.entry((condition, self.is_hypothetical, place)).or_insert_with(|| {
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
