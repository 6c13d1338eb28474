//! `STYLE_LOG` traces to stderr, and changes nothing else.

use serde_json::{Value, json};

use crate::support::{Run, STYLE, Sandbox, payload};

const MARKER: &str = "zanzibar";
const HOOK: &[&str] = &["hook", "--harness", "claude-code"];

/// Each rule looks at the marker, so that it passes through the engine and into a reply.
const RULES: &str = "
rules:
  - id: command
    target: tool
    tool: shell
    action: block
    when: {conditions: [{field: tool.input.command, op: contains, pattern: zanzibar}]}
    text: Not that command.
  - id: content
    target: file
    action: block
    when: {conditions: [{field: file.added, op: contains, pattern: zanzibar}]}
    text: Not in {{event.file.path}}.
  - id: prompt
    target: event
    event: prompt.submitted
    action: block
    when: {conditions: [{field: prompt, op: contains, pattern: zanzibar}]}
    text: Not that prompt.
";

fn logged(sandbox: &Sandbox, level: &str, args: &[&str], stdin: &str) -> Run {
    Run::of(sandbox.command(STYLE).args(args).env("STYLE_LOG", level), stdin)
}

fn event(sandbox: &Sandbox, name: &str, key: &str, value: Value) -> String {
    let mut event = payload("claude-code", name);
    event["cwd"] = json!(sandbox.project);
    event[key] = value;
    event.to_string()
}

#[track_caller]
fn assert_is_only_a_trace(run: &Run) {
    assert!(!run.stderr.is_empty() && !run.stderr.contains('\u{1b}'), "{run:#?}");
    for line in run.stderr.lines() {
        let source = line.split_whitespace().nth(2).unwrap_or_default();
        assert!(source.starts_with("style"), "{line}");
    }
}

#[test]
fn a_command_traces_its_name_its_scope_and_its_steps() {
    let sandbox = Sandbox::new();
    sandbox.package(RULES);
    let args = ["validate", "demo", "--json"];
    let plain = sandbox.style(&args).ok();
    assert_eq!(plain.stderr, "");
    for level in ["debug", "DEBUG", "Trace"] {
        let run = logged(&sandbox, level, &args, "").ok();
        assert_eq!(run.stdout, plain.stdout);
        assert_is_only_a_trace(&run);
        for step in ["command=\"validate\"", "scope=user", "loaded a package", "exit_code=0"] {
            assert!(run.stderr.contains(step), "{step}: {run:#?}");
        }
    }
    for level in ["info", "warn", "error", "OFF", ""] {
        assert_eq!(logged(&sandbox, level, &args, "").ok().stderr, "", "{level}");
    }
}

#[test]
fn a_hook_call_traces_nothing_of_its_event_and_gives_the_same_reply() {
    let sandbox = Sandbox::new();
    sandbox.link(RULES);
    let file = sandbox.write(format!("{MARKER}/{MARKER}.txt"), format!("old {MARKER}\n"));
    let command = json!({"command": format!("{MARKER} > {MARKER}/{MARKER}.txt")});
    let write = json!({"file_path": file, "content": format!("new {MARKER}\n")});
    let events = [
        (event(&sandbox, "PreToolUse-shell", "tool_input", command), "Not that command."),
        (event(&sandbox, "PreToolUse-write", "tool_input", write), "Not in "),
        (event(&sandbox, "UserPromptSubmit-plain", "prompt", json!(MARKER)), "Not that prompt."),
        (format!("{{\"hook_event_name\": \"{MARKER}\", \"{MARKER}\": "), ""),
    ];
    for (event, reply) in events {
        let plain = sandbox.style_with_input(HOOK, &event);
        assert!(plain.stdout.contains(reply), "{plain:#?}");
        assert_eq!(plain.stderr.lines().count(), usize::from(reply.is_empty()), "{plain:#?}");
        let mut run = logged(&sandbox, "trace", HOOK, &event);
        assert_eq!((run.code, &run.stdout), (plain.code, &plain.stdout));
        assert!(!run.stderr.contains(MARKER), "{run:#?}");
        // A payload that cannot be read is complained of on stderr, with a trace or without.
        assert!(run.stderr.contains(&plain.stderr), "{run:#?}");
        run.stderr = run.stderr.replace(&plain.stderr, "");
        assert_is_only_a_trace(&run);
    }
}

#[test]
fn an_unknown_level_is_named_once_by_a_command_and_ignored_by_the_hook() {
    let sandbox = Sandbox::new();
    sandbox.link(RULES);
    let run = logged(&sandbox, "loud", &["list", "--json"], "").ok();
    assert_eq!(run.json()["status"], "ok");
    assert!(run.stderr.starts_with("style: STYLE_LOG is `loud`"), "{run:#?}");
    assert_eq!(run.stderr.lines().count(), 1, "{run:#?}");

    let prompt = event(&sandbox, "UserPromptSubmit-plain", "prompt", json!(MARKER));
    let run = logged(&sandbox, "loud", HOOK, &prompt).ok();
    assert!(run.stdout.contains("Not that prompt."), "{run:#?}");
    assert_eq!(run.stderr, "");
}
