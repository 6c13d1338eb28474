//! The two commands for CI, and the teammate who has no style.

use std::fs;

use serde_json::json;

use super::site::{Scope, Site, assert_contains, commands, errors, payload_in, read};
use super::team::{PROJECT_FILE, commit, teammate};

const RULES: &str = "settings: [{name: tool, description: A program.}]
rules:
  - {id: say, target: system, text: Be brief.}
  - {id: no, target: tool, tool: shell, action: block, text: No., tests: {fires: [make], quiet: [ls]},
     when: {conditions: [{command: '{{settings.tool}}'}]}}
native_hooks: [{id: n, codex: {event: Stop, command: 'touch ran'}}]
";

fn lead() -> Site {
    let lead = Site::new(Scope::Project).plain();
    lead.git(&["init"]);
    lead.package(RULES);
    lead.yes(&[
        "link",
        "demo",
        "--harness",
        "claude,codex,pi",
        "--set",
        "tool=make",
        "--fail-closed",
    ])
    .ok();
    commit(&lead);
    lead
}

/// A clone, on a machine with no STYLE home and no `style` on its `PATH`.
fn runner(lead: &Site) -> Site {
    let runner = teammate(lead);
    fs::remove_dir_all(&runner.style_home).unwrap();
    runner
}

#[test]
fn a_sound_project_passes_both_with_nothing_approved_and_nothing_written() {
    let lead = lead();
    lead.run(&["sync", "--check"]).ok();
    let runner = runner(&lead);
    let before = runner.files_under(&runner.root);
    let tested = runner.style(&["test", "--json"]).ok().json()["result"].take();
    assert_eq!(
        (&tested["passed"], &tested["packages"][0]["harnesses"]),
        (&json!(2), &json!(["claude-code", "codex", "pi"]))
    );
    assert_eq!(runner.style(&["sync", "--check", "--json"]).ok().json()["result"]["agrees"], true);
    assert!(runner.files_under(&runner.root) == before);
}

#[test]
fn each_disagreement_fails_the_check_and_is_named() {
    let lead = lead();
    for (file, from, to, code) in [
        ("demo/STYLE.yaml", "Be brief", "Be kind", "wiring-altered"),
        ("demo/STYLE.yaml", "event: Stop", "event: SessionStart", "wiring-altered"),
        ("demo/STYLE.yaml", "action: block", "action: blok", "invalid-schema"),
        (".claude/settings.json", "--event PreToolUse", "--event Stop", "wiring-altered"),
        (".claude/settings.json", "\"style hook", "\"/opt/style hook", "absolute-command"),
        (
            ".claude/settings.json",
            "\"hooks\": {",
            "\"disableAllHooks\": true, \"hooks\": {",
            "hooks-disabled",
        ),
        (PROJECT_FILE, "source: \"demo\"", "source: \"moved\"", "file-not-found"),
        (".pi/extensions/style.js", "spawn(", "span(", "wiring-altered"),
        (PROJECT_FILE, "\"pi\"", "\"pi\", \"cursor\"", "wiring-missing"),
        (PROJECT_FILE, ", \"pi\"", "", "wiring-surplus"),
    ] {
        let path = lead.project.join(file);
        let text = read(&path);
        lead.write(&path, text.replace(from, to));
        assert_eq!(errors(&lead.run(&["sync", "--check"]).exits(1))[0], code, "{to}");
        lead.write(&path, text);
    }
    // Neither a rule that needs no wiring nor the team's own settings disagree.
    lead.package(&RULES.replace("text: No.", "text: Never."));
    let file = lead.project.join(".claude/settings.json");
    lead.write(&file, read(&file).replacen('{', "{\"model\": \"a\",", 1).replace('\n', "\r\n"));
    lead.run(&["sync", "--check"]).ok();
    assert_eq!(
        Site::new(Scope::User).run(&["sync", "--check"]).exits(1).codes(),
        ["not-installed"]
    );
}

#[test]
fn a_failing_case_fails_the_project() {
    let lead = lead();
    lead.package(&RULES.replace("quiet: [ls]", "quiet: [make all]"));
    assert_eq!(lead.run(&["test"]).exits(1).codes(), ["tests-failed"]);
    assert!(lead.answering(&["test"], "").stdout.ends_with("Failed: demo.\n"));
    assert_eq!(lead.run(&["test", "--rule", "absent"]).exits(1).codes(), ["unknown-rule"]);
}

#[test]
fn a_teammate_without_style_is_told_how_to_get_it_and_not_on_each_call() {
    let mate = runner(&lead());
    let said = |name: &str| {
        let payload = payload_in("claude-code", name, &mate.project);
        let line =
            &commands(&mate.hook_file("claude-code"), payload["hook_event_name"].as_str().unwrap())
                [0];
        mate.fire(line, &mate.project, &payload).stdout
    };
    for name in ["SessionStart-startup", "UserPromptSubmit-plain"] {
        assert_contains(&said(name), "To get it, install the style-cli package");
    }
    assert_eq!([said("PreToolUse-shell"), said("PostToolUse-shell")], ["", ""]);
    // One that is there and dies is no such case.
    std::os::unix::fs::symlink(mate.bin.join("false"), mate.bin.join("style")).unwrap();
    assert_contains(&said("PreToolUse-shell"), "could not run");
}
