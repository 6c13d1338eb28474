//! Reads a rule file as forgivingly as oh-my-pi does.

use serde_json::{Map, Value};
use style_package::yaml;

use crate::draft::{Notes, distinct};

pub(super) struct Document {
    /// In camelCase.
    keys: Map<String, Value>,
    pub body: String,
}

impl Document {
    pub(super) fn parse(text: &str, notes: &mut Notes) -> Self {
        let bare = without_comments(text);
        let (front, body) = split(&bare).unwrap_or(("", &bare));
        let is_cut = |line: &str| line.contains("<!--") && !line.trim_start().starts_with("<!--");
        if split(text).is_some_and(|(own, _)| own != front && own.lines().any(is_cut)) {
            notes.remark(
                "text between `<!--` and `-->` is dropped even from a value, as in oh-my-pi",
            );
        }
        let front = front.replace('\t', "  ");
        let keys = mapping(&front).unwrap_or_else(|| key_by_key(&front, notes));
        let keys = keys.into_iter().map(|(key, value)| (camel_case(&key), value)).collect();
        Self { keys, body: body.trim().into() }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.keys.get(key).filter(|value| !value.is_null())
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// One string or a list of them: trimmed, and each once.
    pub(super) fn strings(&self, key: &str, notes: &mut Notes) -> Vec<String> {
        let items = match self.get(key) {
            Some(Value::Array(items)) => items.as_slice(),
            one => one.map_or(&[][..], std::slice::from_ref),
        };
        let texts = items.iter().filter_map(|item| {
            if !item.is_string() {
                let shown = style_text::head(&item.to_string(), 60).to_owned();
                notes.change(format!(
                    "`{shown}` in `{key}` is not a string, and is ignored; it needs quotes"
                ));
            }
            item.as_str().map(str::trim).filter(|text| !text.is_empty()).map(String::from)
        });
        distinct(texts)
    }
}

fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, (_, after))) = rest
        .split_once("<!--")
        .and_then(|(before, inside)| Some((before, inside.split_once("-->")?)))
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

fn split(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix("---")?.split_once("\n---")
}

fn mapping(text: &str) -> Option<Map<String, Value>> {
    match yaml::from_str(text).ok()? {
        Value::Object(map) => Some(map),
        Value::Null => Some(Map::new()),
        _ => None,
    }
}

/// Each unindented key with the lines under it. A value that is not YAML is taken as typed.
fn key_by_key(front: &str, notes: &mut Notes) -> Map<String, Value> {
    notes.remark("the front matter is not valid YAML, and was read one key at a time");
    let lines: Vec<&str> = front.lines().collect();
    let continues = |line: &str| line.is_empty() || line.starts_with([' ', '-', '#']);
    let mut keys = Map::new();
    for entry in lines.chunk_by(|_, next| continues(next)) {
        let Some((key, value)) = entry[0].split_once(':').filter(|_| !continues(entry[0])) else {
            continue;
        };
        let value = match mapping(&entry.join("\n")).and_then(|mut map| map.remove(key)) {
            Some(parsed) => parsed,
            None if value.trim().is_empty() => {
                notes.change(format!(
                    "oh-my-pi could not read the list under `{key}`; here it counts"
                ));
                let items = entry[1..].iter().filter_map(|line| line.trim().strip_prefix("- "));
                items.map(|item| lone_value(item, notes)).collect()
            }
            None => lone_value(value, notes),
        };
        keys.insert(key.trim().into(), value);
    }
    keys
}

fn lone_value(text: &str, notes: &mut Notes) -> Value {
    let text = text.trim();
    if let Ok(parsed @ (Value::String(_) | Value::Bool(_))) = yaml::from_str(text) {
        return parsed;
    }
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|inner| !inner.replace("\\\"", "").contains('"')) {
        Some(inner) => {
            notes.change(format!(
                "`{text}` has an escape that YAML lacks, so oh-my-pi kept the quotes as part of it; here they are not"
            ));
            inner.into()
        }
        None => text.into(),
    }
}

fn camel_case(key: &str) -> String {
    let mut words = key.split('-');
    let mut joined = String::from(words.next().unwrap_or_default());
    for word in words {
        let mut letters = word.chars();
        joined.extend(
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters),
        );
    }
    joined
}
