//! What was approved in one checkout is not asked again in another.

use super::{CHECKED, committed, refusing, runs};
use crate::install::site::{SCRIPTED, asked, assert_contains};
use crate::support::Run;

#[test]
fn a_worktree_a_clone_and_a_copy_run_the_checks_and_sync_unasked() {
    let site = committed(CHECKED);
    let copy = site.root.join("copy");
    Run::of(site.command("cp").arg("-r").arg(&site.project).arg(&copy), "").ok();
    for checkout in [site.worktree("../worktree"), site.second_clone(), copy] {
        let heard = site.hear(&checkout, "make");
        assert_eq!(
            (heard.reason(), heard.notices, runs(&checkout)),
            ("Checked.".into(), vec![], 1)
        );
        assert!(!asked(&site.style_in(&checkout, &["sync"]).ok()), "{checkout:?}");
        assert!(checkout.join(".claude/settings.local.json").exists());
        assert_eq!(site.git_in(&checkout, &["status", "--porcelain"]), "");
    }
}

#[test]
fn a_check_that_arrives_approved_runs_at_once() {
    let site = committed(&refusing("dd"));
    let clone = site.second_clone();
    site.style_in(&clone, &["sync"]).ok();
    site.commit_rules(&site.project, CHECKED);
    site.git_in(&clone, &["pull"]);
    assert_eq!(site.refusal(&clone, "make"), "");

    site.yes(&["sync"]).ok();
    assert_eq!(site.refusal(&clone, "make"), "Checked.");
    // That main has dropped a refusal does not drop it here.
    assert_eq!(site.refusal(&clone, "dd"), "No dd.");
    let sync = site.style_in(&clone, &["sync"]).ok();
    assert_contains(&sync.stderr, "Drops: demo/no-dd");
    assert_eq!(site.refusal(&clone, "dd"), "");
}

#[test]
fn a_script_is_asked_about_once_for_each_content() {
    let site = committed(&refusing("dd"));
    let versions = ["one", "two", "one", "two"];
    let asked_about = versions.map(|word| {
        site.package(SCRIPTED);
        site.write("demo/check.sh", format!("echo {word}\n"));
        let was_asked = asked(&site.answering(&["sync"], "y\n").ok());
        site.assert_says(word);
        was_asked
    });
    assert_eq!(asked_about, [true, true, false, false]);
}

#[test]
fn a_clone_that_was_met_before_the_approval_gets_it_too() {
    let site = crate::install::team::teammate(&committed(CHECKED)).plain();
    let worktree = site.worktree("../worktree");
    assert_eq!(site.refusal(&worktree, "make"), "");
    site.yes(&["sync"]).ok();
    assert_eq!(site.refusal(&worktree, "make"), "Checked.");
}
