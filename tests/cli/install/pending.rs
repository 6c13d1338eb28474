//! What a project lists that is not in force here: unapproved, or for another harness.

use std::fs;

use super::site::{GUARD, Scope, Site, assert_contains, commands, read};
use super::team::{PROJECT_FILE, author, commit, teammate};

const INSTRUCTIONS: &str = ".claude/rules/style-managed.md";
const TEXT_AND_HOOK: &str = "
rules: [{id: a, target: system, text: Standing text.}]
native_hooks: [{id: n, claude-code: {event: Stop, command: 'true'}}]
";

fn stop_commands(site: &Site) -> String {
    commands(&site.hook_file("claude-code"), "Stop").join("\n")
}

#[test]
fn linking_in_an_unsynced_clone_keeps_the_teams_wiring() {
    let site = teammate(&author(TEXT_AND_HOOK)).plain();
    for args in
        [["link", "builtin:git-safety"], ["sync", "git-safety"], ["uninstall", "git-safety"]]
    {
        site.yes(&args).ok();
        let shared = site.git(&["status", "--porcelain", ".claude", ".codex"]);
        assert_eq!(shared, "", "{args:?}");
        assert!(!site.installed().contains(&"demo".into()));
    }
}

#[test]
fn uninstall_takes_out_a_packages_text_and_hooks_while_another_is_pending() {
    let author = author(TEXT_AND_HOOK);
    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    author.link_source("builtin:git-safety");
    commit(&author);
    site.git(&["pull"]);

    site.uninstall();
    assert!(!site.project.join(INSTRUCTIONS).exists());
    assert!(!stop_commands(&site).contains("--native"));
    assert_contains(&stop_commands(&site), "style hook");
}

#[test]
fn uninstalled_rules_stop_though_the_remaining_package_skips_the_harness() {
    let site = Site::new(Scope::Project).linked();
    let requires = "requires: {harness: {codex: '>=0.1.0', claude-code: '>=0.1.0'}}";
    site.other_package("picky", &format!("{GUARD}{requires}"));
    site.link_source("picky");
    site.uninstall();
    site.assert_refusal(None);
}

#[test]
fn an_unapproved_replacement_is_not_switched_on_by_linking_something_else() {
    let author = author(GUARD);
    author.package("rules: [{id: a, target: system, mode: replace, text: Be brief.}]");
    author.uninstall();
    author.yes(&["link", "demo", "--harness", "codex", "--allow-replace"]).ok();
    fs::remove_file(author.project.join(".codex/config.toml")).unwrap();
    commit(&author);

    let site = teammate(&author).plain();
    site.link_source("builtin:git-safety");
    assert!(!site.project.join(".codex/config.toml").exists());
}

#[test]
fn a_teammates_sync_keeps_the_entries_that_serve_the_authors_own_sources() {
    let author = author(GUARD);
    author.other_package("mine", GUARD);
    fs::rename(author.project.join("mine"), author.home.join("mine")).unwrap();
    author.link_source("../user home/mine");
    author.uninstall();
    commit(&author);

    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");
}

/// A fresh clone of a project whose file names these harnesses, with nothing wired.
fn clone_listing(harnesses: &str) -> Site {
    let author = author(GUARD);
    let file = read(author.project.join(PROJECT_FILE));
    let edited = file.replace(r#"["claude-code", "codex"]"#, harnesses);
    assert_ne!(edited, file);
    author.write(PROJECT_FILE, edited);
    author.git(&["rm", "-r", ".claude", ".codex"]);
    commit(&author);
    teammate(&author).plain()
}

#[test]
fn the_project_file_may_spell_a_harness_as_the_option_does() {
    let site = clone_listing("[claude, Codex]");
    site.yes(&["sync"]).ok();
    site.assert_refusal(Some("Stop."));
}

#[test]
fn a_listed_harness_without_a_codec_is_kept_and_holds_up_no_other() {
    let site = clone_listing("[claude-code, codex, exotic]");
    let codes = site.yes(&["sync"]).ok().codes();
    assert_eq!(codes, ["unknown-harness", "hooks-untrusted"]);
    assert_contains(&read(site.project.join(PROJECT_FILE)), "exotic");
    site.assert_refusal(Some("Stop."));
    site.yes(&["uninstall", "--all"]).ok();
    assert!(site.all_hook_files().iter().all(|file| !file.exists()));
}

#[test]
fn a_teammate_is_told_once_of_a_harness_that_the_project_leaves_out() {
    let site = clone_listing("[claude-code]");
    let first = site.answering(&["sync", "--yes"], "").ok();
    assert_contains(&first.stderr, "harness-unused");
    assert_contains(&first.stderr, "`style sync --harness codex`");
    assert_eq!(site.yes(&["sync"]).ok().codes(), [""; 0]);
    site.yes(&["sync", "--harness", "codex"]).ok();
    site.assert_refusal(Some("Stop."));
}
