//! Reads hookify's front matter, which looks like YAML and is not.
//!
//! Values are taken as hookify takes them. Where the author plainly wrote YAML that hookify
//! misread, they are taken as meant, with a note.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use style_package::yaml;

use super::HookifyError;
use crate::notes::Notes;
use crate::{between, unquoted};

const CONDITION_KEYS: [&str; 3] = ["field", "operator", "pattern"];

pub(super) type Keys = BTreeMap<String, String>;

pub(super) struct Document {
    pub keys: Keys,
    pub conditions: Vec<Keys>,
    pub body: String,
}

impl Document {
    pub(super) fn parse(text: &str, notes: &mut Notes) -> Result<Self, HookifyError> {
        if !text.starts_with("---") && text.trim_start().starts_with("---") {
            notes.change("hookify skipped this file, which does not begin with `---`");
        }
        let rest = text.trim_start().strip_prefix("---");
        let (front, body) = rest
            .and_then(|rest| rest.split_once("\n---").or_else(|| rest.split_once("---")))
            .ok_or(HookifyError::NoFrontMatter)?;
        if front.contains("---") {
            notes.change(
                "hookify ended the front matter at a `---` inside it; here all of it counts",
            );
        }
        let lines: Vec<&str> = front.lines().filter(|line| is_content(line)).collect();
        let mut document =
            Self { keys: Keys::new(), conditions: Vec::new(), body: body.trim().into() };
        document.read(&lines, true, notes);
        Ok(document)
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.keys.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn read(&mut self, lines: &[&str], is_top: bool, notes: &mut Notes) {
        for Entry { key, value, below } in entries(lines) {
            match key {
                "hookify" if is_top && value.is_empty() => {
                    notes.change(
                        "hookify ignored everything under the `hookify:` key; here it counts",
                    );
                    self.read(below, false, notes);
                }
                "conditions" if value.starts_with('[') => {
                    self.conditions = flow_conditions(&[&[value], below].concat().join(" "), notes);
                }
                "conditions" if value.starts_with('{') => {
                    self.conditions = condition(value, below, notes);
                }
                "conditions" if below.first().is_some_and(|line| !is_item(line)) => {
                    notes.change("hookify ignored `conditions`, which is a mapping and no list; here it is one condition");
                    self.conditions = vec![members(below, notes)];
                }
                "conditions" => self.conditions = conditions(below, notes),
                _ => {
                    self.keys.insert(key.into(), scalar(key, value, below, notes));
                }
            }
        }
    }
}

/// One `key: value`, with the lines that belong under it.
struct Entry<'a> {
    key: &'a str,
    value: &'a str,
    below: &'a [&'a str],
}

impl<'a> Entry<'a> {
    fn from_lines(lines: &'a [&'a str]) -> Option<Self> {
        let (first, below) = lines.split_first()?;
        let (key, value) = first.split_once(':')?;
        Some(Self { key: key.trim(), value: value.trim(), below })
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_item(line: &str) -> bool {
    line.trim_start().starts_with('-')
}

/// The entries at the first line's depth.
fn entries<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = Entry<'a>> {
    let depth = indent(lines.first().unwrap_or(&""));
    let groups = lines.chunk_by(move |_, next| indent(next) > depth || is_item(next));
    groups.filter_map(Entry::from_lines)
}

fn conditions(lines: &[&str], notes: &mut Notes) -> Vec<Keys> {
    let items = lines.chunk_by(|_, next| !is_item(next)).filter(|item| is_item(item[0]));
    items.flat_map(|item| condition(item[0].trim_start()[1..].trim(), &item[1..], notes)).collect()
}

fn condition(first: &str, rest: &[&str], notes: &mut Notes) -> Vec<Keys> {
    if first.starts_with('{') {
        return flow_conditions(&format!("[{first} {}]", rest.join(" ")), notes);
    }
    if rest.iter().any(|line| indent(line) < 3) {
        notes.change("hookify ignored a condition's lines that were indented by under three spaces; here they count");
    }
    let mut lines = split_members(first, notes);
    lines.extend(rest);
    vec![members(&lines, notes)]
}

fn members(lines: &[&str], notes: &mut Notes) -> Keys {
    let groups = lines.chunk_by(|_, next| !starts_member(next));
    let mut keys = Keys::new();
    for Entry { key, value, below } in groups.filter_map(Entry::from_lines) {
        keys.insert(key.into(), scalar(key, value, below, notes));
    }
    keys
}

/// Splits `field: a, pattern: b` at each comma that a key follows.
fn split_members<'a>(line: &'a str, notes: &mut Notes) -> Vec<&'a str> {
    let mut members = Vec::new();
    let mut start = 0;
    for (at, _) in line.match_indices(',') {
        if starts_member(&line[at + 1..]) {
            members.push(&line[start..at]);
            start = at + 1;
        } else {
            notes.change("hookify cut a condition short at a comma; here the comma is part of it");
        }
    }
    members.push(&line[start..]);
    members
}

fn starts_member(text: &str) -> bool {
    text.split_once(':').is_some_and(|(key, _)| CONDITION_KEYS.contains(&key.trim()))
}

fn flow_conditions(text: &str, notes: &mut Notes) -> Vec<Keys> {
    match yaml::from_str::<Vec<Map<String, Value>>>(text) {
        Ok(items) if items.is_empty() => Vec::new(),
        Ok(items) => {
            notes
                .change("hookify could not read conditions in brackets or braces; here they count");
            items.into_iter().map(as_keys).collect()
        }
        // A condition with no keys keeps the rule from being imported without it.
        Err(_) => vec![Keys::new()],
    }
}

fn as_keys(mapping: Map<String, Value>) -> Keys {
    let members = mapping.into_iter().map(|(key, value)| match value {
        Value::String(text) => (key, text),
        other => (key, other.to_string()),
    });
    members.collect()
}

fn scalar(key: &str, value: &str, below: &[&str], notes: &mut Notes) -> String {
    if matches!(value, "|" | "|-" | ">" | ">-") && !below.is_empty() {
        notes.change(format!(
            "hookify read `{key}: {value}` as just `{value}`; here it is the lines below"
        ));
        let lines: Vec<&str> = below.iter().map(|line| line.trim()).collect();
        return lines.join(if value.starts_with('|') { "\n" } else { " " });
    }
    let value = match without_comment(key, value) {
        Some(bare) => {
            notes.change(format!(
                "hookify took the comment after `{key}` as part of it; here it is not"
            ));
            bare
        }
        None => value,
    };
    let inner = unquoted(value);
    if inner != value.trim_matches('"').trim_matches('\'') {
        notes.change(format!("hookify stripped a quote that belongs to `{key}`; here it is kept"));
    }
    match between(value, '"').and_then(unescaped) {
        Some(meant) => {
            notes.change(format!(
                "hookify did not undo the YAML escapes in `{key}`; here it is `{meant}`"
            ));
            meant
        }
        None => inner.into(),
    }
}

/// In a pattern, only what follows a closing quote is surely a comment.
fn without_comment<'a>(key: &str, value: &'a str) -> Option<&'a str> {
    if key != "pattern" {
        return value.split_once(" #").map(|(bare, _)| bare.trim_end());
    }
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\'') && !value.ends_with(*c))?;
    let bare = value.rsplit_once(" #")?.0.trim_end();
    (bare.len() > 1 && bare.ends_with(quote)).then_some(bare)
}

/// `\\s` as `\s`, provided that every backslash is doubled in that way.
fn unescaped(text: &str) -> Option<String> {
    let mut meant = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        meant.push(if c == '\\' {
            chars.next().filter(|next| matches!(next, '\\' | '"'))?
        } else {
            c
        });
    }
    // In `C:\\Users`, the backslash stands for itself.
    let mut chars = meant.chars();
    while chars.any(|c| c == '\\') {
        chars.next().filter(|c| !c.is_alphabetic() || "bBdDsSwWntAZ".contains(*c))?;
    }
    if text.contains(r"\\") { Some(meant) } else { None }
}
