//! The Gemini CLI codec, which the binary knows only as a file in its home.

mod install;
mod memory;
mod replies;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::format::table::numbered;
use crate::support::{Sandbox, payload, repo};

const ID: &str = "gemini-cli";

/// A STYLE home in which the codec has been added and compiled.
static HOME: LazyLock<BTreeMap<PathBuf, Vec<u8>>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let component = fs::read(repo("plugins/prebuilt/gemini-cli.wasm")).unwrap();
    sandbox.write(sandbox.style_home.join("codecs/gemini-cli.wasm"), component);
    link(&sandbox, &["target: system, text: A."]);
    let mut files = sandbox.files_under(&sandbox.style_home);
    files.retain(|path, _| path.starts_with("codecs") || path.starts_with("state/compiled"));
    files
});

pub(crate) fn add_codec(sandbox: &Sandbox) {
    for (path, bytes) in HOME.iter() {
        sandbox.write(sandbox.style_home.join(path), bytes);
    }
}

pub(crate) fn sandbox() -> Sandbox {
    let sandbox = Sandbox::cold();
    add_codec(&sandbox);
    sandbox
}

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
        let sandbox = sandbox();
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
