//! The extra entry that refuses tool calls while the hook cannot answer.

use std::fs;
use std::path::{Path, PathBuf};

use super::site::{INSTALL, Scope, Site, assert_contains, assert_same, commands, read, shell_call};
use crate::support::{HARNESSES, Run};

fn closed(site: Site) -> Site {
    site.yes(&[&INSTALL[..], &["--fail-closed"]].concat()).ok();
    site
}

/// Every hook file of the harness that has the entry.
fn files_with_entry(site: &Site, harness: &str) -> Vec<PathBuf> {
    let mut files = Scope::BOTH.map(|scope| scope.hook_files(site, harness)).concat();
    files.retain(|file| file.exists() && read(file).contains("--fail-closed"));
    files
}

fn fire(site: &Site, harness: &str, dir: &Path) -> Run {
    let command = commands(&files_with_entry(site, harness)[0], "PreToolUse").pop().unwrap();
    let mut shell = site.command("sh");
    shell.env_remove("STYLE_HOME").current_dir(dir).args(["-c", &command]);
    Run::of(&mut shell, shell_call(harness, dir).to_string())
}

#[test]
fn it_is_one_entry_in_a_file_that_is_never_committed() {
    let site = Site::new(Scope::Project).plain();
    site.git(&["init"]);
    let site = closed(site);
    let local = site.project.join(".claude/settings.local.json");
    for (harness, file) in [("claude-code", local), ("codex", site.codex_dir.join("hooks.json"))] {
        assert_eq!(read(&file).matches("--fail-closed ||").count(), 1);
        assert_eq!(files_with_entry(&site, harness), [file]);
    }
    for file in site.git(&["ls-files", "--others", "--exclude-standard"]).lines() {
        assert!(!read(site.project.join(file)).contains("closed"), "{file}");
    }
}

#[test]
fn it_is_silent_until_the_rules_or_the_binary_are_gone() {
    for site in Site::both().map(Site::plain).map(closed) {
        let assert_refused = |is_refused: bool| {
            for harness in HARNESSES {
                let run = fire(&site, harness, &site.project.join("demo"));
                assert_eq!(
                    (run.code, &*run.stdout),
                    (if is_refused { 2 } else { 0 }, ""),
                    "{run:#?}"
                );
                assert_eq!(run.stderr.contains("`style sync`"), is_refused);
            }
        };
        assert_refused(false);
        site.assert_refusal(Some("Stop."));
        let scopes = site.style_home.join("scopes");
        let stored = site.files_under(&scopes);
        for path in stored.keys() {
            site.write(scopes.join(path), "damaged");
        }
        assert_refused(true);
        let (lock, bytes) = stored.iter().find(|(path, _)| path.ends_with("lock.json")).unwrap();
        site.write(scopes.join(lock), bytes);
        assert_refused(false);
        fs::remove_file(site.bin.join("style")).unwrap();
        assert_refused(true);
    }
}

#[test]
fn a_projects_entry_in_the_users_file_refuses_nothing_elsewhere() {
    let site = closed(Site::new(Scope::Project).plain());
    fs::remove_file(site.bin.join("style")).unwrap();
    site.write(site.home.join(".style/project.yaml"), "id: another\n");
    for dir in [&site.home, &site.root] {
        fire(&site, "codex", dir).ok();
    }
}

#[test]
fn it_lasts_until_it_is_switched_off_or_uninstalled() {
    for site in Site::both() {
        let original = site.users_files();
        let site = closed(site);
        let entries = || HARNESSES.map(|harness| files_with_entry(&site, harness).len());
        for args in [&INSTALL[..], &["sync"], &["update", "--all"], &["restore"]] {
            assert_eq!(site.run(args).ok().json()["result"]["changed"], false, "{args:?}");
        }
        assert_contains(&site.yes(&["sync", "--no-fail-closed"]).ok().stderr, "no longer");
        assert_eq!(entries(), [0, 0]);
        site.yes(&["sync", "--fail-closed"]).ok();
        assert_eq!(entries(), [1, 1]);
        site.uninstall();
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn user_scope_leaves_a_projects_entry_alone() {
    let site = Site::new(Scope::Project);
    let in_user_scope = |args: &[&str]| site.style(&[args, &["--user", "--yes"]].concat()).ok();
    site.yes(&[&INSTALL[..], &["--fail-closed"]].concat()).ok();
    let file = site.codex_dir.join("hooks.json");
    let before = read(&file);
    in_user_scope(&INSTALL);
    in_user_scope(&["uninstall", "--all"]);
    assert_eq!(read(file), before);
}
