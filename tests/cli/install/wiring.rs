//! The entries that harnesses run.

use std::fs;

use serde_json::json;

use super::site::{
    GUARD, LINK, Scope, Site, assert_contains, assert_same, commands, own_group, read_json, reason,
    shell_call,
};
use crate::support::{HARNESSES, Run, STYLE};

const SHARED_EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PostToolUse \
    PermissionRequest SubagentStart SubagentStop Stop PreCompact SessionEnd";
const CLAUDE_EVENTS: &str = "UserPromptExpansion PreSkillShellCommand PostToolUseFailure Setup";

#[test]
fn every_event_that_rules_can_use_has_one_entry_with_an_hour_to_answer() {
    for site in Site::both().map(Site::linked) {
        for (harness, own_events) in HARNESSES.into_iter().zip([CLAUDE_EVENTS, ""]) {
            for file in site.scope.hook_files(&site, harness) {
                let mut expected = json!({});
                for event in SHARED_EVENTS.split(' ').chain(own_events.split_whitespace()) {
                    let command = &commands(&file, event)[0];
                    assert_contains(command, &format!(" hook --harness {harness} "));
                    // Codex warns about anything longer there.
                    let timeout =
                        if (harness, event) == ("codex", "SessionEnd") { 3 } else { 3600 };
                    let handler =
                        json!({"type": "command", "command": command, "timeout": timeout});
                    expected[event] = json!([{"hooks": [handler]}]);
                }
                assert_eq!(read_json(&file), json!({"hooks": expected}));
            }
        }
    }
}

#[test]
fn entries_come_after_the_users() {
    let site = Site::new(Scope::User);
    let hooks = json!({"hooks": {"Stop": [own_group("one"), own_group("two")]}});
    let files = HARNESSES.map(|harness| site.write(site.hook_file(harness), hooks.to_string()));
    site.yes(&LINK).ok();
    for file in files {
        let commands = commands(&file, "Stop");
        assert_eq!((&commands[..2], commands.len()), (&["one".into(), "two".into()][..], 3));
    }
}

#[test]
fn entries_stay_the_same_when_rules_move_to_other_events_or_packages_come_and_go() {
    let site = Site::new(Scope::User).linked();
    site.package("rules: [{id: a, target: event, event: stop, action: interrupt, text: A.}]");
    let before = site.users_files();
    let steps: [&[&str]; 3] = [
        &["sync"],
        &["link", "builtin:git-safety", "--harness", "claude,codex"],
        &["uninstall", "demo"],
    ];
    for step in steps {
        site.yes(step).ok();
        assert_same(&site.users_files(), &before, step);
    }
}

/// Claude Code runs a command once only if both files spell it alike.
#[test]
fn both_of_a_projects_claude_files_get_the_same_entries() {
    for site in [Site::new(Scope::Project), Site::new(Scope::Project).plain()] {
        let site = site.linked();
        let files = site.scope.hook_files(&site, "claude-code");
        assert_eq!(read_json(&files[0]), read_json(&files[1]));
    }
}

const DO_NOT_COMMIT: &str = "not commit";

#[test]
fn the_command_is_plain_where_that_means_this_binary_and_the_default_home() {
    for site in Site::both().map(Site::plain) {
        let run = site.yes(&LINK).ok();
        assert!(!run.stdout.contains(DO_NOT_COMMIT), "{run:#?}");
        for harness in HARNESSES {
            let command = &commands(&site.hook_file(harness), "PreToolUse")[0];
            assert_contains(command, &format!("style hook --harness {harness} --scope "));
            assert!(!command.contains(STYLE) && !command.contains("--style-home"), "{command}");
        }
        site.assert_refusal(Some("Stop."));
    }
}

#[test]
fn otherwise_the_command_is_absolute_and_not_to_be_committed() {
    let spoilers: [fn(&mut Site); 3] = [
        |site| fs::remove_file(site.bin.join("style")).unwrap(),
        |site| {
            fs::remove_file(site.bin.join("style")).unwrap();
            fs::copy(site.bin.join("true"), site.bin.join("style")).unwrap();
        },
        |site| {
            let moved = site.root.join("it's a \"$HOME\" `x` \\ 家");
            fs::rename(&site.style_home, &moved).unwrap();
            site.sandbox.style_home = moved;
        },
    ];
    for spoil in spoilers {
        let mut site = Site::new(Scope::Project).plain();
        spoil(&mut site);
        assert_contains(&site.yes(&LINK).ok().stdout, DO_NOT_COMMIT);
        let binary = fs::canonicalize(STYLE).unwrap();
        let command = commands(&site.hook_file("codex"), "Stop").remove(0);
        assert_eq!(fs::canonicalize(command.split('\'').nth(1).unwrap()).unwrap(), binary);
        site.assert_refusal(Some("Stop."));
        site.uninstall();
        assert!(!site.hook_file("codex").exists());
    }
}

#[test]
fn an_absolute_entry_becomes_plain_once_it_can() {
    let site = Site::new(Scope::Project).plain();
    let (on_path, aside) = (site.bin.join("style"), site.bin.join("aside"));
    fs::rename(&on_path, &aside).unwrap();
    site.yes(&LINK).ok();
    fs::rename(&aside, &on_path).unwrap();
    site.yes(&["sync"]).ok();
    for file in site.all_hook_files() {
        let commands = commands(&file, "Stop");
        assert!(commands.len() == 1 && !commands[0].contains(STYLE), "{commands:?}");
    }
}

#[test]
fn the_public_hook_line_works_with_or_without_its_optional_parts() {
    let site = Site::new(Scope::User).linked();
    let options: [&[&str]; 3] = [&[], &["--scope", "user"], &["--event", "PreToolUse"]];
    for option in options {
        let args = [&["hook", "--harness", "codex"], option].concat();
        let run = site.style_with_input(&args, shell_call("codex", &site.project).to_string());
        assert_eq!(reason(&run.ok()).as_deref(), Some("Stop."));
    }
}

#[test]
fn codex_users_are_told_how_to_trust_the_hooks() {
    for site in Site::both() {
        let run = site.yes(&LINK).ok();
        assert!(run.codes().contains(&"hooks-untrusted".into()), "{run:#?}");
        assert_contains(&run.stdout, "`style sync --trust`");
    }
}

#[test]
fn a_harness_whose_hooks_are_switched_off_is_reported() {
    let site = Site::new(Scope::User);
    site.write(site.hook_file("claude-code"), r#"{"disableAllHooks": true}"#);
    site.write(site.codex_dir.join("config.toml"), "[features]\nhooks = false\n");
    assert_eq!(site.yes(&LINK).ok().codes(), ["hooks-disabled"; 2]);
}

#[test]
fn a_native_hook_is_wired_with_its_matcher_and_unwired_when_it_goes() {
    let site = Site::new(Scope::User).linked();
    let without = site.all_hook_files().iter().map(|file| read_json(file)).collect::<Vec<_>>();
    let hook = "{event: PostCompact, matcher: manual, command: 'exit 7'}";
    site.package(&format!("{GUARD}native_hooks: [{{id: a, claude-code: {hook}, codex: {hook}}}]"));
    site.yes(&["sync"]).ok();
    for file in site.all_hook_files() {
        assert_eq!(read_json(&file)["hooks"]["PostCompact"][0]["matcher"], "manual");
        let command = &commands(&file, "PostCompact")[0];
        Run::of(site.command("sh").args(["-c", command]), "{}").exits(7);
    }
    site.package(GUARD);
    site.yes(&["sync"]).ok();
    for (file, without) in site.all_hook_files().iter().zip(without) {
        assert_eq!(read_json(file), without);
    }
}
