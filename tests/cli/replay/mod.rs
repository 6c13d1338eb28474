//! `style replay`, and the rules on the model's words, which read the same transcripts.

mod confinement;
mod evidence;
mod finding;
mod traces;
mod transcripts;
mod words;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repo};

const ALL: [&str; 3] = ["claude-code", "codex", "gemini-cli"];

/// With all three codecs, and these rules as the package `demo`.
fn sandbox(rules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.package(&format!("rules:\n{rules}"));
    sandbox
}

/// One session, played on each harness in `/home/dev/project`.
fn sample(harness: &str) -> String {
    fs::read_to_string(repo(&format!("fixtures/transcripts/{harness}.jsonl"))).unwrap()
}

fn replay(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.style(&[&["replay", "--package", "demo", "--json"], args].concat())
}

/// The result of replaying this text.
#[track_caller]
fn result_of(sandbox: &Sandbox, transcript: impl AsRef<[u8]>, args: &[&str]) -> Value {
    sandbox.write("past.jsonl", transcript);
    replay(sandbox, &[&["past.jsonl"], args].concat()).ok().json()["result"].take()
}

#[track_caller]
pub(crate) fn rule<'a>(result: &'a Value, id: &str) -> &'a Value {
    result["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap()
}

/// How often each rule fired, by id.
pub(crate) fn fired(result: &Value) -> Value {
    let rules = result["rules"].as_array().unwrap().iter();
    rules.map(|rule| (rule["id"].as_str().unwrap(), json!(rule["fired"]))).collect()
}
