//! `doctor`, `stats`, `log`, `record`, `mute`, and what the hook leaves for them.

mod doctor;
mod evidence;
mod log;
mod mute;
mod record;
mod reminders;
mod stats;
mod terminal;
mod tools;
mod upkeep;

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::install::site::{Scope, Site, payload_in, text};
use crate::support::Run;

const RULES: &str = "rules:
  - {id: no-rm, target: tool, tool: shell, action: block, text: No rm., when: {conditions: [{command: rm}]}}
  - {id: tip, target: tool, tool: shell, at: before, text: Mind the step.}
  - {id: idle, target: tool, tool: shell, action: block, text: Never., when: {conditions: [{command: dd}]}}
";

/// A rule whose check cannot run.
const BROKEN: &str = "  - {id: broken, target: tool, tool: shell, at: before, text: A., \
    when: {conditions: [{command: make}, {fails: no-such-program}]}}\n";

/// With these rules as the package `demo`, linked for both harnesses.
#[track_caller]
fn linked(scope: Scope, rules: &str) -> Site {
    let site = Site::new(scope);
    site.package(rules);
    site.linked()
}

fn shell(site: &Site, harness: &str, session: &str, command: &str) -> Value {
    let mut call = payload_in(harness, "PreToolUse-shell", &site.project);
    call["session_id"] = json!(session);
    call["tool_use_id"] = json!("call_1");
    call["tool_input"] = json!({"command": command});
    call
}

/// Has Claude Code's hook answer a shell call.
#[track_caller]
fn call(site: &Site, session: &str, command: &str) -> Run {
    site.hook("claude-code", &shell(site, "claude-code", session, command))
}

#[track_caller]
fn result(site: &Site, args: &[&str]) -> Value {
    site.run(args).ok().json()["result"].take()
}

#[track_caller]
fn logged(site: &Site) -> Vec<Value> {
    serde_json::from_value(result(site, &["log"])["entries"].take()).unwrap()
}

/// The message of a `--json` run's first diagnostic with this code.
#[track_caller]
fn message(run: &Run, code: &str) -> String {
    let json = run.json();
    let found = json["diagnostics"].as_array().unwrap().iter().find(|one| one["code"] == code);
    text(&found.unwrap_or_else(|| panic!("no {code} in {run:#?}"))["message"])
}

fn age(path: &Path, days: u64) {
    let time = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
    File::open(path).unwrap().set_modified(time).unwrap();
}
