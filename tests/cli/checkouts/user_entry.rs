//! The entry in the user's hook file, for where a harness loads no project hooks.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{CHECKED, Heard, Loaded, advising, call, committed, refusing, runs};
use crate::install::site::{
    GUARD, LINK, Scope, Site, assert_contains, assert_same, commands, read,
};
use crate::support::{HARNESSES, Run};

#[test]
fn an_event_is_judged_once_whichever_entries_are_loaded() {
    let site = committed(&format!("{CHECKED}{}", advising("Tip.")));
    let orders = [
        Loaded::Both,
        Loaded::Users,
        Loaded::Both,
        Loaded::Projects,
        Loaded::Projects,
        Loaded::Both,
    ];
    for harness in HARNESSES {
        for loaded in orders {
            let send = |script| {
                site.send(harness, &site.project, loaded, &call(harness, &site.project, script))
            };
            assert_eq!(send("make").reasons, ["Checked."], "{loaded:?}");
            assert_eq!(send("ls").contexts, ["Tip."], "{loaded:?}");
        }
        // Some events come again byte for byte.
        let same = call(harness, &site.project, "make");
        for loaded in [Loaded::Both, Loaded::Both, Loaded::Users, Loaded::Users, Loaded::Both] {
            assert_eq!(site.send(harness, &site.project, loaded, &same).reasons, ["Checked."]);
        }
    }
    assert_eq!(runs(&site.project), 2 * (orders.len() + 5));
    let blocked = &site.run(&["stats"]).ok().json()["result"]["total"]["blocked"];
    assert_eq!(blocked, runs(&site.project));
}

#[test]
fn it_covers_a_subfolder_a_worktree_and_stashed_wiring() {
    let site = Site::new(Scope::Project);
    site.write("README", "");
    site.git(&["init"]);
    site.git(&["add", "README"]);
    site.git(&["commit", "-m", "Start"]);
    let site = site.linked();
    let worktree = site.worktree("../worktree");
    site.write(worktree.join("src/a"), "");
    let assert_guarded = || {
        for (dir, harness) in [&site.project, &worktree, &worktree.join("src")]
            .iter()
            .flat_map(|dir| HARNESSES.map(|one| (dir, one)))
        {
            assert_eq!(
                site.send(harness, dir, Loaded::Users, &call(harness, dir, "ls")).reasons,
                ["Stop."],
                "{dir:?}"
            );
        }
    };
    assert_guarded();
    let list = site.style_in(&worktree, &["list"]).ok().json();
    assert_eq!(list["scope"]["root"], site.project.to_str().unwrap());
    let uninstall = site.style_in(&worktree, &["uninstall", "--all", "--project", ".", "--yes"]);
    assert_contains(&uninstall.exits(1).stdout, "has the rules of the checkout at");
    site.git(&["stash", "--all"]);
    assert!(!site.project.join(".style").exists());
    assert_guarded();
    assert_contains(&site.hear(&site.project, "ls").notices[0], "style uninstall --all --project");
    assert_eq!(site.installed(), ["demo"]);
    site.style_in(&site.project, &["mute", "demo/guard", "--once"]).ok();
    assert_eq!(site.refusal(&site.project, "ls"), "");
    site.yes(&["uninstall", "--all"]).ok();
    assert_eq!(site.hear(&site.project, "ls"), Heard::default());
}

#[test]
fn a_project_in_a_worktree_does_not_reach_the_main_checkout() {
    let site = Site::new(Scope::User);
    site.git(&["init"]);
    site.commit(&site.project);
    let worktree = site.worktree("../worktree");
    site.style_in(&worktree, &[&LINK[..], &["--project", ".", "--yes"]].concat()).ok();
    assert_eq!([&worktree, &site.project].map(|dir| site.refusal(dir, "ls")), ["Stop.", ""]);
}

#[test]
fn the_worktrees_of_a_bare_repository_have_the_rules_of_the_one_that_has_them() {
    let mut site = Site::new(Scope::Project);
    site.git(&["init"]);
    site.commit(&site.project);
    site.git(&["clone", "--bare", ".", "../bare.git"]);
    for name in ["../main", "../other"] {
        site.git_in(&site.root.join("bare.git"), &["worktree", "add", "--detach", name]);
    }
    site.sandbox.project = site.root.join("main");
    let site = site.linked();
    assert_eq!(site.refusal(&site.root.join("other"), "ls"), "Stop.");
}

#[test]
fn outside_the_projects_it_is_silent_whatever_is_wrong() {
    let site = committed(&refusing("dd"));
    let garbage = serde_json::json!({"hook_event_name": "PreToolUse"});
    for harness in HARNESSES {
        for payload in [&call(harness, &site.home, "dd"), &garbage] {
            assert_eq!(site.send(harness, &site.home, Loaded::Both, payload), Heard::default());
        }
    }
    fs::remove_file(site.bin.join("style")).unwrap();
    assert_eq!(site.hear(&site.home, "dd"), Heard::default());
    let sub = site.project.join("demo");
    assert_contains(
        &site.send("codex", &sub, Loaded::Users, &call("codex", &sub, "dd")).notices[0],
        "not installed",
    );
}

#[test]
fn the_users_file_comes_back_whichever_scope_leaves_last() {
    for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
        let site = Site::new(Scope::User);
        site.write(site.hook_file("claude-code"), "{\n\t\"model\": \"m\",\n\t\"hooks\": { }\n}\n");
        site.write(
            site.root.join("other/demo/STYLE.yaml"),
            crate::support::manifest("demo", GUARD),
        );
        let before = site.users_files();
        let other = site.root.join("other");
        let scopes = [
            (&site.project, &["--project", "."][..]),
            (&site.project, &["--user"]),
            (&other, &["--project", "."]),
        ];
        for (dir, scope) in scopes {
            site.style_in(dir, &[&LINK[..], scope, &["--yes"]].concat()).ok();
        }
        assert_eq!(commands(&site.hook_file("codex"), "Stop").len(), 2);
        for (done, at) in order.into_iter().enumerate() {
            let left = order[done..].iter().filter(|scope| **scope != 0).count();
            let heard = site.send("codex", &other, Loaded::Users, &call("codex", &other, "ls"));
            assert_eq!(heard.reasons.len(), left, "{order:?}");
            site.style_in(scopes[at].0, &[&["uninstall", "--all", "--yes"], scopes[at].1].concat())
                .ok();
        }
        assert_same(&site.users_files(), &before, order);
    }
}

#[test]
fn a_users_file_that_cannot_be_edited_does_not_stop_a_project() {
    let site = Site::new(Scope::Project);
    let broken = site.write(site.codex_dir.join("hooks.json"), "{");
    let read_only = site.write(site.claude_dir.join("settings.json"), "{}");
    fs::set_permissions(&read_only, fs::Permissions::from_mode(0o444)).unwrap();
    let codes = site.yes(&LINK).ok().codes();
    assert_eq!(codes.iter().filter(|code| *code == "hooks-partial").count(), 2, "{codes:?}");
    assert_eq!([read(broken), read(read_only)], ["{", "{}"]);
    site.assert_refusal(Some("Stop."));
}

#[test]
fn a_refusal_survives_a_shell_that_prints_and_a_broken_binary_refuses_nothing() {
    let site = Site::new(Scope::Project).plain().linked();
    let files = [site.hook_file("codex"), site.codex_dir.join("hooks.json")];
    let run = |file, script| {
        let line = format!("echo Welcome; {}", commands(file, "PreToolUse")[0]);
        let payload = call("codex", &site.project, script).to_string();
        Run::of(site.command("sh").args(["-c", &line]), payload)
    };
    for file in &files {
        assert_eq!(run(file, "ls").exits(2).stderr.trim_end(), "Stop.");
    }
    fs::remove_file(site.bin.join("style")).unwrap();
    let stub = site.write(site.bin.join("style"), "#!/bin/sh\nexit 2\n");
    fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
    for file in &files {
        assert_contains(&run(file, "ls").ok().stdout, "not installed");
    }
}
