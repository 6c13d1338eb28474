//! Keeps credentials out of what we print, and out of what gets committed.

use std::collections::HashSet;

use crate::diff::split_lines;
use crate::without_bom;

pub const MASK: &str = "***";
/// A name with one of these in it is taken for that of a secret.
const SECRET_NAMES: [&str; 7] = ["auth", "bearer", "credential", "key", "passw", "secret", "token"];
/// The keys of a hook's entry whose values say nothing of the user.
const PLAIN_KEYS: [&str; 3] = ["\"matcher\"", "\"timeout\"", "\"type\""];

/// The URL without what stands before its host. A token cannot be told from a user's name, so only
/// ssh, which takes no token, keeps that.
pub fn without_credential(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
    let authority = rest.split('/').next().unwrap_or_default();
    match authority.rfind('@') {
        Some(at) if !is_ssh_user(scheme, &rest[..at]) => format!("{scheme}://{}", &rest[at + 1..]),
        _ => url.into(),
    }
}

pub fn has_credential(url: &str) -> bool {
    without_credential(url) != url
}

fn is_ssh_user(scheme: &str, user: &str) -> bool {
    scheme.ends_with("ssh") && !user.contains(':')
}

/// The text with the credentials of its URLs masked, and the values in their queries but for `ref`.
pub fn mask_urls(text: &str) -> String {
    let mut masked = String::new();
    let mut rest = text;
    while let Some(at) = rest.find("://") {
        let (before, after) = rest.split_at(at + 3);
        let end = after.find(|c: char| c.is_whitespace() || "\"`".contains(c));
        let (url, after) = after.split_at(end.unwrap_or(after.len()));
        masked += before;
        masked += &mask_url(&rest[..at], url);
        rest = after;
    }
    masked + rest
}

/// `url` is what follows the scheme.
fn mask_url(scheme: &str, url: &str) -> String {
    let authority = url.split('/').next().unwrap_or_default();
    // A password with a slash in it ends the authority early, so that it does not look like a host.
    let is_host = authority.is_empty() || (authority.contains('.') && !authority.contains(':'));
    let user_end = if is_host { authority.rfind('@') } else { url.rfind('@') };
    let (user, rest) = match user_end {
        Some(at) if !is_ssh_user(scheme, &url[..at]) => (MASK, &url[at..]),
        _ => ("", url),
    };
    let Some((place, query)) = rest.split_once('?') else { return format!("{user}{rest}") };
    let options = query.split('&').map(|option| match option.split_once('=') {
        Some(("ref", _)) => option.into(),
        Some((name, _)) => format!("{name}={MASK}"),
        None => MASK.into(),
    });
    format!("{user}{place}?{}", Vec::from_iter(options).join("&"))
}

/// For text in no known format: masks URLs, and what is assigned to a name that sounds secret.
pub fn mask_lines(text: &str) -> String {
    let mut masked = String::new();
    for line in mask_urls(text).split_inclusive(['\n', '\r']) {
        let content = line.trim_end_matches(['\n', '\r']);
        let mut assignments = content.match_indices([':', '=']).map(|(at, _)| at);
        match assignments.find(|at| ends_with_secret_name(&line[..*at])) {
            Some(at) if at + 1 < content.len() => {
                masked += &format!("{} {MASK}{}", &line[..=at], &line[content.len()..]);
            }
            _ => masked += line,
        }
    }
    masked
}

fn ends_with_secret_name(text: &str) -> bool {
    let name = text.split_whitespace().next_back().unwrap_or_default().to_lowercase();
    // A rule's name has a slash.
    !name.contains('/') && SECRET_NAMES.iter().any(|secret| name.contains(secret))
}

/// Whether it starts as a JSON object does, with or without comments.
pub fn is_json(text: &str) -> bool {
    let text = without_bom(text).trim_start();
    ["{", "//", "/*"].iter().any(|start| text.starts_with(start))
}

/// Two versions of a JSON file, line for line, with every value and comment that `old` holds
/// masked in both. Any of them may be a secret, so only the strings that `is_ours` claims stay.
pub fn mask_json(old: &str, new: &str, is_ours: impl Fn(&str) -> bool) -> (String, String) {
    let values = tokens(old).into_iter().filter(|token| token.is_value);
    let mut hidden: HashSet<String> = values.map(|token| token.meaning()).collect();
    hidden.retain(|text| !is_ours(text));
    (mask_values(old, &hidden), mask_values(new, &hidden))
}

fn mask_values(json: &str, hidden: &HashSet<String>) -> String {
    let mut masked = String::new();
    for token in tokens(json) {
        if !token.is_value || !hidden.contains(&token.meaning()) {
            masked += token.text;
            continue;
        }
        let quote = if token.text.starts_with('"') { "\"" } else { "" };
        masked += &format!("{quote}{MASK}{quote}");
        masked += &"\n".repeat(split_lines(token.text).len() - 1);
    }
    masked
}

struct Token<'a> {
    text: &'a str,
    /// A comment, or a string or number that is not a key and not under a plain one.
    is_value: bool,
}

impl Token<'_> {
    /// The same, however a string is escaped.
    fn meaning(&self) -> String {
        serde_json::from_str(self.text).unwrap_or_else(|_| self.text.into())
    }
}

/// All of the text, even if it is not valid.
fn tokens(json: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut rest, mut key) = (json, "");
    while !rest.is_empty() {
        let (text, after) = rest.split_at(token_size(rest));
        let is_value = if text.starts_with('/') {
            true
        } else if text.starts_with(is_separator) {
            key = if text.contains(['{', '[', ',']) { "" } else { key };
            false
        } else if after.trim_start().starts_with(':') {
            key = text;
            false
        } else {
            !PLAIN_KEYS.contains(&key) && !["true", "false", "null"].contains(&text)
        };
        tokens.push(Token { text, is_value });
        rest = after;
    }
    tokens
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "{}[]:,\u{feff}".contains(c)
}

fn token_size(json: &str) -> usize {
    let size = if json.starts_with("//") {
        json.find(['\n', '\r'])
    } else if let Some(comment) = json.strip_prefix("/*") {
        comment.find("*/").map(|at| at + 4)
    } else if let Some(string) = json.strip_prefix('"') {
        let mut is_escaped = false;
        let end = string.find(|c| {
            let closes = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        });
        end.map(|at| at + 2)
    } else if json.starts_with(is_separator) {
        json.find(|c| !is_separator(c))
    } else {
        json.find(is_separator)
    };
    size.unwrap_or(json.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_lose_their_credentials() {
        for (text, masked) in [
            ("git+https://tok@a.example/r?ref=v1", "git+https://***@a.example/r?ref=v1"),
            ("'https://me:p@ss@a.example:8/r' no", "'https://***@a.example:8/r' no"),
            ("https://me:pa/ss@a.example/r", "https://***@a.example/r"),
            ("https://a.example/r?t=tok&ref=a&tok", "https://a.example/r?t=***&ref=a&***"),
            ("ssh://me:word@a.example/r", "ssh://***@a.example/r"),
        ] {
            assert_eq!(mask_urls(text), masked);
        }
        for text in ["ssh://git@a.example:22/r", "https://a.example/r@v1", "file:///a@b", "a@b:c"] {
            assert_eq!([mask_urls(text), without_credential(text)], [text; 2]);
        }
    }

    #[test]
    fn what_is_assigned_to_a_secret_name_is_masked() {
        let text = "API_KEY=abc\r\nmodel: a\npack/no-keys: off\ntoken:\n";
        assert_eq!(mask_lines(text), "API_KEY= ***\r\nmodel: a\npack/no-keys: off\ntoken:\n");
    }

    #[test]
    fn json_keeps_its_lines_and_what_is_new() {
        let old = "{/* a\r\n b */\"k\": [\"x\\\"\\u00e9\", 12, true], // c\n\"type\": \"t\"}";
        let new = "{\"k\": [\"x\\\"é\", \"new\"]}";
        assert_eq!(
            mask_json(old, new, |_| false),
            (
                "{***\n\"k\": [\"***\", ***, true], ***\n\"type\": \"t\"}".into(),
                "{\"k\": [\"***\", \"new\"]}".into()
            )
        );
    }
}
