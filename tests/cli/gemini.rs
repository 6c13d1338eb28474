//! The Gemini CLI codec.

mod install;
mod memory;
mod replies;

use serde_json::{Value, json};

use crate::format::table::numbered;
use crate::support::{Sandbox, payload};

const ID: &str = "gemini-cli";

#[track_caller]
fn link(sandbox: &Sandbox, rules: &[&str]) {
    sandbox.package(&numbered("rules", rules));
    sandbox.style(&["link", "demo", "--harness", "gemini", "--yes"]).ok();
}

/// A session under some rules.
struct Session(Sandbox);

impl Session {
    #[track_caller]
    fn under(rules: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        link(&sandbox, rules);
        Self(sandbox)
    }

    /// The reply to a captured payload with these keys replaced.
    #[track_caller]
    fn send(&self, name: &str, changes: Value) -> String {
        let mut payload = payload(ID, name);
        payload["session_id"] = json!("one");
        payload["cwd"] = json!(self.0.project);
        let keys = payload.as_object_mut().unwrap();
        keys.extend(changes.as_object().unwrap().clone());
        self.0.hook(ID, &payload).stdout
    }
}

const PASS: &str = "{}";

fn refusal(reason: &str) -> String {
    json!({"decision": "deny", "reason": reason}).to_string()
}

fn context(event: &str, text: &str) -> String {
    json!({"hookSpecificOutput": {"additionalContext": text, "hookEventName": event}}).to_string()
}
