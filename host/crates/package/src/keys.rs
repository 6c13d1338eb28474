//! The keys of `when` and of its conditions, which authors often put a level too high.

use style_text::{Vocabulary, vocabulary};

pub(crate) const WHEN: &[&str] = &[
    "model",
    "provider",
    "thinking_effort",
    "thinking_effort_approx",
    "harness",
    "agent",
    "conditions",
];

vocabulary! {
    /// The key that says what kind of condition a mapping is.
    pub(crate) enum ConditionForm {
        Field = "field",
        Command = "command",
        Earlier = "earlier",
        Changed = "changed",
        ReadOnly = "read_only",
        Predicate = "predicate",
        Fails = "fails",
        Succeeds = "succeeds",
        Any = "any",
        All = "all",
        Not = "not",
    }
}

impl ConditionForm {
    /// Every key that this form takes.
    pub(crate) fn keys(self) -> Vec<&'static str> {
        let further: &[&str] = match self {
            Self::Field => &["op", "pattern", "inside", "not_inside"],
            Self::Command => &[
                "flags",
                "unless_flags",
                "operand",
                "except_operands",
                "operand_in",
                "values",
                "env",
                "value_flags",
                "via",
                "piped_to",
                "path",
                "message",
                "branch",
                "remote",
                "directory",
                "switches",
                "folder",
                "scratch",
                "unless",
            ],
            Self::Predicate => &["with"],
            Self::Fails | Self::Succeeds => &["timeout"],
            Self::Changed => &["in"],
            Self::Earlier | Self::ReadOnly | Self::Any | Self::All | Self::Not => &[],
        };
        [&[self.as_str()], further].concat()
    }
}

/// Where `key` belongs, if that is below the mapping that takes the `known` keys.
pub(crate) fn proper_place(key: &str, known: &[&str]) -> Option<&'static str> {
    let is_above_when = known.contains(&"when");
    if is_above_when && WHEN.contains(&key) {
        return Some("it belongs under `when`");
    }
    let is_above_conditions = is_above_when || known.contains(&"conditions");
    if is_above_conditions && ConditionForm::from_word(key).is_some() {
        return Some("it belongs in an item of `when.conditions`");
    }
    None
}
