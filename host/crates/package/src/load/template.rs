//! Reads a rule's text, and checks that the rule can have the variables in it.

use style_engine::{Action, Condition, Fact, Field, Part, Target, Template, Variable, When};
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{Vocabulary, suggest};

use super::placeholder::Placeholder;
use super::rule_context::RuleContext;
use super::{Context, settings};
use crate::Report;
use crate::yaml::Node;

const MARKER: &str = "<!-- style:";
const OPENING: &str = "{{";

/// What a template may refer to.
pub(super) struct Scope<'a> {
    pub context: &'a Context<'a>,
    /// Absent if there is no telling what the rule can see.
    pub rule: Option<RuleContext<'a>>,
    pub when: &'a When,
    pub action: Action,
}

pub(super) fn read_body(node: &Node, scope: &Scope, report: &mut Report) -> Template {
    if node.as_text().is_some_and(|text| text.trim().is_empty()) {
        report.error(Code::EmptyBody, &node.span, "the rule has no text");
    }
    let template = read(node, scope, report);
    if template.0.iter().any(|part| matches!(part, Part::Text(text) if text.contains(MARKER))) {
        let message = format!("`{MARKER}` is reserved for the files that style writes");
        report.error(Code::MarkerInBody, &span_within(node, MARKER), message);
    }
    template
}

pub(super) fn read(node: &Node, scope: &Scope, report: &mut Report) -> Template {
    let mut parts = Vec::new();
    let mut literal = String::new();
    let mut rest = report.text(node).unwrap_or_default();
    while let Some((before, after)) = rest.split_once(OPENING) {
        let from_opening = &rest[before.len()..];
        rest = after;
        if let Some(before) = before.strip_suffix('\\') {
            literal.extend([before, OPENING]);
            continue;
        }
        literal.push_str(before);
        let Some((placeholder, remainder)) = Placeholder::parse(after) else {
            let line = from_opening.lines().next().unwrap_or_default();
            report.add(not_a_placeholder().at(&span_within(node, line)));
            continue;
        };
        rest = remainder;
        let span = span_within(node, &from_opening[..from_opening.len() - remainder.len()]);
        if let Some(name) = placeholder.setting() {
            let value = report.ok(settings::value(name, scope.context.header, &span));
            literal.push_str(value.unwrap_or_default());
        } else if let Some(part) = scope.variable_part(&placeholder, &span, report) {
            parts.push(Part::Text(std::mem::take(&mut literal)));
            parts.push(part);
        }
    }
    parts.push(Part::Text(literal + rest));
    Template(parts)
}

impl Scope<'_> {
    fn variable_part(
        &self,
        &Placeholder { name, default }: &Placeholder,
        span: &Span,
        report: &mut Report,
    ) -> Option<Part> {
        let variable = report.ok(self.variable(name).map_err(|problem| problem.at(span)))?;
        if let Variable::Fact(fact) = variable
            && default.is_none()
            && !self.always_knows(fact)
        {
            let message = format!("`{name}` is not always known, and then renders as nothing");
            let help = format!(r#"write `{{{{{name} | default: "…"}}}}`"#);
            report.add(Diagnostic::warning(Code::VarNoDefault, message).help(help).at(span));
        }
        Some(Part::Variable { variable, default: default.map(String::from) })
    }

    fn variable(&self, name: &str) -> Result<Variable, Diagnostic> {
        if let Some(fact) = Fact::from_word(name) {
            return Ok(Variable::Fact(fact));
        }
        match name {
            "check.output" if self.when.has_check() => Ok(Variable::CheckOutput),
            "check.output" => {
                Err(unavailable("`check.output` needs a `fails` or `succeeds` condition"))
            }
            "run.output" if self.action == Action::Run => Ok(Variable::RunOutput),
            "run.output" => Err(unavailable("`run.output` needs `action: run`")),
            "changed.files" if self.has_changed() => Ok(Variable::ChangedFiles),
            "changed.files" => Err(unavailable("`changed.files` needs a `changed` condition")),
            "predicate.message" if self.has_predicate() => Ok(Variable::PredicateMessage),
            "predicate.message" => {
                Err(unavailable("`predicate.message` needs a `predicate` condition"))
            }
            _ => self.event_field(name).map(Variable::Event),
        }
    }

    fn event_field(&self, name: &str) -> Result<Field, Diagnostic> {
        if content_field(name).is_some() {
            let message = format!("`{name}` is event content, which is untrusted");
            let help = format!("write `event.{name}` to quote it safely");
            return Err(Diagnostic::error(Code::EventVarInTemplate, message).help(help));
        }
        let Some(field) = name.strip_prefix("event.").and_then(content_field) else {
            return Err(unknown_variable(name));
        };
        let Some(rule) = self.rule else {
            return Ok(field);
        };
        let is_available = match rule.target {
            Target::Skill(_) => rule.ever_sees(&field),
            _ => rule.always_sees(&field),
        };
        if is_available { Ok(field) } else { Err(unavailable(rule.why_unseen(&field))) }
    }

    fn has_changed(&self) -> bool {
        self.when.leaves().iter().any(|leaf| matches!(leaf, Condition::Changed(_)))
    }

    fn has_predicate(&self) -> bool {
        self.when.leaves().iter().any(|leaf| matches!(leaf, Condition::Predicate(_)))
    }

    fn always_knows(&self, fact: Fact) -> bool {
        match fact {
            Fact::HarnessName | Fact::Cwd | Fact::SessionId | Fact::Agent => true,
            Fact::RawEffort => self.when.required_facts().contains(&Fact::Effort),
            _ => self.when.required_facts().contains(&fact),
        }
    }
}

/// The field of this name, if a template may quote it.
fn content_field(name: &str) -> Option<Field> {
    Field::parse(name).filter(Field::is_quotable)
}

fn not_a_placeholder() -> Diagnostic {
    Diagnostic::error(Code::InvalidTemplate, "this `{{` starts no valid variable").help(
        r#"write `{{name}}` or `{{name | default: "x"}}`, or `\{{` for the braces themselves"#,
    )
}

fn unavailable(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::EventVarUnavailable, message)
}

fn unknown_variable(name: &str) -> Diagnostic {
    let fields = Field::names().into_iter().filter(|name| content_field(name).is_some());
    let fields: Vec<String> = fields.map(|name| format!("event.{name}")).collect();
    let mut known = Fact::words();
    known.extend(fields.iter().map(String::as_str));
    Diagnostic::error(Code::UndeclaredVar, format!("unknown variable `{name}`"))
        .help(suggest(name, &known))
}

/// The place of `needle` within a text node, or the node's own if YAML has escaped or folded it.
fn span_within(node: &Node, needle: &str) -> Span {
    let file = &node.span.file;
    let skipped: usize =
        file.text.split_inclusive('\n').take(node.span.line - 1).map(str::len).sum();
    let reach = 2 * node.as_text().map_or(0, str::len) + node.span.column + 256;
    match file.text[skipped..].find(needle).filter(|at| *at < reach) {
        Some(at) => Span { length: needle.chars().count(), ..Span::at_offset(file, skipped + at) },
        None => node.span.clone(),
    }
}
