//! The editor schema and the loader agree.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, repo};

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
    ("/definitions/exception", "rules: [{when: {conditions: [{command: a, unless: {zzzzzz: 1}}]}}]"),
    ("/definitions/earlier", "rules: [{when: {conditions: [{earlier: {zzzzzz: 1}}]}}]"),
    ("/definitions/condition/properties/in", "rules: [{when: {conditions: [{changed: a, in: zzzzzz}]}}]"),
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
fn the_manual_has_a_row_for_each_action_field_and_operator() {
    let page = fs::read_to_string(repo("docs/rules.md")).unwrap();
    let first_cells: String =
        page.lines().filter_map(|row| row.strip_prefix("| ")?.split(" | ").next()).collect();
    for pointer in ["rule/properties/action", "field", "condition/properties/op"] {
        for word in schema_words(&format!("/definitions/{pointer}")) {
            assert!(first_cells.contains(&format!("`{word}`")), "{word}");
        }
    }
}

#[test]
fn the_schema_of_a_single_file_has_the_keys_of_a_package_and_a_rule() {
    let mut keys = &schema_words("") | &schema_words("/definitions/rule");
    keys.retain(|key| !["rules", "native_hooks", "from", "file", "text"].contains(&key.as_str()));
    assert_eq!(schema_words("/definitions/singleFile"), keys);
}
