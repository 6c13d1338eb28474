//! `record` keeps payloads and replies, only while asked to.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use super::{RULES, call, linked, logged, message, result, shell};
use crate::install::site::{Scope, assert_contains, read};

fn exchanges(trace: &Path) -> Vec<Value> {
    read(trace).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_trace_has_what_passed_between_start_and_stop() {
    let site = linked(Scope::Project, RULES);
    let trace = site.write("my trace.jsonl", "");
    call(&site, "s", "rm before");
    site.run(&["record", "start", "my trace.jsonl"]).ok();
    let payload = shell(&site, "codex", "s", "rm 文件");
    let hook = ["hook", "--harness", "codex", "--event", "PreToolUse"];
    let reply = site.style_with_input(&hook, format!("{payload:#}\n")).ok().stdout;
    site.style_with_input(&hook, "not\njson").ok();
    site.style_with_input(&[&hook[..], &["--scope", "user"]].concat(), payload.to_string()).ok();
    assert_contains(&message(&site.run(&["doctor"]), "recording-on"), "`style record stop`");
    assert_eq!(result(&site, &["record", "stop"])["file"], json!(trace));
    call(&site, "s", "rm after");

    assert_eq!(fs::metadata(&trace).unwrap().permissions().mode() & 0o777, 0o600);
    let [blocked, broken] = <[Value; 2]>::try_from(exchanges(&trace)).unwrap();
    assert_eq!([&blocked["format"], &blocked["payload"]], [&json!(1), &payload]);
    assert_eq!(blocked["reply"], json!({"stdout": reply, "stderr": "", "exit_code": 0}));
    assert_eq!([&blocked["harness"], &blocked["event"]], ["codex", "PreToolUse"]);
    assert_eq!(blocked["project"], json!(site.project));
    assert_eq!(
        [blocked["unrepeatable"].is_null(), broken["unrepeatable"].is_null()],
        [true, false]
    );
    assert_eq!(broken["payload"], "not\njson");

    site.run(&["record", "start", "my trace.jsonl"]).ok();
    call(&site, "s", "ls");
    assert_eq!(exchanges(&trace).len(), 3);
}

#[test]
fn large_payloads_from_parallel_calls_stay_whole() {
    let site = linked(Scope::User, RULES);
    site.run(&["record", "start", "trace"]).ok();
    let command = format!("echo {}", "a".repeat(100_000));
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| call(&site, "s", &command));
        }
    });
    assert_eq!(exchanges(&site.project.join("trace")).len(), 8);
}

#[test]
fn only_a_trace_is_added_to() {
    let site = linked(Scope::User, RULES);
    let notes = site.write("notes.txt", "Mine.\n");
    for (file, why) in [("notes.txt", "not a trace"), ("demo", "directory"), ("no/dir", "No such")]
    {
        assert_contains(&site.style(&["record", "start", file]).exits(1).stderr, why);
    }
    assert_eq!(read(notes), "Mine.\n");
    assert_eq!(result(&site, &["record", "stop"])["file"], Value::Null);
}

#[test]
fn a_trace_that_is_removed_or_full_ends_the_recording() {
    let site = linked(Scope::User, RULES);
    let trace = site.project.join("trace");
    let fill = || fs::File::create(&trace).unwrap().set_len(256 << 20).unwrap();
    let remove = || fs::remove_file(&trace).unwrap();
    for spoil in [&remove as &dyn Fn(), &fill] {
        site.run(&["record", "start", "trace"]).ok();
        spoil();
        assert_contains(&call(&site, "s", "rm a").stdout, "No rm.");
        assert_contains(&logged(&site).pop().unwrap().to_string(), "the recording has stopped");
        assert_eq!(result(&site, &["record", "stop"])["file"], Value::Null);
    }
}
