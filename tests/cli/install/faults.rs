//! A change that is killed, or finds the disk full, at each of its writes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::site::{GUARD, INSTALL, Scope, Site, assert_contains, assert_same, read, read_json};
use crate::support::{Run, STYLE};

const KILLED: i32 = 137;
const OWN_SETTINGS: &str = "{\n\t\"model\": \"mine\"\n}";

fn with_settings(scope: Scope) -> Site {
    let site = Site::new(scope);
    site.write(site.hook_file("claude-code"), OWN_SETTINGS);
    site
}

fn with_fault(site: &Site, fault: &str, write: usize, args: &[&str]) -> Run {
    let mut style = site.command(STYLE);
    style.env("STYLE_TEST_FAULT", format!("{fault}:{write}"));
    Run::of(style.args(site.scope.args()).args(args).arg("--yes"), "")
}

/// Each command that changes something, with what the rule says before it and after it.
const LIFE: [(&[&str], [&str; 2]); 4] = [
    (&INSTALL, ["one", "one"]),
    (&["update", "demo"], ["one", "two"]),
    (&["sync"], ["two", "three"]),
    (&["uninstall", "demo"], ["three", "three"]),
];

#[test]
fn killed_at_any_write_the_old_or_new_rules_hold_and_the_command_can_be_run_again() {
    let site = with_settings(Scope::Project);
    site.scripted("three");
    let original = site.users_files();
    for write in 1.. {
        let mut was_killed = false;
        for (args, [old, new]) in LIFE {
            site.scripted(new);
            let run = with_fault(&site, "kill", write, args);
            if run.code != KILLED {
                run.ok();
                continue;
            }
            was_killed = true;
            assert_eq!(read_json(&site.hook_file("claude-code"))["model"], "mine");
            if site.hook_file("codex").exists() {
                let reason = site.refusal_in("codex", &site.project).unwrap_or_default();
                assert!(reason.contains(old) || reason.contains(new), "{args:?} {write}: {reason}");
            } else {
                assert_eq!(old, new, "{args:?} {write}");
            }
            site.yes(args).ok();
        }
        assert_same(&site.users_files(), &original, write);
        if !was_killed {
            assert!(write > 10, "the faults were not reached");
            break;
        }
    }
    let mut left = site.files_under(&site.style_home);
    left.retain(|path, _| !path.starts_with("state"));
    assert!(left.is_empty(), "{:?}", left.keys());
}

#[test]
fn a_full_disk_at_any_write_changes_nothing() {
    let site = with_settings(Scope::Project);
    for (args, [_, new]) in LIFE {
        site.scripted(new);
        let before = site.everything();
        for write in 1.. {
            let run = with_fault(&site, "full", write, args);
            if run.code == 0 {
                assert!(write > 5, "the faults were not reached");
                break;
            }
            assert_contains(&run.exits(1).stderr, "No space left");
            assert_same(&site.everything(), &before, (args, write));
        }
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_and_changes_nothing() {
    let site = with_settings(Scope::User);
    let before = site.everything();
    let mut shell = site.command("sh");
    shell.args(["-c", r#"ulimit -f 2; exec "$@" --yes"#, "sh", STYLE]).args(INSTALL);
    assert_contains(&Run::of(&mut shell, "").exits(1).stderr, "File too large");
    assert_same(&site.everything(), &before, ());
}

#[test]
fn a_read_only_file_is_named_and_nothing_else_changes() {
    let site = with_settings(Scope::User);
    let file = site.hook_file("claude-code");
    for args in [&INSTALL[..], &["uninstall", "demo"]] {
        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        let before = site.everything();
        assert_contains(&site.yes(args).exits(1).stdout, "settings.json: the file is read-only");
        assert_same(&site.everything(), &before, args);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
        site.yes(args).ok();
    }
    assert_eq!(read(file), OWN_SETTINGS);
}

/// Kills the command just after it has begun to put its drafts in place.
fn kill_midway(site: &Site, args: &[&str]) {
    for write in 1.. {
        with_fault(site, "kill", write, args).exits(KILLED);
        if site.style_home.join("journal.json").exists() {
            return;
        }
    }
}

#[test]
fn any_command_finishes_the_change() {
    let site = with_settings(Scope::Project);
    kill_midway(&site, &INSTALL);
    let list = site.style(&["list", "--json"]).ok();
    assert_eq!(list.codes(), ["change-interrupted"]);
    assert_eq!(list.json()["scope"]["kind"], "project");
    site.assert_refusal(Some("Stop."));
}

#[test]
fn running_a_killed_uninstall_again_leaves_no_stored_copy() {
    let site = Site::new(Scope::Project);
    site.yes(&INSTALL).ok();
    let copies = || {
        site.files_under(&site.style_home)
            .into_keys()
            .filter(|path| path.starts_with("copies"))
            .count()
    };
    assert_eq!(copies(), 1);
    kill_midway(&site, &["uninstall", "demo"]);
    site.uninstall();
    assert_eq!(copies(), 0);
}

#[test]
fn an_edit_made_after_the_kill_survives_the_recovery_and_the_uninstall() {
    let site = with_settings(Scope::User);
    let file = site.hook_file("claude-code");
    for (args, from, to) in
        [(&INSTALL[..], "mine", "later"), (&["uninstall", "demo"], "later", "last")]
    {
        kill_midway(&site, args);
        site.write(&file, read(&file).replace(from, to));
        assert_contains(&site.yes(args).ok().stdout, "has been edited since");
    }
    assert_eq!(read(file), OWN_SETTINGS.replace("mine", "last"));
    assert_eq!(
        site.files_under(&site.claude_dir).len() + site.files_under(&site.codex_dir).len(),
        1
    );
}

#[test]
fn finishing_a_projects_uninstall_never_turns_the_rerun_on_user_scope() {
    let site = Site::new(Scope::Project).linked();
    site.style(&["install", "builtin:secrets", "--user", "--yes"]).ok();
    kill_midway(&site, &["uninstall", "--all"]);
    site.style(&["uninstall", "--all", "--yes"]).ok();
    assert_contains(&site.style(&["list", "--user"]).ok().stdout, "secrets");
}

#[test]
fn hooks_that_run_during_updates_always_refuse() {
    let site = Site::new(Scope::User);
    site.yes(&INSTALL).ok();
    std::thread::scope(|threads| {
        let updates = threads.spawn(|| {
            for number in 0..4 {
                site.package(&GUARD.replace("Stop.", &format!("Stop {number}.")));
                site.yes(&["update", "demo"]).ok();
            }
        });
        while !updates.is_finished() {
            site.assert_says("Stop");
        }
    });
}
