//! Lays converted rules out as a package.
//!
//! A rule with one target is one file under `rules/`. The parts of any other are listed in
//! `STYLE.yaml`, and share a file under `text/`.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use style_package::plan::estimate;
use style_package::yaml_writer::YamlStyle;

use crate::Format;
use crate::conditions::one_or_list;
use crate::converted::{ConvertedRule, Part};

pub(crate) const MANIFEST: &str = "STYLE.yaml";
/// What `budget.per_rule` is when a package does not say.
const DEFAULT_TOKENS: u32 = 400;

pub(crate) fn package(
    name: &str,
    format: Format,
    rules: &[ConvertedRule],
) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut entries = Vec::new();
    for rule in rules {
        let body = format!("{}\n", rule.body.replace("{{", r"\{{"));
        if let [part] = rule.parts.as_slice() {
            let front = text_of(YamlStyle::Compact.mapping(&keys(rule, part), 0));
            files.insert(format!("rules/{}.md", rule.id), format!("---\n{front}---\n\n{body}"));
            continue;
        }
        let path = format!("text/{}.md", rule.id);
        entries.extend(manifest_entries(rule, &path));
        // A leading rule (`---`) must not read as front matter.
        files.insert(path, if body.starts_with("---") { format!("\n{body}") } else { body });
    }
    if files.keys().any(|path| path.starts_with("rules/")) {
        entries.insert(0, "  - from: rules/*.md\n".into());
    }
    files.insert(MANIFEST.into(), manifest(name, format, &entries));
    files
}

/// An entry of `rules` for each part, all with their text in the file `text_path`.
fn manifest_entries(rule: &ConvertedRule, text_path: &str) -> Vec<String> {
    let mut entries = Vec::new();
    for (id, part) in rule.ids().into_iter().zip(&rule.parts) {
        let mut entry = Map::from_iter([("id".into(), id.into())]);
        entry.extend(keys(rule, part));
        entry.insert("file".into(), text_path.into());
        entries.push(text_of(YamlStyle::Compact.block_item(&entry, 2)));
    }
    entries
}

fn manifest(name: &str, format: Format, entries: &[String]) -> String {
    let origin = match format {
        Format::Hookify => "hookify",
        Format::Ttsr => "oh-my-pi",
    };
    let name = text_of(YamlStyle::Compact.member("name", &name.into(), 0));
    format!(
        "spec: style/v0.3\n{name}version: 0.1.0\ndescription: Rules imported from {origin}.\n\nrules:\n{}",
        entries.join("\n")
    )
}

fn text_of(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

fn keys(rule: &ConvertedRule, part: &Part) -> Map<String, Value> {
    let mut keys = part.keys.clone();
    let mut when = Map::new();
    if !part.agents.is_empty() {
        when.insert("agent".into(), one_or_list(&part.agents));
    }
    if !part.conditions.is_empty() {
        when.insert("conditions".into(), json!(part.conditions));
    }
    if !when.is_empty() {
        keys.insert("when".into(), when.into());
    }
    let tokens = estimate(&rule.body);
    if tokens > DEFAULT_TOKENS {
        keys.insert("max_tokens".into(), tokens.next_multiple_of(100).into());
    }
    if !rule.enabled {
        keys.insert("enabled".into(), false.into());
    }
    if let Some(reason) = &rule.reason {
        keys.insert("reason".into(), reason.as_str().into());
    }
    keys
}
