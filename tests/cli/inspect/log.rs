//! The log: complete, bounded, and free of other people's text.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::{BROKEN, RULES, call, linked, logged, result, shell};
use crate::install::site::{Scope, assert_contains, payload_in, read, reason};
use crate::support::{Run, STYLE};

#[test]
fn it_holds_no_prompt_command_or_file_text() {
    let echoing = r#"  - {id: prompt, target: event, event: prompt.submitted, text: "{{event.prompt}}"}
  - {id: file, target: file, action: block, text: "{{event.file.path}} {{event.file.added}}"}
"#;
    let site = linked(Scope::Project, &format!("{RULES}{BROKEN}{echoing}"));
    let mut prompt = payload_in("codex", "UserPromptSubmit-plain", &site.project);
    prompt["prompt"] = json!("PRIVATE");
    assert_contains(&site.hook("codex", &prompt).stdout, "PRIVATE");
    assert_contains(&call(&site, "s", "echo PRIVATE > PRIVATE.txt").stdout, "PRIVATE");
    call(&site, "s", "make PRIVATE");
    for broken in [r#"{"hook_event_name": "PRIVATE"}"#, r#""PRIVATE""#] {
        site.style_with_input(&["hook", "--harness", "codex"], broken).ok();
    }

    let kinds: Vec<_> = logged(&site).into_iter().map(|record| record["kind"].clone()).collect();
    assert_eq!(kinds, ["decision", "decision", "failure", "decision", "failure", "failure"]);
    for (path, bytes) in site.files_under(&site.style_home.join("state")) {
        let is_compiled = path.starts_with("compiled");
        assert!(is_compiled || !String::from_utf8_lossy(&bytes).contains("PRIVATE"), "{path:?}");
    }
    let text = site.style(&["log"]).ok().stdout;
    assert_contains(
        &text,
        "deny     claude-code tool.pre Bash: demo/tip outranked, demo/file blocked",
    );
    assert_contains(
        &text,
        "failure  claude-code demo/broken: fails …: it was not found (exit 127)",
    );
    assert_eq!(site.style(&["log", "-n", "2"]).stdout.lines().count(), 2);
}

#[test]
fn an_escape_sequence_in_a_payload_or_the_log_stays_text() {
    let rules = "rules: [{id: a, target: tool, tool: '*', at: before, text: A.}]";
    let site = linked(Scope::User, rules);
    let hostile = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}";
    let mut payload = shell(&site, "claude-code", hostile, "ls");
    payload["tool_name"] = json!(hostile);
    site.hook("claude-code", &payload);
    let log = site.style_home.join("state/log.jsonl");
    let mut forged = logged(&site).remove(0);
    forged["session"] = json!(hostile);
    forged["rules"][0]["rule"] = json!(hostile);
    fs::write(&log, format!("{}{forged}\n", read(&log))).unwrap();

    for line in ["log", "log --json", "stats", "stats --by session", "stats --by session --json"] {
        let mut command = site.command(STYLE);
        // Else the stream would drop escape sequences by itself, as it is no terminal.
        let run = Run::of(command.args(line.split(' ')).env("CLICOLOR_FORCE", "1"), "").ok();
        assert_contains(&run.stdout, "0;title");
        assert!(
            !run.stdout.contains("\u{1b}]")
                && !run.stdout.contains(['\u{7}', '\u{9b}', '\u{202e}']),
            "{line}"
        );
    }
}

#[test]
fn parallel_callers_lose_nothing_even_as_it_fills_up() {
    let site = linked(Scope::User, RULES);
    let log = site.style_home.join("state/log.jsonl");
    fs::write(&log, " ".repeat((4 << 20) - 2000) + "\n").unwrap();
    std::thread::scope(|threads| {
        for _ in 0..32 {
            threads.spawn(|| call(&site, "s", "ls"));
        }
    });
    let total = &result(&site, &["stats"])["total"];
    assert_eq!([&total["fired"], &total["deduplicated"]], [1, 31]);
    assert!(fs::metadata(&log).map_or(0, |log| log.len()) < 10_000);

    // The second time, the oldest records go.
    fs::write(&log, " ".repeat(4 << 20)).unwrap();
    call(&site, "s", "rm a");
    assert_eq!(logged(&site).len(), 1);
}

#[test]
fn a_torn_or_later_record_costs_only_itself() {
    let site = linked(Scope::User, RULES);
    call(&site, "s", "rm a");
    let log = site.style_home.join("state/log.jsonl");
    let line = read(&log);
    let later = line.replace(r#""format":1"#, r#""format":2"#);
    fs::write(&log, format!("{line}{later}\0junk\n{}", &line[..60])).unwrap();
    call(&site, "s", "rm b");
    assert_eq!(logged(&site).len(), 2);
}

#[test]
fn a_log_that_cannot_be_written_loses_no_block() {
    let site = linked(Scope::User, RULES);
    let mut limited = site.command("sh");
    limited.args(["-c", "ulimit -f 0; exec \"$0\" hook --harness codex", STYLE]);
    let run = Run::of(&mut limited, shell(&site, "codex", "s", "rm a").to_string()).ok();
    assert_eq!(reason(&run).unwrap(), "No rm.");
    assert_eq!(logged(&site).len(), 0);
}

#[test]
fn follow_goes_on_when_the_file_is_set_aside() {
    let site = linked(Scope::User, RULES);
    call(&site, "s", "ls");
    let mut follow = site.command(STYLE);
    let mut child = follow.args(["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    let state = site.style_home.join("state");
    call(&site, "s", "ls");
    fs::rename(state.join("log.jsonl"), state.join("log.1.jsonl")).unwrap();
    call(&site, "s", "rm a");
    let later: Vec<_> = lines.take(2).collect();
    // It ends when it next writes to a reader that has gone.
    call(&site, "s", "ls");
    assert!(child.wait().unwrap().success());
    for (line, part) in [(&first, "injected"), (&later[0], "deduplicated"), (&later[1], "blocked")]
    {
        assert_contains(line, part);
    }
}
