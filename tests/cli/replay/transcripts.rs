//! What is counted in a transcript.

use serde_json::{Value, json};

use super::{ALL, fired, replay, result_of, rule, sample, sandbox};

const RULES: &str = "
  - {id: standing, target: system, text: Be brief.}
  - {id: prompts, target: event, event: prompt.submitted, repeat: every, text: A.}
  - {id: once, target: tool, tool: shell, at: before, text: Quote paths.}
  - {id: echo, target: tool, tool: shell, at: before, repeat: every, text: B., when: {conditions: [{command: echo}]}}
  - {id: lock, target: tool, tool: shell, action: block, text: No., when: {conditions: [{command: touch}]}}
  - {id: output, target: tool, tool: shell, at: after, text: C., when: {conditions: [{field: tool.output, op: regex, pattern: '^hello\\s*$'}]}}
  - {id: created, target: file, paths: [/notes.md], access: create, action: warn, text: D.}
  - {id: read, target: file, paths: [src/lib.rs], access: read, text: E.}
  - {id: added, target: file, paths: ['src/*.rs'], action: warn, text: F., when: {conditions: [{field: file.added, op: regex, pattern: '^ +2 - 1\\s*$'}]}}
  - {id: mcp, target: mcp, mcp: demo/echo, text: G.}
  - {id: said, target: assistant, action: block, text: H., when: {conditions: [{field: assistant.text, op: contains, pattern: Nothing else}]}}
  - {id: thought, target: assistant, action: block, text: I., when: {conditions: [{field: assistant.thinking, op: contains, pattern: was refused}]}}
  - {id: turn, target: event, event: stop, action: block, text: J., when: {conditions: [{field: turn.files, op: glob, pattern: '*.rs'}]}}
  - {id: never, target: tool, tool: shell, action: block, text: K., when: {conditions: [{command: curl}]}}
";

#[test]
fn one_session_counts_alike_on_every_harness() {
    let sandbox = sandbox(RULES);
    for harness in ALL {
        let result = result_of(&sandbox, sample(harness), &[]);
        // Codex keeps no record of the refused call. Gemini CLI forgets its instructions on resuming.
        let (is_codex, is_gemini) =
            (u8::from(harness == "codex"), u8::from(harness == "gemini-cli"));
        let expected = json!({
            "standing": 1 + is_gemini, "prompts": 2, "once": 1, "echo": 2, "lock": 1 - is_codex,
            "output": 1, "created": 1, "read": 1, "added": 1, "mcp": 1, "said": 1, "thought": 1,
            "turn": 1, "never": 0,
        });
        assert_eq!(fired(&result), expected, "{harness}");
        assert_eq!(
            [&result["sessions"], &result["prompts"], &result["calls"]],
            [1, 2, 7 - is_codex]
        );
        let skipped =
            json!({"malformed": 0, "unknown": 0, "too_long": 0, "unseen_calls": is_codex});
        assert_eq!(result["skipped"], skipped, "{harness}");
        assert_eq!(rule(&result, "once")["deduplicated"], 1 + is_codex);
        assert_eq!(rule(&result, "once")["tokens"], 4);

        let hit = &rule(&result, "echo")["samples"][0];
        assert_eq!(hit["subject"], "echo oops >&2; exit 3");
        let line = hit["line"].as_u64().unwrap() as usize;
        assert!(sample(harness).lines().nth(line - 1).unwrap().contains("echo oops"), "{harness}");
    }
}

#[test]
fn damage_is_counted_and_costs_only_its_own_line() {
    let sandbox = sandbox(RULES);
    for harness in ALL {
        let sample = sample(harness);
        let (first, rest) = sample.split_once('\n').unwrap();
        let text = format!(
            "\u{feff}{first}\n{{\"type\":\"from-the-future\"}}\n\n[1]\n{rest}{}",
            &first[..50]
        );
        let text = text.replace('\n', "\r\n").replace("the library.", "the \\ud800 library.");
        let result = result_of(&sandbox, text, &[]);
        assert_eq!([&result["skipped"]["malformed"], &result["skipped"]["unknown"]], [2, 1]);
        assert_eq!(fired(&result), fired(&result_of(&sandbox, sample, &[])), "{harness}");
    }
}

#[test]
fn a_transcript_that_starts_with_an_unknown_record_is_recognised() {
    let sandbox = sandbox(RULES);
    for harness in ALL {
        let text = format!("{{\"type\":\"from-the-future\"}}\n{}", sample(harness));
        let result = result_of(&sandbox, text, &[]);
        assert_eq!([&result["prompts"], &result["skipped"]["unknown"]], [2, 1], "{harness}");
    }
}

#[test]
fn a_session_is_followed_across_the_chunks_of_a_large_file() {
    let sandbox = sandbox(RULES);
    // After every record comes more than a chunk of white space.
    let gap = format!("\n{}\n", " ".repeat(270_000));
    let workspace = r"- **Workspace Directories:**\n  - /home/dev/project\n</session_context>";
    for harness in ALL {
        let spread = sample(harness).replace("[stripped]</session_context>", workspace);
        let spread = result_of(&sandbox, spread.replace('\n', &gap), &[]);
        assert_eq!(fired(&spread), fired(&result_of(&sandbox, sample(harness), &[])), "{harness}");
    }
}

#[test]
fn a_call_that_would_have_been_blocked_has_no_result() {
    let sandbox = sandbox(
        "  - {id: guard, target: file, paths: [notes.md], action: block, text: No.}
  - {id: after, target: file, paths: ['*'], repeat: every, text: Written.}",
    );
    for harness in ALL {
        let result = result_of(&sandbox, sample(harness), &[]);
        assert_eq!(fired(&result), json!({"guard": 1, "after": 1}), "{harness}");
    }
}

#[test]
fn todays_files_do_not_change_the_past() {
    let sandbox = sandbox(
        "  - {id: a, target: file, paths: ['*.md'], access: create, action: block, text: No., when: {conditions: [{field: file.added, op: contains, pattern: Notes}]}}",
    );
    sandbox.write("notes.md", "# Notes\n");
    for harness in ALL {
        let transcript =
            sample(harness).replace("/home/dev/project", sandbox.project.to_str().unwrap());
        assert_eq!(fired(&result_of(&sandbox, transcript, &[])), json!({"a": 1}), "{harness}");
    }
}

#[test]
fn since_counts_later_events_with_the_state_that_earlier_ones_left() {
    let sandbox = sandbox(
        "  - {id: once, target: event, event: prompt.submitted, repeat: session, text: A.}
  - {id: every, target: event, event: prompt.submitted, repeat: every, text: B.}",
    );
    let sample = sample("claude-code").replace("2026-12-25T04:34:12", "2999-01-01T00:00:00");
    let result = result_of(&sandbox, sample.replace("2026-", "2001-"), &["--since", "30d"]);
    assert_eq!(fired(&result), json!({"once": 0, "every": 1}));
    assert_eq!(result["calls"], 0);
    for harness in ALL {
        let old = super::sample(harness).replace("2026-", "2001-");
        assert_eq!(result_of(&sandbox, old, &["--since", "30d"])["sessions"], 0, "{harness}");
    }
    replay(&sandbox, &["--since", "lately"]).exits(2);
}

#[test]
fn checks_run_only_when_asked_and_silence_is_explained() {
    let sandbox = sandbox(
        "  - {id: check, target: event, event: stop, action: block, text: A., when: {conditions: [{succeeds: touch ran}]}}
  - {id: end, target: event, event: permission.request, action: block, text: B.}",
    );
    let result = result_of(&sandbox, sample("codex"), &[]);
    let silence = |id| rule(&result, id)["silence"].as_str().unwrap();
    assert!(silence("check").contains("--run-checks"));
    assert_eq!(silence("end"), "these transcripts do not show permission.request");
    assert!(!sandbox.project.join("ran").exists());
    assert_eq!(rule(&result_of(&sandbox, sample("codex"), &["--run-checks"]), "check")["fired"], 2);
    assert!(sandbox.project.join("ran").exists());
}

#[test]
fn what_only_looks_like_a_prompt_or_a_call_is_not_counted() {
    let sandbox = sandbox(
        "  - {id: skill, target: skill, skill: greet, text: A.}
  - {id: again, target: system, text: B.}",
    );
    let user = |content: Value, more: Value| {
        let mut record =
            json!({"type": "user", "sessionId": "s", "cwd": "/p", "message": {"content": content}});
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        record
    };
    let edit =
        json!({"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": "/p/none"}});
    let invalid = json!({"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": "<tool_use_error>No."});
    let records = [
        user(
            json!("<command-message>greet</command-message>\n<command-name>/greet</command-name>"),
            json!({}),
        ),
        user(json!("The skill's text."), json!({"isMeta": true})),
        json!({"type": "assistant", "sessionId": "s", "message": {"content": [edit]}}),
        user(json!([invalid]), json!({})),
        user(json!("<task-notification>"), json!({})),
        user(json!("Go on."), json!({"turnOrigin": "scheduled"})),
        user(json!("<command-name>/compact</command-name>"), json!({})),
        json!({"type": "system", "subtype": "compact_boundary"}),
        user(json!("A summary."), json!({"isCompactSummary": true})),
    ];
    let result = result_of(&sandbox, records.map(|record| format!("{record}\n")).concat(), &[]);
    assert_eq!([&result["prompts"], &result["calls"]], [1, 0]);
    assert_eq!(fired(&result), json!({"skill": 1, "again": 2}));
}

#[test]
fn the_report_is_read_at_a_glance_and_keeps_text_inert() {
    let sandbox = sandbox(RULES);
    for harness in ALL {
        sandbox.write(
            format!("past/{harness}.jsonl"),
            sample(harness).replace("echo hello", "echo \\u001b[2J"),
        );
    }
    insta::assert_snapshot!(sandbox.style(&["replay", "past", "--package", "demo"]).ok().stdout);
}
