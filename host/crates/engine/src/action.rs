//! What a rule does when it matches.
//!
//! A new action needs a word and a row of properties here. The compiler then asks for its arm in
//! each `match` on `Action`, since none has a default. Elsewhere, ask for a property and do not
//! compare actions.

use style_text::vocabulary;

vocabulary! {
    pub enum Action {
        Inject = "inject",
        Warn = "warn",
        Block = "block",
        Interrupt = "interrupt",
        Ask = "ask",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ActionProperties {
    /// It stands in the way of the event, rather than commenting on it.
    pub is_guard: bool,
    /// Neither a retry nor the user's yes gets past it.
    pub is_final: bool,
    /// It acts on every match, whatever `repeat` and `refresh` say.
    pub always_applies: bool,
    /// It leaves the decision to the user.
    pub asks_user: bool,
    /// Its body is a notice for the user, and the model gets `model_text`.
    pub notifies_user: bool,
    /// Its body is context for the model, and it does nothing else.
    pub only_adds_context: bool,
    /// What it becomes on a harness that cannot carry it.
    pub degrades_to: Option<Action>,
}

impl Action {
    pub const fn properties(self) -> ActionProperties {
        match self {
            Self::Inject => ActionProperties {
                is_guard: false,
                is_final: false,
                always_applies: false,
                asks_user: false,
                notifies_user: false,
                only_adds_context: true,
                degrades_to: None,
            },
            Self::Warn => ActionProperties {
                is_guard: false,
                is_final: false,
                always_applies: false,
                asks_user: false,
                notifies_user: true,
                only_adds_context: false,
                degrades_to: None,
            },
            Self::Block => ActionProperties {
                is_guard: true,
                is_final: true,
                always_applies: true,
                asks_user: false,
                notifies_user: false,
                only_adds_context: false,
                degrades_to: Some(Self::Warn),
            },
            Self::Interrupt => ActionProperties {
                is_guard: true,
                is_final: false,
                always_applies: false,
                asks_user: false,
                notifies_user: false,
                only_adds_context: false,
                degrades_to: Some(Self::Warn),
            },
            Self::Ask => ActionProperties {
                is_guard: true,
                is_final: false,
                always_applies: true,
                asks_user: true,
                notifies_user: false,
                only_adds_context: false,
                degrades_to: Some(Self::Block),
            },
        }
    }

    /// Short for the property that is asked for most.
    pub const fn is_guard(self) -> bool {
        self.properties().is_guard
    }
}

#[cfg(test)]
mod tests {
    use style_text::Vocabulary;

    use super::*;

    #[test]
    fn no_row_contradicts_itself() {
        for action in Action::ALL {
            let row = action.properties();
            assert!(!row.is_final || (row.always_applies && !row.asks_user), "{action}");
            assert!(row.is_guard || !(row.is_final || row.asks_user), "{action}");
            assert!(!row.only_adds_context || !(row.is_guard || row.notifies_user), "{action}");
        }
    }

    #[test]
    fn degrading_comes_to_an_end() {
        for &action in Action::ALL {
            let mut steps =
                std::iter::successors(Some(action), |step| step.properties().degrades_to);
            assert_eq!(steps.nth(Action::ALL.len()), None, "{action}");
        }
    }
}
