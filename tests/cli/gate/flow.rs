//! From state to state.

use serde_json::{Value, json};

use super::table::{Reply, Table, assert_says, on_each_harness, plan};

#[test]
fn a_task_runs_from_start_to_done() {
    on_each_harness(|table| {
        assert_eq!(
            [table.write("a.txt"), table.say("APPROVE_PLAN"), table.stop()],
            <[Reply; 3]>::default()
        );
        let table = table.start();
        let briefing = table.say("Go.").context;
        assert_says(
            &briefing,
            &["`planning`", "Build the thing", "No new crates", "unit, lint, all"],
        );
        assert_says(&table.write("src/1.txt").refusal, &["src/1.txt", "`planning`"]);
        assert_eq!(table.write(".style/plan.json"), Reply::default());
        table.put(".style/plan.json", plan(3));
        assert_says(&table.stop().notice, &["[ ] 3. Write part 3", "APPROVE_PLAN"]);
        table.assert_at("awaiting-plan", None);
        assert_says(&table.write("src/1.txt").refusal, &["`awaiting-plan`"]);

        for (step, verb) in [(1, "APPROVE_PLAN"), (2, " APPROVE_NEXT\n"), (3, "APPROVE_NEXT")] {
            let file = format!("src/{step}.txt");
            assert_says(&table.say(verb).context, &[&format!("Step {step} of 3"), &file]);
            table.assert_at("running", Some(step));
            assert_eq!(table.write(&file), Reply::default());
            assert_says(&table.write("other.txt").refusal, &["`files`", "Write part"]);
            table.put(&file, "one\ntwo\n");
            let stop = table.stop();
            assert_eq!(stop.refusal, "");
            assert_says(&stop.notice, &[&format!("added    {file} (+2 -0)"), "passed unit"]);
            table.assert_at(if step == 3 { "done" } else { "awaiting-next" }, Some(step));
            assert_eq!(table.write(&file).refusal.is_empty(), step == 3);
        }
        assert_eq!([table.say("REVISE_PLAN"), table.stop()], <[Reply; 2]>::default());

        let history = table.history();
        let verbs = Vec::from_iter(history.iter().map(|entry| entry["verb"].as_str().unwrap()));
        assert_eq!(verbs[..5], ["start", "plan", "APPROVE_PLAN", "step-passed", "APPROVE_NEXT"]);
        let mut last = history.last().unwrap().clone();
        assert!(last["time"].take().as_str().unwrap().ends_with('Z'));
        let expected = json!({
            "time": null, "actor": "agent", "verb": "step-passed", "step": 3, "from": "running",
            "to": "done", "files": ["src/3.txt"], "exit_codes": {"unit": 0}, "note": null,
        });
        assert_eq!(last, expected);
    });
}

#[test]
fn a_verb_counts_only_as_the_whole_prompt_and_in_its_state() {
    let table = Table::new("codex").propose(&plan(3));
    for prompt in
        ["please APPROVE_PLAN", "approve_plan", "`APPROVE_PLAN`", "CANCEL_TASK?", "REVISE_PLANS"]
    {
        assert_says(&table.say(prompt).context, &["`awaiting-plan`"]);
    }
    assert_says(&table.say("APPROVE_PLAN if it is good").notice, &["only as the whole prompt"]);
    for verb in ["APPROVE_NEXT", "APPROVE_COMMAND", "REVISE_STEP more"] {
        assert_says(&table.say(verb).notice, &["means nothing", "APPROVE_PLAN to start step 1"]);
    }
    table.assert_at("awaiting-plan", None);
    table.say("APPROVE_PLAN");
    table.say("APPROVE_NEXT");
    table.assert_at("running", Some(1));
    assert_says(&table.say("CANCEL_TASK").context, &["`cancelled`"]);
    assert_eq!(table.write("anything"), Reply::default());
}

#[test]
fn the_verbs_work_from_the_terminal() {
    let table = Table::new("claude-code").start();
    assert_eq!(table.run(&["approve", "--json"]).exits(1).codes(), ["wrong-state"]);
    assert_eq!(table.run(&["start", "Another", "--json"]).exits(1).codes(), ["task-in-progress"]);
    table.put(".style/plan.json", plan(3));
    table.stop();
    table.run(&["revise", "shorter", "steps"]).ok();
    assert_says(&table.say("Go on.").context, &["`planning`", "shorter steps"]);
    table.stop();
    table.run(&["approve"]).ok();
    assert_eq!(table.run(&["approve", "--json"]).exits(1).codes(), ["wrong-state"]);
    table.stop();
    table.run(&["revise", "again"]).ok();
    table.assert_at("running", Some(1));
    table.stop();
    table.run(&["approve"]).ok();
    table.assert_at("running", Some(2));
    table.run(&["cancel"]).ok();
    table.assert_at("cancelled", None);
    assert_eq!(table.run(&["cancel", "--json"]).exits(1).codes(), ["no-task"]);

    let table = table.start();
    assert_eq!(table.file(".style/plan.json"), None);
    assert_eq!(table.history().len(), 1);
}

#[test]
fn a_revised_step_keeps_its_start_and_excuses_the_users_edits() {
    let table = Table::new("codex").running(&plan(3));
    table.put("src/1.txt", "first\n");
    table.stop();
    table.put("notes.md", "mine\n");
    let reply = table.say("REVISE_STEP: say it\nin French");
    assert_says(&reply.context, &["Step 1 of 3", "say it\nin French"]);
    assert_says(&reply.notice, &["notes.md"]);
    table.put("shared/more.txt", "second\n");
    assert_says(&table.stop().notice, &["is finished", "src/1.txt", "shared/more.txt"]);

    table.put("notes.md", "changed\n");
    assert_says(
        &table.say("APPROVE_NEXT").notice,
        &["while no step was open", "modified notes.md"],
    );
    assert_says(&table.stop().notice, &["no file changed"]);
    assert_eq!(table.say("APPROVE_NEXT").notice, "style: step 3 of 3 is running.");
}

#[test]
fn a_revised_plan_keeps_the_finished_steps() {
    let table = Table::new("codex").running(&plan(3));
    table.stop();
    assert_says(&table.say("REVISE_PLAN add one").context, &["add one", "finished", "s1"]);
    let mut rewritten = plan(4);
    rewritten["steps"][0]["action"] = "Something else".into();
    table.put(".style/plan.json", rewritten);
    assert_says(&table.stop().refusal, &["\"s1\" is finished"]);

    let mut rest = plan(4);
    rest["steps"].as_array_mut().unwrap().remove(0);
    for revised in [plan(4), rest] {
        table.say("REVISE_PLAN");
        table.put(".style/plan.json", revised);
        assert_says(&table.stop().notice, &["[x] 1. Write part 1", "[ ] 4. Write part 4"]);
    }
    assert_says(&table.say("APPROVE_PLAN").context, &["Step 2 of 4"]);
}

#[test]
fn the_model_is_told_where_it_stands_after_losing_its_context() {
    on_each_harness(|table| {
        let mut long = plan(3);
        long["steps"][0]["expected_output"] = "語".repeat(20_000).into();
        let table = table.running(&long);
        let starts =
            ["startup", "resume", "compact"].map(|it| ("SessionStart", json!({"source": it})));
        let subagent = ("SubagentStart", json!({"agent_id": "a", "agent_type": "default"}));
        for (event, keys) in starts.into_iter().chain([subagent]) {
            let briefing = table.send(event, keys).context;
            assert_says(&briefing, &["`running`", "Write part 1", "Build the thing", "src/1.txt"]);
            assert!(briefing.len() <= 4000);
        }
        table.send("SubagentStop", json!({"agent_id": "a", "agent_type": "default"}));
        table.assert_at("running", Some(1));
    });
}

#[test]
fn status_is_a_checklist_with_what_can_be_typed_next() {
    let mut marked = plan(3);
    marked["steps"][2]["action"] = "Clear \u{1b}[2J it".into();
    let table = Table::new("codex").running(&marked);
    table.stop();
    table.say("APPROVE_NEXT");
    table.put("shared/x", "");
    table.put("broken", "");
    table.stop();
    insta::assert_snapshot!(table.run(&["status"]).ok().stdout);
    let result: Value = table.run(&["status", "--json"]).json()["result"].take();
    assert_eq!(result["step_id"], "s2");
    assert_eq!(result["next"], json!(["REVISE_STEP", "REVISE_PLAN", "CANCEL_TASK"]));
}

const RULES: &str = "rules:
  - {id: hint, target: file, paths: ['src/**'], at: before, text: THE-HINT}
  - {id: secret, target: file, paths: ['*.key'], action: block, text: NO-KEYS}
  - {id: hello, target: event, event: prompt.submitted, repeat: every, text: HELLO}
  - id: hold
    target: event
    event: prompt.submitted
    action: block
    when: {conditions: [{succeeds: test -e ../hold}]}
    text: ON-HOLD
  - {id: checklist, target: event, event: stop, action: block, when: {conditions: [{succeeds: test -e ../todo}]}, text: NOT-YET}
";

#[test]
fn installed_rules_still_apply() {
    let table = Table::new("claude-code");
    table.sandbox.link(RULES);
    let table = table.propose(&plan(3));
    let refused = table.write("src/1.txt");
    assert!(!refused.refusal.is_empty() && refused.context.is_empty());

    table.put("../hold", "");
    assert_eq!(table.say("APPROVE_PLAN").refusal, "ON-HOLD");
    table.assert_at("awaiting-plan", None);
    table.remove("../hold");
    assert_says(&table.say("APPROVE_PLAN").context, &["`running`", "HELLO"]);
    assert_eq!(table.write("src/1.txt").context, "THE-HINT");
    assert_eq!(table.write("shared/a.key").refusal, "NO-KEYS");

    table.put("../todo", "");
    assert_eq!(table.stop().refusal, "NOT-YET");
    table.assert_at("running", Some(1));
    table.remove("../todo");
    table.stop();
    table.assert_at("awaiting-next", Some(1));
}

#[test]
fn another_checkout_is_free_but_for_the_task() {
    let mut table = Table::new("codex");
    table.git(&["add", "."]);
    table.git(&["commit", "-m", "First"]);
    table.git(&["worktree", "add", "../second"]);
    table = table.propose(&plan(3));
    table.say("Hello.");
    table.cwd = table.sandbox.root.join("second");
    assert_says(&table.write("a.txt").refusal, &["must be done in", "my project"]);

    table.session = "two";
    assert_eq!(
        [table.write("a.txt"), table.say("APPROVE_PLAN"), table.stop()],
        <[Reply; 3]>::default()
    );
    table.expect(
        &["touch '../my project/a.txt'", "style --project '../my project' loop approve"],
        &["make"],
    );
    table.assert_at("awaiting-plan", None);
}
