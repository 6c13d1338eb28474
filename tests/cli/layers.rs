//! What each part of the host must not know.

use std::fs;

use crate::support::repo;

/// The product code below a folder of `host/src`, without its tests.
fn sources(folder: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let mut pending = vec![repo("host/src").join(folder)];
    while let Some(path) = pending.pop() {
        if path.file_stem().unwrap() == "tests" {
            continue;
        } else if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().unwrap() == "rs" {
            let text = fs::read_to_string(&path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            found.push((path.display().to_string(), product.into()));
        }
    }
    assert!(!found.is_empty(), "{folder} has no sources");
    found
}

#[track_caller]
fn assert_never_mentions(folder: &str, words: &str) {
    for (path, text) in sources(folder) {
        for word in words.split_whitespace() {
            assert!(!text.contains(word), "{path} mentions {word}");
        }
    }
}

#[test]
fn the_host_knows_no_harness() {
    let wire = "PreToolUse PostToolUse SessionStart\" UserPromptSubmit hookSpecificOutput systemMessage tool_input CLAUDE_ CODEX_ .claude .codex";
    assert_never_mentions("", wire);
    for folder in ["engine", "package", "plan", "store", "install", "runtime", "gate", "replay"] {
        assert_never_mentions(folder, "claude Claude codex Codex");
    }
}

#[test]
fn the_engine_the_planner_and_the_gates_machine_do_no_io() {
    let outside = "std::fs std::io std::env std::process std::time println! .exists() .is_dir() .is_file() wasmtime crate::disk crate::process crate::plugin crate::store crate::install crate::runtime";
    for folder in ["engine", "shell", "patch", "plan", "gate/machine"] {
        assert_never_mentions(folder, outside);
    }
}

#[test]
fn lower_layers_do_not_reach_up() {
    for (folder, above) in [
        ("shell", "crate::engine crate::package"),
        ("engine", "crate::package crate::plan crate::harness crate::gate"),
        ("package", "crate::plan crate::store crate::plugin crate::install"),
        ("plugin", "crate::plan crate::store crate::install crate::runtime"),
        ("store", "crate::install crate::runtime wasmtime"),
        ("install", "crate::runtime crate::cli wasmtime"),
        ("gate", "crate::runtime crate::install crate::plugin"),
        ("import", "crate::runtime crate::store"),
    ] {
        assert_never_mentions(folder, above);
    }
    for folder in "runtime gate proof scan replay health import scaffold conformance".split(' ') {
        assert_never_mentions(folder, "crate::cli wasmtime:: println!");
    }
}
