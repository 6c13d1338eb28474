//! The user's files keep their secrets, their links, their line ends and their values.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::json;

use super::site::{
    GUARD, LINK, Scope, Site, assert_contains, assert_same, commands, read, read_json,
};
use crate::support::{Run, STYLE};

const REPLACING: &str = "rules: [{id: base, target: system, mode: replace, text: Be brief.}]\n";
const LINK_REPLACING: [&str; 5] = ["link", "demo", "--harness", "codex", "--allow-replace"];

#[test]
fn a_preview_shows_our_entries_and_none_of_the_users_values() {
    let settings = json!({
        "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "notify SECRET-1"}]}]},
        "apiKeyHelper": "echo \"SECRET-2\"",
        "env": {"PIN": 86753091, "PLAIN": "SECRET-3"},
    });
    let site = Site::new(Scope::User);
    for text in [settings.to_string(), format!("{settings:#}").replace('\n', "\r\n")] {
        site.write(site.hook_file("claude-code"), text);
        for args in [&LINK[..], &["uninstall", "demo"]] {
            let args = &[args, &["--diff"]].concat();
            let declined = site.answering(args, "n\n").exits(1);
            for Run { stdout, stderr, .. } in [declined, site.yes(args).ok()] {
                let shown = stdout + &stderr;
                assert_contains(&shown, " hook --harness claude-code");
                assert!(!shown.contains("SECRET") && !shown.contains("86753091"), "{shown}");
            }
        }
    }
}

#[test]
fn a_toml_file_keeps_its_line_ends_and_its_secrets() {
    let site = Site::new(Scope::User);
    site.package(REPLACING);
    let text = "header = \"SECRET\"\r\n[env]\r\nA = 1";
    let config = site.write(site.codex_dir.join("config.toml"), text);
    let linked = site.yes(&[&LINK_REPLACING[..], &["--diff"]].concat()).ok();
    assert!(read(&config).ends_with(&format!(" # style\r\n{text}")));
    let removed = site.yes(&["uninstall", "demo", "--diff"]).ok();
    assert_eq!(read(&config), text);
    for run in [linked, removed] {
        assert!(run.stderr.contains("# style") && !run.stderr.contains("SECRET"), "{run:#?}");
    }
}

#[test]
fn a_file_of_ours_that_the_user_has_linked_outlasts_uninstall() {
    for way in ["symlink", "hard link", "folder"] {
        for site in Site::both().map(Site::linked) {
            let (file, dotfiles) = (site.hook_file("claude-code"), site.home.join("dotfiles"));
            let kept = dotfiles.join("settings.json");
            let (from, to) = match way {
                "folder" => (file.parent().unwrap(), &dotfiles),
                _ => fs::create_dir(&dotfiles).map(|()| (&*file, &kept)).unwrap(),
            };
            fs::rename(from, to).unwrap();
            if way == "hard link" { fs::hard_link(to, from) } else { symlink(to, from) }.unwrap();
            site.uninstall();
            assert_eq!([read_json(&kept), read_json(&file)], [json!({}), json!({})], "{way}");
        }
    }
}

#[test]
fn linked_instructions_are_emptied_and_switched_off() {
    let site = Site::new(Scope::User);
    site.package(REPLACING);
    site.yes(&LINK_REPLACING).ok();
    let names = Vec::from_iter(site.files_under(&site.codex_dir).into_keys());
    for name in &names {
        fs::rename(site.codex_dir.join(name), site.home.join(name)).unwrap();
        symlink(site.home.join(name), site.codex_dir.join(name)).unwrap();
    }
    site.uninstall();
    for name in &names {
        assert!(["", "{}\n"].contains(&&*read(site.home.join(name))), "{name:?}");
    }
    site.yes(&LINK_REPLACING).ok();
}

#[test]
fn a_file_that_was_made_behind_a_link_goes_again() {
    let site = Site::new(Scope::Project);
    symlink(&site.home, site.project.join(".claude")).unwrap();
    let original = site.users_files();
    let site = site.linked();
    site.uninstall();
    assert_same(&site.users_files(), &original, "uninstalled");
}

#[test]
fn a_hard_linked_file_stays_one_file_even_after_a_kill() {
    let site = Site::new(Scope::User);
    let file = site.write(site.hook_file("claude-code"), "{\"model\": \"a\"}");
    let other = site.home.join("dotfile");
    fs::hard_link(&file, &other).unwrap();
    for point in 1.. {
        let mut link = site.command(STYLE);
        link.env("STYLE_TEST_FAULT", format!("kill:{point}"));
        let code = Run::of(link.args(["link", "demo", "--harness", "claude", "--yes"]), "").code;
        site.yes(&["link", "demo", "--harness", "claude"]).ok();
        assert_eq!(commands(&other, "PreToolUse").len(), 1);
        site.uninstall();
        assert_eq!((&*read(&other), file.metadata().unwrap().nlink()), ("{\"model\": \"a\"}", 2));
        if code == 0 {
            break;
        }
    }
}

#[test]
fn any_setting_comes_back_from_the_project_file_as_it_was_given() {
    let values = "null|Null|~||true|no|1.10|0x10|1e3|.nan|[a]|{a: b}|a # b|'a'|\"a\\|*a|&a|!a|- a|\
        <<| a |a\nb\r\n|\t|\u{1b}\u{7f}\u{85}\u{2028}\u{feff}\u{ffff}|\u{e0041}😀|a\n<<<<<<< b";
    let names = (0..).map(|at| format!("v{at}"));
    let settings = serde_json::Map::from_iter(names.zip(values.split('|').map(Into::into)));
    let site = Site::new(Scope::Project);
    let declared =
        settings.keys().map(|name| format!("  - {{name: {name}, description: A., default: x}}\n"));
    site.package(&format!("settings:\n{}{GUARD}", String::from_iter(declared)));
    let sets = settings.iter().map(|(name, it)| format!("--set={name}={}", it.as_str().unwrap()));
    let sets = Vec::from_iter(sets);
    site.yes(&Vec::from_iter(LINK.into_iter().chain(sets.iter().map(String::as_str)))).ok();
    let assert_kept = || {
        let synced = site.yes(&["sync"]).ok().json();
        assert_eq!(synced["result"]["packages"][0]["settings"], json!(settings));
    };
    assert_kept();

    // As an earlier version wrote it.
    let path = site.project.join(".style/project.yaml");
    fs::write(&path, read(&path).replace("\"null\"", "null")).unwrap();
    assert_kept();
    site.uninstall();
}
