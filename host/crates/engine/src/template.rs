//! Rule text with `{{variables}}`.

use serde::{Deserialize, Serialize};
use style_text::{displayable, head, json_string, tail};

use crate::{Fact, Field};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Variable {
    Fact(Fact),
    Event(Field),
    ChangedFiles,
    CheckOutput,
    PredicateMessage,
    RunOutput,
}

impl Variable {
    /// The value as it enters a rule's text. Untrusted content is cut, quoted and fenced.
    pub fn present(&self, value: &str) -> String {
        let (name, kept) = match self {
            Self::Fact(_) => return value.into(),
            Self::RunOutput => return fenced_output(value, usize::MAX),
            Self::Event(field) => (field.to_string(), head(value, Template::EVENT_CHARS)),
            Self::ChangedFiles => ("changed.files".into(), head(value, Template::EVENT_CHARS)),
            Self::CheckOutput => ("check.output".into(), tail(value, Template::CHECK_CHARS)),
            Self::PredicateMessage => {
                ("predicate.message".into(), head(value, Template::EVENT_CHARS))
            }
        };
        format!(
            r#"<style-untrusted-event field={} truncated="{}">{}</style-untrusted-event>"#,
            json_string(&name, &['<', '>', '`']),
            kept.len() < value.len(),
            json_string(kept, &['<', '>', '`']),
        )
    }
}

/// Plain text, in which nothing can pass for the end of the fence.
pub(crate) fn fenced_output(output: &str, most_chars: usize) -> String {
    let kept = head(output, most_chars);
    let mut text = displayable(&kept.replace("\r\n", "\n"));
    let tags = Vec::from_iter(
        text.to_ascii_lowercase().match_indices("style-untrusted").map(|(at, _)| at),
    );
    for at in tags {
        text.replace_range(at + "style".len()..=at + "style".len(), "_");
    }
    let is_cut = kept.len() < output.len();
    format!(
        "<style-untrusted-event field=\"run.output\" truncated=\"{is_cut}\">\n{text}\n</style-untrusted-event>"
    )
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Text(String),
    Variable { variable: Variable, default: Option<String> },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Template(pub Vec<Part>);

impl Template {
    pub const EVENT_CHARS: usize = 512;
    pub const CHECK_CHARS: usize = 2000;

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.0.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Variable { variable, .. } => Some(variable),
        })
    }

    /// Values are put in once and never scanned for variables themselves.
    pub fn render(&self, value_of: impl Fn(&Variable) -> Option<String>) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::Variable { variable, default } => match value_of(variable) {
                    Some(value) => text.push_str(&variable.present(&value)),
                    None => text.push_str(default.as_deref().unwrap_or_default()),
                },
            }
        }
        text.trim_start_matches('\n').trim_end().into()
    }

    /// The template with all of its values put in, but for `run.output`.
    pub(crate) fn awaiting_output(&self, value_of: impl Fn(&Variable) -> Option<String>) -> Self {
        let parts = self.0.iter().map(|part| match part {
            Part::Text(_) | Part::Variable { variable: Variable::RunOutput, .. } => part.clone(),
            Part::Variable { variable, default } => Part::Text(match value_of(variable) {
                Some(value) => variable.present(&value),
                None => default.clone().unwrap_or_default(),
            }),
        });
        Self(parts.collect())
    }

    /// For what [`Template::awaiting_output`] has made. `fenced` is absent if nothing was printed.
    pub(crate) fn with_output(&self, fenced: Option<&str>) -> String {
        let texts = self.0.iter().map(|part| match part {
            Part::Text(text) => text.as_str(),
            Part::Variable { default, .. } => fenced.or(default.as_deref()).unwrap_or_default(),
        });
        String::from_iter(texts).trim().into()
    }

    /// The template up to the end of its first sentence or paragraph.
    pub fn first_sentence(&self) -> Self {
        let mut parts = Vec::new();
        for part in &self.0 {
            if let Part::Text(text) = part
                && let Some(end) = sentence_end(text)
            {
                parts.push(Part::Text(text[..end].into()));
                break;
            }
            parts.push(part.clone());
        }
        Self(parts)
    }
}

fn sentence_end(text: &str) -> Option<usize> {
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let rest = &text[end..];
        let is_end = match c {
            '.' | '!' | '?' => rest.starts_with(char::is_whitespace),
            '。' | '！' | '？' => true,
            _ => rest.starts_with("\n\n"),
        };
        if is_end {
            return Some(end);
        }
    }
    None
}
