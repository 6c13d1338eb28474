//! Writes JSON values as YAML lines, which have no line ends.

use serde_json::{Map, Value};
use style_text::{is_invisible, list};

/// The column that [`YamlStyle::Compact`] keeps lists and mappings within.
const WIDTH: usize = 120;

/// Words that some YAML reader takes for something other than text.
const NOT_TEXT: [&str; 12] =
    ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];

/// Marks that a plain scalar may hold on a line of its own, but not between brackets.
const RESERVED_IN_FLOW: [char; 4] = [',', ':', '(', ')'];

/// The choices that YAML leaves to its writer. Both styles read back the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum YamlStyle {
    /// As a person would write: quotes only where needed, and short things on one line.
    Compact,
    /// For files that are edited in place: every string is in double quotes, and the layout does
    /// not depend on how long a value is.
    Quoted,
}

impl YamlStyle {
    /// A block mapping.
    pub fn mapping(self, map: &Map<String, Value>, indent: usize) -> Vec<String> {
        map.iter().flat_map(|(key, value)| self.member(key, value, indent)).collect()
    }

    /// One key of a block mapping, with its value.
    pub fn member(self, key: &str, value: &Value, indent: usize) -> Vec<String> {
        let label = format!("{:indent$}{}:", "", key_text(key));
        let mut lines = match value {
            Value::Object(map) if !map.is_empty() => self.mapping(map, indent + 2),
            Value::Array(items) if self.is_block_list(items, value, label.len()) => {
                items.iter().flat_map(|item| self.item(item, indent + 2)).collect()
            }
            Value::String(text) => return vec![format!("{label} {}", self.scalar(text, &[]))],
            _ => return vec![format!("{label} {}", self.flow(value))],
        };
        lines.insert(0, label);
        lines
    }

    /// One item of a block list.
    pub fn item(self, value: &Value, indent: usize) -> Vec<String> {
        match value {
            Value::Object(map) if self.is_block_item(map, value, indent + 2) => {
                self.block_item(map, indent)
            }
            _ => vec![format!("{:indent$}- {}", "", self.flow(value))],
        }
    }

    /// A mapping that is not empty as an item of a block list, with a line for each key.
    pub fn block_item(self, map: &Map<String, Value>, indent: usize) -> Vec<String> {
        let mut lines = self.mapping(map, indent + 2);
        if let Some(first) = lines.first_mut() {
            *first = format!("{:indent$}- {}", "", first.trim_start());
        }
        lines
    }

    /// The value on one line.
    pub fn flow(self, value: &Value) -> String {
        match value {
            Value::String(text) => self.scalar(text, &RESERVED_IN_FLOW),
            Value::Array(items) => format!("[{}]", list(items.iter().map(|item| self.flow(item)))),
            Value::Object(map) => {
                format!("{{{}}}", list(map.iter().map(|(key, value)| self.flow_member(key, value))))
            }
            other => other.to_string(),
        }
    }

    /// A key and its value on one line.
    pub fn flow_member(self, key: &str, value: &Value) -> String {
        format!("{}: {}", key_text(key), self.flow(value))
    }

    fn is_block_list(self, items: &[Value], list: &Value, column: usize) -> bool {
        items.iter().any(Value::is_object) || (!items.is_empty() && self.is_too_wide(list, column))
    }

    /// A mapping with one key, such as `any`, is there to nest other things.
    fn is_block_item(self, map: &Map<String, Value>, item: &Value, column: usize) -> bool {
        !map.is_empty()
            && (self == Self::Quoted || map.len() == 1 || self.is_too_wide(item, column))
    }

    fn is_too_wide(self, value: &Value, column: usize) -> bool {
        self == Self::Compact && column + self.flow(value).chars().count() >= WIDTH
    }

    fn scalar(self, text: &str, reserved: &[char]) -> String {
        if self == Self::Quoted || text.contains(needs_escape) {
            double_quoted(text)
        } else if is_plain(text) && !text.contains(reserved) {
            text.into()
        } else {
            format!("'{}'", text.replace('\'', "''"))
        }
    }
}

fn is_plain(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || " _-./,:()".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !NOT_TEXT.contains(&text.to_lowercase().as_str())
}

fn key_text(key: &str) -> String {
    let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && !["true", "false", "null"].contains(&key.to_lowercase().as_str());
    if is_plain { key.into() } else { double_quoted(key) }
}

fn needs_escape(c: char) -> bool {
    is_invisible(c) || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Not as JSON would write it, since YAML has no surrogate pairs.
fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if !needs_escape(c) => quoted.push(c),
            '\u{10000}'.. => quoted += &format!("\\U{:08x}", u32::from(c)),
            _ => quoted += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::YamlStyle::{Compact, Quoted};

    #[test]
    fn each_style_quotes_in_its_own_way() {
        for (text, compact, quoted) in [
            ("plain, too", "k: plain, too", r#"k: "plain, too""#),
            ("No", "k: 'No'", r#"k: "No""#),
            ("it's: \\d", r"k: 'it''s: \d'", r#"k: "it's: \\d""#),
            ("😀\n\u{1b}\u{e0001}", r#"k: "😀\n\u001b\U000e0001""#, r#"k: "😀\n\u001b\U000e0001""#),
        ] {
            assert_eq!(Compact.member("k", &text.into(), 0), [compact]);
            assert_eq!(Quoted.member("k", &text.into(), 0), [quoted]);
        }
        assert_eq!(Compact.flow(&json!({"a b": ["c, d", "e"]})), r#"{"a b": ['c, d', e]}"#);
    }

    #[test]
    fn only_the_compact_layout_depends_on_width() {
        let short = json!([{"a": 1, "b": {}}, {"c": []}]);
        assert_eq!(Compact.member("k", &short, 0), ["k:", "  - {a: 1, b: {}}", "  - c: []"]);
        assert_eq!(Quoted.member("k", &short, 0), ["k:", "  - a: 1", "    b: {}", "  - c: []"]);

        let long = json!(["a".repeat(60), "b".repeat(60)]);
        assert_eq!(Compact.member("k", &long, 0).len(), 3);
        assert_eq!(Quoted.member("k", &long, 0).len(), 1);
    }
}
