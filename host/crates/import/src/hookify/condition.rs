//! hookify's conditions as ours.

use serde_json::{Value, json};

use super::HookifyError;
use super::front_matter::Keys;
use crate::conditions::test;
use crate::notes::Notes;
use crate::regex;

/// The operators that are the same in hookify and here.
const LITERAL_OPERATORS: [&str; 5] =
    ["contains", "not_contains", "equals", "starts_with", "ends_with"];

pub(super) struct Condition {
    pub field: String,
    /// One of ours.
    operator: &'static str,
    pattern: String,
}

impl Condition {
    /// One, or several that must all hold.
    pub(super) fn read(keys: &Keys, notes: &mut Notes) -> Result<Vec<Self>, HookifyError> {
        let field =
            value(keys, "field").filter(|field| !field.is_empty()).ok_or(HookifyError::NoField)?;
        let pattern = value(keys, "pattern").unwrap_or_default();
        let operator = operator(value(keys, "operator").unwrap_or("regex_match"), notes)?;
        let is_alternation = pattern.contains('|')
            && pattern.split('|').all(|choice| !choice.is_empty() && choice == choice.trim());
        let patterns = match operator {
            "regex" => vec![regex::from_python(pattern, notes)?],
            "not_contains" if pattern.is_empty() => return Err(HookifyError::EmptyNotContains),
            "not_contains" if is_alternation => {
                notes.change(format!("`not_contains` took `{pattern}` literally; here each `|` separates alternatives"));
                pattern.split('|').map(String::from).collect()
            }
            _ => vec![pattern.into()],
        };
        if operator == "contains" && is_alternation {
            notes.remark(format!("`contains` takes `{pattern}` literally, as in hookify"));
        }
        Ok(patterns
            .into_iter()
            .map(|pattern| Self { field: field.into(), operator, pattern })
            .collect())
    }

    pub(super) fn is_always_true(&self) -> bool {
        match self.operator {
            "regex" => ["", ".*", "^", "^.*$", ".*?"].contains(&self.pattern.as_str()),
            "equals" => false,
            _ => self.pattern.is_empty(),
        }
    }

    pub(super) fn is_negative(&self) -> bool {
        self.operator == "not_contains"
    }

    /// Whether the pattern could be the start of a shell command.
    pub(super) fn looks_like_a_command(&self) -> bool {
        let start = self
            .pattern
            .trim_start_matches("(?i)")
            .trim_start_matches(['(', '^'])
            .trim_start_matches(r"\b");
        start.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
    }

    pub(super) fn on(&self, field: &str) -> Value {
        test(field, self.operator, self.pattern.as_str())
    }

    /// On a list, `not_contains` would hold as soon as one item lacks the text.
    pub(super) fn on_list(&self, field: &str) -> Value {
        if self.is_negative() {
            json!({"not": test(field, "contains", self.pattern.as_str())})
        } else {
            self.on(field)
        }
    }

    /// hookify saw absolute paths. `file.path` starts at the project's root, with no `/` before it.
    pub(super) fn on_path(&self, notes: &mut Notes) -> Value {
        let below = self
            .pattern
            .strip_prefix('/')
            .map(|rest| format!("(^|/){}", regex_syntax::escape(rest)));
        let is_rooted = matches!(self.operator, "equals" | "starts_with") && below.is_some();
        if is_rooted || self.pattern.contains("^/") {
            notes.change("inside the project, `file.path` is relative, so an absolute pattern matches only outside it");
        }
        match (self.operator, below) {
            ("regex", _) => path_regex(with_optional_root(&self.pattern)),
            ("contains", Some(below)) => path_regex(below),
            ("not_contains", Some(below)) => json!({"not": path_regex(below)}),
            ("ends_with", Some(below)) => path_regex(below + "$"),
            _ => self.on("file.path"),
        }
    }
}

fn value<'a>(keys: &'a Keys, key: &str) -> Option<&'a str> {
    keys.get(key).map(String::as_str)
}

/// Our name for one of hookify's operators.
fn operator(word: &str, notes: &mut Notes) -> Result<&'static str, HookifyError> {
    match word {
        "regex_match" => Ok("regex"),
        "regex" | "matches" => {
            notes.change(format!(
                "the operator `{word}` was unknown and never held; here it is `regex_match`"
            ));
            Ok("regex")
        }
        _ => {
            let known = LITERAL_OPERATORS.into_iter().find(|known| *known == word);
            known.ok_or_else(|| HookifyError::UnknownOperator(word.into()))
        }
    }
}

fn path_regex(pattern: String) -> Value {
    test("file.path", "regex", pattern)
}

/// Lets a `/` that an alternative may begin with also stand for the start of the path.
fn with_optional_root(regex: &str) -> String {
    const SLASHES: [&str; 4] = ["/", r"\/", r"[/\\]", r"[\\/]"];
    const STARTS: [&str; 6] = ["(?i)", "(?:", "(", "|", ".*", "^.*"];
    let mut out = String::new();
    let (mut rest, mut may_begin, mut is_anchored) = (regex, true, false);
    while let Some(c) = rest.chars().next() {
        let known = SLASHES.iter().chain(&STARTS).find(|token| rest.starts_with(**token));
        let length = match (known, c) {
            (Some(token), _) => token.len(),
            (None, '\\') => style_text::head(rest, 2).len(),
            (None, '[') => rest.find(']').unwrap_or(0) + 1,
            (None, _) => c.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        is_anchored |= token == "^" && after.starts_with('(') && !out.ends_with('(');
        let is_slash = SLASHES.contains(&token);
        if is_slash && may_begin && !is_anchored && !out.ends_with("^|") {
            out.push_str("(?:^|/)");
        } else {
            out.push_str(token);
        }
        may_begin = token == "|" || (may_begin && STARTS.contains(&token));
        rest = after;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::with_optional_root;

    #[test]
    fn only_a_leading_slash_may_stand_for_the_root() {
        for (regex, expected) in [
            ("/src/a", "(?:^|/)src/a"),
            (r"(?i)\/a|.*/b", "(?i)(?:^|/)a|.*(?:^|/)b"),
            ("^(/a|/b)", "^(/a|/b)"),
            ("(^|/)a", "(^|/)a"),
            ("[|]/a", "[|]/a"),
        ] {
            assert_eq!(with_optional_root(regex), expected);
        }
    }
}
