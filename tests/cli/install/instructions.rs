//! Standing instructions, and `mode: replace`.

use std::path::PathBuf;

use super::site::{
    GUARD, LINK, Scope, Site, asked, assert_contains, assert_same, commands, context, errors,
    payload_in, read,
};
use super::team::{commit, teammate};

const STANDING: &str = "
rules:
  - {id: late, target: system, priority: 90, text: Second.}
  - {id: early, target: system, priority: 10, text: First.}
";
const REPLACE: &str = "rules: [{id: a, target: system, mode: replace, text: Be brief.}]";
const LINK_REPLACING: [&str; 5] = ["link", "demo", "--harness", "codex", "--allow-replace"];

fn managed(site: &Site, harness: &str) -> PathBuf {
    let name = match harness {
        "codex" => "style-managed.md",
        _ => "rules/style-managed.md",
    };
    site.scope.dir(site, harness).join(name)
}

/// What the model reads, without our markers.
fn prose(file: PathBuf) -> Vec<String> {
    let is_prose = |line: &&str| !line.is_empty() && !line.starts_with("<!-- style:");
    read(file).lines().filter(is_prose).map(Into::into).collect()
}

fn context_at(site: &Site, harness: &str, name: &str) -> Option<String> {
    let payload = payload_in(harness, name, &site.project);
    let event = payload["hook_event_name"].as_str().unwrap();
    let command = &commands(&site.hook_file(harness), event)[0];
    context(&site.fire(command, &site.project, &payload))
}

#[test]
fn static_text_goes_into_a_file_on_claude_code_and_through_the_hook_on_codex() {
    for site in Site::both() {
        site.package(STANDING);
        let site = site.linked();
        assert_eq!(prose(managed(&site, "claude-code")), ["First.", "Second."]);
        assert_eq!(context_at(&site, "claude-code", "SessionStart-startup"), None);
        assert!(!managed(&site, "codex").exists());
        for name in ["SessionStart-startup", "SubagentStart-default"] {
            assert_eq!(context_at(&site, "codex", name).unwrap(), "First.\n\nSecond.");
        }
    }
}

#[test]
fn the_file_follows_the_rules_without_a_question_and_goes_with_the_last_of_them() {
    for site in Site::both() {
        site.package(STANDING);
        let site = site.linked();
        site.yes(&["sync"]).ok();
        site.package(&STANDING.replace("Second.", "Edited."));
        assert!(!asked(&site.run(&["sync"]).ok()));
        assert_eq!(prose(managed(&site, "claude-code")), ["First.", "Edited."]);
        site.package(GUARD);
        assert!(!asked(&site.run(&["sync"]).ok()));
        assert!(!managed(&site, "claude-code").parent().unwrap().exists());
    }
}

#[test]
fn a_file_of_the_users_under_our_name_is_not_lost() {
    let site = Site::new(Scope::User);
    site.package(STANDING);
    site.write(managed(&site, "claude-code"), "Mine.\n");
    let before = site.everything();
    assert_contains(&site.yes(&LINK).exits(1).stdout, "style-managed.md");
    assert_same(&site.everything(), &before, "refused");
}

#[test]
fn replace_needs_its_flag_and_a_harness_with_a_slot() {
    let site = Site::new(Scope::User);
    site.package(REPLACE);
    let before = site.everything();
    let no_flag = site.yes(&LINK_REPLACING[..4]).exits(4);
    assert_eq!(errors(&no_flag), ["install-error"]);
    assert_contains(&no_flag.stdout, "--allow-replace");
    site.yes(&["link", "demo", "--harness", "claude", "--allow-replace"]).exits(4);
    assert_same(&site.everything(), &before, "refused");
}

#[test]
fn replace_names_our_file_in_codexs_settings_until_uninstall() {
    let configs = [
        None,
        Some("# Mine.\nmodel = 'gpt'   # Aligned.\n\n[features]\napps = false\n"),
        Some("[features]\r\napps = false"),
        Some(""),
    ];
    for (config, scope) in configs.iter().zip(Scope::BOTH.iter().cycle()) {
        let site = Site::new(*scope);
        site.package(REPLACE);
        let file = scope.dir(&site, "codex").join("config.toml");
        if let Some(config) = config {
            site.write(&file, config);
        }
        let original = site.users_files();
        site.yes(&LINK_REPLACING).ok();
        assert_eq!(prose(managed(&site, "codex")), ["Be brief."]);
        let text = read(&file);
        let top_level = text.split('[').next().unwrap();
        assert_eq!(top_level.matches("model_instructions_file").count(), 1, "{text}");
        assert_contains(top_level, "style-managed.md");
        assert_eq!(context_at(&site, "codex", "SessionStart-startup"), None);

        let linked = site.users_files();
        site.yes(&["sync"]).ok();
        assert_same(&site.users_files(), &linked, config);
        site.uninstall();
        assert_same(&site.users_files(), &original, config);
    }
}

#[test]
fn what_codex_adds_to_its_settings_while_replaced_survives() {
    let site = Site::new(Scope::User);
    site.package(REPLACE);
    site.yes(&LINK_REPLACING).ok();
    let file = site.codex_dir.join("config.toml");
    let added = "[projects.\"/work\"]\ntrust_level = \"trusted\"\n";
    site.write(&file, read(&file) + added);
    site.uninstall();
    assert_eq!(read(file), added);
}

#[test]
fn a_rule_edited_into_a_replacement_does_not_get_past_sync() {
    let site = Site::new(Scope::User);
    site.yes(&LINK_REPLACING[..4]).ok();
    site.package(REPLACE);
    site.yes(&["sync"]).exits(4);
    assert!(!managed(&site, "codex").exists());
}

#[test]
fn replace_refuses_settings_that_are_broken_or_name_the_users_own_file() {
    let site = Site::new(Scope::User);
    site.package(REPLACE);
    for config in ["[unclosed", "model_instructions_file = 'mine.md'"] {
        site.write(site.codex_dir.join("config.toml"), config);
        let before = site.everything();
        assert_eq!(errors(&site.yes(&LINK_REPLACING).exits(1)), ["harness-file-invalid"]);
        assert_same(&site.everything(), &before, config);
    }
}

#[test]
fn the_setting_goes_with_its_file_however_it_has_been_reformatted() {
    const OURS: &str = "model_instructions_file = \"style-managed.md\" # style\n";
    let reformatted = [
        "model_instructions_file = \"style-managed.md\" # style\r\n",
        "model_instructions_file = \"style-managed.md\"\n",
        "  model_instructions_file='style-managed.md'\n",
    ];
    for (line, scope) in reformatted.iter().zip(Scope::BOTH.iter().cycle()) {
        let site = Site::new(*scope);
        site.package(REPLACE);
        site.yes(&LINK_REPLACING).ok();
        let file = scope.dir(&site, "codex").join("config.toml");
        assert_eq!(read(&file), OURS);
        let edited = format!("{line}model = 'gpt'\n");
        site.write(&file, &edited);
        site.yes(&["sync"]).ok();
        assert_eq!(read(&file), edited);
        site.uninstall();
        assert_eq!(read(&file), "model = 'gpt'\n");
    }
}

#[test]
fn a_committed_replacement_syncs_in_a_clone() {
    let author = Site::new(Scope::Project).plain();
    author.package(REPLACE);
    author.git(&["init"]);
    author.yes(&LINK_REPLACING).ok();
    commit(&author);
    let site = teammate(&author).plain();
    site.yes(&["sync", "--allow-replace"]).ok();
    assert_eq!(site.git(&["status", "--porcelain"]), "");
}
