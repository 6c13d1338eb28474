//! Splits a package's files into their keys and their body.

use std::ops::Range;
use std::sync::Arc;

use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};

use crate::yaml::{Map, Node, Value};
use crate::{Files, yaml};

/// `STYLE.yaml`, or the single file.
pub(super) struct MainFile {
    pub start: Span,
    pub keys: Map,
    /// Only a single file has one.
    pub body: Option<Node>,
}

impl MainFile {
    pub(super) fn read(files: &mut Files) -> Result<Self, Diagnostic> {
        let file = files.read_main()?;
        let start = Span::start_of(&file);
        if files.is_single_file() {
            let (keys, body) = split(&file)?;
            return Ok(Self { start, keys, body: Some(body) });
        }
        let keys = mapping(yaml::parse(&file, file.text.len())?)?;
        Ok(Self { start, keys, body: None })
    }
}

pub(super) fn is_in(text: &str) -> bool {
    closing_line(text).is_some()
}

/// The keys of the front matter, and the body after it.
pub(super) fn split(file: &Arc<SourceFile>) -> Result<(Map, Node), Diagnostic> {
    let Some(closing) = closing_line(&file.text) else {
        let message = "the file must start with front matter between two `---` lines";
        return Err(Diagnostic::error(Code::InvalidFrontmatter, message).at(&Span::start_of(file)));
    };
    let node = yaml::parse(file, closing.start)?;
    let keys = if matches!(node.value, Value::Null) { Map::default() } else { mapping(node)? };
    Ok((keys, body_from(file, closing.end)))
}

/// The text from `offset` on, without leading blank lines and trailing space.
pub(super) fn body_from(file: &Arc<SourceFile>, offset: usize) -> Node {
    let blank = file.text[offset..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
    let start = offset + blank.map(str::len).sum::<usize>();
    Node {
        value: Value::Text(file.text[start..].trim_end().into()),
        span: Span::at_offset(file, start),
    }
}

fn mapping(node: Node) -> Result<Map, Diagnostic> {
    if let Value::Map(map) = node.value {
        return Ok(map);
    }
    let message = format!("expected a mapping, found {}", node.type_name());
    Err(Diagnostic::error(Code::InvalidYaml, message).at(&node.span))
}

/// The bytes of the `---` line that ends the front matter.
fn closing_line(text: &str) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().filter(|line| line.trim_end() == "---")?;
    let mut start = opening.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Some(start..start + line.len());
        }
        start += line.len();
    }
    None
}
