//! Adding, replacing, listing and removing codecs.

use std::fs;

use serde_json::{Value, json};

use super::{TOY, component, patched};
use crate::support::Sandbox;

const RULE: &str =
    "rules: [{id: a, target: event, event: prompt.submitted, action: block, text: Not now.}]";

fn listed(sandbox: &Sandbox, id: &str) -> Value {
    let list = sandbox.style(&["plugin", "list", "--json"]).ok().json();
    let mut codecs = list["result"]["codecs"].as_array().unwrap().iter();
    codecs.find(|codec| codec["id"] == id).cloned().unwrap_or_default()
}

/// The same codec with a custom section of this many bytes at its end.
fn padded(mut bytes: Vec<u8>, size: u32) -> Vec<u8> {
    bytes.push(0);
    bytes.extend((0..4).map(|at| (size >> (7 * at)) as u8 & 0x7f | if at < 3 { 0x80 } else { 0 }));
    bytes.resize(bytes.len() + size as usize, 0);
    bytes
}

#[test]
fn add_shows_what_the_codec_wants_asks_and_asks_again_on_a_change() {
    let sandbox = Sandbox::new();
    sandbox.write("My Codec.wasm", component(TOY));
    let add = |answer: &str| sandbox.style_with_input(&["plugin", "add", "My Codec.wasm"], answer);
    let before = sandbox.files_under(&sandbox.root);
    let declined = add("n\n").exits(1);
    assert!(declined.stderr.contains("confirmation-declined"), "{declined:?}");
    assert!(sandbox.files_under(&sandbox.root) == before);

    let added = add("y\n").ok();
    let digest = listed(&sandbox, "toy")["sha256"].as_str().unwrap().to_owned();
    assert!(
        added.stdout.contains(&digest) && added.stdout.contains("writes    ~/.toy"),
        "{added:?}"
    );
    let again = add("").ok();
    assert_eq!((&*again.stdout, &*again.stderr), ("The codec toy is already added.\n", ""));

    sandbox.write("My Codec.wasm", patched(TOY, "/.toy", "/.ssh"));
    let changed = add("").exits(1);
    let wants_more = |line: &str| line.contains("~/.ssh") && line.ends_with("(new)");
    assert!(changed.stdout.lines().any(wants_more), "{changed:?}");
    assert_eq!(listed(&sandbox, "toy")["sha256"], digest);
}

#[test]
fn a_large_codec_is_precompiled_by_add_and_not_read_by_the_hook() {
    let sandbox = Sandbox::new();
    sandbox.write("toy.wasm", padded(component(TOY), 600_000));
    sandbox.style(&["plugin", "add", "toy.wasm", "--yes"]).ok();
    sandbox.package(RULE);
    sandbox.style(&["link", "demo", "--harness", "toy", "--yes"]).ok();
    let stored = sandbox.style_home.join("codecs/toy.wasm");
    let about = fs::metadata(&stored).unwrap();
    fs::write(&stored, vec![0; about.len() as usize]).unwrap();
    let set_time = |time| fs::File::options().write(true).open(&stored).unwrap().set_modified(time);
    let answer = || {
        sandbox.style_with_input(
            &["hook", "--harness", "toy"],
            json!({"on": "ask", "say": "hi"}).to_string(),
        )
    };
    set_time(about.modified().unwrap()).unwrap();
    assert!(answer().stdout.contains("Not now."));
    set_time(std::time::UNIX_EPOCH).unwrap();
    assert!(answer().stderr.contains("cannot be loaded"));
}

#[test]
fn an_added_codec_stands_in_for_a_bundled_one_until_it_is_removed() {
    let sandbox = Sandbox::new();
    sandbox.link(RULE);
    sandbox
        .write("fork.wasm", patched("plugins/prebuilt/codex.wasm", "blockreason", "blockReason"));
    let prompt = crate::support::payload("codex", "UserPromptSubmit-plain");
    let added = sandbox.style(&["plugin", "add", "fork.wasm", "--yes"]).ok();
    assert!(
        added.stdout.contains("the bundled one")
            && added.stdout.contains("`style sync` in user scope"),
        "{added:?}"
    );
    assert_eq!(listed(&sandbox, "codex")["replaces_bundled"], true);
    assert_eq!(sandbox.hook("codex", &prompt).json()["Reason"], "Not now.");

    assert_eq!(
        sandbox.style(&["plugin", "remove", "codex", "--yes", "--json"]).ok().codes(),
        [""; 0]
    );
    assert_eq!(listed(&sandbox, "codex")["origin"], "bundled");
    assert_eq!(sandbox.hook("codex", &prompt).json()["reason"], "Not now.");
    for id in ["codex", "emacs", "../codex"] {
        assert_eq!(
            sandbox.style(&["plugin", "remove", id, "--yes", "--json"]).exits(1).codes(),
            ["codec-not-added"]
        );
    }
}

#[test]
fn remove_warns_of_hooks_that_could_no_longer_answer() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.style_home.join("codecs/odd.wasm"), super::component(super::ODD));
    sandbox.package(RULE);
    sandbox.style(&["link", "demo", "--harness", "odd", "--project", ".", "--yes"]).ok();
    let declined = sandbox.style(&["plugin", "remove", "odd"]).exits(1);
    assert!(
        declined
            .stdout
            .contains(&format!("in use in the project at {}", sandbox.project.display()))
    );
    assert!(declined.stderr.contains("warning codec-in-use"), "{declined:?}");
    assert_eq!(listed(&sandbox, "odd")["origin"], "added");
    let removed = sandbox.style(&["plugin", "remove", "odd", "--yes", "--json"]).ok();
    assert_eq!(
        (removed.codes(), listed(&sandbox, "odd")),
        (vec!["codec-in-use".into()], Value::Null)
    );

    sandbox.style(&["uninstall", "demo", "--yes"]).ok();
    sandbox.write(sandbox.style_home.join("codecs/odd.wasm"), super::component(super::ODD));
    assert_eq!(
        sandbox.style(&["plugin", "remove", "odd", "--yes", "--json"]).ok().codes(),
        [""; 0]
    );
}

#[test]
fn a_damaged_codec_is_listed_with_its_fault_and_can_be_removed() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.style_home.join("codecs/toy.wasm"), &component(TOY)[..5000]);
    assert!(listed(&sandbox, "toy")["problem"].as_str().unwrap().contains("truncated"));
    sandbox.style(&["plugin", "remove", "toy", "--yes"]).ok();
    assert_eq!(listed(&sandbox, "toy"), Value::Null);
}
