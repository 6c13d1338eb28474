//! `install`, `update` and `restore`, with sources on this machine.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::json;

use super::approval::assert_declined;
use super::site::{
    GUARD, INSTALL, SCRIPTED, Scope, Site, asked, assert_contains, assert_same, errors, read,
};
use super::team::PROJECT_FILE;
use crate::support::manifest;

fn installed(scope: Scope) -> Site {
    let site = Site::new(scope);
    site.scripted("first");
    site.yes(&INSTALL).ok();
    site
}

fn copies(site: &Site) -> Vec<String> {
    let files = site.files_under(&site.style_home.join("copies"));
    files
        .keys()
        .map(|path| path.iter().skip(1).collect::<PathBuf>().display().to_string())
        .collect()
}

#[test]
fn a_pinned_copy_outlives_its_source_and_installing_it_again_changes_nothing() {
    let site = installed(Scope::User);
    let before = site.everything();
    let again = site.run(&INSTALL).ok();
    assert!(!asked(&again) && again.json()["result"]["changed"] == false);
    site.scripted("second");
    assert!(!asked(&site.run(&["sync"]).ok()));
    assert_eq!(site.run(&["list"]).ok().codes(), ["source-changed"]);
    site.scripted("first");
    assert_same(&site.everything(), &before, "");

    fs::remove_dir_all(site.project.join("demo")).unwrap();
    site.run(&["sync"]).ok();
    site.assert_says("first");
    assert_eq!(errors(&site.yes(&["update", "demo"]).exits(1)), ["file-not-found"]);
    site.assert_says("first");
    site.uninstall();
    assert_eq!(copies(&site), [""; 0]);
}

#[test]
fn update_shows_the_difference_and_asks() {
    let site = installed(Scope::User);
    site.scripted("second");
    site.write("demo/STYLE.yaml", manifest("demo", SCRIPTED).replace("1.0.0", "1.1.0"));
    let question = assert_declined(&site, &["update", "--all"], "n\n").stderr;
    for part in ["-echo first", "+echo second", "+version: 1.1.0", "1.0.0 to 1.1.0"] {
        assert_contains(&question, part);
    }
    site.assert_says("first");
    site.yes(&["update", "demo"]).ok();
    site.assert_says("second");
    assert!(!asked(&site.run(&["update", "demo"]).ok()));
    assert_eq!(copies(&site), ["STYLE.yaml", "check.sh"]);
    assert_eq!(
        errors(&site.yes(&["update", "demo", "--ref", "v2"]).exits(1)),
        ["source-unsupported"]
    );
    site.run(&["update"]).exits(2);
}

#[test]
fn a_package_installed_from_the_project_follows_it_but_every_edit_is_asked_about() {
    let site = Site::new(Scope::Project);
    site.yes(&INSTALL).ok();
    for word in ["One.", "Two."] {
        site.package(&GUARD.replace("Stop.", word));
        assert_contains(&assert_declined(&site, &["sync"], "").stderr, word);
        site.yes(&["sync"]).ok();
        site.assert_refusal(Some(word));
    }
}

#[test]
fn the_copy_has_the_whole_directory_but_for_litter_and_links_that_lead_out() {
    let site = Site::new(Scope::User);
    site.package(
        &SCRIPTED.replace("sh \"$STYLE_PACKAGE_DIR/check.sh", "\"$STYLE_PACKAGE_DIR/out/run"),
    );
    let run = site.write("demo/out/run", "#!/bin/sh\ncat \"$STYLE_PACKAGE_DIR/alias\"\n");
    fs::set_permissions(run, fs::Permissions::from_mode(0o755)).unwrap();
    site.write("demo/.gitignore", "out/\n");
    for path in ["lib/слово 1", "out/ignored", ".git/HEAD", "target/CACHEDIR.TAG", "../secret"]
    {
        site.write(format!("demo/{path}"), "copied");
    }
    symlink("lib/слово 1", site.project.join("demo/alias")).unwrap();
    symlink("../secret", site.project.join("demo/leak")).unwrap();
    assert!(site.yes(&INSTALL).ok().codes().contains(&"symlink".into()));
    assert_eq!(copies(&site), [".gitignore", "STYLE.yaml", "alias", "lib/слово 1", "out/run"]);
    fs::remove_dir_all(site.project.join("demo")).unwrap();
    site.assert_says("copied");
}

#[test]
fn a_single_file_takes_along_only_what_its_commands_name() {
    let site = Site::new(Scope::User);
    let when = json!({"conditions": [{"succeeds": "sh \"${STYLE_PACKAGE_DIR}\"/check.sh"}]});
    let head =
        manifest("one", &format!("target: tool\ntool: shell\naction: block\nwhen: {when}\n"));
    site.write("one.style.md", format!("---\n{head}---\n{{{{check.output}}}}\n"));
    let script = site.write("check.sh", "echo beside");
    site.install_source("one.style.md");
    assert_eq!(copies(&site), ["check.sh", "one.style.md"]);
    fs::remove_file(script).unwrap();
    site.assert_says("beside");
}

#[test]
fn a_directory_over_the_limit_is_refused() {
    let site = Site::new(Scope::User);
    for number in 0..10_000 {
        fs::hard_link(
            site.project.join("demo/STYLE.yaml"),
            site.project.join(format!("demo/{number}")),
        )
        .unwrap();
    }
    assert_eq!(errors(&site.yes(&INSTALL).exits(1)), ["package-too-large"]);
}

#[test]
fn several_sources_go_in_together_or_not_at_all() {
    let site = Site::new(Scope::User);
    for name in ["demo", "other"] {
        let rules = GUARD.replace("Stop.", "'{{settings.who}} {{settings.a.b}}'");
        site.other_package(
            name,
            &format!("settings: [{{name: who}}, {{name: a.b, default: x}}]\n{rules}"),
        );
    }
    site.other_package("broken", "rules: [");
    let before = site.everything();
    let install =
        |rest: &str| site.yes(&[&INSTALL[..], &rest.split(' ').collect::<Vec<_>>()].concat());
    for (rest, code, hint) in [
        ("broken --set who=a", "invalid-yaml", ""),
        ("absent --set who=a", "file-not-found", ""),
        ("demo/STYLE.yaml --set who=a", "duplicate-package", ""),
        ("other --set demo.who=a", "missing-setting", "`other`"),
        ("other --set woh=a", "unknown-setting", "did you mean `who`"),
        ("other --set ohter.who=a", "unknown-setting", "did you mean `other.who`"),
    ] {
        let run = install(rest).exits(1);
        assert_eq!(errors(&run), [code], "{rest}");
        assert_contains(&run.stdout, hint);
        assert_same(&site.everything(), &before, rest);
    }
    install("other builtin:secrets --set other.who=them --set who=us --set demo.a.b=y").ok();
    assert_eq!(site.installed(), ["demo", "other", "secrets"]);
    site.assert_refusal(Some("us y\nthem x"));
}

#[test]
fn restore_rebuilds_everything_without_the_source() {
    for site in Scope::BOTH.map(installed) {
        if site.scope == Scope::Project {
            let overrides = "overrides:\n  demo/guard:\n    action: \"block\"\n";
            site.write(PROJECT_FILE, read(site.project.join(PROJECT_FILE)) + overrides);
            site.yes(&["sync"]).ok();
        }
        fs::remove_dir_all(site.project.join("demo")).unwrap();
        let before = site.everything();
        let scopes = site.style_home.join("scopes");
        let indexes = site.files_under(&scopes).into_keys().map(|path| scopes.join(path));
        let indexes = indexes.filter(|path| path.extension().unwrap() == "index");
        for file in indexes.chain(site.all_hook_files()).chain([site.project.join(PROJECT_FILE)]) {
            fs::remove_file(file).ok();
        }
        site.yes(&["restore"]).ok();
        assert_same(&site.everything(), &before, site.scope);
        assert!(!asked(&site.run(&["restore"]).ok()));
        site.assert_says("first");
    }
}

#[test]
fn a_damaged_copy_is_mended_only_with_the_approved_bytes() {
    let site = installed(Scope::User);
    let copy =
        fs::read_dir(site.style_home.join("copies")).unwrap().next().unwrap().unwrap().path();
    fs::remove_file(copy.join("check.sh")).unwrap();
    site.scripted("second");
    assert_eq!(errors(&site.yes(&["restore"]).exits(1)), ["copy-damaged"]);
    site.scripted("first");
    site.run(&["restore"]).ok();
    assert_eq!(read(copy.join("check.sh")), "echo first\n");
}

#[test]
fn an_approved_copy_that_no_longer_validates_is_mended_from_its_source() {
    for (add, mend) in [("link", ["sync", "demo"]), ("install", ["update", "demo"])] {
        let site = Site::new(Scope::User);
        site.yes(&[add, "demo", "--harness", "claude,codex"]).ok();
        let lock = site.style_home.join("scopes/user/lock.json");
        site.write(&lock, read(&lock).replace("target: tool", "target: retired"));
        assert_contains(&site.yes(&["restore"]).exits(1).stdout, "`style update demo`");
        site.yes(&mend).ok();
        site.assert_refusal(Some("Stop."));
    }
}

#[test]
fn list_shows_mutes_and_they_go_with_their_package() {
    let site = Site::new(Scope::User).linked();
    site.install_source("builtin:secrets");
    site.yes(&["mute", "demo/guard"]).ok();
    assert_contains(&site.style(&["list"]).ok().stdout, "demo/guard is muted");
    assert_eq!(site.run(&["list"]).json()["result"]["mutes"][0]["rule"], "demo/guard");
    site.uninstall();
    assert_eq!(site.run(&["list"]).json()["result"]["mutes"], json!([]));
}
