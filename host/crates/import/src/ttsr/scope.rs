//! The streams that a rule watches.

use crate::notes::Notes;
use crate::{distinct, unquoted};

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
            Some((name, rest)) => {
                let glob = rest
                    .strip_suffix(')')
                    .filter(|glob| !glob.is_empty() && !glob.contains(')'))?;
                (name, glob.trim())
            }
            None => (token, ""),
        };
        let glob = if glob.is_empty() { None } else { Some(glob.into()) };
        let name = name.to_lowercase();
        if name == "tool" {
            return Some(Self { name: None, glob });
        }
        let name = name.strip_prefix("tool:").unwrap_or(&name);
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return None;
        }
        Some(Self { name: Some(name.into()), glob })
    }
}

/// The comma-separated items of each value, without their quotes.
pub(super) fn tokens(values: &[String]) -> Vec<String> {
    let items = values.iter().flat_map(|value| split_at_commas(value));
    let tokens = items.map(|item| unquoted(item).trim().to_owned());
    distinct(tokens.filter(|token| !token.is_empty()))
}

/// Splits at the commas that are not inside brackets, braces, parentheses or quotes.
pub(super) fn split_at_commas(text: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ' ');
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open && previous != '\\' => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
                parts.push(text[start..at].trim());
                start = at + 1;
            }
            (None, _) => {}
        }
        previous = c;
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

#[cfg(test)]
mod tests {
    use super::split_at_commas;

    #[test]
    fn commas_inside_brackets_and_quotes_separate_nothing() {
        for (text, parts) in [
            (" a, ,b ", &["a", "b"][..]),
            ("edit(*.{ts,js}), text", &["edit(*.{ts,js})", "text"]),
            (r"'a\',b', c", &[r"'a\',b'", "c"]),
        ] {
            assert_eq!(split_at_commas(text), parts);
        }
    }
}
