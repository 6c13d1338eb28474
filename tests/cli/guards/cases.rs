//! Plays the `tests` that stand beside a package's rules. The packages in `cases/` are tables of
//! conditions and paths in that format.

use std::fs;

use serde_json::{Value, json};

use super::agent::{Agent, Call, linked, stub};
use super::reply::Reply;
use crate::support::{HARNESSES, Sandbox, repo};

/// The programs that the examples' checks run.
const CHECKERS: [&str; 2] = ["cargo", "ruff"];

/// The rules of the package at this path in the repository, with their defaults filled in.
pub fn rules(path: &str) -> Vec<Value> {
    let parse = |yaml: &str| serde_saphyr::from_str::<Value>(yaml).unwrap();
    if path.ends_with(".style.md") {
        let text = fs::read_to_string(repo(path)).unwrap();
        let (front, body) = text.split_once("\n---\n").unwrap();
        let mut rule = parse(front);
        rule["text"] = body.trim().into();
        return vec![rule];
    }
    let package = parse(&fs::read_to_string(repo(path).join("STYLE.yaml")).unwrap());
    let with_defaults = |rule: &Value| {
        let mut merged = package["defaults"].as_object().cloned().unwrap_or_default();
        merged.extend(rule.as_object().unwrap().clone());
        Value::Object(merged)
    };
    items(&package["rules"]).iter().map(with_defaults).collect()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
pub fn assert_cases_hold(path: &str) {
    let sandbox = linked(&[repo(path).to_str().unwrap()]);
    for checker in CHECKERS {
        stub(&sandbox, checker, "exit $(cat check_exit)");
    }
    let mut wrong = Vec::new();
    for rule in rules(path) {
        let fixed_text = rule["text"].as_str().unwrap().split("{{").next().unwrap();
        for (side, fires) in [("fires", true), ("quiet", false)] {
            for case in items(&rule["tests"][side]) {
                for harness in HARNESSES {
                    let reply = play(&sandbox, harness, &rule, case);
                    if reply.says(fixed_text) != fires || reply.says("style: ") {
                        wrong
                            .push(format!("{} {side} on {harness}: {case}: {reply:?}", rule["id"]));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{path}:\n{}", wrong.join("\n"));
}

fn play(sandbox: &Sandbox, harness: &'static str, rule: &Value, case: &Value) -> Reply {
    let agent = Agent::new(sandbox, harness);
    let case = case.as_str().map_or(case.clone(), |text| json!({"shell": text}));
    let given = &case["given"];
    for (path, content) in given["files"].as_object().into_iter().flatten() {
        agent.put(path, content.as_str().unwrap());
    }
    if let Some(code) = given.get("check_exit") {
        agent.put("check_exit", &code.to_string());
    }
    for path in items(&given["turn_files"]) {
        agent.after(Call::Write(path.as_str().unwrap(), "changed\n"));
    }
    if case["stop"] == true {
        return agent.stop();
    }
    let text = |key: &str| case[key].as_str();
    let call = match ["shell", "read", "write", "edit"].map(text) {
        [Some(command), ..] => Call::Shell(command),
        [_, Some(path), ..] => Call::Read(path),
        [.., Some(path), _] => Call::Write(path, text("text").unwrap()),
        [.., Some(path)] => Call::Edit(path, text("old").unwrap(), text("text").unwrap()),
        _ => panic!("unknown kind of case: {case}"),
    };
    if let Call::Edit(path, old, _) = call
        && agent.file(path).is_none()
    {
        agent.put(path, &format!("{old}\n"));
    }
    match rule["action"].as_str() {
        Some("block" | "interrupt" | "ask") => agent.before(call),
        _ => agent.after(call),
    }
}

#[test]
fn every_key_of_a_command_condition_holds_on_one_simple_command() {
    assert_cases_hold("tests/cli/guards/cases/commands");
}

#[test]
fn conditions_nest_and_take_globs_look_around_and_settings() {
    assert_cases_hold("tests/cli/guards/cases/logic");
}

#[test]
fn file_rules_select_by_path_access_and_changed_lines() {
    assert_cases_hold("tests/cli/guards/cases/files");
}

#[test]
fn a_copy_or_a_move_changes_what_it_lands_on() {
    assert_cases_hold("tests/cli/guards/cases/copies");
}
