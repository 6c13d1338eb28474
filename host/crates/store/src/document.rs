//! Reads the YAML files that users write for us. The first problem ends the reading.

use std::path::Path;
use std::sync::Arc;

use style_package::yaml;
use style_package::yaml::{Map, Node, Value};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};
use style_text::{decode_text, suggest};

use super::check_format;

pub(crate) type Read<T> = Result<T, Diagnostic>;

/// What `interpret` makes of the file, if there is one. Every problem gets this code.
pub(crate) fn read<T>(
    path: &Path,
    code: Code,
    interpret: impl Fn(&Node) -> Read<T>,
) -> Read<Option<T>> {
    let attempt = || {
        let whole =
            |why: String| Diagnostic::error(code, format!("cannot read {}: {why}", path.display()));
        let Some(bytes) = disk::read_if_present(path).map_err(|error| whole(error.to_string()))?
        else {
            return Ok(None);
        };
        let text =
            decode_text(&bytes).map_err(|why| whole(why.to_string()).help("save it as UTF-8"))?;
        interpret(&parse(&path.to_string_lossy(), text)?).map(Some)
    };
    attempt().map_err(|problem| Diagnostic { code: code.into(), ..problem })
}

pub(crate) fn parse(path: &str, text: String) -> Read<Node> {
    let file = Arc::new(SourceFile { path: path.into(), text });
    if let Some(at) = format!("\n{}", file.text).find("\n<<<<<<< ") {
        let conflict = problem(&Span::at_offset(&file, at), "the file has a merge conflict");
        return Err(conflict.help("resolve it, and run this again"));
    }
    yaml::parse(&file, file.text.len())
}

pub(crate) fn problem(span: &Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Failed, message).at(span)
}

pub(crate) fn expected(node: &Node, what: &str) -> Diagnostic {
    problem(&node.span, format!("expected {what}, found {}", node.type_name()))
}

/// A key with nothing after it is an empty mapping.
pub(crate) fn map(node: &Node) -> Read<&Map> {
    static EMPTY: Map = Map(Vec::new());
    match &node.value {
        Value::Map(map) => Ok(map),
        Value::Null => Ok(&EMPTY),
        _ => Err(expected(node, "a mapping")),
    }
}

/// A mapping with no keys but `known`.
pub(crate) fn record<'a>(node: &'a Node, known: &[&str]) -> Read<&'a Map> {
    let map = map(node)?;
    match map.0.iter().find(|member| !known.contains(&member.key.as_str())) {
        Some(stray) => Err(problem(&stray.key_span, format!("unknown key `{}`", stray.key))
            .help(suggest(&stray.key, known))),
        None => Ok(map),
    }
}

pub(crate) fn required<'a>(owner: &'a Node, key: &str) -> Read<&'a Node> {
    map(owner)?.get(key).ok_or_else(|| problem(&owner.span, format!("`{key}` is required")))
}

/// A number, a boolean or the word `null` is taken as it is written, so `1.10` keeps its zero.
pub(crate) fn text(node: &Node) -> Read<String> {
    let Span { file, line, column, length } = &node.span;
    let written = || -> String {
        let line = file.text.lines().nth(line - 1).unwrap_or_default();
        line.chars().skip(column - 1).take(*length).collect()
    };
    match &node.value {
        Value::Text(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(written()),
        Value::Null if written() == "null" => Ok(written()),
        _ => Err(expected(node, "a string")),
    }
}

/// One string, or a list of them.
pub(crate) fn texts<T: FromIterator<String>>(node: &Node) -> Read<T> {
    node.items().iter().map(text).collect()
}

/// Comes first, since a later format may have any keys.
pub(crate) fn format(root: &Node, known: u32) -> Read<()> {
    let Some(node) = map(root)?.get("format") else {
        return Ok(());
    };
    let found = text(node)?.parse().map_err(|_| expected(node, "a whole number"))?;
    check_format(found, known).map_err(|error| problem(&node.span, error.to_string()))
}
