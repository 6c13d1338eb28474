//! A harness whose codec has been removed while it was wired.

use std::fs;

use super::site::{GUARD, Scope, Site, assert_same, read};
use crate::kit::{GEMINI, patched};
use crate::support::manifest;

const NATIVE: &str = "native_hooks: [{id: n, gemini-own: {event: BeforeTool, command: 'true'}}]";

fn site(scope: Scope) -> Site {
    let site = Site::new(scope);
    site.write(
        site.style_home.join("codecs/gemini-own.wasm"),
        patched(GEMINI, "gemini-cli", "gemini-own"),
    );
    site
}

fn remove_codec(site: &Site) {
    fs::remove_file(site.style_home.join("codecs/gemini-own.wasm")).unwrap();
}

/// How often the user's and the project's settings hold this text.
fn count(site: &Site, text: &str) -> usize {
    let files = [&site.home, &site.project].map(|dir| dir.join(".gemini/settings.json"));
    let present = files.into_iter().filter(|file| file.exists());
    present.map(|file| read(file).matches(text).count()).sum()
}

#[test]
fn each_entry_goes_when_nothing_needs_it() {
    for site in Scope::BOTH.map(site) {
        // Outside the project, so that `sync` does not read it again.
        site.write(site.root.join("other/STYLE.yaml"), manifest("other", NATIVE));
        let original = site.users_files();
        site.yes(&["install", "demo", "../other", "--harness", "gemini-own", "--fail-closed"]).ok();
        remove_codec(&site);
        let entries =
            || [" hook --harness ", "--native", "--fail-closed ||"].map(|text| count(&site, text));
        let for_projects = if site.scope == Scope::Project { 6 } else { 0 };

        assert_eq!(site.yes(&["sync"]).ok().codes(), ["unknown-harness"]);
        assert_eq!(entries(), [8 + for_projects, 1, 1]);
        site.yes(&["sync", "--no-fail-closed"]).ok();
        assert_eq!(entries(), [7 + for_projects, 1, 0]);
        site.yes(&["uninstall", "other"]).ok();
        assert_eq!(entries(), [6 + for_projects, 0, 0]);
        site.uninstall();
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn a_package_that_names_it_stays_in_force_on_the_others() {
    let site = site(Scope::User);
    let only_there = "{id: b, target: tool, tool: shell, action: block, text: B., \
                      when: {harness: {name: gemini-own}}}";
    site.package(&format!("{}{NATIVE}", GUARD.replace("}]", &format!("}}, {only_there}]"))));
    site.yes(&["install", "demo", "--harness", "claude,codex,gemini-own"]).ok();
    remove_codec(&site);
    site.yes(&["restore"]).ok();
    site.assert_refusal(Some("Stop."));
}

#[test]
fn hooks_that_another_home_has_taken_over_stay() {
    let site = site(Scope::User);
    site.yes(&["link", "demo", "--harness", "gemini-own"]).ok();
    let file = site.home.join(".gemini/settings.json");
    let taken_over = read(&file).replace(site.style_home.to_str().unwrap(), "/another/home");
    site.write(&file, &taken_over);
    remove_codec(&site);
    site.uninstall();
    assert_eq!(read(file), taken_over);
}
