//! Every rule that we ship carries cases on both sides. The tests of each package play them.

use std::fs;

use serde_json::Value;

use crate::support::repo;

/// The rules of each package in and below `dir`, with the file that they are in.
fn rules_under(dir: &str) -> Vec<(String, Value)> {
    let mut rules = Vec::new();
    for entry in ignore::Walk::new(repo(dir)) {
        let path = entry.unwrap().path().display().to_string();
        let text = || fs::read_to_string(&path).unwrap();
        let parse = |yaml: &str| serde_saphyr::from_str::<Value>(yaml).unwrap();
        let own = if path.ends_with("/STYLE.yaml") {
            parse(&text())["rules"].as_array().cloned().unwrap_or_default()
        } else if path.ends_with(".style.md") {
            vec![parse(text().split("---\n").nth(1).unwrap())]
        } else {
            continue;
        };
        rules.extend(own.into_iter().map(|rule| (path.clone(), rule)));
    }
    rules
}

#[test]
fn every_built_in_and_example_rule_has_a_case_that_fires_and_one_that_is_quiet() {
    for dir in ["host/packs", "examples"] {
        let rules = rules_under(dir);
        assert!(!rules.is_empty(), "{dir}");
        for (path, rule) in rules {
            let has = |side| rule["tests"][side].as_array().is_some_and(|cases| !cases.is_empty());
            let is_standing = rule["target"] == "system" && rule["when"].is_null();
            assert!(has("fires") && (has("quiet") || is_standing), "{path}: {}", rule["id"]);
        }
    }
}
