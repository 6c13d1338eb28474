//! Parses `{{variables}}`, checks that the rule can have them, and fills in the settings.

use style_engine::{Condition, Fact, Field, Part, Target, Template, Variable, When};
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{Vocabulary, suggest};

use super::Context;
use super::report::Report;
use super::target::RuleContext;
use super::yaml::Node;

/// What a template may refer to.
pub(crate) struct Scope<'a> {
    pub context: &'a Context<'a>,
    pub seat: Option<&'a RuleContext<'a>>,
    pub when: &'a When,
}

pub(crate) fn read_body(node: &Node, scope: &Scope, report: &mut Report) -> Template {
    const MARKER: &str = "<!-- style:";
    if node.as_text().is_some_and(|text| text.trim().is_empty()) {
        report.error(Code::EmptyBody, &node.span, "the rule has no text");
    }
    let template = read(node, scope, report);
    if template.0.iter().any(|part| matches!(part, Part::Text(text) if text.contains(MARKER))) {
        report.error(
            Code::MarkerInBody,
            &find(node, MARKER),
            format!("`{MARKER}` is reserved for the files that style writes"),
        );
    }
    template
}

pub(crate) fn read(node: &Node, scope: &Scope, report: &mut Report) -> Template {
    let mut parts = Vec::new();
    let mut literal = String::new();
    let mut rest = report.text(node).unwrap_or_default();
    while let Some((before, after)) = rest.split_once("{{") {
        rest = after;
        if let Some(before) = before.strip_suffix('\\') {
            literal.extend([before, "{{"]);
            continue;
        }
        literal.push_str(before);
        let Some((name, default, remainder)) = placeholder(after) else {
            let span = find(node, &format!("{{{{{}", after.lines().next().unwrap_or_default()));
            let help = r#"write `{{name}}` or `{{name | default: "x"}}`, or `\{{` for the braces themselves"#;
            report.error_with_help(
                Code::InvalidTemplate,
                &span,
                "this `{{` starts no valid variable",
                help,
            );
            continue;
        };
        rest = remainder;
        let span = find(node, &format!("{{{{{}", &after[..after.len() - remainder.len()]));
        if let Some(setting) = name.strip_prefix("settings.") {
            let value = report.ok(setting_value(setting, scope.context, &span));
            literal.push_str(value.unwrap_or_default());
        } else if let Some(variable) =
            report.ok(variable(name, scope).map_err(|problem| problem.at(&span)))
        {
            if default.is_none()
                && matches!(variable, Variable::Fact(fact) if !is_certain(fact, scope.when))
            {
                let warning = Diagnostic::warning(
                    Code::VarNoDefault,
                    format!("`{name}` is not always known, and then renders as nothing"),
                );
                report.add(
                    warning.help(format!(r#"write `{{{{{name} | default: "…"}}}}`"#)).at(&span),
                );
            }
            parts.push(Part::Text(std::mem::take(&mut literal)));
            parts.push(Part::Variable { variable, default: default.map(String::from) });
        }
    }
    parts.push(Part::Text(literal + rest));
    Template(parts)
}

/// The text with each `{{settings.NAME}}` filled in. Other braces belong to the pattern or command.
pub(crate) fn expand_settings(
    node: &Node,
    context: &Context,
    report: &mut Report,
) -> Option<String> {
    let mut expanded = String::new();
    let mut rest = report.text(node)?;
    while let Some((before, after)) = rest.split_once("{{") {
        expanded.push_str(before);
        let setting = placeholder(after)
            .and_then(|(name, _, rest)| Some((name.strip_prefix("settings.")?, rest)));
        match setting {
            Some((name, remainder)) => {
                expanded.push_str(report.ok(setting_value(name, context, &node.span))?);
                rest = remainder;
            }
            None => {
                expanded.push('{');
                rest = &rest[before.len() + 1..];
            }
        }
    }
    Some(expanded + rest)
}

/// Reads `name | default: "x"}}`: the name, the default, and the text after the braces.
fn placeholder(text: &str) -> Option<(&str, Option<&str>, &str)> {
    let text = text.trim_start();
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c))?);
    let (default, rest) = match rest.trim_start().strip_prefix('|') {
        None => (None, rest),
        Some(filter) => {
            let quoted = filter
                .trim_start()
                .strip_prefix("default")?
                .trim_start()
                .strip_prefix(':')?
                .trim_start();
            let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
            let (default, rest) = quoted[1..].split_once(quote)?;
            (Some(default), rest)
        }
    };
    let rest = rest.trim_start().strip_prefix("}}")?;
    (!name.is_empty()).then_some((name, default, rest))
}

/// A setting that has no value yet stands for itself, so that the package can still be checked.
fn setting_value<'a>(name: &str, context: &'a Context, span: &Span) -> Result<&'a str, Diagnostic> {
    let settings = &context.header.settings;
    let setting = settings.iter().find(|setting| setting.name == name).ok_or_else(|| {
        let declared: Vec<&str> = settings.iter().map(|setting| setting.name.as_str()).collect();
        let help = if declared.is_empty() {
            "add it under `settings`".into()
        } else {
            suggest(name, &declared)
        };
        Diagnostic::error(Code::UndeclaredVar, format!("the package declares no setting `{name}`"))
            .help(help)
            .at(span)
    })?;
    Ok(setting.value.as_ref().unwrap_or(&setting.name))
}

fn variable(name: &str, scope: &Scope) -> Result<Variable, Diagnostic> {
    const UNAVAILABLE: Code = Code::EventVarUnavailable;
    let content = |name: &str| {
        Field::parse(name).filter(|field| !matches!(field, Field::Cwd | Field::ToolCanonical))
    };
    if let Some(fact) = Fact::from_word(name) {
        return Ok(Variable::Fact(fact));
    }
    if name == "check.output" {
        let has_check = scope.when.has_check();
        let no_check = || {
            Diagnostic::error(UNAVAILABLE, "`check.output` needs a `fails` or `succeeds` condition")
        };
        return has_check.then_some(Variable::CheckOutput).ok_or_else(no_check);
    }
    if name == "predicate.message" {
        let asks = |leaf: &&Condition| matches!(leaf, Condition::Predicate(_));
        let none =
            Diagnostic::error(UNAVAILABLE, "`predicate.message` needs a `predicate` condition");
        return scope
            .when
            .leaves()
            .iter()
            .any(asks)
            .then_some(Variable::PredicateMessage)
            .ok_or(none);
    }
    if content(name).is_some() {
        let untrusted = Diagnostic::error(
            Code::EventVarInTemplate,
            format!("`{name}` is event content, which is untrusted"),
        );
        return Err(untrusted.help(format!("write `event.{name}` to quote it safely")));
    }
    let Some(field) = name.strip_prefix("event.").and_then(content) else {
        let fields = Field::names().into_iter().filter(|name| content(name).is_some());
        let fields: Vec<String> = fields.map(|name| format!("event.{name}")).collect();
        let known = [Fact::words(), fields.iter().map(String::as_str).collect()].concat();
        return Err(Diagnostic::error(Code::UndeclaredVar, format!("unknown variable `{name}`"))
            .help(suggest(name, &known)));
    };
    let is_available = |seat: &RuleContext| match seat.target {
        Target::Skill(_) => seat.ever_sees(&field),
        _ => seat.points.iter().all(|point| seat.sees(&field, *point)),
    };
    match scope.seat.filter(|seat| !is_available(seat)) {
        Some(seat) => Err(Diagnostic::error(UNAVAILABLE, seat.lack_of(&field))),
        None => Ok(Variable::Event(field)),
    }
}

fn is_certain(fact: Fact, when: &When) -> bool {
    match fact {
        Fact::HarnessName | Fact::Cwd | Fact::SessionId | Fact::Agent => true,
        Fact::RawEffort => when.required_facts().contains(&Fact::Effort),
        _ => when.required_facts().contains(&fact),
    }
}

/// The place of `needle` within a text node, or the node's own if YAML has escaped or folded it.
fn find(node: &Node, needle: &str) -> Span {
    let file = &node.span.file;
    let skipped: usize =
        file.text.split_inclusive('\n').take(node.span.line - 1).map(str::len).sum();
    let reach = 2 * node.as_text().map_or(0, str::len) + node.span.column + 256;
    match file.text[skipped..].find(needle).filter(|at| *at < reach) {
        Some(at) => Span { length: needle.chars().count(), ..Span::at_offset(file, skipped + at) },
        None => node.span.clone(),
    }
}
