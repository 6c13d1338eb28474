//! Parses YAML, and explains the slips that the parser does not.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Location, Spanned};
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};

use super::{Map, Member, Node, Value, line_at};

/// Text that is not YAML, or not of the shape that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The parser's own words, without the place.
    message: String,
    location: Option<Location>,
}

impl SyntaxError {
    fn new(error: &serde_saphyr::Error) -> Self {
        // The parser spreads its limits over many kinds of error, in words that help no author.
        let rendered = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let mut message = rendered.split(" at line ").next().unwrap_or_default();
        if message.contains("budget") || message.contains("limit") {
            message = "the document is too large or too deep once its aliases are expanded";
        }
        Self { message: message.into(), location: error.location() }
    }

    fn into_diagnostic(self, file: &Arc<SourceFile>) -> Diagnostic {
        let span = match self.location {
            Some(location) => span_of(file, location),
            None => Span::start_of(file),
        };
        let help = remedy(&self.message, &span);
        Diagnostic { help, ..Diagnostic::error(Code::InvalidYaml, self.message) }.at(&span)
    }
}

/// Parses the first `length` bytes of the file as one document.
pub fn parse(file: &Arc<SourceFile>, length: usize) -> Result<Node, Diagnostic> {
    let raw = from_str(&file.text[..length]).map_err(|error| error.into_diagnostic(file))?;
    Ok(locate(raw, file))
}

/// Reads YAML strictly: `no` is a word, and a repeated key is an error.
pub fn from_str<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, SyntaxError> {
    // Many rules may share one anchor; the limit on nodes is what stops an alias bomb.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options =
        serde_saphyr::options! { strict_booleans: true, with_snippet: false, budget: budget };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| SyntaxError::new(&error))
}

/// What to do about the slips that a parser's message does not name.
fn remedy(message: &str, span: &Span) -> Option<String> {
    let line = line_at(&span.file, span.line);
    if line.starts_with("```") {
        return Some("remove the Markdown fence".into());
    }
    // A key that is not seen as one is only noticed at the next.
    for number in [span.line, span.line - 1] {
        if let Some(found) = lookalike_in(line_at(&span.file, number)) {
            let code_point = u32::from(found);
            return Some(format!(
                "line {number} has U+{code_point:04X} where YAML needs plain ASCII"
            ));
        }
    }
    let needs_quotes = message.contains("escape")
        || (message.contains("mapping values") && line.matches(": ").count() > 1)
        || [": {{", ": *", "[*", " *.", "- *"].iter().any(|trap| line.contains(trap));
    needs_quotes.then(|| "put the value in single quotes".into())
}

/// An odd space or a wide colon in a line's indentation, its key, or just after that.
fn lookalike_in(line: &str) -> Option<char> {
    let (key, value) = line.split_once(':').unwrap_or((line, ""));
    let mut structure = key.chars().chain(value.chars().next());
    structure.find(|c| !c.is_ascii() && (c.is_whitespace() || *c == '：'))
}

fn span_of(file: &Arc<SourceFile>, location: Location) -> Span {
    Span {
        file: Arc::clone(file),
        line: location.line().max(1) as usize,
        column: location.column().max(1) as usize,
        length: location.span().len() as usize,
    }
}

fn locate(raw: Spanned<Raw>, file: &Arc<SourceFile>) -> Node {
    let value = match raw.value {
        Raw::Scalar(value) => value,
        Raw::List(items) => Value::List(items.into_iter().map(|item| locate(item, file)).collect()),
        Raw::Map(pairs) => {
            let members = pairs.into_iter().map(|(key, value)| Member {
                key_span: span_of(file, key.defined),
                key: key.value,
                node: locate(value, file),
            });
            Value::Map(Map(members.collect()))
        }
    };
    Node { value, span: span_of(file, raw.defined) }
}

/// A node that does not know its file yet.
enum Raw {
    Scalar(Value),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Bool(value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(value as f64)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(value as f64)))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(value)))
    }

    fn visit_str<E>(self, value: &str) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Text(value.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Raw, A::Error> {
        let items = std::iter::from_fn(|| seq.next_element().transpose());
        items.collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Raw, A::Error> {
        let members = std::iter::from_fn(|| map.next_entry().transpose());
        members.collect::<Result<_, _>>().map(Raw::Map)
    }
}
