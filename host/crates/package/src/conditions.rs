//! The items of `when.conditions`.

use style_engine::harness::Catalog;
use style_engine::{AstPattern, Check, CommandTest, Condition, Field, Pattern, Test};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use super::report::{Report, SCHEMA};
use super::target::RuleContext;
use super::yaml::{Map, Node, Value};
use super::{Context, header, plugins, target, template};

const WRONG_EVENT: Code = Code::ConditionFieldWrongEvent;

const OPERATORS: &[&str] = &[
    "equals",
    "contains",
    "not_contains",
    "starts_with",
    "ends_with",
    "regex",
    "shell_regex",
    "glob",
    "ast",
];

/// The keys of each form of condition; the first one identifies it.
pub(crate) const FORMS: [&[&str]; 8] = [
    &["field", "op", "pattern"],
    &[
        "command",
        "flags",
        "unless_flags",
        "operand",
        "except_operands",
        "values",
        "env",
        "value_flags",
    ],
    &["predicate", "with"],
    &["fails", "timeout"],
    &["succeeds", "timeout"],
    &["any"],
    &["all"],
    &["not"],
];

pub(crate) fn read(
    node: &Node,
    seat: Option<&RuleContext>,
    context: &Context,
    report: &mut Report,
) -> Vec<Condition> {
    ConditionReader { seat, context, report }.list(node)
}

/// A list outside any package, whose items are `command` conditions or just a command's words.
pub fn command_tests(list: &Node, catalog: &dyn Catalog, report: &mut Report) -> Vec<CommandTest> {
    let no_keys = Map::default();
    let header =
        header::read(&no_keys, &list.span, &Default::default(), catalog, &mut Report::default());
    let context = Context { header: &header, catalog, plugins: &[], is_approved: false };
    let mut reader = ConditionReader { seat: None, context: &context, report };
    let tests = reader.report.list(list).iter().filter_map(|item| match &item.value {
        Value::Map(keys) => {
            reader.report.unknown_keys(SCHEMA, keys, FORMS[1]);
            let words = reader.report.required(SCHEMA, keys, "command", &item.span)?;
            Some(reader.command(keys, words))
        }
        _ => Some(reader.command(&no_keys, item)),
    });
    tests.collect()
}

struct ConditionReader<'a> {
    seat: Option<&'a RuleContext<'a>>,
    context: &'a Context<'a>,
    report: &'a mut Report,
}

impl ConditionReader<'_> {
    /// Cheapest first, so that a plugin or a check is often spared.
    fn list(&mut self, node: &Node) -> Vec<Condition> {
        let items = self.report.list(node);
        let mut conditions: Vec<_> = items.iter().filter_map(|item| self.condition(item)).collect();
        conditions.sort_by_key(Condition::cost);
        conditions
    }

    fn condition(&mut self, node: &Node) -> Option<Condition> {
        let map = self.report.map(node)?;
        let Some((keys, value)) = FORMS.iter().find_map(|keys| Some((keys, map.get(keys[0])?)))
        else {
            self.report.unknown_keys(SCHEMA, map, &FORMS.concat());
            let forms = style_text::list(FORMS.map(|keys| keys[0]));
            self.report.error(SCHEMA, &node.span, format!("a condition needs one of: {forms}"));
            return None;
        };
        self.report.unknown_keys(SCHEMA, map, keys);
        match keys[0] {
            "field" => self.field(map, value, node),
            "command" => Some(Condition::Command(Box::new(self.command(map, value)))),
            "predicate" => {
                let asked = plugins::predicate(value, map.get("with"), self.context, self.report);
                Some(Condition::Predicate(asked))
            }
            "not" => Some(Condition::Not(Box::new(self.condition(value)?))),
            "any" | "all" if value.items().is_empty() => {
                self.report.error(SCHEMA, &value.span, "the list is empty");
                None
            }
            "any" => Some(Condition::Any(self.list(value))),
            "all" => Some(Condition::All(self.list(value))),
            key => self.check(map, value, key == "succeeds"),
        }
    }

    fn field(&mut self, map: &Map, name: &Node, owner: &Node) -> Option<Condition> {
        let field = self.field_name(name);
        let operator = self.report.required(SCHEMA, map, "op", &owner.span);
        let pattern = self.report.required(SCHEMA, map, "pattern", &owner.span);
        let operator = self.report.choice(operator?, OPERATORS)?;
        let test = match (&field, &pattern?.value) {
            (Some(Field::FileInProject), Value::Bool(value)) if operator == "equals" => {
                Test::Equals(value.to_string())
            }
            _ => self.test(operator, pattern?)?,
        };
        let field = field?;
        if matches!(test, Test::Ast(_)) && field != Field::FileAdded {
            self.report.error(SCHEMA, &name.span, "`ast` works on `file.added` only");
        }
        if matches!(
            (&test, &field),
            (Test::NotContains(_), Field::ToolAdded | Field::ToolInputAt(_))
        ) {
            let message =
                format!("a call without `{field}` does not match, even under `not_contains`");
            self.report.warning(Code::NegatedOptionalField, &name.span, message);
        }
        Some(Condition::Field(field, test))
    }

    fn field_name(&mut self, node: &Node) -> Option<Field> {
        let name = self.report.text(node)?;
        let Some(field) = Field::parse(name) else {
            self.report.error_with_help(
                SCHEMA,
                &node.span,
                format!("unknown field `{name}`"),
                suggest(name, &Field::names()),
            );
            return None;
        };
        if let Some(seat) = self.seat.filter(|seat| !seat.ever_sees(&field)) {
            self.report.error(WRONG_EVENT, &node.span, seat.lack_of(&field));
        }
        Some(field)
    }

    fn test(&mut self, operator: &str, pattern: &Node) -> Option<Test> {
        let literal: fn(String) -> Test = match operator {
            "regex" => return self.regex(pattern).map(Test::Regex),
            "shell_regex" => return self.regex(pattern).map(Test::ShellRegex),
            "glob" => {
                return Some(Test::Glob(target::paths(pattern, self.context, self.report)));
            }
            "ast" => {
                let source = template::expand_settings(pattern, self.context, self.report)?;
                let invalid =
                    |why| Diagnostic::error(Code::BadAst, format!("{why}")).at(&pattern.span);
                return self.report.ok(AstPattern::new(&source).map(Test::Ast).map_err(invalid));
            }
            "equals" => Test::Equals,
            "contains" => Test::Contains,
            "not_contains" => Test::NotContains,
            "starts_with" => Test::StartsWith,
            _ => Test::EndsWith,
        };
        let text = template::expand_settings(pattern, self.context, self.report)?;
        if text.is_empty() && operator != "equals" {
            self.report.error(
                Code::EmptyPattern,
                &pattern.span,
                format!("`{operator}` needs a pattern that is not empty"),
            );
        }
        Some(literal(text))
    }

    fn regex(&mut self, node: &Node) -> Option<Pattern> {
        let source = template::expand_settings(node, self.context, self.report)?;
        let pattern = Pattern::regex(&source)
            .map_err(|why| {
                self.report.error(
                    Code::BadRegex,
                    &node.span,
                    format!("`{source}` is not a valid regex: {why}"),
                )
            })
            .ok()?;
        if source.contains('\u{8}') {
            let message =
                r"between double quotes, YAML makes a backspace of `\b`; use single quotes";
            self.report.warning(Code::RegexBackspace, &node.span, message);
        }
        if pattern.backtracks() {
            let message = "look-around and back-references are slower, and fail at a step limit";
            self.report.warning(Code::SlowRegex, &node.span, message);
        }
        Some(pattern)
    }

    fn command(&mut self, map: &Map, commands: &Node) -> CommandTest {
        if self.seat.is_some_and(|seat| !seat.ever_sees(&Field::ToolInput)) {
            self.report.error(
                WRONG_EVENT,
                &commands.span,
                "`command` needs a tool call, and this rule sits on none",
            );
        }
        let commands = self.report.one_or_more(commands, |report, item| {
            let is_plain = |text: &str| !text.trim().is_empty() && !text.split_whitespace().any(|word| word.starts_with('-') || word.contains(['/', '|']));
            let expected = "a program's base name and its subcommand words (options go in `flags`, alternatives in a list)";
            let text = report.shaped(SCHEMA, item, expected, is_plain)?;
            Some(text.split_whitespace().map(String::from).collect())
        });
        CommandTest {
            commands,
            flags: self.flags(map.get("flags")),
            unless_flags: self.flags(map.get("unless_flags")),
            operand: map.get("operand").and_then(|node| self.regex(node)),
            except_operands: map.get("except_operands").and_then(|node| self.regex(node)),
            values: self.regex_map(map.get("values"), true),
            env: self.regex_map(map.get("env"), false),
            value_flags: self
                .flags(map.get("value_flags"))
                .iter()
                .flat_map(|flag| flag.split('|'))
                .map(String::from)
                .collect(),
        }
    }

    fn flags(&mut self, node: Option<&Node>) -> Vec<String> {
        let flag = |report: &mut Report, item: &Node| {
            report.shaped(SCHEMA, item, FLAG, is_flag).map(String::from)
        };
        node.map_or(Vec::new(), |node| self.report.one_or_more(node, flag))
    }

    fn regex_map(&mut self, node: Option<&Node>, keys_are_flags: bool) -> Vec<(String, Pattern)> {
        let members = node.and_then(|node| self.report.map(node)).map_or(&[][..], |map| &map.0);
        let pairs = members.iter().filter_map(|member| {
            if keys_are_flags && !is_flag(&member.key) {
                self.report.error(
                    SCHEMA,
                    &member.key_span,
                    format!("expected {FLAG}, found `{}`", member.key),
                );
            }
            Some((member.key.clone(), self.regex(&member.node)?))
        });
        pairs.collect()
    }

    fn check(&mut self, map: &Map, command: &Node, holds_on_success: bool) -> Option<Condition> {
        let timeout =
            map.get("timeout").and_then(|node| self.report.integer(SCHEMA, node, 1..=1800));
        self.report.name(command)?;
        Some(Condition::Check(Check {
            command: template::expand_settings(command, self.context, self.report)?,
            holds_on_success,
            timeout_seconds: timeout.unwrap_or(60),
        }))
    }
}

const FLAG: &str = "an option with its dashes, or several joined by `|`";

fn is_flag(text: &str) -> bool {
    let is_spelling =
        |one: &str| one.starts_with('-') && one.len() > 1 && !one.contains([' ', '=']);
    text.split('|').all(is_spelling)
}
