//! The fields of `when.conditions`, as each harness's payload fills them. The operators are tested
//! in `style-package`.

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
fn a_prompt_and_its_directory_reach_the_conditions() {
    let cases = [
        ("prompt equals Drop table é.\nNow", "pass"),
        ("prompt equals Drop table é.", NO),
        ("cwd equals /home/dev/project", "pass"),
    ];
    for harness in HARNESSES {
        let payload = changed(prompt(harness), json!({"prompt": "Drop table é.\nNow"}));
        assert_holds("event, event: prompt.submitted", harness, &payload, &cases);
    }
}

#[test]
fn a_calls_input_reaches_the_conditions_whole() {
    let input = json!({"command": "echo \"é\"\n", "n": 5, "deep": {"on": true, "list": ["a"]}});
    let cases = [
        ("tool.name equals Bash", "pass"),
        ("tool.canonical equals shell", "pass"),
        (r#"tool.input contains "command":"echo \"é\"\n""#, "pass"),
        (r#"tool.input contains "n":5"#, "pass"),
        ("tool.input.command equals echo \"é\"\n", "pass"),
        ("tool.input.deep.list.0 equals a", "pass"),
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
fn the_mcp_server_field_is_compared_exactly_unlike_the_selector() {
    let cases = [("mcp.server equals my_db", "pass"), ("mcp.server equals my-db", NO)];
    let name = json!({"tool_name": "mcp__my_db__query"});
    for harness in HARNESSES {
        let payload = changed(payload(harness, "PostToolUse-mcp"), name.clone());
        assert_holds("mcp, mcp: my-db/*", harness, &payload, &cases);
    }
}
