//! Four guards, built as a rule author would build them, against labelled scripts.

use super::{check, words};
use crate::{Command, Invocation, analyze};

fn broken_policy(command: &Command) -> Option<&'static str> {
    let holds = |name, test: fn(Invocation) -> bool| {
        command.invocation(&words(name), &[]).is_some_and(test)
    };
    let forces = |call: Invocation| {
        call.has_flag("-f|--force")
            || call.operands().iter().any(|refspec| refspec.text().starts_with('+'))
    };
    let wipes =
        |call: Invocation| call.has_flag("-r|-R|--recursive") && call.has_flag("-f|--force");
    if holds("git push", forces) {
        Some("force-push")
    } else if holds("rm", wipes) {
        Some("recursive-rm")
    } else if holds("git reset", |call| call.has_flag("--hard")) {
        Some("hard-reset")
    } else if holds("git commit", |call| call.has_flag("-n|--no-verify")) {
        Some("no-verify")
    } else {
        None
    }
}

fn verdict(script: &str) -> String {
    let analysis = analyze(script);
    if let Some(reason) = analysis.incomplete {
        return reason.to_string();
    }
    let policy = analysis.commands.iter().find_map(broken_policy);
    policy.unwrap_or("allow").into()
}

#[test]
fn shared_cases() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../fixtures/shell/cases.jsonl");
    let cases = std::fs::read_to_string(path).unwrap();
    assert_eq!(cases.lines().count(), 122);
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let blocks = case["expect"] == "block";
        let expected = &case[if blocks { "policy" } else { "expect" }];
        let actual = verdict(case["command"].as_str().unwrap());
        assert_eq!(*expected, actual, "{line}");
    }
}

#[test]
fn neighbouring_cases() {
    check(include_str!("policies.txt"), verdict);
}

#[test]
fn devious_cases() {
    check(include_str!("devious.txt"), verdict);
}
