//! `earlier`, with state and files that are real.

use std::thread;

use serde_json::json;

use super::agent::Call::{Shell, Write};
use super::agent::{Agent, each_agent, on_each_harness, stub};
use crate::support::Sandbox;

const TEST_FIRST: &str = "rules:
  - id: test-first
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - {command: git push}
        - not: {earlier: {command: cargo test, passed: true, since: {write: 'src/**'}}}
    text: Test first.
";

const ASKED: &str = "rules:
  - id: asked
    target: tool
    tool: shell
    action: block
    when: {conditions: [{command: git commit}, not: {earlier: {prompt: commit, since: turn}}]}
    text: Not asked.
";

fn tested(agent: &mut Agent) {
    agent.init_git(&["src/a.rs", "README.md"]);
    agent.prompt();
    agent.run("cargo test", 0);
    assert!(!agent.refuses("git push"));
}

#[test]
fn a_change_by_any_route_calls_for_new_tests_and_nothing_else_does() {
    on_each_harness(TEST_FIRST, |agent| {
        tested(agent);
        for path in ["src/a.rs", "src/new.rs"] {
            agent.put(path, "by the user's editor\n");
            assert!(agent.refuses("git push"), "{path}");
            agent.commit();
            assert!(agent.refuses("git push"), "{path}");
            agent.run("cargo test", 0);
            assert!(!agent.refuses("git push"), "{path}");
        }
        agent.put("src/a.rs", "uncommitted\n");
        agent.run("cargo test", 0);
        agent.put("README.md", "more\n");
        agent.put("src/ignored.log", "output\n");
        agent.put("src/a.rs", "uncommitted\n");
        agent.commit();
        agent.prompt();
        assert!(!agent.refuses("git push"));
        agent.git("rm src/new.rs");
        assert!(agent.refuses("git push"));
    });
}

#[test]
fn outside_git_the_files_themselves_are_compared() {
    on_each_harness(TEST_FIRST, |agent| {
        agent.put("src/a.rs", "first\n");
        agent.run("cargo test", 0);
        agent.put("src/__pycache__/a.pyc", "");
        assert!(!agent.refuses("git push"));
        agent.put("src/a.rs", "second\n");
        assert!(agent.refuses("git push"));
    });
}

#[test]
fn more_changed_files_than_are_listed_are_still_compared() {
    on_each_harness(TEST_FIRST, |agent| {
        tested(agent);
        (0..1100).for_each(|n| agent.put(&format!("src/{n:04}.rs"), "new\n"));
        agent.run("cargo test", 0);
        agent.commit();
        assert!(!agent.refuses("git push"));
        agent.put("src/1099.rs", "changed\n");
        assert!(agent.refuses("git push"));
    });
}

#[test]
fn a_change_during_a_call_is_put_down_to_the_command_that_could_have_made_it() {
    on_each_harness(TEST_FIRST, |agent| {
        tested(agent);
        for (script, counts) in [
            ("cargo test", false),
            ("python3 edit.py && cargo test", true),
            ("cargo fmt && timeout 60 cargo test && git status", true),
            ("cargo test && python3 edit.py", false),
        ] {
            agent.start("call", script);
            agent.put("src/a.rs", script);
            agent.end("call", script, 0);
            assert_eq!(agent.refuses("git push"), !counts, "{script}");
        }
    });
}

#[test]
fn an_edit_beside_a_running_test_outdates_it() {
    on_each_harness(TEST_FIRST, |agent| {
        tested(agent);
        let script = "make prepare && cargo test";
        agent.start("tests", script);
        agent.before(Write("src/a.rs", "second\n"));
        agent.after(Write("src/a.rs", "second\n"));
        agent.end("tests", script, 0);
        assert!(agent.refuses("git push"));
    });
}

#[test]
fn a_run_with_no_end_or_no_proof_does_not_count_and_the_model_is_told_how() {
    on_each_harness(TEST_FIRST, |agent| {
        agent.init_git(&["src/a.rs"]);
        let reason = || agent.before(Shell("git push")).refusal.unwrap();
        agent.start("killed", "cargo test");
        assert_eq!(reason(), "Test first.");
        agent.run("cargo test | tail", 0);
        assert!(reason().starts_with("Test first. A run of `cargo test` counts only if"));
        agent.run("cargo test", 1);
        assert_eq!(reason(), "Test first.");

        let call = agent.tool(Shell("cargo test"));
        let in_background = json!({"tool_response": {"stdout": "", "backgroundTaskId": "b1"}});
        agent.send("PostToolUse", &[call, in_background]);
        assert!(reason().contains("in the foreground"));
    });
}

#[test]
fn history_outlives_compaction_resume_and_subagents_but_not_a_clear() {
    on_each_harness(TEST_FIRST, |agent| {
        tested(agent);
        for source in ["compact", "resume"] {
            agent.send("SessionStart", &[json!({"source": source})]);
            assert!(!agent.refuses("git push"), "{source}");
        }
        let subagent = json!({"agent_id": "a1", "agent_type": "worker"});
        assert_eq!(
            agent.send("PreToolUse", &[agent.tool(Shell("git push")), subagent]).refusal,
            None
        );
        agent.send("SessionStart", &[json!({"source": "clear"})]);
        assert!(agent.refuses("git push"));
    });
}

#[test]
fn parallel_calls_all_enter_the_history() {
    let rule = |n| {
        format!(
            "  - {{id: r{n}, target: tool, tool: shell, action: block, text: No., when: {{conditions: [{{command: go}}, not: {{earlier: {{command: step{n}, passed: true}}}}]}}}}\n"
        )
    };
    on_each_harness(&format!("rules:\n{}", String::from_iter((0..12).map(rule))), |agent| {
        let agent = &*agent;
        thread::scope(|threads| {
            for n in 0..12 {
                threads.spawn(move || {
                    let (id, command) = (format!("call{n}"), format!("step{n}"));
                    agent.start(&id, &command);
                    agent.end(&id, &command, 0);
                });
            }
        });
        assert!(!agent.refuses("go"));
    });
}

#[test]
fn only_the_user_can_ask_and_none_of_their_words_are_stored() {
    on_each_harness(ASKED, |agent| {
        agent.types("Please commit the marmalade.");
        agent.run("git commit -m marmalade", 0);
        assert!(!agent.refuses("git commit"));
        let sessions = agent.sandbox.files_under(&agent.sandbox.style_home.join("state/sessions"));
        assert!(
            sessions.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("marmalade"))
        );

        agent.prompt();
        agent.send("UserPromptSubmit", &[json!({"prompt": "commit", "agent_id": "a1"})]);
        assert!(agent.refuses("git commit"));
        if !agent.is_codex() {
            agent.types("<task-notification>commit</task-notification>");
            assert!(agent.refuses("git commit"));
            let wakeup =
                json!({"tool_name": "ScheduleWakeup", "tool_input": {"prompt": "Now commit."}});
            agent.send("PreToolUse", &[wakeup]);
            agent.types("Now commit.");
            assert!(agent.refuses("git commit"));
        }
    });
}

#[test]
fn explain_says_what_in_the_history_decided() {
    on_each_harness(TEST_FIRST, |agent| {
        tested(agent);
        let state = agent.sandbox.style_home.join("state");
        let history = || {
            let trace = agent.explain(Shell("git push"), &["--state-dir", state.to_str().unwrap()]);
            trace["history"][0].as_str().unwrap().to_owned()
        };
        assert!(history().ends_with(": yes, before this event"));
        agent.put("src/a.rs", "second\n");
        assert!(
            history().ends_with(r#": no, only before "src/a.rs" was written"#),
            "{}",
            history()
        );
    });
}

#[test]
fn git_runs_only_for_a_call_that_the_rule_is_about() {
    let sandbox = Sandbox::new();
    sandbox.link(TEST_FIRST);
    std::fs::remove_file(sandbox.bin.join("git")).unwrap();
    stub(&sandbox, "git", "echo >> asked; echo 'fatal: broken' >&2; exit 128");
    each_agent(&sandbox, |agent| {
        agent.enter("");
        agent.prompt();
        agent.run("ls && git status", 0);
        assert!(agent.refuses("git push"));
        assert_eq!(agent.file("asked"), None);
        // With no word from git, nothing shows that the files are still those that were tested.
        agent.run("cargo test", 0);
        assert!(agent.refuses("git push"));
    });
}

#[test]
fn a_harness_that_shows_no_exit_status_gets_a_plan_status() {
    let sandbox = Sandbox::new().with_toy();
    sandbox.package(TEST_FIRST);
    let plan = sandbox.style(&["plan", "demo", "--harness", "toy"]).ok().stdout;
    assert!(plan.contains("never-trigger") && plan.contains("never shows hooks"), "{plan}");
}
