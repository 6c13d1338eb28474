//! Components that were built against a released contract, and never again.

use super::rogue;
use crate::support::Sandbox;

#[test]
fn a_predicate_and_a_hook_of_version_1_still_run() {
    let sandbox = Sandbox::new();
    sandbox.write("demo/predicate.wasm", rogue::component("v1/predicate"));
    sandbox.write("demo/hook.wasm", rogue::component("v1/hook"));
    sandbox.write("notes", "read");
    sandbox.link(&format!(
        "plugins:
  - {{id: rogue, path: predicate.wasm, allow: {{read: [notes], state: true}}}}
  - {{id: hook, path: hook.wasm}}
native_hooks: [{{id: old, codex: {{event: Stop, plugin: hook}}}}]\n{}",
        rogue::rules(&["do: read, path: notes", "do: count", "do: describe"], "")
    ));
    let messages = [0, 1, 2].map(|at| rogue::case(&sandbox, at).message());
    assert_eq!(messages, ["read", "1", "tool.pre [case-2] []"]);
    let hook = ["hook", "--harness", "codex", "--event", "Stop", "--native", "demo/old"];
    assert_eq!(sandbox.style_with_input(&hook, "{}").ok().stdout, "codex Stop");
}

#[test]
fn a_codec_of_version_1_still_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("codec.wasm", rogue::component("v1/codec"));
    sandbox.style(&["plugin", "add", "codec.wasm", "--yes"]).ok();
    let rules = ["--harness", "gemini-cli", "--package", "builtin:git-safety"];
    let explain = [&["explain", "--shell", "git push --force"], &rules[..]].concat();
    assert!(sandbox.style(&explain).ok().stdout.contains(r#"\"decision\":\"deny\""#));

    // These levels call every function. The others hold a codec to today's scenarios.
    let report = sandbox.style(&["plugin", "test", "codec.wasm", "--json"]).json();
    for level in [0, 1, 4] {
        assert_eq!(report["result"]["levels"][level]["status"], "passed", "{report:#}");
    }
}
