//! What the host must not know, where neither Cargo nor clippy can hold it.

use std::fs;

use crate::support::repo;

/// The product code below a folder of `host`, without its tests.
fn sources(folder: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let mut pending = vec![repo("host").join(folder)];
    while let Some(path) = pending.pop() {
        if path.file_stem().unwrap() == "tests" || path.is_symlink() {
            continue;
        } else if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|kind| kind == "rs") {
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
    assert_never_mentions("src", wire);
    assert_never_mentions("crates", wire);
    for name in "engine package store install runtime hook loop offline/src/replay".split(' ') {
        assert_never_mentions(&format!("crates/{name}"), "claude Claude codex Codex");
    }
}

/// These share a crate with code that does I/O.
#[test]
fn the_planner_and_the_loops_machine_do_no_io() {
    let outside = "std::fs std::io std::env std::process std::time .exists() .is_dir() .is_file() style_sys style_store";
    for folder in ["crates/package/src/plan", "crates/loop/src/machine"] {
        assert_never_mentions(folder, outside);
    }
}

/// Cargo only forbids a circle, so it would let a crate reach up to one that does not use it.
#[test]
fn a_crate_uses_only_those_above_it_in_the_architectures_table() {
    let page = fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let table = page.split("| Crate |").nth(1).unwrap().split("\n\n").next().unwrap();
    let order =
        Vec::from_iter(table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()));
    assert_eq!(order.len(), fs::read_dir(repo("host/crates")).unwrap().count());
    for (position, name) in order.iter().enumerate() {
        let manifest = fs::read_to_string(repo(&format!("host/crates/{name}/Cargo.toml"))).unwrap();
        for used in
            manifest.lines().filter_map(|line| line.strip_prefix("style-")?.split('.').next())
        {
            assert!(order[..position].contains(&used), "{name} uses {used}");
        }
    }
}
