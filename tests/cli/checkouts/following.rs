//! What is committed holds at once, unless it runs or loosens something.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;

use super::{CHECKED, Loaded, advising, committed, refusing, runs};
use crate::install::site::{Scope, Site, asked, assert_contains, payload_in, read};
use crate::install::team::{PROJECT_FILE, teammate};

#[test]
fn a_fresh_clone_has_the_packs_and_rules_that_run_nothing() {
    let author = committed(&format!("{}{}{CHECKED}", refusing("dd"), advising("Tip.")));
    author.install_source("builtin:git-safety");
    author.commit(&author.project);
    let site = teammate(&author).plain();
    assert_contains(&site.refusal(&site.project, "git push --force"), "force");
    assert_eq!(site.refusal(&site.project, "dd"), "No dd.");
    let heard = site.hear(&site.project, "make");
    assert_eq!((heard.reason(), runs(&site.project)), (String::new(), 0));
    assert_eq!(heard.contexts, ["Tip."]);
    assert_contains(&heard.notices[0], "`style sync`");

    // The commands show, and can mute, what the hook enforces.
    assert_eq!(site.run(&["list"]).json()["result"]["committed"][1]["name"], "git-safety");
    assert_contains(
        &site.style(&["explain", "--harness", "codex", "--shell", "dd"]).ok().stdout,
        "No dd.",
    );
    site.run(&["mute", "demo/no-dd", "--once"]).ok();
    assert_eq!([0, 1].map(|_| site.refusal(&site.project, "dd")), ["", "No dd."]);
}

#[test]
fn a_notice_at_the_start_of_a_session_is_given_again_where_it_can_be_seen() {
    let site = teammate(&committed(&refusing("dd"))).plain();
    let told = ["SessionStart-startup", "PreToolUse-shell", "PreToolUse-shell"].map(|name| {
        let mut payload = payload_in("claude-code", name, &site.project);
        payload["session_id"] = "one".into();
        site.send("claude-code", &site.project, Loaded::Both, &payload).notices.len()
    });
    assert_eq!(told, [1, 1, 0]);
}

#[test]
fn a_pull_adds_at_once_and_drops_at_the_sync_which_names_both() {
    let author = committed(&format!("{}{}", refusing("dd"), advising("Old.")));
    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    let pull = |rules: &str| {
        author.commit_rules(&author.project, rules);
        site.git(&["pull"]);
    };
    pull(&format!("{}{}{}", refusing("dd"), refusing("rm"), advising("New.")));
    assert_eq!(site.refused(&site.project, "dd rm"), "dd rm");
    let heard = site.hear(&site.project, "ls");
    assert_eq!((heard.contexts, heard.notices), (vec!["New.".into()], vec![]));
    assert_eq!(
        site.run(&["doctor"]).codes().iter().filter(|code| *code != "hooks-untrusted").count(),
        0
    );

    pull(&format!("{}{}", refusing("mv"), advising("New.")));
    assert_eq!(site.refused(&site.project, "dd rm mv"), "dd rm mv");
    assert_contains(&site.hear(&site.project, "ls").notices[0], "them: demo/no-dd, demo/no-rm.");
    assert!(site.run(&["list"]).codes().contains(&"refusal-kept".into()));

    let sync = site.run(&["sync"]).ok();
    assert!(!asked(&sync));
    let named = json!({"added": ["demo/no-mv"], "changed": ["demo/tip"], "dropped": ["demo/no-dd", "demo/no-rm"]});
    assert_eq!(sync.json()["result"]["rules"], named);
    assert_contains(&sync.stderr, "Drops: demo/no-dd, demo/no-rm");
    assert_eq!(site.refused(&site.project, "dd rm mv"), "mv");
    assert_eq!(site.hear(&site.project, "ls").notices, [""; 0]);
}

#[test]
fn no_edit_or_commit_sheds_a_refusal() {
    let rule = refusing("dd");
    let edits = [
        advising("Tip."),
        rule.replace("block", "warn"),
        rule.replace("block", "ask"),
        rule.replace("action:", "enabled: false, action:"),
        rule.replace("command: dd", "command: ddd"),
        rule.replace("when: {", "when: {harness: {name: codex}, "),
        rule.replace("No dd.", "'{{event.tool.input.none}}'"),
        rule.replace("]}}", ", {succeeds: 'false'}]}}"),
        format!("{rule}requires: {{harnesses: {{claude-code: '>=999.0.0'}}}}\n"),
        "  - [broken".into(),
    ];
    let author = committed(&rule);
    let unapproved = teammate(&author).plain();
    for site in [&author, &unapproved] {
        let assert_held = |case: &str| {
            let heard = site.hear(&site.project, "dd");
            assert_contains(&heard.reason(), "No dd.");
            assert_contains(heard.notices.first().expect(case), "`style ");
        };
        assert_eq!(site.refusal(&site.project, "dd"), "No dd.");
        for edit in &edits {
            site.commit_rules(&site.project, edit);
            assert_held(edit);
        }
        site.set_rules(&site.project, &rule);
        let listing = read(site.project.join(PROJECT_FILE));
        let listings = [
            format!("{listing}overrides: {{demo/no-dd: {{enabled: false}}}}\n"),
            listing.replace("\"claude-code\", ", ""),
            listing.split("packages:").next().unwrap().into(),
            listing.replace("id: \"", "id: \"other-"),
        ];
        for listing in listings {
            site.write(PROJECT_FILE, &listing);
            site.commit(&site.project);
            assert_held(&listing);
        }
        fs::remove_dir_all(site.project.join(".style")).unwrap();
        site.commit(&site.project);
        fs::remove_dir_all(site.style_home.join("state/checkouts")).unwrap();
        assert_held("no project file");
    }
}

#[test]
fn an_override_that_nobody_has_approved_loosens_nothing() {
    let author = committed(&refusing("dd"));
    let listing = read(author.project.join(PROJECT_FILE));
    author.write(PROJECT_FILE, listing + "overrides: {demo/no-dd: {action: warn}}\n");
    author.commit(&author.project);
    let site = teammate(&author).plain();
    assert_eq!(site.refusal(&site.project, "dd"), "No dd.");
    site.yes(&["sync"]).ok();
    assert_eq!(site.refusal(&site.project, "dd"), "");
}

#[test]
fn uncommitted_edits_wait_and_a_sync_outranks_the_commit() {
    let site = committed(&format!("{}{}", refusing("dd"), advising("One.")));
    let state =
        || (site.refused(&site.project, "dd rm"), site.hear(&site.project, "ls").contexts.concat());
    site.set_rules(&site.project, &format!("{}{}", refusing("rm"), advising("Two.")));
    assert_eq!(state(), ("dd".into(), "One.".into()));
    site.run(&["sync"]).ok();
    site.set_rules(&site.project, &advising("Three."));
    site.git(&["commit", "--allow-empty", "-m", "Unrelated"]);
    assert_eq!(state(), ("rm".into(), "Two.".into()));
    site.git(&["checkout", "demo"]);
    assert_eq!(state(), ("dd rm".into(), "One.".into()));
}

#[test]
fn a_commit_holds_even_if_the_working_files_are_put_back() {
    let site = committed(&refusing("dd"));
    site.commit_rules(&site.project, &format!("{}{}", refusing("dd"), refusing("rm")));
    site.set_rules(&site.project, &refusing("dd"));
    assert_eq!(site.refused(&site.project, "dd rm"), "dd rm");
}

#[test]
fn guidance_follows_a_branch_in_every_kind_of_repository() {
    let kinds = [&[][..], &["--ref-format=reftable"], &["--object-format=sha256"]];
    for options in kinds {
        let mut site = Site::new(Scope::Project).plain();
        site.git(&[&["init", "-b", "main"], options].concat());
        site.sandbox.project = site.project.join("services/an api");
        site.package("rules: [{from: rules/*.md}]\n");
        let rule = |text| format!("---\ntarget: tool\ntool: shell\nat: before\n---\n{text}\r\n");
        site.write("demo/rules/tip.md", rule("Main."));
        let site = site.linked();
        site.commit(&site.project);
        site.git(&["switch", "-c", "topic"]);
        site.write("demo/rules/tip.md", rule("Topic."));
        site.commit(&site.project);
        site.git(&["pack-refs", "--all"]);
        for (branch, text) in [("topic", "Topic."), ("main", "Main."), ("topic", "Topic.")] {
            site.git(&["switch", branch]);
            assert_eq!(site.hear(&site.project, "ls").contexts, [text], "{options:?}");
        }
    }
}

#[test]
fn what_runs_waits_and_the_rest_of_its_package_does_not() {
    let site = committed(CHECKED);
    site.commit_rules(&site.project, &format!("{CHECKED}{}", refusing("rm")));
    let heard = site.hear(&site.project, "make; rm a");
    assert_eq!((heard.reason(), heard.notices), ("Checked.\nNo rm.".into(), vec![]));

    let changed = CHECKED.replace("echo >> ran", "touch new").replace("Checked.", "Changed.");
    site.commit_rules(&site.project, &format!("{changed}{}", refusing("rm")));
    assert_eq!(site.refusal(&site.project, "rm a"), "No rm.");
    assert_eq!(site.refusal(&site.project, "make"), "Checked.");
    assert!(!site.project.join("new").exists());
    assert!(asked(&site.run(&["sync"]).exits(1)));
}

#[test]
fn a_command_about_one_package_releases_no_refusal_of_another() {
    let site = committed(&advising("Tip."));
    site.commit_rules(&site.project, &refusing("dd"));
    assert_eq!(site.refusal(&site.project, "dd"), "No dd.");
    site.commit_rules(&site.project, &advising("Tip."));
    site.install_source("builtin:git-safety");
    site.yes(&["restore"]).ok();
    site.yes(&["uninstall", "git-safety"]).ok();
    assert_eq!(site.refusal(&site.project, "dd"), "No dd.");
    site.run(&["sync"]).ok();
    assert_eq!(site.refusal(&site.project, "dd"), "");
}

#[test]
fn a_call_in_an_unchanged_checkout_starts_no_git() {
    let site = committed(&refusing("dd"));
    site.commit_rules(&site.project, &format!("{}{}", refusing("dd"), refusing("rm")));
    assert_eq!(site.refused(&site.project, "dd rm"), "dd rm");
    fs::remove_file(site.bin.join("git")).unwrap();
    let started = site.root.join("started");
    let stub =
        site.write(site.bin.join("git"), format!("#!/bin/sh\ntouch '{}'\n", started.display()));
    fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
    for _ in 0..3 {
        assert_eq!(site.refused(&site.project, "dd rm"), "dd rm");
        std::thread::sleep(Duration::from_millis(40));
    }
    assert!(!started.exists());

    // Where git then fails, all that has held still does.
    site.write(".git/HEAD", "ref: refs/heads/other\n");
    assert_eq!(site.refused(&site.project, "dd rm"), "dd rm");
    assert!(started.exists());
}

#[test]
fn an_index_that_is_older_than_the_lock_is_not_used() {
    for site in Site::both() {
        site.set_rules(&site.project, &refusing("dd"));
        let site = site.linked();
        let scopes = site.style_home.join("scopes");
        let mut old = site.files_under(&scopes);
        old.retain(|path, _| path.extension().is_some_and(|kind| kind == "index"));
        site.set_rules(&site.project, &refusing("rm"));
        site.yes(&["sync"]).ok();
        for _ in 0..2 {
            old.iter().for_each(|(path, bytes)| drop(site.write(scopes.join(path), bytes)));
            assert_eq!(site.refused(&site.project, "dd rm"), "rm");
            std::thread::sleep(Duration::from_millis(60));
            assert_eq!(site.refused(&site.project, "dd rm"), "rm");
        }
    }
}

#[test]
fn a_committed_standing_instruction_is_said_by_the_hook_until_its_file_has_it() {
    let site = committed(&refusing("dd"));
    site.commit_rules(
        &site.project,
        &format!("{}  - {{id: say, target: system, text: Standing.}}\n", refusing("dd")),
    );
    let said = |site: &Site| {
        let start = payload_in("claude-code", "SessionStart-startup", &site.project);
        site.send("claude-code", &site.project, Loaded::Both, &start).contexts
    };
    assert_eq!(said(&site), ["Standing."]);
    site.run(&["sync"]).ok();
    site.commit(&site.project);
    assert_eq!([said(&site), said(&teammate(&site).plain())], [[""; 0]; 2]);
}

#[test]
fn a_commit_that_is_not_valid_is_named_and_changes_nothing() {
    let site = committed(&refusing("dd"));
    site.commit_rules(&site.project, "  - {id: a, target: nothing}\n");
    let heard = site.hear(&site.project, "dd");
    assert_eq!(heard.reason(), "No dd.");
    assert_contains(&heard.notices[0], "Nothing new in demo is in force");
}

#[test]
fn a_single_pass_is_for_every_version_of_its_rule() {
    let site = committed(&refusing("dd"));
    site.commit_rules(&site.project, &refusing("dd").replace("command: dd", "command: [dd, rm]"));
    site.run(&["mute", "demo/no-dd", "--once"]).ok();
    assert_eq!([0, 1].map(|_| site.refusal(&site.project, "dd")), ["", "No dd."]);
}
