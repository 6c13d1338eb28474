//! Files that are no plugin, and precompiled files that cannot be trusted.

use std::fs;
use std::path::PathBuf;

use super::rogue::{self, Told, case, component, linked, run_in};
use crate::support::Sandbox;

#[test]
fn a_file_that_is_no_predicate_gets_an_error_that_says_what_it_is() {
    let sound = component("rogue-predicate");
    let mut newer = sound.clone();
    for at in memchr::memmem::find_iter(&sound, b"@1.0.0") {
        newer[at + 3] = b'1';
    }
    let sandbox = rogue::sandbox();
    sandbox.package(&rogue::package("", &["do: it"]));
    for (bytes, code, words) in [
        (&b"\0asm\x01\0\0\0"[..], "plugin-core-module", "core WebAssembly module"),
        (&sound[..sound.len() / 2], "plugin-truncated", "cut off"),
        (&sound[..5], "plugin-truncated", "cut off"),
        (&sound[..8], "plugin-wrong-world", "exports nothing"),
        (&component("rogue-hook"), "plugin-wrong-world", "a hook, not a predicate"),
        (&component("toy"), "plugin-wrong-world", "a codec"),
        (&newer, "plugin-interface-version", "newer interface"),
        (b"#!/bin/sh\n", "plugin-not-wasm", "not WebAssembly"),
    ] {
        sandbox.write("demo/predicate.wasm", bytes);
        let run = sandbox.style(&["validate", "demo", "--json"]).exits(1);
        assert_eq!(crate::install::site::errors(&run), [code]);
        assert!(run.stdout.contains(words), "{run:#?}");
    }
}

#[test]
fn a_plugin_must_be_declared_and_lie_in_the_package_within_the_size_limit() {
    let sandbox = rogue::sandbox();
    sandbox.write("outside.wasm", component("rogue-predicate"));
    let large = fs::File::create(sandbox.project.join("demo/large.wasm")).unwrap();
    large.set_len((64 << 20) + 1).unwrap();
    for (plugin, words) in [
        ("id: other, path: predicate.wasm", "unknown-plugin"),
        ("id: rogue, path: ../outside.wasm", "path-escape"),
        ("id: rogue, path: absent.wasm", "absent.wasm"),
        ("id: rogue, path: large.wasm", "64 MiB"),
        ("id: rogue, builtin: brunch", "branch"),
    ] {
        sandbox.package(&format!("plugins: [{{{plugin}}}]\n{}", rogue::rules(&["do: it"], "")));
        let run = sandbox.style(&["validate", "demo"]).exits(1);
        assert!(run.stderr.contains(words), "{run:#?}");
    }
}

#[test]
fn a_long_compile_is_announced_and_made_once() {
    let sandbox = rogue::sandbox();
    sandbox.package(&rogue::package("", &["do: it"]));
    assert!(!sandbox.style(&["validate", "demo"]).ok().stderr.contains("compiling"));
    // A custom section of 2 MiB: its id, its size in LEB128, and a name of no length.
    let padding = [&[0, 0x80, 0x80, 0x80, 1][..], &vec![0; 2 << 20]].concat();
    sandbox.write("demo/predicate.wasm", [component("rogue-predicate"), padding].concat());
    let first = sandbox.style(&["validate", "demo"]).ok();
    assert!(first.stderr.contains("compiling predicate.wasm (2."), "{first:#?}");
    assert!(!sandbox.style(&["validate", "demo"]).ok().stderr.contains("compiling"));
}

/// Removes every precompiled plugin, and has the hook make the predicate's again.
fn precompiled(sandbox: &Sandbox) -> PathBuf {
    forget_precompiled(sandbox);
    assert_eq!(case(sandbox, 0).message(), "it");
    let [path] = precompiled_plugins(sandbox).try_into().unwrap();
    path
}

fn precompiled_plugins(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = sandbox.style_home.join("state/compiled").read_dir().unwrap().flatten();
    let plugins = files.filter(|file| file.file_name().to_string_lossy().starts_with("plugin."));
    plugins.map(|file| file.path()).collect()
}

fn forget_precompiled(sandbox: &Sandbox) {
    precompiled_plugins(sandbox).iter().for_each(|path| fs::remove_file(path).unwrap());
}

#[test]
fn a_damaged_or_foreign_precompiled_file_is_rebuilt_and_never_run() {
    let sandbox = linked("", &["do: it"]);
    let path = precompiled(&sandbox);
    let sound = fs::read(&path).unwrap();
    let mut overwritten = sound.clone();
    overwritten[4096..sound.len() / 2].fill(0xcc);
    let all = sandbox.files_under(&sandbox.style_home.join("state/compiled"));
    let foreign = all.into_values().find(|bytes| *bytes != sound).unwrap();
    for bytes in [overwritten, sound[..sound.len() / 2].into(), foreign] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(case(&sandbox, 0).message(), "it");
        assert!(fs::read(&path).unwrap() == sound);
    }
}

#[test]
fn a_stored_copy_that_was_tampered_with_is_never_run_and_sync_mends_it() {
    let sandbox = linked("", &["do: it"]);
    forget_precompiled(&sandbox);
    for file in sandbox.style_home.join("plugins").read_dir().unwrap() {
        fs::write(file.unwrap().path(), component("rogue-hook")).unwrap();
    }
    case(&sandbox, 0).assert_stopped("style sync");
    sandbox.style(&["sync", "--yes"]).ok();
    assert_eq!(case(&sandbox, 0).message(), "it");
}

#[test]
fn an_event_that_reaches_no_predicate_loads_none() {
    let sandbox = rogue::sandbox();
    // The predicate is written first, and the cheaper condition must still come before it.
    sandbox.link(
        "plugins: [{id: rogue, path: predicate.wasm}]
rules:
  - {id: a, target: tool, tool: shell, action: block, text: No.,
     when: {conditions: [{predicate: rogue, with: {do: it}}, {command: rm, flags: -r}]}}",
    );
    forget_precompiled(&sandbox);
    for command in ["ls", "rm file"] {
        assert_eq!(run_in(&sandbox, "session", command), Told::default());
    }
    // To load it would have been to compile it again.
    assert!(precompiled_plugins(&sandbox).is_empty());
    assert_eq!(run_in(&sandbox, "session", "rm -r dir").refusal, "No.");
    assert_eq!(precompiled_plugins(&sandbox).len(), 1);
}
