//! Reads the YAML files that users write for us. The first problem ends the reading.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use style_package::yaml::Node;
use style_package::{Report, yaml};
use style_sys::disk;
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};

use crate::format::check_format;

/// What `interpret` makes of the file, if there is one. Every problem gets this code.
pub(crate) fn read<T>(
    path: &Path,
    code: Code,
    interpret: fn(&mut Report, &Node) -> Option<T>,
) -> Result<Option<T>, Diagnostic> {
    let bytes = disk::read_if_present(path).map_err(|error| unreadable(path, code, error))?;
    tracing::debug!(path = %path.display(), found = bytes.is_some(), "read a YAML file");
    let Some(bytes) = bytes else { return Ok(None) };
    let text = decode_text(&bytes)
        .map_err(|error| unreadable(path, code, error).help("save it as UTF-8"))?;
    let parsed = parse(&path.to_string_lossy(), text);
    match parsed.and_then(|root| Report::first_error(|report| interpret(report, &root))) {
        Ok(value) => Ok(Some(value)),
        Err(problem) => Err(Diagnostic { code: code.into(), ..problem }),
    }
}

fn unreadable(path: &Path, code: Code, why: impl Display) -> Diagnostic {
    Diagnostic::error(code, format!("cannot read {}: {why}", path.display()))
}

pub(crate) fn parse(path: &str, text: String) -> Result<Node, Diagnostic> {
    let file = Arc::new(SourceFile { path: path.into(), text });
    if let Some(at) = format!("\n{}", file.text).find("\n<<<<<<< ") {
        let conflict = Diagnostic::error(Code::Failed, "the file has a merge conflict");
        return Err(conflict
            .help("resolve it, and run this again")
            .at(&Span::at_offset(&file, at)));
    }
    yaml::parse(&file, file.text.len())
}

/// Comes first, since a later format may have any keys.
pub(crate) fn check_format_key(
    report: &mut Report,
    code: Code,
    root: &Node,
    known: u32,
) -> Option<()> {
    let Some(node) = report.map_or_empty(root)?.get("format") else { return Some(()) };
    let Ok(found) = report.scalar(node)?.parse() else {
        return report.wrong_type(code, node, "a whole number");
    };
    let checked = check_format(found, known);
    report.ok(checked.map_err(|newer| Diagnostic::error(code, newer.to_string()).at(&node.span)))
}
