//! Packages around the components that misbehave on request.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, payload, repo};

pub(super) fn component(name: &str) -> Vec<u8> {
    fs::read(repo(&format!("fixtures/components/{name}.wasm"))).unwrap()
}

/// Compiling the rogues takes far longer than a test, so it is done once.
static COMPILED: LazyLock<BTreeMap<PathBuf, Vec<u8>>> = LazyLock::new(|| {
    let sandbox = with_components(Sandbox::new());
    sandbox.link(&format!(
        "plugins: [{{id: rogue, path: predicate.wasm}}, {{id: hook, path: hook.wasm}}]\n{}",
        rules(&["do: it"], "")
    ));
    sandbox.files_under(&sandbox.style_home.join("state/compiled"))
});

fn with_components(sandbox: Sandbox) -> Sandbox {
    sandbox.write("demo/predicate.wasm", component("rogue-predicate"));
    sandbox.write("demo/hook.wasm", component("rogue-hook"));
    sandbox
}

/// The package `demo` has the rogues as `predicate.wasm` and `hook.wasm`, and no manifest yet.
pub(super) fn sandbox() -> Sandbox {
    let sandbox = with_components(Sandbox::cold());
    for (path, bytes) in COMPILED.iter() {
        sandbox.write(sandbox.style_home.join("state/compiled").join(path), bytes);
    }
    sandbox
}

/// For each `with`, a rule that blocks the command `case-N` with the message of the predicate
/// `rogue`. `keys` go into each.
pub(super) fn rules(withs: &[impl AsRef<str>], keys: &str) -> String {
    let rule = |(at, with): (usize, &str)| {
        format!(
            "  - {{id: r{at}, target: tool, tool: shell, action: block, text: '{{{{predicate.message}}}}', \
             when: {{conditions: [{{command: case-{at}}}, {{predicate: rogue, with: {{{with}}}}}]}}, {keys}}}\n"
        )
    };
    let rules: String = withs.iter().map(AsRef::as_ref).enumerate().map(rule).collect();
    format!("rules:\n{rules}")
}

/// `allow` is what stands between the braces of the predicate's grants. The rules fail open, so
/// that a failure is a notice, and a refusal is the predicate's own.
pub(super) fn package(allow: &str, withs: &[impl AsRef<str>]) -> String {
    let plugin = format!("{{id: rogue, path: predicate.wasm, allow: {{{allow}}}}}");
    format!("plugins: [{plugin}]\n{}", rules(withs, "fail: open"))
}

pub(super) fn linked(allow: &str, withs: &[impl AsRef<str>]) -> Sandbox {
    let sandbox = sandbox();
    sandbox.link(&package(allow, withs));
    sandbox
}

pub(super) fn shell_call(sandbox: &Sandbox, session: &str, command: &str) -> Value {
    let mut call = payload("claude-code", "PreToolUse-shell");
    call["tool_input"] = json!({"command": command});
    call["session_id"] = json!(session);
    call["cwd"] = json!(sandbox.project);
    call
}

/// What a hook told the harness about a tool call.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Told {
    pub refusal: String,
    pub context: String,
    pub notice: String,
}

impl Told {
    #[track_caller]
    pub(super) fn by(run: &Run) -> Self {
        let reply = if run.stdout.is_empty() { Value::Null } else { run.json() };
        let text = |pointer| reply.pointer(pointer).and_then(Value::as_str).unwrap_or("").into();
        Self {
            refusal: text("/hookSpecificOutput/permissionDecisionReason"),
            context: text("/hookSpecificOutput/additionalContext"),
            notice: text("/systemMessage"),
        }
    }

    /// The predicate's message, out of its fence.
    #[track_caller]
    pub(super) fn message(&self) -> String {
        let quoted = self.refusal.split_once('>').and_then(|(_, rest)| rest.rsplit_once('<'));
        serde_json::from_str(quoted.unwrap_or_else(|| panic!("no message in {self:#?}")).0).unwrap()
    }

    /// The call went through, and the user heard which plugin failed and why.
    #[track_caller]
    pub(super) fn assert_stopped(&self, why: &str) {
        let is_told = self.notice.contains("`rogue`") && self.notice.contains(why);
        assert!(is_told && self.refusal.is_empty(), "expected {why:?} in {self:#?}");
    }
}

#[track_caller]
pub(super) fn run_in(sandbox: &Sandbox, session: &str, command: &str) -> Told {
    Told::by(&sandbox.hook("claude-code", &shell_call(sandbox, session, command)))
}

/// Sets off the rule for the `with` at this position.
#[track_caller]
pub(super) fn case(sandbox: &Sandbox, at: usize) -> Told {
    run_in(sandbox, "session", &format!("case-{at}"))
}
