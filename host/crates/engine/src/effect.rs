//! The keys that go with `rewrite`, `redact` and `run`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Check, PathSet, Pattern};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    #[default]
    None,
    /// With `escalates`, it may also use an approval that overrides the harness's own limits.
    Allow {
        escalates: bool,
    },
    Rewrite(Rewrite),
    Redact(Vec<Redaction>),
    /// The model gets up to `output_chars` of what it prints.
    Run {
        command: Check,
        output_chars: usize,
    },
}

/// See [`style_shell::Rewrite`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    pub command: Vec<String>,
    pub prefix: Vec<String>,
    pub add_flags: Vec<Vec<String>>,
    pub drop_flags: Vec<String>,
}

impl Effect {
    pub fn as_rewrite(&self) -> Option<&Rewrite> {
        if let Self::Rewrite(rewrite) = self { Some(rewrite) } else { None }
    }
}

impl Rewrite {
    pub(crate) fn for_shell<'a>(&'a self, value_flags: &'a [String]) -> style_shell::Rewrite<'a> {
        let Self { command, prefix, add_flags, drop_flags } = self;
        style_shell::Rewrite { command, prefix, add_flags, drop_flags, value_flags }
    }
}

/// As an instruction, for where the change cannot be made.
impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = [
            ("Use", &self.command),
            ("Run it through", &self.prefix),
            ("Add", &self.add_flags.concat()),
            ("Leave out", &self.drop_flags),
        ];
        let given = steps.iter().filter(|(_, words)| !words.is_empty());
        f.write_str(
            &Vec::from_iter(given.map(|(verb, words)| format!("{verb} `{}`.", words.join(" "))))
                .join(" "),
        )
    }
}

/// Something to hide.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Redaction {
    Regex(Pattern),
    /// Only the matches that look generated.
    SecretRegex(Pattern),
    /// The secret values that these env files of the project hold.
    ValuesIn(PathSet),
}
