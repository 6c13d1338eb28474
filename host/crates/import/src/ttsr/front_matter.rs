//! Reads a rule file as forgivingly as oh-my-pi does.

use serde_json::{Map, Value};
use style_package::yaml;

use crate::notes::Notes;
use crate::{between, distinct};

pub(super) struct Document {
    /// In camelCase.
    keys: Map<String, Value>,
    pub body: String,
}

impl Document {
    pub(super) fn parse(text: &str, notes: &mut Notes) -> Self {
        let bare = without_comments(text);
        let (front, body) = split(&bare).unwrap_or(("", &bare));
        if let Some((as_written, _)) = split(text)
            && as_written != front
            && as_written.lines().any(has_comment_in_value)
        {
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
            Some(only) => std::slice::from_ref(only),
            None => &[],
        };
        let mut texts = Vec::new();
        for item in items {
            match item.as_str().map(str::trim) {
                Some("") => {}
                Some(text) => texts.push(text.to_owned()),
                None => notes.change(format!(
                    "`{}` in `{key}` is not a string, and is ignored; it needs quotes",
                    style_text::head(&item.to_string(), 60)
                )),
            }
        }
        distinct(texts)
    }
}

fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once("<!--")
        && let Some((_, after)) = inside.split_once("-->")
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

fn has_comment_in_value(line: &str) -> bool {
    line.contains("<!--") && !line.trim_start().starts_with("<!--")
}

/// The front matter and the body.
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
    let mut keys = Map::new();
    for entry in lines.chunk_by(|_, next| continues_entry(next)) {
        if continues_entry(entry[0]) {
            continue;
        }
        let Some((key, value)) = entry[0].split_once(':') else { continue };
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

fn continues_entry(line: &str) -> bool {
    line.is_empty() || line.starts_with([' ', '-', '#'])
}

fn lone_value(text: &str, notes: &mut Notes) -> Value {
    let text = text.trim();
    if let Ok(parsed @ (Value::String(_) | Value::Bool(_))) = yaml::from_str(text) {
        return parsed;
    }
    match between(text, '"').filter(|inner| !inner.replace("\\\"", "").contains('"')) {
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
        joined.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        joined.extend(letters);
    }
    joined
}
