//! The harnesses' files are the user's: edited in place, and given back as they were.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::{Value, json};

use super::site::{
    LINK, Scope, Site, asked, assert_contains, assert_same, commands, errors, own_group, read,
    read_json,
};
use crate::support::HARNESSES;

/// One for each part of what the home must remember between commands. The installer's own tests have
/// many more. Codex allows no top-level key but `hooks` and `description`.
const SHAPES: &[&str] = &[
    "",
    "{ }\n",
    "\u{feff}{\n  \"description\": \"BOM\"\n}\n",
    "{\n  \"hooks\": {\n    \"PreToolUse\": [],\n    \"Stop\": [ ]\n  }\n}\n",
    r#"{"hooks":{"PreToolUse":[{"hooks":[]}]}}"#,
    "{\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]}\r\n\t\t]\r\n\t}\r\n}",
];

fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|wanted| rest.any(|one| one == wanted))
}

fn round_trip(scope: Scope) {
    let site = Site::new(scope);
    for shape in SHAPES {
        for file in site.all_hook_files() {
            site.write(file, shape);
        }
        let original = site.users_files();
        site.yes(&LINK).ok();
        for file in site.all_hook_files() {
            let ours = commands(&file, "PreToolUse").pop().unwrap();
            assert_contains(&ours, " hook --harness ");
            let kept = shape.trim_start_matches('\u{feff}');
            assert!(is_subsequence(kept, &read(&file)), "{shape:?}: {}", read(&file));
        }

        let linked = site.everything();
        assert!(!asked(&site.run(&LINK).ok()), "{shape:?}");
        assert_same(&site.everything(), &linked, shape);

        site.uninstall();
        assert_same(&site.users_files(), &original, shape);
    }
}

#[test]
fn user_files_of_any_shape_are_linked_once_and_restored() {
    round_trip(Scope::User);
}

#[test]
fn project_files_are_linked_once_and_restored() {
    round_trip(Scope::Project);
}

#[test]
fn uninstall_removes_the_files_and_folders_that_link_made() {
    for site in Site::both() {
        site.package("rules: [{id: a, target: system, text: A.}]");
        site.git(&["init"]);
        fs::remove_dir(&site.claude_dir).unwrap();
        let original = site.users_files();
        let site = site.linked();
        site.uninstall();
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn a_folder_that_link_made_stays_once_the_user_has_put_something_in_it() {
    let site = Site::new(Scope::Project).linked();
    let theirs = site.write(".claude/commands/review.md", "Review.");
    site.uninstall();
    assert_eq!(read(theirs), "Review.");
    assert!(site.all_hook_files().iter().all(|file| !file.exists()));
}

#[test]
fn a_byte_order_mark_is_taken_off_only_where_the_harness_rejects_it() {
    let site = Site::new(Scope::User);
    let files = HARNESSES.map(|harness| site.write(site.hook_file(harness), "\u{feff}{}"));
    site.yes(&LINK).ok();
    assert_eq!(files.map(|file| read(file).starts_with('\u{feff}')), [true, false]);
}

/// Changes a file as a harness would: by writing all of it anew.
fn rewrite(file: &Path, change: impl Fn(&mut Value)) {
    let mut settings = read_json(file);
    change(&mut settings);
    fs::write(file, format!("{settings:#}\n")).unwrap();
}

fn append(file: &Path, event: &str, group: Value) {
    rewrite(file, |settings| {
        let groups = settings["hooks"][event].as_array_mut().unwrap();
        groups.push(group.clone());
    });
}

#[test]
fn an_edit_made_while_linked_survives_with_its_formatting() {
    for site in Site::both() {
        let original = "{\n\t\"description\": \"old\"\n}\n";
        let files = HARNESSES.map(|harness| site.write(site.hook_file(harness), original));
        let site = site.linked();
        for file in &files {
            site.write(file, read(file).replace("\"old\"", "  \"new\""));
        }
        site.yes(&["sync"]).ok();
        site.uninstall();
        let edited = original.replace("\"old\"", "  \"new\"");
        assert_eq!(files.map(read), [edited.as_str(); 2]);
    }
}

#[test]
fn a_file_that_link_made_stays_once_the_user_has_added_to_it() {
    let site = Site::new(Scope::User).linked();
    let file = site.hook_file("claude-code");
    rewrite(&file, |settings| settings["model"] = json!("opus"));
    site.uninstall();
    assert_eq!(read(file), "{\n  \"model\": \"opus\"\n}\n");
}

#[test]
fn only_codex_gets_an_empty_group_to_keep_later_ones_in_place() {
    let [early, late] = ["early", "late"].map(own_group);
    let site = Site::new(Scope::User);
    let hooks = json!({"hooks": {"PreToolUse": [early], "Stop": [early]}}).to_string();
    let files = HARNESSES.map(|harness| site.write(site.hook_file(harness), &hooks));
    let site = site.linked();
    for file in &files {
        append(file, "PreToolUse", late.clone());
    }

    let edited = site.users_files();
    site.yes(&["sync"]).ok();
    assert_same(&site.users_files(), &edited, "sync moves no group");

    site.uninstall();
    let expected = [json!([early, late]), json!([early, {"hooks": []}, late])];
    let expected = expected.map(|groups| json!({"hooks": {"PreToolUse": groups, "Stop": [early]}}));
    assert_eq!(files.map(|file| read_json(&file)), expected);
}

#[test]
fn a_handler_that_the_user_put_in_our_group_survives() {
    let site = Site::new(Scope::User).linked();
    for file in site.all_hook_files() {
        rewrite(&file, |settings| {
            let handlers = settings["hooks"]["Stop"][0]["hooks"].as_array_mut();
            handlers.unwrap().push(json!({"type": "command", "command": "mine"}));
        });
    }
    site.uninstall();
    for file in site.all_hook_files() {
        assert_eq!(commands(&file, "Stop"), ["mine"]);
    }
}

#[test]
fn sync_repairs_missing_and_altered_wiring() {
    let damages: [fn(&Path); 3] = [
        |file| fs::remove_file(file).unwrap(),
        |file| rewrite(file, |all| all["hooks"]["PreToolUse"] = json!([])),
        |file| rewrite(file, |all| all["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(1)),
    ];
    for site in Site::both().map(Site::linked) {
        let files = site.all_hook_files();
        let wiring = || files.iter().map(|file| read_json(file)).collect::<Vec<_>>();
        let intact = wiring();
        for damage in damages {
            files.iter().for_each(|file| damage(file));
            site.yes(&["sync"]).ok();
            assert_eq!(wiring(), intact);
        }
    }
}

/// The installer's own tests have many more.
const UNUSABLE: &[&[u8]] = &[
    b"{",
    b"// mine\n{}",
    b"{/* mine */}",
    br#"{"description": "trailing comma",}"#,
    br#"{"hooks": {"PreToolUse": [],}}"#,
    b"{\"description\": \"\xff\"}",
    br#"{"hooks": []}"#,
];

#[track_caller]
fn assert_refused(site: &Site, args: &[&str], file: &Path) {
    let before = site.everything();
    let run = site.yes(args).exits(1);
    assert_eq!(errors(&run), ["harness-file-invalid"], "{run:#?}");
    assert_contains(&run.stdout, file.file_name().unwrap().to_str().unwrap());
    assert_same(&site.everything(), &before, &run);
}

#[test]
fn one_unusable_file_refuses_the_link_and_nothing_changes() {
    for site in Site::both() {
        for (content, file) in UNUSABLE.iter().zip(site.all_hook_files().iter().cycle()) {
            site.write(file, content);
            assert_refused(&site, &LINK, file);
            fs::remove_file(file).unwrap();
        }
    }
}

#[test]
fn a_key_over_which_codex_would_drop_the_whole_file_refuses_the_link() {
    let site = Site::new(Scope::User);
    let file = site.write(site.hook_file("codex"), r#"{"version": 1}"#);
    assert_refused(&site, &LINK, &file);
}

#[test]
fn a_file_broken_while_linked_refuses_sync_and_uninstall() {
    let site = Site::new(Scope::User).linked();
    let file = site.hook_file("codex");
    site.write(&file, read(&file) + "oops");
    assert_refused(&site, &["sync"], &file);
    assert_refused(&site, &["uninstall", "demo"], &file);
}

#[test]
fn a_symlinked_file_is_followed_and_keeps_its_mode() {
    for site in Site::both() {
        let files = site.all_hook_files();
        let modes = [0o600, 0o664, 0o640];
        for (file, mode) in files.iter().zip(modes) {
            let target = site.write(site.home.join(format!("dotfiles/{mode}")), "{}\n");
            fs::set_permissions(&target, Permissions::from_mode(mode)).unwrap();
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            symlink(target, file).unwrap();
        }
        for (args, wired) in [(&LINK[..], 1), (&["uninstall", "demo"], 0)] {
            site.yes(args).ok();
            for (file, mode) in files.iter().zip(modes) {
                let target = fs::read_link(file).unwrap();
                assert_eq!(commands(&target, "PreToolUse").len(), wired);
                assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, mode);
            }
        }
    }
}

#[test]
fn a_symlink_to_a_file_that_does_not_exist_yet_stays_a_symlink() {
    let site = Site::new(Scope::User);
    let file = site.hook_file("claude-code");
    symlink("../user home/settings.json", &file).unwrap();
    let original = site.users_files();
    let site = site.linked();
    assert_eq!(commands(&site.home.join("settings.json"), "Stop").len(), 1);
    site.uninstall();
    assert!(file.is_symlink());
    assert_same(&site.users_files(), &original, "uninstalled");
}

#[test]
fn a_file_that_cannot_be_written_undoes_the_edits_before_it() {
    for site in Site::both() {
        let file = site.write(site.hook_file("codex"), "{}");
        fs::set_permissions(file, Permissions::from_mode(0o444)).unwrap();
        let before = site.everything();
        assert_contains(&site.yes(&LINK).exits(1).stdout, "read-only");
        assert_same(&site.everything(), &before, site.scope);
    }
}
