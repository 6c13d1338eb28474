//! What a project commits, and what a teammate gets from it.

use std::fs;
use std::path::Path;

use super::site::{
    GUARD, INSTALL, LINK, Scope, Site, asked, assert_contains, assert_same, commands, errors,
    notice, payload_in, read, reason, shell_call,
};
use crate::support::{HARNESSES, Run, manifest};

pub(crate) const PROJECT_FILE: &str = ".style/project.yaml";

pub(crate) fn commit(site: &Site) {
    site.git(&["add", "."]);
    site.git(&["commit", "-m", "Change the rules"]);
}

/// Someone who has linked `demo` with the plain command, and committed it.
pub(crate) fn author(rules: &str) -> Site {
    let site = Site::new(Scope::Project).plain();
    site.package(rules);
    site.git(&["init"]);
    let site = site.linked();
    commit(&site);
    site
}

/// Someone else, with a fresh clone and a home of their own.
pub(crate) fn teammate(author: &Site) -> Site {
    let site = Site::new(Scope::Project);
    fs::remove_dir_all(site.project.join("demo")).unwrap();
    site.git(&["clone", author.project.to_str().unwrap(), "."]);
    site
}

/// Runs the committed entry for the event of this captured payload.
fn fire(site: &Site, harness: &str, name: &str) -> Run {
    let payload = payload_in(harness, name, &site.project);

    let event = payload["hook_event_name"].as_str().unwrap();
    site.fire(&commands(&site.hook_file(harness), event)[0], &site.project, &payload)
}

#[test]
fn what_is_committed_names_nothing_on_this_machine_and_leaves_out_the_local_settings() {
    let site = author(GUARD);
    let tracked = site.git(&["ls-files"]);
    let expected = [".claude/settings.json", ".codex/hooks.json", PROJECT_FILE, "demo/STYLE.yaml"];
    assert_eq!(tracked.lines().collect::<Vec<_>>(), expected);
    for file in expected {
        assert!(!read(site.project.join(file)).contains(site.root.to_str().unwrap()));
    }
}

#[test]
fn in_a_fresh_clone_doctor_names_the_harness_that_will_not_run_the_hooks() {
    let site = teammate(&author(GUARD));
    let run = site.run(&["doctor"]).exits(1);
    assert_eq!(run.codes()[..2], ["not-approved", "hooks-untrusted"]);
    assert_contains(&run.stdout, "`codex` is not on PATH; if you use it, start Codex");
}

#[test]
fn local_settings_stay_out_of_git_in_a_worktree_and_in_a_project_below_the_root() {
    for project in ["../a worktree", "services/[api] one"] {
        let mut site = Site::new(Scope::Project);
        site.git(&["init"]);
        commit(&site);
        site.git(&["worktree", "add", "--detach", "../a worktree"]);
        site.sandbox.project = site.project.join(project);
        site.package(GUARD);
        let site = site.linked();
        let untracked = site.git(&["ls-files", "--others", "--exclude-standard", ".claude"]);
        assert_eq!(untracked, ".claude/settings.json\n");
    }
}

#[test]
fn a_source_elsewhere_on_this_machine_is_recorded_only_in_the_home() {
    let site = Site::new(Scope::Project).linked();
    let before = read(site.project.join(PROJECT_FILE));
    site.write(site.home.join("mine/STYLE.yaml"), manifest("mine", &GUARD.replace("Stop", "Mine")));
    site.yes(&["link", "../user home/mine", "--harness", "claude,codex"]).ok();
    site.yes(&["sync"]).ok();
    assert_eq!(read(site.project.join(PROJECT_FILE)), before);
    site.assert_refusal(Some("Stop.\nMine."));
}

#[test]
fn a_teammate_without_the_binary_gets_a_notice_and_no_refusal() {
    let site = teammate(&author(GUARD));
    for harness in HARNESSES {
        let start = fire(&site, harness, "SessionStart-startup");
        assert_contains(&notice(&start).unwrap(), "not installed");
        assert_eq!(reason(&fire(&site, harness, "PreToolUse-shell")), None);
    }
}

#[test]
fn nothing_in_a_fresh_clone_runs_until_it_is_approved() {
    let hook = "{event: PreToolUse, command: touch ran}";
    let native = format!("native_hooks: [{{id: a, claude-code: {hook}, codex: {hook}}}]");
    let site = teammate(&author(&format!("{GUARD}{native}"))).plain();
    let run_native_hooks = || {
        for harness in HARNESSES {
            let command = &commands(&site.hook_file(harness), "PreToolUse")[1];
            site.fire(command, &site.project, &shell_call(harness, &site.project));
        }
        site.project.join("ran").exists()
    };
    for harness in HARNESSES {
        let first = fire(&site, harness, "PreToolUse-shell");
        assert_contains(&notice(&first).unwrap(), "style sync");
        assert_eq!(reason(&first).as_deref(), Some("Stop."));
    }
    assert!(!run_native_hooks());

    let declined = site.style(&["sync", "--json"]).exits(1);
    assert_eq!(errors(&declined), ["confirmation-declined"]);
    assert_contains(&declined.stderr, "touch ran");

    site.style(&["sync", "--yes"]).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");
    assert!(site.project.join(".claude/settings.local.json").exists());
    site.assert_refusal(Some("Stop."));
    assert!(run_native_hooks());
}

#[test]
fn after_a_pull_the_last_approved_rules_hold_until_sync() {
    let author = author(GUARD);
    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    author.yes(&["link", "builtin:git-safety", "--harness", "claude,codex"]).ok();
    author.uninstall();
    commit(&author);
    site.git(&["pull"]);

    site.assert_refusal(Some("Stop."));
    assert!(asked(&site.answering(&["sync"], "y\n").ok()));
    assert_eq!(site.installed(), ["git-safety"]);
    site.assert_refusal(None);
}

/// What the user is told at the first shell call of a new session in `dir`.
fn reminder(site: &Site, dir: &Path, session: &str) -> Option<String> {
    let mut call = shell_call("codex", dir);
    call["session_id"] = session.into();
    notice(&site.fire(&commands(&site.hook_file("codex"), "PreToolUse")[0], dir, &call))
}

#[test]
fn a_pull_that_waits_is_told_of_until_sync_and_other_pulls_are_not() {
    let author = author(GUARD);
    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    let listing = read(author.project.join(PROJECT_FILE));
    let pulls = [
        ("demo/README.md", "Notes.".into(), false),
        (PROJECT_FILE, format!("# A comment.\n{listing}"), false),
        ("demo/STYLE.yaml", manifest("demo", &GUARD.replace("Stop", "Halt")), false),
        ("demo/STYLE.yaml", manifest("demo", &GUARD.replace("shell", "'*'")), true),
        (PROJECT_FILE, listing + "overrides: {demo/guard: {enabled: false}}\n", true),
    ];
    for (number, (path, text, is_told)) in pulls.into_iter().enumerate() {
        author.write(path, text);
        commit(&author);
        site.git(&["pull"]);
        let told = reminder(&site, &site.project, &format!("before-{number}"));
        assert_eq!(told.is_some_and(|told| told.contains("style sync")), is_told, "{number}");
        assert!(site.refusal_in("codex", &site.project).is_some());
        site.yes(&["sync"]).ok();
        assert_eq!(reminder(&site, &site.project, &format!("after-{number}")), None);
    }
}

#[test]
fn a_worktree_has_the_rules_and_their_scripts_without_a_sync() {
    let author = author(GUARD);
    author.scripted("approved");
    author.yes(&["sync"]).ok();
    commit(&author);
    author.git(&["worktree", "add", "--detach", "../a worktree"]);
    let worktree = author.root.join("a worktree");
    assert_eq!(reminder(&author, &worktree, "same"), None);
    author.write(worktree.join("demo/check.sh"), "echo other");
    assert_contains(&author.refusal_in("codex", &worktree).unwrap(), "approved");
    assert_contains(&reminder(&author, &worktree, "changed").unwrap(), "style sync");
}

#[test]
fn a_moved_project_works_after_one_sync_and_still_uninstalls_cleanly() {
    let mut site = Site::new(Scope::Project);
    site.scripted("approved");
    site.git(&["init"]);
    site.yes(&INSTALL).ok();
    let moved = site.root.join("moved");
    fs::rename(&site.project, &moved).unwrap();
    site.sandbox.project = moved;
    assert!(!asked(&site.run(&["sync"]).ok()));
    site.assert_says("approved");
    site.uninstall();
    assert_eq!(site.git(&["status", "--porcelain", "--ignored"]), "?? demo/\n");
}

#[test]
fn a_teammate_gets_the_projects_settings_and_built_in_packs() {
    let rules = GUARD.replace("Stop.", "'Ask {{settings.who}}.'");
    let author = author(&format!("settings: [{{name: who, default: me}}]\n{rules}"));
    author.yes(&[&LINK[..], &["--set", "who=the team: #ops"]].concat()).ok();
    author.yes(&["link", "builtin:git-safety", "--harness", "claude,codex"]).ok();
    commit(&author);
    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    assert_eq!(site.installed(), ["demo", "git-safety"]);
    site.assert_refusal(Some("Ask the team: #ops."));
}

#[test]
fn a_committed_plain_entry_is_never_replaced_by_an_absolute_one() {
    let site = teammate(&author(GUARD));
    site.yes(&["sync"]).ok();
    site.yes(&LINK).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");

    let local = site.project.join(".claude/settings.local.json");
    let call = shell_call("claude-code", &site.project);
    let run = site.fire(&commands(&local, "PreToolUse")[0], &site.project, &call);
    assert_eq!(reason(&run).as_deref(), Some("Stop."));
}

#[test]
fn sync_leaves_the_users_comments_in_the_project_file() {
    let site = Site::new(Scope::Project).linked();
    let file = site.project.join(PROJECT_FILE);
    let commented = read(&file) + "# Ask before changing this.\n";
    site.write(&file, &commented);
    site.yes(&["sync"]).ok();
    assert_eq!(read(file), commented);
}

#[test]
fn a_broken_project_file_is_refused_and_the_rules_stay_in_force() {
    let site = Site::new(Scope::Project).linked();
    let file = site.project.join(PROJECT_FILE);
    let good = read(&file);
    let broken = [
        format!("<<<<<<< HEAD\n{good}=======\n"),
        format!("{good}surprise: 1\n"),
        good.replace("id: \"", "id: \"../"),
        good.replace("id: \"", "id: \"$(true)"),
    ];
    for content in broken {
        site.write(&file, &content);
        let before = site.everything();
        assert_eq!(errors(&site.yes(&["sync"]).exits(1)), ["project-file-invalid"]);
        assert_same(&site.everything(), &before, content);
        site.assert_refusal(Some("Stop."));
    }
}

#[test]
fn sync_changes_nothing_in_a_checkout_with_crlf_line_ends() {
    let site = teammate(&author("rules:\n  - {id: a, target: system, text: A.}\n")).plain();
    for file in site.git(&["ls-files"]).lines() {
        site.write(file, read(site.project.join(file)).replace('\n', "\r\n"));
    }
    commit(&site);
    site.yes(&["sync"]).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_second_clone_can_be_synced_and_the_first_still_uninstalls_cleanly() {
    let mut site = author(GUARD);
    site.git(&["clone", ".", "../second"]);
    let second = site.root.join("second");
    let first = std::mem::replace(&mut site.sandbox.project, second);
    site.yes(&["sync"]).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");
    assert!(site.all_hook_files().iter().all(|file| file.exists()));

    site.sandbox.project = first;
    site.uninstall();
    assert!(site.all_hook_files().iter().all(|file| !file.exists()));
}

#[test]
fn only_a_whole_line_in_gits_exclude_list_counts_as_ours() {
    let site = Site::new(Scope::Project);
    site.git(&["init"]);
    let similar = "/sub/.claude/settings.local.json\n# /.claude/settings.local.json\n*.log\n";
    let exclude = site.write(".git/info/exclude", similar);
    let site = site.linked();
    let untracked = site.git(&["ls-files", "--others", "--exclude-standard", ".claude"]);
    assert_eq!(untracked, ".claude/settings.json\n");
    site.uninstall();
    assert_eq!(read(exclude), similar);
}

#[test]
fn another_copy_of_style_keeps_the_local_entry_plain_so_that_hooks_run_once() {
    let site = teammate(&author(GUARD)).plain();
    let on_path = site.bin.join("style");
    fs::remove_file(&on_path).unwrap();
    std::os::unix::fs::symlink(site.bin.join("true"), on_path).unwrap();
    site.yes(&["sync"]).ok();
    let files = site.scope.hook_files(&site, "claude-code");
    assert_eq!(commands(&files[1], "Stop"), commands(&files[0], "Stop"));
    assert_eq!(site.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_question_names_the_checkout_that_changes_and_those_that_do_not() {
    let mut site = author(GUARD);
    site.git(&["clone", ".", "../second"]);
    let second = site.root.join("second");
    let first = std::mem::replace(&mut site.sandbox.project, second);
    let (here, there) = (site.project.display(), first.display());
    assert_contains(
        &site.run(&["uninstall", "--all"]).exits(1).stderr,
        &format!(
            "Scope: the project at {here}.\nIts other checkouts keep their own rules: {there}."
        ),
    );
}

#[test]
fn a_broken_project_file_does_not_stop_work_on_a_package() {
    let site = Site::new(Scope::Project).linked();
    site.write(PROJECT_FILE, "<<<<<<< HEAD\n");
    for args in [["validate", "demo"], ["init", "fresh"]] {
        site.style(&args).ok();
    }
}
