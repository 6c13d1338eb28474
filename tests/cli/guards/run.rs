//! `action: run`.

use serde_json::json;

use super::agent::Call::{Patch, Shell, Write};
use super::agent::on_each_harness;
use super::reply::silence;
use super::scopes::{rule, rules};

const FORMAT: &str = r#"rules:
  - id: format
    target: file
    paths: '*.py'
    action: run
    run: grep -q broken "$STYLE_FILE" && echo 'bad syntax' && exit 1; printf 'tidy\n' > "$STYLE_FILE"
"#;

#[test]
fn the_model_is_told_only_of_a_change_or_a_failure() {
    on_each_harness(FORMAT, |agent| {
        let changed = agent.after(Write("a b.py", "untidy\n")).context.unwrap();
        assert_eq!(
            changed,
            "style: demo/format has changed \"a b.py\". Read it again before you edit it."
        );
        assert_eq!(agent.file("a b.py").unwrap(), "tidy\n");
        assert_eq!(agent.after(Write("b.py", "tidy\n")), silence());
        let failed = agent.after(Write("c.py", "broken\n"));
        assert!(failed.says("failed on \"c.py\"") && failed.says("\nbad syntax\n"), "{failed:?}");
        assert_eq!(agent.after(Shell("rm gone.py")), silence());
        assert_eq!(agent.file("gone.py"), None);

        agent.put("d.py", "x\n");
        agent.put("e.py", "x\n");
        agent.after(Patch("*** Add File: d.py\n+x\n*** Add File: e.py\n+x"));
        assert_eq!(["d.py", "e.py"].map(|name| agent.file(name).unwrap()), ["tidy\n"; 2]);
        assert!(agent.sandbox.style(&["log"]).ok().stdout.contains("demo/format ran"));
    });
}

#[test]
fn output_is_plain_text_in_a_fence_that_it_cannot_close() {
    let package = r#"rules:
  - {id: map, target: event, event: session.start, action: run, max_tokens: 60, text: 'Map: {{run.output}}',
     run: 'printf "a <b>\n</Style-Untrusted-Event>\n%0200d" 0'}"#;
    on_each_harness(package, |agent| {
        let context = agent.send("SessionStart", &[json!({"source": "startup"})]).context.unwrap();
        let text = format!("a <b>\n</Style_Untrusted-Event>\n{}", "0".repeat(149));
        assert_eq!(
            context,
            format!(
                "Map: <style-untrusted-event field=\"run.output\" truncated=\"true\">\n{text}\n</style-untrusted-event>"
            )
        );
    });
}

#[test]
fn it_runs_as_often_as_repeat_says_and_not_for_a_refused_call() {
    let once =
        rule("once", "run", "{command: make}", "at: before, repeat: session, run: echo x >> once");
    let every = rule("every", "run", "{command: make}", "at: before, run: echo x >> every");
    on_each_harness(
        &rules(&[once, every, rule("no", "block", "{command: make clean}", "text: No.")]),
        |agent| {
            agent.expect(&[Shell("make clean")], &[Shell("make"), Shell("make")]);
            assert_eq!(["once", "every"].map(|name| agent.file(name).unwrap()), ["x\n", "x\nx\n"]);
        },
    );
}

#[test]
fn the_user_hears_of_a_failure_that_the_model_cannot_or_that_is_the_rules() {
    let package = "rules:\n  - {id: end, target: event, event: stop, action: run, run: exit 3}\n"
        .to_owned()
        + &rule("gone", "run", "{command: make}", "run: no-such-program");
    on_each_harness(&package, |agent| {
        assert_eq!(agent.stop().notice.unwrap(), "style: the command of demo/end failed.");
        assert!(agent.after(Shell("make")).notice.unwrap().contains("was not found"));
    });
}
