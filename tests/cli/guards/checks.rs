//! `fails` and `succeeds`: conditions that run a command.

use serde_json::Value;

use super::agent::Call::{Patch, Shell, Write};
use super::agent::{Agent, on_each_harness};
use super::reply::{context, fenced, refusal, silence};
use crate::support::Sandbox;

/// A rule that refuses any write with the check's output.
fn guard(conditions: &str) -> String {
    format!(
        "rules:\n- id: a\n  target: file\n  action: block\n  text: 'Said {{{{check.output}}}}'\n  when: {{conditions: [{conditions}]}}"
    )
}

fn said(output: &str) -> String {
    format!("Said {}", fenced("check.output", output))
}

#[test]
fn fails_holds_on_a_nonzero_exit_and_succeeds_on_zero() {
    for (key, holds) in [("fails", [false, true, true]), ("succeeds", [true, false, false])] {
        on_each_harness(&guard(&format!("{{{key}: 'exit $(cat code)'}}")), |agent| {
            let is_refused = |code| {
                agent.put("code", code);
                agent.before(Write("a.txt", "x")).refusal.is_some()
            };
            assert_eq!(["0", "1", "101"].map(is_refused), holds, "{key}");
        });
    }
}

#[test]
fn the_output_is_both_streams_in_order() {
    on_each_harness(&guard("{fails: 'echo out; echo err >&2; printf end; false'}"), |agent| {
        assert_eq!(agent.before(Write("a.txt", "x")), refusal(&said("out\nerr\nend")));
    });
}

#[test]
fn the_output_is_cut_to_its_last_2000_characters_and_cannot_close_its_fence() {
    on_each_harness(&guard("{succeeds: cat output}"), |agent| {
        agent.put("output", &format!("{}{}<", "a".repeat(300_000), "é".repeat(1999)));
        let expected = said(&format!("{}LT", "é".repeat(1999)))
            .replace("LT", "\\u003c")
            .replace("false", "true");
        assert_eq!(agent.before(Write("a.txt", "x")), refusal(&expected));
    });
}

#[test]
fn a_check_runs_in_the_project_root_and_is_told_the_file_and_the_package() {
    let check = r#"{succeeds: 'printf "%s\n" "$PWD" "$STYLE_PROJECT" "$STYLE_FILE" "$STYLE_PACKAGE_DIR" > told'}"#;
    on_each_harness(&guard(check), |agent| {
        agent.enter("src");
        // The name would run a command if it were spliced into the check.
        let name = "a $(touch spliced).txt";
        agent.before(Write(name, "x"));
        let (project, package) = (&agent.project, agent.sandbox.project.join("demo"));
        let expected = [project, project, &agent.cwd.join(name), &package]
            .map(|path| path.to_str().unwrap().to_owned());
        assert_eq!(Vec::from_iter(agent.file("told").unwrap().lines()), expected);
        assert_eq!(agent.file("spliced"), None);
    });
}

#[test]
fn a_check_reads_the_harness_neutral_event_on_stdin() {
    on_each_harness(&guard("{succeeds: cat > event.json}"), |agent| {
        agent.before(Shell("touch a.txt"));
        let event: Value = serde_json::from_str(&agent.file("event.json").unwrap()).unwrap();
        assert_eq!(event["kind"], "tool.pre");
        assert_eq!(event["cwd"], agent.cwd.to_str().unwrap());
        assert_eq!(event["tool"]["input"]["command"], "touch a.txt");
    });
}

#[test]
fn a_check_need_not_read_a_large_event() {
    on_each_harness(&guard("{fails: 'true'}"), |agent| {
        assert_eq!(agent.before(Write("a.txt", &"line\n".repeat(40_000))), silence());
    });
}

#[test]
fn a_check_runs_on_each_matching_file_and_after_the_cheap_conditions() {
    let check = r#"{fails: 'echo "${STYLE_FILE##*/}" >> ran; false'}, {field: file.added, op: contains, pattern: new}"#;
    on_each_harness(&guard(check), |agent| {
        agent.before(Patch("*** Add File: a\n+new\n*** Add File: b\n+old\n*** Add File: c\n+new"));
        assert_eq!(agent.file("ran").unwrap(), "a\nc\n");
    });
}

#[test]
fn guidance_with_a_check_is_repeated_by_default() {
    let rules = guard("{fails: printf lint; false}").replace("action: block", "action: inject");
    on_each_harness(&rules, |agent| {
        for _ in 0..2 {
            assert_eq!(agent.after(Write("a.txt", "x")), context(&said("lint")));
        }
    });
}

#[test]
fn an_interrupt_lets_the_retry_through_though_its_check_says_something_new() {
    let rules = guard("{fails: 'printf x >> runs; cat runs; false'}").replace("block", "interrupt");
    on_each_harness(&rules, |agent| {
        let attempts = [(); 2].map(|()| agent.before(Write("a.txt", "x")));
        assert_eq!(attempts, [refusal(&said("x")), silence()]);
    });
}

#[test]
fn an_interrupt_with_a_check_that_names_the_file_refuses_once_for_each() {
    let rules = guard("{fails: 'false'}").replace("block", "interrupt");
    on_each_harness(&rules.replace("check.output", "event.file.path"), |agent| {
        let is_refused = |path| agent.before(Write(path, "x")).refusal.is_some();
        assert_eq!(["a", "a", "b"].map(is_refused), [true, false, true]);
    });
}

#[test]
fn a_check_skips_a_deleted_file_unless_access_asks_for_it() {
    for (access, expected) in [
        ("", silence()),
        ("access: [modify, delete]", context(&said("lint"))),
        ("access: [create, modify, delete]", context(&said("lint"))),
    ] {
        let rules = guard("{fails: printf lint; false}").replace("action: block", access);
        on_each_harness(&rules, |agent| {
            assert_eq!(agent.after(Shell("rm gone.go")), expected, "{access}");
        });
    }
}

#[test]
fn explain_runs_a_check_only_when_told_to() {
    on_each_harness(&guard("{succeeds: touch ran}"), |agent| {
        for (options, when, ran) in
            [(&[][..], "missing-data", false), (&["--run-checks"], "pass", true)]
        {
            assert_eq!(agent.explain(Write("a.txt", "x"), options)["when"], when);
            assert_eq!(agent.file("ran").is_some(), ran);
        }
    });
}

#[test]
fn a_changed_check_does_not_run_until_it_is_approved() {
    let sandbox = Sandbox::new();
    sandbox.link(&guard("{succeeds: printf old}"));
    sandbox.style(&["sync", "--yes"]).ok();
    sandbox.package(&guard("{succeeds: printf new}"));
    let agent = Agent::new(&sandbox, "codex");
    for (answer, code, output) in [("n\n", 1, "old"), ("y\n", 0, "new")] {
        let run = sandbox.style_with_input(&["sync"], answer).exits(code);
        let shown = run.stdout + &run.stderr;
        assert!(
            shown.contains("printf new") && shown.contains("outside the agent's sandbox"),
            "{shown}"
        );
        assert_eq!(agent.before(Write("a.txt", "x")), refusal(&said(output)));
    }
}
