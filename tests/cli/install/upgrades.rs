//! What an upgrade leaves behind: an old index, or an approved copy that is no longer valid.

use std::fs;

use style_store::{Index, IndexContents};

use super::site::{
    GUARD, Scope, Site, asked, assert_contains, commands, errors, notice, read, reason, shell_call,
};
use crate::support::{HARNESSES, Run};

/// Leaves the home as a stricter version finds it: the approved copies have `invalid` in place of
/// `reason: Old`, and the indexes, still with the old rules, are from an earlier build.
fn upgrade(site: &Site, invalid: &str) {
    let scope = site.style_home.join("scopes/user");
    let lock = scope.join("lock.json");
    site.write(&lock, read(&lock).replace("reason: Old", invalid));
    for harness in HARNESSES {
        let path = scope.join(format!("{harness}.index"));
        let index = Index::from_bytes(fs::read(&path).unwrap()).unwrap();
        let entries: Vec<_> = index.all_entries().unwrap().into_iter().cloned().collect();
        let mut contents = IndexContents {
            scope_data: index.scope_data().unwrap(),
            fallbacks: index.fallbacks().unwrap(),
            entries: &entries,
            header: index.header,
        };
        contents.header.build = "an earlier build".into();
        site.write(path, contents.to_bytes().unwrap());
    }
}

/// Installs `demo`, `one` and `two`, and spoils the approved copies of the last two.
fn upgraded(options: &[&str]) -> Site {
    let site = Site::new(Scope::User);
    for name in ["one", "two"] {
        site.other_package(name, &GUARD.replace("Stop.", &format!("{name}., reason: Old")));
    }
    site.yes(&[&["install", "demo", "one", "two", "--harness", "claude,codex"], options].concat())
        .ok();
    upgrade(&site, "retired: Old");
    site
}

#[test]
fn the_other_packages_stay_in_force_and_the_user_is_told_once() {
    let site = upgraded(&[]);
    let command = &commands(&site.hook_file("codex"), "PreToolUse")[0];
    let fire = || site.fire(command, &site.project, &shell_call("codex", &site.project));
    let (first, second) = (fire(), fire());
    assert_eq!([&first, &second].map(|run| reason(run).unwrap()), ["Stop.", "Stop."]);
    assert_contains(&notice(&first).unwrap(), "copy of one, two is no longer valid");
    assert_eq!(notice(&second), None);
    assert_contains(&site.style(&["log"]).stdout, "copy of one, two is no longer valid");
    assert_eq!(errors(&site.run(&["doctor"]).exits(1)), ["copy-invalid", "copy-invalid"]);
}

#[test]
fn a_refusal_that_is_no_longer_valid_does_not_let_go() {
    let rm = "{id: rm, target: tool, tool: shell, action: block, text: No rm., when: {conditions: [{command: rm}]}}";
    // What the lock gets in place of `reason: Old`, the rule's own `fail`, and what becomes of a call.
    let cases = [
        ("retired: Old", ", fail: closed", "deny"),
        ("retired: Old", "", "ask"),
        ("retired: Old", ", fail: open", ""),
        ("[: Old", ", fail: closed", "deny"),
        ("[: Old", "", "ask"),
    ];
    for (spoilt, fail, expected) in cases {
        let site = Site::new(Scope::User);
        site.package(&format!("rules: [{rm}, {{id: a, target: tool, tool: shell, action: block, text: A., reason: Old{fail}}}]"));
        site.install_source("demo");
        upgrade(&site, spoilt);
        let mut call = shell_call("claude-code", &site.project);
        for _ in 0..2 {
            let reply = site.hook("claude-code", &call).stdout;
            let decision =
                ["deny", "ask"].into_iter().find(|word| reply.contains(&format!("\"{word}\"")));
            assert_eq!(decision.unwrap_or_default(), expected, "{spoilt}{fail}: {reply}");
        }
        call["tool_input"]["command"] = "rm a".into();
        let refusal = reason(&site.hook("claude-code", &call)).unwrap();
        assert_eq!(refusal.contains("No rm."), spoilt.starts_with("retired"));
    }
}

#[test]
fn with_fail_closed_calls_are_refused_until_a_sync() {
    let site = upgraded(&["--fail-closed"]);
    let call = shell_call("codex", &site.project);
    let cause = "the approved copy of one, two is no longer valid";
    let direct =
        site.answering(&["hook", "--harness", "codex", "--fail-closed"], &call.to_string());
    assert_contains(&direct.exits(1).stderr, cause);

    let entry = commands(&site.hook_file("codex"), "PreToolUse").pop().unwrap();
    let refused = Run::of(site.command("sh").args(["-c", &entry]), call.to_string()).exits(2);
    assert_contains(&refused.stderr, cause);
    assert_contains(&refused.stderr, "was installed with --fail-closed");

    site.yes(&["sync"]).ok();
    let passed = site.fire(&entry, &site.project, &call);
    assert_eq!((&*passed.stdout, &*passed.stderr), ("", ""));
}

#[test]
fn sync_asks_to_read_their_sources_again() {
    let site = upgraded(&[]);
    assert!(asked(&site.run(&["sync"]).exits(1)));
    site.yes(&["sync"]).ok();
    site.assert_refusal(Some("Stop.\none.\ntwo."));
}

#[test]
fn without_sources_they_can_be_uninstalled_together() {
    let site = upgraded(&[]);
    for name in ["one", "two"] {
        fs::remove_dir_all(site.project.join(name)).unwrap();
    }
    let sync = site.yes(&["sync"]).exits(1);
    assert_eq!(sync.codes(), ["file-not-found", "file-not-found", "copy-invalid"]);
    assert_eq!(errors(&site.yes(&["uninstall", "one", "tow"]).exits(1)), ["not-installed"]);
    site.yes(&["uninstall", "one", "two"]).ok();
    assert_eq!(site.installed(), ["demo"]);
    site.assert_refusal(Some("Stop."));
}

#[test]
fn sync_says_when_all_that_it_did_was_to_rebuild_an_index() {
    let site = Site::new(Scope::User);
    site.install_source("demo");
    site.write(site.style_home.join("scopes/user/codex.index"), "old");
    for outcome in ["Rebuilt the index: ", "Nothing to change: "] {
        assert_contains(&site.style(&["sync"]).ok().stdout, outcome);
    }
}
