//! What stays in force of an approved package that is no longer valid.

use style_package::{Overrides, Settings, salvage};
use style_text::list;

use crate::support::{Harnesses, assert_cases, demo};

/// The id and action of each rule in force.
fn salvaged(keys: &str) -> String {
    let snapshot = demo(keys).into_snapshot();
    let package =
        salvage("demo", &snapshot, &Settings::new(), &Overrides::new(), &Harnesses::new());
    let rules = package.unwrap().rules.into_iter().filter(|rule| rule.enabled);
    list(rules.map(|rule| format!("{} {}", rule.id, rule.behaviour.action)))
}

#[test]
fn an_invalid_guard_gets_a_stand_in_and_invalid_guidance_goes() {
    let cases = [
        ("target: tool, tool: shell, action: warn", "good inject"),
        ("target: tool, tool: shell, action: ask", "good inject, bad block"),
        ("target: tool, tool: shell, action: block, fail: open", "good inject"),
        ("target: gone, action: block", "invalid block, good inject"),
        ("target: gone", "good inject"),
    ];
    assert_cases(&cases, |keys| {
        let good = "{id: good, target: system, text: A.}";
        salvaged(&format!("rules: [{good}, {{id: bad, text: A., obsolete: 1, {keys}}}]"))
    });
}

#[test]
fn a_package_that_cannot_be_parsed_refuses_only_if_it_seems_to_have_guarded() {
    assert_eq!(salvaged("rules: [{action: 'interrupt'"), "invalid block");
    assert_eq!(salvaged("rules: [{fail: closed"), "invalid block");
    assert_eq!(salvaged("rules: [{action: warn"), "");
}
