//! The docs and the editor schema say what the binary does.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Sandbox, manifest, repo};

/// The text of each file below `dir` that has this extension.
fn texts_under(dir: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    let mut pending = vec![repo(dir)];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|own| own == extension) {
            let text = fs::read_to_string(&path).unwrap();
            found.push((path, text));
        }
    }
    found
}

fn pages() -> Vec<(PathBuf, String)> {
    [texts_under("README.md", "md"), texts_under("docs", "md")].concat()
}

/// The package that a YAML example shows all or part of. `format:` starts our other files.
fn package_of(example: &str) -> Option<String> {
    let has_key = |key| example.lines().any(|line| line.starts_with(key));
    match () {
        () if has_key("format:") => None,
        () if has_key("spec:") => Some(example.into()),
        () if has_key("rules:") || has_key("native_hooks:") => Some(manifest("demo", example)),
        () => Some(manifest("demo", &format!("rules:\n{example}"))),
    }
}

#[test]
fn every_yaml_example_is_valid_without_a_warning() {
    let sandbox = Sandbox::new();
    let mut checked = 0;
    for (path, page) in pages() {
        let blocks = page.split("```yaml\n").skip(1);
        for package in blocks.filter_map(|block| package_of(block.split("```").next()?)) {
            sandbox.write("demo/STYLE.yaml", &package);
            let run = sandbox.style(&["validate", "demo"]);
            let outcome = (run.stdout.as_str(), run.stderr.as_str());
            assert_eq!(outcome, ("valid\n", ""), "{}:\n{package}", path.display());
            checked += 1;
        }
    }
    assert_ne!(checked, 0);
}

/// The values or keys that the schema allows in one place.
fn schema_words(pointer: &str) -> BTreeSet<String> {
    let schema = fs::read(repo("host/templates/style.schema.json")).unwrap();
    let schema: Value = serde_json::from_slice(&schema).unwrap();
    let place = schema.pointer(pointer).unwrap();
    match place["properties"].as_object() {
        Some(properties) => properties.keys().cloned().collect(),
        None => serde_json::from_value(place["enum"].clone()).unwrap(),
    }
}

/// A place in the schema, and a package with the word `zzzzzz` in that place.
#[rustfmt::skip]
const VOCABULARIES: &[(&str, &str)] = &[
    ("", "zzzzzz: 1"),
    ("/properties/requires", "requires: {zzzzzz: 1}"),
    ("/properties/settings/items", "settings: [{zzzzzz: 1}]"),
    ("/properties/budget", "budget: {zzzzzz: 1}"),
    ("/properties/budget/properties/on", "budget: {on: zzzzzz}"),
    ("/properties/defaults", "defaults: {zzzzzz: 1}"),
    ("/definitions/rule", "rules: [{zzzzzz: 1}]"),
    ("/definitions/rule/properties/target", "rules: [{target: zzzzzz}]"),
    ("/definitions/rule/properties/action", "rules: [{action: zzzzzz}]"),
    ("/definitions/rule/properties/at", "rules: [{at: zzzzzz}]"),
    ("/definitions/rule/properties/repeat", "rules: [{repeat: zzzzzz}]"),
    ("/definitions/rule/properties/mode", "rules: [{mode: zzzzzz}]"),
    ("/definitions/rule/properties/fail", "rules: [{fail: zzzzzz}]"),
    ("/definitions/rule/properties/fallback", "rules: [{fallback: zzzzzz}]"),
    ("/definitions/rule/properties/tests", "rules: [{tests: {zzzzzz: 1}}]"),
    ("/definitions/category", "rules: [{target: tool, tool: zzzzzz}]"),
    ("/definitions/event", "rules: [{target: event, event: zzzzzz}]"),
    ("/definitions/access", "rules: [{target: file, access: zzzzzz}]"),
    ("/definitions/source", "rules: [{sources: zzzzzz}]"),
    ("/definitions/when", "rules: [{when: {zzzzzz: 1}}]"),
    ("/definitions/when/properties/harness", "rules: [{when: {harness: {zzzzzz: 1}}}]"),
    ("/definitions/condition", "rules: [{when: {conditions: [{zzzzzz: 1}]}}]"),
    ("/definitions/field", "rules: [{when: {conditions: [{field: zzzzzz}]}}]"),
    ("/definitions/condition/properties/op", "rules: [{when: {conditions: [{field: cwd, op: zzzzzz}]}}]"),
    ("/definitions/native_hook", "native_hooks: [{zzzzzz: 1}]"),
    ("/definitions/native_hook/properties/fallback", "native_hooks: [{fallback: zzzzzz}]"),
    ("/definitions/native_mapping", "native_hooks: [{codex: {zzzzzz: 1}}]"),
];

#[test]
fn the_schema_has_exactly_the_keys_and_values_that_the_loader_accepts() {
    let sandbox = Sandbox::new();
    for (pointer, package) in VOCABULARIES {
        sandbox.package(package);
        let run = sandbox.style(&["validate", "demo"]).exits(1);
        let marker = "`zzzzzz`; expected one of: ";
        let listed = run.stderr.lines().find_map(|line| line.split_once(marker));
        let (_, listed) = listed.unwrap_or_else(|| panic!("{package}: {run:#?}"));
        // The schema has a pattern for the one word that is a placeholder.
        let words = listed.split(", ").filter(|word| *word != "tool.input.PATH");
        let words = words.map(String::from).collect();
        assert_eq!(schema_words(pointer), words, "{pointer}");
    }
}

#[test]
fn the_schema_of_a_single_file_has_the_keys_of_a_package_and_a_rule() {
    let mut keys = &schema_words("") | &schema_words("/definitions/rule");
    keys.retain(|key| !["rules", "native_hooks", "from", "file", "text"].contains(&key.as_str()));
    assert_eq!(schema_words("/definitions/singleFile"), keys);
}

/// What stands before a diagnostic's code where it is an argument.
const TAKE_A_CODE: &str = "error( warning( error_with_help( Finding::new( forbid( required( \
    shaped( integer( wrong_type( unknown_keys( over( Err(( ok_or(( span,";

/// Codes reach diagnostics as such arguments, through constants, and through tables whose rows
/// start with one.
fn codes_in(source: &str) -> Vec<&str> {
    let is_code = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_lowercase() || c == 'T')
            && (text.chars().skip(1)).all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
    };
    let literal_at = |(at, _)| {
        let (text, _) = source[at + 1..].split_once('"')?;
        let before: &str = source[..at].trim_end();
        let is_argument = TAKE_A_CODE.split(' ').any(|call| before.ends_with(call));
        let is_stored = before.ends_with("&str =")
            || before.strip_suffix('(').is_some_and(|rest| rest.ends_with(' '));
        let makes_diagnostics = source.contains("Report") || source.contains("Finding");
        let is_wanted = is_argument || (is_stored && makes_diagnostics && text.contains('-'));
        (is_wanted && is_code(text)).then_some(text)
    };
    source.match_indices('"').filter_map(literal_at).collect()
}

#[test]
fn every_diagnostic_code_is_documented() {
    let sources = [texts_under("host/src", "rs"), texts_under("plugins", "rs")].concat();
    let codes: BTreeSet<&str> = sources.iter().flat_map(|(_, text)| codes_in(text)).collect();
    // One for each way of spelling a code, in case the search goes blind.
    for code in ["symlink", "T002", "invalid-schema", "block-repeat", "hooks-untrusted"] {
        assert!(codes.contains(code), "{code} was not found");
    }
    let docs: String = pages().into_iter().map(|(_, text)| text).collect();
    let rows: String = docs.lines().filter(|line| line.starts_with("| `")).collect();
    // A package's name looks like a code.
    let is_missing = |code: &&str| *code != "gated-loop" && !rows.contains(&format!("`{code}`"));
    let missing: Vec<&str> = codes.into_iter().filter(is_missing).collect();
    assert_eq!(missing, [""; 0]);
}
