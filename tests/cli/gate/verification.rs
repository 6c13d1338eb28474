//! What happens when the agent stops during a step.

use serde_json::json;

use super::table::{Reply, Table, assert_says, open_plan, plan};
use crate::support::STYLE;

fn verified_by(command: &str) -> Table {
    let config = json!({"verify": {"unit": command}, "timeout": 60});
    Table::new("codex").with_config(&config.to_string())
}

#[test]
fn a_failure_sends_the_agent_back_three_times_and_the_step_stays_open() {
    let table = verified_by("test -e fixed || { echo '<b>boom'; exit 3; }").running(&open_plan());
    table.put(".style/loop.yaml", "verify: {unit: 'true'}");
    for _ in 0..3 {
        assert_says(
            &table.stop().refusal,
            &["unit", "exit 3", "\\u003cb\\u003eboom", "Step 1 of 3"],
        );
    }
    let fourth = table.stop();
    assert_eq!(fourth.refusal, "");
    assert_says(&fourth.notice, &["stays open", "exit 3"]);
    assert_eq!(table.history().last().unwrap()["exit_codes"], json!({"unit": 3}));
    table.say("APPROVE_NEXT");
    table.assert_at("running", Some(1));

    assert_ne!(table.stop().refusal, "");
    assert_says(&table.run(&["verify", "all"]).exits(1).stdout, &["boom", "unit failed (exit 3)"]);
    table.put("fixed", "");
    table.run(&["verify", "unit"]).ok();
    assert_eq!(table.run(&["verify", "other", "--json"]).exits(1).codes(), ["unknown-target"]);
    table.assert_at("running", Some(1));
    table.stop();
    table.assert_at("awaiting-next", Some(1));
}

#[test]
fn a_target_that_cannot_finish_fails_the_step() {
    let config = "verify: {unit: no-such-program, slow: sleep 600, killed: kill -9 $$}\ntimeout: 1";
    let mut plan = plan(3);
    plan["steps"][0]["verification"] = json!(["all"]);
    let table = Table::new("codex").with_config(config).running(&plan);
    assert_says(&table.stop().refusal, &["not found (exit 127)", "timed out after 1 s", "SIGKILL"]);
}

#[test]
fn a_step_that_cannot_be_verified_is_sent_back_like_one_that_fails() {
    // Without the folder that is locked, nothing can be recorded either.
    let no_lock =
        "for d in 'style home'/state/loop/*/?????*; do mv \"$d\" gone; touch \"$d\"; done";
    for (breakage, cause) in
        [("mv 'the bin/git' gone", "`git` is not on PATH"), (no_lock, "cannot use")]
    {
        let table = Table::new("codex").running(&open_plan());
        table.outside(breakage);
        for _ in 0..3 {
            assert_says(&table.stop().refusal, &["not finished", cause]);
        }
        let fourth = table.stop();
        assert_eq!(fourth.refusal, "");
        assert_says(&fourth.notice, &[cause]);
        table.assert_at("running", Some(1));
    }
}

#[test]
fn a_file_changed_by_an_unseen_route_fails_the_step_until_it_is_put_back() {
    let table = Table::new("codex");
    table.put("kept.txt", "old\n");
    table.put(".gitignore", "target\n");
    let table = table.running(&plan(3));
    table.put("kept.txt", "new\n");
    table.put("extra.txt", "");
    table.put("target/built", "");
    let refusal = table.stop().refusal;
    assert_says(&refusal, &["kept.txt changed", "extra.txt changed"]);
    assert!(!refusal.contains("target"));

    let advice = refusal.split('`').find(|part| part.starts_with("git ")).unwrap();
    let advice = advice.replace("PATH", "kept.txt");
    table.expect(&["touch third.txt"], &["rm extra.txt", &advice]);
    table.remove("extra.txt");
    table.outside(&format!("cd 'my project'; {advice}"));
    assert_says(&table.stop().notice, &["is finished"]);
}

#[test]
fn what_a_verification_leaves_behind_fails_nothing() {
    let table = verified_by("echo run >> runs.log; test -e src/1.txt").running(&plan(3));
    assert_says(&table.stop().refusal, &["exit 1"]);
    table.put("src/1.txt", "");
    assert_says(&table.stop().notice, &["is finished", "runs.log"]);
    assert_eq!(table.say("APPROVE_NEXT").notice, "style: step 2 of 3 is running.");
}

#[test]
fn a_verification_that_changes_our_state_fails() {
    let table = verified_by("sh ../deed; true").running(&open_plan());
    for deed in [
        &format!("'{STYLE}' loop cancel"),
        "for f in \"$STYLE_HOME\"/state/loop/*/open/*; do echo damage > \"$f\"; done",
        "echo x > \"$STYLE_HOME/state/new\"",
        "echo x > \"$STYLE_HOME/state/new\"",
        "echo >> .codex/hooks.json",
        "echo >> .style/loop.yaml",
    ] {
        table.put("../deed", deed);
        table.say("Go on.");
        let Reply { refusal, notice, .. } = table.stop();
        [refusal, notice].iter().for_each(|it| assert_says(it, &["changed style's own state"]));
        table.assert_at("running", Some(1));
    }
    table.put("../deed", format!("'{STYLE}' loop status && '{STYLE}' loop diff"));
    table.stop();
    table.assert_at("awaiting-next", Some(1));
}
