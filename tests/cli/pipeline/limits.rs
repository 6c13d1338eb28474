//! Input past a limit, under a cap on memory: the hook still answers, as each rule's `fail` says.

use serde_json::{Value, json};

use super::{NO_RM, before, changed, numbered, text_at};
use crate::support::{Run, STYLE, Sandbox};

const NO_UNSAFE: &str = "target: file, action: block, text: No unsafe., \
    when: {conditions: [{field: file.added, op: contains, pattern: unsafe}]}";

fn linked(fail: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let rules = [NO_RM, NO_UNSAFE].map(|rule| format!("{rule}, fail: {fail}"));
    sandbox.link(&numbered("rules", rules.each_ref().map(String::as_str)));
    sandbox
}

fn capped(sandbox: &Sandbox, mebibytes: usize, payload: &Value) -> Run {
    let line = format!(
        "ulimit -v {}; exec \"$0\" hook --harness codex --event PreToolUse",
        mebibytes << 10
    );
    Run::of(sandbox.command("sh").args(["-c", &line, STYLE]), payload.to_string()).ok()
}

fn patch(body: &str) -> Value {
    let text = format!("*** Begin Patch\n{body}*** End Patch");
    changed(before("codex", &text), json!({"tool_name": "apply_patch"}))
}

fn reason(run: &Run) -> String {
    text_at(&run.stdout, "/hookSpecificOutput/permissionDecisionReason")
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a limit on memory")]
fn past_each_limit_the_event_follows_the_fail_mode() {
    let cases = [
        (before("codex", &"x".repeat(32 << 20)), "larger than 32 MiB"),
        (before("codex", &format!("rm{}", "$(".repeat(1000))), "more than 64 levels"),
        (before("codex", &format!("touch {}", "{a,b}".repeat(40))), "too large to follow"),
        (
            patch(&format!("junk\n*** Update File: a\n{}", "@@\n".repeat(1 << 20))),
            "files and chunks",
        ),
    ];
    for fail in ["open", "closed"] {
        let sandbox = linked(fail);
        for (session, (payload, cause)) in cases.iter().enumerate() {
            let payload = changed(payload.clone(), json!({"session_id": session.to_string()}));
            let run = capped(&sandbox, 512, &payload);
            let told = match fail {
                "open" if reason(&run).is_empty() => text_at(&run.stdout, "/systemMessage"),
                "open" => panic!("{run:#?}"),
                _ => reason(&run),
            };
            assert!(told.contains(cause), "{fail}, {cause}: {run:#?}");
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a limit on memory")]
fn a_patch_of_millions_of_lines_is_read_to_its_end() {
    let payload = patch(&format!("*** Add File: a\n{}+unsafe\n", "+\n".repeat(3 << 20)));
    assert_eq!(reason(&capped(&linked("open"), 512, &payload)), "No unsafe.");
}

/// Which allocation fails depends on the cap, and so several are tried.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a limit on memory")]
fn a_hook_that_runs_out_of_memory_still_refuses_for_a_closed_rule() {
    let sandbox = linked("closed");
    assert_eq!(reason(&capped(&sandbox, 1024, &before("codex", "rm a"))), "No rm.");
    let payload = before("codex", &format!("rm {}", "x".repeat(30 << 20)));
    let reasons = [256, 320, 384].map(|cap| reason(&capped(&sandbox, cap, &payload)));
    assert!(reasons.iter().all(|reason| !reason.is_empty()), "{reasons:?}");
    assert!(reasons.iter().any(|reason| reason.contains("ran out of memory")), "{reasons:?}");
}
