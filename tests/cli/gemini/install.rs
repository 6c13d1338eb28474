//! Planning for Gemini CLI, and its settings files.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::ID;
use crate::format::table::assert_cases;
use crate::install::site::{GUARD, Scope, Site, assert_same, read_json};
use crate::support::Sandbox;
use crate::support::repo;

const LINK: [&str; 4] = ["link", "demo", "--harness", ID];

fn site(scope: Scope) -> Site {
    let sandbox = Sandbox::new();
    sandbox.package(GUARD);
    Site { sandbox, scope }
}

#[test]
fn every_example_plans_unchanged() {
    let sandbox = Sandbox::new();
    let examples = fs::read_dir(repo("examples")).unwrap();
    let mut lines = Vec::new();
    let is_package = |path: &PathBuf| path.is_file() || path.join("STYLE.yaml").exists();
    for example in examples.map(|entry| entry.unwrap().path()).filter(is_package) {
        let run = sandbox.style(&["plan", example.to_str().unwrap(), "--harness", ID, "--json"]);
        let plan = run.ok().json();
        for rule in plan["result"]["harnesses"][0]["rules"].as_array().unwrap() {
            lines.extend((rule["status"] != "native").then(|| rule["reason"].to_string()));
        }
    }
    lines.dedup();
    assert_eq!(lines, [r#""Gemini CLI has no subagent.start event""#]);
}

#[test]
fn the_events_that_rules_sit_on_are_wired_with_timeouts_in_milliseconds() {
    let site = site(Scope::User).plain();
    site.yes(&LINK).ok();
    let hooks = read_json(&site.home.join(".gemini/settings.json"))["hooks"].take();
    let events: Vec<_> = hooks.as_object().unwrap().keys().cloned().collect();
    assert_eq!(
        events.join(" "),
        "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd"
    );
    let command = "style hook --harness gemini-cli --scope user --event AfterTool || true";
    let handler =
        json!({"name": "style", "type": "command", "command": command, "timeout": 3_600_000});
    assert_eq!(hooks["AfterTool"], json!([{"hooks": [handler]}]));
}

#[test]
fn uninstall_restores_the_bytes_and_gemini_md_is_never_touched() {
    let commented = "// Mine.\n{\n\t\"ui\": {}, /* too */\n\t\"hooks\": {\"AfterTool\": [{\"hooks\": []}]} // end\n}";
    for (scope, settings) in
        Scope::BOTH.into_iter().flat_map(|scope| [(scope, None), (scope, Some(commented))])
    {
        let site = site(scope);
        site.package("rules: [{id: a, target: system, text: A.}]");
        let root = if scope == Scope::User { &site.home } else { &site.project };
        let notes = site.write(root.join("GEMINI.md"), "Mine.\n");
        let file = root.join(".gemini/settings.json");
        if let Some(settings) = settings {
            site.write(&file, settings);
        }
        let before = site.users_files();
        site.yes(&LINK).ok();
        assert_eq!(fs::read_to_string(file).unwrap().matches(" hook --harness ").count(), 6);
        assert_eq!(fs::read_to_string(notes).unwrap(), "Mine.\n");
        site.uninstall();
        assert_same(&site.users_files(), &before, (scope, settings));
    }
}

#[test]
fn a_trailing_comma_is_refused_as_gemini_refuses_it() {
    let site = site(Scope::User);
    site.write(site.home.join(".gemini/settings.json"), r#"{"ui": {},}"#);
    let before = site.users_files();
    assert_ne!(site.yes(&LINK).code, 0);
    assert_same(&site.users_files(), &before, ());
}

#[test]
fn link_warns_of_off_switches_and_of_an_untrusted_folder() {
    let trusted = r#"{"PROJECT": "TRUST_FOLDER"} // mine"#;
    let off = r#"{"a": "\"//", /* b */ "hooksConfig": {"enabled": false}}"#;
    // The trusted folders, the user's settings and the project's.
    let cases = [
        ([trusted, "{}", "{}"], ""),
        (["{}", "{}", "{}"], "hooks-untrusted"),
        ([r#"{"PROJECT/a": "TRUST_PARENT"}"#, "{}", "{}"], ""),
        ([r#"{"/": "TRUST_FOLDER", "PROJECT": "DO_NOT_TRUST"}"#, "{}", "{}"], "hooks-untrusted"),
        (["{}", r#"{"security": {"folderTrust": {"enabled": false}}}"#, "{}"], ""),
        ([trusted, off, "{}"], "hooks-disabled"),
        ([trusted, off, r#"{"hooksConfig": {"enabled": true}}"#], ""),
        ([trusted, "{}", r#"{"hooksConfig": {"disabled": ["style"]}}"#], "hooks-disabled"),
    ];
    assert_cases(&cases, |[folders, user, project]| {
        let site = site(Scope::Project).plain();
        let folders = folders.replace("PROJECT", site.project.to_str().unwrap());
        site.write(site.home.join(".gemini/trustedFolders.json"), folders);
        site.write(site.home.join(".gemini/settings.json"), user);
        site.write(".gemini/settings.json", project);
        site.yes(&LINK).ok().codes().join(" ")
    });
}
