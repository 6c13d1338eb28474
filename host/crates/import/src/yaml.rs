//! Writes YAML as a person would: quotes only where needed, and short things on one line.

use serde_json::{Map, Value};
use style_text::{is_invisible, json_string};

const WIDTH: usize = 120;

/// A block mapping. Every line ends in LF.
pub(crate) fn mapping(map: &Map<String, Value>, indent: usize) -> String {
    map.iter().map(|(key, value)| member(key, value, indent)).collect()
}

/// A block mapping as an item of a list.
pub(crate) fn item(map: &Map<String, Value>, indent: usize) -> String {
    format!("{:indent$}- {}", "", mapping(map, indent + 2).trim_start())
}

fn member(key: &str, value: &Value, indent: usize) -> String {
    let start = format!("{:indent$}{key}:", "");
    match value {
        Value::Object(map) => format!("{start}\n{}", mapping(map, indent + 2)),
        Value::Array(items) if items.iter().any(Value::is_object) || !fits(value, start.len()) => {
            let items: String = items.iter().map(|one| list_item(one, indent + 2)).collect();
            format!("{start}\n{items}")
        }
        Value::String(text) => format!("{start} {}\n", scalar(text, "")),
        _ => format!("{start} {}\n", flow(value)),
    }
}

fn list_item(value: &Value, indent: usize) -> String {
    let nests = |map: &Map<String, Value>| map.len() == 1;
    match value {
        Value::Object(map) if nests(map) || !fits(value, indent + 2) => item(map, indent),
        _ => format!("{:indent$}- {}\n", "", flow(value)),
    }
}

fn fits(value: &Value, column: usize) -> bool {
    column + flow(value).chars().count() < WIDTH
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text, ",:()"),
        Value::Array(items) => format!("[{}]", style_text::list(items.iter().map(flow))),
        Value::Object(map) => {
            let members = map.iter().map(|(key, value)| format!("{key}: {}", flow(value)));
            format!("{{{}}}", style_text::list(members))
        }
        other => other.to_string(),
    }
}

/// `reserved` are the marks that this place forbids in a plain scalar.
fn scalar(text: &str, reserved: &str) -> String {
    const NOT_TEXT: [&str; 12] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let is_safe =
        |c: char| (c.is_alphanumeric() || " _-./,:()".contains(c)) && !reserved.contains(c);
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(is_safe)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !NOT_TEXT.contains(&text.to_lowercase().as_str());
    match () {
        () if text.contains(|c| is_invisible(c) || matches!(c, '\u{fffe}' | '\u{ffff}')) => {
            escaped(text)
        }
        () if is_plain => text.into(),
        () => format!("'{}'", text.replace('\'', "''")),
    }
}

/// YAML has no surrogate pairs, so this is not quite JSON.
fn escaped(text: &str) -> String {
    let one = |c: char| match c {
        '\u{fffe}'.. => format!("\\U{:08x}", u32::from(c)),
        _ => {
            let quoted = json_string(&c.to_string(), &[]);
            quoted[1..quoted.len() - 1].to_owned()
        }
    };
    format!("\"{}\"", text.chars().map(one).collect::<String>())
}
