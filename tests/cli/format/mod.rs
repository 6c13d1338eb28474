//! `validate` and `plan` through the binary: real codecs, the terminal, JSON and exit codes. The
//! format itself is tested in `host/crates/package/tests`.

mod budgets;
mod files;
mod hints;
mod init;
mod merging;
mod placement;
mod reporting;
mod requires;
pub(crate) mod table;

use serde_json::Value;

use crate::support::{Run, Sandbox};

const ONE_RULE: &str = "rules: [{id: a, target: system, text: A.}]";

fn diagnostics(run: &Run) -> Vec<Value> {
    run.json()["diagnostics"].as_array().unwrap().clone()
}

/// Such as `bad-id, warning block-repeat`.
fn summary<'a>(diagnostics: impl IntoIterator<Item = &'a Value>) -> String {
    let label = |one: &Value| match (one["severity"].as_str(), one["code"].as_str()) {
        (Some("error"), Some(code)) => code.into(),
        (Some("warning"), Some(code)) => format!("warning {code}"),
        _ => panic!("malformed diagnostic: {one}"),
    };
    let labels: Vec<String> = diagnostics.into_iter().map(label).collect();
    labels.join(", ")
}

/// The diagnostics of `validate`, whose exit code must agree with them.
#[track_caller]
fn validate(sandbox: &Sandbox, source: &str) -> Vec<Value> {
    let run = sandbox.style(&["validate", source, "--json"]);
    let found = diagnostics(&run);
    let has_error = found.iter().any(|one| one["severity"] == "error");
    run.exits(has_error.into());
    found
}

/// `plan --json` of the package `demo`.
fn plan(sandbox: &Sandbox, harness: &str, options: &[&str]) -> Run {
    sandbox.style(&[&["plan", "demo", "--json", "--harness", harness], options].concat())
}

/// The rows of a plan for one harness.
fn rows(run: &Run) -> Vec<Value> {
    let rows = run.json()["result"]["harnesses"][0]["rules"].take();
    serde_json::from_value(rows).unwrap_or_else(|error| panic!("{error}: {run:#?}"))
}
