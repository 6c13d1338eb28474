//! Fills a package's settings into its text, patterns and commands.

use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::suggest;

use super::placeholder::Placeholder;
use crate::yaml::Node;
use crate::{Header, Report};

/// The text with each `{{settings.NAME}}` filled in. Other braces belong to the pattern or command.
pub(super) fn expand(node: &Node, header: &Header, report: &mut Report) -> Option<String> {
    let mut expanded = String::new();
    let mut rest = report.text(node)?;
    while let Some((before, after)) = rest.split_once("{{") {
        expanded.push_str(before);
        if let Some((placeholder, remainder)) = Placeholder::parse(after)
            && let Some(name) = placeholder.setting()
        {
            expanded.push_str(report.ok(value(name, header, &node.span))?);
            rest = remainder;
        } else {
            // The second brace may be the first of a placeholder.
            expanded.push('{');
            rest = &rest[before.len() + 1..];
        }
    }
    Some(expanded + rest)
}

/// A setting that has no value yet stands for itself, so that the package can still be checked.
pub(super) fn value<'a>(
    name: &str,
    header: &'a Header,
    span: &Span,
) -> Result<&'a str, Diagnostic> {
    if let Some(setting) = header.settings.iter().find(|setting| setting.name == name) {
        return Ok(setting.value.as_ref().unwrap_or(&setting.name));
    }
    let help = if header.settings.is_empty() {
        "add it under `settings`".into()
    } else {
        suggest(name, &header.setting_names())
    };
    let message = format!("the package declares no setting `{name}`");
    Err(Diagnostic::error(Code::UndeclaredVar, message).help(help).at(span))
}
