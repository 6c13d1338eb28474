//! Native hooks get the harness's raw payload, and the harness gets their raw reply.

use serde_json::json;

use super::{NO_RM, before, numbered, text_at};
use crate::support::{HARNESSES, Run, Sandbox};

/// Hooks on the before-tool event of both harnesses, beside a rule that blocks `rm`.
fn package(commands: &[&str], timeout: u32) -> String {
    let hooks = commands.iter().map(|command| {
        let mapping = json!({"event": "PreToolUse", "command": command, "timeout": timeout});
        format!("claude-code: {mapping}, codex: {mapping}")
    });
    format!("rules: [{{id: rule, {NO_RM}}}]\n{}", numbered("native_hooks", hooks))
}

#[track_caller]
fn run_hook(sandbox: &Sandbox, harness: &str, at: usize, stdin: impl AsRef<[u8]>) -> Run {
    let line = format!("hook --harness {harness} --event PreToolUse --native demo/r{at}");
    sandbox.style_with_input(&line.split(' ').collect::<Vec<_>>(), stdin)
}

#[test]
fn input_output_and_exit_code_pass_through_untouched() {
    let sandbox = Sandbox::new();
    // Larger than a pipe's buffer, and spelled as no serialiser would.
    let raw = format!("{} \n\\ud800 é", before("codex", &"rm a; ".repeat(50_000)));
    let cases = [
        ("cat", (0, raw.as_str(), "")),
        ("printf out; printf err >&2; exit 2", (2, "out", "err")),
        ("cat >&2; exit 7", (7, "", raw.as_str())),
        ("true # and a comment", (0, "", "")),
    ];
    sandbox.link(&package(&cases.map(|(command, _)| command), 60));
    for harness in HARNESSES {
        for (at, (command, expected)) in cases.iter().enumerate() {
            let run = run_hook(&sandbox, harness, at, &raw);
            let got = (run.code, run.stdout.as_str(), run.stderr.as_str());
            assert!(got == *expected, "{command}: {:.500}", format!("{got:?}"));
        }
    }
}

#[test]
fn a_hook_that_outstays_its_timeout_is_ended_with_its_children() {
    let sandbox = Sandbox::new();
    sandbox.link(&package(&["(sleep 3; touch survived) & printf '{'; sleep 600"], 1));
    // This returns only once every process that holds the hook's output has ended.
    let run = run_hook(&sandbox, "codex", 0, "{}").ok();
    assert!(text_at(&run.stdout, "/systemMessage").contains("demo/r0"), "{run:#?}");
    assert!(run.stderr.contains("demo/r0"), "{run:#?}");
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert!(!sandbox.project.join("survived").exists());
}

#[test]
fn a_command_runs_only_through_its_own_entry_and_only_once_approved() {
    let sandbox = Sandbox::new();
    let has_run = || sandbox.project.join("ran").exists();
    sandbox.link(&numbered("rules", [NO_RM]));
    sandbox.package(&package(&["touch ran"], 60));
    sandbox.style(&["validate", "demo"]).ok();
    sandbox.style(&["explain", "--package", "demo", "--harness", "codex", "--shell", "ls"]).ok();
    sandbox.style_with_input(&["sync"], "n\n").exits(1);
    let unapproved = run_hook(&sandbox, "codex", 0, "{}").ok();
    assert!(unapproved.stderr.contains("demo/r0"), "{unapproved:#?}");

    sandbox.style(&["sync", "--yes"]).ok();
    sandbox.hook("codex", &before("codex", "ls"));
    assert!(!has_run());
    run_hook(&sandbox, "codex", 0, "{}").ok();
    assert!(has_run());
}
