//! What a rule does when it matches.
//!
//! A new action needs a word and a row of properties here. The compiler then asks for its arm in
//! each `match` on `Action`, since none has a default. Elsewhere, ask for a property and do not
//! compare actions.

use style_text::vocabulary;

use crate::Kind;

vocabulary! {
    pub enum Action {
        Inject = "inject",
        Warn = "warn",
        Block = "block",
        Interrupt = "interrupt",
        Ask = "ask",
        Allow = "allow",
        Rewrite = "rewrite",
        Redact = "redact",
        Run = "run",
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
    /// It approves or changes a call, and so is settled for all scopes at once, after the rest.
    pub amends: bool,
    /// It loosens or runs something, so the user is shown the rule and asked.
    pub needs_approval: bool,
    /// A commit cannot take it away without a sync.
    pub protects: bool,
    /// It does its work with no text.
    pub has_optional_text: bool,
    /// The side of a call that it has to take, if there is no choice.
    pub event: Option<Kind>,
    /// What it becomes on a harness that cannot carry it.
    pub degrades_to: Option<Action>,
}

const GUIDANCE: ActionProperties = ActionProperties {
    is_guard: false,
    is_final: false,
    always_applies: false,
    asks_user: false,
    notifies_user: false,
    only_adds_context: false,
    amends: false,
    needs_approval: false,
    protects: false,
    has_optional_text: false,
    event: None,
    degrades_to: None,
};
const GUARD: ActionProperties = ActionProperties {
    is_guard: true,
    protects: true,
    event: Some(Kind::ToolPre),
    degrades_to: Some(Action::Warn),
    ..GUIDANCE
};
const AMENDMENT: ActionProperties = ActionProperties {
    amends: true,
    always_applies: true,
    has_optional_text: true,
    event: Some(Kind::ToolPre),
    ..GUIDANCE
};

impl Action {
    pub const fn properties(self) -> ActionProperties {
        match self {
            Self::Inject => ActionProperties { only_adds_context: true, ..GUIDANCE },
            Self::Warn => ActionProperties { notifies_user: true, ..GUIDANCE },
            Self::Run => {
                ActionProperties { needs_approval: true, has_optional_text: true, ..GUIDANCE }
            }
            Self::Block => ActionProperties { is_final: true, always_applies: true, ..GUARD },
            Self::Interrupt => GUARD,
            Self::Ask => ActionProperties {
                always_applies: true,
                asks_user: true,
                degrades_to: Some(Self::Block),
                ..GUARD
            },
            Self::Allow | Self::Rewrite => ActionProperties { needs_approval: true, ..AMENDMENT },
            Self::Redact => {
                ActionProperties { protects: true, event: Some(Kind::ToolPost), ..AMENDMENT }
            }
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
