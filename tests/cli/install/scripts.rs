//! Approval covers the scripts and plugins of a package, and not only the commands that start them.

use std::fs;

use super::approval::assert_declined;
use super::site::{INSTALL, SCRIPTED, Scope, Site, asked, assert_contains};
use crate::support::repo;

fn followed(site: Site) -> Site {
    let site = site.linked();
    site.yes(&["sync"]).ok();
    site
}

#[test]
fn a_changed_script_does_not_run_until_it_is_approved() {
    for site in Site::both() {
        site.scripted("first");
        site.write(
            "demo/check.sh",
            "cd \"$STYLE_PACKAGE_DIR\"; for part in lib/*; do . ./$part; done",
        );
        site.write("demo/lib/a", "echo first");
        let site = followed(site);
        for (part, word, earlier) in [("a", "second", "first"), ("b", "third", "second")] {
            site.write(format!("demo/lib/{part}"), format!("echo {word}"));
            let reason = site.refusal_in("codex", &site.project).unwrap();
            assert!(reason.contains(earlier) && !reason.contains(word), "{reason}");
            assert_contains(
                &assert_declined(&site, &["sync"], "").stderr,
                &format!("+echo {word}"),
            );
            site.yes(&["sync"]).ok();
            site.assert_says(word);
        }
    }
}

#[test]
fn a_linked_package_runs_from_its_source_and_its_other_edits_go_unasked() {
    let site = Site::new(Scope::Project);
    site.scripted("\"$STYLE_PACKAGE_DIR\"");
    site.write("demo/.gitignore", "*.log");
    let site = followed(site);
    site.package(&SCRIPTED.replace("'{{check.output}}'", "'In {{check.output}}'"));
    site.write("demo/README.md", "Notes.");
    site.write("demo/run.log", "Ignored.");
    site.assert_says("my project/demo");
    assert!(!asked(&site.run(&["sync"]).ok()));
    site.assert_says("In");
}

#[test]
fn a_script_that_is_named_from_the_projects_root_is_asked_about_too() {
    let site = Site::new(Scope::Project);
    site.scripted("first");
    site.package(&SCRIPTED.replace("$STYLE_PACKAGE_DIR", "./demo"));
    let site = followed(site);
    site.write("demo/check.sh", "echo second");
    assert_contains(&assert_declined(&site, &["sync"], "").stderr, "+echo second");
}

#[test]
fn a_package_at_the_projects_root_does_not_own_the_project() {
    let site = Site::new(Scope::Project);
    site.other_package("demo", SCRIPTED);
    fs::rename(site.project.join("demo/STYLE.yaml"), site.project.join("STYLE.yaml")).unwrap();
    site.write("check.sh", "echo first");
    site.link_source(".");
    site.yes(&["sync"]).ok();
    site.write("src/main.rs", "fn main() {}");
    assert!(!asked(&site.run(&["sync"]).ok()));
    site.write("check.sh", "echo second");
    site.assert_says("first");
}

const WITH_PLUGIN: &str = "
plugins: [{id: branch, path: branch.wasm, allow: {read: [.git]}}]
rules:
  - id: guard
    target: tool
    tool: shell
    action: block
    when: {conditions: [{predicate: branch, with: {is: main}}]}
    text: Stop.
";

#[test]
fn a_plugin_is_approved_by_its_bytes_and_grants_and_restored_from_the_copy() {
    let site = Site::new(Scope::Project);
    site.git(&["init", "--initial-branch=main"]);
    site.package(WITH_PLUGIN);
    let component = fs::read(repo("plugins/prebuilt/branch.wasm")).unwrap();
    site.write("demo/branch.wasm", &component);
    let question = site.yes(&INSTALL).ok().stderr;
    assert!(question.contains("These plugins") && !question.contains("outside the agent's"));

    site.package(&WITH_PLUGIN.replace("[.git]", "[.git, src]"));
    assert_contains(&assert_declined(&site, &["sync"], "").stderr, "read src");
    site.package(WITH_PLUGIN);
    // The same component, with one more custom section.
    site.write("demo/branch.wasm", [&component[..], b"\0\x02\x01a"].concat());
    assert_contains(&assert_declined(&site, &["sync"], "").stderr, "These plugins");

    let library = site.style_home.join("plugins");
    for lost in [&library, &site.project.join("demo")] {
        fs::remove_dir_all(lost).unwrap();
    }
    site.run(&["restore"]).ok();
    assert_eq!(Vec::from_iter(site.files_under(&library).into_values()), [component]);
    site.assert_says("Stop.");
    site.uninstall();
    assert!(site.files_under(&library).is_empty());
}
