//! Lays converted rules out as a package.
//!
//! A rule with one target is one file under `rules/`. The parts of any other are listed in
//! `STYLE.yaml`, and share a file under `text/`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use style_package::plan::estimate;
use style_package::yaml_writer::YamlStyle;
use style_text::diagnostic::{Code, Diagnostic};

use super::Format;
use super::draft::{Converted, Part, one_or_list};

const MANIFEST: &str = "STYLE.yaml";
/// What `budget.per_rule` is when a package does not say.
const DEFAULT_TOKENS: u32 = 400;

pub(crate) fn package(name: &str, format: Format, rules: &[Converted]) -> BTreeMap<String, String> {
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
        for (id, part) in rule.ids().into_iter().zip(&rule.parts) {
            let mut entry = Map::from_iter([("id".into(), id.into())]);
            entry.extend(keys(rule, part));
            entry.insert("file".into(), path.as_str().into());
            entries.push(text_of(YamlStyle::Compact.block_item(&entry, 2)));
        }
        // A leading rule (`---`) must not read as front matter.
        files.insert(path, if body.starts_with("---") { format!("\n{body}") } else { body });
    }
    if files.keys().any(|path| path.starts_with("rules/")) {
        entries.insert(0, "  - from: rules/*.md\n".into());
    }
    let origin = match format {
        Format::Hookify => "hookify",
        Format::Ttsr => "oh-my-pi",
    };
    let name = text_of(YamlStyle::Compact.member("name", &name.into(), 0));
    let manifest = format!(
        "spec: style/v0.3\n{name}version: 0.1.0\ndescription: Rules imported from {origin}.\n\nrules:\n{}",
        entries.join("\n")
    );
    files.insert(MANIFEST.into(), manifest);
    files
}

fn text_of(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

fn keys(rule: &Converted, part: &Part) -> Map<String, Value> {
    let mut keys = part.keys.clone();
    let mut when = Map::new();
    if !part.agents.is_empty() {
        when.insert("agent".into(), one_or_list(&part.agents));
    }
    if !part.conditions.is_empty() {
        when.insert("conditions".into(), json!(part.conditions));
    }
    let size = estimate(&rule.body);
    let optional = [
        ("when", (!when.is_empty()).then(|| when.into())),
        ("max_tokens", (size > DEFAULT_TOKENS).then(|| size.next_multiple_of(100).into())),
        ("enabled", (!rule.enabled).then(|| false.into())),
        ("reason", rule.reason.as_deref().map(Value::from)),
    ];
    keys.extend(optional.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    keys
}

/// Writes all of the files into `dir`, or none.
pub fn save(files: &BTreeMap<String, String>, dir: &Path) -> Result<()> {
    // A file that is already under `rules/` would become a rule of this package.
    let tops = [MANIFEST, "rules", "text"].map(|name| dir.join(name));
    if let Some(taken) = tops.iter().find(|path| path.symlink_metadata().is_ok()) {
        let exists =
            Diagnostic::error(Code::AlreadyExists, format!("{} already exists", taken.display()));
        return Err(exists.help("name another directory with --out").into());
    }
    let mut written = Vec::new();
    let result = files.iter().try_for_each(|(name, text)| {
        let path = dir.join(name);
        let mut write = || {
            fs::create_dir_all(path.parent().unwrap_or(dir))?;
            let mut file = File::create_new(&path)?;
            written.push(path.clone());
            file.write_all(text.as_bytes())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    });
    if result.is_err() {
        written.iter().for_each(|path| drop(fs::remove_file(path)));
        tops.iter().for_each(|path| drop(fs::remove_dir(path)));
    }
    result
}
