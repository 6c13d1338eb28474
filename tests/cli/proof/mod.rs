//! `style test`, and what `validate` says of rules that cannot fire.

mod forms;
mod lints;
mod outcomes;
mod reading;
mod shipped;
mod world;

use serde_json::Value;

use crate::support::{Run, Sandbox};

/// Every rule has tests, and each has passed. Returns the result.
#[track_caller]
pub(crate) fn assert_proven(source: &str, options: &[&str]) -> Value {
    let run = Sandbox::new().style(&[&["test", source, "--json"], options].concat());
    let result = run.json()["result"].take();
    let rules = result["rules"].as_array().unwrap_or_else(|| panic!("{run:#?}"));
    let cases = rules.iter().flat_map(|rule| rule["cases"].as_array().unwrap());
    let unproved = Vec::from_iter(cases.filter(|case| case["status"] != "passed"));
    assert!(unproved.is_empty(), "{source}: {unproved:#?}");
    assert_eq!(result["untested"], serde_json::json!([]), "{source}");
    assert_eq!(run.code, 0);
    result
}

/// Tests the package of one rule, `it`, which has these keys.
fn test_rule(sandbox: &Sandbox, keys: &str, options: &[&str]) -> Run {
    sandbox.package(&format!("rules:\n  - {{id: it, text: No., {keys}}}\n"));
    let named: &[&str] =
        if options.contains(&"--harness") { &[] } else { &["--harness", "claude,codex,gemini"] };
    sandbox.style(&[&["test", "demo"], named, options].concat())
}

/// For each case, its status on each harness in turn.
#[track_caller]
fn statuses(sandbox: &Sandbox, keys: &str, options: &[&str]) -> Vec<String> {
    let run = test_rule(sandbox, keys, &[&["--json"], options].concat());
    let json = run.json();
    let cases =
        json["result"]["rules"][0]["cases"].as_array().unwrap_or_else(|| panic!("{run:#?}"));
    let on_each = |case: &Value| {
        let harnesses = case["harnesses"].as_array().unwrap().iter();
        Vec::from_iter(harnesses.map(|one| one["status"].as_str().unwrap())).join(" ")
    };
    cases.iter().map(on_each).collect()
}

#[track_caller]
fn assert_passes_everywhere(sandbox: &Sandbox, keys: &str, options: &[&str]) {
    let found = statuses(sandbox, keys, options);
    assert!(
        !found.is_empty() && found.iter().all(|case| case == "passed passed passed"),
        "{keys}: {found:?}"
    );
}
