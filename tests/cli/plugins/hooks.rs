//! A native hook that is a plugin gets the raw payload, and the harness gets its raw reply.

use serde_json::json;

use super::rogue::{self, Told};
use crate::support::{HARNESSES, Run, Sandbox};

fn linked(allow: &str) -> Sandbox {
    let sandbox = rogue::sandbox();
    let mapping = "{event: PreToolUse, plugin: rogue}";
    sandbox.link(&format!(
        "plugins: [{{id: rogue, path: hook.wasm, allow: {{{allow}}}}}]
native_hooks: [{{id: audit, claude-code: {mapping}, codex: {mapping}}}]"
    ));
    sandbox
}

fn call(sandbox: &Sandbox, harness: &str, payload: &str) -> Run {
    let args = ["hook", "--harness", harness, "--event", "PreToolUse", "--native", "demo/audit"];
    sandbox.style_with_input(&args, payload)
}

fn order(sandbox: &Sandbox, session: &str, deed: &str, path: &str) -> Run {
    let mut payload = rogue::shell_call(sandbox, session, "ls");
    payload["rogue"] = json!({"do": deed, "path": path});
    call(sandbox, "claude-code", &payload.to_string())
}

#[test]
fn payload_reply_and_exit_code_pass_through_untouched() {
    let sandbox = linked("");
    for harness in HARNESSES {
        assert_eq!(call(&sandbox, harness, "{}").ok().stdout, format!("{harness} PreToolUse"));
    }
    let raw = " {\"rogue\" : {\"do\":\"echo\"}, \"text\": \"\\ud800 é\"}\r\n";
    assert_eq!(call(&sandbox, "codex", raw).ok().stdout, raw);
    assert_eq!(order(&sandbox, "a", "refuse", "").exits(2).stderr, "refused");
    let logged = order(&sandbox, "a", "log", "").ok();
    assert_eq!((logged.stdout.as_str(), logged.stderr.as_str()), ("logged", ""));
}

#[test]
fn the_harness_runs_it_through_style() {
    let sandbox = linked("");
    let settings = std::fs::read_to_string(sandbox.claude_dir.join("settings.json")).unwrap();
    // The checkout's own path may hold any word.
    let settings = settings.replace(env!("CARGO_BIN_EXE_style"), "style");
    assert!(settings.contains("--native demo/audit") && !settings.contains("wasm"), "{settings}");
}

#[test]
fn it_has_the_files_and_the_state_that_it_was_granted() {
    let sandbox = linked("read: [notes], state: true");
    sandbox.write("notes", "granted");
    assert_eq!(order(&sandbox, "a", "read", "notes").ok().stdout, "granted");
    let counts = ["a", "a", "b"].map(|session| order(&sandbox, session, "count", "").ok().stdout);
    assert_eq!(counts, ["1", "2", "1"]);
}

#[test]
fn each_misdeed_is_stopped_and_named_and_refuses_nothing() {
    let sandbox = linked("");
    for (deed, why) in [
        ("allocate", "memory"),
        ("trap", "crashed"),
        ("error", "as requested"),
        ("huge", "too large"),
        ("malformed", "answer is malformed"),
        ("read", "`..`"),
        ("count", "not granted"),
    ] {
        let run = order(&sandbox, deed, deed, "../x").ok();
        Told::by(&run).assert_stopped(why);
        assert!(run.stdout.len() + run.stderr.len() < 2000, "{deed}");
    }
}
