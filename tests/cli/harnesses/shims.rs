//! The file that starts our hooks in a harness that has only plugins.

use std::fs;

use crate::install::site::{Scope, Site, assert_contains, errors, read};

const LINK: [&str; 4] = ["link", "demo", "--harness", "pi"];

#[test]
fn it_is_shown_whole_and_is_the_same_everywhere() {
    let site = Site::new(Scope::Project);
    let shown = site.answering(&LINK, "y\n").ok();
    let text = read(site.project.join(".pi/extensions/style.js"));
    assert_eq!(text, read(site.home.join(".pi/agent/extensions/style.js")));
    let shown = shown.stdout + &shown.stderr;
    assert!(text.lines().all(|line| shown.contains(line.trim())), "{shown}");
}

#[test]
fn doctor_finds_one_that_is_altered_or_gone_and_sync_mends_it() {
    let site = Site::new(Scope::User);
    site.yes(&LINK).ok();
    let file = site.home.join(".pi/agent/extensions/style.js");
    let text = read(&file);
    site.write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(errors(&site.run(&["doctor"])), [""; 0]);
    for damage in [Some("export default () => {};"), None] {
        match damage {
            Some(text) => drop(site.write(&file, text)),
            None => fs::remove_file(&file).unwrap(),
        }
        assert_eq!(errors(&site.run(&["doctor"])), ["wiring-altered"]);
        site.yes(&["sync"]).ok();
        assert_eq!(read(&file), text);
    }
}

#[test]
fn a_file_of_the_users_in_its_place_is_left_alone() {
    let site = Site::new(Scope::User);
    let file = site.write(site.home.join(".pi/agent/extensions/style.js"), "// Mine.\n");
    let before = site.users_files();
    assert_contains(&site.yes(&LINK).exits(1).stdout, "style did not write it");
    site.yes(&["uninstall", "--all"]);
    assert_eq!((site.users_files(), read(file)), (before, "// Mine.\n".into()));
}

#[test]
fn the_users_copy_stays_while_any_scope_needs_it() {
    let site = Site::new(Scope::Project);
    let file = site.home.join(".pi/agent/extensions/style.js");
    site.yes(&LINK).ok();
    site.style(&[&LINK[..], &["--user", "--yes"]].concat()).ok();
    site.style(&["uninstall", "--all", "--user", "--yes"]).ok();
    assert!(file.exists());
    site.uninstall();
    assert!(!site.home.join(".pi").exists());
}
