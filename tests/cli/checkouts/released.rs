//! A project as the first release stored it: one lock for all of its checkouts.

use std::path::PathBuf;

use super::{Loaded, call, refusing};
use crate::install::site::{Scope, Site, asked, errors, read};
use crate::support::{HARNESSES, repo};

const SCOPE_DIR: &str = "scopes/project-0f824a3bbd445d88";

/// With its worktree.
fn stored() -> (Site, PathBuf) {
    let site = Site::new(Scope::Project).plain();
    let worktree = site.root.join("worktree");
    let lay = |name: &str, path: PathBuf| {
        let mut text = read(repo("fixtures/stored/project-lock-1").join(name));
        let places = [
            ("@CODEX@", &site.codex_dir),
            ("@CLAUDE@", &site.claude_dir),
            ("@PROJECT@", &site.project),
            ("@WORKTREE@", &worktree),
        ];
        for (mark, place) in places {
            text = text.replace(mark, place.to_str().unwrap());
        }
        site.write(path, text);
    };
    lay("STYLE.yaml", "demo/STYLE.yaml".into());
    lay("project.yaml", ".style/project.yaml".into());
    lay("settings.json", ".claude/settings.json".into());
    lay("hooks.json", ".codex/hooks.json".into());
    site.git(&["init"]);
    site.commit(&site.project);
    site.worktree("../worktree");
    site.write(".git/info/exclude", "/.claude/settings.local.json\n");
    for root in [&site.project, &worktree] {
        lay("settings.local.json", root.join(".claude/settings.local.json"));
    }
    lay("user-hooks.json", site.codex_dir.join("hooks.json"));
    let scope = site.style_home.join(SCOPE_DIR);
    lay("lock.json", scope.join("lock.json"));
    lay("mute.json", scope.join("mutes/02fcc580b3091942a92fd66d1fdeab11.json"));
    (site, worktree)
}

#[track_caller]
fn assert_enforced(site: &Site, dir: &std::path::Path) {
    for harness in HARNESSES {
        let heard = site.send(harness, dir, Loaded::Both, &call(harness, dir, "rm a; dd; make"));
        assert_eq!((heard.reason(), heard.notices), ("No rm.\nChecked.".into(), vec![]), "{dir:?}");
    }
}

#[test]
fn its_wiring_enforces_in_every_checkout_with_no_command() {
    let (site, worktree) = stored();
    assert_eq!(errors(&site.run(&["doctor"]).ok()), [""; 0]);
    for dir in [&site.project, &worktree, &site.second_clone()] {
        assert_enforced(&site, dir);
    }
    let list = site.run(&["list"]).ok().json()["result"].take();
    assert_eq!(
        (&list["packages"][0]["fail_closed"], &list["mutes"][0]["rule"]),
        (&true.into(), &"demo/no-dd".into())
    );
}

#[test]
fn a_sync_keeps_the_lines_that_a_harness_trusts_and_the_other_checkouts_rules() {
    let (site, worktree) = stored();
    let trusted = read(site.codex_dir.join("hooks.json"));
    let line = trusted.lines().find(|line| line.contains("--fail-closed")).unwrap();
    site.yes(&["sync"]).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");
    assert!(read(site.codex_dir.join("hooks.json")).contains(line));
    assert_enforced(&site, &site.project);

    site.set_rules(&site.project, &refusing("mv"));
    assert!(!asked(&site.run(&["sync"]).ok()));
    assert_eq!(site.refused(&site.project, "rm mv"), "mv");
    assert_enforced(&site, &worktree);
    assert!(!site.style_home.join(SCOPE_DIR).join("lock.json").exists());
}

#[test]
fn it_still_uninstalls_without_a_trace() {
    let (site, worktree) = stored();
    site.yes(&["uninstall", "--all"]).ok();
    assert_enforced(&site, &worktree);
    site.style_in(&worktree, &["uninstall", "--all", "--yes"]).ok();
    assert!(site.all_hook_files().iter().all(|file| !file.exists()));
    assert_eq!(site.files_under(&site.codex_dir).len(), 0);
}
