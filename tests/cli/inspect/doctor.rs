//! `doctor` finds each fault, and the fix that it names mends it.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{BROKEN, RULES, call, logged, message};
use crate::install::site::{
    Scope, Site, assert_contains, assert_same, errors, read, read_json, reason, tree,
};
use crate::support::{Run, STYLE};

/// In a git checkout, for Claude Code alone, which needs no trust.
pub(super) fn healthy(site: Site, rules: &str) -> Site {
    site.git(&["init", "-q"]);
    site.package(rules);
    site.yes(&["link", "demo", "--harness", "claude"]).ok();
    assert_healthy(&site);
    site
}

#[track_caller]
pub(super) fn assert_healthy(site: &Site) {
    let run = site.run(&["doctor"]).ok();
    assert_eq!(run.codes(), [""; 0], "{run:#?}");
}

/// Expects this finding and exit code, and runs the first command that the finding names.
#[track_caller]
fn find_and_fix(site: &Site, code: &str, exit: i32) -> String {
    let message = message(&site.run(&["doctor"]).exits(exit), code);
    let fix = message.split('`').find_map(|part| part.strip_prefix("style ")).unwrap();
    let mut shell = site.command("sh");
    Run::of(shell.args(["-c", &format!("\"$0\" {fix} --yes"), STYLE]), "").ok();
    message
}

fn edit_json(path: &std::path::Path, edit: impl FnOnce(&mut Value)) {
    let mut json = read_json(path);
    edit(&mut json);
    fs::write(path, json.to_string()).unwrap();
}

#[test]
fn a_healthy_installation_answers_a_probe_and_is_left_as_it_was() {
    let check = "  - {id: c, target: tool, tool: shell, action: block, text: A., when: {conditions: [{fails: touch ran}]}}";
    for site in [Site::new(Scope::User), Site::new(Scope::Project).plain()] {
        let site = healthy(site, &format!("{RULES}{check}"));
        let before = tree(&site.root, &[&site.bin]);
        let text = site.answering(&["doctor"], "").ok().stdout;
        assert_contains(&text, "PreToolUse was answered");
        assert_contains(&text, "no recent call");
        assert_same(&tree(&site.root, &[&site.bin]), &before, site.scope);
        call(&site, "s", "ls");
        assert_contains(&site.answering(&["doctor"], "").stdout, "last called just now");
    }
}

#[test]
fn wiring_that_is_removed_from_any_one_file_or_altered() {
    for site in Site::both() {
        let site = site.linked();
        for file in site.all_hook_files() {
            fs::remove_file(&file).unwrap();
            assert_contains(&find_and_fix(&site, "wiring-missing", 1), file.to_str().unwrap());
            edit_json(&file, |json| json["hooks"]["Stop"] = json!([]));
            assert_contains(&find_and_fix(&site, "wiring-missing", 1), "hook for Stop");
            edit_json(&file, |json| json["hooks"]["PreToolUse"][0]["matcher"] = json!("Nothing"));
            find_and_fix(&site, "wiring-altered", 1);
        }
        assert_eq!(errors(&site.run(&["doctor"]).ok()), [""; 0]);
        site.assert_refusal(Some("Stop."));
    }
}

#[test]
fn a_fail_closed_entry_that_is_removed() {
    for site in Site::both() {
        site.yes(&["install", "demo", "--harness", "claude,codex", "--fail-closed"]).ok();
        assert_eq!(errors(&site.run(&["doctor"]).ok()), [""; 0]);
        let mut files = [site.all_hook_files(), vec![site.codex_dir.join("hooks.json")]].concat();
        files.dedup();
        files.retain(|file| read(file).contains("--fail-closed"));
        assert_eq!(files.len(), 2);
        for file in files {
            edit_json(&file, |json| {
                drop(json["hooks"]["PreToolUse"].as_array_mut().unwrap().pop())
            });
            assert_contains(&find_and_fix(&site, "wiring-missing", 1), file.to_str().unwrap());
        }
        site.run(&["doctor"]).ok();
    }
}

#[test]
fn a_new_worktree_is_in_force_and_lacks_something_only_without_the_users_entry() {
    let mut site = healthy(Site::new(Scope::Project).plain(), RULES);
    site.git(&["add", "."]);
    site.git(&["commit", "-qm", "Add rules"]);
    site.git(&["worktree", "add", "-q", "../worktree"]);
    site.sandbox.project = site.root.join("worktree");
    assert_healthy(&site);
    assert_eq!(call(&site, "s", "echo a").json()["systemMessage"], Value::Null);
    assert_healthy(&site);
    fs::remove_file(site.claude_dir.join("settings.json")).unwrap();
    assert_contains(&find_and_fix(&site, "hooks-partial", 0), "subfolder");
    assert_healthy(&site);
}

#[test]
fn standing_instructions_that_are_gone_or_settings_that_do_not_parse() {
    let site = healthy(Site::new(Scope::Project), "rules: [{id: a, target: system, text: A.}]");
    fs::remove_file(site.project.join(".claude/rules/style-managed.md")).unwrap();
    find_and_fix(&site, "wiring-altered", 1);
    assert_healthy(&site);
    let settings = site.hook_file("claude-code");
    site.write(&settings, read(&settings) + ",");
    assert_eq!(errors(&site.run(&["doctor"]).exits(1)), ["harness-file-invalid"]);
}

#[test]
fn a_binary_that_has_moved() {
    let site = healthy(Site::new(Scope::User), RULES);
    let settings = site.hook_file("claude-code");
    let elsewhere = site.root.join("old place");
    site.write(&settings, read(&settings).replace(STYLE, elsewhere.to_str().unwrap()));
    assert_eq!(errors(&site.run(&["doctor"])), ["binary-missing"]);
    assert_contains(&find_and_fix(&site, "binary-missing", 1), "old place");
    assert_healthy(&site);

    let site = healthy(Site::new(Scope::Project).plain(), RULES);
    fs::rename(site.bin.join("style"), site.root.join("style")).unwrap();
    assert_contains(
        &message(&site.run(&["doctor"]).exits(1), "binary-missing"),
        "put this binary on PATH",
    );
    fs::rename(site.root.join("style"), site.bin.join("style")).unwrap();
    assert_healthy(&site);
}

#[test]
fn a_style_on_the_path_that_does_not_answer() {
    let site = healthy(Site::new(Scope::Project).plain(), RULES);
    fs::remove_file(site.bin.join("style")).unwrap();
    fs::copy(site.bin.join("true"), site.bin.join("style")).unwrap();
    assert_contains(&message(&site.run(&["doctor"]).exits(1), "probe-failed"), "it said nothing");
}

#[test]
fn a_command_that_came_with_a_pull_is_never_run() {
    let site = healthy(Site::new(Scope::Project).plain(), RULES);
    for file in site.scope.hook_files(&site, "claude-code") {
        site.write(&file, read(&file).replace(" || ", "; touch ran || "));
    }
    assert_eq!(errors(&site.run(&["doctor"])), ["wiring-altered"; 2]);
    assert!(!site.project.join("ran").exists());
}

#[test]
fn hooks_that_are_switched_off() {
    let site = healthy(Site::new(Scope::Project), RULES);
    let switch = site.claude_dir.join("settings.json");
    edit_json(&switch, |json| json["disableAllHooks"] = true.into());
    assert_contains(
        &message(&site.run(&["doctor"]).exits(1), "hooks-disabled"),
        switch.to_str().unwrap(),
    );
    edit_json(&switch, |json| json["disableAllHooks"] = false.into());
    fs::remove_dir_all(site.project.join(".git")).unwrap();
    assert_healthy(&site);
    // The entry for all projects runs no native hook.
    site.package(&format!(
        "{RULES}native_hooks: [{{id: n, claude-code: {{event: Stop, command: 'true'}}}}]"
    ));
    site.yes(&["sync"]).ok();
    assert_eq!(site.run(&["doctor"]).ok().codes(), ["hooks-partial"]);
}

#[test]
fn a_source_that_has_changed_and_an_index_that_is_damaged() {
    for site in Site::both() {
        let site = healthy(site, RULES);
        site.package(&RULES.replace("No rm.", "Not rm."));
        find_and_fix(&site, "source-changed", 0);
        assert_eq!(reason(&call(&site, "s", "rm a")).unwrap(), "Not rm.");

        let scopes = site.style_home.join("scopes");
        let mut files = site.files_under(&scopes).into_iter();
        let (index, mut bytes) =
            files.find(|(path, _)| path.ends_with("claude-code.index")).unwrap();
        let text = bytes.windows(6).position(|text| text == b"Never.").unwrap();
        bytes[text] = b'n';
        for damaged in [&bytes[..], &bytes[..10]] {
            site.write(scopes.join(&index), damaged);
            site.run(&["doctor"]).exits(1);
            find_and_fix(&site, "index-damaged", 1);
            assert_healthy(&site);
        }
    }
}

#[test]
fn failures_are_shown_until_the_rule_is_mended_or_the_state_is_reset() {
    let site = healthy(Site::new(Scope::User), &format!("{RULES}{BROKEN}"));
    call(&site, "s", "make");
    call(&site, "s", "make");
    site.style_with_input(&["hook", "--harness", "claude"], "garbage").ok();
    let run = site.run(&["doctor"]).ok();
    assert_eq!(run.codes(), ["rule-failed", "hook-failed"]);
    assert_contains(&message(&run, "rule-failed"), "`demo/broken` failed 2 times");
    let records = logged(&site).len();
    assert_eq!(site.run(&["doctor", "--reset-state"]).ok().codes(), [""; 0]);
    assert_eq!(logged(&site).len(), records + 1);
    assert_contains(&call(&site, "s", "make").stdout, "Mind the step.");

    site.package(RULES);
    find_and_fix(&site, "rule-failed", 0);
    assert_healthy(&site);
}

#[test]
fn state_that_cannot_be_written() {
    let site = healthy(Site::new(Scope::User), RULES);
    site.write(site.style_home.join("state/sessions"), "in the way");
    assert_eq!(errors(&site.run(&["doctor"]).exits(1)), ["state-unwritable"]);
    assert_eq!(site.run(&["doctor", "--reset-state"]).ok().codes(), [""; 0]);
}

#[test]
fn rules_that_are_not_there_at_all() {
    assert_eq!(Site::new(Scope::User).run(&["doctor"]).ok().codes(), ["nothing-installed"]);
    for (scope, code) in [(Scope::User, "wiring-orphaned"), (Scope::Project, "not-approved")] {
        let site = healthy(Site::new(scope), RULES);
        fs::remove_dir_all(site.style_home.join("scopes")).unwrap();
        find_and_fix(&site, code, 1);
        assert_eq!(errors(&site.run(&["doctor"]).ok()), [""; 0]);
    }
}

#[test]
fn a_fix_names_its_scope_where_the_directory_would_not() {
    let site = healthy(Site::new(Scope::Project), RULES);
    fs::remove_file(site.hook_file("claude-code")).unwrap();
    let mut outside = site.command(STYLE);
    outside.current_dir(&site.root).args(["doctor", "--json", "--project", "my project"]);
    let fix = format!("`style sync --project '{}'`", site.project.display());
    assert_contains(&message(&Run::of(&mut outside, ""), "wiring-missing"), &fix);
}

#[test]
fn live_waits_for_a_real_call_and_its_own_probe_is_none() {
    let site =
        healthy(Site::new(Scope::User), "rules: [{id: a, target: tool, tool: fetch, text: A.}]");
    call(&site, "s", "ls");
    assert_eq!(
        errors(&site.run(&["doctor", "--live", "--timeout", "1ms"]).exits(1)),
        ["no-live-call"]
    );
    let mut doctor = site.command(STYLE);
    let mut doctor = doctor
        .args(["doctor", "--live"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while doctor.try_wait().unwrap().is_none() {
        call(&site, "s", "ls");
    }
    let output = doctor.wait_with_output().unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stdout), "claude-code called the hook.");
    assert!(output.status.success());
}
