//! Nothing changes, and nothing new runs, until the user has seen it and said yes.

use serde_json::json;

use super::site::{
    GUARD, LINK, SCRIPTED, Scope, Site, asked, assert_contains, assert_same, commands, errors,
    read, shell_call,
};
use super::team::PROJECT_FILE;
use crate::support::{HARNESSES, Run};

fn native(command: &str) -> String {
    let hook = json!({"event": "PreToolUse", "command": command});
    let hooks = json!([{"id": "audit", "claude-code": hook, "codex": hook}]);
    format!("{GUARD}native_hooks: {hooks}\n")
}

fn check(command: &str) -> String {
    let when = json!({"conditions": [{"fails": command}]});
    format!(
        "rules: [{{id: guard, target: tool, tool: shell, action: block, when: {when}, text: Stop.}}]\n"
    )
}

fn synced(scope: Scope, rules: &str) -> Site {
    let site = Site::new(scope);
    site.package(rules);
    let site = site.linked();
    site.yes(&["sync"]).ok();
    site
}

fn shown(run: &Run) -> String {
    format!("{}{}", run.stdout, run.stderr)
}

#[track_caller]
pub(super) fn assert_declined(site: &Site, args: &[&str], answer: &str) -> Run {
    let before = site.everything();
    let run = site.answering(&[args, &["--json"]].concat(), answer).exits(1);
    assert!(asked(&run), "{run:#?}");
    assert_eq!(errors(&run), ["confirmation-declined"]);
    assert_same(&site.everything(), &before, (args, answer));
    run
}

#[test]
fn anything_but_a_yes_on_the_first_line_declines() {
    for site in Site::both() {
        for answer in ["", "\n", "n\n", "yesterday\n", "no\ny\n"] {
            assert_declined(&site, &LINK, answer);
        }
    }
}

#[test]
fn yes_may_be_spelled_in_several_ways() {
    let site = Site::new(Scope::User);
    for [link, uninstall] in [["y\n", "Y\n"], ["yes\r\n", " YES"]] {
        site.answering(&LINK, link).ok();
        site.answering(&["uninstall", "demo"], uninstall).ok();
    }
}

#[test]
fn a_declined_first_sync_or_uninstall_changes_nothing() {
    for site in Site::both().map(Site::linked) {
        assert_declined(&site, &["sync"], "n\n");
        assert_declined(&site, &["uninstall", "demo"], "n\n");
        assert_declined(&site, &["uninstall", "--all"], "n\n");
    }
}

#[test]
fn the_question_shows_a_diff_of_each_file_and_every_command() {
    for site in Site::both() {
        let hooks = native("echo the-hook").replace(GUARD, "");
        site.package(&(check("test -e the-check") + &hooks));
        let question = assert_declined(&site, &[&LINK[..], &["--diff"]].concat(), "").stderr;
        for file in site.all_hook_files() {
            assert_contains(&question, file.file_name().unwrap().to_str().unwrap());
        }
        let adds_wiring = |line: &&str| line.starts_with('+') && line.contains("\"PreToolUse\"");
        let in_users_files = if site.scope == Scope::Project { 2 } else { 0 };
        let files = site.all_hook_files().len() + in_users_files;
        assert_eq!(question.lines().filter(adds_wiring).count(), files);
        for part in ["echo the-hook", "test -e the-check", "outside the agent's sandbox"] {
            assert_contains(&question, part);
        }
    }
}

#[test]
fn sync_asks_only_when_something_that_runs_is_new_or_changed() {
    let added =
        GUARD.replace("}]", "}, {id: b, target: event, event: prompt.submitted, text: B.}]");
    let cases = [
        (GUARD.into(), GUARD.into(), None),
        (GUARD.into(), added, None),
        (GUARD.into(), native("echo new"), Some("echo new")),
        (native("echo old"), native("echo new"), Some("echo new")),
        (native("echo old"), native("echo old").replace("Pre", "Post"), Some("echo old")),
        (native("echo old"), native("echo old").replace("Stop.", "No."), None),
        (GUARD.into(), check("test new"), Some("test new")),
        (check("test old"), check("test new"), Some("test new")),
        (check("test old"), check("test old").replace("Stop.", "No."), None),
        (check("test old"), GUARD.into(), None),
    ];
    let sites = Scope::BOTH.map(|scope| synced(scope, GUARD));
    for ((old, new, question), site) in cases.iter().zip(sites.iter().cycle()) {
        site.package(old);
        site.yes(&["sync"]).ok();
        site.package(new);
        if let Some(command) = question {
            assert_contains(&assert_declined(site, &["sync"], "").stderr, command);
            site.yes(&["sync"]).ok();
        }
        assert!(!asked(&site.run(&["sync"]).ok()), "{new}");
    }
}

#[test]
fn a_setting_that_changes_a_checks_command_is_asked_about() {
    let with = |default| {
        let rules = check("test {{settings.what}}");
        format!("settings: [{{name: what, default: {default}}}]\n{rules}")
    };
    let site = synced(Scope::User, &with("old"));
    site.package(&with("new"));
    assert_contains(&assert_declined(&site, &["sync"], "").stderr, "test new");
}

#[test]
fn a_native_hook_runs_as_last_approved_and_its_command_is_in_no_harness_file() {
    for scope in Scope::BOTH {
        let site = synced(scope, &native("printf approved"));
        let assert_prints = |expected: &str| {
            for harness in HARNESSES {
                let command = &commands(&site.hook_file(harness), "PreToolUse")[1];
                assert_contains(command, " --native demo/audit");
                assert!(!command.contains("printf"));
                let run = site.fire(command, &site.project, &shell_call(harness, &site.project));
                assert_eq!(run.stdout, expected);
            }
        };
        site.package(&native("printf changed"));
        assert_declined(&site, &["sync"], "");
        assert_prints("approved");
        site.yes(&["sync"]).ok();
        assert_prints("changed");
    }
}

#[test]
fn a_source_that_no_longer_loads_leaves_the_last_good_rules_in_force() {
    for scope in Scope::BOTH {
        let site = synced(scope, GUARD);
        let assert_kept = |code: &str| {
            let before = site.everything();
            assert_eq!(errors(&site.yes(&["sync"]).exits(1)), [code]);
            assert_same(&site.everything(), &before, code);
            site.assert_refusal(Some("Stop."));
        };
        site.package("rules: [");
        assert_kept("invalid-yaml");
        site.package(&GUARD.replace("id: guard", "id: Bad Id"));
        assert_kept("bad-id");
        std::fs::remove_dir_all(site.project.join("demo")).unwrap();
        assert_kept("file-not-found");
        site.uninstall();
    }
}

/// These would let a package erase or reorder the very line that the user is approving.
const INVISIBLE: [char; 6] = ['\u{1b}', '\r', '\u{8}', '\u{7}', '\u{9b}', '\u{202e}'];

#[test]
fn control_characters_in_a_package_never_reach_the_terminal() {
    let site = Site::new(Scope::Project);
    let trick = "before\u{1b}[2K\u{8}\u{7}\u{9b}2K\u{202e}after";
    // YAML takes control characters only as escapes.
    let quoted = |text: &str| {
        let escape = |one: char| format!("\\u{:04x}", u32::from(one));
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    };
    let (line, lines) = (quoted(trick), quoted(&format!("{trick}\r{trick}")));
    let packages = [
        native("TRICK").replace("\"TRICK\"", &line),
        check("TRICK").replace("\"TRICK\"", &lines),
        format!("rules: [{{id: a, target: system, text: {lines}}}]"),
        format!("{GUARD}authors: {lines}\nrecommends: {{codex: {{note: {lines}}}}}"),
        format!("settings: [{{name: a, default: {lines}}}]\n{}", check("test {{settings.a}}")),
        format!("{GUARD}{lines}: 1"),
    ];
    for package in packages {
        site.package(&package);
        let run = site.answering(&LINK, "n\n").exits(1);
        assert!(!shown(&run).contains(INVISIBLE), "{package}\n{run:#?}");
    }
}

#[test]
fn nor_do_those_in_a_script_a_file_name_a_setting_or_an_override() {
    let trick = "a\u{1b}[2K\u{8}\u{7}\u{9b}2K\u{202e}b\rc";
    let site = Site::new(Scope::Project);
    site.package(&format!("settings: [{{name: a, default: b}}]\n{SCRIPTED}"));
    site.write("demo/check.sh", "true\n");
    let site = site.linked();
    site.write("demo/check.sh", format!("# {trick}\n"));
    site.write(format!("demo/{trick}"), trick);
    let (file, quoted) = (site.project.join(PROJECT_FILE), r#""a\e[2K\r\u202eb""#);
    site.write(&file, format!("{}    settings: {{a: {quoted}}}\n", read(&file)));
    let mut runs = vec![site.answering(&["sync"], "y\n").ok(), site.answering(&["list"], "").ok()];
    assert_contains(&runs[0].stdout, r"b\r");
    let listing = read(&file);
    for tail in [r#"overrides: {"demo/\e[2K": {}}"#, r#"overrides: {"\e[2K/a": {}}"#, r#""\e": 1"#]
    {
        site.write(&file, format!("{listing}{tail}"));
        runs.push(site.answering(&["sync"], "n\n"));
    }
    runs.push(site.answering(&["install", &format!("git+file:///absent/{trick}")], "").exits(1));
    for run in runs {
        assert!(!shown(&run).contains(INVISIBLE), "{run:#?}");
    }
}

#[test]
fn trust_is_shown_and_asked_about_even_when_nothing_else_changes() {
    let site = synced(Scope::User, GUARD);
    assert_contains(&assert_declined(&site, &["sync", "--trust"], "").stderr, "codex app-server");
}

#[test]
fn every_line_of_a_check_is_shown() {
    let site = Site::new(Scope::User);
    site.package(&check(&format!("echo first\necho {}\necho last", "x".repeat(2000))));
    let question = assert_declined(&site, &LINK, "").stderr;
    assert_contains(&question, "echo first");
    assert_contains(&question, "echo last");
}
