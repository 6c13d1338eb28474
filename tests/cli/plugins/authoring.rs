//! `plugin new` and `plugin build`, with stand-ins for the toolchains.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::rogue;
use crate::support::{Run, Sandbox, repo};

fn new(sandbox: &Sandbox, name: &str, kind: &str, language: &str) -> Run {
    sandbox.style(&["plugin", "new", name, "--kind", kind, "--lang", language, "--json"])
}

fn build(sandbox: &Sandbox, dir: &str) -> Run {
    sandbox.style(&["plugin", "build", dir, "--json"])
}

fn put_on_path(sandbox: &Sandbox, name: &str, script: &str) {
    let path = sandbox.write(sandbox.bin.join(name), format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A JavaScript predicate project `mine`, and a `jco` that builds this fixture from anything.
fn project_that_builds(fixture: &str) -> Sandbox {
    let sandbox = Sandbox::cold();
    new(&sandbox, "mine", "predicate", "js").ok();
    sandbox.write("built", rogue::component(fixture));
    let script =
        r#"echo chatter; for out; do :; done; [ "$1" != componentize ] || cat ../built > "$out""#;
    put_on_path(&sandbox, "jco", script);
    sandbox
}

#[test]
fn a_project_gets_the_whole_contract_and_sdk_and_no_placeholder() {
    let sandbox = Sandbox::cold();
    for language in ["rust", "python", "js"] {
        for kind in ["codec", "predicate", "hook"] {
            let name = format!("{language}-{kind}");
            new(&sandbox, &format!("my plugins/{name}"), kind, language).ok();
            let dir = sandbox.project.join("my plugins").join(name);
            for folder in ["wit".into(), format!("sdk/{language}")] {
                let [copy, ours] =
                    [dir.join(&folder), repo(&folder)].map(|d| sandbox.files_under(&d));
                let is_cache =
                    |path: &&std::path::PathBuf| path.to_string_lossy().contains("cache");
                let differs = |path: &&std::path::PathBuf| copy.get(*path) != ours.get(*path);
                let wrong: Vec<_> = ours.keys().filter(|p| !is_cache(p)).filter(differs).collect();
                assert!(wrong.is_empty(), "{folder}: {wrong:?} must be listed in scaffold/sdk.rs");
            }
            for (path, bytes) in sandbox.files_under(&dir) {
                assert!(!String::from_utf8(bytes).unwrap().contains("PLUGIN_"), "{path:?}");
            }
            assert_eq!(dir.join("STYLE.yaml").exists(), kind != "codec");
        }
    }
    assert!(!sandbox.style_home.exists());
}

#[test]
fn new_takes_only_a_good_name_and_a_free_place() {
    let sandbox = Sandbox::cold();
    sandbox.write("taken/notes", "mine");
    sandbox.write("file", "mine");
    let before = sandbox.files_under(&sandbox.root);
    for (name, code) in [
        ("taken", "already-exists"),
        ("file", "already-exists"),
        ("My Plugin", "bad-name"),
        ("a\"b", "bad-name"),
        ("..", "bad-name"),
    ] {
        assert_eq!(new(&sandbox, name, "hook", "rust").exits(1).codes(), [code]);
    }
    new(&sandbox, "mine", "hook", "go").exits(2);
    assert_eq!(sandbox.files_under(&sandbox.root), before);

    fs::create_dir(sandbox.project.join("empty")).unwrap();
    new(&sandbox, "empty", "hook", "rust").ok();
}

#[test]
fn a_missing_toolchain_comes_with_the_way_to_get_it() {
    let sandbox = Sandbox::cold();
    for (language, way) in [("rust", "rustup"), ("python", "pip install"), ("js", "npm install")] {
        new(&sandbox, language, "predicate", language).ok();
        let run = build(&sandbox, language).exits(1);
        assert_eq!(run.codes(), ["toolchain-missing"]);
        assert!(run.stdout.contains(way), "{run:#?}");
    }
    put_on_path(&sandbox, "cargo", "exit 101");
    assert_eq!(build(&sandbox, "rust").exits(1).codes(), ["build-failed"]);
    put_on_path(&sandbox, "rustc", "echo /no/such/target");
    let run = build(&sandbox, "rust").exits(1);
    assert!(run.stdout.contains("rustup target add wasm32-unknown-unknown"), "{run:#?}");
}

#[test]
fn build_replaces_its_own_output_and_nothing_else() {
    let sandbox = project_that_builds("rogue-predicate");
    let edited = sandbox.write("mine/sdk/js/log.js", "// edited");
    fs::remove_dir_all(sandbox.project.join("mine/wit")).unwrap();
    for _ in 0..2 {
        assert_eq!(build(&sandbox, "mine").ok().json()["result"]["path"], "mine/mine.wasm");
    }
    assert_eq!(fs::read(edited).unwrap(), b"// edited");
    assert!(sandbox.project.join("mine/wit/plugin.wit").exists());
    sandbox.style(&["plugin", "inspect", "mine/mine.wasm"]).ok();

    let foreign = sandbox.write("mine/mine.wasm", rogue::component("toy"));
    assert_eq!(build(&sandbox, "mine").exits(1).codes(), ["already-exists"]);
    assert!(fs::read(foreign).unwrap() == rogue::component("toy"));
}

#[test]
fn a_build_that_fails_or_is_of_another_kind_leaves_the_last_good_one() {
    let sandbox = project_that_builds("rogue-predicate");
    build(&sandbox, "mine").ok();
    let good = sandbox.files_under(&sandbox.project.join("mine"));
    sandbox.write("built", rogue::component("rogue-hook"));
    assert_eq!(build(&sandbox, "mine").exits(1).codes(), ["plugin-wrong-world"]);
    put_on_path(&sandbox, "jco", "echo 'a syntax error' >&2; exit 1");
    let failed = build(&sandbox, "mine").exits(1);
    assert_eq!(failed.codes(), ["build-failed"]);
    assert!(failed.stderr.contains("a syntax error"));
    assert!(sandbox.files_under(&sandbox.project.join("mine")) == good);
}

#[test]
fn a_project_file_is_checked() {
    let sandbox = project_that_builds("rogue-predicate");
    let sound = fs::read_to_string(sandbox.project.join("mine/plugin.toml")).unwrap();
    for (old, new, words) in [
        ("format = 1", "format = 2", "newer style"),
        ("\"mine\"", "\"../mine\"", "`name`"),
        ("\"js\"", "\"go\"", "rust, python"),
        ("uses = []", "uses = [\"cases\"]", "files"),
        ("uses = []", "use = []", "unknown key `use`"),
        ("kind =", "kind", "line 3"),
    ] {
        sandbox.write("mine/plugin.toml", sound.replace(old, new));
        let run = build(&sandbox, "mine").exits(1);
        assert_eq!(run.codes(), ["plugin-project-invalid"]);
        assert!(run.stdout.contains(words), "{run:#?}");
    }
    sandbox.write("mine/plugin.toml", format!("\u{feff}{}", sound.replace('\n', "\r\n")));
    build(&sandbox, "mine").ok();
    assert!(build(&sandbox, ".").exits(1).stdout.contains("style plugin new"));
}

#[test]
fn a_component_whose_sources_have_changed_does_not_pass_its_tests() {
    let sandbox = project_that_builds("rogue-predicate");
    build(&sandbox, "mine").ok();
    sandbox.write(
        "mine/STYLE.yaml",
        crate::support::manifest(
            "mine",
            "plugins: [{id: it, path: mine.wasm}]\nrules: [{id: a, target: system, text: A.}]",
        ),
    );
    let is_stale = |args: &[&str]| {
        sandbox.style(&[args, &["--json"]].concat()).codes().contains(&"plugin-stale".into())
    };
    let source = fs::read_to_string(sandbox.project.join("mine/plugin.js")).unwrap();
    sandbox.write("mine/plugin.js", source.replace('\n', "\r\n"));
    sandbox.write("mine/plugin.test.js", "");
    assert!(!is_stale(&["validate", "mine"]));
    sandbox.write("mine/plugin.js", source + "// More.\n");
    for command in [
        &["validate", "mine"][..],
        &["test", "mine", "--harness", "codex"],
        &["plugin", "test", "mine/mine.wasm"],
        &["explain", "--package", "mine", "--shell", "ls"],
        &["link", "mine", "--harness", "codex"],
    ] {
        assert!(is_stale(command), "{command:?}");
    }
    let commit = "git init -q && git add mine && git -c user.name=a -c user.email=a@b commit -qm a";
    Run::of(sandbox.command("/bin/sh").env("PATH", "/usr/bin:/bin").args(["-c", commit]), "").ok();
    let source = format!("git+file://{}//mine", sandbox.project.display());
    let run = sandbox.style(&["install", &source, "--user", "--harness", "codex", "--yes"]).ok();
    assert!(run.stderr.contains("mine.wasm of `mine` was built from other sources"), "{run:?}");

    build(&sandbox, "mine").ok();
    assert!(!is_stale(&["validate", "mine"]));
    Run::of(sandbox.command("/bin/sh").env("PATH", "/usr/bin:/bin").args(["-c", commit]), "").ok();
    let run = sandbox.style(&["update", "mine", "--user", "--yes"]).ok();
    let shown = run.stdout + &run.stderr;
    assert!(shown.contains("mine/mine.wasm differs") && !shown.contains("plugin-stale"), "{shown}");
}

#[test]
fn a_missing_grant_is_told_at_once_and_a_panic_in_its_own_words() {
    let sandbox = Sandbox::new();
    sandbox.write("demo/it.wasm", rogue::component("rogue-predicate"));
    sandbox.package(
        "plugins: [{id: it, path: it.wasm, allow: {read: docs}}]
rules: [{id: a, target: tool, tool: shell, action: block, text: No., tests: {fires: [ls]}, when: {conditions: [{predicate: it, with: {do: trap}}]}}]",
    );
    let run = sandbox.style(&["test", "demo", "--harness", "codex", "--json"]).exits(1);
    assert_eq!(run.codes(), ["plugin-ungranted", "tests-failed"]);
    assert!(
        run.stdout.contains("uses state") && run.stdout.contains("panicked at"),
        "{}",
        run.stdout
    );
}
