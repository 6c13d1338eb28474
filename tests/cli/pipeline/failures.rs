//! Whatever goes wrong, the hook exits 0 with a valid reply or none, and tells the user.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{
    Explained, NO_RM, after, assert_cases, before, changed, context, numbered, refusal, text_at,
};
use crate::support::{HARNESSES, Run, STYLE, Sandbox};

const ONCE: &str = "target: tool, tool: shell, text: Once.";
const PASSED: &str = "passed, with a notice";
const REFUSED: &str = "refused";

fn linked(fail: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [&format!("{NO_RM}, fail: {fail}"), ONCE]));
    sandbox
}

/// What a failed hook did with its event.
#[track_caller]
fn outcome(run: Run) -> String {
    let run = run.ok();
    assert!(run.stderr.starts_with("style"), "{run:#?}");
    let text = |pointer| text_at(&run.stdout, pointer);
    let outcome = match text("/hookSpecificOutput/permissionDecision").as_str() {
        "deny" if !text("/hookSpecificOutput/permissionDecisionReason").is_empty() => REFUSED,
        "" if !text("/systemMessage").is_empty() => PASSED,
        _ => &run.stdout,
    };
    outcome.into()
}

fn wired_hook(sandbox: &Sandbox, harness: &str, event: &str, stdin: impl AsRef<[u8]>) -> Run {
    sandbox.style_with_input(&["hook", "--harness", harness, "--event", event], stdin)
}

#[test]
fn an_unreadable_payload_follows_the_fail_mode_of_the_wired_event() {
    for (fail, expected) in [("open", PASSED), ("closed", REFUSED)] {
        let sandbox = linked(fail);
        for harness in HARNESSES {
            let call = before(harness, "ls");
            let toolless = changed(call.clone(), json!({"tool_name": null}));
            let inputs = [
                String::new(),
                "\0garbage".into(),
                "[]".into(),
                call.to_string()[..100].into(),
                toolless.to_string(),
                format!("{call}{}", " ".repeat(32 << 20)),
            ];
            assert_cases(&inputs.map(|input| (input, expected)), |input| {
                outcome(wired_hook(&sandbox, harness, "PreToolUse", input))
            });
            let elsewhere = wired_hook(&sandbox, harness, "UserPromptSubmit", "garbage");
            assert_eq!(text_at(&elsewhere.stdout, "/decision"), "");
            assert_eq!(outcome(elsewhere), PASSED);
        }
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build panics on request")]
fn a_panic_follows_the_fail_mode() {
    for (fail, expected) in [("open", PASSED), ("closed", REFUSED)] {
        let sandbox = linked(fail);
        assert_cases(&HARNESSES.map(|harness| (harness, expected)), |harness| {
            let mut hook = sandbox.command(STYLE);
            hook.args(["hook", "--harness", harness, "--event", "PreToolUse"]);
            hook.env("STYLE_TEST_PANIC", "1");
            outcome(Run::of(&mut hook, before(harness, "ls").to_string()))
        });
    }
}

#[test]
fn by_default_a_call_that_cannot_be_read_is_asked_about_and_a_prompt_goes_through() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered(
        "rules",
        [NO_RM, "target: event, event: prompt.submitted, action: block, text: No."],
    ));
    for (harness, decision) in [("claude-code", "ask"), ("codex", "deny")] {
        let reply = wired_hook(&sandbox, harness, "PreToolUse", "garbage").ok().stdout;
        assert_eq!(text_at(&reply, "/hookSpecificOutput/permissionDecision"), decision);
        let prompt = wired_hook(&sandbox, harness, "UserPromptSubmit", "garbage");
        assert_eq!(text_at(&prompt.stdout, "/decision"), "");
    }
}

#[test]
fn a_held_lock_on_the_home_holds_up_no_answer() {
    let sandbox = linked("open");
    fs::remove_file(sandbox.style_home.join("scopes/user/codex.index")).unwrap();
    let home = fs::File::open(&sandbox.style_home).unwrap();
    home.lock().unwrap();
    assert_still_blocks(&sandbox);
}

#[test]
fn a_payload_whose_end_never_comes_is_judged_as_it_is() {
    let sandbox = linked("open");
    let mut hook = sandbox.command(STYLE);
    hook.args(["hook", "--harness", "codex"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut hook = hook.spawn().unwrap();
    let mut stdin = hook.stdin.take().unwrap();
    stdin.write_all(before("codex", "rm a").to_string().as_bytes()).unwrap();
    let reply = String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(text_at(&reply, "/hookSpecificOutput/permissionDecisionReason"), "No rm.");
}

#[test]
fn wherever_the_index_is_damaged_a_check_runs_once_and_an_interrupt_fires() {
    let sandbox = Sandbox::new();
    let rule = "target: tool, tool: shell, action: interrupt, text: Wait., when: {conditions: [{succeeds: 'echo >> ran'}]}";
    sandbox.link(&numbered("rules", [rule]));
    let index = sandbox.style_home.join("scopes/user/codex.index");
    let intact = fs::read(&index).unwrap();
    let places = Vec::from_iter((0..intact.len()).step_by(intact.len() / 24));
    for at in &places {
        let mut damaged = intact.clone();
        damaged[*at] ^= 1;
        fs::write(&index, damaged).unwrap();
        let call = changed(
            before("codex", "ls"),
            json!({"session_id": format!("s{at}"), "cwd": sandbox.project}),
        );
        let reply = sandbox.hook("codex", &call).stdout;
        assert_eq!(
            text_at(&reply, "/hookSpecificOutput/permissionDecisionReason"),
            "Wait.",
            "{at}"
        );
    }
    assert_eq!(fs::read(sandbox.project.join("ran")).unwrap().len(), places.len());
}

#[test]
fn an_event_that_is_unknown_or_unnamed_passes_and_is_told_of() {
    let sandbox = linked("closed");
    let unknown = json!({"hook_event_name": "Novel", "session_id": "s"}).to_string();
    for harness in HARNESSES {
        for stdin in [&unknown, "garbage"] {
            let run = sandbox.style_with_input(&["hook", "--harness", harness], stdin);
            assert_eq!(outcome(run), PASSED, "{stdin}");
        }
    }
}

#[test]
fn wrong_usage_is_never_mistaken_for_a_refusal() {
    let sandbox = linked("closed");
    let cases = [
        "hook",
        "hook --harness",
        "hook --harness ed",
        "hook --harness codex --novel",
        "hook --harness codex extra",
        "hook --harness codex --scope galaxy",
        "hook --harness codex --scope project:../..",
        "--novel hook --harness codex",
        "--style-home elsewhere hook --novel",
    ];
    for line in cases {
        let args: Vec<_> = line.split(' ').collect();
        let run = sandbox.style_with_input(&args, before("codex", "ls").to_string());
        let outcome = outcome(run);
        assert!(["", PASSED].contains(&outcome.as_str()), "{line}: {outcome}");
    }
}

#[test]
fn the_fail_closed_entry_only_says_whether_the_event_could_be_answered() {
    let sandbox = linked("open");
    let entry = |stdin: &str| {
        sandbox.style_with_input(&["hook", "--harness", "codex", "--fail-closed"], stdin)
    };
    let call = before("codex", "rm a").to_string();
    let scope = sandbox.style_home.join("scopes/user");
    fs::write(scope.join("codex.index"), "damaged").unwrap();
    let mended = entry(&call).ok();
    assert_eq!([mended.stdout, mended.stderr], ["", ""]);
    assert!(entry("garbage").exits(1).stderr.contains("the payload cannot be read"));
    fs::write(scope.join("codex.index"), "damaged").unwrap();
    fs::write(scope.join("lock.json"), "damaged").unwrap();
    assert!(entry(&call).exits(1).stderr.contains("lock.json"));
    sandbox.style(&["hook", "--fail-closed"]).exits(1);
    assert!(!sandbox.style_home.join("state/log.jsonl").exists());
}

#[test]
fn a_stray_probe_variable_switches_nothing_off() {
    let sandbox = linked("open");
    let mut hook = sandbox.command(STYLE);
    hook.args(["hook", "--harness", "codex"]).env("STYLE_PROBE", "1");
    assert_eq!(Run::of(&mut hook, before("codex", "rm a").to_string()).stdout, refusal("No rm."));
}

#[test]
fn a_failure_is_logged_without_the_payloads_text() {
    let sandbox = linked("open");
    let broken = before("codex", "private words").to_string() + "}";
    wired_hook(&sandbox, "codex", "PreToolUse", broken).ok();
    let log = fs::read_to_string(sandbox.style_home.join("state/log.jsonl")).unwrap();
    let line: Value = serde_json::from_str(&log).unwrap();
    assert_eq!([&line["kind"], &line["harness"]], ["failure", "codex"]);
    assert!(!log.contains("private"), "{log}");
}

#[track_caller]
fn assert_still_blocks(sandbox: &Sandbox) {
    let run = sandbox.hook("codex", &before("codex", "rm a"));
    assert_eq!(run.stdout, refusal("No rm."));
}

/// Permissions would not stop a test that runs as root.
fn replace_with_a_file(dir: &Path) {
    fs::remove_dir_all(dir).ok();
    fs::write(dir, "in the way").unwrap();
}

#[test]
fn unwritable_state_loses_neither_a_block_nor_guidance() {
    for (dir, fail) in [("state", "open"), ("state/sessions", "closed")] {
        let sandbox = linked(fail);
        replace_with_a_file(&sandbox.style_home.join(dir));
        assert_still_blocks(&sandbox);
        let run = sandbox.hook("codex", &after("codex"));
        assert_eq!(context(&run.stdout), "Once.");
        assert_eq!(outcome(run), PASSED);
    }
}

#[test]
fn a_home_that_is_gone_or_is_a_file_is_told_of() {
    let sandbox = linked("open");
    let call = before("codex", "rm a").to_string();
    replace_with_a_file(&sandbox.style_home);
    assert_eq!(outcome(wired_hook(&sandbox, "codex", "PreToolUse", &call)), PASSED);
    fs::remove_file(&sandbox.style_home).unwrap();
    assert_eq!(outcome(wired_hook(&sandbox, "codex", "PreToolUse", &call)), PASSED);
}

/// The files below this directory of the home whose name has both ends.
fn files(sandbox: &Sandbox, dir: &str, start: &str, end: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(sandbox.style_home.join(dir)).unwrap();
    let mut paths: Vec<_> = paths.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        name.starts_with(start) && name.ends_with(end)
    });
    paths
}

#[test]
fn damaged_session_state_is_told_of_once_and_started_afresh() {
    let sandbox = linked("open");
    let call = || sandbox.hook("codex", &after("codex"));
    call();
    for path in files(&sandbox, "state/sessions", "", "") {
        fs::write(path, "{damaged").unwrap();
    }
    assert_still_blocks(&sandbox);
    let first = call();
    assert_eq!(context(&first.stdout), "Once.");
    assert_eq!(outcome(first), PASSED);
    assert_eq!(call().stderr, "");
    assert_eq!(call().stdout, "");
}

#[test]
fn a_missing_or_damaged_index_heals_and_still_blocks() {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", [NO_RM]));
    // The stored rules are enough.
    fs::remove_dir_all(sandbox.project.join("demo")).unwrap();
    let index = sandbox.style_home.join("scopes/user/codex.index");
    let intact = fs::read(&index).unwrap();
    let mut altered = intact.clone();
    let reason = intact.windows(6).position(|text| text == b"No rm.").unwrap();
    altered[reason] = b'G';
    for damaged in [None, Some(&[][..]), Some(&intact[..intact.len() / 2]), Some(&altered)] {
        match damaged {
            Some(bytes) => fs::write(&index, bytes).unwrap(),
            None => fs::remove_file(&index).unwrap(),
        }
        assert_still_blocks(&sandbox);
        assert!(fs::read(&index).unwrap() == intact);
    }
}

#[test]
fn a_missing_or_damaged_precompiled_codec_heals_and_still_blocks() {
    let sandbox = linked("open");
    let precompiled = files(&sandbox, "state/compiled", "codex", ".cwasm").remove(0);
    let mut damaged = fs::read(&precompiled).unwrap();
    let middle = damaged.len() / 2;
    damaged[middle..][..4096].fill(0xcc);
    fs::write(&precompiled, &damaged).unwrap();
    assert_still_blocks(&sandbox);
    assert!(fs::read(&precompiled).unwrap() != damaged);
    fs::remove_dir_all(sandbox.style_home.join("state")).unwrap();
    assert_still_blocks(&sandbox);
    assert!(precompiled.exists());
}

#[test]
fn a_damaged_lock_beside_a_missing_index_is_told_of() {
    let sandbox = linked("open");
    let scope = sandbox.style_home.join("scopes/user");
    fs::write(scope.join("lock.json"), "{damaged").unwrap();
    assert_still_blocks(&sandbox);
    fs::remove_file(scope.join("codex.index")).unwrap();
    assert_eq!(outcome(sandbox.hook("codex", &before("codex", "ls"))), PASSED);
}

#[test]
fn a_codec_that_misbehaves_is_answered_for_in_its_own_bytes() {
    let sandbox = Sandbox::new().with_toy();
    let rules = [
        "target: event, event: prompt.submitted, text: A., fail: closed",
        "target: tool, tool: shell, action: warn, at: before, text: B.",
    ];
    sandbox.package(&numbered("rules", rules));
    sandbox.style(&["link", "demo", "--harness", "toy", "--yes"]).ok();
    let answer = |key: &str, how: &str, why: &str, (event, slot): (&str, &str)| {
        let payload = json!({"on": event, "say": "hi", "run": "ls", key: how});
        let run = wired_hook(&sandbox, "toy", event, payload.to_string()).ok();
        assert!(text_at(&run.stdout, slot).contains("style"), "{run:#?}");
        assert_eq!(run.json()["refuse"].is_string(), slot == "/refuse");
        assert!(run.stderr.contains(why), "{run:#?}");
    };
    for (key, how, why) in [
        ("misbehave", "trap", "crashed"),
        ("misbehave", "allocate", "memory"),
        ("misbehave_later", "trap", "crashed"),
    ] {
        for event in [("ask", "/refuse"), ("before", "/show")] {
            answer(key, how, why, event);
        }
    }
    sandbox.write(sandbox.style_home.join("codecs/toy.wasm"), "no component");
    for event in [("ask", "/refuse"), ("before", "/show")] {
        answer("misbehave", "", "toy", event);
    }
}

#[test]
fn a_rule_that_cannot_be_decided_follows_its_own_fail_mode() {
    let call = before("codex", &format!("{}!b", "a".repeat(40)));
    for (fail, pointer) in
        [("open", "/systemMessage"), ("closed", "/hookSpecificOutput/permissionDecisionReason")]
    {
        let sandbox = Sandbox::new();
        let rule = NO_RM.replace("^rm( |$)", r"^(a|aa|aaa)+\1(?=b)");
        sandbox.link(&numbered("rules", [format!("{rule}, fail: {fail}")]));
        let explained = Explained::of(&sandbox, "codex", &call, &[]);
        assert_eq!(explained.step(0, "when"), "error");
        let reply = sandbox.hook("codex", &call).stdout;
        assert!(text_at(&reply, pointer).contains("demo/r0"), "{reply}");
        assert_eq!(reply.contains("deny"), fail == "closed");
    }
}
