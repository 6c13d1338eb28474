//! A diagnostic as one line, for a terminal, and as JSON.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{head, is_invisible, printable, secrets};

/// A message may quote a URL, whoever worded it.
pub(super) fn without_secrets(diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic {
        message: secrets::mask_urls(&diagnostic.message),
        help: diagnostic.help.as_deref().map(secrets::mask_urls),
        ..diagnostic
    }
}

pub(super) fn one_line(command: &str, diagnostic: &Diagnostic) -> String {
    let severity = if diagnostic.is_error() { "" } else { "warning " };
    let place = match &diagnostic.span {
        Some(span) => format!(" {}:{}:{}", span.file.path, span.line, span.column),
        None => String::new(),
    };
    printable(&format!("style {command}: {severity}{}{place}: {diagnostic}", diagnostic.code))
}

/// With the source line underlined. The stream that this goes to drops the colours if it should.
pub(super) fn for_terminal(diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(printable(&diagnostic.message));
    let mut group = Group::with_title(title.id(printable(&diagnostic.code.to_string())));
    if let Some(span) = &diagnostic.span {
        let line = span.file.text.lines().nth(span.line - 1).unwrap_or_default();
        // Settings hold tokens, and those that do not parse cannot be told from the rest.
        group = if diagnostic.code == Code::HarnessFileInvalid || secrets::mask_urls(line) != line {
            let place = Origin::path(printable(&span.file.path));
            group.element(place.line(span.line).char_column(span.column))
        } else {
            group.element(underlined(line, span))
        };
    }
    // Rendered together, the two would be joined by a gutter even with no source line.
    let mut text = render(group);
    if let Some(help) = &diagnostic.help {
        text += &render(Group::with_title(Level::HELP.secondary_title(printable(help))));
    }
    text
}

fn render(group: Group) -> String {
    Renderer::styled().render(&[group]) + "\n"
}

fn underlined(line: &str, span: &Span) -> Snippet<'static, Annotation<'static>> {
    let line: String =
        line.chars().map(|c| if is_invisible(c) && c != '\t' { '\u{fffd}' } else { c }).collect();
    let start = head(&line, span.column - 1).len();
    let end = head(&line, span.column - 1 + span.length.max(1)).len();
    let snippet = Snippet::source(line).line_start(span.line).path(printable(&span.file.path));
    snippet.annotation(AnnotationKind::Primary.span(start..end))
}

pub(super) fn to_json(diagnostic: &Diagnostic) -> Value {
    let mut object = json!({
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": diagnostic.to_string(),
    });
    if let Some(span) = &diagnostic.span {
        object["path"] = span.file.path.as_str().into();
        object["line"] = span.line.into();
        object["column"] = span.column.into();
    }
    if let Some(rule) = &diagnostic.rule {
        object["rule"] = rule.as_str().into();
    }
    object
}
