//! hookify's conditions as ours.

use serde_json::{Value, json};

use super::front_matter::Keys;
use crate::draft::{Notes, test};
use crate::regex;

pub(super) struct Condition {
    pub field: String,
    /// One of ours.
    operator: &'static str,
    pattern: String,
}

impl Condition {
    /// One, or several that must all hold.
    pub(super) fn read(keys: &Keys, notes: &mut Notes) -> Result<Vec<Self>, String> {
        let get = |key| keys.get(key).map(String::as_str);
        let field = get("field").filter(|field| !field.is_empty());
        let field = field.ok_or("a condition has no `field`, so it never matched")?;
        let pattern = get("pattern").unwrap_or_default();
        let literal = ["contains", "not_contains", "equals", "starts_with", "ends_with"];
        let operator = match get("operator").unwrap_or("regex_match") {
            "regex_match" => "regex",
            meant @ ("regex" | "matches") => {
                notes.change(format!(
                    "the operator `{meant}` was unknown and never held; here it is `regex_match`"
                ));
                "regex"
            }
            other => literal
                .into_iter()
                .find(|known| *known == other)
                .ok_or(format!("the operator `{other}` is unknown, so it never matched"))?,
        };
        let is_alternation = pattern.contains('|')
            && pattern.split('|').all(|one| !one.is_empty() && one == one.trim());
        let patterns = match operator {
            "regex" => vec![regex::from_python(pattern, notes)?],
            "not_contains" if pattern.is_empty() => {
                return Err("`not_contains` has no pattern, so it never matched".into());
            }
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
        match self.is_negative() {
            true => json!({"not": test(field, "contains", self.pattern.as_str())}),
            false => self.on(field),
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
        let regex = |pattern: String| test("file.path", "regex", pattern);
        match (self.operator, below) {
            ("regex", _) => regex(with_optional_root(&self.pattern)),
            ("contains", Some(below)) => regex(below),
            ("not_contains", Some(below)) => json!({"not": regex(below)}),
            ("ends_with", Some(below)) => regex(below + "$"),
            _ => self.on("file.path"),
        }
    }
}

/// Lets a `/` that an alternative may begin with also stand for the start of the path.
fn with_optional_root(regex: &str) -> String {
    const SLASHES: [&str; 4] = ["/", r"\/", r"[/\\]", r"[\\/]"];
    const STARTS: [&str; 6] = ["(?i)", "(?:", "(", "|", ".*", "^.*"];
    let mut out = String::new();
    let (mut rest, mut may_begin, mut is_anchored) = (regex, true, false);
    while let Some(c) = rest.chars().next() {
        let leading = |choices: &[&str]| {
            choices.iter().find(|one| rest.starts_with(**one)).map(|one| one.len())
        };
        let length = leading(&SLASHES).or(leading(&STARTS)).unwrap_or_else(|| match c {
            '\\' => style_text::head(rest, 2).len(),
            '[' => rest.find(']').map_or(1, |at| at + 1),
            _ => c.len_utf8(),
        });
        let (token, after) = rest.split_at(length);
        is_anchored |= token == "^" && after.starts_with('(') && !out.ends_with('(');
        let is_slash = SLASHES.contains(&token);
        match is_slash && may_begin && !is_anchored && !out.ends_with("^|") {
            true => out.push_str("(?:^|/)"),
            false => out.push_str(token),
        }
        may_begin = token == "|" || (may_begin && STARTS.contains(&token));
        rest = after;
    }
    out
}
