//! Checks a JSON file against a table of the values that a harness accepts in it.
//!
//! A row is `TYPES: PATHS`, and goes on in indented lines. `TYPES` are alternatives: `null`,
//! `boolean`, `string`, `url`, `number`, `positive`, `fraction` (0 to 1), `count` (0, 1, 2...),
//! `count-from-1`, `list`, `object`, or a word in quotes. In a path, `*` is each member, `[]` each
//! item, `[word]` each item whose `type` is that word, and a final `!` makes the key required.

use style_sdk::Value;

pub struct Misfit {
    /// As in `hooks.Stop[0].matcher`.
    pub path: String,
    /// The row's types.
    pub expected: &'static str,
    pub is_missing: bool,
    /// A string that is not among the listed words, to which another version may have added.
    pub is_unknown_word: bool,
}

impl Misfit {
    /// The value is left out, since it could be a secret.
    pub fn describe(&self) -> String {
        if self.is_missing {
            return format!("`{}` is missing", self.path);
        }
        let names =
            self.expected.split(' ').filter(|word| *word != "null").map(|word| match word {
                "boolean" => "true or false",
                "string" => "a string",
                "url" => "a URL",
                "number" => "a number",
                "positive" => "a number above 0",
                "fraction" => "a number from 0 to 1",
                "count" => "a whole number",
                "count-from-1" => "a whole number above 0",
                "list" => "a list",
                "object" => "an object",
                quoted => quoted,
            });
        format!("`{}` must be {}", self.path, names.collect::<Vec<_>>().join(" or "))
    }
}

/// `name` is the path of `value` itself, and empty for a whole file.
pub fn misfits(name: &str, value: &Value, table: &'static str) -> Vec<Misfit> {
    let mut found = Vec::new();
    let mut expected = "";
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let mut paths = line;
        if let Some(row) = line.split_once(": ") {
            (expected, paths) = row;
        }
        for path in paths.split_whitespace() {
            let steps: Vec<&str> = path.split('.').collect();
            check(name, value, &steps, expected, &mut found);
        }
    }
    found
}

fn check(at: &str, value: &Value, steps: &[&str], expected: &'static str, found: &mut Vec<Misfit>) {
    let Some((step, rest)) = steps.split_first() else {
        if !expected.split(' ').any(|word| is_a(word, value)) {
            let is_unknown_word = value.is_string() && expected.contains('"');
            found.push(Misfit { path: at.into(), expected, is_missing: false, is_unknown_word });
        }
        return;
    };
    let item_type = step.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match (value, item_type) {
        (Value::Array(items), Some(wanted)) => {
            for (index, item) in items.iter().enumerate() {
                if wanted.is_empty() || item["type"] == wanted {
                    check(&format!("{at}[{index}]"), item, rest, expected, found);
                }
            }
        }
        (Value::Object(members), None) => {
            let key = step.trim_end_matches('!');
            if key != *step && !members.contains_key(key) {
                let path = member_path(at, key);
                found.push(Misfit { path, expected, is_missing: true, is_unknown_word: false });
            }
            for (name, member) in members.iter().filter(|(name, _)| key == "*" || *name == key) {
                check(&member_path(at, name), member, rest, expected, found);
            }
        }
        // Another row says what this value must be.
        _ => {}
    }
}

fn member_path(at: &str, key: &str) -> String {
    if at.is_empty() { key.into() } else { format!("{at}.{key}") }
}

fn is_a(word: &str, value: &Value) -> bool {
    match (word, value) {
        ("null", Value::Null)
        | ("boolean", Value::Bool(_))
        | ("string", Value::String(_))
        | ("number", Value::Number(_))
        | ("list", Value::Array(_))
        | ("object", Value::Object(_)) => true,
        ("url", Value::String(text)) => text.contains(':'),
        (_, Value::String(text)) => word.starts_with('"') && word.trim_matches('"') == text,
        (_, Value::Number(number)) => {
            let number = number.as_f64().unwrap_or_default();
            let is_whole = number.fract() == 0.0;
            match word {
                "positive" => number > 0.0,
                "fraction" => (0.0..=1.0).contains(&number),
                "count" => is_whole && number >= 0.0,
                "count-from-1" => is_whole && number >= 1.0,
                _ => false,
            }
        }
        _ => false,
    }
}
