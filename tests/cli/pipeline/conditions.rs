//! Every field and operator of `when.conditions`.

use serde_json::json;

use super::{Probe, after, before, changed, prompt};
use crate::support::{HARNESSES, Sandbox, payload};

const NO: &str = "predicate-false";
const MISSING: &str = "missing-data";

/// A case is a field, an operator and a pattern, with a space between them.
#[track_caller]
fn assert_holds(target: &str, harness: &str, payload: &serde_json::Value, cases: &[(&str, &str)]) {
    let condition = |case: &str| {
        let [field, op, pattern] = case.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("malformed case: {case}");
        };
        json!({"field": field, "op": op, "pattern": pattern}).to_string()
    };
    let conditions: Vec<_> = cases.iter().map(|(case, _)| condition(case)).collect();
    let cases = conditions.iter().zip(cases);
    let cases: Vec<_> = cases.map(|(one, case)| (one.as_str(), case.1)).collect();
    let probe = Probe {
        sandbox: &Sandbox::new(),
        rule: &format!("target: {target}, when: {{conditions: […]}}"),
        stage: "when",
    };
    probe.assert(harness, payload, &cases);
}

const BEFORE: &str = "event, event: tool.pre";
const AFTER: &str = "event, event: tool.post";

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
    for harness in HARNESSES {
        let payload = changed(prompt(harness), json!({"prompt": "Drop table é.\nNow"}));
        assert_holds("event, event: prompt.submitted", harness, &payload, &cases);
    }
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
    for harness in HARNESSES {
        let payload = changed(before(harness, ""), json!({"tool_input": input}));
        assert_holds(BEFORE, harness, &payload, &cases);
    }
}

#[test]
fn tool_added_is_only_the_new_text() {
    let cases = [
        ("tool.added contains 2 - 1", "pass"),
        (r"tool.added regex ^    2 - 1\n?$", "pass"),
        ("tool.added contains lib.rs", NO),
    ];
    for (harness, call) in [("claude-code", "edit"), ("codex", "apply-patch-update")] {
        for (target, event) in [(BEFORE, "PreToolUse"), (AFTER, "PostToolUse")] {
            let payload = payload(harness, &format!("{event}-{call}"));
            assert_holds(target, harness, &payload, &cases);
        }
    }
}

#[test]
fn tool_output_is_text_whether_it_came_as_a_string_or_an_object() {
    let cases = [(r"tool.output regex ^hello\n?$", "pass"), ("tool.output contains stdout", NO)];
    for harness in HARNESSES {
        assert_holds(AFTER, harness, &after(harness), &cases);
    }
}

#[test]
fn mcp_calls_and_skills_have_fields_of_their_own() {
    let cases = [
        ("mcp.server equals demo", "pass"),
        ("mcp.tool equals echo", "pass"),
        ("tool.canonical equals mcp", "pass"),
        ("tool.input.text equals ping", "pass"),
        ("tool.output contains ping", "pass"),
        ("tool.output contains \"type\"", NO),
    ];
    for harness in HARNESSES {
        let payload = payload(harness, "PostToolUse-mcp");
        assert_holds("mcp, mcp: '*/*'", harness, &payload, &cases);
    }
    for (name, has_prompt) in
        [("PostToolUse-skill", MISSING), ("UserPromptExpansion-slash-command", "pass")]
    {
        let cases = [("skill.name equals greet", "pass"), ("prompt ends_with loudly", has_prompt)];
        let payload = payload("claude-code", name);
        assert_holds("skill, skill: '*'", "claude-code", &payload, &cases);
    }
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
    assert_holds(BEFORE, "codex", &before("codex", script), &cases);
}

#[test]
fn all_conditions_must_hold() {
    let probe = Probe {
        sandbox: &Sandbox::new(),
        rule: "target: event, event: tool.pre, when: {conditions: \
               [{field: tool.name, op: equals, pattern: Bash}, {field: cwd, op: contains, pattern: …}]}",
        stage: "when",
    };
    let cases = [("dev", "pass"), ("prod", NO)];
    probe.assert("codex", &before("codex", "ls"), &cases);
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
    let in_both_orders = |(a, b, step)| [(format!("{a}, {b}"), step), (format!("{b}, {a}"), step)];
    let cases = pairs.map(in_both_orders).concat();
    let cases = Vec::from_iter(cases.iter().map(|(case, step)| (case.as_str(), *step)));
    let probe = Probe {
        sandbox: &Sandbox::new(),
        rule: "target: event, event: tool.pre, when: {conditions: […]}",
        stage: "when",
    };
    let call = before("codex", &format!("echo {}!", "a".repeat(40)));
    probe.assert("codex", &call, &cases);
}

#[test]
fn the_mcp_server_field_is_compared_exactly_unlike_the_selector() {
    let cases = [("mcp.server equals my_db", "pass"), ("mcp.server equals my-db", NO)];
    let name = json!({"tool_name": "mcp__my_db__query"});
    for harness in HARNESSES {
        let payload = changed(payload(harness, "PostToolUse-mcp"), name.clone());
        assert_holds("mcp, mcp: my-db/*", harness, &payload, &cases);
    }
}
