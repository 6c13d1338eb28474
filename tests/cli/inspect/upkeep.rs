//! State expires and is bounded, and an upgrade needs no command.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{RULES, age, call, linked, logged, shell};
use crate::install::site::{Scope, Site, commands, context, payload_in, reason};
use crate::support::{HARNESSES, Run, STYLE};

fn start_session(site: &Site) {
    site.hook("codex", &payload_in("codex", "SessionStart-startup", &site.project));
}

fn age_state(site: &Site, days: u64) {
    let state = site.style_home.join("state");
    site.files_under(&state).into_keys().for_each(|path| age(&state.join(path), days));
}

#[test]
fn the_hook_and_sync_both_drop_what_has_expired() {
    let sync = |site: &Site| drop(site.yes(&["sync"]).ok());
    for sweep in [start_session, sync] {
        let site = linked(Scope::User, RULES);
        let task = site.write(site.style_home.join("state/loop/task"), "");
        call(&site, "s", "ls");
        age_state(&site, 29);
        sweep(&site);
        assert_eq!(context(&call(&site, "s", "ls")), None);
        age_state(&site, 31);
        sweep(&site);
        assert_eq!(logged(&site).len(), 2);
        assert_eq!(context(&call(&site, "s", "ls")).unwrap(), "Mind the step.");
        age_state(&site, 91);
        sweep(&site);
        assert_eq!(logged(&site).len(), 0);
        assert_eq!(
            site.files_under(&site.style_home.join("state/compiled")).len(),
            crate::support::BUNDLED.len()
        );
        assert!(task.exists());
    }
}

#[test]
fn a_log_that_began_long_ago_is_set_aside() {
    let site = linked(Scope::User, RULES);
    call(&site, "s", "rm a");
    let log = site.style_home.join("state/log.jsonl");
    let mut record = logged(&site).remove(0);
    record["time"] = "2020-01-02T03:04:05Z".into();
    fs::write(&log, format!("{record}\n")).unwrap();
    start_session(&site);
    assert!(!log.exists());
    assert_eq!(logged(&site).len(), 1);
}

#[test]
fn only_the_newest_sessions_are_kept() {
    let site = linked(Scope::User, RULES);
    let sessions = site.style_home.join("state/sessions");
    for number in 0..2100 {
        age(&site.write(sessions.join(format!("{number}.json")), ""), 1);
    }
    call(&site, "s", "ls");
    start_session(&site);
    assert_eq!(fs::read_dir(sessions).unwrap().count(), 2000);
    assert_eq!(context(&call(&site, "s", "ls")), None);
}

/// This binary with another fingerprint, which is all that tells one build's files from another's.
fn another_build() -> Vec<u8> {
    let build = env!("STYLE_BUILD");
    let mut binary = fs::read(STYLE).unwrap();
    let places: Vec<_> = memchr::memmem::find_iter(&binary, build).collect();
    assert!(!places.is_empty());
    for at in places {
        binary[at..at + build.len()].reverse();
    }
    binary
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "an optimised build folds its fingerprint into code")]
fn after_an_upgrade_the_next_call_enforces_with_no_command_run() {
    let site = Site::new(Scope::Project).plain();
    site.package(RULES);
    let site = site.linked();
    call(&site, "s", "ls");
    let before = site.files_under(&site.style_home.join("scopes"));
    // Written by a child, as a file that this process had open could be too busy to run.
    let binary = site.bin.join("style");
    fs::remove_file(&binary).unwrap();
    let mut install = site.command("sh");
    Run::of(install.args(["-c", "cat > \"$0\""]).arg(&binary), another_build()).ok();
    fs::set_permissions(&binary, fs::Permissions::from_mode(0o755)).unwrap();
    fs::remove_dir_all(site.project.join("demo")).unwrap();

    let fire = |harness, command| {
        let wired = &commands(&site.hook_file(harness), "PreToolUse")[0];
        site.fire(wired, &site.project, &shell(&site, harness, "s", command))
    };
    for harness in HARNESSES {
        assert_eq!(reason(&fire(harness, "rm a")).unwrap(), "No rm.");
    }
    assert_eq!(context(&fire("claude-code", "ls")), None, "the session was forgotten");
    assert!(site.files_under(&site.style_home.join("scopes")) != before);
}
