//! Several STYLE homes and harness profiles on one machine, and homes that are lost.

use std::fs;
use std::mem::swap;

use serde_json::json;

use super::site::{GUARD, Scope, Site, assert_same, notice, reason, shell_call};
use crate::support::HARNESSES;

/// Runs `work` with another `CLAUDE_CONFIG_DIR` and `CODEX_HOME`.
fn in_second_profile(site: &mut Site, work: impl FnOnce(&Site)) {
    let [mut claude, mut codex] = ["claude 2", "codex 2"].map(|name| site.root.join(name));
    let mut switch = |site: &mut Site| {
        swap(&mut site.sandbox.claude_dir, &mut claude);
        swap(&mut site.sandbox.codex_dir, &mut codex);
    };
    switch(site);
    work(site);
    switch(site);
}

#[test]
fn uninstall_cleans_a_profile_that_the_environment_no_longer_names() {
    let mut site = Site::new(Scope::User);
    let original = site.users_files();
    in_second_profile(&mut site, |site| drop(site.link_source("demo")));
    site.uninstall();
    assert_same(&site.users_files(), &original, "uninstalled");
}

#[test]
fn sync_and_uninstall_reach_every_linked_profile() {
    let mut site = Site::new(Scope::User);
    let original = site.users_files();
    in_second_profile(&mut site, |site| drop(site.link_source("demo")));
    site.link_source("demo");

    site.package("rules: [{id: a, target: system, text: A.}]");
    site.yes(&["sync"]).ok();
    for profile in ["claude dir", "claude 2"] {
        let file = site.root.join(profile).join("rules/style-managed.md");
        assert!(file.exists(), "{profile}");
    }

    site.package(GUARD);
    site.uninstall();
    assert_same(&site.users_files(), &original, "uninstalled");
}

#[test]
fn uninstall_leaves_the_hooks_that_another_home_has_taken_over() {
    for leaving in ["--all", "demo"] {
        let site = Site::new(Scope::User).linked();
        site.link_source("builtin:git-safety");
        site.package(&GUARD.replace("Stop.", "Other."));
        let other_home = site.root.join("other home");
        for (path, bytes) in site.files_under(&site.style_home.join("state")) {
            site.write(other_home.join("state").join(path), bytes);
        }
        site.yes(&["link", "demo", "--style-home", "../other home"]).ok();
        site.yes(&["uninstall", leaving]).ok();
        let refusals = HARNESSES.map(|harness| site.refusal_in(harness, &site.project));
        assert_eq!(refusals.map(Option::unwrap_or_default), ["Other."; 2], "{leaving}");
    }
}

#[test]
fn uninstall_all_unwires_hooks_whose_lock_or_project_file_is_lost() {
    let cases = [
        (Scope::User, "../style home/scopes"),
        (Scope::Project, "../style home/scopes"),
        (Scope::Project, ".style"),
    ];
    for (scope, lost) in cases {
        let site = Site::new(scope).linked();
        fs::remove_dir_all(site.project.join(lost)).unwrap();
        site.yes(&["uninstall", "--all"]).ok();
        for file in site.all_hook_files() {
            let left = fs::read_to_string(&file).unwrap_or_default();
            assert!(!left.contains("--harness"), "{lost}: {left}");
        }
    }
}

#[test]
fn an_empty_effort_file_counts_as_none() {
    let site = Site::new(Scope::User);
    site.package(&GUARD.replace("text:", "when: {thinking_effort: '>=high'}, text:"));
    let site = site.linked();
    let mut call = shell_call("claude-code", &site.project);
    call["effort"] = json!({"level": "high"});
    for content in ["", "\n", "# Nothing yet.\n"] {
        site.write(site.style_home.join("effort.yaml"), content);
        let run = site.hook("claude-code", &call);
        let told = (reason(&run), notice(&run));
        assert_eq!(told, (Some("Stop.".into()), None), "{content:?}");
    }
}
