//! A file is judged against the checkouts that hold it, wherever the session is.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::{Loaded, call, committed, runs};
use crate::install::site::{LINK, Scope, Site, assert_contains};
use crate::support::{HARNESSES, manifest};

const MIGRATIONS: &str =
    "  - {id: migrations, target: file, paths: [db/migrations/], action: block, text: Frozen.}\n";

fn touch(checkout: &Path, file: &str) -> String {
    format!("touch '{}'", checkout.join(file).display())
}

fn in_scope(scope: Scope, rules: &str) -> Site {
    if scope == Scope::Project {
        return committed(rules);
    }
    let site = Site::new(Scope::User).plain();
    site.git(&["init"]);
    site.commit_rules(&site.project, rules);
    site.linked()
}

#[test]
fn every_checkout_is_guarded_from_every_other() {
    for scope in Scope::BOTH {
        let site = in_scope(scope, MIGRATIONS);
        let link = site.root.join("link");
        let all = [
            site.project.clone(),
            site.worktree("../sibling"),
            site.worktree(".claude/worktrees/inner"),
            site.second_clone(),
            link.clone(),
        ];
        symlink(&all[1], &link).unwrap();
        for (from, harness) in all.iter().zip(HARNESSES.iter().cycle()) {
            for into in &all {
                let refusal = |file| {
                    site.send(harness, from, Loaded::Both, &call(harness, from, &touch(into, file)))
                        .reasons
                };
                assert_eq!(
                    refusal("db/migrations/1.sql"),
                    ["Frozen."],
                    "{scope:?} {from:?} {into:?}"
                );
            }
            assert_eq!(site.refusal(from, &touch(&all[2], "db/schema.sql")), "");
        }
        let explained = site.style(&[
            "explain",
            "--harness",
            "codex",
            "--shell",
            &touch(&all[1], "db/migrations/1.sql"),
        ]);
        assert_contains(&explained.ok().stdout, "Frozen.");
    }
}

#[test]
fn a_worktree_is_no_part_of_the_checkout_that_it_lies_in() {
    let rules = "  - {id: config, target: file, paths: [.claude/**], action: block, text: Mine.}\n";
    for scope in Scope::BOTH {
        let site = in_scope(scope, rules);
        let inner = site.worktree(".claude/worktrees/inner");
        for from in [&site.project, &inner] {
            assert_eq!(site.refusal(from, &touch(&inner, "src/a.rs")), "", "{scope:?} {from:?}");
            assert_eq!(site.refusal(from, &touch(&inner, ".claude/a.md")), "Mine.");
        }
    }
}

#[test]
fn a_nested_repository_hides_no_file_from_the_project_around_it() {
    let rules = format!(
        "{MIGRATIONS}  - {{id: vendored, target: file, paths: [vendor/], access: [delete], action: block, text: Vendored.}}\n"
    );
    for scope in Scope::BOTH {
        let site = in_scope(scope, &rules);
        let nested = site.project.join("vendor/lib");
        site.write(nested.join("a"), "");
        site.git_in(&nested, &["init"]);
        assert_eq!(
            site.refusal(&nested, "touch ../../db/migrations/1.sql"),
            "Frozen.",
            "{scope:?}"
        );
        assert_eq!(site.refusal(&nested, "rm a"), "Vendored.", "{scope:?}");
        // The user's rules hold in each repository; a project's only from its own root.
        let own = if scope == Scope::User { "Frozen." } else { "" };
        assert_eq!(site.refusal(&site.project, "touch vendor/lib/db/migrations/1.sql"), own);
    }
}

#[test]
fn a_project_file_planted_in_a_folder_takes_nothing_out_of_the_project() {
    let site = committed(MIGRATIONS);
    let db = site.project.join("db");
    site.write(
        db.join(".style/project.yaml"),
        fs::read(site.project.join(".style/project.yaml")).unwrap(),
    );
    for _ in 0..2 {
        for from in [&site.project, &db] {
            assert_eq!(site.refusal(from, &touch(&db, "migrations/1.sql")), "Frozen.");
        }
        site.git_in(&db, &["init"]);
    }
}

#[test]
fn the_checkout_that_holds_the_file_decides_and_runs_the_check() {
    let site = committed(MIGRATIONS);
    let other = site.worktree("../other");
    let checked = "  - {id: docs, target: file, paths: [docs/], action: block, text: Docs., when: {conditions: [{succeeds: 'echo >> ran'}]}}\n";
    site.set_rules(&other, checked);
    site.style_in(&other, &["sync", "--yes"]).ok();
    for from in [&site.project, &other] {
        assert_eq!(site.refusal(from, &touch(&site.project, "db/migrations/1.sql")), "Frozen.");
        assert_eq!(site.refusal(from, &touch(&other, "db/migrations/1.sql")), "");
        assert_eq!(site.refusal(from, &touch(&site.project, "docs/a")), "");
        assert_eq!(site.refusal(from, &touch(&other, "docs/a")), "Docs.");
    }
    assert_eq!([runs(&site.project), runs(&other)], [0, 2]);
}

#[test]
fn a_rule_on_all_files_speaks_once_and_the_sessions_checkout_is_still_the_project() {
    let rules = "  - {id: tip, target: file, at: before, repeat: every, text: Tip.}
  - {id: stay, target: file, access: [delete], action: block, text: Stay., when: {conditions: [{field: file.in_project, op: equals, pattern: 'false'}]}}\n";
    let site = committed(rules);
    let other = site.worktree("../other");
    assert_eq!(site.hear(&other, &touch(&site.project, "a")).contexts, ["Tip."]);
    assert_eq!(site.refusal(&other, "rm '../my project/.gitignore'"), "Stay.");
}

#[test]
fn deleting_the_folder_around_a_checkout_deletes_its_files() {
    for scope in Scope::BOTH {
        let site = in_scope(scope, MIGRATIONS);
        let worktree = site.worktree("../trees/a");
        assert_eq!(site.refusal(&site.project, "rm -r ../trees ../trees/a"), "");
        site.write(worktree.join("db/migrations/1.sql"), "");
        assert_eq!(site.refusal(&site.project, "rm -r ../trees"), "Frozen.", "{scope:?}");
        if scope == Scope::Project {
            assert_eq!(site.refusal(&site.home, "rm -r ../trees"), "Frozen.");
        }
    }
}

#[test]
fn a_scratch_clone_can_still_be_deleted_and_the_main_checkouts_history_cannot() {
    let site = in_scope(Scope::User, MIGRATIONS);
    site.install_source("builtin:destructive-commands");
    site.write("db/migrations/1.sql", "");
    site.commit(&site.project);
    for clone in ["../scratch", "vendor/template"] {
        site.git(&["clone", ".", clone]);
        for script in [format!("rm -rf {clone}"), format!("rm -rf {clone}/.git")] {
            assert_eq!(site.refusal(&site.project, &script), "", "{script}");
        }
    }
    assert_contains(
        &site.refusal(&site.worktree("../worktree"), "rm -rf '../my project/.git'"),
        "history",
    );
}

#[test]
fn the_hook_files_of_every_checkout_are_the_harnesss_config() {
    let rules =
        "  - {id: a, target: file, paths: ['@harness-config'], action: block, text: Wiring.}\n";
    for scope in Scope::BOTH {
        let site = in_scope(scope, rules);
        let all = [
            site.project.clone(),
            site.worktree("../sibling"),
            site.worktree(".claude/worktrees/inner"),
        ];
        for (from, into) in all.iter().zip(all.iter().cycle().skip(1)) {
            let heard = site.hear(from, &touch(into, ".claude/settings.local.json"));
            assert_eq!(heard.reasons, ["Wiring."], "{scope:?} {into:?}");
            assert_eq!(site.refusal(from, &touch(&site.claude_dir, "settings.json")), "Wiring.");
        }
    }
}

#[test]
fn a_session_outside_a_project_is_held_to_its_file_rules_and_no_others() {
    let site = committed(&format!("{MIGRATIONS}{}", super::refusing("touch")));
    assert_eq!(site.refusal(&site.home, &touch(&site.project, "db/migrations/1.sql")), "Frozen.");
    assert_eq!(site.refusal(&site.home, &touch(&site.project, "a")), "");
    assert_eq!(site.refusal(&site.home, "touch db/migrations/1.sql"), "");
}

#[test]
fn a_project_in_a_project_has_the_rules_of_both() {
    let site =
        committed("  - {id: a, target: file, paths: [api/secret], action: block, text: Outer.}\n");
    let inner = site.project.join("api");
    let rules = "rules: [{id: a, target: file, paths: [keys], action: block, text: Inner.}]";
    site.write(inner.join("demo/STYLE.yaml"), manifest("demo", rules));
    site.style_in(&inner, &[&LINK[..], &["--project", ".", "--yes"]].concat()).ok();
    for from in [&site.project, &inner] {
        assert_eq!(site.refusal(from, &touch(&inner, "secret")), "Outer.");
        assert_eq!(site.refusal(from, &touch(&inner, "keys")), "Inner.");
        assert_eq!(site.refusal(from, &touch(&site.project, "keys")), "");
    }
}
