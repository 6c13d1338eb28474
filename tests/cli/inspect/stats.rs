//! `stats` agrees with a known sequence of events.

use std::fs;

use serde_json::{Value, json};

use super::{BROKEN, RULES, call, linked, result, shell};
use crate::install::site::{Scope, assert_contains, read};

const COUNTS: &str = "fired blocked asked deduplicated dropped outranked muted failed tokens";

/// The counts of one row that are not zero.
#[track_caller]
fn counts(rows: &Value, id: &str) -> Value {
    let row = rows.as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
    let counted = COUNTS.split(' ').filter(|key| row[key] != 0);
    counted.map(|key| (key.to_owned(), row[key].clone())).collect()
}

#[test]
fn every_outcome_is_counted_by_rule_and_by_session() {
    let huge = "word ".repeat(2100);
    let more = format!(
        "{BROKEN}  - {{id: ask, target: tool, tool: shell, action: ask, text: Sure?, when: {{conditions: [{{command: curl}}]}}}}
  - {{id: huge, target: tool, tool: shell, at: before, text: {huge}, when: {{conditions: [{{command: cat}}]}}}}\n"
    );
    let site = linked(Scope::Project, &format!("{RULES}{more}"));
    for command in ["ls", "ls", "rm a", "rm b", "curl x", "cat a", "make"] {
        call(&site, "one", command);
    }
    site.run(&["mute", "demo/no-rm", "--once"]).ok();
    call(&site, "two", "rm c");
    // Codex cannot ask, so it refuses.
    site.hook("codex", &shell(&site, "codex", "three", "curl x"));
    // None of these is a real event.
    site.run(&["explain", "--harness", "codex", "--shell", "rm a"]).ok();
    site.run(&["doctor"]);

    let stats = result(&site, &["stats"]);
    let expected = [
        ("no-rm", json!({"fired": 2, "blocked": 2, "muted": 1, "tokens": 4})),
        ("tip", json!({"fired": 2, "deduplicated": 4, "outranked": 3, "tokens": 10})),
        ("ask", json!({"fired": 2, "blocked": 1, "asked": 1, "tokens": 2})),
        ("huge", json!({"dropped": 1})),
        ("broken", json!({"failed": 1})),
        ("idle", json!({})),
    ];
    for (rule, expected) in expected {
        assert_eq!(counts(&stats["rules"], &format!("demo/{rule}")), expected, "{rule}");
    }
    assert_eq!(stats["never_fired"], json!(["demo/broken", "demo/huge", "demo/idle"]));
    assert_eq!([&stats["total"]["fired"], &stats["total"]["tokens"]], [6, 16]);

    let sessions = &result(&site, &["stats", "--by", "session"])["sessions"];
    assert_eq!(counts(sessions, "two"), json!({"fired": 1, "muted": 1, "tokens": 5}));
    assert_eq!(counts(sessions, "one")["fired"], 4);
    assert_eq!([&sessions[0]["id"], &sessions[0]["harness"]], ["three", "codex"]);

    let text = site.style(&["stats"]).ok().stdout;
    let row = text.lines().find(|line| line.starts_with("demo/no-rm")).unwrap();
    assert_eq!(
        row.split_whitespace().skip(1).take(5).collect::<Vec<_>>(),
        ["2", "2", "0", "0", "4"]
    );
    assert_contains(&text, "Never fired:\n  demo/broken\n");
    assert_eq!(site.style(&["--user", "stats", "--json"]).json()["result"]["total"]["fired"], 0);
}

#[test]
fn since_leaves_out_what_is_older() {
    let site = linked(Scope::User, RULES);
    call(&site, "s", "rm a");
    let log = site.style_home.join("state/log.jsonl");
    let mut record: Value = serde_json::from_str(&read(&log)).unwrap();
    record["time"] = json!("2020-01-02T03:04:05.000Z");
    fs::write(&log, format!("{record}\n")).unwrap();
    call(&site, "s", "ls");

    assert_eq!(result(&site, &["stats"])["total"]["fired"], 2);
    let recent = result(&site, &["stats", "--since", "7d"]);
    assert_eq!(recent["total"]["fired"], 1);
    assert_eq!(recent["never_fired"], json!(["demo/idle", "demo/no-rm"]));
    assert_eq!(result(&site, &["stats", "--since", "900000000y"])["total"]["fired"], 2);
    assert_contains(&site.style(&["stats", "--since", "week"]).exits(2).stderr, "such as 30m");
}

#[test]
fn a_standing_instruction_is_not_said_to_have_never_fired() {
    let site = linked(Scope::User, "rules: [{id: tone, target: system, text: Be brief.}]");
    let stats = result(&site, &["stats"]);
    assert_eq!([&stats["never_fired"], &stats["standing"]], [&json!([]), &json!(["demo/tone"])]);
}
