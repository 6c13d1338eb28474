//! Splits a package's files into their keys and their body.

use std::sync::Arc;

use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};

use super::yaml::{Map, Node, Value};
use super::{Files, yaml};

/// The name that the package gives itself, without checking the rest.
pub fn name_of(files: &mut Files) -> Option<String> {
    let (_, keys, _) = read_main(files).ok()?;
    Some(keys.get("name")?.as_text()?.into())
}

/// The main file's start, its keys, and its body if it is a single file.
pub(crate) fn read_main(files: &mut Files) -> Result<(Span, Map, Option<Node>), Diagnostic> {
    let main = files.read_main()?;
    let start = Span::start_of(&main);
    match files.is_single_file() {
        true => split(&main).map(|(keys, body)| (start, keys, Some(body))),
        false => Ok((start, mapping(yaml::parse(&main, main.text.len())?)?, None)),
    }
}

fn mapping(node: Node) -> Result<Map, Diagnostic> {
    let found = node.type_name();
    match node.value {
        Value::Map(map) => Ok(map),
        _ => {
            Err(Diagnostic::error(Code::InvalidYaml, format!("expected a mapping, found {found}"))
                .at(&node.span))
        }
    }
}

/// Where the closing `---` line starts and ends.
pub(crate) fn end_in(text: &str) -> Option<(usize, usize)> {
    let mut lines = text.split_inclusive('\n');
    let mut offset = lines.next().filter(|line| line.trim_end() == "---")?.len();
    lines.find_map(|line| {
        offset += line.len();
        (line.trim_end() == "---").then_some((offset - line.len(), offset))
    })
}

pub(crate) fn split(file: &Arc<SourceFile>) -> Result<(Map, Node), Diagnostic> {
    let (yaml_end, body_start) = end_in(&file.text).ok_or_else(|| {
        let message = "the file must start with front matter between two `---` lines";
        Diagnostic::error(Code::InvalidFrontmatter, message).at(&Span::start_of(file))
    })?;
    let node = yaml::parse(file, yaml_end)?;
    let keys = if matches!(node.value, Value::Null) { Map::default() } else { mapping(node)? };
    Ok((keys, body_from(file, body_start)))
}

/// The text from `offset` on, without leading blank lines and trailing space.
pub(crate) fn body_from(file: &Arc<SourceFile>, offset: usize) -> Node {
    let blank = file.text[offset..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
    let start = offset + blank.map(str::len).sum::<usize>();
    Node {
        value: Value::Text(file.text[start..].trim_end().into()),
        span: Span::at_offset(file, start),
    }
}
