//! A predicate that misbehaves is stopped, and fails only its own rule.

use super::rogue::{self, case, linked, run_in};

/// Each deed with the reason that the user is given. No other test waits for the real time limit.
const MISDEEDS: [(&str, &str); 8] = [
    ("loop", "ran for more than 5 seconds"),
    ("allocate", "more than 256 MiB of memory"),
    ("recurse", "crashed"),
    ("trap", "crashed"),
    ("error", "as requested"),
    ("huge", "answer is too large"),
    ("malformed", "answer is malformed"),
    ("hoard", "more than 64 KiB of state"),
];

#[test]
fn each_misdeed_is_stopped_and_named_and_spares_the_plugins_other_rules() {
    let withs = MISDEEDS.map(|(deed, _)| format!("do: {deed}"));
    let sound = "  - {id: sound, target: tool, tool: shell, at: before, text: Sound., \
        when: {conditions: [{predicate: rogue, with: {do: it}}]}}";
    let sandbox = rogue::sandbox();
    sandbox.link(&(rogue::package("state: true", &withs) + sound));
    for (at, (deed, why)) in MISDEEDS.iter().enumerate() {
        let told = run_in(&sandbox, deed, &format!("case-{at}"));
        told.assert_stopped(why);
        assert!(told.notice.contains(&format!("demo/r{at}")), "{told:#?}");
        assert_eq!(told.context, "Sound.", "{deed}");
    }
}

#[test]
fn a_failure_on_one_file_spares_the_other_files_and_rules_of_the_event() {
    let sandbox = rogue::sandbox();
    let rule = |extension| {
        format!(
            "{{id: {extension}, target: file, paths: '*.{extension}', action: block, \
             text: '{{{{predicate.message}}}}', \
             when: {{conditions: [{{predicate: rogue, with: {{do: as-added}}}}]}}}}"
        )
    };
    let rules = ["md", "txt"].map(rule).join(", ");
    sandbox.link(&format!("plugins: [{{id: rogue, path: predicate.wasm}}]\nrules: [{rules}]"));
    for second in ["b.md", "b.txt"] {
        let told = run_in(&sandbox, second, &format!("echo trap > a.md; echo found > {second}"));
        assert_eq!(told.message(), "found", "{told:#?}");
    }
}

#[test]
fn a_failure_is_told_once_a_session_and_is_traced_and_logged() {
    let sandbox = linked("", &["do: trap"]);
    case(&sandbox, 0).assert_stopped("crashed");
    assert_eq!(case(&sandbox, 0), rogue::Told::default());
    let log = std::fs::read_to_string(sandbox.style_home.join("state/log.jsonl")).unwrap();
    assert!(log.contains("demo/r0") && log.contains("rogue"), "{log}");

    let explain = ["explain", "--harness", "claude-code", "--shell", "case-0"];
    let explained = sandbox.style(&explain).ok();
    assert!(explained.stdout.contains("when=error"), "{explained:#?}");
    let shows_the_panic = (explained.stdout.clone() + &explained.stderr).contains("as requested");
    assert!(shows_the_panic, "{explained:#?}");
}

#[test]
fn a_rule_that_fails_closed_refuses_every_time() {
    let sandbox = rogue::sandbox();
    let rules = rogue::rules(&["do: trap", "do: huge", "do: read, path: x"], "fail: closed");
    sandbox.link(&format!("plugins: [{{id: rogue, path: predicate.wasm}}]\n{rules}"));
    for at in [0, 1, 2, 0] {
        let refusal = case(&sandbox, at).refusal;
        assert!(refusal.contains("fails closed") && refusal.contains("`rogue`"), "{refusal}");
    }
    assert_eq!(run_in(&sandbox, "session", "ls"), rogue::Told::default());
}

#[test]
fn by_default_a_guard_whose_plugin_fails_stops_the_call_and_says_why() {
    let sandbox = rogue::sandbox();
    let rules = rogue::rules(&["do: trap"], "");
    sandbox.link(&format!("plugins: [{{id: rogue, path: predicate.wasm}}]\n{rules}"));
    let reason = case(&sandbox, 0).refusal;
    assert!(reason.contains("could not check") && reason.contains("`rogue` failed"), "{reason}");
}

#[test]
fn a_log_reaches_explain_as_plain_text_and_never_the_harness() {
    let sandbox = linked("", &["do: log"]);
    let live = sandbox.hook("claude-code", &rogue::shell_call(&sandbox, "session", "case-0"));
    assert_eq!(rogue::Told::by(&live).message(), "logged");
    assert!(!live.stdout.contains("a note") && live.stderr.is_empty(), "{live:#?}");

    let explained = sandbox.style(&["explain", "--harness", "codex", "--shell", "case-0"]).ok();
    let shown = explained.stdout + &explained.stderr;
    assert!(shown.contains("from the rogue") && !shown.contains('\x1b'), "{shown}");
}

#[test]
fn misbehaving_during_validate_is_an_error_and_nothing_is_granted_then() {
    let sandbox = rogue::sandbox();
    sandbox.write("notes", "private");
    for (with, code) in [
        ("do: early-error", "plugin-with"),
        ("dew: it", "plugin-with"),
        ("do: early-trap", "plugin-failed"),
        ("do: early-allocate", "plugin-failed"),
        ("do: early-count", "plugin-failed"),
        ("do: early-read, path: notes", "plugin-failed"),
    ] {
        sandbox.package(&rogue::package("read: [notes], state: true", &[with]));
        let run = sandbox.style(&["validate", "demo", "--json"]).exits(1);
        assert_eq!(run.codes(), [code], "{with}");
        assert!(run.stdout.contains("`rogue`"), "{run:#?}");
    }
}
