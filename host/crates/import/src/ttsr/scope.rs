//! The streams that a rule watches.

use crate::draft::{Notes, distinct};

#[derive(Default)]
pub(super) struct Scope {
    pub text: bool,
    pub thinking: bool,
    pub tools: Vec<ToolScope>,
}

pub(super) struct ToolScope {
    /// In lower case. `None` is every tool.
    pub name: Option<String>,
    pub glob: Option<String>,
}

impl Scope {
    pub(super) fn parse(values: &[String], notes: &mut Notes) -> Self {
        let tokens = tokens(values);
        if tokens.is_empty() {
            return Self::parse(&["text, tool".into()], notes);
        }
        let mut scope = Self::default();
        for token in tokens {
            match (token.to_lowercase().as_str(), ToolScope::parse(&token)) {
                ("text", _) => scope.text = true,
                ("thinking", _) => scope.thinking = true,
                ("toolcall", _) => scope.tools.push(ToolScope { name: None, glob: None }),
                (_, Some(tool)) => scope.tools.push(tool),
                (_, None) => notes.change(format!(
                    "the scope `{token}` is not valid, and is skipped, as in oh-my-pi"
                )),
            }
        }
        scope
    }
}

impl ToolScope {
    fn parse(token: &str) -> Option<Self> {
        let (name, glob) = match token.split_once('(') {
            Some((name, rest)) => (
                name,
                Some(
                    rest.strip_suffix(')')
                        .filter(|glob| !glob.is_empty() && !glob.contains(')'))?,
                ),
            ),
            None => (token, None),
        };
        let name = name.to_lowercase();
        let name = (name != "tool").then(|| name.strip_prefix("tool:").unwrap_or(&name));
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        };
        name.is_none_or(is_name).then(|| Self {
            name: name.map(String::from),
            glob: glob.map(str::trim).filter(|glob| !glob.is_empty()).map(String::from),
        })
    }
}

/// The comma-separated items of each value, without their quotes.
pub(super) fn tokens(values: &[String]) -> Vec<String> {
    let unquoted = values.iter().flat_map(|value| split_at_commas(value)).map(|token| {
        let inner = |quote| token.strip_prefix(quote)?.strip_suffix(quote);
        inner('"').or(inner('\'')).unwrap_or(token).trim().to_owned()
    });
    distinct(unquoted.filter(|token| !token.is_empty()))
}

/// But not at those inside brackets, braces, parentheses or quotes.
pub(super) fn split_at_commas(text: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ' ');
    let is_separator = |c: char| {
        match (quote, c) {
            (Some(open), _) if c == open && previous != '\\' => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        previous = c;
        c == ',' && depth == 0 && quote.is_none()
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).collect()
}
