//! Several packages and harnesses coming and going, also at the same time.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread;

use serde_json::json;

use super::site::{
    GUARD, LINK, Scope, Site, asked, assert_contains, assert_same, commands, errors, read_json,
};
use crate::support::{Run, STYLE, manifest};

/// Writes a package that blocks every shell call with this reason.
fn write_package(site: &Site, name: &str, reason: &str) {
    let text = manifest(name, &GUARD.replace("Stop.", reason));
    site.write(format!("{name}/STYLE.yaml"), text);
}

fn link(site: &Site, source: &str) -> Run {
    site.yes(&["link", source, "--harness", "claude,codex"])
}

#[test]
fn with_nothing_installed_commands_neither_ask_nor_write() {
    for site in Site::both() {
        let before = site.everything();
        assert_eq!(site.installed(), [""; 0]);
        for args in [&["sync"][..], &["uninstall", "--all"]] {
            assert!(!asked(&site.run(args).ok()));
        }
        assert_same(&site.everything(), &before, site.scope);
    }
}

#[test]
fn list_shows_each_packages_version_and_source() {
    let site = Site::new(Scope::User).linked();
    let source = site.project.join("demo");
    let listed = &site.run(&["list"]).ok().json()["result"]["packages"][0];
    assert_eq!(json!([listed["version"], listed["source"]]), json!(["1.0.0", source]));
    let text = site.style(&["list"]).ok().stdout;
    for part in ["demo", "1.0.0", source.to_str().unwrap()] {
        assert_contains(&text, part);
    }
}

#[test]
fn packages_speak_in_install_order_and_the_wiring_goes_with_the_last() {
    for site in Site::both() {
        write_package(&site, "another", "Another.");
        let original = site.users_files();
        for source in ["demo", "another", "demo"] {
            link(&site, source).ok();
        }
        assert_eq!(site.installed(), ["demo", "another"]);
        site.assert_refusal(Some("Stop.\nAnother."));
        site.uninstall();
        site.assert_refusal(Some("Another."));
        link(&site, "demo").ok();
        site.yes(&["uninstall", "--all"]).ok();
        assert_eq!(site.installed(), [""; 0]);
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn a_name_that_is_not_installed_is_an_error() {
    let site = Site::new(Scope::User).linked();
    for command in ["sync", "uninstall"] {
        assert_eq!(errors(&site.yes(&[command, "nonesuch"]).exits(1)), ["not-installed"]);
    }
}

#[test]
fn a_source_edit_waits_for_the_sync_of_that_package() {
    for site in Site::both().map(Site::linked) {
        write_package(&site, "another", "Another.");
        link(&site, "another").ok();
        write_package(&site, "demo", "One.");
        write_package(&site, "another", "Two.");
        site.assert_refusal(Some("Stop.\nAnother."));
        site.yes(&["sync", "another"]).ok();
        site.assert_refusal(Some("Stop.\nTwo."));
    }
}

#[test]
fn a_single_file_can_be_linked_and_synced() {
    for site in Site::both() {
        let head = manifest("one", "target: tool\ntool: shell\naction: block\n");
        site.write("one.style.md", format!("---\n{head}---\nOld.\n"));
        link(&site, "one.style.md").ok();
        site.write("one.style.md", format!("---\n{head}---\nNew.\n"));
        site.yes(&["sync"]).ok();
        site.assert_refusal(Some("New."));
    }
}

#[test]
fn settings_are_remembered_by_sync_and_by_a_second_link() {
    for site in Site::both() {
        let rules = GUARD.replace("Stop.", "'Ask {{settings.who}}.'");
        site.package(&format!("settings: [{{name: who}}]\n{rules}"));
        site.yes(&[&LINK[..], &["--set", "who=a=b"]].concat()).ok();
        site.yes(&["sync"]).ok();
        site.yes(&LINK).ok();
        site.assert_refusal(Some("Ask a=b."));
        assert_contains(
            &site.yes(&[&LINK[..], &["--set", "typo=x"]].concat()).exits(1).stdout,
            "typo",
        );
    }
}

#[test]
fn linking_for_a_second_harness_keeps_the_first() {
    for site in Site::both() {
        let original = site.users_files();
        for harness in ["claude", "codex"] {
            site.yes(&["link", "demo", "--harness", harness]).ok();
        }
        site.yes(&["sync"]).ok();
        site.assert_refusal(Some("Stop."));
        site.uninstall();
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn a_harness_of_unknown_version_is_skipped_when_the_package_requires_one() {
    let site = Site::new(Scope::User);
    site.package(&format!("{GUARD}requires: {{harness: {{codex: '>=0.1.0'}}}}"));
    assert_eq!(site.yes(&LINK).ok().codes(), ["harness-version"]);
    assert!(site.hook_file("claude-code").exists() && !site.hook_file("codex").exists());
}

#[test]
fn commands_at_the_same_time_lose_no_package_and_double_no_entry() {
    const NAMES: [&str; 4] = ["a", "b", "c", "d"];
    for site in Site::both() {
        for name in NAMES {
            write_package(&site, name, name);
        }
        let original = site.users_files();
        let for_each_at_once = |command: &(dyn Fn(&str) -> Run + Sync)| {
            thread::scope(|threads| {
                for name in NAMES {
                    threads.spawn(move || command(name).ok());
                }
            });
        };

        for_each_at_once(&|name| link(&site, name));
        let mut installed = site.installed();
        site.assert_refusal(Some(&installed.join("\n")));
        installed.sort();
        assert_eq!(installed, NAMES);
        for file in site.all_hook_files() {
            assert_eq!(commands(&file, "PreToolUse").len(), 1);
        }

        for_each_at_once(&|name| site.yes(&["uninstall", name]));
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn an_edit_made_while_the_question_is_open_is_kept_and_the_question_is_asked_again() {
    let site = Site::new(Scope::User);
    let mut link = site.command(STYLE);
    link.args(LINK).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = link.stderr(Stdio::piped()).spawn().unwrap();
    let shown = BufReader::new(child.stderr.take().unwrap()).split(b']');
    let mut questions = shown.flatten().filter(|part| part.ends_with(b"[y/N"));
    questions.next().unwrap();

    let file = site.write(site.hook_file("codex"), r#"{"description": "Just now."}"#);
    child.stdin.take().unwrap().write_all(b"y\ny\n").unwrap();
    assert_eq!(questions.count(), 1);
    assert!(child.wait().unwrap().success());
    assert_eq!(read_json(&file)["description"], "Just now.");
    site.assert_refusal(Some("Stop."));
}
