//! Mistakes in `tests`.

use crate::support::Sandbox;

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
fn each_mistake_is_named_at_its_line() {
    let sandbox = Sandbox::new();
    for [keys, case, message] in MISTAKES {
        let keys = keys.replacen(", ", "\n    ", 1);
        let rule = format!(
            "rules:\n  - id: it\n    tests:\n      quiet:\n        - {case}\n    text: No.\n    {keys}"
        );
        sandbox.package(&rule);
        let run = sandbox.style(&["test", "demo"]).exits(1);
        let is_it = |line: &str| {
            line.starts_with("style test: invalid-schema demo/STYLE.yaml:9:")
                && line.contains(message)
        };
        assert!(run.stderr.lines().any(is_it), "{case}: {run:#?}");
    }
}
