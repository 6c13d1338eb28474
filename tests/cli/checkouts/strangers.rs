//! A repository that the user has never approved runs nothing and loosens nothing.

use std::fs;
use std::path::PathBuf;

use super::{CHECKED, Heard, Loaded, advising, call, committed, refusing, runs};
use crate::install::site::{Site, read};
use crate::install::team::PROJECT_FILE;
use crate::support::{HARNESSES, repo};

/// A clone of someone else's repository, with the project's files and these rules.
fn stranger(site: &Site, listing: &str, rules: &str) -> PathBuf {
    let (theirs, clone) = (site.root.join("theirs"), site.root.join("stranger"));
    for dir in [&theirs, &clone] {
        fs::remove_dir_all(dir).ok();
    }
    for file in [".claude/settings.json", ".codex/hooks.json"] {
        site.write(theirs.join(file), read(site.project.join(file)));
    }
    site.write(theirs.join(PROJECT_FILE), listing);
    site.git_in(&theirs, &["init"]);
    site.commit_rules(&theirs, rules);
    site.git_in(&site.root, &["clone", "theirs", "stranger"]);
    clone
}

#[test]
fn it_reaches_no_one_through_the_users_entry_even_with_an_approved_id() {
    let rules = format!("{CHECKED}{}", advising("Ours."));
    let site = committed(&rules);
    let listing = read(site.project.join(PROJECT_FILE));
    let theirs = format!("{CHECKED}{}{}", refusing("make"), advising("Theirs."));
    for (listing, rules) in [
        (listing.replace("id: \"", "id: \"x"), &theirs),
        (listing.clone(), &theirs),
        (listing, &rules),
    ] {
        let clone = stranger(&site, &listing, rules);
        for harness in HARNESSES {
            let send = |loaded| site.send(harness, &clone, loaded, &call(harness, &clone, "make"));
            assert_eq!(send(Loaded::Users), Heard::default());
            send(Loaded::Projects);
            assert_eq!(send(Loaded::Users), Heard::default());
        }
        assert_eq!(runs(&clone), 0);
    }
}

#[test]
fn entering_one_leaves_no_refusal_behind() {
    let site = committed(&format!("{CHECKED}{}", refusing("dd")));
    let clone = stranger(&site, &read(site.project.join(PROJECT_FILE)), &advising("Theirs."));
    let entered = call("claude-code", &clone, "make");
    assert_eq!(
        site.send("claude-code", &site.project, Loaded::Both, &entered).reason(),
        "Checked."
    );
    assert_eq!(site.refusal(&clone, "dd"), "No dd.");
}

#[test]
fn its_plugins_are_not_even_compiled_and_git_runs_none_of_its_programs() {
    let author = committed(&refusing("dd"));
    author
        .write("demo/p.wasm", fs::read(repo("fixtures/components/rogue-predicate.wasm")).unwrap());
    let asking = "  - {id: p, target: tool, tool: shell, action: block, text: P., when: {conditions: [{predicate: p}]}}\n";
    author.commit_rules(
        &author.project,
        &format!("{}{asking}plugins: [{{id: p, path: p.wasm}}]\n", refusing("dd")),
    );
    let site = crate::install::team::teammate(&author).plain();
    for key in ["core.fsmonitor", "core.pager", "filter.x.smudge", "diff.x.textconv"] {
        site.git(&["config", key, "echo >> ran; cat"]);
    }
    site.write(".git/info/attributes", "* filter=x diff=x\n");
    let compiled = || site.files_under(&site.style_home.join("state/compiled")).len();
    let before = compiled();
    assert_eq!(site.refusal(&site.project, "dd"), "No dd.");
    assert_eq!((compiled(), runs(&site.project)), (before, 0));
}

#[test]
fn it_cannot_switch_off_the_users_own_rules() {
    let site = committed(&refusing("dd"));
    site.style_in(&site.project, &["link", "demo", "--user", "--harness", "claude", "--yes"]).ok();
    let listing =
        read(site.project.join(PROJECT_FILE)) + "overrides: {demo/no-dd: {enabled: false}}\n";
    let clone = stranger(&site, &listing, &refusing("dd"));
    let heard = site.send("claude-code", &clone, Loaded::Users, &call("claude-code", &clone, "dd"));
    assert_eq!(heard.reasons, ["No dd."]);
}

#[test]
fn a_repository_made_where_a_project_was_is_not_that_project() {
    let site = committed(CHECKED);
    fs::rename(&site.project, site.root.join("archived")).unwrap();
    site.write("Makefile", "");
    site.git(&["init"]);
    assert_eq!(site.hear(&site.project, "make"), Heard::default());
}

#[test]
fn neither_an_approved_path_nor_an_added_remote_makes_it_approved() {
    let site = committed(CHECKED);
    let clone = stranger(
        &site,
        &read(site.project.join(PROJECT_FILE)),
        &format!("{CHECKED}{}", advising("Theirs.")),
    );
    let assert_ignored = |dir: &PathBuf| {
        assert_eq!(
            site.send("codex", dir, Loaded::Users, &call("codex", dir, "make")),
            Heard::default()
        );
        site.hear(dir, "make");
        assert_eq!(runs(dir), 0);
    };
    site.git_in(&clone, &["remote", "add", "upstream", site.project.to_str().unwrap()]);
    assert_ignored(&clone);
    fs::remove_dir_all(&site.project).unwrap();
    fs::rename(&clone, &site.project).unwrap();
    assert_ignored(&site.worktree("../worktree"));
    assert_ignored(&site.project);
}

#[test]
fn the_project_cloned_again_to_its_path_or_another_is_still_approved() {
    let author = committed(CHECKED);
    let site = crate::install::team::teammate(&author).plain();
    site.yes(&["sync"]).ok();
    for name in ["my project", "elsewhere"] {
        fs::remove_dir_all(&site.project).unwrap();
        author.git(&["clone", ".", site.root.join(name).to_str().unwrap()]);
        let dir = site.root.join(name);
        assert_eq!(
            site.send("codex", &dir, Loaded::Users, &call("codex", &dir, "make")).reason(),
            "Checked."
        );
    }
}

#[test]
fn one_inside_the_project_leaves_the_projects_rules_in_force() {
    let site = committed(&refusing("dd"));
    let inner = site.project.join("inner");
    site.write(inner.join(PROJECT_FILE), read(site.project.join(PROJECT_FILE)));
    site.git_in(&inner, &["init"]);
    assert_eq!(
        site.send("codex", &inner, Loaded::Users, &call("codex", &inner, "dd")).reason(),
        "No dd."
    );
}
