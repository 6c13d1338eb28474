//! A common slip is answered with what to write instead.

use crate::support::{assert_cases, demo, validate};

const QUOTES: &str = "put the value in single quotes";
const IN_CONDITIONS: &str = "it belongs in an item of `when.conditions`";

#[test]
fn a_slip_in_a_rule_is_told_its_remedy() {
    let cases = [
        (r#"reason: "a\.b""#, QUOTES),
        ("names: *.rs", QUOTES),
        ("reason: {{model}} said so", QUOTES),
        ("reason: see: this", QUOTES),
        ("reason:\u{a0}Why.\n  at: after", "line 10 has U+00A0 where YAML needs plain ASCII"),
        ("reason：Why.\n  at: after", "line 10 has U+FF1A where YAML needs plain ASCII"),
        ("\n```", "remove the Markdown fence"),
        ("conditions: []", "it belongs under `when`"),
        ("command: rm", IN_CONDITIONS),
        ("when: {command: rm}", IN_CONDITIONS),
        (
            "tool: Bash",
            "a harness's own tool name goes in `names`; the categories are \
             shell, file.read, file.write, file.edit, search, fetch, task, mcp, other, *",
        ),
    ];
    assert_cases(&cases, |line| {
        let selector = if line.starts_with("names") { "tool: shell" } else { "names: a" };
        let files =
            demo(&format!("rules:\n- id: a\n  target: tool\n  {selector}\n  text: A.\n  {line}"));
        let [error] = &validate(files)[..] else { panic!("not one diagnostic for {line}") };
        assert!(error.is_error());
        error.help.clone().unwrap_or_default()
    });
}
