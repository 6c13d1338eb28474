//! What makes a plan valid, and what a change to it undoes.

use serde_json::{Value, json};

use super::table::{Reply, Table, assert_says, plan};

fn with(key: &str, value: Value) -> String {
    let mut plan = plan(3);
    plan["steps"][1][key] = value;
    plan.to_string()
}

#[test]
fn an_invalid_plan_is_sent_back_with_its_problems() {
    let table = Table::new("codex").start();
    assert_says(&table.stop().refusal, &["does not exist", "`risk_level`"]);
    for (text, problem) in [
        (plan(2).to_string(), "3 to 7 steps, and has 2"),
        (with("verification", json!(["unti"])), "did you mean `unit`?"),
    ] {
        table.put(".style/plan.json", text);
        table.say("Try again.");
        assert_says(&table.stop().refusal, &[problem]);
    }
    table.assert_at("planning", None);
}

#[test]
fn an_invalid_plan_is_sent_back_three_times_in_a_turn() {
    let table = Table::new("codex").start();
    let refused = [(); 3].map(|()| !table.stop().refusal.is_empty());
    let last = table.stop();
    assert_eq!((refused, last.refusal.as_str()), ([true; 3], ""));
    assert_says(&last.notice, &["not a valid plan"]);
}

#[test]
fn a_plan_may_come_from_windows_number_its_steps_and_add_notes() {
    let mut numbered = plan(7);
    numbered["goal"] = "Ignored".into();
    for (number, step) in (1..).zip(numbered["steps"].as_array_mut().unwrap()) {
        step["step_id"] = json!(number);
        step["title"] = "Ignored".into();
        step["verification"] = json!(["all"]);
    }
    let table = Table::new("codex").start();
    table.put(".style/plan.json", format!("\u{feff}{numbered:#}").replace('\n', "\r\n"));
    assert_says(&table.stop().notice, &["7. Write part 7"]);
}

#[test]
fn approval_is_for_the_plan_that_was_shown() {
    let table = Table::new("claude-code").propose(&plan(3));
    table.put(".style/plan.json", plan(4));
    table.send("SessionStart", json!({"source": "resume"}));
    assert_says(&table.say("approve_plan").notice, &["in capitals"]);
    assert_says(&table.say("APPROVE_PLAN").notice, &["has changed", "4. Write part 4"]);
    table.assert_at("awaiting-plan", None);
    table.put(".style/plan.json", plan(5));
    assert_eq!(table.run(&["approve", "--json"]).exits(1).codes(), ["plan-changed"]);
    table.say("APPROVE_PLAN");
    table.assert_at("running", Some(1));
}

#[test]
fn a_plan_that_changes_later_needs_approval_again() {
    let table = Table::new("codex").running(&plan(3));
    table.put(".style/plan.json", with("files", json!(["**"])));
    assert_says(&table.write("src/1.txt").refusal, &["`awaiting-plan`"]);
    assert_says(&table.stop().notice, &["has changed"]);
    table.say("APPROVE_PLAN");
    assert_eq!(table.write("src/1.txt"), Reply::default());
    table.stop();

    table.put(".style/plan.json", plan(3));
    table.say("APPROVE_NEXT");
    table.assert_at("awaiting-plan", None);
    table.say("APPROVE_PLAN");
    table.assert_at("running", Some(2));
    table.remove(".style/plan.json");
    assert_says(&table.stop().refusal, &["does not exist"]);
    table.assert_at("planning", None);
}
