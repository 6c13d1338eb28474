//! Reads hookify's front matter, which looks like YAML and is not.
//!
//! Values are taken as hookify takes them. Where the author plainly wrote YAML that hookify
//! misread, they are taken as meant, with a note.

use std::collections::BTreeMap;

use serde_json::Value;
use style_package::yaml;

use crate::draft::Notes;

const CONDITION_KEYS: [&str; 3] = ["field", "operator", "pattern"];

pub(super) type Keys = BTreeMap<String, String>;

pub(super) struct Document {
    pub keys: Keys,
    pub conditions: Vec<Keys>,
    pub body: String,
}

impl Document {
    pub(super) fn parse(text: &str, notes: &mut Notes) -> Result<Self, String> {
        if !text.starts_with("---") && text.trim_start().starts_with("---") {
            notes.change("hookify skipped this file, which does not begin with `---`");
        }
        let rest = text.trim_start().strip_prefix("---");
        let (front, body) = rest
            .and_then(|rest| rest.split_once("\n---").or_else(|| rest.split_once("---")))
            .ok_or("it has no front matter between two `---` lines")?;
        if front.contains("---") {
            notes.change(
                "hookify ended the front matter at a `---` inside it; here all of it counts",
            );
        }
        let is_content =
            |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let lines: Vec<&str> = front.lines().filter(is_content).collect();
        let mut document =
            Self { keys: Keys::new(), conditions: Vec::new(), body: body.trim().into() };
        document.read(&lines, true, notes);
        Ok(document)
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.keys.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn read(&mut self, lines: &[&str], is_top: bool, notes: &mut Notes) {
        for (key, value, below) in entries(lines) {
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
                "conditions" => self.conditions = conditions(below, notes),
                _ => drop(self.keys.insert(key.into(), scalar(key, value, below, notes))),
            }
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_item(line: &str) -> bool {
    line.trim_start().starts_with('-')
}

/// Each `key: value` at the first line's depth, with the lines that belong under it.
fn entries<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = (&'a str, &'a str, &'a [&'a str])> {
    let depth = lines.first().map_or(0, |line| indent(line));
    let groups = lines.chunk_by(move |_, next| indent(next) > depth || is_item(next));
    groups.filter_map(|group| {
        let (key, value) = group[0].split_once(':')?;
        Some((key.trim(), value.trim(), &group[1..]))
    })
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
    let starts_member = |text: &str| {
        text.split_once(':').is_some_and(|(key, _)| CONDITION_KEYS.contains(&key.trim()))
    };
    let mut members = Vec::new();
    let mut start = 0;
    for (at, _) in first.match_indices(',') {
        if starts_member(&first[at + 1..]) {
            members.push(&first[start..at]);
            start = at + 1;
        } else {
            notes.change("hookify cut a condition short at a comma; here the comma is part of it");
        }
    }
    let lines: Vec<&str> =
        members.into_iter().chain([&first[start..]]).chain(rest.iter().copied()).collect();
    let groups = lines.chunk_by(|_, next| !starts_member(next));
    let keys = groups.filter_map(|group| {
        let (key, value) = group[0].split_once(':')?;
        Some((key.trim().to_owned(), scalar(key.trim(), value.trim(), &group[1..], notes)))
    });
    vec![keys.collect()]
}

fn flow_conditions(text: &str, notes: &mut Notes) -> Vec<Keys> {
    let as_text = |(key, value): (String, Value)| match value {
        Value::String(text) => (key, text),
        other => (key, other.to_string()),
    };
    match yaml::from_str::<Vec<serde_json::Map<String, Value>>>(text) {
        Ok(items) if items.is_empty() => Vec::new(),
        Ok(items) => {
            notes
                .change("hookify could not read conditions in brackets or braces; here they count");
            items.into_iter().map(|item| item.into_iter().map(as_text).collect()).collect()
        }
        // A condition with no keys keeps the rule from being imported without it.
        Err(_) => vec![Keys::new()],
    }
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
    let between = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let inner = between('"').or(between('\'')).unwrap_or(value);
    if inner != value.trim_matches('"').trim_matches('\'') {
        notes.change(format!("hookify stripped a quote that belongs to `{key}`; here it is kept"));
    }
    match between('"').and_then(unescaped) {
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
    text.contains(r"\\").then_some(meant)
}
