//! From a payload to a reply, through `explain` and `hook`.

mod agreement;
mod conditions;
mod dedup;
mod exit_codes;
mod explain;
mod facts;
mod failures;
mod guidance;
mod interrupts;
mod limits;
mod native_hooks;
mod odd_payloads;
mod ordering;
mod paths;
mod payloads;
mod replies;
mod selectors;
mod templates;
mod traces;

use serde_json::{Value, json};

use crate::format::table::{assert_cases, numbered};
use crate::support::{Run, Sandbox, payload};

/// The keys of a rule that blocks `rm`.
const NO_RM: &str = "target: tool, tool: shell, action: block, text: No rm., when: {conditions: \
    [{field: tool.input.command, op: shell_regex, pattern: '^rm( |$)'}]}";

/// The payload with these keys replaced; a null removes its key.
fn changed(mut payload: Value, changes: Value) -> Value {
    let keys = payload.as_object_mut().unwrap();
    keys.extend(changes.as_object().unwrap().clone());
    keys.retain(|_, value| !value.is_null());
    payload
}

/// A shell call that is about to run, made directly rather than from a script.
fn before(harness: &str, command: &str) -> Value {
    let call = json!({"tool_input": {"command": command}, "tool_use_id": "call_1"});
    changed(payload(harness, "PreToolUse-shell"), call)
}

fn after(harness: &str) -> Value {
    payload(harness, "PostToolUse-shell")
}

fn prompt(harness: &str) -> Value {
    payload(harness, "UserPromptSubmit-plain")
}

fn start(harness: &str, source: &str) -> Value {
    let startup = payload(harness, "SessionStart-startup");
    changed(startup, json!({"source": source}))
}

fn subagent_start(harness: &str) -> Value {
    match harness {
        "codex" => payload(harness, "SubagentStart-default"),
        _ => payload(harness, "SubagentStart-general-purpose"),
    }
}

/// The exact refusal of a tool call.
fn refusal(reason: &str) -> String {
    let output = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    });
    json!({"hookSpecificOutput": output}).to_string()
}

/// The text at `pointer` in a reply, which is either JSON or nothing at all.
#[track_caller]
fn text_at(stdout: &str, pointer: &str) -> String {
    if stdout.is_empty() {
        return String::new();
    }
    let reply: Value = serde_json::from_str(stdout).unwrap_or_else(|_| panic!("{stdout}"));
    let text = reply.pointer(pointer).and_then(Value::as_str);
    text.unwrap_or_default().into()
}

#[track_caller]
fn context(stdout: &str) -> String {
    text_at(stdout, "/hookSpecificOutput/additionalContext")
}

#[track_caller]
fn explain_piped(sandbox: &Sandbox, harness: &str, payload: &Value, options: &[&str]) -> Run {
    let args = ["explain", "--harness", harness, "--payload", "-"];
    let run = sandbox.style_with_input(&[&args, options].concat(), payload.to_string());
    run.ok()
}

/// The `result` of `explain --json`.
struct Explained(Value);

impl Explained {
    #[track_caller]
    fn of(sandbox: &Sandbox, harness: &str, payload: &Value, options: &[&str]) -> Self {
        let run = explain_piped(sandbox, harness, payload, &[options, &["--json"]].concat());
        Self(run.json()["result"].take())
    }

    /// With the package `demo`, which need not be installed.
    #[track_caller]
    fn demo(sandbox: &Sandbox, harness: &str, payload: &Value) -> Self {
        Self::of(sandbox, harness, payload, &["--package", "demo"])
    }

    fn stdout(&self) -> &str {
        self.0["wire"]["stdout"].as_str().unwrap()
    }

    /// What one stage made of the rule `r{at}`, or `absent` if that was no candidate.
    fn step(&self, at: usize, stage: &str) -> String {
        let id = format!("demo/r{at}@");
        let mut entries = self.0["entries"].as_array().unwrap().iter();
        let entry = entries.find(|entry| entry["id"].as_str().unwrap().starts_with(&id));
        let step = entry.map_or("absent", |entry| entry[stage].as_str().unwrap());
        step.into()
    }
}

/// Rules that differ only where `rule` has `…`, and the stage at which they are compared.
struct Probe<'a> {
    sandbox: &'a Sandbox,
    rule: &'a str,
    stage: &'a str,
}

impl Probe<'_> {
    #[track_caller]
    fn assert(&self, harness: &str, payload: &Value, cases: &[(&str, &str)]) {
        self.assert_with(&[], harness, payload, cases);
    }

    #[track_caller]
    fn assert_with(
        &self,
        options: &[&str],
        harness: &str,
        payload: &Value,
        cases: &[(&str, &str)],
    ) {
        let rules = cases.iter().map(|(case, _)| self.rule.replace('…', case));
        let rules = rules.map(|keys| format!("text: A., {keys}"));
        self.sandbox.package(&numbered("rules", rules));
        let options = [options, &["--package", "demo"]].concat();
        let explained = Explained::of(self.sandbox, harness, payload, &options);
        let mut steps = (0..).map(|at| explained.step(at, self.stage));
        assert_cases(cases, |_| steps.next().unwrap());
    }
}
