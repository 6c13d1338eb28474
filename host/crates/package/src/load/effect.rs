//! Reads the keys that go with `allow`, `rewrite`, `redact` and `run`.

use style_engine::{Action, Effect, Redaction, Rewrite};
use style_shell::literal_words;
use style_text::diagnostic::Code;

use super::conditions::ConditionReader;
use super::draft::Draft;
use super::{settings, target};
use crate::report::SCHEMA;
use crate::yaml::{Node, Value};

/// Each key, and the one action that takes it.
pub(super) const KEYS: [(&str, Action); 5] = [
    ("escalate", Action::Allow),
    ("rewrite", Action::Rewrite),
    ("redact", Action::Redact),
    ("run", Action::Run),
    ("timeout", Action::Run),
];
/// Output has many marks and spaces, and so fewer than prose.
const CHARS_PER_TOKEN: usize = 3;

impl ConditionReader<'_> {
    pub(super) fn effect(
        &mut self,
        action: Action,
        draft: &Draft,
        max_tokens: u32,
    ) -> Option<Effect> {
        let keys = &draft.keys;
        for (key, owner) in KEYS.into_iter().filter(|(_, owner)| *owner != action) {
            self.report.forbid(SCHEMA, keys, &[key], &format!("is for `action: {owner}`"));
        }
        Some(match action {
            Action::Allow => Effect::Allow {
                escalates: self.report.boolean_at(keys, "escalate").unwrap_or(false),
            },
            Action::Rewrite => {
                let node = self.report.required(SCHEMA, keys, "rewrite", &draft.span)?;
                Effect::Rewrite(self.rewrite(node)?)
            }
            Action::Redact => {
                let node = self.report.required(SCHEMA, keys, "redact", &draft.span)?;
                let items = self.report.non_empty_items(node);
                Effect::Redact(items.iter().filter_map(|item| self.redaction(item)).collect())
            }
            Action::Run => {
                let node = self.report.required(SCHEMA, keys, "run", &draft.span)?;
                Effect::Run {
                    command: self.check(keys, node, false)?,
                    output_chars: max_tokens as usize * CHARS_PER_TOKEN,
                }
            }
            Action::Inject | Action::Warn | Action::Block | Action::Interrupt | Action::Ask => {
                Effect::None
            }
        })
    }

    fn rewrite(&mut self, node: &Node) -> Option<Rewrite> {
        let keys = self.report.record(node, &["command", "prefix", "add_flags", "drop_flags"])?;
        if keys.0.is_empty() {
            self.report.error(
                SCHEMA,
                &node.span,
                "`rewrite` needs `command`, `prefix`, `add_flags` or `drop_flags`",
            );
        }
        let [command, prefix] = ["command", "prefix"]
            .map(|key| keys.get(key).and_then(|node| self.command_line(node)).unwrap_or_default());
        let added = keys.get("add_flags").map(|node| self.report.non_empty_items(node));
        let add_flags =
            added.into_iter().flatten().filter_map(|item| self.added_flag(item)).collect();
        Some(Rewrite { command, prefix, add_flags, drop_flags: self.flags(keys, "drop_flags") })
    }

    fn plain_words(&mut self, node: &Node) -> Option<Vec<String>> {
        let text = settings::expand(node, self.context.header, self.report)?;
        let words = literal_words(text.trim()).filter(|words| !words.is_empty());
        if words.is_none() {
            let message = format!(
                "expected plain words, with no variable, pattern or operator, found `{text}`"
            );
            self.report.error(SCHEMA, &node.span, message);
        }
        words
    }

    fn command_line(&mut self, node: &Node) -> Option<Vec<String>> {
        let words = self.plain_words(node)?;
        if words[0].contains('=') {
            let help = format!("write `env {}`", words.join(" "));
            self.report.error_with_help(SCHEMA, &node.span, "it must start with a program", help);
        }
        Some(words)
    }

    fn added_flag(&mut self, node: &Node) -> Option<Vec<String>> {
        let words = self.plain_words(node)?;
        if !words[0].starts_with('-') || words[0] == "--" {
            let help = "give an option and its value in one item, as in `-j 4`";
            self.report.error_with_help(
                SCHEMA,
                &node.span,
                format!("`{}` is no option", words[0]),
                help,
            );
        }
        Some(words)
    }

    fn redaction(&mut self, item: &Node) -> Option<Redaction> {
        if !matches!(item.value, Value::Map(_)) {
            let pattern = self.regex(item)?;
            if pattern.source().is_empty() {
                self.report.error(
                    Code::EmptyPattern,
                    &item.span,
                    "`redact` needs a pattern that is not empty",
                );
            }
            return Some(Redaction::Regex(pattern));
        }
        let keys = self.report.record(item, &["secret_regex", "values_in"])?;
        match (keys.get("secret_regex"), keys.get("values_in")) {
            (Some(pattern), None) => self.regex(pattern).map(Redaction::SecretRegex),
            (None, Some(paths)) => {
                Some(Redaction::ValuesIn(target::paths(paths, self.context, self.report)))
            }
            _ => {
                self.report.error(
                    SCHEMA,
                    &item.span,
                    "it needs either `secret_regex` or `values_in`",
                );
                None
            }
        }
    }
}
