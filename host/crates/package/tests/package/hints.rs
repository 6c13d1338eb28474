//! A common slip is answered with what to write instead.

use style_text::diagnostic::Code;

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

const SHELL: &str = "target: tool, tool: shell";
const ADDED: &str =
    "target: file, when: {conditions: [{field: file.added, op: contains, pattern: x}]}";

/// A rule's keys, a case, and part of the message.
#[rustfmt::skip]
const MISTAKES: &[[&str; 3]] = &[
    [SHELL, "{shel: ls}", "did you mean `shell`?"],
    [SHELL, "{shell: ls, read: a}", "exactly one of"],
    [SHELL, "{shell: ls, text: a}", "unknown key `text`"],
    [SHELL, "git commit -m \"fix: it\"", "put it in quotes"],
    [SHELL, "7", "expected a string or a mapping"],
    [SHELL, "''", "not empty"],
    [SHELL, "{write: a}", "`text` is required"],
    [SHELL, "{stop: false}", "expected `true`"],
    [SHELL, "{mcp: query}", "`server/tool`"],
    [SHELL, "{mcp: db/query, input: [1]}", "expected a mapping"],
    [SHELL, "{event: tool.pre}", "unknown value `tool.pre`"],
    [SHELL, "{payload: {}}", "`harness` is required"],
    [SHELL, "{shell: ls, given: {file: {}}}", "did you mean `files`?"],
    [SHELL, "{shell: ls, given: {files: [a]}}", "expected a mapping"],
    [SHELL, "{shell: ls, given: {check_exit: 256}}", "from 0 to 255"],
    [ADDED, "a.ts", "{write: PATH, text: …}"],
    ["target: file", "cat .env", "{shell: COMMAND}"],
    ["target: event, event: stop", "done", "{stop: true}"],
];

#[test]
fn each_mistake_in_a_test_case_is_named_at_its_line() {
    for [keys, case, message] in MISTAKES {
        let keys = keys.replacen(", ", "\n    ", 1);
        let rule = format!(
            "rules:\n  - id: it\n    tests:\n      quiet:\n        - {case}\n    text: No.\n    {keys}"
        );
        let found = validate(demo(&rule));
        let is_named = found.iter().any(|error| {
            error.is_error()
                && error.code == Code::InvalidSchema
                && error.span.as_ref().unwrap().line == 9
                && error.to_string().contains(message)
        });
        assert!(is_named, "{case}: {found:#?}");
    }
}
