//! Which scope a command works on, and which one a hook answers for.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::site::{
    GUARD, LINK, Scope, Site, assert_contains, assert_same, commands, errors, reason, shell_call,
};
use crate::support::{HARNESSES, Run, STYLE};

fn scope_of(site: &Site, dir: &Path, options: &[&str]) -> Value {
    let mut list = site.command(STYLE);
    list.current_dir(dir).args(["list", "--json"]).args(options);
    Run::of(&mut list, "").ok().json()["scope"].take()
}

#[test]
fn the_scope_is_the_named_project_else_the_enclosing_one_else_the_user() {
    let site = Site::new(Scope::Project).linked();
    let subfolder = site.project.join("demo");
    let cases: [(&Path, &[&str], &str); 5] = [
        (&site.project, &[], "project"),
        (&subfolder, &[], "project"),
        (&subfolder, &["--user"], "user"),
        (&site.root, &[], "user"),
        (&site.root, &["--project", "my project"], "project"),
    ];
    for (dir, options, kind) in cases {
        let scope = scope_of(&site, dir, options);
        assert_eq!([&scope["kind"], &scope["home"]], [&json!(kind), &json!(site.style_home)]);
    }
}

#[test]
fn the_home_is_the_option_else_the_variable_else_the_default() {
    let site = Site::new(Scope::User);
    let named = scope_of(&site, &site.root, &["--style-home", "named"]);
    assert_eq!(named["home"], json!(site.root.join("named")));
    let mut list = site.command(STYLE);
    list.env_remove("STYLE_HOME").args(["list", "--json"]);
    let default = Run::of(&mut list, "").ok().json();
    assert_eq!(default["scope"]["home"], json!(site.home.join(".style")));
}

#[test]
fn link_writes_only_the_files_of_its_scope_and_the_users_hook_files() {
    let cases: [(Scope, &[&str]); 2] = [
        (Scope::User, &["claude dir/settings.json", "codex dir/hooks.json"]),
        (
            Scope::Project,
            &[
                "claude dir/settings.json",
                "codex dir/hooks.json",
                "my project/.claude/settings.json",
                "my project/.claude/settings.local.json",
                "my project/.codex/hooks.json",
                "my project/.style/project.yaml",
            ],
        ),
    ];
    for (scope, expected) in cases {
        let site = Site::new(scope);
        let before = site.users_files();
        site.yes(&LINK).ok();
        let mut made = site.users_files();
        made.retain(|path, content| content.is_some() && !before.contains_key(path));
        let expected: Vec<_> = expected.iter().map(|path| site.root.join(path)).collect();
        assert_eq!(made.into_keys().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn without_their_variables_the_harnesses_are_wired_in_the_users_home() {
    let site = Site::new(Scope::User);
    let mut link = site.command(STYLE);
    link.env_remove("CLAUDE_CONFIG_DIR").env_remove("CODEX_HOME");
    Run::of(link.args(LINK).arg("--yes"), "").ok();
    for file in [".claude/settings.json", ".codex/hooks.json"] {
        assert_eq!(commands(&site.home.join(file), "Stop").len(), 1);
    }
}

#[test]
fn each_entry_answers_for_its_own_scope() {
    let mut site = Site::new(Scope::User).linked();
    site.package(&GUARD.replace("Stop.", "Project."));
    site.scope = Scope::Project;
    site.yes(&LINK).ok();
    site.assert_refusal(Some("Project."));
    site.scope = Scope::User;
    site.assert_refusal(Some("Stop."));

    site.yes(&["uninstall", "demo", "--user"]).ok();
    site.scope = Scope::Project;
    site.assert_refusal(Some("Project."));
}

/// A rule on `src/**` fires only if the hook takes the right folder for the project's root.
#[test]
fn the_hook_finds_its_project_from_anywhere_in_any_checkout() {
    for site in [Site::new(Scope::Project), Site::new(Scope::Project).plain()] {
        site.package("rules: [{id: a, target: file, paths: [src/**], action: block, text: Stop.}]");
        site.git(&["init"]);
        let site = site.linked();
        site.git(&["add", "."]);
        site.git(&["commit", "-m", "Add rules"]);
        site.git(&["worktree", "add", "--detach", "../a worktree"]);
        site.git(&["clone", ".", "../a clone"]);
        let [worktree, clone] = ["a worktree", "a clone"].map(|name| site.root.join(name));
        // Where the hook is started, the payload's `cwd`, and the file that the call writes.
        let cases = [
            (&site.project, site.project.clone(), "src/a"),
            (&site.project.join("demo"), site.project.join("demo"), "../src/a"),
            (&worktree, worktree.clone(), "src/a"),
            (&worktree.join("demo"), worktree.join("demo"), "../src/a"),
            (&clone, clone.clone(), "src/a"),
            (&site.project, site.home.clone(), "'../my project/src/a'"),
            (&site.home, site.home.clone(), "'../my project/src/a'"),
        ];
        for ((dir, cwd, path), harness) in cases.iter().zip(HARNESSES.iter().cycle()) {
            let command = &commands(&site.hook_file(harness), "PreToolUse")[0];
            let mut call = shell_call(harness, cwd);
            call["tool_input"]["command"] = json!(format!("touch {path}"));
            let run = site.fire(command, dir, &call);
            assert_eq!(reason(&run).as_deref(), Some("Stop."), "{dir:?} {cwd:?}");
            assert_eq!(run.json().get("systemMessage"), None);
        }
    }
}

#[test]
fn a_project_that_was_moved_is_still_guarded_and_can_be_synced() {
    let mut site = Site::new(Scope::Project).linked();
    let moved = site.root.join("moved");
    fs::rename(&site.project, &moved).unwrap();
    site.sandbox.project = moved;
    site.assert_refusal(Some("Stop."));
    site.package(&GUARD.replace("Stop.", "Moved."));
    site.yes(&["sync"]).ok();
    site.assert_refusal(Some("Moved."));
    site.uninstall();
    assert!(site.all_hook_files().iter().all(|file| !file.exists()));
}

#[track_caller]
fn assert_binding_invalid(site: &Site, options: &[&str]) {
    let before = site.everything();
    let run = site.yes(&[&LINK, options].concat()).exits(1);
    assert_eq!(errors(&run), ["project-binding-invalid"], "{options:?}");
    assert_same(&site.everything(), &before, options);
}

#[test]
fn a_project_in_the_wrong_place_is_refused() {
    let site = Site::new(Scope::User);
    for dir in [&site.claude_dir, &site.codex_dir, &site.style_home] {
        fs::create_dir(dir.join("inside")).unwrap();
    }
    std::os::unix::fs::symlink(site.codex_dir.join("inside"), site.root.join("alias")).unwrap();
    let projects = [
        "missing",
        "demo/STYLE.yaml",
        "..",
        "../style home",
        "../style home/inside",
        "../claude dir/inside",
        "../codex dir/inside",
        "../alias",
    ];
    for project in projects {
        assert_binding_invalid(&site, &["--project", project]);
    }
    assert_binding_invalid(&site, &["--project", ".", "--style-home", "not/made/yet"]);
}

#[test]
fn a_project_is_refused_while_the_users_hooks_are_wired_to_another_home() {
    let mut site = Site::new(Scope::User).linked();
    let other = site.root.join("other home");
    fs::rename(&site.style_home, &other).unwrap();
    fs::remove_dir_all(other.join("scopes")).unwrap();
    site.sandbox.style_home = other;
    assert_binding_invalid(&site, &["--project", "."]);

    // In user scope this is how one moves to a new home.
    assert_eq!(site.yes(&LINK).ok().codes(), ["home-replaced", "home-replaced", "hooks-untrusted"]);
    assert_eq!(commands(&site.hook_file("codex"), "Stop").len(), 1);
    site.assert_refusal(Some("Stop."));
}

#[test]
fn a_project_whose_harness_files_are_links_to_the_users_is_refused() {
    let links = [
        (".claude", "claude dir"),
        (".codex", "codex dir"),
        (".claude/settings.json", "claude dir/settings.json"),
    ];
    for (link, target) in links {
        let site = Site::new(Scope::User);
        site.write(site.hook_file("claude-code"), "{}");
        let link = site.project.join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(site.root.join(target), link).unwrap();
        assert_binding_invalid(&site, &["--project", "."]);
    }
}

#[test]
fn the_scope_is_named_before_the_question() {
    for site in Site::both() {
        let expected = match site.scope {
            Scope::User => "Scope: the user, so every project (--project DIR is for one).".into(),
            Scope::Project => format!("Scope: the project at {}.", site.project.display()),
        };
        let declined = site.run(&LINK).exits(1);
        assert_contains(declined.stderr.split_once("[y/N]").unwrap().0, &expected);
    }
}

#[test]
fn commands_in_a_project_point_to_packages_in_user_scope() {
    let mut site = Site::new(Scope::User);
    site.link_source("builtin:git-safety");
    site.scope = Scope::Project;
    let site = site.linked();
    let said = |args: &[&str]| site.style(args).exits(1).stderr;
    assert_contains(&said(&["uninstall", "git-safety"]), "add --user");
    assert_eq!(said(&["uninstall", "nonesuch"]).matches("demo").count(), 1);
    assert_contains(&site.style(&["list"]).ok().stdout, "from user scope (--user): git-safety");
}
