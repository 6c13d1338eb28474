//! Reads the keys of a `command` condition.

use style_engine::{CommandTest, Field, Pattern};

use super::conditions::{ConditionReader, WRONG_EVENT};
use super::{settings, target};
use crate::Report;
use crate::keys::ConditionForm;
use crate::report::SCHEMA;
use crate::yaml::{Map, Node, Value};

const EXPECTED_FLAG: &str = "an option with its dashes, or several joined by `|`";

impl ConditionReader<'_> {
    pub(super) fn command_or_words(&mut self, item: &Node) -> Option<CommandTest> {
        let Value::Map(keys) = &item.value else {
            let commands = self.report.one_or_more(item, command_words);
            return Some(CommandTest { commands, takes_previews: true, ..CommandTest::default() });
        };
        self.report.unknown_keys(SCHEMA, keys, &ConditionForm::Command.keys());
        self.report.required(SCHEMA, keys, "command", &item.span)?;
        Some(CommandTest { takes_previews: true, ..self.command(keys) })
    }

    /// About the event's own call.
    pub(super) fn command_of_call(&mut self, map: &Map, commands: &Node) -> CommandTest {
        if self.rule.is_some_and(|rule| !rule.ever_sees(&Field::ToolInput)) {
            let message = "`command` needs a tool call, and this rule sits on none";
            let help = "for a command that ran before, write `earlier: {command: …}`";
            self.report.error_with_help(WRONG_EVENT, &commands.span, message, help);
        }
        self.command(map)
    }

    pub(super) fn command(&mut self, map: &Map) -> CommandTest {
        let variables = self.report.map_at(map, "env");
        let value_flags = self.flags(map, "value_flags");
        CommandTest {
            commands: self.words(map, "command"),
            flags: self.flags(map, "flags"),
            unless_flags: self.flags(map, "unless_flags"),
            operand: map.get("operand").and_then(|node| self.regex(node)),
            except_operands: map.get("except_operands").and_then(|node| self.regex(node)),
            operand_in: map
                .get("operand_in")
                .map(|node| target::paths(node, self.context, self.report)),
            values: self.flag_values(map),
            env: self.regex_by_key(variables),
            value_flags: value_flags
                .iter()
                .flat_map(|flag| flag.split('|'))
                .map(String::from)
                .collect(),
            via: self.words(map, "via"),
            piped_to: self.words(map, "piped_to"),
            path: map.get("path").and_then(|node| self.regex(node)),
            message: map.get("message").and_then(|node| self.regex(node)),
            branch: map.get("branch").and_then(|node| self.regex(node)),
            remote: map.get("remote").and_then(|node| self.regex(node)),
            directory: map.get("directory").and_then(|node| self.regex(node)),
            switches: self.report.boolean_at(map, "switches"),
            takes_previews: false,
            is_exception: false,
            folder: self.report.boolean_at(map, "folder"),
            scratch: self.report.boolean_at(map, "scratch"),
            unless: map.get("unless").map(|node| self.exceptions(node)).unwrap_or_default(),
        }
    }

    fn exceptions(&mut self, node: &Node) -> Vec<CommandTest> {
        let mut exceptions = Vec::new();
        for item in self.report.non_empty_items(node) {
            let Some(keys) = self.report.record(item, &ConditionForm::Command.keys()) else {
                continue;
            };
            if keys.0.is_empty() {
                self.report.error(
                    SCHEMA,
                    &item.span,
                    "an empty `unless` would let every command off",
                );
            }
            exceptions.push(CommandTest { is_exception: true, ..self.command(keys) });
        }
        exceptions
    }

    /// As [`words_at`], with the settings filled in.
    fn words(&mut self, map: &Map, key: &str) -> Vec<Vec<String>> {
        let items = map.get(key).map(|node| self.report.non_empty_items(node));
        let each = items.into_iter().flatten().filter_map(|item| {
            let text = settings::expand(item, self.context.header, self.report)?;
            // A setting that has no value yet is reported by itself.
            if text.is_empty() && item.as_text() != Some("") {
                return None;
            }
            command_words(self.report, &Node { value: Value::Text(text), span: item.span.clone() })
        });
        each.collect()
    }

    pub(super) fn flags(&mut self, map: &Map, key: &str) -> Vec<String> {
        map.get(key).map(|node| self.report.one_or_more(node, flag)).unwrap_or_default()
    }

    fn flag_values(&mut self, map: &Map) -> Vec<(String, Pattern)> {
        let values = self.report.map_at(map, "values");
        let mut tests = Vec::new();
        for member in &values.0 {
            let flag = spellings(&member.key);
            if flag.is_none() {
                let message = format!("expected {EXPECTED_FLAG}, found `{}`", member.key);
                self.report.error(SCHEMA, &member.key_span, message);
            }
            tests.extend(flag.zip(self.regex(&member.node)));
        }
        tests
    }

    fn regex_by_key(&mut self, map: &Map) -> Vec<(String, Pattern)> {
        let members = map.0.iter();
        members.filter_map(|member| Some((member.key.clone(), self.regex(&member.node)?))).collect()
    }
}

/// One command or a list of them, each as its words. Empty if the key is absent.
pub(super) fn words_at(map: &Map, key: &str, report: &mut Report) -> Vec<Vec<String>> {
    map.get(key).map(|node| report.one_or_more(node, command_words)).unwrap_or_default()
}

fn command_words(report: &mut Report, node: &Node) -> Option<Vec<String>> {
    let expected = "a program's base name and its subcommand words (options go in `flags`, alternatives in a list)";
    report.parsed(SCHEMA, node, expected, |text| {
        // A harness's permission rules end so, to allow any arguments. Here that goes without saying.
        let ending =
            [" *", ":*", " ..."].iter().find_map(|ending| text.trim_end().strip_suffix(ending));
        let words: Vec<String> =
            ending.unwrap_or(text).split_whitespace().map(String::from).collect();
        let has_syntax =
            words.iter().any(|word| word.starts_with('-') || word.contains(['/', '|']));
        if words.is_empty() || has_syntax { None } else { Some(words) }
    })
}

fn flag(report: &mut Report, node: &Node) -> Option<String> {
    report.parsed(SCHEMA, node, EXPECTED_FLAG, spellings)
}

/// Joined by `|`. A manual joins them by a comma or a slash, and so may an author.
fn spellings(text: &str) -> Option<String> {
    let text = text.replace("/-", "|-");
    let spellings = Vec::from_iter(text.split(['|', ',']).map(str::trim));
    let are_options = spellings
        .iter()
        .all(|flag| flag.starts_with('-') && flag.len() > 1 && !flag.contains([' ', '=']));
    are_options.then(|| spellings.join("|"))
}
