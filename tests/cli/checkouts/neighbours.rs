//! Nothing that is done in one checkout or project weakens another.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::{CHECKED, Loaded, call, committed, refusing};
use crate::install::site::{LINK, Scope, Site, assert_contains, assert_same, commands, read};
use crate::support::{HARNESSES, Run, STYLE};

#[test]
fn a_sync_on_an_older_branch_leaves_main_alone() {
    let site = committed(&refusing("dd"));
    let older = site.worktree("../older");
    site.commit_rules(&site.project, &format!("{}{}", refusing("dd"), refusing("rm")));
    site.run(&["sync"]).ok();
    site.style_in(&older, &["sync"]).ok();
    assert_eq!([&site.project, &older].map(|dir| site.refused(dir, "dd rm")), ["dd rm", "dd"]);
}

#[test]
fn an_agent_cannot_leave_a_refusal_behind_by_making_a_checkout() {
    let site = committed(&refusing("dd"));
    site.commit_rules(&site.project, &refusing("rm"));
    site.run(&["sync"]).ok();
    for checkout in [site.worktree("../older"), site.second_clone()] {
        site.git_in(&checkout, &["checkout", "--detach", "HEAD~"]);
        assert_eq!(site.refused(&checkout, "dd rm"), "dd rm");
    }
}

#[test]
fn a_new_clone_has_the_refusals_of_every_checkout_that_it_could_come_from() {
    for loosens_main in [false, true] {
        let site = committed(&refusing("rm"));
        site.commit_rules(&site.project, &refusing("dd"));
        site.run(&["sync", "--yes"]).ok();
        let worktree = site.worktree("../other");
        site.style_in(&worktree, &["sync", "--yes"]).ok();
        let loosened = if loosens_main { &site.project } else { &worktree };
        site.git_in(loosened, &["checkout", "--detach", "main~"]);
        site.style_in(loosened, &["sync", "--yes"]).ok();
        assert_eq!(site.refused(loosened, "dd rm"), "rm");

        let clone = site.second_clone();
        site.git_in(&clone, &["checkout", "--detach", "origin/main~"]);
        assert_eq!(site.refused(&clone, "dd rm"), "dd rm");
        site.style_in(&clone, &["sync", "--yes"]).ok();
        assert_eq!(site.refused(&clone, "dd rm"), "rm");
    }
}

#[test]
fn an_uninstall_or_a_mute_is_for_one_checkout() {
    let site = committed(&format!("{CHECKED}{}", refusing("dd")));
    site.yes(&["sync", "--fail-closed"]).ok();
    let [used, unmet] = ["../used", "../unmet"].map(|path| site.worktree(path));
    site.style_in(&used, &["sync"]).ok();
    site.style_in(&used, &["mute", "demo/no-dd"]).ok();
    assert_eq!([&used, &site.project].map(|dir| site.refusal(dir, "dd")), ["", "No dd."]);

    let uninstall = site.yes(&["uninstall", "--all"]).ok();
    assert_contains(&uninstall.stderr, "other checkouts keep their own rules");
    for harness in HARNESSES {
        let refusal = |dir, script| {
            site.send(harness, dir, Loaded::Both, &call(harness, dir, script)).reason()
        };
        for dir in [&used, &unmet] {
            assert_eq!([refusal(dir, "make"), refusal(dir, "ls")], ["Checked.", ""]);
        }
        assert_eq!(refusal(&site.project, "make; dd"), "");
    }
    assert_eq!(site.git_in(&used, &["status", "--porcelain"]), "");
    for dir in [&used, &unmet] {
        site.style_in(dir, &["uninstall", "--all", "--yes"]).ok();
    }
    assert_eq!([&site.claude_dir, &site.codex_dir].map(|dir| site.files_under(dir).len()), [0, 0]);
    assert!(!read(site.project.join(".git/info/exclude")).contains("settings.local.json"));
}

#[test]
fn a_copy_with_no_commit_has_the_approval_and_takes_nothing_with_it() {
    let site = Site::new(Scope::Project).linked();
    site.git(&["init"]);
    let copy = site.root.join("copy");
    Run::of(site.command("cp").arg("-r").arg(&site.project).arg(&copy), "").ok();
    let heard = site.hear(&copy, "ls");
    assert_eq!((heard.reason(), heard.notices), ("Stop.".into(), vec![]));
    site.style_in(&copy, &["uninstall", "--all", "--yes"]).ok();
    assert_eq!([&site.project, &copy].map(|dir| site.refusal(dir, "ls")), ["Stop.", ""]);
}

#[test]
fn two_projects_can_share_one_harness_folder() {
    for uninstalls in [["one", "two"], ["two", "one"]] {
        let site = Site::new(Scope::User);
        fs::create_dir(site.root.join("shared")).unwrap();
        let projects = [("one", "dd"), ("two", "rm")].map(|(name, program)| {
            let root = site.root.join(name);
            let standing = format!("  - {{id: say, target: system, text: Say {name}.}}\n");
            let rules = format!("rules:\n{}{standing}", refusing(program));
            site.write(root.join("demo/STYLE.yaml"), crate::support::manifest("demo", &rules));
            symlink("../shared", root.join(".claude")).unwrap();
            root
        });
        let before = site.users_files();
        for root in &projects {
            site.style_in(root, &[&LINK[..], &["--project", ".", "--yes"]].concat()).ok();
        }
        let refused = |dir: &PathBuf| {
            let payload = call("claude-code", dir, "dd; rm a");
            let heard = site.send("claude-code", dir, Loaded::Projects, &payload);
            assert_eq!(heard.notices, [""; 0]);
            heard.reason()
        };
        assert_eq!(projects.each_ref().map(refused), ["No dd.", "No rm."]);
        let standing = read(site.root.join("shared/rules/style-managed.md"));
        assert!(standing.contains("Say one.") && standing.contains("Say two."));

        site.style_in(&site.root.join(uninstalls[0]), &["uninstall", "--all", "--yes"]).ok();
        let standing = read(site.root.join("shared/rules/style-managed.md"));
        assert_eq!(
            uninstalls.map(|name| standing.contains(&format!("Say {name}."))),
            [false, true]
        );
        assert_ne!(refused(&site.root.join(uninstalls[1])), "");
        site.style_in(&site.root.join(uninstalls[1]), &["uninstall", "--all", "--yes"]).ok();
        assert_same(&site.users_files(), &before, uninstalls);
    }
}

#[test]
fn a_moved_checkout_keeps_its_rules_before_any_command() {
    let mut site = committed(CHECKED);
    site.set_rules(&site.project, &format!("{CHECKED}{}", refusing("dd")));
    site.run(&["sync"]).ok();
    let moved = site.root.join("moved");
    fs::rename(&site.project, &moved).unwrap();
    site.sandbox.project = moved;
    site.style_in(&site.home, &["install", "builtin:secrets", "--user", "--yes"]).ok();
    let sub = site.project.join("demo");
    let heard = site.send("codex", &sub, Loaded::Users, &call("codex", &sub, "make; dd"));
    assert_eq!((heard.reason(), heard.notices), ("Checked.\nNo dd.".into(), vec![]));
}

#[test]
fn a_new_id_replaces_the_old_one_after_a_question() {
    let site = committed(&refusing("dd"));
    let file = site.project.join(".style/project.yaml");
    site.write(&file, read(&file).replace("id: \"", "id: \"new-"));
    site.set_rules(&site.project, &refusing("rm"));
    assert_contains(&site.run(&["sync"]).exits(1).stderr, "id has changed");
    site.yes(&["sync"]).ok();
    assert_eq!(site.refused(&site.project, "dd rm"), "rm");
    assert_eq!(commands(&site.hook_file("codex"), "Stop").len(), 1);
}

#[test]
fn the_hooks_outlive_an_upgrade_that_moves_a_link() {
    for scope in Scope::BOTH {
        let site = Site::new(scope);
        let [old, link] = [site.root.join("cellar/1/style"), site.root.join("opt/style")];
        for path in [&old, &link] {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
        }
        fs::hard_link(STYLE, &old).or_else(|_| fs::copy(STYLE, &old).map(drop)).unwrap();
        symlink(&old, &link).unwrap();
        Run::of(site.command(&link).args(scope.args()).args(LINK).arg("--yes"), "").ok();
        // Started by its own path, it leaves the link in place.
        Run::of(site.command(&old).args(["sync", "--yes"]), "").ok();
        fs::remove_dir_all(site.root.join("cellar")).unwrap();
        fs::remove_file(&link).unwrap();
        symlink(STYLE, &link).unwrap();
        site.assert_refusal(Some("Stop."));
    }
}

#[test]
fn a_new_worktree_gets_nothing_from_an_earlier_one_of_its_name() {
    let site = committed(&refusing("dd"));
    site.set_rules(&site.project, &format!("{}{}", refusing("dd"), refusing("rm")));
    site.run(&["sync"]).ok();
    let worktree = site.worktree("../worktree");
    for command in [&["mute", "demo/no-dd"][..], &["uninstall", "--all", "--yes"]] {
        site.style_in(&worktree, command).ok();
        assert_ne!(site.refused(&worktree, "dd rm"), "dd rm");
        site.git(&["worktree", "remove", "--force", "../worktree"]);
        assert_eq!(site.refused(&site.worktree("../worktree"), "dd rm"), "dd rm");
    }
}

#[test]
fn a_project_that_has_been_deleted_can_still_be_uninstalled() {
    let site = committed(&refusing("dd"));
    fs::remove_dir_all(&site.project).unwrap();
    site.style_in(&site.root, &["uninstall", "--all", "--project", "my project", "--yes"]).ok();
    assert!(!site.project.exists());
    for dir in [&site.claude_dir, &site.codex_dir, &site.style_home.join("scopes")] {
        assert_eq!(site.files_under(dir).len(), 0, "{dir:?}");
    }
}
