//! Reads the items of `when.conditions`.

use style_engine::harness::Catalog;
use style_engine::{
    AstContext, AstPattern, AstPatternError, Check, CommandTest, Condition, Field, PathSet,
    Pattern, Test,
};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, list, suggest, vocabulary};

use super::front_matter::MainFile;
use super::rule_context::RuleContext;
use super::{Context, header, plugins, settings, target};
use crate::keys::ConditionForm;
use crate::report::SCHEMA;
use crate::yaml::{Map, Node, Value};
use crate::{Files, Report, Settings};

pub(super) const WRONG_EVENT: Code = Code::ConditionFieldWrongEvent;

vocabulary! {
    /// The values of `op`.
    enum Operator {
        Equals = "equals",
        Contains = "contains",
        NotContains = "not_contains",
        StartsWith = "starts_with",
        EndsWith = "ends_with",
        Regex = "regex",
        SecretRegex = "secret_regex",
        ShellRegex = "shell_regex",
        Glob = "glob",
        Ast = "ast",
        Greater = "gt",
        Less = "lt",
    }
}

pub(super) fn read(
    list: &Node,
    rule: Option<RuleContext>,
    context: &Context,
    report: &mut Report,
) -> Vec<Condition> {
    ConditionReader { rule, context, report }.list(list)
}

/// A list outside any package, whose items are `command` conditions or just a command's words.
pub fn command_tests(list: &Node, catalog: &dyn Catalog, report: &mut Report) -> Vec<CommandTest> {
    let items = report.list(list);
    with_reader_outside_packages(list, catalog, report, |reader| {
        items.iter().filter_map(|item| reader.command_or_words(item)).collect()
    })
}

pub(super) fn with_reader_outside_packages<T>(
    owner: &Node,
    catalog: &dyn Catalog,
    report: &mut Report,
    read: impl FnOnce(&mut ConditionReader) -> T,
) -> T {
    let blank_header =
        header::read(Map::EMPTY, &owner.span, &Settings::new(), catalog, &mut Report::default());
    let context = Context { header: &blank_header, catalog, plugins: &[], is_approved: false };
    read(&mut ConditionReader { rule: None, context: &context, report })
}

pub(super) struct ConditionReader<'a> {
    /// Absent if there is no telling what the rule can see.
    pub rule: Option<RuleContext<'a>>,
    pub context: &'a Context<'a>,
    pub report: &'a mut Report,
}

impl ConditionReader<'_> {
    /// Cheapest first, so that a plugin or a check is often spared.
    fn list(&mut self, node: &Node) -> Vec<Condition> {
        let items = self.report.list(node);
        let mut conditions: Vec<_> = items.iter().filter_map(|item| self.condition(item)).collect();
        conditions.sort_by_key(Condition::cost);
        conditions
    }

    fn non_empty_list(&mut self, node: &Node) -> Option<Vec<Condition>> {
        if self.report.non_empty_items(node).is_empty() {
            return None;
        }
        Some(self.list(node))
    }

    fn condition(&mut self, node: &Node) -> Option<Condition> {
        let map = self.report.map(node)?;
        let Some(form) = ConditionForm::ALL.iter().find(|form| map.has(form.as_str())) else {
            let known: Vec<_> = ConditionForm::ALL.iter().flat_map(|form| form.keys()).collect();
            self.report.unknown_keys(SCHEMA, map, &known);
            let message = format!("a condition needs one of: {}", list(ConditionForm::ALL));
            self.report.error(SCHEMA, &node.span, message);
            return None;
        };
        self.report.unknown_keys(SCHEMA, map, &form.keys());
        let value = map.get(form.as_str())?;
        Some(match form {
            ConditionForm::Field => self.field(map, value, node)?,
            ConditionForm::Command => {
                Condition::Command(Box::new(self.command_of_call(map, value)))
            }
            ConditionForm::Earlier => Condition::Earlier(Box::new(self.earlier(value)?)),
            ConditionForm::Changed => Condition::Changed(self.changed(map, value)),
            ConditionForm::ReadOnly => self.read_only(value)?,
            ConditionForm::Predicate => {
                let with = map.get("with");
                Condition::Predicate(plugins::predicate(value, with, self.context, self.report))
            }
            ConditionForm::Fails => Condition::Check(self.check(map, value, false)?),
            ConditionForm::Succeeds => Condition::Check(self.check(map, value, true)?),
            ConditionForm::Any => Condition::Any(self.non_empty_list(value)?),
            ConditionForm::All => Condition::All(self.non_empty_list(value)?),
            ConditionForm::Not => Condition::Not(Box::new(self.condition(value)?)),
        })
    }

    fn read_only(&mut self, value: &Node) -> Option<Condition> {
        if self.rule.is_some_and(|rule| !rule.ever_sees(&Field::ToolInput)) {
            self.report.error(
                WRONG_EVENT,
                &value.span,
                "`read_only` needs a tool call, and this rule sits on none",
            );
        }
        let wanted = self.report.boolean(value)?;
        let condition = Condition::ReadOnly(self.secret_files()?);
        Some(if wanted { condition } else { Condition::Not(Box::new(condition)) })
    }

    /// Those whose reading `builtin:secrets` refuses, and those that only often hold a secret.
    fn secret_files(&mut self) -> Option<Vec<PathSet>> {
        // A refusal of these would often be needless, but a prompt costs little.
        const DOUBTFUL: [&str; 5] = [
            "//**/.git/{config,config.worktree}",
            "//**/.git/modules/**/config",
            "//**/{.npmrc,.yarnrc.yml,.netrc,.pypirc,.git-credentials,.pgpass,.my.cnf,.vault-token,.htpasswd}",
            "//**/{.envrc,.env~,.env[-_]*,*.env,*.tfstate,*.tfstate.backup,*.tfvars,kubeconfig,*.kubeconfig}",
            "//**/{auth.json,{secret,secrets,credentials}.{json,yaml,yml,toml,ini}}",
        ];
        let pack = self
            .report
            .ok(Files::builtin("secrets").and_then(|mut files| MainFile::read(&mut files)))?;
        let mut sets = Vec::new();
        for rule in pack.keys.items("rules") {
            let keys = self.report.map(rule)?;
            if keys.get("id")?.as_text()?.starts_with("read-") {
                sets.push(target::paths(keys.get("paths")?, self.context, self.report));
            }
        }
        let mut doubtful = PathSet::default();
        DOUBTFUL.iter().try_for_each(|pattern| doubtful.push(pattern)).ok()?;
        sets.push(doubtful);
        Some(sets)
    }

    fn field(&mut self, map: &Map, name: &Node, owner: &Node) -> Option<Condition> {
        let field = self.field_name(name);
        let operator = self.report.required(SCHEMA, map, "op", &owner.span);
        let pattern = self.report.required(SCHEMA, map, "pattern", &owner.span);
        let operator = self.report.word(operator?)?;
        let test = match (&field, operator, &pattern?.value) {
            (Some(field), Operator::Equals, Value::Bool(value)) if field.is_boolean() => {
                Test::Equals(value.to_string())
            }
            _ => self.test(operator, pattern?, map)?,
        };
        let field = field?;
        if operator != Operator::Ast {
            self.report.forbid(SCHEMA, map, &["inside", "not_inside"], "is for `op: ast`");
        } else if !matches!(field, Field::FileAdded | Field::FileContent) {
            self.report.error(
                SCHEMA,
                &name.span,
                "`ast` works on `file.added` and `file.content` only",
            );
        }
        if matches!(operator, Operator::Greater | Operator::Less)
            && !matches!(field, Field::FileSize | Field::ToolInputAt(_))
        {
            let message = format!("`{operator}` works on `file.size` and `tool.input.PATH` only");
            self.report.error(SCHEMA, &name.span, message);
        }
        let may_be_absent = matches!(field, Field::ToolAdded | Field::ToolInputAt(_));
        if operator == Operator::NotContains && may_be_absent {
            let message =
                format!("a call without `{field}` does not match, even under `not_contains`");
            self.report.warning(Code::NegatedOptionalField, &name.span, message);
        }
        Some(Condition::Field(field, test))
    }

    fn field_name(&mut self, node: &Node) -> Option<Field> {
        let name = self.report.text(node)?;
        let Some(field) = Field::parse(name) else {
            let help = suggest(name, &Field::names());
            self.report.error_with_help(
                SCHEMA,
                &node.span,
                format!("unknown field `{name}`"),
                help,
            );
            return None;
        };
        if let Some(rule) = self.rule
            && !rule.ever_sees(&field)
        {
            self.report.error(WRONG_EVENT, &node.span, rule.why_unseen(&field));
        }
        Some(field)
    }

    fn test(&mut self, operator: Operator, pattern: &Node, map: &Map) -> Option<Test> {
        Some(match operator {
            Operator::Equals => Test::Equals(self.text(pattern)?),
            Operator::Contains => Test::Contains(self.substring(operator, pattern)?),
            Operator::NotContains => Test::NotContains(self.substring(operator, pattern)?),
            Operator::StartsWith => Test::StartsWith(self.substring(operator, pattern)?),
            Operator::EndsWith => Test::EndsWith(self.substring(operator, pattern)?),
            Operator::Regex => Test::Regex(self.regex(pattern)?),
            Operator::SecretRegex => Test::SecretRegex(self.regex(pattern)?),
            Operator::ShellRegex => Test::ShellRegex(self.regex(pattern)?),
            Operator::Glob => Test::Glob(target::paths(pattern, self.context, self.report)),
            Operator::Ast => Test::Ast(self.ast(pattern, map)?),
            Operator::Greater => Test::Greater(self.number(pattern)?),
            Operator::Less => Test::Less(self.number(pattern)?),
        })
    }

    fn text(&mut self, node: &Node) -> Option<String> {
        let mut text = settings::expand(node, self.context.header, self.report)?;
        if node.is_block() {
            text.truncate(text.trim_end_matches('\n').len());
        }
        Some(text)
    }

    /// An empty one would be found in every text.
    fn substring(&mut self, operator: Operator, node: &Node) -> Option<String> {
        let text = self.text(node)?;
        if text.is_empty() {
            let message = format!("`{operator}` needs a pattern that is not empty");
            self.report.error(Code::EmptyPattern, &node.span, message);
        }
        Some(text)
    }

    fn number(&mut self, node: &Node) -> Option<f64> {
        let text = match node.as_text() {
            Some(_) => self.text(node)?,
            None => node.to_json().to_string(),
        };
        let number = with_unit(&text);
        if number.is_none() {
            let message = format!("expected a number, or a size such as `100 KB`, found `{text}`");
            self.report.error(SCHEMA, &node.span, message);
        }
        number
    }

    fn ast(&mut self, node: &Node, map: &Map) -> Option<AstPattern> {
        let [inside, not_inside] = ["inside", "not_inside"].map(|key| {
            let items = map.get(key).map(|node| self.report.non_empty_items(node));
            items
                .into_iter()
                .flatten()
                .filter_map(|item| self.code(item, AstContext::new))
                .collect()
        });
        let mut pattern = self.code(node, AstPattern::new)?;
        (pattern.inside, pattern.not_inside) = (inside, not_inside);
        Some(pattern)
    }

    fn code<T>(&mut self, node: &Node, parse: fn(&str) -> Result<T, AstPatternError>) -> Option<T> {
        let parsed = parse(&self.text(node)?)
            .map_err(|why| Diagnostic::error(Code::BadAst, why.to_string()).at(&node.span));
        self.report.ok(parsed)
    }

    pub(super) fn regex(&mut self, node: &Node) -> Option<Pattern> {
        let source = self.text(node)?;
        let pattern = match Pattern::regex(&source) {
            Ok(pattern) => pattern,
            Err(why) => {
                let message = format!("`{source}` is not a valid regex: {why}");
                self.report.error(Code::BadRegex, &node.span, message);
                return None;
            }
        };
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

    pub(super) fn check(
        &mut self,
        map: &Map,
        command: &Node,
        holds_on_success: bool,
    ) -> Option<Check> {
        let timeout_seconds =
            self.report.integer_at(SCHEMA, map, "timeout", 1..=1800).unwrap_or(60);
        self.report.name(command)?;
        Some(Check {
            command: settings::expand(command, self.context.header, self.report)?,
            holds_on_success,
            timeout_seconds,
        })
    }
}

fn with_unit(text: &str) -> Option<f64> {
    let text = text.replace([' ', '_'], "").to_lowercase();
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor: u32 = match unit.trim_end_matches('b') {
        "" => 1,
        "k" => 1_000,
        "m" => 1_000_000,
        "g" => 1_000_000_000,
        "ki" => 1 << 10,
        "mi" => 1 << 20,
        "gi" => 1 << 30,
        _ => return None,
    };
    Some(digits.parse::<f64>().ok()? * f64::from(factor))
}
