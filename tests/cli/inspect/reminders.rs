//! A fresh clone, or a pull that changes the rules, is told of once a session.

use std::fs;
use std::time::Duration;

use super::{RULES, call, linked, logged, shell};
use crate::install::site::{Scope, Site, assert_contains, notice, payload_in, read, reason};
use crate::support::HARNESSES;

#[test]
fn a_fresh_clone_is_told_once_a_session_and_nothing_runs() {
    let site = linked(Scope::Project, RULES);
    fs::remove_dir_all(site.style_home.join("scopes")).unwrap();
    for harness in HARNESSES {
        let mut end = payload_in(harness, "SessionEnd-other", &site.project);
        end["session_id"] = format!("{harness}-1").into();
        // Nobody would see a notice here, so it is kept for the next event.
        assert_eq!(site.hook(harness, &end).stdout, "");
        for session in [format!("{harness}-1"), format!("{harness}-2")] {
            let payload = shell(&site, harness, &session, "rm a");
            let (first, second) = (site.hook(harness, &payload), site.hook(harness, &payload));
            assert_contains(&notice(&first).unwrap(), "`style sync`");
            assert_eq!(reason(&first), None);
            assert_eq!([second.stdout, second.stderr], ["", ""]);
        }
    }
    assert_eq!(logged(&site).len(), 4);
}

#[test]
fn a_native_hook_that_came_with_a_pull_is_told_of_once_a_session() {
    let site = linked(Scope::Project, RULES);
    let payload = shell(&site, "codex", "s", "ls").to_string();
    let hook =
        || site.style_with_input(&["hook", "--harness", "codex", "--native", "demo/new"], &payload);
    assert_contains(&notice(&hook().ok()).unwrap(), "demo/new has not been approved");
    assert_eq!(hook().ok().stdout, "");
}

/// Calls the hook until it has remembered that the checkout is unchanged.
fn settle(site: &Site) {
    fs::remove_dir_all(site.style_home.join("state/checkouts")).ok();
    for _ in 0..100 {
        assert_eq!(notice(&call(site, "quiet", "rm a")), None);
        if site.style_home.join("state/checkouts").exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("the checkout is compared again at every call");
}

#[test]
fn a_pull_is_told_once_a_session_and_the_approved_rules_stay() {
    let site = linked(Scope::Project, RULES);
    let rule = "---\ntarget: tool\ntool: fetch\n---\nA.\n";
    site.write("demo/rules/a.md", rule);
    site.package(&format!("{RULES}  - {{from: rules/*.md}}\n"));
    site.yes(&["sync"]).ok();
    let project_file = site.project.join(".style/project.yaml");
    let manifest = site.project.join("demo/STYLE.yaml");
    let pulls = [
        ("demo/rules/a.md", rule.replace("A.", "B.")),
        ("demo/rules/b.md", rule.into()),
        ("demo/STYLE.yaml", read(&manifest).replace("Never.", "Seldom")),
        (".style/project.yaml", read(&project_file).replace(", \"codex\"", "")),
    ];
    for (session, (path, text)) in pulls.iter().enumerate() {
        settle(&site);
        site.write(path, text);
        for session in [format!("{session}"), format!("{session} again")] {
            let (first, second) = (call(&site, &session, "rm a"), call(&site, &session, "rm a"));
            assert_contains(&notice(&first).unwrap_or_else(|| panic!("{path}")), "`style sync`");
            assert_eq!(notice(&second), None);
            assert_eq!([reason(&first).unwrap(), reason(&second).unwrap()], ["No rm."; 2]);
        }
        site.yes(&["sync"]).ok();
    }
    settle(&site);
}

#[test]
fn a_file_that_is_only_written_again_is_no_change() {
    let site = linked(Scope::Project, RULES);
    settle(&site);
    for path in [".style/project.yaml", "demo/STYLE.yaml"] {
        site.write(path, read(site.project.join(path)));
    }
    assert_eq!(notice(&call(&site, "s", "ls")), None);
}

#[test]
fn parallel_calls_tell_once() {
    let site = linked(Scope::Project, RULES);
    site.package(&RULES.replace("No rm.", "Fine."));
    let told = std::thread::scope(|threads| {
        let calls = [(); 8].map(|()| threads.spawn(|| notice(&call(&site, "s", "rm a"))));
        calls.into_iter().filter_map(|call| call.join().unwrap()).count()
    });
    assert_eq!(told, 1);
}
