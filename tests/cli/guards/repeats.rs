//! `repeat: match`.

use super::agent::Call::{Patch, Write};
use super::agent::on_each_harness;
use super::reply::{context, silence};

fn no_any(keys: &str) -> String {
    format!(
        "rules:
  - id: no-any
    target: file
    repeat: match
    {keys}
    when: {{conditions: [{{field: file.added, op: regex, pattern: '\\w+: any'}}]}}
"
    )
}

#[test]
fn each_new_violation_is_refused_once_and_its_retry_passes() {
    on_each_harness(&no_any("action: interrupt\n    text: 'In {{event.file.path}}.'"), |agent| {
        for (call, is_refused) in [
            (Write("a.ts", "let x: any\n"), true),
            (Write("a.ts", "let x: any\n"), false),
            (Write("a.ts", "// moved\nlet x: any\n"), false),
            (Write("a.ts", "let x: any\nlet y: any\n"), true),
            (Write("a.ts", "let y: any\n"), false),
            (Write("b.ts", "let x: any\n"), true),
        ] {
            assert_eq!(agent.before(call).refusal.is_some(), is_refused, "{call:?}");
        }
        let three = Patch(
            "*** Add File: a.ts\n+x: any\n*** Add File: c.ts\n+x: any\n*** Add File: d.ts\n+x: any",
        );
        let reason = agent.before(three).refusal.unwrap();
        assert_eq!(["a.ts", "c.ts", "d.ts"].map(|file| reason.contains(file)), [false, true, true]);
        assert_eq!(agent.before(three), silence());

        let many = String::from_iter((0..2000).map(|n| format!("v{n}: any\n")));
        assert!(agent.before(Write("e.ts", &many)).refusal.is_some());
        assert_eq!(agent.before(Write("e.ts", &many)), silence());
    });
}

#[test]
fn guidance_is_given_once_for_all_the_new_matches_of_a_call() {
    on_each_harness(&no_any("at: before\n    text: Use unknown."), |agent| {
        let two = Write("a.ts", "x: any\ny: any\n");
        assert_eq!([agent.before(two), agent.before(two)], [context("Use unknown."), silence()]);
    });
}
