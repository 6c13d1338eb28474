//! Rules that are valid, and cannot fire on the real harnesses as their author meant.

use crate::format::table::{assert_cases, numbered};
use crate::support::Sandbox;

#[test]
fn validate_warns_of_a_rule_that_no_harness_can_fire() {
    let sandbox = Sandbox::new();
    let cases = [
        (("event, event: stop", "cannot give the model context at stop"), "never-fires"),
        (("tool, names: Bassh", "did you mean `Bash`?"), "suspect-pattern"),
        (("event, event: stop, enabled: false", ""), ""),
        (("tool, tool: file.read", ""), ""),
        (("tool, names: [TodoWrite, 'mcp__*', bash]", ""), ""),
    ];
    assert_cases(&cases, |(target, why)| {
        sandbox.package(&numbered("rules", [format!("text: No., target: {target}")]));
        let run = sandbox.style(&["validate", "demo", "--json"]).ok();
        assert!(run.stdout.contains(why), "{run:#?}");
        run.codes().join(" ")
    });
}
