//! `style loop init`, and the file that it writes.

use serde_json::{Value, json};

use super::table::{Table, assert_says};
use crate::support::{Run, Sandbox};

const INIT: [&str; 6] = ["loop", "init", "--harness", "codex", "--json", "--yes"];

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    Run::of(sandbox.command("git").arg("init"), "").ok();
    sandbox
}

#[test]
fn outside_a_repository_init_says_what_is_needed() {
    let sandbox = Sandbox::new();
    let run = sandbox.style(&INIT).exits(1);
    assert_eq!(run.codes(), ["git-required"]);
    assert_says(&run.stdout, &["git init"]);
    assert!(sandbox.files_under(&sandbox.project).is_empty());
    assert_eq!(
        sandbox.style(&["loop", "start", "X", "--json"]).exits(1).codes(),
        ["loop-not-set-up"]
    );
}

#[test]
fn init_asks_and_then_changes_nothing_twice() {
    let sandbox = repository();
    let before = sandbox.files_under(&sandbox.project);
    assert!(sandbox.style(&INIT[..5]).exits(1).codes().contains(&"confirmation-declined".into()));
    assert_eq!(sandbox.files_under(&sandbox.project), before);
    assert!(sandbox.style(&INIT).ok().codes().contains(&"no-targets".into()));
    assert!(sandbox.project.join(".codex/hooks.json").exists());
    sandbox.write(".style/loop.yaml", "verify: {mine: make}");
    let after = sandbox.files_under(&sandbox.project);
    sandbox.style(&INIT[..5]).ok();
    assert_eq!(sandbox.files_under(&sandbox.project), after);

    assert_eq!(
        sandbox.style(&["loop", "status", "--json"]).ok().json()["result"]["state"],
        Value::Null
    );
    let started = sandbox.style(&["loop", "start", "Do it"]).ok();
    assert_says(&started.stdout, &["outside the agent's sandbox", "mine: make"]);
    sandbox.style(&["uninstall", "--all", "--yes"]).ok();
    assert!(!sandbox.project.join(".codex/hooks.json").exists());
    assert_says(&sandbox.style(&["loop", "status"]).stderr, &["loop-not-set-up"]);
}

#[test]
fn the_targets_are_guessed_from_the_manifests() {
    let sandbox = repository();
    sandbox.write("Cargo.toml", "");
    assert_eq!(
        sandbox.style(&INIT).ok().json()["result"]["targets"],
        json!({"unit": "cargo test -q", "lint": "cargo clippy -q", "typecheck": "cargo check -q"})
    );
}

#[test]
fn a_faulty_config_starts_no_task() {
    let table = Table::new("codex");
    for (config, problem) in [
        (
            "verify: {unit: make}\ndenny: []",
            "loop.yaml:2:1: unknown key `denny`; did you mean `deny`?",
        ),
        ("format: 2\nnew: 1", "upgrade style"),
        ("verify: {", "invalid-yaml"),
    ] {
        table.put(".style/loop.yaml", config);
        assert_says(&table.run(&["start", "X"]).exits(1).stderr, &[problem]);
    }
    table.put(".style/loop.yaml", "\u{feff}verify:\r\n  unit: true\r\nunlock:\r\n");
    assert_eq!(
        table.run(&["start", "X", "--json"]).ok().json()["result"]["targets"],
        json!({"unit": "true"})
    );
}

#[test]
fn a_project_that_git_ignores_is_refused() {
    let sandbox = repository();
    sandbox.write(".gitignore", "app/");
    sandbox.write("app/a", "");
    let init = || sandbox.style(&[&INIT[..], &["--project", "app"]].concat());
    assert_eq!(init().exits(1).codes(), ["git-required"]);
    // Codex's sandbox may leave this behind.
    std::fs::create_dir(sandbox.project.join("app/.git")).unwrap();
    assert_eq!(init().exits(1).codes(), ["git-required"]);
}

#[test]
fn start_warns_of_hooks_that_would_not_run() {
    let table = Table::new("claude-code");
    table.put(".claude/settings.local.json", json!({"disableAllHooks": true}));
    assert_says(&table.run(&["start", "X"]).ok().stderr, &["hooks-disabled", "wiring-missing"]);
}
