//! Options, exit codes and output that the installing commands share.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::site::{
    GUARD, LINK, Scope, Site, assert_contains, assert_same, errors, reason, shell_call,
};
use crate::support::HARNESSES;

#[test]
fn json_is_one_object_that_names_the_command_and_the_scope() {
    let commands: [&[&str]; 4] = [&LINK, &["sync"], &["list"], &["uninstall", "demo"]];
    for (site, kind) in Site::both().iter().zip(["user", "project"]) {
        for args in commands {
            let json = site.answering(&[args, &["--json"]].concat(), "y\n").ok().json();
            let keys: Vec<_> = json.as_object().unwrap().keys().collect();
            assert_eq!(keys, ["format", "command", "status", "scope", "diagnostics", "result"]);
            let head = json!([json["format"], json["command"], json["status"]]);
            assert_eq!(head, json!([2, args[0], "ok"]));
            assert_eq!(json["scope"]["kind"], kind);
            assert_eq!(json["scope"]["home"], json!(site.style_home));
        }
    }
}

fn wired(site: &Site) -> [bool; 2] {
    HARNESSES.map(|harness| site.hook_file(harness).exists())
}

#[test]
fn harnesses_are_named_in_any_case_with_commas_or_repeats() {
    let cases: [(&[&str], [bool; 2]); 4] = [
        (&["--harness", "Claude"], [true, false]),
        (&["--harness", "CODEX"], [false, true]),
        (&["--harness", "codex", "--harness", "claude-code"], [true, true]),
        (&["--harness=claude,Claude-Code,codex"], [true, true]),
    ];
    let site = Site::new(Scope::User);
    for (options, expected) in cases {
        site.yes(&[&["link", "demo"], options].concat()).ok();
        assert_eq!(wired(&site), expected, "{options:?}");
        site.uninstall();
    }
}

#[test]
fn by_default_the_harnesses_on_this_machine_are_wired() {
    let site = Site::new(Scope::User);
    for dir in [&site.claude_dir, &site.codex_dir] {
        std::fs::remove_dir(dir).unwrap();
    }
    assert_contains(&site.yes(&["link", "demo"]).exits(1).stdout, "--harness");
    symlink(site.bin.join("true"), site.bin.join("codex")).unwrap();
    site.yes(&["link", "demo"]).ok();
    assert_eq!(wired(&site), [false, true]);
}

#[test]
fn by_default_a_package_is_for_the_harnesses_that_the_scope_already_uses() {
    let site = Site::new(Scope::Project).linked();
    for dir in [&site.claude_dir, &site.codex_dir] {
        std::fs::remove_dir_all(dir).unwrap();
    }
    let link = site.yes(&["link", "builtin:git-safety"]).ok().json();
    assert_eq!(link["result"]["packages"][1]["harnesses"], json!(HARNESSES));
}

#[test]
fn commands_that_ask_nothing_accept_yes() {
    let site = Site::new(Scope::User).linked();
    let commands = "init fresh, validate demo, plan demo, list, mute demo/guard, unmute demo/guard, \
                    record stop, doctor --reset-state, stats, log, schema, plugin list";
    for command in commands.split(", ") {
        site.yes(&Vec::from_iter(command.split(' '))).ok();
    }
    let call = shell_call("codex", &site.project).to_string();
    let hook = site.answering(&["hook", "--harness", "codex", "--yes"], &call);
    assert_eq!(reason(&hook).as_deref(), Some("Stop."));
}

#[test]
fn wrong_usage_exits_2() {
    let site = Site::new(Scope::User);
    let cases: [&[&str]; 7] = [
        &["link", "demo", "another"],
        &["link", "demo", "--harness", "nonesuch"],
        &["link", "demo", "--harness", "codex", "--set", "no-value"],
        &["list", "--user", "--project", "."],
        &["sync", "--nonesuch"],
        &["uninstall"],
        &["uninstall", "demo", "--all"],
    ];
    for args in cases {
        assert_eq!(site.style(args).exits(2).stdout, "", "{args:?}");
    }
}

#[test]
fn a_package_that_cannot_be_installed_changes_nothing() {
    let cases = [
        (GUARD.replace("id: guard", "id: Bad Id"), 1, "error", "bad-id"),
        (format!("{GUARD}requires: {{runtime: '>=99.0.0'}}"), 4, "blocked", "runtime-version"),
        (format!("{GUARD}settings: [{{name: who}}]"), 1, "error", "missing-setting"),
        (GUARD.replace("block", "ask, fallback: error"), 4, "blocked", "install-error"),
        (
            "budget: {per_rule: 1, on: error}\nrules: [{id: a, target: system, text: Far too long.}]".into(),
            4,
            "blocked",
            "T001",
        ),
    ];
    let site = Site::new(Scope::Project);
    for (package, exit_code, status, code) in cases {
        site.package(&package);
        let before = site.everything();
        let run = site.yes(&LINK).exits(exit_code);
        assert_eq!(run.json()["status"], status);
        assert_eq!(errors(&run), [code]);
        assert_same(&site.everything(), &before, package);
    }
}

#[test]
fn piped_diagnostics_are_one_line_each_on_stderr() {
    let site = Site::new(Scope::User);
    site.package("rules:\n  - {id: Bad Id, target: system, text: A.}");
    let run = site.style(&LINK).exits(1);
    assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1));
    assert!(run.stderr.starts_with("style link: bad-id demo/STYLE.yaml:6:10: "), "{run:#?}");

    site.package(GUARD);
    let run = site.style(&[&LINK[..], &["--yes"]].concat()).ok();
    assert_contains(&run.stderr, "style link: warning hooks-untrusted");
}
