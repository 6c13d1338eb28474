//! Nothing of a plugin runs that the user has not seen: its digest, and what it may do.

use sha2::{Digest, Sha256};

use super::rogue::{self, case, linked};
use crate::support::{Run, Sandbox};

fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The rogue predicate with an empty custom section at its end.
fn altered() -> Vec<u8> {
    [rogue::component("rogue-predicate"), b"\x00\x02\x01x".into()].concat()
}

/// What a command shows before it is declined.
#[track_caller]
fn declined(sandbox: &Sandbox, args: &[&str]) -> String {
    let Run { stdout, stderr, .. } = sandbox.style_with_input(args, "n\n").exits(1);
    assert!(stderr.contains("confirmation-declined"), "{stderr}");
    stdout + &stderr
}

#[test]
fn the_preview_shows_the_digest_and_the_grants() {
    let sandbox = rogue::sandbox();
    sandbox.package(&rogue::package("read: [docs, .env], state: true", &["do: it"]));
    let shown = declined(&sandbox, &["link", "demo", "--harness", "claude"]);
    let digest = digest(&rogue::component("rogue-predicate"));
    for part in ["rogue", &digest, "read docs", "read .env", "keep state"] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    assert!(!shown.contains("outside the agent's sandbox"), "{shown}");
    assert!(!sandbox.style_home.join("plugins").exists());
}

#[test]
fn a_hook_plugin_is_shown_as_sandboxed() {
    let sandbox = rogue::sandbox();
    sandbox.package(
        "plugins: [{id: rogue, path: hook.wasm}]
native_hooks: [{id: audit, claude-code: {event: Stop, plugin: rogue}}]",
    );
    let shown = declined(&sandbox, &["link", "demo", "--harness", "claude"]);
    assert!(shown.contains("demo/audit (claude-code Stop): the plugin rogue"), "{shown}");
    assert!(!shown.contains("outside the agent's sandbox"), "{shown}");
}

#[test]
fn a_wider_grant_asks_again_and_holds_only_once_approved() {
    let withs = ["do: read, path: notes"];
    let sandbox = linked("", &withs);
    sandbox.style(&["sync", "--yes"]).ok();
    sandbox.write("notes", "granted");
    sandbox.package(&rogue::package("read: [notes]", &withs));
    assert!(declined(&sandbox, &["sync"]).contains("read notes"));
    case(&sandbox, 0).assert_stopped("not granted");
    sandbox.style(&["sync", "--yes"]).ok();
    assert_eq!(case(&sandbox, 0).message(), "granted");
}

#[test]
fn changed_code_asks_again_and_a_changed_rule_does_not() {
    let sandbox = linked("", &["do: first"]);
    sandbox.style(&["sync", "--yes"]).ok();
    sandbox.package(&rogue::package("", &["do: second"]));
    sandbox.style(&["sync"]).ok();
    assert_eq!(case(&sandbox, 0).message(), "second");

    sandbox.write("demo/predicate.wasm", altered());
    assert!(declined(&sandbox, &["sync"]).contains(&digest(&altered())));
}

#[test]
fn the_approved_copy_runs_whatever_becomes_of_the_source() {
    let sandbox = linked("", &["do: approved"]);
    sandbox.write("demo/predicate.wasm", "something else");
    assert_eq!(case(&sandbox, 0).message(), "approved");
    sandbox.style(&["sync", "--yes"]).exits(1);
    assert_eq!(case(&sandbox, 0).message(), "approved");

    sandbox.style(&["uninstall", "demo", "--yes"]).ok();
    assert_eq!(case(&sandbox, 0).refusal, "");
    assert!(sandbox.files_under(&sandbox.style_home.join("plugins")).is_empty());
}

#[test]
fn a_pinned_digest_must_match() {
    let sandbox = rogue::sandbox();
    let pin = digest(&rogue::component("rogue-predicate"));
    let plugin = format!("{{id: rogue, path: predicate.wasm, sha256: '{pin}'}}");
    sandbox.package(&format!("plugins: [{plugin}]\n{}", rogue::rules(&["do: it"], "")));
    sandbox.style(&["validate", "demo"]).ok();
    sandbox.write("demo/predicate.wasm", altered());
    assert_eq!(sandbox.style(&["validate", "demo", "--json"]).exits(1).codes(), ["plugin-digest"]);
}
