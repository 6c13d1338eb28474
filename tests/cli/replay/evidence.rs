//! A sample hit says what the rule matched.

use serde_json::json;

use super::{ALL, result_of, rule, sample, sandbox};

const RULES: &str = r"
  - {id: command, target: tool, tool: shell, at: before, text: A., when: {conditions: [{any: [{command: curl}, {command: exit}]}]}}
  - {id: line, target: tool, tool: shell, at: before, text: B., when: {conditions: [{field: tool.input.command, op: shell_regex, pattern: oops}]}}
  - {id: output, target: tool, tool: shell, text: C., when: {conditions: [{field: tool.output, op: contains, pattern: ell}]}}
  - {id: added, target: file, paths: ['*'], text: D., when: {conditions: [{field: file.path, op: contains, pattern: lib}, {field: file.added, op: regex, pattern: '- \d'}]}}
  - {id: syntax, target: file, paths: ['*'], text: E., when: {conditions: [{field: file.added, op: ast, pattern: $A - $B}]}}
  - {id: path, target: file, paths: [notes.md], text: F.}
  - {id: thought, target: assistant, action: warn, text: G., when: {conditions: [{field: assistant.thinking, op: contains, pattern: look at}]}}
  - {id: turn, target: event, event: stop, action: block, text: H., when: {conditions: [{field: turn.files, op: glob, pattern: '*.rs'}]}}
";

#[test]
fn each_kind_of_condition_quotes_what_it_matched() {
    let sandbox = sandbox(RULES);
    for harness in ALL {
        let result = result_of(&sandbox, sample(harness), &[]);
        let hit = |id| &rule(&result, id)["samples"][0];
        for (id, expected) in [
            ("command", json!([null, "exit 3"])),
            ("line", json!([null, "echo oops"])),
            ("output", json!([null, "hello"])),
            ("added", json!(["src/lib.rs", "2 - 1"])),
            ("syntax", json!(["src/lib.rs", "2 - 1"])),
            ("path", json!(["notes.md", null])),
            ("turn", json!([null, "src/lib.rs"])),
        ] {
            assert_eq!(json!([hit(id)["file"], hit(id)["matched"]]), expected, "{harness} {id}");
        }
        assert!(hit("thought")["matched"].as_str().unwrap().contains("should look at the project"));
    }
}

#[test]
fn a_match_deep_in_a_long_text_is_shown_under_its_hit() {
    let sandbox = sandbox(
        "  - {id: a, target: event, event: prompt.submitted, text: A., when: {conditions: [{field: prompt, op: regex, pattern: 'ship \\w+'}]}}",
    );
    let prompt = format!("First.\\n{} ship it\\nLast.", "é".repeat(400));
    sandbox.write("past.jsonl", sample("codex").replace("Anything else?", &prompt));
    let run = sandbox.style(&["replay", "past.jsonl", "--package", "demo"]).ok();
    assert!(run.stdout.contains(&format!("↳ …{} ship it\n", "é".repeat(29))), "{run:#?}");
}
