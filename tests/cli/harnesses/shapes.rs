//! A harness that refuses by exit code, has its commands wrapped, and needs more in its files.

use serde_json::json;

use super::{lines, run_line};
use crate::install::site::{Scope, Site, assert_contains, assert_same, read_json};
use crate::kit::{ODD, component};

fn site(scope: Scope) -> Site {
    let site = Site::new(scope);
    site.write(site.style_home.join("codecs/odd.wasm"), component(ODD));
    site
}

#[test]
fn it_is_wired_once_refuses_by_its_own_code_and_is_unwired() {
    for site in Scope::BOTH.map(site) {
        let top = if site.scope == Scope::User { &site.home } else { &site.project };
        let (file, original) = (top.join(".odd/hooks.json"), site.users_files());
        site.yes(&["install", "builtin:destructive-commands", "--harness", "odd"]).ok();
        assert_eq!(site.run(&["sync"]).ok().json()["result"]["changed"], false);
        assert_eq!(read_json(&file)["version"], 1);
        let [line] = lines(&file, "before").try_into().unwrap();
        let call = |text| run_line(&site, &line, &json!({"line": text, "in": site.project}));
        let refused = call("psql -c 'DELETE FROM users'").exits(3);
        assert_eq!(refused.stdout, "");
        assert_contains(&refused.stderr, "Rule: destructive-commands/");
        assert_eq!(call("ls").ok().stdout, "");
        assert!(!site.run(&["doctor"]).ok().stdout.contains("0 hooks"));
        site.yes(&["uninstall", "--all"]).ok();
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn a_key_that_the_users_later_hooks_need_stays() {
    let site = site(Scope::User);
    site.yes(&["link", "demo", "--harness", "odd"]).ok();
    let file = site.home.join(".odd/hooks.json");
    let mut hooks = read_json(&file);
    hooks["after"] = json!([{"run": "mine"}]);
    site.write(&file, hooks.to_string());
    site.uninstall();
    assert_eq!(read_json(&file), json!({"version": 1, "after": [{"run": "mine"}]}));
}

#[test]
fn two_settings_go_into_one_file_and_a_list_keeps_its_items() {
    let site = site(Scope::Project);
    let file = site.write(site.home.join(".odd/trust.json"), r#"{"folders": ["/a"]}"#);
    site.yes(&["link", "demo", "--harness", "odd", "--trust"]).ok();
    assert_eq!(read_json(&file), json!({"folders": ["/a", site.project], "last": site.project}));
}

#[test]
fn the_kit_sends_a_refusal_through_its_wired_line() {
    let site = site(Scope::User);
    let run = site
        .run(&["plugin", "test", site.style_home.join("codecs/odd.wasm").to_str().unwrap()])
        .ok();
    let result = run.json()["result"].take();
    let checks = result["levels"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|level| level["checks"].as_array().unwrap());
    let passed = Vec::from_iter(
        checks
            .filter(|check| check["status"] == "passed")
            .map(|check| check["name"].as_str().unwrap()),
    );
    for name in [
        "a refusal passes through the wired line in a project",
        "syncs in user scope",
        "uninstalls in a project",
        "awkward-text",
    ] {
        assert!(passed.contains(&name), "{name}: {passed:?}");
    }
}

#[test]
fn a_joined_mcp_name_matches_wherever_the_server_ends() {
    let site = Site::new(Scope::User);
    site.package("rules: [{id: a, target: mcp, mcp: my-db/drop_*, action: block, text: No., tests: {fires: [my-db/drop_table], quiet: [my-db/list, db/drop_table]}}]");
    let run = site.run(&["test", "demo", "--harness", "copilot-cli,opencode"]).ok();
    assert_eq!(run.json()["result"]["passed"], 3);
}
