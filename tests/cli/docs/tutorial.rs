//! The tutorial and the README, followed to the letter.

use super::examples::READER;
use crate::install::site::{Scope, Site, assert_contains, read};
use crate::support::{Run, STYLE, repo};

/// Each fenced block's language and text.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

fn shell(site: &Site, script: &str) -> String {
    site.on_terminal(site.command("sh").args(["-ec", script]).env("STYLE", STYLE)).ok().stdout
}

#[test]
fn each_command_of_the_tutorial_succeeds_and_prints_what_it_shows() {
    let site = Site::new(Scope::User).plain();
    Run::of(site.command("sh").args(["-ec", READER]), "").ok();
    let (page, file) = (read(repo("docs/tutorial.md")), "house-rules/STYLE.yaml");
    let mut printed = String::new();
    for (language, text) in blocks(&page) {
        match language {
            "sh" => {
                printed =
                    shell(&site, &format!("style() {{ echo y | \"$STYLE\" \"$@\"; }}\n{text}"))
            }
            "yaml" if text.starts_with("spec:") => drop(site.write(file, text)),
            "yaml" => drop(site.write(file, read(site.project.join(file)) + text)),
            _ => assert_contains(&printed, text),
        }
    }
    assert_contains(&printed, "8 passed, on claude-code, codex");
    assert_contains(&printed, "agrees with its rules");
}

#[test]
fn the_readmes_refusal_is_real_and_its_rule_passes_its_tests() {
    let site = Site::new(Scope::User).plain();
    site.yes(&["install", "builtin:git-safety", "--harness", "claude"]).ok();
    let page = read(repo("README.md"));
    let first =
        |wanted| blocks(&page).into_iter().find(|(language, _)| *language == wanted).unwrap().1;
    let (command, output) = first("text").split_once('\n').unwrap();
    assert_contains(&shell(&site, command.strip_prefix("$ ").unwrap()), output);
    site.package(first("yaml"));
    assert_eq!(
        site.run(&["test", "demo", "--variants"]).ok().json()["result"]["untested"],
        serde_json::json!([])
    );
}
