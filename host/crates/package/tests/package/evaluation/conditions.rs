//! The operators of `when.conditions`, and how conditions combine.

use serde_json::json;
use style_engine::{Event, Kind, Stage};

use super::{before, evaluate, prompt, shell_call_with};
use crate::support::assert_cases;

const NO: &str = "predicate-false";
const MISSING: &str = "missing-data";

/// What the `when` stage makes of this list of conditions.
fn result_of(conditions: &str, event: &Event) -> String {
    let kind = event.kind;
    let rule =
        format!("text: A., target: event, event: {kind}, when: {{conditions: [{conditions}]}}");
    evaluate(&rule, event).traces[0].step(Stage::When).to_string()
}

/// A case is a field, an operator and a pattern, with a space between them.
#[track_caller]
fn assert_holds(event: &Event, cases: &[(&str, &str)]) {
    assert_cases(cases, |case| {
        let [field, op, pattern] = case.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("malformed case: {case}");
        };
        result_of(&json!({"field": field, "op": op, "pattern": pattern}).to_string(), event)
    });
}

#[test]
fn operators_are_case_sensitive_and_regex_is_a_search() {
    let cases = [
        ("prompt equals Drop table é.\nNow", "pass"),
        ("prompt equals Drop table é.", NO),
        ("prompt equals ", NO),
        ("prompt contains table é", "pass"),
        ("prompt contains drop", NO),
        ("prompt contains t.ble", NO),
        ("prompt not_contains drop", "pass"),
        ("prompt not_contains Drop", NO),
        ("prompt starts_with Drop", "pass"),
        ("prompt starts_with Now", NO),
        ("prompt ends_with Now", "pass"),
        ("prompt ends_with é.", NO),
        (r"prompt regex t.ble\s.\.", "pass"),
        ("prompt regex drop", NO),
        ("prompt regex (?i)drop", "pass"),
        ("prompt regex ^Now", NO),
        ("prompt regex (?m)^Now$", "pass"),
        ("prompt regex Drop.*Now", NO),
        (r"prompt regex table \w", NO),
        ("prompt shell_regex ^Now$", "pass"),
        ("cwd equals /home/dev/project", "pass"),
    ];
    assert_holds(&prompt("Drop table é.\nNow"), &cases);
}

#[test]
fn tool_input_is_compact_json_and_a_path_gives_the_decoded_value() {
    let input = json!({"command": "echo \"é\"\n", "n": 5, "deep": {"on": true, "list": ["a"]}});
    let cases = [
        ("tool.name equals Bash", "pass"),
        ("tool.canonical equals shell", "pass"),
        (r#"tool.input contains "command":"echo \"é\"\n""#, "pass"),
        (r#"tool.input contains "n":5"#, "pass"),
        ("tool.input.command equals echo \"é\"\n", "pass"),
        ("tool.input.n equals 5", "pass"),
        ("tool.input.deep.on equals true", "pass"),
        (r#"tool.input.deep.list equals ["a"]"#, "pass"),
        ("tool.input.deep.list.0 equals a", "pass"),
        ("tool.input.url equals ", MISSING),
        ("tool.input.url not_contains a", MISSING),
        ("tool.input.command.deeper regex .*", MISSING),
        ("tool.added not_contains a", MISSING),
        ("mcp.server not_contains a", MISSING),
    ];
    assert_holds(&shell_call_with(Kind::ToolPre, &input), &cases);
}

#[test]
fn shell_regex_sees_each_command_that_would_run_and_no_data() {
    let script = r#"A=1 "pl"ain   'two words' > target # comment
        if true; then piped | (nested $(inner)); fi
        sudo env B=2 wrapped; bash -c 'scripted'; eval evaluated
        find . -exec found {} \; ; echo fed | sh
        cat <<END
data $(expanded)
END
        unfinished "quote"#;
    let commands = [
        ("^plain 'two words'$", "pass"),
        ("^piped$", "pass"),
        ("^inner$", "pass"),
        ("^sudo env", "pass"),
        ("^wrapped$", "pass"),
        ("^scripted$", "pass"),
        ("^evaluated$", "pass"),
        ("^found", "pass"),
        ("^fed$", "pass"),
        ("^expanded$", "pass"),
        ("^unfinished", "pass"),
        ("A=1|then|target|comment|data", NO),
        ("(?s)piped.*nested", NO),
    ];
    let cases = commands.map(|(one, step)| (format!("tool.input.command shell_regex {one}"), step));
    let cases = cases.each_ref().map(|(case, step)| (case.as_str(), *step));
    assert_holds(&before(script), &cases);
}

#[test]
fn all_conditions_must_hold() {
    assert_cases(&[("dev", "pass"), ("prod", NO)], |part| {
        let is_bash = "{field: tool.name, op: equals, pattern: Bash}";
        let is_there = format!("{{field: cwd, op: contains, pattern: {part}}}");
        result_of(&format!("{is_bash}, {is_there}"), &before("ls"))
    });
}

#[test]
fn in_any_order_missing_data_outweighs_false_which_outweighs_a_failure() {
    let missing = "{field: tool.input.absent, op: equals, pattern: a}";
    let nested = format!("{{all: [{{any: [{missing}]}}]}}");
    let no = "{command: make}";
    let failure = r"{field: tool.input.command, op: regex, pattern: '(a+)+\1$'}";
    let pairs = [
        (missing, no, MISSING),
        (&nested, no, MISSING),
        (missing, failure, MISSING),
        (no, failure, NO),
        ("{command: echo}", failure, "error"),
    ];
    let cases =
        pairs.map(|(a, b, step)| [(format!("{a}, {b}"), step), (format!("{b}, {a}"), step)]);
    let call = before(&format!("echo {}!", "a".repeat(40)));
    assert_cases(&cases.concat(), |conditions| result_of(conditions, &call));
}
