//! `target: assistant` in the hook, as a transcript grows.

use std::fs::OpenOptions;
use std::io::Write;

use serde_json::{Value, json};

use super::{sample, sandbox};
use crate::support::{Sandbox, payload};

/// Refuses whenever there are new words, and repeats them.
const ECHO: &str = "
  - {id: text, target: assistant, action: block, max_blocks: 9, text: 'said {{event.assistant.text}}', when: {conditions: [{field: assistant.text, op: regex, pattern: '.'}]}}
  - {id: thinking, target: assistant, action: block, max_blocks: 9, text: 'thought {{event.assistant.thinking}}', when: {conditions: [{field: assistant.thinking, op: regex, pattern: '.'}]}}
";

struct Session {
    sandbox: Sandbox,
    harness: &'static str,
}

impl Session {
    fn new(harness: &'static str) -> Self {
        Self::with_rules(harness, ECHO)
    }

    fn with_rules(harness: &'static str, rules: &str) -> Self {
        let sandbox = sandbox(rules);
        sandbox.style(&["link", "demo", "--harness", harness, "--yes"]).ok();
        Self { sandbox, harness }
    }

    fn append(&self, name: &str, text: &str) {
        let path = self.sandbox.write(format!("{name}.made"), "").with_extension("");
        OpenOptions::new()
            .create(true)
            .append(true)
            .open(path)
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    /// Which of `phrases` the reply to a captured payload repeats.
    fn hears<'a>(&self, name: &str, changes: Value, phrases: &[&'a str]) -> Vec<&'a str> {
        let mut payload = payload(self.harness, name);
        payload["session_id"] = json!("one");
        payload["transcript_path"] = json!(self.sandbox.project.join("t.jsonl"));
        payload.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let reply = self.sandbox.hook(self.harness, &payload).stdout;
        phrases.iter().copied().filter(|phrase| reply.contains(phrase)).collect()
    }
}

const PHRASES: [&str; 5] =
    ["Let me check", "look at the project", "I added notes", "was refused", "Nothing else"];
const LAST_WORDS: &str = "I added notes.md and edited the library.";

/// The sample up to the end of the line in which `text` first stands, and the rest.
fn split_after<'a>(sample: &'a str, text: &str) -> (&'a str, &'a str) {
    let at = sample.find(text).unwrap();
    sample.split_at(at + sample[at..].find('\n').unwrap() + 1)
}

#[test]
fn each_word_is_heard_once_before_the_next_call_or_at_the_stop() {
    for (harness, before, stop, last_words) in [
        ("claude-code", "PreToolUse-shell", "Stop-plain", "last_assistant_message"),
        ("codex", "PreToolUse-shell", "Stop-plain", "last_assistant_message"),
        ("gemini-cli", "BeforeTool-shell", "AfterAgent-plain", "prompt_response"),
    ] {
        let (session, sample) = (Session::new(harness), sample(harness));
        let (start, rest) = split_after(&sample, "echo hello");
        // The next line is only half written.
        session.append("t.jsonl", &sample[..start.len() + 10]);
        let call = || json!({"tool_use_id": "toolu_0001_2"});
        assert_eq!(session.hears(before, call(), &PHRASES), PHRASES[..2], "{harness}");
        assert_eq!(session.hears(before, call(), &PHRASES), [""; 0], "{harness}");
        session.append("t.jsonl", &split_after(rest, LAST_WORDS).0[10..]);
        assert_eq!(
            session.hears(stop, json!({last_words: LAST_WORDS}), &PHRASES),
            PHRASES[2..4],
            "{harness}"
        );
    }
}

#[test]
fn earlier_turns_are_let_be() {
    let session = Session::new("codex");
    session.append("t.jsonl", &sample("codex"));
    assert_eq!(session.hears("PreToolUse-shell", json!({}), &PHRASES), ["Nothing else"]);
}

#[test]
fn words_that_the_payload_showed_first_are_not_heard_again_from_the_transcript() {
    let (session, sample) = (Session::new("claude-code"), sample("claude-code"));
    let stop = json!({"last_assistant_message": LAST_WORDS});
    assert_eq!(session.hears("Stop-plain", stop, &PHRASES), ["I added notes"]);
    session.append("t.jsonl", split_after(&sample, LAST_WORDS).0);
    let call = json!({"tool_use_id": "toolu_0007_0"});
    assert_eq!(session.hears("PreToolUse-shell", call, &PHRASES[2..]), ["was refused"]);
}

#[test]
fn a_subagent_is_judged_by_its_own_words() {
    let (session, sample) = (Session::new("claude-code"), sample("claude-code"));
    let (start, _) = split_after(&sample, "echo hello");
    session.append("t.jsonl", start);
    session.append("t/subagents/agent-a1.jsonl", &start.replace("Let me check", "Nothing else"));
    let call = json!({"agent_id": "a1", "tool_use_id": "toolu_0001_2"});
    assert_eq!(
        session.hears("PreToolUse-shell-in-subagent", call, &["Let me check", "Nothing else"]),
        ["Nothing else"]
    );
}

#[test]
fn the_transcript_is_left_unread_unless_a_rule_is_about_words() {
    let guard = "  - {id: guard, target: tool, tool: shell, action: block, text: No.}";
    for (rules, is_read) in [(ECHO, true), (guard, false)] {
        let session = Session::with_rules("codex", rules);
        session.sandbox.style(&["record", "start", "trace.jsonl", "--yes"]).ok();
        session.append("t.jsonl", &sample("codex"));
        assert_eq!(session.hears("PreToolUse-shell", json!({}), &["deny"]), ["deny"]);
        let trace = std::fs::read_to_string(session.sandbox.project.join("trace.jsonl")).unwrap();
        assert_eq!(trace.contains(r#""words":"#), is_read, "{trace}");
    }
}
