//! What the bundled codecs know to keep a harness from running hooks.

use std::path::Path;

use serde_json::{Value, json};

use crate::format::table::assert_cases;
use crate::install::site::{GUARD, Scope, Site, assert_contains, read, read_json, text};
use crate::support::Sandbox;
use crate::support::{Run, STYLE};

fn linked(scope: Scope, harness: &str) -> Site {
    let site = Site { sandbox: Sandbox::new(), scope };
    site.package(GUARD);
    site.git(&["init"]);
    site.yes(&["link", "demo", "--harness", harness]).ok();
    site
}

/// Each finding about hooks, as its code and the cause that its message names.
fn findings(run: &Run) -> String {
    let json = run.json();
    let mut found = Vec::new();
    for one in json["diagnostics"].as_array().unwrap() {
        let (code, message) = (text(&one["code"]), text(&one["message"]));
        match message.split_once(": ") {
            _ if !code.starts_with("hooks-") => {}
            Some((_, why)) => found.push(format!("{code}: {}", why.split("; ").next().unwrap())),
            None => found.push(code),
        }
    }
    found.join(" | ")
}

/// What `doctor` finds while the file has these members too. Lists are added to.
fn findings_with(site: &Site, file: &Path, additions: &Value) -> String {
    fn merge(base: &mut Value, addition: &Value) {
        match (base, addition) {
            (Value::Array(items), Value::Array(more)) => items.extend(more.clone()),
            (base @ Value::Object(_), Value::Object(more)) => {
                more.iter().for_each(|(key, value)| merge(&mut base[key], value));
            }
            (base, _) => *base = addition.clone(),
        }
    }
    let (before, mut settings) = (read(file), read_json(file));
    merge(&mut settings, additions);
    site.write(file, settings.to_string());
    let found = findings(&site.run(&["doctor"]));
    site.write(file, before);
    found
}

fn handler(event: &str, handler: Value) -> Value {
    json!({"hooks": {event: [{"hooks": [handler]}]}})
}

#[test]
fn claude_code_drops_a_settings_file_over_one_wrong_value() {
    let site = linked(Scope::User, "claude");
    let file = site.hook_file("claude-code");
    let cases = [
        (json!({"cleanupPeriodDays": 30, "unheardOf": [], "env": {"A": 1}, "theme": 5}), ""),
        (handler("Stop", json!({"type": "command"})), ""),
        (
            json!({"cleanupPeriodDays": "30"}),
            "hooks-dropped: `cleanupPeriodDays` must be a whole number above 0",
        ),
        (
            json!({"permissions": {"deny": "Bash"}}),
            "hooks-dropped: `permissions.deny` must be a list",
        ),
        (
            json!({"permissions": handler("PreToolUse", json!({}))["hooks"]}),
            "hooks-dropped: `permissions.PreToolUse` must be at `hooks.PreToolUse`",
        ),
        (json!({"statusLine": {"command": "a"}}), "hooks-dropped: `statusLine.type` is missing"),
        (json!({"tui": "big"}), r#"hooks-dropped: `tui` must be "default" or "fullscreen""#),
        (
            handler("PreToolUse", json!({"type": "command", "command": "a", "timeout": "5"})),
            "hooks-dropped: `hooks.PreToolUse[1].hooks[0].timeout` must be a number above 0",
        ),
        (
            json!({"hooks": {"PermissionRequest": [{"type": "command", "command": "a"}]}}),
            "hooks-dropped: `hooks.PermissionRequest[1].hooks` is missing",
        ),
    ];
    assert_cases(&cases, |additions| findings_with(&site, &file, additions));

    site.write(&file, read(&file).replacen('{', r#"{"apiKeyHelper": ["SECRET"],"#, 1));
    let sync = site.yes(&["sync"]).ok();
    assert_eq!(findings(&sync), "hooks-dropped: `apiKeyHelper` must be a string");
    assert!(!site.run(&["doctor"]).exits(1).stdout.contains("SECRET"));
}

#[test]
fn a_project_has_its_hooks_while_one_of_its_two_files_loads() {
    let site = linked(Scope::Project, "claude");
    let [shared, local] = &site.scope.hook_files(&site, "claude-code")[..] else { panic!() };
    let wrong = json!({"model": 5});
    assert_eq!(findings_with(&site, shared, &wrong), "hooks-partial: `model` must be a string");
    site.write(local, read(local).replacen('{', r#"{"model": 5,"#, 1));
    assert_eq!(findings_with(&site, shared, &wrong).matches("hooks-dropped").count(), 2);
}

#[test]
fn a_repository_can_switch_the_users_hooks_off() {
    let site = linked(Scope::User, "claude");
    let subfolder = site.write("src/a", "").parent().unwrap().to_owned();
    let (on, off) = (r#"{"disableAllHooks": false}"#, r#"{"disableAllHooks": true}"#);
    // The shared file, the local one, and where `doctor` runs.
    let cases = [
        ((off, "{}", &site.project), "hooks-disabled"),
        ((off, "{}", &subfolder), "hooks-disabled"),
        (("{}", off, &subfolder), "hooks-disabled"),
        ((off, on, &site.project), ""),
        ((off, "{}", &site.root), ""),
        ((r#"{"disableAllHooks": true, "model": 5}"#, "{}", &site.project), ""),
    ];
    assert_cases(&cases, |(shared, local, cwd)| {
        site.write(".claude/settings.json", shared);
        site.write(".claude/settings.local.json", local);
        findings(&Run::of(site.command(STYLE).args(["doctor", "--json"]).current_dir(cwd), ""))
    });
}

#[test]
fn a_subfolder_can_switch_a_projects_hooks_off() {
    for (harness, file, text) in [
        ("claude", ".claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("codex", ".codex/config.toml", "features.hooks = false"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
    ] {
        let site = linked(Scope::Project, harness);
        let subfolder = site.project.join("src");
        site.write(subfolder.join(file), text);
        let is_off_in = |cwd: &Path| {
            let mut doctor = site.command(STYLE);
            doctor.args(["doctor", "--json"]).env("GEMINI_CLI_TRUST_WORKSPACE", "true");
            findings(&Run::of(doctor.current_dir(cwd), "")).contains("hooks-disabled")
        };
        assert_eq!([is_off_in(&subfolder), is_off_in(&site.project)], [true, false], "{harness}");
    }
}

#[test]
fn codex_has_other_causes_than_missing_trust() {
    let site = linked(Scope::User, "codex");
    let trusted = format!("[projects.{}]\ntrust_level = 'trusted'\n", json!(site.project));
    // The user's `config.toml`, and the repository's.
    let cases = [
        (("[features]\ncodex_hooks = false", ""), "hooks-disabled"),
        (("features = { codex_hooks = false, hooks = true }", ""), "hooks-untrusted"),
        ((&trusted, "features.hooks = false"), "hooks-disabled"),
        (("", "features.hooks = false"), "hooks-untrusted"),
    ];
    assert_cases(&cases, |(user, project)| {
        site.write(site.codex_dir.join("config.toml"), user);
        site.write(".codex/config.toml", project);
        findings(&site.run(&["doctor"]))
    });
    let cases = [
        (handler("Stop", json!({"type": "prompt"})), "hooks-untrusted"),
        (
            handler("Stop", json!({"type": "http", "url": "a:"})),
            r#"hooks-dropped: `hooks.Stop[1].hooks[0].type` must be "command" or "mcp_tool" or "prompt" or "agent""#,
        ),
        (
            handler("Stop", json!({"type": "command", "command": "a", "timeout": 1.5})),
            "hooks-dropped: `hooks.Stop[1].hooks[0].timeout` must be a whole number",
        ),
    ];
    assert_cases(&cases, |additions| findings_with(&site, &site.hook_file("codex"), additions));
}

#[test]
fn gemini_cli_heeds_the_systems_settings_and_folder_trust_in_user_scope_too() {
    let site = linked(Scope::User, "gemini");
    let off = r#"{"hooksConfig": {"enabled": false}}"#;
    let on = r#"{"hooksConfig": {"enabled": true}}"#;
    // Whether the folder is trusted; the system's settings, their defaults, and the folder's.
    let cases = [
        ((true, ["{}", "{}", "{}"]), ""),
        ((false, ["{}", "{}", off]), "hooks-untrusted"),
        ((false, [r#"{"security": {"folderTrust": {"enabled": false}}}"#, "{}", "{}"]), ""),
        ((true, [off, "{}", on]), "hooks-disabled"),
        ((true, ["{}", off, "{}"]), "hooks-disabled"),
        ((true, ["{}", off, on]), ""),
        ((true, [on, "{}", r#"{"hooksConfig": {"disabled": ["style"]}}"#]), "hooks-disabled"),
    ];
    assert_cases(&cases, |(is_trusted, [system, defaults, own])| {
        let level = if *is_trusted { "TRUST_FOLDER" } else { "DO_NOT_TRUST" };
        let folders = json!({site.project.to_str().unwrap(): level});
        site.write(site.home.join(".gemini/trustedFolders.json"), folders.to_string());
        site.write(".gemini/settings.json", own);
        let mut doctor = site.command(STYLE);
        doctor.env("GEMINI_CLI_SYSTEM_SETTINGS_PATH", site.write("system.json", system));
        doctor.env("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", site.write("defaults.json", defaults));
        findings(&Run::of(doctor.args(["doctor", "--json"]), ""))
    });
}

#[test]
fn more_refused_stops_than_the_harness_heeds_draw_a_warning() {
    let site = Site::new(Scope::User);
    for (most, harness, is_warned) in
        [(9, "claude", true), (8, "claude", false), (20, "codex", false)]
    {
        let gate = "id: a, target: event, event: stop, action: block, text: A.";
        site.package(&format!("rules: [{{{gate}, max_blocks: {most}}}]"));
        let plan = site.run(&["plan", "demo", "--harness", harness]).ok();
        assert_eq!(plan.codes().contains(&"max-blocks-unreachable".into()), is_warned);
        if is_warned {
            assert_contains(&plan.stdout, "ends the turn after 8 refused stops");
        }
    }
}
